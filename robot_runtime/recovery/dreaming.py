"""A search for gaits in an imagined, damaged robot."""

import time
from dataclasses import dataclass

import numpy as np

from firmware_bridge.units import Floats, Indices
from robot_runtime.learning.gaussian_process import Posterior, matern52
from robot_runtime.recovery.search import Problem, Proposal
from robot_runtime.repertoire.maps import make_map
from robot_runtime.repertoire.operators import default as vary
from robot_runtime.repertoire.outcomes import Imagination, Outcomes, Situation

# Work is counted in imagined walks of 5 s, so a seed fixes the result. A slow computer stops at the deadline.
WALKS, SURVEY_SHARE, GENERATION, PARENTS = 1500, 0.15, 30, 4
GLIMPSE = 0.5  # share of a trial by which the search judges a gait
SHORTLIST, CELLS_LISTED, VARIANTS = 30, 15, 3


@dataclass(frozen=True)
class Shortlist:
    proposals: list[Proposal]
    expected: Floats
    drawbacks: Floats


class Dream:
    def __init__(self, problem: Problem, imagination: Imagination, situation: Situation, rng: np.random.Generator):
        self._problem, self._imagination, self._situation, self._rng = problem, imagination, situation, rng
        self._repertoire, self._seconds = problem.repertoire, problem.repertoire.header.trial_seconds
        self._gaits, self._merit = problem.repertoire.parameters[:0], np.zeros(0)
        self._cells: list[int] = []
        self._glimpse = self._seconds * (1 if problem.robot.mounted else GLIMPSE)

    def search(self, deadline: float) -> None:
        """Survey the repertoire, guided by what each batch shows, and then breed from the best."""
        problem, repertoire = self._problem, self._repertoire
        budget = WALKS * 5 / self._glimpse
        prior = expected = problem.task.prior(repertoire) * (1 - np.maximum(repertoire.loads - 0.5, 0))
        own = [problem.gait.parameters] if problem.gait.generator == repertoire.header.generator else []
        while len(self._cells) < min(SURVEY_SHARE * budget, len(repertoire)) and self._has_time(deadline - 2):
            promise = expected + self._rng.normal(0, 0.3 * prior.std(), len(prior))
            promise[self._cells] = -np.inf
            cells = np.argsort(-promise)[: min(GENERATION, len(repertoire) - len(self._cells))].tolist()
            self._cells += cells
            self._try(repertoire.parameters[cells])
            length = 1.5 * problem.task.constants.length
            covariance = matern52(repertoire.descriptors, repertoire.descriptors[self._cells[-200:]], length)
            residuals = (np.maximum(self._merit, prior.min()) - prior[self._cells])[-200:]
            expected = prior + Posterior(covariance[self._cells[-200:]], residuals - residuals.mean(), 0.5).mean(
                covariance
            )
        if own:
            self._try(np.array(own))
        while len(self._gaits) < budget and self._has_time(deadline) and self._merit.max() < problem.task.enough / 10:
            best = np.argsort(-self._merit)[:PARENTS]
            generator = repertoire.header.generator
            self._try(vary(problem.robot, generator, self._gaits[best], self._merit[best], GENERATION, self._rng))

    def shortlist(self) -> Shortlist | None:
        """The leaders, each judged again in other physics, since the very best of many are partly lucky."""
        rows, task = self._leaders(), self._problem.task
        runs = [self._evaluate(self._gaits[rows], self._seconds, variant) for variant in range(VARIANTS + 1)]
        scores = np.mean(
            [np.where(run.upright, task.score_at(run.end, self._seconds), task.failure) for run in runs], axis=0
        )
        drawbacks = scores - np.mean([self._merit_of(run, self._seconds) for run in runs], axis=0)
        descriptors = make_map(self._problem.robot, task.descriptor).descriptors(runs[0])
        suits = {"suits": [str(damage) for damage in self._situation]}
        safe = np.flatnonzero(np.all([run.upright for run in runs], axis=0))
        proposals = [
            Proposal(
                self._repertoire.gait_like(self._gaits[row], "Found by imagining the damage").model_copy(update=suits),
                cell=self._cells[row] if row < len(self._cells) else None,
                descriptor=descriptor,
            )
            for row, descriptor in zip(rows[safe], descriptors[safe], strict=True)
        ]
        return Shortlist(proposals, scores[safe], drawbacks[safe]) if proposals else None

    def _leaders(self) -> Indices:
        """The best gaits bred are close kin, and fail together. So a share of the places goes to the best cells."""
        ranked = np.unique(self._merit, return_index=True)[1][::-1]
        cells = ranked[ranked < len(self._cells)][:CELLS_LISTED]
        return np.concatenate([ranked[~np.isin(ranked, cells)][: SHORTLIST - len(cells)], cells])

    def _has_time(self, deadline: float) -> bool:
        return not len(self._gaits) or time.process_time() < deadline

    def _try(self, gaits: Floats) -> None:
        self._gaits = np.vstack([self._gaits, gaits])
        self._merit = np.concatenate([self._merit, self._merit_of(self._evaluate(gaits, self._glimpse), self._glimpse)])

    def _evaluate(self, gaits: Floats, seconds: float, variant: int = 0) -> Outcomes:
        generator = self._repertoire.header.generator
        return self._imagination.evaluate(generator, gaits, seconds, self._situation, variant)

    def _merit_of(self, outcomes: Outcomes, seconds: float) -> Floats:
        """A gait that topples is worth nothing, and one that drags the body or strikes it little."""
        task = self._problem.task
        merit = task.score_at(outcomes.end, seconds) - task.drawbacks(outcomes, seconds)
        worth = np.where(outcomes.sound, 1, 0.3) * outcomes.upright
        return np.minimum(merit, task.failure + worth * (merit - task.failure))
