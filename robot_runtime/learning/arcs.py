"""The default learner. It models a gait's velocity and turning, which vary smoothly, rather than its fitness."""

from dataclasses import dataclass

import numpy as np

from firmware_bridge.units import Flags, Floats
from robot_runtime.gaits.merit import gentleness
from robot_runtime.learning.fitness import arc_end, fitness
from robot_runtime.learning.gaussian_process import Posterior, matern52
from robot_runtime.learning.learner import Learner


@dataclass(frozen=True)
class ArcSettings:
    first_trials: int = 15  # drawn at random, before there is a model
    scout_after: int = 40  # trials, after which one gait of each group starts from somewhere new
    memory: int = 300  # trials in the model, whose cost is cubic: the best half, and the latest
    leaders: int = 3  # gaits that are parents in each round
    candidates: int = 50  # children in each round, for each gait of a group
    rounds: int = 4
    draws: int = 24  # from the model, by which a candidate is judged
    optimism: float = 0.85  # the quantile of those that counts
    # One entry for each gait of a group. Over a short horizon speed counts most; over the whole trial, going straight.
    horizons: tuple[float, ...] = (0.1, 0.15, 0.3, 0.6, 1.0)  # shares of a trial
    steps: tuple[float, ...] = (0.25, 0.2, 0.12, 0.08, 0.04)  # in parameters
    shortest_horizon: float = 6.0  # s: a few strides
    changed: tuple[float, float] = (0.05, 0.5)  # range of the share of a child's parameters that change
    switched: float = 0.1  # share of children that change between alternating and moving both sides at once
    straight: float = 0.3  # rad of turn in a trial, within which a symmetric gait counts as going straight
    # The kernel's variances, for the features that `_features` explains, and its length scales.
    area_variance: float = 1.0
    shape_variance: float = 0.5
    start_variance: float = 0.05
    noise: float = 0.003
    shape_length: float = 1.0
    start_length: float = 0.5


ARCS = ArcSettings()


class ArcLearner(Learner):
    group = len(ARCS.horizons)

    @property
    def fitness(self) -> Floats:
        """An infeasible gait must never be chosen, however far it gets."""
        scores = super().fitness
        return np.where(self.measures.feasible, scores, np.minimum(scores, 0))

    @property
    def best(self) -> int:
        return int(np.lexsort((self.fitness, self.measures.feasible))[-1])

    def _propose(self, known: int, rng: np.random.Generator) -> Floats:
        generator, settings = self.settings.generator, self.settings
        if settings.start and known == 0:
            return generator.confine(self.robot, rng.normal(settings.start, ARCS.steps[-2], (self.group, self.size)))
        symmetric = self._trusts_symmetry(known)
        if not settings.start and known < ARCS.first_trials:
            drawn = rng.random((self.group, self.size))
            return self._made_symmetric(drawn, np.arange(known, known + self.group) % 3 > 0) if symmetric else drawn
        model = _Model(self, known, rng)
        horizons = np.maximum(np.array(ARCS.horizons) * settings.seconds, min(ARCS.shortest_horizon, settings.seconds))[
            :, None
        ]
        measures = self.measures[:known]
        worth = measures.feasible * gentleness(measures.load, measures.tilt) ** 2  # fitness is a square
        so_far = fitness(arc_end(measures.velocity, measures.turning, horizons), settings.direction) * worth
        leaders = self.tried[np.argsort(-so_far)[:, : ARCS.leaders]]
        if known >= ARCS.scout_after and not settings.start:
            leaders[0] = rng.random(leaders[0].shape)
        groups = np.arange(self.group)[:, None]
        for _ in range(ARCS.rounds):
            parents = leaders[groups, rng.integers(leaders.shape[1], size=(self.group, ARCS.candidates))]
            changed = rng.random(parents.shape) < rng.uniform(*ARCS.changed, (self.group, ARCS.candidates, 1))
            steps = rng.normal(size=parents.shape) * np.array(ARCS.steps)[:, None, None] * changed
            candidates = generator.confine(self.robot, parents + steps * (1 + symmetric / 2))
            if symmetric:
                switched = rng.random(parents.shape[:2]) < ARCS.switched
                candidates = self._made_symmetric(candidates, self._keeps_symmetry(parents, True) ^ switched)
            leaders = candidates[groups, np.argsort(-model.promise(candidates, horizons))[:, : ARCS.leaders]]
        return leaders[:, 0]

    def _trusts_symmetry(self, known: int) -> bool:
        """A symmetric gait goes straight on any floor. If trials show otherwise, the robot is not as described."""
        settings, tried = self.settings, self.tried[:known]
        possible = settings.generator.made_symmetric(self.robot, tried, np.ones(known, bool)) is not None
        if not possible or settings.start or abs(np.sin(settings.direction)) > 0.05:
            return False
        evidence = (self._keeps_symmetry(tried, True) | self._keeps_symmetry(tried, False)) & self.measures.feasible[
            :known
        ]
        turns = np.abs(self.measures.turning[:known][evidence]) * settings.seconds
        return bool(len(turns) < self.group or np.median(turns) < ARCS.straight)

    def _made_symmetric(self, gaits: Floats, alternating: Flags) -> Floats:
        mirrored = self.settings.generator.made_symmetric(self.robot, gaits, alternating)
        return gaits if mirrored is None else mirrored

    def _keeps_symmetry(self, gaits: Floats, alternating: bool) -> Flags:
        mirrored = self._made_symmetric(gaits, np.full(gaits.shape[:-1], alternating))
        return np.abs(np.sin(np.pi * (mirrored - gaits))).max(axis=-1) < 1e-3


