"""A whole recovery on a rig: measure the damage, search, and confirm the gait found."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from firmware_bridge.errors import BadInput, RunFailed, unknown
from robot_runtime.control.rig import Rig
from robot_runtime.control.walk import Walk
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.recovery.ite import IntelligentTrialAndError
from robot_runtime.repertoire.repertoire import Repertoire

METHODS = {"default": IntelligentTrialAndError, "ite": IntelligentTrialAndError}


@dataclass(frozen=True)
class Trial:
    cell: int
    expected: float
    speed: float
    walk: Walk


@dataclass(frozen=True, repr=False)
class Recovery:
    """`recovered` is a fresh walk of the chosen gait, not its best trial."""

    robot: Robot
    repertoire: Repertoire
    method: str
    damaged: Walk
    trials: list[Trial]
    cell: int
    recovered: Walk

    @property
    def gait(self) -> Gait:
        return self.recovered.gait

    def summary(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "damaged_speed": score(self.damaged),
            "recovered_speed": score(self.recovered),
            "trials": len(self.trials),
            "cell": self.cell,
            "history": [{"cell": t.cell, "expected": t.expected, "speed": t.speed} for t in self.trials],
        }


def score(walk: Walk) -> float:
    """A trial's speed. A walk that had to be stopped gets none of the credit for its distance."""
    if walk.stopped_by:
        return 0.0
    if walk.speed is None:
        raise RunFailed("The robot's travel could not be measured. Check the pose source.")
    return walk.speed


def recover(
    rig: Rig,
    repertoire: Repertoire,
    gait: Gait,
    method: str = "default",
    max_trials: int = 20,
    stop_early: bool = True,
    on_trial: Callable[[Trial], None] | None = None,
    damaged: Walk | None = None,
) -> Recovery:
    """Find a gait to replace `gait`. Pass `damaged` if a trial of it has already been walked."""
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if max_trials < 1:
        raise BadInput("A recovery needs at least one trial. Raise max_trials.")
    if rig.pose_source is None:
        raise BadInput("Recovery must measure how far the body goes. Use a back end with a body, such as twin.")
    repertoire.require_fit(rig.robot)
    search = METHODS[method](repertoire)
    damaged = damaged or rig.trial(gait)
    trials: list[Trial] = []
    while len(trials) < max_trials and not (stop_early and search.done):
        cell = search.ask()
        walk = rig.trial(repertoire.gait(cell))
        trials.append(Trial(cell, float(search.expected[cell]), score(walk), walk))
        search.tell(cell, trials[-1].speed)
        if on_trial:
            on_trial(trials[-1])
    return Recovery(
        rig.robot, repertoire, method, damaged, trials, search.best, rig.trial(repertoire.gait(search.best))
    )
