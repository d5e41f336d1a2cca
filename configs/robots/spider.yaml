format: gaitkeeper-robot/1
name: spider
summary: Four legs of two joints; the Spider of van Diggelen et al. (2020)
servo: XL430-W250

modules:
  front:
    - {hinge: leg0_hip, roll: 90deg}
    - {brick: leg0_thigh, roll: -90deg}
    - {hinge: leg0_knee}
    - {brick: leg0_foot}
  left:
    - {hinge: leg1_hip, roll: 90deg}
    - {brick: leg1_thigh, roll: -90deg}
    - {hinge: leg1_knee}
    - {brick: leg1_foot}
  back:
    - {hinge: leg2_hip, roll: 90deg}
    - {brick: leg2_thigh, roll: -90deg}
    - {hinge: leg2_knee}
    - {brick: leg2_foot}
  right:
    - {hinge: leg3_hip, roll: 90deg}
    - {brick: leg3_thigh, roll: -90deg}
    - {hinge: leg3_knee}
    - {brick: leg3_foot}

generator: {kind: cpg, frequency: [0.3, 0.7]}
trial_seconds: 8
gait: ../gaits/spider.yaml
repertoire: ../repertoires/spider.npz
