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
  reversible: false
  knots:
  - forward: 0.0232
    left: -0.0071
    turning: -0.4655
    change: [0.407, 0.089, -0.012, -0.992, -0.503, -0.247, 0.575, 0.168, 0.416, 0.918, -0.162, -0.577]
  - forward: 0.0224
    left: -0.0046
    turning: -0.3135
    change: [0.334, 0.12, 0.008, -0.941, -0.26, -0.173, 0.478, 0.27, 0.347, 0.804, -0.123, -0.635]
  - forward: 0.0352
    left: -0.0101
    turning: -0.1321
    change: [0.199, 0.059, 0.07, -0.5, -0.115, -0.05, 0.179, 0.199, 0.163, 0.428, -0.131, -0.353]
  - forward: 0.0387
    left: -0.0
    turning: 0.0
    change: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
  - forward: 0.0352
    left: 0.0101
    turning: 0.1321
    change: [-0.199, 0.059, -0.07, -0.5, 0.115, -0.05, -0.179, 0.199, -0.163, 0.428, 0.131, -0.353]
  - forward: 0.0224
    left: 0.0046
    turning: 0.3135
    change: [-0.334, 0.12, -0.008, -0.941, 0.26, -0.173, -0.478, 0.27, -0.347, 0.804, 0.123, -0.635]
  - forward: 0.0232
    left: 0.0071
    turning: 0.4655
    change: [-0.407, 0.089, 0.012, -0.992, 0.503, -0.247, -0.575, 0.168, -0.416, 0.918, 0.162, -0.577]
