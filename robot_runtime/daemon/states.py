"""The daemon's states, and which commands each one takes."""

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
ANY = set(State)

ACCEPTED_IN = {
    "start": {State.IDLE},
    "learn": {State.IDLE},
    "recover": {State.IDLE, State.FAULT, State.WALKING, State.RECOVERING},
    "stop": ANY,
    "estop": ANY,
    "reset": ANY - MOVING,
    "repaired": {State.IDLE, State.FAULT},
    "gait": ANY - MOVING,
    "damage": ANY,
    "pause": TRIALS,
    "resume": TRIALS,
    "measure": TRIALS,
    "heartbeat": ANY,
}
REMEDIES = {State.ESTOP: "Reset it first.", State.FAULT: "Reset it first.", State.IDLE: "Start trials first."}


def refusal(command: str, state: State) -> str | None:
    if state in ACCEPTED_IN[command]:
        return None
    return f"Cannot {command} while the state is {state}. {REMEDIES.get(state, 'Stop the robot first.')}"
