"""What the daemon says about itself at every tick. The web process reads this too, so it loads no NumPy."""

from typing import Any

from pydantic import BaseModel, Field

from robot_runtime.daemon.states import State


class TrialStatus(BaseModel):
    score: float
    expected: float | None
    place: list[int] | None = Field(description="Its row and column in the picture of the repertoire.")


class EventStatus(BaseModel):
    time: float = Field(description="Seconds since 1970.")
    kind: str = Field(description="A kind of event, or the state that was entered.")
    message: str
    joint: str | None = None
    leg: str | None = None
    fault: bool = False
    t: float | None = Field(default=None, description="Seconds on the loop's clock, as in the log.")


class Status(BaseModel):
    state: State
    reason: str = Field(description="Why it is in that state.")
    progress: str
    awaiting: str | None = Field(description="The command that a person must give: resume or measure.")
    connected: bool
    torque: bool
    unreleased: list[str] = Field(description="Joints whose release was not confirmed.")
    ticks: int
    missed_ticks: int
    gait: str
    gaits: list[str]
    damaged: bool
    absent: list[str]
    troubled: list[str] = Field(description="Joints that a fault has named.")
    arena: tuple[float, float, float, float] | None
    disk_trouble: str | None
    events: list[EventStatus]
    trials: list[TrialStatus] = Field(description="Those of the last recovery.")
    tick: dict[str, Any] | None = Field(description="The last one, as in the log.")
