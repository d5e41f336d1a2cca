"""The record of one pass of the loop."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from firmware_bridge.units import Floats
from robot_runtime.core.observation import Observation
from robot_runtime.core.twist import STILL, Twist
from robot_runtime.pose.source import Pose


class GroundTruth(NamedTuple):
    """What a simulator knows of a tick. It is for scoring and for people; no policy or search may see it.

    `contacts` has the share of the tick for which each foot touched the ground, then the trunk did, and then the
    robot touched itself.
    """

    start: Pose
    end: Pose
    contacts: Floats


class Witness(Protocol):
    """A simulator, as the source of `GroundTruth`."""

    def true_pose(self) -> Pose: ...

    def contacts(self) -> Floats:
        """Since the last call."""


@dataclass(frozen=True)
class Tick:
    """`missed` counts the deadlines that went by before its goals were written."""

    observation: Observation
    phase: str
    reference: Floats
    goals: Floats
    missed: int = 0
    command: Twist = STILL
    truth: GroundTruth | None = None
