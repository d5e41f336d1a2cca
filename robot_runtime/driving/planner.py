"""Plans over a repertoire of short walks, and corrects what it expects of them as it goes."""

import time
from dataclasses import dataclass

import numpy as np

from firmware_bridge.errors import RunFailed
from robot_runtime.core.simulator import Simulator
from robot_runtime.core.trajectory import Trajectory
from robot_runtime.diagnosis.diagnose import diagnose
from robot_runtime.learning.gaussian_process import Posterior, matern52
from robot_runtime.repertoire.repertoire import Repertoire


@dataclass(frozen=True)
class PlannerSettings:
    first_steps: int = 60  # that are followed by every second step
    first_step_weight: float = 0.25  # of the distance left after the first step, beside that after both
    # The Gaussian process that corrects what is expected of each step.
    parameter_length: float = 0.25  # for each square root of their number
    place_length: float = 0.4  # m
    noise: float = 0.1
    simulating_seconds: float = 9.0  # of CPU time; steps that are not simulated by then are not used
    chunk: int = 100  # steps between looks at that clock


SETTINGS = PlannerSettings()


class Planner:
    """Ask for a step towards a place, walk it, tell what came of it. Places are complex: forward plus i times left."""

    def __init__(self, repertoire: Repertoire, learning: bool = True) -> None:
        self._repertoire, self._learning = repertoire, learning
        self._prior = self._expected = np.column_stack([repertoire.descriptors, repertoire.turns])
        self.usable = np.ones(len(repertoire), bool)
        self.suits: list[str] | None = None
        self._cells: list[int] = []
        self._seen: list[list[float]] = []

    def ask(self, target: complex, tolerance: float) -> int:
        """The step that arrives, or else the first of the two that come closest."""
        cells = np.flatnonzero(self.usable)
        if not len(cells):
            raise RunFailed("No step in the repertoire is safe on this robot. Build it again, with more evaluations.")
        ends, turns = self._expected[cells, 0] + 1j * self._expected[cells, 1], self._expected[cells, 2]
        left = np.abs(target - ends)
        if left.min() < tolerance / 2:
            return int(cells[left.argmin()])
        firsts = np.argsort(left)[: SETTINGS.first_steps]
        firsts = np.union1d(firsts, np.argsort(-np.cos(np.angle(target - ends) - turns))[: SETTINGS.first_steps])
        after = np.abs(((target - ends) * np.exp(-1j * turns))[firsts, None] - ends).min(axis=1)
        return int(cells[firsts[np.argmin(after + SETTINGS.first_step_weight * left[firsts])]])

    def tell(self, cell: int, end: complex, turn: float) -> None:
        self._cells.append(cell)
        self._seen.append([end.real, end.imag, turn])
        self._correct()

    def _correct(self) -> None:
        self._expected = self._prior
        if self._learning and self._cells:
            gaits = self._repertoire.parameters / np.sqrt(self._repertoire.parameters.shape[1])
            places = self._repertoire.descriptors
            # Gaits that end near each other, or that are alike, go wrong in like ways.
            covariance = (
                matern52(gaits, gaits[self._cells], SETTINGS.parameter_length)
                + matern52(places, places[self._cells], SETTINGS.place_length)
            ) / 2
            residuals = self._seen - self._prior[self._cells]
            residuals[:, 2] = np.angle(np.exp(1j * residuals[:, 2]))
            self._expected = self._prior + Posterior(covariance[self._cells], residuals, SETTINGS.noise).mean(
                covariance
            )

    def rediagnosed(self, simulator: Simulator, walk: Trajectory) -> "Planner":
        """Expect of each step what it does on a robot that walks as this one did."""
        started, repertoire = time.process_time(), self._repertoire
        diagnosis = diagnose(simulator, [walk])
        if diagnosis.fits and diagnosis.situation and list(map(str, diagnosis.situation)) != self.suits:
            self.suits, self._prior = [str(damage) for damage in diagnosis.situation], self._prior.copy()
            # Either diagnosis may be the wrong one, so a step that an earlier one ruled out stays out.
            allowed, self.usable = self.usable, np.zeros(len(repertoire), bool)
            order = np.random.default_rng(0).permutation(np.flatnonzero(allowed))
            for cells in np.array_split(
                np.concatenate([self._cells, order]).astype(int), 1 + len(order) // SETTINGS.chunk
            ):
                walks = repertoire.header.generator, repertoire.parameters[cells], repertoire.header.trial_seconds
                measures = simulator.evaluate(*walks, diagnosis.situation)
                self._prior[cells] = np.column_stack([measures.end.real, measures.end.imag, measures.turn])
                steady = measures.steady & simulator.evaluate(*walks, diagnosis.situation, 1).steady
                self.usable[cells] = allowed[cells] & measures.feasible & steady
                if time.process_time() > started + SETTINGS.simulating_seconds:
                    break
            self._correct()
        return self
