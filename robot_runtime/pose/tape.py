"""Travel that a person measures after each walk."""

import math
from collections.abc import Callable

import numpy as np

from robot_runtime.pose.source import Pose

# Returns metres forward, metres left and radians turned left, all from where the walk started.
Measure = Callable[[], tuple[float, float, float]]


class TapeMeasure:
    def __init__(self, measure: Measure) -> None:
        self._measure, self._place, self._heading = measure, 0j, 0.0

    def pose(self) -> Pose:
        """Where the robot was last measured to be."""
        return Pose.on_floor(self._place.real, self._place.imag, self._heading)

    def measure(self) -> Pose:
        forward, left, turn = self._measure()
        self._place += complex(forward, left) * np.exp(1j * self._heading)
        self._heading = math.remainder(self._heading + turn, math.tau)
        return self.pose()
