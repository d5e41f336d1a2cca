format: gaitkeeper-gait/1
summary: Found by `gaitkeeper learn`, with its last trials in the twin
robot:
  name: baby_a
  joints: [leg0_lift, spine0, spine1, leg2_lift, leg3_lift, leg1_lift, leg1_hip, leg1_knee]
  legs: [leg0, leg1, leg2, leg3]
  build: 4245ee2bfdb6
generator:
  kind: cpg
  frequency: [0.3, 0.7]
  amplitude: 1.0
imc: adaptive
parameters: [1.0, 0.3894, 0.7717, 0.9163, 0.9088, 1.0, 0.0238, 0.0, 0.5036, 0.9023, 0.1905, 0.2501, 0.9619,
  0.2688, 0.6388, 0.9344, 0.5427, 0.1788, 0.3514, 0.9899, 0.6552, 0.7031, 0.7547, 0.7805, 0.5668]
