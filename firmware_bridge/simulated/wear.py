"""What `--worn` does to simulated servos and sensors."""

import math
from dataclasses import dataclass, replace

import numpy as np

from firmware_bridge.servos.motors import Motors


@dataclass(frozen=True)
class Wear:
    """The gear friction is that fitted to logs of a real XL330. The other figures are plausible, not measured."""

    load_friction: float = 0.35  # share of the motor's torque that the gears lose
    square_friction: float = 0.25  # a further share, which grows to this at the stall torque
    delay: float = 0.03  # s from a goal to the servo acting on it
    backlash: float = math.radians(1)
    sensor_delay: float = 0.02  # s by which joint readings and poses are late
    angle_noise: float = 0.002  # rad, about one count of an encoder
    position_noise: float = 0.002  # m, as from an overhead camera
    attitude_noise: float = 0.005  # rad

    def applied_to(self, motors: Motors) -> Motors:
        """A servo that is fitted with worse figures keeps them."""
        return replace(
            motors,
            load_friction=np.maximum(motors.load_friction, self.load_friction),
            square_friction=np.maximum(motors.square_friction, self.square_friction / motors.torque_limit),
            delay=np.maximum(motors.delay, self.delay),
            backlash=np.maximum(motors.backlash, self.backlash),
        )
