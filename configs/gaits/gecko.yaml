format: gaitkeeper-gait/1
summary: Of the fastest gaits in a repertoire, the one that went furthest in a minute
robot:
  name: gecko
  joints: [leg0_lift, spine0, spine1, leg2_lift, leg3_lift, leg1_lift]
  legs: [leg0, leg1, leg2, leg3]
  build: 6d0e478619d2
generator:
  kind: cpg
  frequency: [0.3, 0.7]
  amplitude: 1.0
parameters: [0.955, 0.9, 0.815, 0.846, 0.484, 0.817, 1.0, 0.785, 0.0, 1.0, 0.713, 0.233, 0.345, 0.0, 0.455,
  0.367, 0.494, 0.991, 0.53]
