# One servo with a weighted arm, for `bench zero`, `check` and `record`. Angle 0 hangs straight down.
format: gaitkeeper-robot/1
name: pendulum
servo: XL430-W250
mounted_at: 0.5
rate: 50
base: {size: [0.03, 0.03, 0.03], mass: 1}
limbs:
  arm:
    at: [0, 0, 0]
    segments:
      # A uniform bar. Weigh and measure yours.
      - {joint: pivot, axis: y, length: 0.2, mass: 0.25, radius: 0.007, pitch: 90deg, range: [-80deg, 80deg]}
