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
  - forward: 0.0
    left: -0.0061
    turning: -0.4931
    change: [0.316, -0.95, -0.128, -0.78, -0.633, 0.337, 0.639, -0.061, 0.305, 0.532, -0.32, -0.437]
  - forward: 0.0193
    left: -0.0108
    turning: -0.4232
    change: [0.11, -0.648, -0.12, -0.817, -0.395, 0.283, 0.668, -0.025, 0.315, 0.556, -0.187, -0.373]
  - forward: 0.0277
    left: -0.0055
    turning: -0.1984
    change: [0.05, -0.123, -0.12, -0.712, -0.17, 0.283, 0.278, -0.025, 0.21, 0.496, 0.113, -0.673]
  - forward: 0.0438
    left: -0.0073
    turning: -0.1231
    change: [0.04, 0.063, -0.014, -0.276, -0.128, 0.07, 0.158, 0.204, 0.18, -0.078, 0.006, -0.329]
  - forward: 0.0387
    left: -0.0
    turning: 0.0
    change: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
  - forward: 0.0438
    left: 0.0073
    turning: 0.1231
    change: [-0.04, 0.063, 0.014, -0.276, 0.128, 0.07, -0.158, 0.204, -0.18, -0.078, -0.006, -0.329]
  - forward: 0.0162
    left: 0.0142
    turning: 0.1879
    change: [-0.145, -0.282, -0.091, -1.071, 0.128, 0.625, -0.158, 0.099, -0.285, 0.372, -0.006, -0.884]
  - forward: 0.0199
    left: 0.0073
    turning: 0.2693
    change: [-0.145, -0.356, -0.096, -1.122, 0.242, 0.786, -0.357, 0.128, -0.344, 0.366, -0.102, -0.918]
  - forward: 0.0253
    left: 0.0028
    turning: 0.3031
    change: [-0.355, -0.566, 0.114, -1.332, 0.242, 0.996, -0.357, 0.338, -0.344, 0.366, -0.312, -0.708]
