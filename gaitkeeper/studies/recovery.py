"""Recovery methods compared on the same damaged robots, each worn and with a reality gap of its own."""

import hashlib
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from firmware_bridge.errors import BadInput
from gaitkeeper.catalogue import load_gait
from gaitkeeper.connection import connect
from gaitkeeper.recovery import pose_problem
from gaitkeeper.studies.cases import Case, arm_cases, walking_cases
from gaitkeeper.studies.intervals import interval
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.recovery.methods import check_method, make_search
from robot_runtime.recovery.procedure import MAX_TRIALS, NoGaitFound, Procedure
from robot_runtime.recovery.search import Problem, Search
from robot_runtime.recovery.trials import StandingStarts
from robot_runtime.repertoire.repertoire import Repertoire
from robot_runtime.storage.documents import Section, read_document, require_same, write_yaml
from sim_twin.workers import Workers

SELF_STOPPING = ("default", "ite")
MADE_GOOD_SECONDS = 60.0
QUICK_STRIDE = 13  # a quick study takes one case in this many


class Outcome(Section):
    """`chosen` and `damaged` score fresh walks of the method's result and of the old gait.

    For a walker they are speeds made good over a minute, and `turned` is how far the result turned in it.
    `by_trial` scores a fresh trial of the best gait after each trial. In version 1, every score was of one trial.
    """

    format: Literal["gaitkeeper-outcome/1", "gaitkeeper-outcome/2"] = "gaitkeeper-outcome/2"
    setting: str
    method: str
    damage: tuple[str, ...]
    foreseen: bool
    damaged: float
    by_trial: list[float]
    chosen: float
    turned: float | None = None
    trials: int
    falls: int
    thinking_seconds: float
    diagnosis: str | None = None


@dataclass(frozen=True)
class Job:
    robot: Robot
    repertoire: Repertoire
    gait: Gait | None
    case: Case
    method: str
    trials: int
    backend: str
    seed: int

    def problem(self) -> Problem:
        return pose_problem(self.robot, self.repertoire, self.gait, self.case.target, self.seed)

    @property
    def setting(self) -> str:
        facts = f"{self.robot.identity} {self.gait} {self.case} {self.method} {self.trials} {self.backend} {self.seed}"
        return hashlib.sha256(facts.encode() + self.repertoire.parameters.tobytes()).hexdigest()[:12]


def plan_jobs(
    robot: Robot, repertoire: Repertoire, methods: Sequence[str], trials: int, backend: str, seed: int, quick: bool
) -> list[Job]:
    """Every method on every case. Within a case, they meet the same gap."""
    for method in methods:
        check_method(method)
    gait = load_gait(robot) if robot.settings.gait else None
    cases = (arm_cases if robot.mounted else walking_cases)(robot)[:: QUICK_STRIDE if quick else 1]
    return [
        Job(robot, repertoire, gait, case, method, trials, backend, 1000 * seed + number)
        for number, case in enumerate(cases)
        for method in dict.fromkeys(methods)
    ]


def run_study(
    jobs: Sequence[Job], folder: Path, pool: Workers, resume: bool, on_progress: Callable[[int], None]
) -> list[Outcome]:
    paths = [folder / "runs" / f"case{job.seed % 1000}-{job.method}.yaml" for job in jobs]
    outcomes = {path: read_document(Outcome, path, "outcome", 2) for path in paths if resume and path.exists()}
    for path, job in zip(paths, jobs, strict=True):
        if path in outcomes and outcomes[path].format.endswith("/1"):
            raise BadInput(f"{path} scores a short trial, and this study scores a minute. Give it another --out.")
        if path in outcomes:
            require_same(path, {"study": [outcomes[path].setting]}, {"study": [job.setting]})
    waiting = {path: job for path, job in zip(paths, jobs, strict=True) if path not in outcomes}
    for path, outcome in zip(waiting, pool.map(run_job, waiting.values()), strict=True):
        write_yaml(path, outcome, force=True)
        outcomes[path] = outcome
        on_progress(len(outcomes))
    return [outcomes[path] for path in paths]


