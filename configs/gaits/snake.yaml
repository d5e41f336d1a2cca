format: gaitkeeper-gait/1
summary: Of the fastest gaits in a repertoire, the one that went furthest in a minute
robot:
  name: snake
  joints: [leg0_hip, leg0_knee, leg1_hip, leg1_knee]
  legs: [leg0, leg1]
  build: a9b9a69d3465
generator:
  kind: cpg
  frequency: [0.3, 0.7]
  amplitude: 1.0
parameters: [0.913, 0.635, 0.278, 0.955, 1.0, 0.541, 0.37, 0.063, 0.321, 0.115, 0.221, 0.566, 0.079]
