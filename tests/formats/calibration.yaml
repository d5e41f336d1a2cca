format: gaitkeeper-calibration/1
robot:
  name: snake
  joints: [leg0_hip, leg0_knee, leg1_hip, leg1_knee]
  legs: [leg0, leg1]
  build: a9b9a69d3465
baud: 1000000
emulated: false
joints:
  leg0_hip:
    id: 1
    model: XL430-W250
    protocol: 2
    zero: 2000
    direction: -1
    homing_offset: 0
    drive_mode: 0
    ends: {lower: 2500, upper: 1500}
    confirmed: true
  leg0_knee:
    id: 2
    model: XL430-W250
    protocol: 2
    zero: 2000
    direction: -1
    homing_offset: 0
    drive_mode: 0
    ends: {lower: 2500, upper: 1500}
    confirmed: true
  leg1_hip:
    id: 3
    model: XL430-W250
    protocol: 2
    zero: 2000
    direction: -1
    homing_offset: 0
    drive_mode: 0
    ends: {lower: 2500, upper: 1500}
    confirmed: true
  leg1_knee:
    id: 4
    model: XL430-W250
    protocol: 2
    zero: 2000
    direction: -1
    homing_offset: 0
    drive_mode: 0
    ends: {lower: 2500, upper: 1500}
    confirmed: true
fits:
  XL430-W250: {stall_torque: 1.4, no_load_speed: 5.969026041820607, duty_per_radian: 3.68, inertia: 0.004,
    delay: 0.0, peak_torque: 2.8, friction: 0.0, load_friction: 0.0, square_friction: 0.0, limp_damping: 0.011727206333087024,
    limp_friction: 0.027999999999999997}
