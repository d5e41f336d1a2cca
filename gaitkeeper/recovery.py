"""`recover`, with the batch engine as its simulator."""

from collections.abc import Callable

from robot_runtime.control.rig import Rig
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.recovery.procedure import MAX_TRIALS, Recovery, run_recovery
from robot_runtime.recovery.search import Problem, Search
from robot_runtime.recovery.tasks import task_for
from robot_runtime.recovery.trials import Trial
from robot_runtime.repertoire.repertoire import Repertoire
from sim_twin.simulator import EngineSimulator


def pose_problem(
    robot: Robot, repertoire: Repertoire, gait: Gait | None, target: tuple[float, float] | None = None, seed: int = 0
) -> Problem:
    task = task_for(robot, target)
    repertoire.require_kind(task.descriptor, "This recovery")
    gait = gait or repertoire.gait(int(task.prior(repertoire).argmax()))
    return Problem(robot, repertoire, task, gait, EngineSimulator(robot), seed)


def recover(
    rig: Rig,
    repertoire: Repertoire,
    gait: Gait | None = None,
    method: str | Search = "default",
    max_trials: int = MAX_TRIALS,
    stop_early: bool = True,
    on_trial: Callable[[Trial], None] | None = None,
    target: tuple[float, float] | None = None,
    seed: int = 0,
    confirming_seconds: float | None = None,
) -> Recovery:
    """Find a gait to replace `gait`, by default the repertoire's best. A mounted robot reaches for `target`."""
    problem = pose_problem(rig.robot, repertoire, gait, target, seed)
    return run_recovery(
        rig, problem, method, max_trials, lambda search: stop_early and search.done, on_trial, (), confirming_seconds
    )
