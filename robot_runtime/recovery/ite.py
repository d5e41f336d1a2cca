"""Intelligent Trial and Error, as in Cully et al. (2015)."""

from typing import NamedTuple

import numpy as np

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.learning.gaussian_process import Posterior, matern52
from robot_runtime.repertoire.repertoire import Repertoire


class Constants(NamedTuple):
    """With `paper_best`, scores are rescaled so that the map's best equals it. A score under `floor` counts as that."""

    length: float
    noise: float
    kappa: float
    alpha: float | None = None
    paper_best: float | None = None
    floor: float = -np.inf


WALKING = Constants(0.4, 0.001, 0.05, alpha=0.9, paper_best=2.13, floor=0.0)  # 2.13 metres in 5 s
REACHING = Constants(0.1, 0.03, 0.3)


class IntelligentTrialAndError:
    """Ask for a cell, walk it, tell its speed, until `done`. The search never runs a trial itself."""

    def __init__(self, repertoire: Repertoire, prior: Floats | None = None, constants: Constants = WALKING) -> None:
        self._descriptors, self._constants = repertoire.descriptors, constants
        self._prior = self.expected = repertoire.performance if prior is None else prior
        self._unit = self._prior.max() / constants.paper_best if constants.paper_best else 1.0
        if self._unit <= 0:
            raise BadInput("No gait in the repertoire moves forward. Build it with more evaluations.")
        self._cells: list[int] = []
        self._speeds: list[float] = []
        self._spread = np.full(len(repertoire), self._unit)

    def ask(self) -> int:
        return int(np.argmax(self.expected + self._constants.kappa * self._spread))

    def tell(self, cell: int, speed: float) -> None:
        """A trial that was aborted is told as 0. So is one that went backwards."""
        if not np.isfinite(speed):
            raise BadInput(f"A trial's speed must be a finite number, not {speed}. Run the trial again.")
        self._cells.append(cell)
        self._speeds.append(max(speed, self._constants.floor))
        covariance = matern52(self._descriptors, self._descriptors[self._cells], self._constants.length)
        posterior = Posterior(covariance[self._cells], self._speeds - self._prior[self._cells], self._constants.noise)
        self.expected, self._spread = (
            self._prior + posterior.mean(covariance),
            posterior.spread(covariance) * self._unit,
        )

    @property
    def done(self) -> bool:
        """Whether a trial has come close to the best that the model still expects anywhere."""
        alpha = self._constants.alpha
        return bool(alpha and self._speeds and max(self._speeds) >= alpha * self.expected.max())

    @property
    def best(self) -> int:
        return self._cells[int(np.argmax(self._speeds))]
