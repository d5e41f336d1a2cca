format: gaitkeeper-mapping/1
robot:
  name: snake
  joints: [leg0_hip, leg0_knee, leg1_hip, leg1_knee]
  legs: [leg0, leg1]
  build: a9b9a69d3465
ids: {leg0_hip: 3}
