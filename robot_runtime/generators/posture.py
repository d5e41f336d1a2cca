"""A gait that goes to one posture and stays there, for arms."""

from typing import Literal

import numpy as np
from pydantic import Field

from firmware_bridge.units import Floats
from robot_runtime.generators.anatomy import Anatomy
from robot_runtime.generators.generator import Generator, Waveform


class Posture(Generator):
    """Each joint's angle, as a share of its range. It is reached smoothly in `seconds`."""

    kind: Literal["posture"] = "posture"
    seconds: float = Field(default=2.0, ge=0.5, le=60)

    def size(self, robot: Anatomy) -> int:
        return len(robot.servos)

    def waveform(self, robot: Anatomy, parameters: Floats) -> Waveform:
        way = robot.lower + parameters * (robot.upper - robot.lower) - robot.stand

        def angles(seconds: Floats | float) -> Floats:
            progress = np.clip(np.asarray(seconds)[..., None] / self.seconds, 0, 1)
            return robot.stand + way * progress**2 * (3 - 2 * progress)

        return angles

    def stride_seconds(self, robot: Anatomy, parameters: Floats) -> float:
        return self.seconds
