format: gaitkeeper-gait/2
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
steering:
  made_for: feff59cff6ad
  direction: 0.0
  reversible: true
  knots:
  - forward: 0.0363
    left: -0.0005
    turning: -0.1457
    change: [0.116, -0.002, 0.004, -0.167, -0.146, -0.061, 0.265, 0.128, 0.052, 0.174, -0.012, 0.004]
  - forward: 0.0387
    left: -0.0
    turning: 0.0
    change: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
  - forward: 0.0363
    left: 0.0005
    turning: 0.1457
    change: [-0.116, -0.002, -0.004, -0.167, 0.146, -0.061, -0.265, 0.128, -0.052, 0.174, 0.012, 0.004]
