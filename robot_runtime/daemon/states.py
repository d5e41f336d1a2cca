"""The daemon's states."""

from enum import StrEnum


class State(StrEnum):
    IDLE = "idle"
    WALKING = "walking"
    LEARNING = "learning"
    RECOVERING = "recovering"
    FAULT = "fault"
    ESTOP = "estop"


MOVING = {State.WALKING, State.LEARNING, State.RECOVERING}
TRIALS = {State.LEARNING, State.RECOVERING}
