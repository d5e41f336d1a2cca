"""A gait's steering: changes to its joints' motion that make it turn, and what each does."""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from firmware_bridge.units import Floats
from robot_runtime.storage.documents import Section

TERMS = 3  # of a change, for each joint: a shift, and a cosine and a sine at the stride's frequency
MAX_KNOTS = 31

Radians = Annotated[float, Field(ge=-math.tau, le=math.tau)]
Rate = Annotated[float, Field(ge=-100, le=100)]


class Knot(Section):
    """One way to walk the gait. `forward` and `left` are m/s in the frame of its direction, and `turning` is rad/s.

    `change` has every joint's shift, then every joint's cosine term, and then the sine terms.
    """

    forward: Rate
    left: Rate
    turning: Rate
    change: list[Radians]


class Steering(Section):
    """`knots` run from the hardest right turn to the hardest left. A `helm` is a place along them, counted from 0.

    `made_for` is a digest of the gait, so that an edited gait does not keep a steering that no longer holds.
    `direction` is that of the line to walk, in radians left of forward.
    `trim` is the helm at which the robot itself was seen to go straight, which open-loop walks then use.
    A `reversible` gait can be played backwards.
    """

    made_for: str
    direction: Radians = 0.0
    trim: float | None = Field(default=None, ge=0, le=MAX_KNOTS)
    reversible: bool = False
    knots: list[Knot] = Field(min_length=1, max_length=MAX_KNOTS)

    @model_validator(mode="after")
    def _runs_from_right_to_left(self) -> Self:
        if (np.diff(self.column("turning")) < 0).any() or len({len(knot.change) for knot in self.knots}) > 1:
            raise ValueError("the knots are out of order or of unequal length. Delete `steering`, and it is found anew")
        return self

    def column(self, name: str) -> Floats:
        return np.array([getattr(knot, name) for knot in self.knots])

    @property
    def helms(self) -> Floats:
        return np.arange(len(self.knots), dtype=float)

    @property
    def straight(self) -> float:
        """The helm at which it does not turn, or turns least."""
        return float(np.interp(0, self.column("turning"), self.helms))

    @property
    def velocity(self) -> complex:
        """When it goes straight: m/s along its direction, plus i times m/s to the left of that."""
        return complex(np.interp(self.straight, self.helms, self.column("forward") + 1j * self.column("left")))

    @property
    def authority(self) -> float:
        """The rad/s at which it can turn to its worse side. It is negative if the gait cannot even go straight."""
        return min(-self.knots[0].turning, self.knots[-1].turning)

    def corrected(self, speed_ratio: float, turning_error: float) -> "Steering":
        """For a robot that was seen to walk that many times as fast as expected, and to turn that much more."""
        knots = [
            knot.model_copy(
                update={
                    "forward": round(knot.forward * speed_ratio, 4),
                    "left": round(knot.left * speed_ratio, 4),
                    "turning": round(knot.turning + turning_error, 4),
                }
            )
            for knot in self.knots
        ]
        corrected = self.model_copy(update={"knots": knots})
        return corrected.model_copy(update={"trim": round(corrected.straight, 4)})


def change_at(changes: Floats, helm: Floats | float) -> Floats:
    """Between the knots' `changes`, which are shaped (knots, terms * joints)."""
    weights = np.maximum(1 - np.abs(np.asarray(helm)[..., None] - np.arange(len(changes))), 0)
    return weights @ changes


def offsets(change: Floats, strides: Floats | float) -> Floats:
    """What a change adds to each joint's angle, that many strides into the gait."""
    phase, joints = math.tau * np.asarray(strides)[..., None], change.shape[-1] // TERMS
    shift, cosine, sine = (change[..., term * joints : (term + 1) * joints] for term in range(TERMS))
    return shift + cosine * np.cos(phase) + sine * np.sin(phase)
