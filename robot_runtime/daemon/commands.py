"""The daemon's commands, each declared once. The HTTP API, `ctl` and the state machine all read them from here.

A command's docstring is its help. This module loads no NumPy, because the web process and `ctl` must start quickly.
"""

from typing import Annotated, ClassVar

from pydantic import BaseModel, ConfigDict, Field

from robot_runtime.daemon.states import MOVING, TRIALS, State

Name = Annotated[str, Field(max_length=200)]
Metres = Annotated[float, Field(ge=-100, le=100)]
REMEDIES = {State.ESTOP: "Reset it first.", State.FAULT: "Reset it first.", State.IDLE: "Start trials first."}


class Command(BaseModel):
    """`example` has its words for `ctl`. An `urgent` one is let in even when others have to wait."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    accepted_in: ClassVar[set[State]] = set(State)
    example: ClassVar[str] = ""
    urgent: ClassVar[bool] = False

    @classmethod
    def word(cls) -> str:
        return cls.__name__.lower()

    def refusal(self, state: State) -> str | None:
        if state in self.accepted_in:
            return None
        return f"Cannot {self.word()} while the state is {state}. {REMEDIES.get(state, 'Stop the robot first.')}"


class Motion(Command):
    lease: Name | None = Field(None, description="If given, the motion ends 3 s after the last heartbeat with it.")


class Start(Motion):
    """Walk until the time limit, the arena's edge or a stop."""

    accepted_in, example = {State.IDLE}, "--seconds 10"
    seconds: float | None = Field(None, gt=0, description="How long to walk. Default: the daemon's --max-walk.")
    gait: Name | None = Field(None, description="A name that the status lists.")
    hold: bool = Field(True, description="Hold a straight line, if the robot can measure its heading.")


class Stop(Command):
    """Ramp to the resting pose, and release."""

    urgent = True


class Estop(Command):
    """Release at once, and stay so until a reset."""

    urgent = True


class Reset(Command):
    """Leave a fault or an emergency stop."""

    accepted_in = set(State) - MOVING


class Recover(Motion):
    """Find a gait for the robot as it is now."""

    accepted_in, example = {State.IDLE, State.FAULT, State.WALKING, State.RECOVERING}, "--wait"
    method: Name = Field("default", description="As for `gaitkeeper recover`.")
    max_trials: int = Field(20, ge=1, le=200, description="The most to try.")


class Learn(Motion):
    """Improve the present gait by trial."""

    accepted_in, example = {State.IDLE}, "--trials 20"
    trials: int = Field(30, ge=1, le=2000, description="How many walks in all.")
    seconds: float | None = Field(None, gt=0, le=600, description="How long each lasts. Default: the robot's trials.")


class Pause(Command):
    """Lie down before the next trial, to be put back."""

    accepted_in = TRIALS


class Resume(Command):
    """Go on with the trials."""

    accepted_in = TRIALS


class Measure(Command):
    """Give the tape measure's reading of the last trial."""

    accepted_in, example = TRIALS, "0.82 -0.1"
    forward: Metres = Field(description="Metres forward of where it started.")
    left: Metres = Field(0, description="Metres to the left.")
    turn: float = Field(0, ge=-7, le=7, description="Radians to the left.")


class Gait(Command):
    """Choose the gait for later walks."""

    accepted_in, example = set(State) - MOVING, "recovered"
    name: Name = Field(description="A name that the status lists.")


class Damage(Command):
    """Break something, in simulation or in software."""

    example = "unpower:leg1"
    spec: Name = Field(description="As for --damage, such as remove:leg2.")


class Repaired(Command):
    """Return to the healthy gait, models and joints."""

    accepted_in = {State.IDLE, State.FAULT}


class Heartbeat(Command):
    """Keep a leased motion going."""

    lease: Name


COMMANDS = Start, Stop, Estop, Reset, Recover, Learn, Pause, Resume, Measure, Gait, Damage, Repaired, Heartbeat
