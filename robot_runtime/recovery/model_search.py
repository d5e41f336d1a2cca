"""A search for gaits in a simulation of the damaged robot."""

import time
from dataclasses import dataclass, replace

import numpy as np

from firmware_bridge.units import Floats, Indices
from robot_runtime.core.simulator import Situation, limited, tick_ends
from robot_runtime.core.trajectory import Measures
from robot_runtime.gaits.merit import steerability
from robot_runtime.gaits.steering_search import QUICK, find_steering
from robot_runtime.learning.gaussian_process import Posterior, matern52
from robot_runtime.recovery.search import Problem, Proposal
from robot_runtime.repertoire.maps import make_map
from robot_runtime.repertoire.operators import default as vary


@dataclass(frozen=True)
class ModelSearchSettings:
    # Work is counted in simulated seconds, so that a seed fixes the result. A slow computer stops at its deadline.
    simulated_seconds: float = 4000.0
    seconds: float = 5.5  # of CPU time, at most
    survey_share: float = 0.25  # of that, and of the time, for the repertoire's own gaits
    glimpse: float = 0.5  # share of a trial by which the search judges a gait
    generation: int = 40  # gaits at a time
    parents: int = 4
    survey_noise: float = 0.3  # of the spread of the repertoire's speeds, so that the survey does not stay in one spot
    survey_length: float = 1.5  # times IT&E's length scale: the survey is coarse
    survey_memory: int = 200  # cells in its Gaussian process, whose cost is cubic
    survey_doubt: float = 0.5  # that process's noise, as a share of its variance
    hot_load: float = 0.5  # share of the stall torque, beyond which a cell's promise is discounted
    unfit_share: float = 0.3  # of its merit, that a gait keeps if it drags the body, strikes it or nearly topples
    bred_listed: int = 8
    cells_listed: int = 8  # the best gaits bred are close kin and fail together, so half of the places go to cells
    variants: int = 2  # of the physics, in which those walk again
    slow_pace: float = 0.33  # at which they walk too, since a gait that relies on its momentum cannot be driven slowly
    slow_cost: float = 0.3  # share of its speed that a gait gives up, if it fails at that
    steered: int = 3  # of those, for which a steering is then sought
    steerable: float = 0.15  # rad/s that the quick search must reach


THOROUGH = ModelSearchSettings()
HURRIED = ModelSearchSettings(simulated_seconds=2400.0, seconds=3.0, bred_listed=5, cells_listed=5, steered=2)


@dataclass(frozen=True)
class Shortlist:
    """`drawbacks` are what each gait's bad habits are worth, in units of the score."""

    proposals: list[Proposal]
    expected: Floats
    drawbacks: Floats


