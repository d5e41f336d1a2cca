format: gaitkeeper-robot/1
name: arm
summary: A planar arm of eight joints, 0.62 m long, as in Cully et al. (2015)
servo: MX-28(2.0)

mounted_at: 0.1
base: {size: [0.05, 0.05, 0.05], mass: 0.5}
limbs:
  arm:
    at: [0, 0, 0]
    segments:
      # The mass is a servo and its bracket.
      - &segment {joint: 0, axis: z, length: 0.0775, mass: 0.09, range: [-90deg, 90deg]}
      - {<<: *segment, joint: 1}
      - {<<: *segment, joint: 2}
      - {<<: *segment, joint: 3}
      - {<<: *segment, joint: 4}
      - {<<: *segment, joint: 5}
      - {<<: *segment, joint: 6}
      - {<<: *segment, joint: 7}

follow: arm_7
generator: posture
trial_seconds: 3
repertoire: ../repertoires/arm.npz
