"""A whole recovery on a rig: measure the damage, search, and confirm the gait found."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from firmware_bridge.errors import BadInput, RunFailed, UnsafeGait
from robot_runtime.control.rig import Rig
from robot_runtime.control.trials import attempts
from robot_runtime.control.walk import Walk
from robot_runtime.gaits.gait import Gait
from robot_runtime.recovery.methods import METHODS, check_method
from robot_runtime.recovery.search import Problem, Proposal, Search, Told

MAX_TRIALS = 20
MAX_REFUSALS = 200


@dataclass(frozen=True)
class Trial:
    """A void trial has a failure's score here, but the search never hears of it."""

    proposal: Proposal
    score: float
    walk: Walk

    def summary(self) -> dict[str, Any]:
        return {
            "cell": self.proposal.cell,
            "expected": self.proposal.expected,
            "score": self.score,
            "void": self.walk.void,
        }


@dataclass(frozen=True, repr=False)
class Recovery:
    """`recovered` is a fresh walk of the chosen gait, not its best trial."""

    problem: Problem
    method: str
    diagnosis: str | None
    damaged: Walk
    trials: list[Trial]
    chosen: Proposal
    recovered: Walk
    thinking_seconds: float

    @property
    def gait(self) -> Gait:
        return self.recovered.gait

    def summary(self) -> dict[str, Any]:
        task = self.problem.task
        before, after = task.score(self.damaged), task.score(self.recovered)
        if self.problem.robot.mounted:
            outcome = {"damaged_distance": -before, "distance": -after, "reached": after >= task.enough}
        else:
            outcome = {"damaged_speed": before, "recovered_speed": after}
        return outcome | {
            "method": self.method,
            "trials": len(self.trials),
            "trial_seconds": sum(trial.walk.seconds for trial in self.trials),
            "thinking_seconds": self.thinking_seconds,
            "diagnosis": self.diagnosis,
            "cell": self.chosen.cell,
            "history": [trial.summary() for trial in self.trials],
        }


def run_recovery(
    rig: Rig,
    problem: Problem,
    method: str = "default",
    max_trials: int = MAX_TRIALS,
    finished: Callable[[Search], bool] = lambda search: search.done,
    on_trial: Callable[[Trial], None] | None = None,
    earlier: Sequence[Told] = (),
) -> Recovery:
    """The gait that the robot had is walked first, for comparison. If the method asks for that walk, it is a trial.

    `finished` sees the search before its first trial and after each.
    `earlier` are the trials of a recovery that was cut short.
    """
    check_method(method)
    if max_trials < 1:
        raise BadInput("A recovery needs at least one trial. Raise max_trials.")
    rig.require_pose("Recovery")
    problem.repertoire.require_fit(rig.robot)
    problem.repertoire.require_kind(problem.task.descriptor, "This recovery")
    search, seconds = METHODS[method](problem), problem.repertoire.header.trial_seconds
    rig.thinker.warm_up()
    first_walks = list(attempts(rig, problem.gait, seconds))
    for told in earlier:
        search.tell(replace(told, felt=first_walks[-1].felt) if told.proposal.is_probe else told)
    trials: list[Trial] = []
    refusals, thinking = 0, 0.0
    while not finished(search) and len(trials) + len(earlier) < max_trials:
        search, proposal, thought = rig.while_standing(_ask, search)
        thinking += thought
        try:
            for walk in first_walks if proposal.is_probe else attempts(rig, proposal.gait, seconds):
                trials.append(Trial(proposal, problem.task.score(walk), walk))
                if on_trial:
                    on_trial(trials[-1])
            search.tell(Told(proposal, trials[-1].score, trials[-1].walk.felt))
        except UnsafeGait:
            search.tell(Told(proposal, problem.task.failure))
            if (refusals := refusals + 1) > MAX_REFUSALS:
                raise RunFailed("In simulation every gait tried is unsafe. Build the repertoire again.") from None
    *_, recovered = attempts(rig, search.best.gait, seconds)
    rig.loop.detector.forget()
    return Recovery(problem, method, search.diagnosis, first_walks[-1], trials, search.best, recovered, thinking)


def _ask(search: Search) -> tuple[Search, Proposal, float]:
    """A search that thinks in another process comes back changed."""
    started = time.process_time()
    return search, search.ask(), time.process_time() - started
