format: gaitkeeper-gait/1
summary: Of the fastest gaits in a repertoire, the one that went furthest in a minute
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
parameters: [0.927, 0.355, 0.313, 0.122, 0.443, 0.0, 0.658, 0.842, 0.878, 0.835, 0.695, 0.46, 0.739, 0.645,
  0.0, 0.841, 0.986, 0.916, 0.46, 0.226, 0.523, 0.672, 0.673, 0.373, 0.187, 0.467, 0.719, 0.961, 0.109,
  0.767, 0.83]
