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
  - forward: 0.002
    left: -0.0051
    turning: -0.5309
    change: [0.212, -0.534, 0.027, -0.624, -0.67, -0.071, 0.726, 0.079, -0.002, 0.057, 0.021, -0.051]
  - forward: 0.0205
    left: -0.0022
    turning: -0.4662
    change: [0.258, -0.469, -0.156, -0.646, -0.502, 0.044, 0.632, 0.049, 0.14, 0.157, 0.106, -0.066]
  - forward: 0.0242
    left: 0.0055
    turning: -0.3282
    change: [0.311, -0.376, -0.248, -0.688, -0.284, 0.059, 0.524, 0.003, 0.148, 0.184, 0.097, -0.046]
  - forward: 0.0367
    left: -0.0078
    turning: -0.13
    change: [0.039, 0.003, -0.013, -0.336, -0.129, 0.069, 0.159, 0.203, 0.179, -0.077, 0.006, -0.268]
  - forward: 0.0387
    left: -0.0
    turning: 0.0
    change: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
  - forward: 0.0367
    left: 0.0078
    turning: 0.13
    change: [-0.039, 0.003, 0.013, -0.336, 0.129, 0.069, -0.159, 0.203, -0.179, -0.077, -0.006, -0.268]
  - forward: 0.0242
    left: -0.0055
    turning: 0.3282
    change: [-0.311, -0.376, 0.248, -0.688, 0.284, 0.059, -0.524, 0.003, -0.148, 0.184, -0.097, -0.046]
  - forward: 0.0205
    left: 0.0022
    turning: 0.4662
    change: [-0.258, -0.469, 0.156, -0.646, 0.502, 0.044, -0.632, 0.049, -0.14, 0.157, -0.106, -0.066]
  - forward: 0.002
    left: 0.0051
    turning: 0.5309
    change: [-0.212, -0.534, -0.027, -0.624, 0.67, -0.071, -0.726, 0.079, 0.002, 0.057, -0.021, -0.051]
