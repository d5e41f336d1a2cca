"""What the loop knows at each tick."""

from dataclasses import dataclass

from firmware_bridge.backend import Reading
from firmware_bridge.units import Floats
from robot_runtime.pose.source import Pose


@dataclass(frozen=True)
class Event:
    """Something that happened at time `t`, in seconds. A fault can stop a walk; other events are news."""

    t: float
    kind: str
    joint: str | None
    message: str
    fault: bool = True
    leg: str | None = None


@dataclass(frozen=True)
class Senses:
    """The robot's state when a tick falls due."""

    t: float
    lateness: float
    reading: Reading
    pose: Pose | None
    events: tuple[Event, ...]


@dataclass(frozen=True)
class Tick:
    """One pass of the loop. `missed` counts the deadlines that went by before its goals were written."""

    senses: Senses
    phase: str
    reference: Floats
    goals: Floats
    missed: int
