"""What can happen to a robot while it runs."""

from dataclasses import dataclass
from enum import StrEnum, auto


class EventKind(StrEnum):
    DAMAGE_DETECTED = auto()
    FALL = auto()
    STALL = auto()
    SERVO_LOST = auto()
    SERVO_BACK = auto()
    SERVO_RESTARTED = auto()
    NO_TORQUE = auto()
    BUS_LOST = auto()
    HOT = auto()
    OVERHEAT = auto()
    BATTERY_LOW = auto()
    BATTERY_FLAT = auto()
    COMMAND_SCALED = auto()
    DIAGNOSED = auto()
    RECOVERED = auto()
    NO_PROGRESS = auto()
    # The servos' own faults.
    OVERLOAD = auto()
    VOLTAGE = auto()
    ENCODER = auto()
    ELECTRICAL = auto()
    ANGLE_LIMIT = auto()
    SHUTDOWN = auto()


# Faults that another gait can make up for.
DAMAGE = {EventKind.DAMAGE_DETECTED, EventKind.SERVO_LOST, EventKind.STALL, EventKind.OVERLOAD, EventKind.NO_TORQUE}
# Faults that end a walk, whatever the user has chosen to do about faults.
HALTS = {EventKind.FALL, EventKind.BUS_LOST, EventKind.OVERHEAT, EventKind.BATTERY_FLAT, EventKind.NO_PROGRESS}


@dataclass(frozen=True)
class Event:
    """Something that happened at time `t`, in seconds. A fault can stop a walk; other events are news."""

    t: float
    kind: EventKind
    joint: str | None
    message: str
    fault: bool = True
    leg: str | None = None
