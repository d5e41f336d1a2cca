"""What gait learners share, and the paper's learner."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from firmware_bridge.units import Floats
from robot_runtime.core.trajectory import Measures
from robot_runtime.description.identity import Identity
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.generators.kinds import AnyGenerator
from robot_runtime.imc.modes import Mode
from robot_runtime.learning.fitness import fitness
from robot_runtime.storage.documents import Section


class LearningSettings(Section):
    """Everything that decides which trials are walked. `direction` is in radians, left of forward."""

    format: Literal["gaitkeeper-learning/1", "gaitkeeper-learning/2"] = "gaitkeeper-learning/2"
    robot: Identity
    generator: AnyGenerator
    learner: Literal["default", "paper"]
    imc: Mode
    seconds: float = Field(gt=0, le=3600)
    direction: float = 0.0
    seed: int = Field(default=0, ge=0)
    start: list[float] | None = None
    setting: str = ""


class Learner(ABC):
    """Ask for gaits, walk them, tell their measures. Its whole state is what it has been told."""

    group: ClassVar[int]  # how many gaits it asks for at once

    def __init__(self, robot: Robot, settings: LearningSettings) -> None:
        self.robot, self.settings = robot, settings
        self.size = settings.generator.size(robot)
        self.tried, self.measures = np.zeros((0, self.size)), Measures.failed(robot, 0)
        self.kept: tuple[int, Gait] | None = None  # the trial and the steered gait that were chosen at the end

    def ask(self) -> Floats:
        """The gaits of the present group that are still to be walked, one to a row."""
        known = len(self.tried) // self.group * self.group
        gaits = self._propose(known, np.random.default_rng([self.settings.seed, known])).round(4)
        if known == 0 and self.settings.start:
            gaits[0] = self.settings.start
        return gaits[len(self.tried) - known :]

    def tell(self, parameters: Floats, measures: Measures) -> None:
        self.tried, self.measures = np.vstack([self.tried, parameters]), Measures.join([self.measures, measures])

    @property
    def fitness(self) -> Floats:
        return fitness(self.measures.end, self.settings.direction)

    @property
    def best(self) -> int:
        """The number of the fittest trial."""
        return int(np.argmax(self.fitness))

    def gait(self, parameters: Floats, summary: str | None = None) -> Gait:
        shared = {key: getattr(self.settings, key) for key in ("robot", "generator", "imc")}
        return Gait(summary=summary, parameters=parameters.tolist(), **shared)

    def gait_of(self, trial: int) -> Gait:
        fitness, seconds = self.fitness[trial], self.settings.seconds
        return self.gait(self.tried[trial], f"The best of {len(self.tried)} trials: {fitness:.3g} m² in {seconds:g} s")

    def best_gait(self) -> Gait:
        return self.kept[1] if self.kept else self.gait_of(self.best)

    @abstractmethod
    def _propose(self, known: int, rng: np.random.Generator) -> Floats:
        """A group of gaits, given the first `known` trials."""


class PaperLearner(Learner):
    group = 1
    FIRST_TRIALS = 50

    def _propose(self, known: int, rng: np.random.Generator) -> Floats:
        from robot_runtime.learning.bayesian import latin_hypercube, most_promising

        if known < self.FIRST_TRIALS:
            return latin_hypercube(self.FIRST_TRIALS, self.size, self.settings.seed)[known : known + 1]
        return most_promising(self.tried, self.fitness, rng)[None]
