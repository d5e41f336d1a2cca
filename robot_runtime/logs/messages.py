"""What a log holds."""

import math
from typing import Any, Self

import numpy as np
from pydantic import BaseModel

from firmware_bridge.backend import Reading
from robot_runtime.core.estimator import Estimate
from robot_runtime.core.events import Event, EventKind
from robot_runtime.core.observation import Observation
from robot_runtime.core.tick import Tick
from robot_runtime.core.twist import Twist
from robot_runtime.pose.source import Pose

FORMAT = "gaitkeeper-log/1"
MEASURED = ("position", "velocity", "torque", "voltage", "temperature")
DECIMALS = 5


class TickMessage(BaseModel):
    """One tick. Lists follow the order of the joints in the file's metadata; null means no answer."""

    t: float
    phase: str
    lateness: float
    missed: int
    reference: list[float]
    goals: list[float]
    position: list[float | None]
    velocity: list[float | None]
    torque: list[float | None]
    voltage: list[float | None]
    temperature: list[float | None]
    powered: list[bool]
    faults: list[int]
    base_position: tuple[float, float, float] | None
    base_orientation: tuple[float, float, float, float] | None
    command: tuple[float, float, float] = (0, 0, 0)

    @classmethod
    def of(cls, tick: Tick) -> Self:
        observation, pose = tick.observation, tick.observation.pose
        arrays = {"reference": tick.reference, "goals": tick.goals, "command": np.array(tick.command)} | {
            name: getattr(observation.reading, name) for name in MEASURED
        }
        arrays |= {"base_position": pose.position, "base_orientation": pose.orientation} if pose else {}
        fields: dict[str, Any] = {"base_position": None, "base_orientation": None}
        for name, values in arrays.items():
            fields[name] = [None if math.isnan(value) else value for value in values.round(DECIMALS).tolist()]
        return cls(
            t=round(observation.t, 6),
            phase=tick.phase,
            lateness=round(observation.lateness, 6),
            missed=tick.missed,
            powered=observation.reading.powered.tolist(),
            faults=observation.reading.faults.tolist(),
            **fields,
        )

    def tick(self) -> Tick:
        measured = {name: np.array(getattr(self, name), float) for name in MEASURED}
        reading = Reading(powered=np.array(self.powered), faults=np.array(self.faults), **measured)
        pose = Pose(np.array(self.base_position), np.array(self.base_orientation)) if self.base_position else None
        observation = Observation(self.t, self.lateness, reading, Estimate(pose))
        return Tick(
            observation, self.phase, np.array(self.reference), np.array(self.goals), self.missed, Twist(*self.command)
        )


class EventMessage(BaseModel):
    t: float
    kind: str
    joint: str | None
    message: str
    fault: bool
    leg: str | None

    def event(self) -> Event:
        return Event(self.t, EventKind(self.kind), self.joint, self.message, self.fault, self.leg)
