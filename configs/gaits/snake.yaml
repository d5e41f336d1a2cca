format: gaitkeeper-gait/1
summary: Found by `gaitkeeper learn`, and chosen among a few for its speed in the twin
robot:
  name: snake
  joints: [leg0_hip, leg0_knee, leg1_hip, leg1_knee]
  legs: [leg0, leg1]
  build: a9b9a69d3465
generator:
  kind: cpg
  frequency: [0.3, 0.7]
  amplitude: 1.0
imc: adaptive
parameters: [1.0, 0.0, 1.0, 0.0, 1.0, 0.6133, 0.0704, 0.136, 0.4404, 0.5, 0.8297, 0.5, 0.9284]
