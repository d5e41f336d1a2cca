"""A whole recovery on a rig: measure the damage, search, and confirm the gait found."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from firmware_bridge.errors import BadInput, RunFailed, unknown
from robot_runtime.control.rig import Rig
from robot_runtime.control.walk import Walk
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.recovery.ite import IntelligentTrialAndError
from robot_runtime.repertoire.repertoire import Repertoire

VOID_TRIES = 3
METHODS = {"default": IntelligentTrialAndError, "ite": IntelligentTrialAndError}


@dataclass(frozen=True)
class Trial:
    """A void trial has a speed of 0 here, but the search never hears of it."""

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
            "history": [
                {"cell": t.cell, "expected": t.expected, "speed": t.speed, "void": t.walk.void} for t in self.trials
            ],
        }


def score(walk: Walk) -> float:
    """A trial's speed. A walk that had to be stopped gets none of the credit for its distance."""
    return 0.0 if walk.stopped_by or walk.void else walk.speed or 0.0


def attempts(rig: Rig, gait: Gait) -> Iterator[Walk]:
    """Trials of one gait, until one is not void."""
    for _ in range(VOID_TRIES):
        walk = rig.trial(gait)
        if halt := rig.loop.halt:
            raise RunFailed(f"The trials stopped because {halt.message}.")
        yield walk
        if not walk.void:
            return
    raise RunFailed(
        f"{VOID_TRIES} trials in a row were void, the last because {walk.void}. Check that, then start again."
    )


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
        raise BadInput("Recovery must measure how far the body goes. Use the twin, or give a real robot --pose.")
    repertoire.require_fit(rig.robot)
    search = METHODS[method](repertoire)
    damaged = damaged or list(attempts(rig, gait))[-1]
    trials: list[Trial] = []
    while len(trials) < max_trials and not (stop_early and search.done):
        cell = search.ask()
        for walk in attempts(rig, repertoire.gait(cell)):
            trials.append(Trial(cell, float(search.expected[cell]), score(walk), walk))
            if on_trial:
                on_trial(trials[-1])
        search.tell(cell, trials[-1].speed)
    recovered = list(attempts(rig, repertoire.gait(search.best)))[-1]
    return Recovery(rig.robot, repertoire, method, damaged, trials, search.best, recovered)
