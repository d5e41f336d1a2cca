format: gaitkeeper-gait/1
summary: Found by `gaitkeeper learn`, and chosen among a few for its speed in the twin
robot:
  name: spider
  joints: [leg0_hip, leg0_knee, leg1_hip, leg1_knee, leg2_hip, leg2_knee, leg3_hip, leg3_knee]
  legs: [leg0, leg1, leg2, leg3]
  build: 275e866622ae
generator:
  kind: cpg
  frequency: [0.3, 0.7]
  amplitude: 1.0
imc: adaptive
parameters: [1.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.6229, 1.0, 1.0, 0.2019, 0.8796, 0.2778, 0.51, 0.0458, 0.1657,
  0.7778, 0.51, 0.5, 0.0, 0.4732, 0.6919, 0.5, 1.0, 0.5268, 0.6919]
