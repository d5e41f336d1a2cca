"""What a recovery is for: to walk fast, or to reach a place."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.control.walk import Walk, describe
from robot_runtime.core.trajectory import Measures
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.merit import coolness
from robot_runtime.recovery.ite import REACHING, WALKING, Constants
from robot_runtime.repertoire.repertoire import Repertoire


class Task(ABC):
    """Higher scores are better. A search may stop at a score of `enough`, and one in simulation at `perfect`."""

    descriptor: ClassVar[str]
    constants: ClassVar[Constants]
    failure: ClassVar[float]
    enough: ClassVar[float] = np.inf
    perfect: ClassVar[float] = np.inf

    @abstractmethod
    def prior(self, repertoire: Repertoire) -> Floats:
        """Each cell's score on the intact robot."""

    @abstractmethod
    def score_at(self, end: np.ndarray, seconds: float) -> Floats: ...

    @abstractmethod
    def describe(self, score: float) -> str: ...

    def drawbacks(self, measures: Measures, seconds: float) -> Floats:
        """What a gait's bad habits are worth, in units of the score."""
        return np.zeros(len(measures.end))

    def score(self, walk: Walk) -> float:
        """A walk that had to be stopped gets no credit for its distance."""
        if walk.stopped_by or walk.void or not walk.ticks:
            return self.failure
        return float(self.score_at(walk.observed.measures.end, walk.seconds))

    def describe_walk(self, walk: Walk) -> str:
        return walk.stopped_by.message if walk.stopped_by else self.describe(self.score(walk))


class Walking(Task):
    descriptor, constants, failure = "contact", WALKING, 0.0
    SWERVE, TURN = 0.3, 0.15  # cost of a metre to the side, and share of the speed lost per radian turned
    HEAT = 0.5  # share of the speed lost at a hopeless load

    def prior(self, repertoire: Repertoire) -> Floats:
        return repertoire.performance

    def score_at(self, end: np.ndarray, seconds: float) -> Floats:
        return end.real / seconds

    def describe(self, score: float) -> str:
        return f"{score:.3f} m/s"

    def describe_walk(self, walk: Walk) -> str:
        return walk.stopped_by.message if walk.stopped_by else describe(self.score(walk), walk.turned)

    def drawbacks(self, measures: Measures, seconds: float) -> Floats:
        shares = self.TURN * np.abs(measures.turn) + self.HEAT * (1 - coolness(measures.load))
        return (self.SWERVE * np.abs(measures.end.imag) + shares * np.abs(measures.end.real)) / seconds


@dataclass(frozen=True)
class Reaching(Task):
    """The score is minus the distance from the tip to `target`, which is in the frame of the mounted base."""

    target: complex
    descriptor, constants, failure, enough, perfect = "xy", REACHING, -1.0, -0.05, -0.005

    def prior(self, repertoire: Repertoire) -> Floats:
        return self.score_at(repertoire.descriptors @ np.array([1, 1j]), 0)

    def score_at(self, end: np.ndarray, seconds: float) -> Floats:
        return -np.abs(end - self.target)

    def describe(self, score: float) -> str:
        return f"{-100 * score:.1f} cm away"


def task_for(robot: Robot, target: tuple[float, float] | None) -> Task:
    if robot.mounted != (target is not None):
        raise BadInput(
            f"{robot.name} is mounted, so say where its tip should go with --target X Y."
            if robot.mounted
            else "--target is for mounted robots. To walk to a place, use `goto`."
        )
    if target is not None and not np.isfinite(target).all():
        raise BadInput("The target must be two finite numbers, in metres.")
    return Walking() if target is None else Reaching(complex(*target))
