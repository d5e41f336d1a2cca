"""The interface of a gait generator."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING

from firmware_bridge.units import Floats
from robot_runtime.storage.documents import Section

if TYPE_CHECKING:
    from robot_runtime.description.robot import Robot


class Generator(Section):
    """Turns parameters in [0, 1] into joint angles. Its fields are its settings, as stored in files."""

    kind: str

    @abstractmethod
    def size(self, robot: "Robot") -> int:
        """The number of parameters. Raises `BadInput` if the generator cannot drive this robot."""

    @abstractmethod
    def references(self, robot: "Robot", parameters: Floats) -> Iterator[Floats]:
        """The angles wanted at the end of each tick, without end.

        Parameters shaped (..., size) give angles shaped (..., joints), so one call runs many gaits.
        """
