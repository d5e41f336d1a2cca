format: gaitkeeper-robot/1
name: baby_b
summary: Three long legs and a stump; BabyB of van Diggelen et al. (2020)
servo: XL430-W250

modules:
  front:
    - {hinge: leg0_hip, roll: 90deg}
    - {brick: leg0_thigh, roll: -90deg}
    - {hinge: leg0_knee}
    - {brick: leg0_shin}
    - {hinge: leg0_ankle, roll: 90deg}
    - {brick: leg0_foot, roll: -90deg}
  left:
    - {hinge: leg1_hip, roll: 90deg}
    - {brick: leg1_thigh, roll: -90deg}
    - {hinge: leg1_knee}
    - {brick: leg1_shin}
    - {hinge: leg1_ankle, roll: 90deg}
    - {brick: leg1_foot, roll: -90deg}
  back:
    - {hinge: leg2_hip, roll: 90deg}
    - {brick: leg2_foot, roll: -90deg}
  right:
    - {hinge: leg3_hip, roll: 90deg}
    - {brick: leg3_thigh, roll: -90deg}
    - {hinge: leg3_knee}
    - {brick: leg3_shin}
    - {hinge: leg3_ankle, roll: 90deg}
    - {brick: leg3_foot, roll: -90deg}

generator: {kind: cpg, frequency: [0.3, 0.7]}
trial_seconds: 8
gait: ../gaits/baby_b.yaml
