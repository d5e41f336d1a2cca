"""The interface of a gait generator."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from firmware_bridge.units import Flags, Floats, Indices
from robot_runtime.generators.anatomy import Anatomy
from robot_runtime.storage.documents import Section

# From seconds into a gait to its joint angles. The seconds are one number, or broadcast against the gaits.
Waveform = Callable[[Floats | float], Floats]


class Generator(Section):
    """Turns parameters in [0, 1] into joint angles. Its fields are its settings, as stored in files."""

    kind: str
    repeats: ClassVar[bool] = True  # whether every stride is like the one before

    @abstractmethod
    def size(self, robot: Anatomy) -> int:
        """The number of parameters. Raises `BadInput` if the generator cannot drive this robot."""

    @abstractmethod
    def waveform(self, robot: Anatomy, parameters: Floats) -> Waveform:
        """Parameters shaped (..., size) give angles shaped (..., joints), so one call runs many gaits."""

    @abstractmethod
    def stride_seconds(self, robot: Anatomy, parameters: Floats) -> float:
        """How long one gait takes to repeat itself."""

    def strokes(self, robot: Anatomy, parameters: Floats) -> tuple[Floats, np.ndarray, Floats]:
        """For a learner, rows of parameters as a pace of up to 1, complex swings of up to 1, and whatever else."""
        return np.ones(len(parameters)), np.zeros((len(parameters), 0), complex), parameters

    def phases(self, robot: Anatomy) -> Flags:
        """The parameters that wrap around from 1 to 0."""
        return np.zeros(self.size(robot), bool)

    def groups(self, robot: Anatomy) -> Indices:
        """A number for each parameter. Those that work together, as in one leg, share theirs."""
        return np.arange(self.size(robot))

    def confine(self, robot: Anatomy, parameters: Floats) -> Floats:
        return (parameters - np.floor(parameters) * self.phases(robot)).clip(0, 1)

    def mirror_images(self, robot: Anatomy, parameters: Floats) -> Floats | None:
        """Each gait as a mirror shows it, with left and right exchanged. None if there is no such symmetry."""
        return None

    def made_symmetric(self, robot: Anatomy, parameters: Floats, alternating: Flags) -> Floats | None:
        """Each gait with its left side made to mirror its right: half a stride later where `alternating`, else at once.

        None if the robot or this generator has no such symmetry.
        """
        return None
