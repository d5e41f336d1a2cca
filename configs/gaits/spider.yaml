format: gaitkeeper-gait/1
summary: Of the fastest gaits in a repertoire, the one that went furthest in a minute
robot:
  name: spider
  joints: [leg0_hip, leg0_knee, leg1_hip, leg1_knee, leg2_hip, leg2_knee, leg3_hip, leg3_knee]
  legs: [leg0, leg1, leg2, leg3]
  build: 275e866622ae
generator:
  kind: cpg
  frequency: [0.3, 0.7]
  amplitude: 1.0
parameters: [0.999, 0.822, 0.627, 0.973, 0.79, 0.498, 0.369, 0.991, 1.0, 0.886, 0.357, 0.79, 1.0, 0.084,
  0.349, 0.25, 0.0, 0.847, 0.51, 0.742, 0.824, 0.0, 0.378, 1.0, 0.714]
