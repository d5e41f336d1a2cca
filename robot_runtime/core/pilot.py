"""The interface of whatever gives a walking robot its commands."""

from abc import ABC, abstractmethod

from robot_runtime.core.observation import Observation
from robot_runtime.core.policy import Reach
from robot_runtime.core.twist import Twist

EAGERNESS = 1.1  # times a policy's reach, so that it gives all that it has


class Pilot(ABC):
    """A pilot that `means_exactly` what it commands has its user told when a command is scaled down.

    One that gives up leaves its `complaint`.
    """

    means_exactly = False
    complaint: str | None = None

    def start_afresh(self) -> None:  # noqa: B027
        """The robot has a new gait, which should not be blamed for the time that the last one lost."""

    @abstractmethod
    def command(self, observation: Observation, reach: Reach) -> Twist | None:
        """This tick's command, or None when the walk is over."""


class StraightAhead(Pilot):
    def command(self, observation: Observation, reach: Reach) -> Twist:
        return Twist.towards(reach.direction, EAGERNESS * reach.speed)
