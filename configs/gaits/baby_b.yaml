format: gaitkeeper-gait/1
summary: Found by `gaitkeeper learn`, with its last trials in the twin
robot:
  name: baby_b
  joints: [leg0_hip, leg0_knee, leg0_ankle, leg1_hip, leg1_knee, leg1_ankle, leg2_hip, leg3_hip, leg3_knee,
    leg3_ankle]
  legs: [leg0, leg1, leg2, leg3]
  build: 4627db17b5e5
generator:
  kind: cpg
  frequency: [0.3, 0.7]
  amplitude: 1.0
imc: adaptive
parameters: [1.0, 0.3503, 0.2757, 0.2776, 0.4363, 0.0611, 0.6335, 0.8636, 0.878, 0.9952, 0.695, 0.4673,
  0.7239, 0.5287, 0.9907, 0.9347, 0.9639, 0.8916, 0.4629, 0.1606, 0.4055, 0.6855, 0.673, 0.3845, 0.2264,
  0.467, 0.8404, 1.0, 0.109, 0.7114, 0.7101]
