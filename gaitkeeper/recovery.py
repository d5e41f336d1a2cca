"""`recover` and `goto`, with the batch engine as their imagination."""

from collections.abc import Callable
from importlib.util import find_spec

from robot_runtime.control.rig import Rig
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.recovery.navigation import Journey, navigate
from robot_runtime.recovery.procedure import MAX_TRIALS, Recovery, Trial, run_recovery
from robot_runtime.recovery.search import Problem
from robot_runtime.recovery.tasks import task_for
from robot_runtime.repertoire.outcomes import Imagination
from robot_runtime.repertoire.repertoire import Repertoire
from sim_twin.imagination import Simulator


def imagination_for(robot: Robot) -> Imagination | None:
    return Simulator(robot) if find_spec("mujoco") else None


def pose_problem(
    robot: Robot, repertoire: Repertoire, gait: Gait | None, target: tuple[float, float] | None = None, seed: int = 0
) -> Problem:
    task = task_for(robot, target)
    repertoire.require_kind(task.descriptor, "This recovery")
    gait = gait or repertoire.gait(int(task.prior(repertoire).argmax()))
    return Problem(robot, repertoire, task, gait, imagination_for(robot), seed)


def recover(
    rig: Rig,
    repertoire: Repertoire,
    gait: Gait | None = None,
    method: str = "default",
    max_trials: int = MAX_TRIALS,
    stop_early: bool = True,
    on_trial: Callable[[Trial], None] | None = None,
    target: tuple[float, float] | None = None,
    seed: int = 0,
) -> Recovery:
    """Find a gait to replace `gait`, by default the repertoire's best. A mounted robot reaches for `target`."""
    problem = pose_problem(rig.robot, repertoire, gait, target, seed)
    return run_recovery(rig, problem, method, max_trials, lambda search: stop_early and search.done, on_trial)


def goto(
    rig: Rig,
    steps: Repertoire,
    x: float,
    y: float,
    tolerance: float = 0.2,
    max_actions: int = 60,
    learning: bool = True,
    on_step: Callable[[complex], None] | None = None,
) -> Journey:
    """Walk to `x` metres forward and `y` left of where the robot stands."""
    return navigate(rig, steps, complex(x, y), imagination_for(rig.robot), tolerance, max_actions, learning, on_step)
