"""The interface of whatever decides where the joints should go."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from firmware_bridge.units import Floats
from robot_runtime.core.observation import Observation
from robot_runtime.core.twist import Twist


class Turn(NamedTuple):
    """The tightest turn to one side: rad/s, and its radius in metres."""

    rate: float = 0.3
    radius: float = 0.0


@dataclass(frozen=True)
class Reach:
    """What a policy can do: `speed` in m/s along `direction`, which is in radians left of forward, and its turns."""

    speed: float = 0.2
    direction: float = 0.0
    left: Turn = Turn()  # noqa: RUF009
    right: Turn = Turn()  # noqa: RUF009

    def turn(self, sign: float) -> Turn:
        return self.left if sign > 0 else self.right


class Policy(ABC):
    """Turns observations and commands into joint angles. The IMC, the limits and the safety checks come after it.

    `imc` names the IMC mode to run under it. `shortfall` is set while the command is beyond its reach, to what it
    does instead.
    """

    imc: str | None = "off"
    shortfall: Twist | None = None

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def reach(self) -> Reach:
        """It sets the commands that lead straight ahead, or to a place."""
        return Reach()

    def reset(self) -> None:  # noqa: B027
        """A walk starts."""

    @abstractmethod
    def step(self, observation: Observation, command: Twist) -> Floats:
        """The angles wanted at the end of this tick, in the order of the robot's joints."""


class FixedAngles(Policy):
    def __init__(self, angles: Floats) -> None:
        self._angles = angles

    def step(self, observation: Observation, command: Twist) -> Floats:
        return self._angles
