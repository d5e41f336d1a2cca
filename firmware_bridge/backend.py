"""The back-end interface: everything the runtime may ask of a robot, real or simulated."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.errors import BadInput
from firmware_bridge.servos.models import Servo
from firmware_bridge.units import Flags, Floats, Indices

LOST_AFTER_TICKS = 3  # without an answer


@dataclass(frozen=True)
class Reading:
    """What the servos report, in rad, rad/s, N m, V and °C. A servo that did not answer reads NaN.

    `powered` and `faults`, which holds `Fault` bits, are as last known.
    """

    position: Floats
    velocity: Floats
    torque: Floats
    voltage: Floats
    temperature: Floats
    powered: Flags
    faults: Indices

    @property
    def answered(self) -> Flags:
        return ~np.isnan(self.position)


class Backend(ABC):
    """A set of servos. Opening it turns no torque on."""

    servos: tuple[Servo, ...]

    @abstractmethod
    def read(self) -> Reading:
        """The servos' present state."""

    @abstractmethod
    def write(self, goals: Floats, seconds: float) -> None:
        """Send each joint to its goal at the speed that gets it there in `seconds`."""

    @abstractmethod
    def power(self, share: Floats) -> Flags:
        """Cap each servo at a share of its full drive. Zero releases it; coming on, it holds where it is.

        Returns the servos that were not seen to obey.
        """

    def advance(self, seconds: float) -> None:  # noqa: B027
        """Let time pass for a simulated robot. A real one needs no telling."""

    def damage(self, damage: Damage) -> None:
        """Break something, now."""
        raise BadInput(f"{type(self).__name__} cannot act out {damage}. Leave the damage out, or use the twin.")

    def check_damage(self, damage: Damage) -> None:
        """Raise `BadInput` if this back end could not apply the damage."""
        damage.joints(self.servos)

    @abstractmethod
    def close(self) -> None:
        """Release every servo and free the back end."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
