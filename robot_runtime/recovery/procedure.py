"""A whole recovery: search, steer and confirm the best gait found, and keep it only if it beats the old one."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from firmware_bridge.errors import BadInput, RunFailed, UnsafeGait
from robot_runtime.control.executor import Result
from robot_runtime.control.rig import Rig
from robot_runtime.control.walk import Walk
from robot_runtime.core.simulator import Simulator, Situation
from robot_runtime.diagnosis.diagnose import Diagnosis, diagnose
from robot_runtime.gaits.gait import Gait
from robot_runtime.gaits.merit import is_clearly_better
from robot_runtime.gaits.steering_search import LINE, QUICK, SETTINGS, SteeringSearchSettings, find_steering
from robot_runtime.recovery.methods import make_search
from robot_runtime.recovery.search import Problem, Proposal, Search, TrialResult
from robot_runtime.recovery.trials import StandingStarts, Trial, TrialRunner

MAX_TRIALS = 20
MAX_REFUSALS = 200
MAX_CONFIRMED = 3  # new gaits that may fail their confirming walk before the recovery gives up
CONFIRMED_SHARE = 0.75  # of the next gait's trial; a confirming walk below this has failed, and that gait has its turn
RIVAL_SHARE = 0.55  # of the new gait's speed; if simulation expects less of the old one, it is not worth a walk


class NoGaitFound(RunFailed):
    """Every gait fell or was refused, the old one too."""


@dataclass(frozen=True, repr=False)
class Recovery:
    """`recovered` is a fresh walk of the chosen gait, not its best trial.

    `damaged` is one of the old gait. Real servos have none if that would be unsafe.
    """

    problem: Problem
    method: str
    diagnosis: str | None
    damaged: Walk | None
    trials: list[Trial]
    chosen: Proposal
    recovered: Walk
    thinking_seconds: float

    @property
    def gait(self) -> Gait:
        return self.recovered.gait or self.chosen.gait

    @property
    def kept_old_gait(self) -> bool:
        return self.gait.digest == self.problem.gait.digest

    def describe(self) -> str:
        task, count = self.problem.task, len(self.trials)
        trials, after = f"{count} trial{'s' * (count != 1)}", task.describe_walk(self.recovered)
        if self.kept_old_gait:
            return f"Found nothing better in {trials}, and keeps the gait it had: {after}."
        before = f" The gait it had: {task.describe_walk(self.damaged)}." if self.damaged else ""
        return f"Recovered in {trials}: {after}.{before}"

    def summary(self) -> dict[str, Any]:
        task, damaged, recovered = self.problem.task, self.damaged, self.recovered
        before, after = task.score(damaged) if damaged else None, task.score(recovered)
        outcome: dict[str, Any]
        if self.problem.robot.mounted:
            outcome = {"damaged_distance": before and -before, "distance": -after, "reached": after >= task.enough}
        else:
            outcome = {"damaged_speed": before, "damaged_turned": damaged.turned if damaged else None}
            outcome |= {"recovered_speed": after, "recovered_turned": recovered.turned}
        return outcome | {
            "method": self.method,
            "kept_old_gait": self.kept_old_gait,
            "trials": len(self.trials),
            "trial_seconds": sum(trial.walk.seconds for trial in self.trials),
            "thinking_seconds": self.thinking_seconds,
            "diagnosis": self.diagnosis,
            "cell": self.chosen.cell,
            "history": [trial.summary() for trial in self.trials],
        }


class Procedure:
    """The steps that a recovery at a standstill and one on the way share."""

    def __init__(self, runner: TrialRunner, problem: Problem, search: Search) -> None:
        problem.repertoire.require_fit(problem.robot)
        problem.repertoire.require_kind(problem.task.descriptor, "This recovery")
        search.reset(problem)
        self._runner, self._problem, self.search = runner, problem, search
        self.trials: list[Trial] = []
        self.old: Trial | None = None
        self.thinking_seconds = 0.0

    def try_gaits(
        self,
        max_trials: int,
        finished: Callable[[Search], bool],
        on_trial: Callable[[Trial], None] | None = None,
        on_diagnosis: Callable[[Diagnosis], None] | None = None,
    ) -> None:
        """`finished` sees the search before its first trial and after each."""
        refusals = 0
        while not finished(self.search) and len(self.trials) < max_trials:
            believed = self.search.diagnosis
            self.search, proposal = self._think(_ask, self.search, in_process=not self.search.thinks_long)
            if on_diagnosis and self.search.diagnosis and self.search.diagnosis != believed:
                on_diagnosis(self.search.diagnosis)
            try:
                for trial in self._runner.attempts(proposal):
                    self.trials.append(trial)
                    if on_trial:
                        on_trial(trial)
                self.search.tell(TrialResult(proposal, self.trials[-1].score, self.trials[-1].evidence))
            except UnsafeGait:
                self.search.tell(TrialResult(proposal, self._problem.task.failure))
                if (refusals := refusals + 1) > MAX_REFUSALS:
                    raise RunFailed("In simulation every gait tried is unsafe. Build the repertoire again.") from None

    def choose(self) -> Trial:
        """The confirming walk of the gait to keep."""
        if self._problem.robot.mounted:
            return self._runner.confirm(self.search.ranking[0].proposal, None)
        new = self._confirmed_new_gait()
        old = self.steered_old_gait(RIVAL_SHARE * new.score if new else 0.0)
        self.old = self._confirmed(Proposal(old), None) if old else None
        if self.old and not self.old.walk.stopped_by and not (new and is_clearly_better(new.score, self.old.score)):
            return self.old
        if new is None:
            raise NoGaitFound(
                "No gait that was tried keeps this robot on its feet. Allow more trials, or build a larger repertoire."
            )
        return new

    def result(self, method: str, chosen: Trial, damaged: Walk | None) -> Recovery:
        diagnosis = str(self.search.diagnosis) if self.search.diagnosis else None
        results = self.trials, chosen.proposal, chosen.walk, self.thinking_seconds
        return Recovery(self._problem, method, diagnosis, damaged, *results)

    def steered_old_gait(self, least_speed: float, settings: SteeringSearchSettings = SETTINGS) -> Gait | None:
        """None if simulation expects it to be unsafe on the robot as it is, or slower than that."""
        problem = self._problem
        return self._think(_steered_if_fit, problem.simulator, problem.gait, self.situation, least_speed, settings)

    @property
    def situation(self) -> Situation:
        """A method that makes no diagnosis still needs one for its steering."""
        if self.search.diagnosis is None:
            walks = [result.trajectory for result in self.search.ranking if result.trajectory][:1]
            self.search.diagnosis = (
                self._think(diagnose, self._problem.simulator, walks) if walks else Diagnosis((), False)
            )
        return self.search.diagnosis.situation

    def _confirmed_new_gait(self) -> Trial | None:
        candidates = {result.proposal.gait.digest: result for result in reversed(self.search.ranking)}
        stopped = {trial.proposal.gait.digest for trial in self.trials if trial.walk.stopped_by}
        ranked = sorted((each for key, each in candidates.items() if key not in stopped), key=lambda each: -each.score)
        best: Trial | None = None
        for result in ranked[:MAX_CONFIRMED]:
            if best and best.score >= CONFIRMED_SHARE * result.score:
                break
            proposal, last = result.proposal, None
            if proposal.gait.valid_steering:
                last = next((trial for trial in reversed(self.trials) if trial.proposal.gait == proposal.gait), None)
            else:
                gait = self._think(find_steering, self._problem.simulator, proposal.gait, self.situation, 0.0)
                proposal = replace(proposal, gait=gait.suited_to(self.situation))
            if (trial := self._confirmed(proposal, last)) and not trial.walk.stopped_by:
                best = trial if best is None or trial.score > best.score else best
        return best

    def _confirmed(self, proposal: Proposal, last: Trial | None) -> Trial | None:
        try:
            return self._runner.confirm(proposal, last)
        except UnsafeGait:
            return None

    def _think(self, function: Callable[..., Result], *arguments: Any, in_process: bool = False) -> Result:
        result, seconds = self._runner.think(_timed, function, *arguments, in_process=in_process)
        self.thinking_seconds += seconds
        return result


def run_recovery(
    rig: Rig,
    problem: Problem,
    method: str | Search = "default",
    max_trials: int = MAX_TRIALS,
    finished: Callable[[Search], bool] = lambda search: search.done,
    on_trial: Callable[[Trial], None] | None = None,
    earlier: Sequence[TrialResult] = (),
    confirming_seconds: float | None = None,
) -> Recovery:
    """`earlier` are the trials of a recovery that was cut short. Its probe is walked again, to be diagnosed from."""
    search = make_search(method)
    if max_trials < 1:
        raise BadInput("A recovery needs at least one trial. Raise max_trials.")
    rig.require_pose("Recovery")
    runner = StandingStarts(rig, problem, confirming_seconds)
    procedure = Procedure(runner, problem, search)
    rig.executor.warm_up()
    for result in earlier:
        probe = list(runner.attempts(result.proposal))[-1].evidence if result.proposal.is_probe else None
        search.tell(replace(result, trajectory=probe))
    procedure.try_gaits(max_trials - len(earlier), finished, on_trial)
    chosen = procedure.choose()
    damaged = _walk_of_old_gait(rig, runner, procedure)
    rig.loop.detector.forget()
    return procedure.result(method if isinstance(method, str) else type(method).__name__, chosen, damaged)


def _walk_of_old_gait(rig: Rig, runner: StandingStarts, procedure: Procedure) -> Walk | None:
    """For the report only, so real servos walk just one trial. A simulated robot walks even if it falls."""
    problem = procedure.search.problem
    if procedure.old:
        return procedure.old.walk
    if problem.robot.mounted:
        probes = [trial for trial in procedure.trials if trial.proposal.is_probe]
        return (probes[-1] if probes else runner.confirm(Proposal(problem.gait), None)).walk
    try:
        if not rig.handling.real:
            return runner.confirm(Proposal(problem.gait), None).walk
        gait = procedure.steered_old_gait(0.0, LINE)
        return list(runner.attempts(Proposal(gait)))[-1].walk if gait else None
    except UnsafeGait:
        return None
    finally:
        if rig.loop.health.fallen and rig.handling.put_back and not rig.handling.real:
            rig.release()
            rig.handling.put_back()


def _steered_if_fit(
    simulator: Simulator, gait: Gait, situation: Situation, least_speed: float, settings: SteeringSearchSettings
) -> Gait | None:
    walk = simulator.evaluate(gait.generator, np.array([gait.parameters]), simulator.robot.trial_seconds, situation)
    if not walk.steady[0]:
        return None
    direction = gait.valid_steering.direction if gait.valid_steering else None
    if least_speed > 0:
        first = find_steering(simulator, gait, situation, direction, QUICK).steering
        if first is None or abs(first.velocity) < least_speed:
            return None
    return find_steering(simulator, gait, situation, direction, settings).suited_to(situation)


def _ask(search: Search) -> tuple[Search, Proposal]:
    """A search that thinks in another process comes back changed."""
    return search, search.ask()


def _timed(function: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    started = time.thread_time()
    return function(*arguments), time.thread_time() - started
