"""The interface of an IMC stage, which is also the stage that does nothing."""

from collections.abc import Mapping

import numpy as np

from firmware_bridge.backend import Reading
from firmware_bridge.units import Floats
from robot_runtime.storage.arrays import Arrays

MAX_CORRECTION = 0.35  # rad by which any IMC may move a goal off its reference


class Controller:
    """Arrays are shaped (*batch, joints). Each robot of a batch has models of its own."""

    learning = True

    def begin(self) -> None:
        """A walk starts, so the next tick does not follow the last."""

    def correct(self, reference: Floats, reading: Reading, sent: Floats) -> Floats:
        """The goals that bring the joints to `reference`. `sent` are the goals that led to `reading`."""
        return reference

    def arrays(self) -> Arrays:
        """All that has been learned. These are the live arrays, not copies."""
        return {}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        for name, values in self.arrays().items():
            values[...] = saved[name]


NO_IMC = Controller()
