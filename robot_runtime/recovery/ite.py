"""Intelligent Trial and Error, as in Cully et al. (2015)."""

import numpy as np

from firmware_bridge.errors import BadInput
from robot_runtime.recovery.gaussian_process import posterior
from robot_runtime.repertoire.repertoire import Repertoire

LENGTH, NOISE, KAPPA, ALPHA = 0.4, 0.001, 0.05, 0.9
# The constants above suit the paper's map, whose best gait scores 2.13 (metres in 5 s).
PAPER_BEST = 2.13


class IntelligentTrialAndError:
    """Ask for a cell, walk it, tell its speed, until `done`. The search never runs a trial itself."""

    def __init__(self, repertoire: Repertoire) -> None:
        best = repertoire.performance.max()
        if best <= 0:
            raise BadInput("No gait in the repertoire moves forward. Build it with more evaluations.")
        self._repertoire = repertoire
        self._unit = best / PAPER_BEST
        self._cells: list[int] = []
        self._speeds: list[float] = []
        self.expected = repertoire.performance
        self._spread = np.full(len(repertoire), self._unit)

    def ask(self) -> int:
        return int(np.argmax(self.expected + KAPPA * self._spread))

    def tell(self, cell: int, speed: float) -> None:
        """A trial that was aborted is told as 0. So is one that went backwards."""
        if not np.isfinite(speed):
            raise BadInput(f"A trial's speed must be a finite number, not {speed}. Run the trial again.")
        self._cells.append(cell)
        self._speeds.append(max(speed, 0.0))
        prior = self._repertoire.performance
        residuals = self._speeds - prior[self._cells]
        correction, spread = posterior(self._repertoire.descriptors, self._cells, residuals, LENGTH, NOISE)
        self.expected, self._spread = prior + correction, spread * self._unit

    @property
    def done(self) -> bool:
        """Whether a trial has come close to the best that the model still expects anywhere."""
        return bool(self._speeds) and max(self._speeds) >= ALPHA * self.expected.max()

    @property
    def best(self) -> int:
        return self._cells[int(np.argmax(self._speeds))]
