"""The interface of a recovery method."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.recovery.tasks import Task
from robot_runtime.repertoire.outcomes import Felt, Imagination
from robot_runtime.repertoire.repertoire import Repertoire


@dataclass(frozen=True)
class Problem:
    """All that a method may know before its trials. `gait` is the one that the robot had."""

    robot: Robot
    repertoire: Repertoire
    task: Task
    gait: Gait
    imagination: Imagination | None = None
    seed: int = 0


@dataclass(frozen=True)
class Proposal:
    """A gait to try. It need not be a cell of the repertoire, nor have a known place on its map."""

    gait: Gait
    expected: float | None = None
    cell: int | None = None
    descriptor: Floats | None = None
    is_probe: bool = False

    @property
    def origin(self) -> str:
        if self.cell is not None:
            return f"cell {self.cell}"
        return "its own gait" if self.is_probe else "a new gait"


@dataclass(frozen=True)
class Told:
    proposal: Proposal
    score: float
    felt: Felt | None = None


class Search(ABC):
    """Ask for a gait, walk it, tell its score, until `done`. Telling earlier trials to a new search resumes it."""

    diagnosis: str | None = None

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.told: list[Told] = []

    @abstractmethod
    def ask(self) -> Proposal: ...

    def tell(self, told: Told) -> None:
        self.told.append(told)

    @property
    def done(self) -> bool:
        return any(told.score >= self.problem.task.enough for told in self.told)

    @property
    def best(self) -> Proposal:
        return max(self.told, key=lambda told: told.score).proposal

    @property
    def scores(self) -> Floats:
        return np.array([told.score for told in self.told])

    def rng(self, stream: int | None = None) -> np.random.Generator:
        """By default, numbers of this trial's own."""
        return np.random.default_rng([self.problem.seed, len(self.told) if stream is None else stream])

    def cell(self, cell: int, expected: float | None = None) -> Proposal:
        repertoire = self.problem.repertoire
        return Proposal(repertoire.gait(cell), expected, cell, repertoire.descriptors[cell])