class _Model:
    def __init__(self, learner: Learner, known: int, rng: np.random.Generator) -> None:
        self._robot, self._settings = learner.robot, learner.settings
        best = np.argsort(-learner.fitness[:known])[: ARCS.memory // 2]
        rows = np.union1d(best, np.arange(known)[-ARCS.memory // 2 :]) if known > ARCS.memory else np.arange(known)
        measures = learner.measures[rows]
        self._known = self._features(learner.tried[rows])
        efforts = np.column_stack([measures.load, measures.tilt])
        known_efforts = efforts > 0
        self._usual = np.sum(efforts, axis=0, where=known_efforts) / np.maximum(known_efforts.sum(axis=0), 1)
        motion = measures.velocity.real, measures.velocity.imag, measures.turning
        values = np.column_stack([*motion, ~measures.feasible, np.where(known_efforts, efforts - self._usual, 0)])
        self._posterior = Posterior(self._covariance(self._known), values, ARCS.noise)
        self._draws = rng.normal(size=(3, ARCS.draws))

    def promise(self, candidates: Floats, horizons: Floats) -> Floats:
        """An optimistic fitness for candidates shaped (horizons, candidates, size)."""
        features = self._features(candidates.reshape(-1, candidates.shape[-1]))
        covariance = self._covariance(features)
        *means, risk, load, tilt = self._posterior.mean(covariance).T
        spread = self._posterior.spread(
            covariance, ARCS.area_variance * (features[0] ** 2).sum(axis=1) + ARCS.shape_variance + ARCS.start_variance
        )
        forward, left, turning = (
            (mean[:, None] + scale * spread[:, None] * draws).reshape(*candidates.shape[:2], ARCS.draws)
            for mean, scale, draws in zip(means, self._posterior.scale, self._draws, strict=False)
        )
        scores = fitness(arc_end(forward + 1j * left, turning, horizons[..., None]), self._settings.direction)
        hope = np.sort(scores, axis=-1)[..., int(ARCS.optimism * ARCS.draws)]
        worth = (1 - risk.clip(0, 1)) * gentleness(load + self._usual[0], tilt + self._usual[1]) ** 2
        return hope - np.abs(hope) * (1 - worth.reshape(hope.shape))

    def _features(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        """Two joints that swing out of phase enclose an area, and to first order the body moves by a sum of such areas.

        So the features are those areas per second; the stride's shape, wherever it starts; and how it starts.
        """
        pace, strokes, rest = self._settings.generator.strokes(self._robot, parameters)
        count = strokes.shape[1]
        pairs = (strokes[:, :, None] * strokes[:, None].conj())[:, *np.triu_indices(count)] * (2 / max(count, 1))
        shape = np.hstack([2 * pairs.real, 2 * pairs.imag, 2 * rest / np.sqrt(rest.shape[1]), pace[:, None]])
        return 3 * pace[:, None] * pairs.imag, shape, np.hstack([strokes.real, strokes.imag]) / np.sqrt(max(count, 1))

    def _covariance(self, features: tuple[Floats, Floats, Floats]) -> Floats:
        areas, shape, start = features
        alike = matern52(shape, self._known[1], ARCS.shape_length)
        return ARCS.area_variance * areas @ self._known[0].T + alike * (
            ARCS.shape_variance + ARCS.start_variance * matern52(start, self._known[2], ARCS.start_length)
        )
