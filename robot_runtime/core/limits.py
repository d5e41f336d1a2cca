"""Joint and speed limits: the last stage before the back end."""

import numpy as np

from firmware_bridge.units import Flags, Floats
from robot_runtime.description.robot import Robot

RAMP_SPEED = 0.5  # rad/s, whenever a joint is on its way to a pose rather than following a gait


class Limits:
    """Keeps goals finite, in range, and within a tick's travel of the goals before them, at that `pace`."""

    def __init__(self, robot: Robot, goals: Floats, pace: float = 1.0) -> None:
        self.goals = goals
        self._lower, self._upper = robot.lower, robot.upper
        self._stride = pace * robot.motors.top_speed * robot.period
        self._ramp_stride = RAMP_SPEED * robot.period
        self._rejoining: Flags | None = None

    def __call__(self, wanted: Floats) -> Floats:
        in_range = np.where(np.isfinite(wanted), np.minimum(np.maximum(wanted, self._lower), self._upper), self.goals)
        stride = self._stride
        if self._rejoining is not None:
            behind = self._rejoining & (np.abs(in_range - self.goals) > self._ramp_stride)
            stride = np.where(behind, self._ramp_stride, stride)
            self._rejoining = behind if behind.any() else None
        # Speed comes last: a joint found outside its range returns to it gently.
        self.goals = np.minimum(np.maximum(in_range, self.goals - stride), self.goals + stride)
        return self.goals

    def restart(self, joints: Flags, measured: Floats) -> None:
        """These joints begin again from where they are, and move slowly until they have caught up."""
        self.goals = np.where(joints, measured, self.goals)
        self._rejoining = joints if self._rejoining is None else joints | self._rejoining
