format: gaitkeeper-fit/1
fits:
  XL330-M288: {stall_torque: 0.98388, no_load_speed: 17.279, duty_per_radian: 1.1337, inertia: 0.0019144,
    delay: 0.0061797, peak_torque: 0.90609, friction: 3.5673e-05, load_friction: 0.36775, square_friction: 0.25873,
    limp_damping: 0.0067886, limp_friction: 0.011766}
