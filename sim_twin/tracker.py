"""A simulated robot's pose source."""

from collections.abc import Callable

import numpy as np

from firmware_bridge.simulated.wear import Wear
from robot_runtime.pose.source import Pose


class Tracker:
    """It is perfect, unless the robot is worn: then it is noisy and late. It is read once a tick."""

    def __init__(self, true_pose: Callable[[], Pose], period: float, wear: Wear | None, seed: int) -> None:
        self._true_pose, self._period, self._wear = true_pose, period, wear
        self._rng = np.random.default_rng([seed, 2])
        self._before: Pose | None = None

    def forget(self) -> None:
        """The robot has been moved by hand."""
        self._before = None

    def pose(self) -> Pose:
        now, wear = self._true_pose(), self._wear
        if wear is None:
            return now
        before, self._before, lateness = self._before or now, now, min(wear.sensor_delay / self._period, 1)
        position = now.position + lateness * (before.position - now.position)
        # A quaternion and its negative are the same attitude, and engines give either.
        earlier = before.orientation * np.sign(np.sum(before.orientation * now.orientation, axis=-1, keepdims=True))
        orientation = now.orientation + lateness * (earlier - now.orientation)
        orientation += self._rng.normal(0, wear.attitude_noise / 2, orientation.shape)
        return Pose(
            position + self._rng.normal(0, wear.position_noise, position.shape),
            orientation / np.linalg.norm(orientation, axis=-1, keepdims=True),
        )
