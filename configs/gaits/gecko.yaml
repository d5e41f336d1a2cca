format: gaitkeeper-gait/1
summary: Found by `gaitkeeper learn`, and chosen among a few for its speed in the twin
robot:
  name: gecko
  joints: [leg0_lift, spine0, spine1, leg2_lift, leg3_lift, leg1_lift]
  legs: [leg0, leg1, leg2, leg3]
  build: 6d0e478619d2
generator:
  kind: cpg
  frequency: [0.3, 0.7]
  amplitude: 1.0
imc: adaptive
parameters: [1.0, 1.0, 1.0, 0.732, 0.6891, 0.6891, 1.0, 0.2015, 0.4597, 0.2821, 0.1573, 0.6573, 0.7015,
  0.7422, 0.5, 0.5, 1.0, 1.0, 0.7422]
