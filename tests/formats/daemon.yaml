format: gaitkeeper-daemon/1
robot:
  name: snake
  joints: [leg0_hip, leg0_knee, leg1_hip, leg1_knee]
  legs: [leg0, leg1]
  build: a9b9a69d3465
gait: recovered
healthy_gait: own
gaits:
  recovered:
    format: gaitkeeper-gait/1
    summary: Cell 0 of a repertoire, which promises 0.001 m/s
    robot:
      name: snake
      joints: [leg0_hip, leg0_knee, leg1_hip, leg1_knee]
      legs: [leg0, leg1]
      build: a9b9a69d3465
    generator:
      kind: cpg
      frequency: [0.3, 0.7]
      amplitude: 1.0
    imc: 'off'
    suits: ['unpower:leg1']
    parameters: [0.876, 0.059, 0.336, 0.15, 0.45, 0.796, 0.231, 0.052, 0.405, 0.199, 0.091, 0.58, 0.299]
absent: [leg1_hip]
trials:
- gait:
    format: gaitkeeper-gait/1
    summary: Cell 0 of a repertoire, which promises 0.001 m/s
    robot:
      name: snake
      joints: [leg0_hip, leg0_knee, leg1_hip, leg1_knee]
      legs: [leg0, leg1]
      build: a9b9a69d3465
    generator:
      kind: cpg
      frequency: [0.3, 0.7]
      amplitude: 1.0
    imc: 'off'
    suits: ['unpower:leg1']
    parameters: [0.876, 0.059, 0.336, 0.15, 0.45, 0.796, 0.231, 0.052, 0.405, 0.199, 0.091, 0.58, 0.299]
  score: 0.1
  cell: 0
  is_probe: false
