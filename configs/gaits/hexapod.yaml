format: gaitkeeper-gait/1
summary: The reference tripod of Cully et al. (2015)
robot:
  name: hexapod
  joints: [leg0_hip, leg0_lift, leg0_knee, leg1_hip, leg1_lift, leg1_knee, leg2_hip, leg2_lift, leg2_knee,
    leg3_hip, leg3_lift, leg3_knee, leg4_hip, leg4_lift, leg4_knee, leg5_hip, leg5_lift, leg5_knee]
  legs: [leg0, leg1, leg2, leg3, leg4, leg5]
  build: b01db9a4c91f
generator: {kind: periodic, frequency: 1.0, swing: 0.39269908169872414, lift: 0.7853981633974483}
parameters: [1.0, 0.0, 0.5, 0.25, 0.25, 0.5, 1.0, 0.5, 0.5, 0.25, 0.75, 0.5, 1.0, 0.0, 0.5, 0.25, 0.25,
  0.5, 1.0, 0.0, 0.5, 0.25, 0.75, 0.5, 1.0, 0.5, 0.5, 0.25, 0.25, 0.5, 1.0, 0.0, 0.5, 0.25, 0.75, 0.5]