def run_job(job: Job) -> Outcome:
    """One search serves for every measure: it goes on past the point where it would have stopped."""
    leaders: list[Gait] = []
    stopped: list[Search] = []

    def finished(search: Search) -> bool:
        if search.results:
            leaders.append(search.ranking[0].proposal.gait if search.ranking else problem.gait)
        if search.done and not stopped:
            stopped.append(deepcopy(search))
        return len(leaders) >= job.trials and bool(stopped or job.method not in SELF_STOPPING)

    problem, seconds = job.problem(), job.repertoire.header.trial_seconds
    task, measured_seconds = problem.task, seconds if job.robot.mounted else MADE_GOOD_SECONDS
    with connect(job.robot, job.backend, gap=job.seed, seed=job.seed, worn=True) as rig:
        for spec in job.case.damage:
            rig.damage(spec)
        damaged = rig.trial(problem.gait, measured_seconds, hold=True)  # first, so that it is the same for every method
        procedure = Procedure(StandingStarts(rig, problem), problem, make_search(job.method))
        procedure.try_gaits(max(MAX_TRIALS, job.trials), finished)
        procedure.search = search = stopped[0] if stopped else procedure.search
        try:
            result = procedure.choose().gait
        except NoGaitFound:
            result = problem.gait
        chosen = rig.trial(result, measured_seconds, hold=True)
        distinct = {gait.digest: gait for gait in leaders[: job.trials]}
        fresh = {key: task.score(rig.trial(gait, seconds, hold=bool(gait.steering))) for key, gait in distinct.items()}
    return Outcome(
        setting=job.setting,
        method=job.method,
        damage=job.case.damage,
        foreseen=job.case.foreseen,
        damaged=task.score(damaged),
        by_trial=[fresh[gait.digest] for gait in leaders[: job.trials]],
        chosen=task.score(chosen),
        turned=chosen.turned,
        trials=len(search.results),
        falls=sum(bool(trial.walk.stopped_by) for trial in procedure.trials[: len(search.results)]),
        thinking_seconds=procedure.thinking_seconds,
        diagnosis=str(search.diagnosis) if search.diagnosis else None,
    )


def summarise(outcomes: Sequence[Outcome], enough: float) -> dict[str, dict[str, Any]]:
    """Each method's figures, over all cases and over those that the default method cannot simulate."""
    groups = {"all": outcomes, "unforeseen": [outcome for outcome in outcomes if not outcome.foreseen]}
    return {
        name: {
            method: _figures([outcome for outcome in group if outcome.method == method], enough)
            for method in dict.fromkeys(outcome.method for outcome in group)
        }
        for name, group in groups.items()
        if group
    }


def _figures(outcomes: Sequence[Outcome], enough: float) -> dict[str, Any]:
    chosen, trials = (np.array([getattr(outcome, key) for outcome in outcomes]) for key in ("chosen", "trials"))
    by_trial = np.array([outcome.by_trial for outcome in outcomes])
    return {
        "cases": len(outcomes),
        "damaged_mean": float(np.mean([outcome.damaged for outcome in outcomes])),
        "mean_by_trial": by_trial.mean(axis=0).tolist(),
        "quartiles_by_trial": np.percentile(by_trial, [25, 50, 75], axis=0).tolist(),
        "mean": float(chosen.mean()),
        "mean_interval": interval(chosen, np.mean),
        "median_turned": float(np.median([abs(outcome.turned or 0) for outcome in outcomes])),
        "percentiles": dict(
            zip(("5", "25", "50", "75", "95"), np.percentile(chosen, [5, 25, 50, 75, 95]).tolist(), strict=True)
        ),
        "mean_trials": float(trials.mean()),
        "median_trials": float(np.median(trials)),
        "reached": int((chosen >= enough).sum()) if np.isfinite(enough) else None,
        "falls": sum(outcome.falls for outcome in outcomes),
        "longest_thinking_seconds": max(outcome.thinking_seconds for outcome in outcomes),
    }
