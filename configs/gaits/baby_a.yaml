format: gaitkeeper-gait/1
summary: Of the fastest gaits in a repertoire, the one that went furthest in a minute
robot:
  name: baby_a
  joints: [leg0_lift, spine0, spine1, leg2_lift, leg3_lift, leg1_lift, leg1_hip, leg1_knee]
  legs: [leg0, leg1, leg2, leg3]
  build: 4245ee2bfdb6
generator:
  kind: cpg
  frequency: [0.3, 0.7]
  amplitude: 1.0
parameters: [0.978, 0.435, 0.821, 0.982, 0.945, 0.971, 0.065, 0.048, 0.723, 0.958, 0.255, 0.279, 0.959,
  0.31, 0.561, 0.021, 0.533, 0.228, 0.318, 0.869, 0.492, 0.719, 0.81, 0.744, 0.594]
