"""Joint and speed limits: the last stage before the back end."""

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.description.robot import Robot


class Limits:
    """Keeps goals finite, in range, and within a tick's travel of the goals before them."""

    def __init__(self, robot: Robot, goals: Floats) -> None:
        self.goals = goals
        self._lower, self._upper = robot.lower, robot.upper
        self._stride = robot.motors.torque_limit / robot.motors.damping * robot.period

    def __call__(self, wanted: Floats) -> Floats:
        in_range = np.where(np.isfinite(wanted), np.clip(wanted, self._lower, self._upper), self.goals)
        # Speed comes last: a joint found outside its range returns to it gently.
        self.goals = np.clip(in_range, self.goals - self._stride, self.goals + self._stride)
        return self.goals
