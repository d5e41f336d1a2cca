"""The five variants that Cully's thesis compares with IT&E. Each lacks the prior, and the last two the map."""

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.learning.gaussian_process import Posterior, matern52
from robot_runtime.recovery.search import Proposal, Search

RANDOM_STARTS = 5
PERTURBATIONS = 15  # trials for each estimate of the gradient


class MapRandom(Search):
    def ask(self) -> Proposal:
        return self.cell(int(self.rng().integers(len(self.problem.repertoire))))


class MapBayesian(MapRandom):
    """IT&E's process and acquisition, with the mean and spread of the scores so far in place of the map's."""

    def ask(self) -> Proposal:
        if len(self.results) < RANDOM_STARTS:
            return super().ask()
        descriptors, constants = self.problem.repertoire.descriptors, self.problem.task.constants
        cells = np.array([result.proposal.cell for result in self.results])
        covariance = matern52(descriptors, descriptors[cells], constants.length)
        posterior = Posterior(covariance[cells], _standardised(self.scores), constants.noise)
        return self.cell(int(np.argmax(posterior.mean(covariance) + posterior.spread(covariance))))


class Bayesian(Search):
    """Over the generator's parameters, as Lizotte et al. (2007) did."""

    thinks_long = True

    def ask(self) -> Proposal:
        from robot_runtime.learning.bayesian import most_promising

        repertoire = self.problem.repertoire
        if len(self.results) < RANDOM_STARTS:
            return Proposal(repertoire.gait_like(self.rng().random(repertoire.parameters[0].shape)))
        tried = np.array([result.proposal.gait.parameters for result in self.results])
        return Proposal(repertoire.gait_like(most_promising(tried, 3 * _standardised(self.scores), self.rng())))


class Gradient(Search):
    """Kohl and Stone (2004): try nudges of -1, 0 or +1 steps on every axis, then move along those that paid."""

    NUDGE = 0.05

    def ask(self) -> Proposal:
        point = self._start()
        rounds, turn = divmod(len(self.results), PERTURBATIONS)
        for number, scores in enumerate(self.scores[: rounds * PERTURBATIONS].reshape(rounds, PERTURBATIONS)):
            nudges = self._nudges(number, len(point))
            down, level, up = (
                scores @ (nudges == way) / np.maximum((nudges == way).sum(axis=0), 1) for way in (-1, 0, 1)
            )
            slope = np.where((level > up) & (level > down), 0, up - down)
            point = point + 2 * self.NUDGE * np.sqrt(len(point)) * slope / (np.linalg.norm(slope) or 1)
        return self._proposal(point + self.NUDGE * self._nudges(rounds, len(point))[turn])

    def _nudges(self, number: int, size: int) -> np.ndarray:
        return self.rng(1 + number).integers(-1, 2, (PERTURBATIONS, size))

    def _start(self) -> Floats:
        return self.rng(0).random(self.problem.repertoire.parameters[0].shape)

    def _proposal(self, point: Floats) -> Proposal:
        return Proposal(self.problem.repertoire.gait_like(point.clip(0, 1)))


class MapGradient(Gradient):
    """The same, over the map's axes. Each point stands for the nearest cell."""

    NUDGE = 0.25

    def _start(self) -> Floats:
        return self.rng(0).choice(self.problem.repertoire.descriptors)

    def _proposal(self, point: Floats) -> Proposal:
        return self.cell(int(np.linalg.norm(self.problem.repertoire.descriptors - point, axis=1).argmin()))


def _standardised(scores: Floats) -> Floats:
    return (scores - scores.mean()) / (scores.std() or 1)
