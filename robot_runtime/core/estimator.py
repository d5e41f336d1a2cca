"""Estimates the body's state from the sensors that there are."""

from dataclasses import dataclass

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.pose.source import Pose, PoseSource
from robot_runtime.pose.tape import TapeMeasure


@dataclass(frozen=True)
class Estimate:
    """What is not known is None.

    `travel` and `turn` are the motion since the tick before: metres forward plus i times metres left, in the body's
    frame, and radians to the left.
    """

    pose: Pose | None = None
    travel: np.ndarray | None = None
    turn: Floats | None = None


class Estimator:
    """`is_live` says whether the robot can measure its motion while it walks. A tape measure is read afterwards."""

    def __init__(self, source: PoseSource | None) -> None:
        self._source = source
        self._before: Pose | None = None
        self.is_live = source is not None and not isinstance(source, TapeMeasure)

    def update(self) -> Estimate:
        pose = self._source.pose() if self._source else None
        before, self._before = self._before, pose
        if not (pose and before and self.is_live):
            return Estimate(pose)
        turn = (pose.heading - before.heading + np.pi) % (2 * np.pi) - np.pi
        return Estimate(pose, (pose.place - before.place) * np.exp(-1j * (before.heading + turn / 2)), turn)