class ModelSearch:
    def __init__(
        self, problem: Problem, situation: Situation, rng: np.random.Generator, settings: ModelSearchSettings
    ) -> None:
        self._problem, self._situation, self._rng, self._settings = problem, situation, rng, settings
        self._repertoire, self._seconds = problem.repertoire, problem.repertoire.header.trial_seconds
        self._gaits, self._merit = problem.repertoire.parameters[:0], np.zeros(0)
        self._cells: list[int] = []
        self._glimpse = self._seconds * (1 if problem.robot.mounted else self._settings.glimpse)

    def run(self) -> Shortlist | None:
        """Survey the repertoire and breed from the best, then judge the leaders."""
        seconds = self._settings.seconds
        started, walks = time.process_time(), self._settings.simulated_seconds / self._glimpse
        self._survey(self._settings.survey_share * walks, started + 2 * self._settings.survey_share * seconds)
        self._breed(walks, started + seconds)
        shortlist = self._shortlist()
        return self._steered(shortlist) if shortlist and not self._problem.robot.mounted else shortlist

    def _survey(self, walks: float, deadline: float) -> None:
        """Each batch of cells is chosen by what the earlier ones showed."""
        task, repertoire = self._problem.task, self._repertoire
        prior = expected = task.prior(repertoire) * (1 - np.maximum(repertoire.loads - self._settings.hot_load, 0))
        while len(self._cells) < min(walks, len(repertoire)) and (not self._cells or time.process_time() < deadline):
            promise = expected + self._rng.normal(0, self._settings.survey_noise * prior.std(), len(prior))
            promise[self._cells] = -np.inf
            cells = np.argsort(-promise)[: min(self._settings.generation, len(repertoire) - len(self._cells))].tolist()
            self._cells += cells
            self._try(repertoire.parameters[cells])
            known, length = (
                self._cells[-self._settings.survey_memory :],
                self._settings.survey_length * task.constants.length,
            )
            covariance = matern52(repertoire.descriptors, repertoire.descriptors[known], length)
            residuals = np.maximum(self._merit[-len(known) :], prior.min()) - prior[known]
            posterior = Posterior(covariance[known], residuals - residuals.mean(), self._settings.survey_doubt)
            expected = prior + posterior.mean(covariance)

    def _breed(self, walks: float, deadline: float) -> None:
        problem, generator = self._problem, self._repertoire.header.generator
        if problem.gait.generator == generator:
            self._try(np.array([problem.gait.parameters]))
        while len(self._gaits) < walks and time.process_time() < deadline and self._merit.max() < problem.task.perfect:
            best = np.argsort(-self._merit)[: self._settings.parents]
            self._try(
                vary(
                    problem.robot, generator, self._gaits[best], self._merit[best], self._settings.generation, self._rng
                )
            )

    def _shortlist(self) -> Shortlist | None:
        """The leaders, each judged again in other physics, since the very best of many are partly lucky."""
        rows, task = self._leaders(), self._problem.task
        runs = [
            self._evaluate(self._gaits[rows], self._seconds, variant) for variant in range(self._settings.variants + 1)
        ]
        scores = np.mean([task.score_at(run.end, self._seconds) for run in runs], axis=0)
        drawbacks = scores - np.mean([self._merit_of(run, self._seconds) for run in runs], axis=0)
        if not self._problem.robot.mounted:
            drawbacks += self._settings.slow_cost * np.abs(scores) * self._lost_when_slow(self._gaits[rows], scores)
        descriptors = make_map(self._problem.robot, task.descriptor).descriptors(runs[0])
        safe = np.flatnonzero(np.all([run.upright for run in runs], axis=0))
        proposals = [
            Proposal(
                self._repertoire.gait_like(self._gaits[row], "Found by simulating the damage").suited_to(
                    self._situation
                ),
                cell=self._cells[row] if row < len(self._cells) else None,
                descriptor=descriptor,
            )
            for row, descriptor in zip(rows[safe], descriptors[safe], strict=True)
        ]
        return Shortlist(proposals, scores[safe], drawbacks[safe]) if proposals else None

    def _lost_when_slow(self, gaits: Floats, speeds: Floats) -> Floats:
        """The share of its way that each gait loses at a slow pace. It loses all if it then tips or stalls."""
        robot, pace = self._problem.robot, self._settings.slow_pace
        waveform = self._repertoire.header.generator.waveform(robot, gaits[:, None])
        goals = limited(robot, waveform(pace * tick_ends(robot, self._glimpse / pace)), pace)
        walks = self._problem.simulator.play(goals, self._situation)
        kept = np.abs(walks.measures.end) / np.maximum(speeds * self._glimpse, 1e-6)
        return 1 - np.minimum(np.nan_to_num(kept), 1) * (walks.measures.steady & ~walks.stalls)

    def _steered(self, shortlist: Shortlist) -> Shortlist:
        """The best few, with a first steering. What is expected of each is now the speed that it makes good."""
        merit = shortlist.expected - shortlist.drawbacks
        ranked = np.argsort(-merit).tolist()
        best_cell = [row for row in ranked if shortlist.proposals[row].cell is not None][:1]
        proposals, expected, drawbacks = [], [], []
        for row in dict.fromkeys([*ranked[: self._settings.steered - 1], *best_cell, *ranked]):
            proposal = shortlist.proposals[row]
            gait = find_steering(self._problem.simulator, proposal.gait, self._situation, 0.0, QUICK)
            assert gait.steering
            # The steering's speed is that of one physics, and the shortlist's that of several.
            speed = (abs(gait.steering.velocity) + shortlist.expected[row]) / 2
            proposals.append(replace(proposal, gait=gait))
            expected.append(speed)
            drawbacks.append(
                shortlist.drawbacks[row] + speed * (1 - steerability(gait.steering, self._settings.steerable))
            )
            if len(proposals) == self._settings.steered:
                break
        return Shortlist(proposals, np.array(expected), np.array(drawbacks))

    def _leaders(self) -> Indices:
        ranked = np.unique(self._merit, return_index=True)[1][::-1]
        is_cell = ranked < len(self._cells)
        return np.concatenate(
            [ranked[~is_cell][: self._settings.bred_listed], ranked[is_cell][: self._settings.cells_listed]]
        )

    def _try(self, gaits: Floats) -> None:
        self._gaits = np.vstack([self._gaits, gaits])
        self._merit = np.concatenate([self._merit, self._merit_of(self._evaluate(gaits, self._glimpse), self._glimpse)])

    def _evaluate(self, gaits: Floats, seconds: float, variant: int = 0) -> Measures:
        generator = self._repertoire.header.generator
        return self._problem.simulator.evaluate(generator, gaits, seconds, self._situation, variant)

    def _merit_of(self, measures: Measures, seconds: float) -> Floats:
        """A gait that topples is worth nothing."""
        task = self._problem.task
        merit = np.nan_to_num(
            task.score_at(measures.end, seconds) - task.drawbacks(measures, seconds), nan=task.failure
        )
        worth = np.where(measures.feasible & measures.steady, 1, self._settings.unfit_share) * measures.upright
        return np.minimum(merit, task.failure + worth * (merit - task.failure))
