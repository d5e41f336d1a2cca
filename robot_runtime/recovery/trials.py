"""How a recovery has its gaits walked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from robot_runtime.control.executor import Result
from robot_runtime.control.rig import Rig
from robot_runtime.control.trials import attempts
from robot_runtime.control.walk import Walk
from robot_runtime.core.trajectory import Trajectory
from robot_runtime.gaits.gait import Gait
from robot_runtime.recovery.search import Problem, Proposal

PROBE_SHARE = 0.6  # of a trial's length: about three strides
CONFIRMING_SECONDS = 20.0  # long enough to tell a minute's speed to a tenth, and to trim the gait


@dataclass(frozen=True)
class Trial:
    """A void trial has a failure's score here, but the search never hears of it."""

    proposal: Proposal
    score: float
    walk: Walk
    evidence: Trajectory | None = None

    @property
    def gait(self) -> Gait:
        """With what the walk taught its steering."""
        return self.walk.gait or self.proposal.gait

    def summary(self) -> dict[str, Any]:
        return {
            "cell": self.proposal.cell,
            "expected": self.proposal.expected,
            "score": self.score,
            "turned": self.walk.turned,
            "void": self.walk.void,
        }


class TrialRunner(ABC):
    @abstractmethod
    def think(self, function: Callable[..., Result], *arguments: Any, in_process: bool = False) -> Result:
        """Do long work, while the robot stays under control."""

    @abstractmethod
    def attempts(self, proposal: Proposal) -> Iterator[Trial]:
        """Trials of one gait, of which only the last is not void."""

    @abstractmethod
    def confirm(self, proposal: Proposal, trial: Trial | None) -> Trial:
        """A walk by which the gait may be kept. `trial` is its last one with this steering, if it has had any."""


class StandingStarts(TrialRunner):
    """Each trial begins from standing, and the robot stands while it thinks."""

    def __init__(self, rig: Rig, problem: Problem, confirming_seconds: float | None = None) -> None:
        self._rig, self._problem, self._seconds = rig, problem, problem.repertoire.header.trial_seconds
        usual = max(CONFIRMING_SECONDS, self._seconds) if rig.can_hold_line else self._seconds
        self._confirming_seconds = confirming_seconds or usual

    def think(self, function: Callable[..., Result], *arguments: Any, in_process: bool = False) -> Result:
        return self._rig.while_standing(function, *arguments, in_process=in_process)

    def attempts(self, proposal: Proposal) -> Iterator[Trial]:
        rig, gait = self._rig, proposal.gait
        if proposal.is_probe:
            return self._scored(proposal, partial(rig.probe, gait, self._seconds * (rig.robot.mounted or PROBE_SHARE)))
        return self._scored(proposal, partial(rig.trial, gait, self._seconds, hold=bool(gait.valid_steering)))

    def confirm(self, proposal: Proposal, trial: Trial | None) -> Trial:
        gait = trial.gait if trial else proposal.gait
        return list(
            self._scored(proposal, partial(self._rig.trial, gait, self._confirming_seconds, learn=True, hold=True))
        )[-1]

    def _scored(self, proposal: Proposal, trial: Callable[[], Walk]) -> Iterator[Trial]:
        return (
            Trial(proposal, self._problem.task.score(walk), walk, walk.evidence) for walk in attempts(self._rig, trial)
        )
