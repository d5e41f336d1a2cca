format: gaitkeeper-robot/1
name: baby_a
summary: A gecko with one long leg; BabyA of van Diggelen et al. (2020)
servo: XL430-W250

modules:
  left: [{hinge: leg0_lift}, {brick: leg0_foot}]
  right:
    - {hinge: leg1_lift}
    - {hinge: leg1_hip, roll: 90deg}
    - {brick: leg1_thigh, roll: -90deg}
    - {hinge: leg1_knee}
    - {brick: leg1_foot}
  back:
    - {hinge: spine0, roll: 90deg}
    - {brick: waist, roll: -90deg}
    - {hinge: spine1, roll: 90deg}
    - brick: pelvis
      roll: -90deg
      left: [{hinge: leg2_lift}, {brick: leg2_foot}]
      right: [{hinge: leg3_lift}, {brick: leg3_foot}]

generator: {kind: cpg, frequency: [0.3, 0.7]}
trial_seconds: 8
gait: ../gaits/baby_a.yaml
