"""Where the servo model says that an unloaded joint ends a tick."""

import numpy as np
from scipy.linalg import expm

from firmware_bridge.backend import Reading
from firmware_bridge.units import Floats
from robot_runtime.description.robot import Robot


class Response:
    """What a real joint does beyond this is its residual: the mark of its load, and of any damage."""

    def __init__(self, robot: Robot) -> None:
        motors, period = robot.motors, robot.period
        # The state is angle, speed, setpoint, and the setpoint's travel over the tick.
        rates = np.zeros((len(robot.servos), 4, 4))
        rates[:, 0, 1], rates[:, 2, 3] = 1, 1 / period
        rates[:, 1, :3] = (np.array([-motors.stiffness, -motors.damping, motors.stiffness]) / motors.inertia).T
        self._angle, self._speed, self._setpoint, _ = expm(rates * period)[:, 0].T
        self.gain = expm(rates * np.maximum(period - motors.delay, period / 2)[:, None, None])[:, 0, 3]

    def coasting(self, reading: Reading, sent: Floats) -> Floats:
        """The angles after a tick in which the goals stay as `sent`. Moving a goal adds `gain` times the move."""
        return self._angle * reading.position + self._speed * reading.velocity + self._setpoint * sent
