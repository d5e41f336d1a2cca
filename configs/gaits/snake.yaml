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
parameters: [0.8116, 0.7462, 1.0, 1.0, 1.0, 0.9197, 0.8421, 0.1222, 0.1466, 1.0, 0.2447, 1.0, 0.1529]
steering:
  made_for: d2341874b951
  direction: 0.0
  reversible: true
  knots:
  - forward: -0.0008
    left: 0.0113
    turning: -0.4382
    change: [0.403, -0.576, -0.769, -0.067, -0.498, -0.222, -0.251, 0.346, 0.851, -0.071, 0.736, -0.045]
  - forward: 0.0251
    left: 0.004
    turning: -0.4157
    change: [0.304, -0.407, -0.487, 0.075, -0.485, -0.384, -0.243, 0.33, 0.608, 0.06, 0.534, -0.143]
  - forward: 0.0296
    left: 0.0079
    turning: -0.2964
    change: [0.505, -0.191, -0.201, -0.041, -0.415, 0.09, -0.245, 0.463, 0.26, -0.01, 0.29, -0.185]
  - forward: 0.0512
    left: 0.0018
    turning: -0.1425
    change: [0.342, -0.045, -0.002, -0.057, -0.075, -0.013, -0.064, 0.099, 0.071, 0.125, 0.286, -0.053]
  - forward: 0.0519
    left: -0.0024
    turning: -0.0003
    change: [0.147, -0.07, 0.155, -0.006, 0.137, -0.009, -0.074, 0.055, 0.081, 0.064, 0.095, -0.033]
  - forward: 0.0511
    left: -0.0021
    turning: 0.1282
    change: [0.091, -0.044, 0.286, -0.037, 0.304, 0.028, 0.086, 0.06, 0.189, -0.02, -0.093, 0.066]
  - forward: 0.0344
    left: 0.0027
    turning: 0.2902
    change: [-0.154, -0.023, 0.236, -0.064, 0.504, 0.11, 0.276, -0.088, 0.329, -0.057, -0.233, 0.01]
  - forward: 0.0165
    left: 0.0006
    turning: 0.4427
    change: [-0.625, 0.035, 0.062, -0.073, 0.613, 0.091, 0.27, -0.168, 0.128, -0.193, -0.695, 0.063]
  - forward: 0.006
    left: -0.001
    turning: 0.4854
    change: [-0.684, -0.061, 0.052, -0.079, 0.759, 0.139, 0.35, -0.147, 0.166, -0.324, -0.736, 0.087]
