format: gaitkeeper-robot/1
name: substitute
summary: Our own lopsided body, standing in for the unpublished 6677 of van Diggelen et al. (2020)
servo: XL430-W250
modules:
  left:
    - {hinge: arm_hip, roll: 90deg}
    - {brick: arm_thigh, roll: -90deg}
    - {hinge: arm_knee}
    - {brick: arm_foot}
  right:
    - {hinge: flipper}
    - {brick: flipper_tip}
  back:
    - {hinge: waist, roll: 90deg}
    - brick: pelvis
      roll: -90deg
      right:
        - {hinge: spur}
        - {brick: spur_tip}
    - {hinge: tail}
    - {brick: tail_tip}
