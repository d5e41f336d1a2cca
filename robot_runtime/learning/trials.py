"""The one learning loop, and its trials on a rig."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from firmware_bridge.errors import UnsafeGait
from firmware_bridge.units import Floats
from robot_runtime.control.rig import Rig
from robot_runtime.control.trials import attempts
from robot_runtime.core.trajectory import Measures, Trajectory
from robot_runtime.learning.learner import Learner


class Walker(ABC):
    """Whatever walks a learner's gaits."""

    @abstractmethod
    def walk(self, gaits: Floats, trial: int) -> Measures:
        """`trial` is the number of the first gait's trial. It may walk only the first few gaits."""

    def ask(self, learner: Learner) -> Floats:
        return learner.ask()

    def evidence(self, gait: Floats) -> Trajectory | None:
        """A walk from which the robot can be diagnosed, of this gait if that costs nothing."""
        return None


def run_trials(
    learners: Sequence[Learner], walker: Walker, trials: int, after_each: Callable[[], None] = lambda: None
) -> None:
    """Until each learner has had that many. Several learners keep in step, and their gaits are walked together."""
    while (done := len(learners[0].tried)) < trials:
        asked = [walker.ask(learner)[: trials - done] for learner in learners]
        measures = walker.walk(np.vstack(asked), done)
        share = len(measures) // len(learners)
        for number, (learner, gaits) in enumerate(zip(learners, asked, strict=True)):
            learner.tell(gaits[:share], measures[number * share : (number + 1) * share])
        after_each()


class RigWalker(Walker):
    """One robot, real or simulated. A gait that fails its rehearsal is not walked."""

    def __init__(self, rig: Rig, learner: Learner) -> None:
        self._rig, self._learner = rig, learner
        self._evidence: Trajectory | None = None

    def ask(self, learner: Learner) -> Floats:
        return self._rig.while_standing(learner.ask)

    def walk(self, gaits: Floats, trial: int) -> Measures:
        rig, gait, seconds = self._rig, self._learner.gait(gaits[0]), self._learner.settings.seconds
        try:
            *_, walk = attempts(rig, lambda: rig.trial(gait, seconds, learn=True))
        except UnsafeGait:
            return Measures.failed(rig.robot, 1)
        if walk.stopped_by:
            return Measures.failed(rig.robot, 1)
        self._evidence = walk.evidence
        # Real servos cannot sense a collision. It is the rehearsal, which this gait has passed, that rules one out.
        contacts = walk.trajectory.contacts if rig.witness else np.zeros_like(walk.observed.contacts)
        return replace(walk.observed, contacts=contacts).measures[None]

    def evidence(self, gait: Floats) -> Trajectory | None:
        return self._evidence
