format: gaitkeeper-robot/1
name: snake
summary: Four joints in a line; the Snake of van Diggelen et al. (2020)
servo: XL430-W250

modules:
  front:
    - {hinge: leg0_hip, roll: 90deg}
    - {brick: leg0_thigh, roll: -90deg}
    - {hinge: leg0_knee}
    - {brick: leg0_foot}
  back:
    - {hinge: leg1_hip, roll: 90deg}
    - {brick: leg1_thigh, roll: -90deg}
    - {hinge: leg1_knee}
    - {brick: leg1_foot}

generator: {kind: cpg, frequency: [0.3, 0.7]}
trial_seconds: 8
