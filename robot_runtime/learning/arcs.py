"""The default learner. It models a gait's velocity and turning, which vary smoothly, rather than its fitness."""

import numpy as np

from firmware_bridge.units import Flags, Floats
from robot_runtime.learning.course import arc_end, fitness
from robot_runtime.learning.gaussian_process import Posterior, matern52
from robot_runtime.learning.learner import Learner

FIRST_TRIALS = 15
SCOUT_AFTER = 40  # trials, after which one gait of each group starts from somewhere new
MEMORY = 300  # trials in the model: the best half, and the latest
CANDIDATES, ROUNDS, DRAWS = 50, 4, 24
# One entry per gait of a group. Over a short horizon speed counts most; over the whole trial, going straight.
HORIZONS = np.array([0.1, 0.15, 0.3, 0.6, 1.0])
STEPS = np.array([0.25, 0.2, 0.12, 0.08, 0.04])
SHORTEST_HORIZON = 6.0
STRAIGHT = 0.3  # rad of turn in a trial
OPTIMISM = 0.85  # the quantile of a candidate's predicted fitness by which it is judged
AREA, SHAPE, START, NOISE = 1.0, 0.5, 0.05, 0.003
LENGTH = 1.0


class ArcLearner(Learner):
    group = len(HORIZONS)

    @property
    def fitness(self) -> Floats:
        """An unsound gait must never be chosen, however far it gets."""
        scores = super().fitness
        return np.where(self.courses.sound, scores, np.minimum(scores, 0))

    @property
    def best(self) -> int:
        return int(np.lexsort((self.fitness, self.courses.sound))[-1])

    def _propose(self, known: int, rng: np.random.Generator) -> Floats:
        generator, lesson = self.lesson.generator, self.lesson
        if lesson.start and known == 0:
            return generator.confine(self.robot, rng.normal(lesson.start, STEPS[-2], (self.group, self.size)))
        symmetric = self._trusts_symmetry(known)
        if not lesson.start and known < FIRST_TRIALS:
            drawn = rng.random((self.group, self.size))
            return self._made_symmetric(drawn, np.arange(known, known + self.group) % 3 > 0) if symmetric else drawn
        model = _Model(self, known, rng)
        horizons = np.maximum(HORIZONS * lesson.seconds, min(SHORTEST_HORIZON, lesson.seconds))[:, None]
        courses = self.courses[:known]
        so_far = fitness(arc_end(courses.velocity, courses.turning, horizons), lesson.direction) * courses.sound
        leaders = self.tried[np.argsort(-so_far)[:, :3]]
        if known >= SCOUT_AFTER and not lesson.start:
            leaders[0] = rng.random(leaders[0].shape)
        groups = np.arange(self.group)[:, None]
        for _ in range(ROUNDS):
            parents = leaders[groups, rng.integers(leaders.shape[1], size=(self.group, CANDIDATES))]
            changed = rng.random(parents.shape) < rng.uniform(0.05, 0.5, (self.group, CANDIDATES, 1))
            steps = rng.normal(size=parents.shape) * STEPS[:, None, None] * changed
            candidates = generator.confine(self.robot, parents + steps * (1 + symmetric / 2))
            if symmetric:
                switched = rng.random(parents.shape[:2]) < 0.1
                candidates = self._made_symmetric(candidates, self._keeps_symmetry(parents, True) ^ switched)
            leaders = candidates[groups, np.argsort(-model.promise(candidates, horizons))[:, :3]]
        return leaders[:, 0]

    def _trusts_symmetry(self, known: int) -> bool:
        """A symmetric gait goes straight on any floor. If trials show otherwise, the robot is not as described."""
        lesson, tried = self.lesson, self.tried[:known]
        possible = lesson.generator.made_symmetric(self.robot, tried, np.ones(known, bool)) is not None
        if not possible or lesson.start or abs(np.sin(lesson.direction)) > 0.05:
            return False
        evidence = (self._keeps_symmetry(tried, True) | self._keeps_symmetry(tried, False)) & self.courses.sound[:known]
        turns = np.abs(self.courses.turning[:known][evidence]) * lesson.seconds
        return bool(len(turns) < self.group or np.median(turns) < STRAIGHT)

    def _made_symmetric(self, gaits: Floats, alternating: Flags) -> Floats:
        mirrored = self.lesson.generator.made_symmetric(self.robot, gaits, alternating)
        return gaits if mirrored is None else mirrored

    def _keeps_symmetry(self, gaits: Floats, alternating: bool) -> Flags:
        mirrored = self._made_symmetric(gaits, np.full(gaits.shape[:-1], alternating))
        return np.abs(np.sin(np.pi * (mirrored - gaits))).max(axis=-1) < 1e-3


class _Model:
    def __init__(self, learner: Learner, known: int, rng: np.random.Generator) -> None:
        self._robot, self._lesson = learner.robot, learner.lesson
        best = np.argsort(-learner.fitness[:known])[: MEMORY // 2]
        rows = np.union1d(best, np.arange(known)[-MEMORY // 2 :]) if known > MEMORY else np.arange(known)
        courses = learner.courses[rows]
        self._known = self._features(learner.tried[rows])
        values = np.column_stack([courses.velocity.real, courses.velocity.imag, courses.turning, ~courses.sound])
        self._posterior = Posterior(self._covariance(self._known), values, NOISE)
        self._draws = rng.normal(size=(3, DRAWS))

    def promise(self, candidates: Floats, horizons: Floats) -> Floats:
        """An optimistic fitness for candidates shaped (horizons, candidates, size)."""
        features = self._features(candidates.reshape(-1, candidates.shape[-1]))
        covariance = self._covariance(features)
        *means, risk = self._posterior.mean(covariance).T
        spread = self._posterior.spread(covariance, AREA * (features[0] ** 2).sum(axis=1) + SHAPE + START)
        forward, left, turning = (
            (mean[:, None] + scale * spread[:, None] * draws).reshape(*candidates.shape[:2], DRAWS)
            for mean, scale, draws in zip(means, self._posterior.scale, self._draws, strict=False)
        )
        scores = fitness(arc_end(forward + 1j * left, turning, horizons[..., None]), self._lesson.direction)
        hope = np.sort(scores, axis=-1)[..., int(OPTIMISM * DRAWS)]
        return hope - np.abs(hope) * risk.clip(0, 1).reshape(hope.shape)

    def _features(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        """Two joints that swing out of phase enclose an area, and to first order the body moves by a sum of such areas.

        So the features are those areas per second; the stride's shape, wherever it starts; and how it starts.
        """
        pace, strokes, rest = self._lesson.generator.strokes(self._robot, parameters)
        count = strokes.shape[1]
        pairs = (strokes[:, :, None] * strokes[:, None].conj())[:, *np.triu_indices(count)] * (2 / max(count, 1))
        shape = np.hstack([2 * pairs.real, 2 * pairs.imag, 2 * rest / np.sqrt(rest.shape[1]), pace[:, None]])
        return 3 * pace[:, None] * pairs.imag, shape, np.hstack([strokes.real, strokes.imag]) / np.sqrt(max(count, 1))

    def _covariance(self, features: tuple[Floats, Floats, Floats]) -> Floats:
        areas, shape, start = features
        alike = matern52(shape, self._known[1], LENGTH)
        return AREA * areas @ self._known[0].T + alike * (SHAPE + START * matern52(start, self._known[2], 0.5))
