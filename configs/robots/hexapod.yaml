format: gaitkeeper-robot/1
name: hexapod
summary: Six legs of three joints, sized as in Cully et al. (2015)
servo: MX-28(2.0)

base: {size: [0.24, 0.20, 0.04], mass: 1.6}
limbs:
  # Clockwise from the front right. Positive angles swing a leg clockwise and push it down.
  leg0:
    at: [0.12, -0.06, 0]
    heading: -67.5deg
    segments: &leg
      - {joint: hip, axis: -z, length: 0.06, mass: 0.02, range: [-45deg, 45deg]}
      - {joint: lift, axis: y, length: 0.085, mass: 0.18, range: [-60deg, 60deg]}
      - {joint: knee, axis: y, length: 0.145, mass: 0.06, range: [-60deg, 60deg], pitch: 90deg}
  leg1: {at: [0, -0.10, 0], heading: -90deg, segments: *leg}
  leg2: {at: [-0.12, -0.06, 0], heading: -112.5deg, segments: *leg}
  leg3: {at: [-0.12, 0.06, 0], heading: 112.5deg, segments: *leg}
  leg4: {at: [0, 0.10, 0], heading: 90deg, segments: *leg}
  leg5: {at: [0.12, 0.06, 0], heading: 67.5deg, segments: *leg}
joints:
  "*_lift": {rest: -55deg}

generator: periodic
trial_seconds: 5
body_may_touch_ground: false
gait: ../gaits/hexapod.yaml
repertoire: ../repertoires/hexapod.npz
steps: ../repertoires/hexapod_xy.npz
