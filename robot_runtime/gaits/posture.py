"""A gait that goes to one posture and stays there, for arms."""

from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from firmware_bridge.units import Floats
from robot_runtime.gaits.generator import Generator

if TYPE_CHECKING:
    from robot_runtime.description.robot import Robot


class Posture(Generator):
    """Each joint's angle, as a share of its range. It is reached smoothly in `seconds`."""

    kind: Literal["posture"] = "posture"
    seconds: float = Field(default=2.0, ge=0.5, le=60)

    def size(self, robot: "Robot") -> int:
        return len(robot.servos)

    def references(self, robot: "Robot", parameters: Floats) -> Iterator[Floats]:
        way = robot.lower + parameters * (robot.upper - robot.lower) - robot.stand
        for tick in count(1):
            progress = min(tick * robot.period / self.seconds, 1)
            yield robot.stand + way * progress**2 * (3 - 2 * progress)
