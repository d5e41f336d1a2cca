"""What a simulator says about gaits, and the interface through which the runtime asks it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.units import Flags, Floats
from robot_runtime.gaits.generator import Generator
from robot_runtime.pose.source import Pose


@dataclass(frozen=True)
class Outcomes:
    """One row per gait.

    `end` is where the body, or a mounted robot's tip, finishes: metres forward plus i times metres left.
    `contact` is the share of the trial that each foot spends on the ground.
    `load` is the RMS torque of the hardest-worked servo, as a share of its stall torque.
    A `steady` walk never tilts half as far as a fall.
    """

    end: np.ndarray
    turn: Floats
    contact: Floats
    load: Floats
    upright: Flags
    steady: Flags
    sound: Flags

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __getitem__(self, rows: Any) -> "Outcomes":
        return Outcomes(*(values[rows] for values in vars(self).values()))


@dataclass(frozen=True)
class Felt:
    """A walk as a robot senses it: each tick's goals, the angles at its end, and the poses from start to finish."""

    goals: Floats
    angles: Floats
    poses: Pose | None


Situation = tuple[Damage, ...]


class Imagination(Protocol):
    """The robot as described, with damage that the caller supposes. A `variant` has slightly different physics."""

    def evaluate(
        self, generator: Generator, parameters: Floats, seconds: float, situation: Situation = (), variant: int = 0
    ) -> Outcomes: ...

    def replay(self, goals: Floats, situation: Situation = ()) -> Felt: ...
