"""The interface of a recovery method."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.core.simulator import Simulator
from robot_runtime.core.trajectory import Trajectory
from robot_runtime.description.robot import Robot
from robot_runtime.diagnosis.diagnose import Diagnosis
from robot_runtime.gaits.gait import Gait
from robot_runtime.recovery.tasks import Task
from robot_runtime.repertoire.repertoire import Repertoire


@dataclass(frozen=True)
class Problem:
    """All that a method may know before its trials. `gait` is the one that the robot had."""

    robot: Robot
    repertoire: Repertoire
    task: Task
    gait: Gait
    simulator: Simulator
    seed: int = 0


@dataclass(frozen=True)
class Proposal:
    """A gait to try. It need not be a cell of the repertoire, nor have a known place on its map.

    A gait that has a steering holds its line in the trial. A probe is walked gently, only to be diagnosed from.
    """

    gait: Gait
    expected: float | None = None
    cell: int | None = None
    descriptor: Floats | None = None
    is_probe: bool = False

    @property
    def origin(self) -> str:
        if self.cell is not None:
            return f"cell {self.cell}"
        return "a probe with its own gait" if self.is_probe else "a new gait"


@dataclass(frozen=True)
class TrialResult:
    """`trajectory` is what the robot sensed. A gait that was refused, or tried before a restart, has none."""

    proposal: Proposal
    score: float
    trajectory: Trajectory | None = None


class Search(ABC):
    """Ask for a gait, walk it, tell its score, until `done`. Telling earlier trials to a new search resumes it.

    While the robot stands, `ask` runs in a thread, or for a search that `thinks_long`, on a copy in another process.
    """

    thinks_long = False
    problem: Problem
    results: list[TrialResult]
    diagnosis: Diagnosis | None = None

    def reset(self, problem: Problem) -> None:
        """A recovery starts."""
        self.problem, self.results, self.diagnosis = problem, [], None

    @abstractmethod
    def ask(self) -> Proposal: ...

    def tell(self, result: TrialResult) -> None:
        self.results.append(result)

    @property
    def done(self) -> bool:
        return any(result.score >= self.problem.task.enough for result in self.results)

    @property
    def ranking(self) -> list[TrialResult]:
        """The best first. A walker's probe says nothing of how good its gait is."""
        scored = [each for each in self.results if self.problem.robot.mounted or not each.proposal.is_probe]
        return sorted(scored, key=lambda result: -result.score)

    @property
    def scores(self) -> Floats:
        return np.array([result.score for result in self.results])

    def rng(self, stream: int | None = None) -> np.random.Generator:
        """By default, numbers of this trial's own."""
        return np.random.default_rng([self.problem.seed, len(self.results) if stream is None else stream])

    def cell(self, cell: int, expected: float | None = None) -> Proposal:
        repertoire = self.problem.repertoire
        return Proposal(repertoire.gait(cell), expected, cell, repertoire.descriptors[cell])
