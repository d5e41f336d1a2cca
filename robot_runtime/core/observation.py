"""What a robot knows at each tick. A simulator's truth is never in it."""

from dataclasses import dataclass

from firmware_bridge.backend import Reading
from robot_runtime.core.estimator import Estimate
from robot_runtime.core.events import Event
from robot_runtime.pose.source import Pose


@dataclass(frozen=True)
class Observation:
    """The robot's state when a tick falls due. The tick began `lateness` seconds after `t`."""

    t: float
    lateness: float
    reading: Reading
    estimate: Estimate
    events: tuple[Event, ...] = ()

    @property
    def pose(self) -> Pose | None:
        return self.estimate.pose
