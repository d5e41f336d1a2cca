"""A servo's hardware faults, whichever bits its model uses for them."""

from enum import IntFlag, auto


class Fault(IntFlag):
    OVERLOAD = auto()
    OVERHEAT = auto()
    VOLTAGE = auto()
    ENCODER = auto()
    ELECTRICAL = auto()
    ANGLE_LIMIT = auto()
    SHUTDOWN = auto()  # for a cause that the servo no longer reports

    @property
    def words(self) -> list[str]:
        return [_WORDS[fault] for fault in self]


_WORDS = {
    Fault.OVERLOAD: "overload",
    Fault.OVERHEAT: "overheating",
    Fault.VOLTAGE: "voltage out of range",
    Fault.ENCODER: "encoder fault",
    Fault.ELECTRICAL: "electrical fault",
    Fault.ANGLE_LIMIT: "angle limit",
    Fault.SHUTDOWN: "shutdown",
}
