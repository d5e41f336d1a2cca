"""What a recovery is for: to walk fast, or to reach a place."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.control.walk import Walk
from robot_runtime.description.robot import Robot
from robot_runtime.recovery.ite import REACHING, WALKING, Constants
from robot_runtime.repertoire.outcomes import Outcomes
from robot_runtime.repertoire.repertoire import Repertoire


class Task(ABC):
    """Higher scores are better. A search may stop at once on a score of `enough`."""

    descriptor: ClassVar[str]
    constants: ClassVar[Constants]
    failure: ClassVar[float]
    enough: ClassVar[float] = np.inf

    @abstractmethod
    def prior(self, repertoire: Repertoire) -> Floats:
        """Each cell's score on the intact robot."""

    @abstractmethod
    def score_at(self, end: np.ndarray, seconds: float) -> Floats: ...

    @abstractmethod
    def describe(self, score: float) -> str: ...

    def drawbacks(self, outcomes: Outcomes, seconds: float) -> Floats:
        """What a gait's bad habits are worth, in units of the score."""
        return np.zeros(len(outcomes.end))

    def score(self, walk: Walk) -> float:
        """A walk that had to be stopped gets no credit for its distance."""
        return self.failure if walk.stopped_by or walk.void else float(self.score_at(self._end(walk), walk.seconds))

    def _end(self, walk: Walk) -> np.ndarray:
        return np.asarray(complex(*walk.path[-1]))


class Walking(Task):
    descriptor, constants, failure = "contact", WALKING, 0.0
    SWERVE, TURN = 0.2, 0.15  # cost of a metre to the side, and share of the speed lost per radian turned
    COOL_LOAD = 0.5  # beyond this RMS share of the stall torque, a servo runs hot

    def prior(self, repertoire: Repertoire) -> Floats:
        return repertoire.performance

    def score_at(self, end: np.ndarray, seconds: float) -> Floats:
        return end.real / seconds

    def describe(self, score: float) -> str:
        return f"{score:.3f} m/s"

    def drawbacks(self, outcomes: Outcomes, seconds: float) -> Floats:
        shares = self.TURN * np.abs(outcomes.turn) + 2 * np.maximum(outcomes.load - self.COOL_LOAD, 0)
        return (self.SWERVE * np.abs(outcomes.end.imag) + shares * np.abs(outcomes.end.real)) / seconds


@dataclass(frozen=True)
class Reaching(Task):
    """The score is minus the distance from the tip to `target`, which is in the frame of the mounted base."""

    target: complex
    descriptor, constants, failure, enough = "xy", REACHING, -1.0, -0.05

    def prior(self, repertoire: Repertoire) -> Floats:
        return self.score_at(repertoire.descriptors @ np.array([1, 1j]), 0)

    def score_at(self, end: np.ndarray, seconds: float) -> Floats:
        return -np.abs(end - self.target)

    def describe(self, score: float) -> str:
        return f"{-100 * score:.1f} cm away"

    def _end(self, walk: Walk) -> np.ndarray:
        return np.asarray(complex(*walk.end.pose.position[:2]) if walk.end.pose else np.nan)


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
