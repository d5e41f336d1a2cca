"""`learn`: chooses how trials are walked, and keeps a checkpoint of them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from firmware_bridge.damage import Damage
from firmware_bridge.errors import BadInput, RunFailed, unknown
from gaitkeeper.connection import connect
from gaitkeeper.profile import Profile
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.cpg import PaperCpg
from robot_runtime.gaits.gait import Gait
from robot_runtime.imc.controller import Controller
from robot_runtime.imc.modes import check_mode, make_controller
from robot_runtime.learning import session
from robot_runtime.learning.learner import Learner, Lesson
from robot_runtime.learning.on_rig import walk_on_rig
from robot_runtime.storage.documents import validate
from robot_runtime.storage.files import check_writable

SIMULATED_SECONDS = 60.0
MAX_TRIALS = 10_000
BULK_OPTIONS = {"backend", "calibration", "gap", "put_back", "measure"}  # any other needs a whole rig


def learn(
    robot: Robot,
    out: Path | str,
    trials: int = 300,
    *,
    learner: str = "default",
    seconds: float | None = None,
    imc: str | None = None,
    direction: float = 0.0,
    init: Gait | None = None,
    damage: Sequence[str] = (),
    seed: int = 0,
    resume: bool = False,
    force: bool = False,
    on_progress: Callable[[Learner], None] | None = None,
    **connection: Any,
) -> Learner:
    """Learn to walk towards `direction`, in radians left of forward, and save the best gait as `out`.

    `connection` holds options of `connect`. The default back end is `batch`.
    """
    out = Path(out)
    checkpoint = out.with_name(out.name + ".checkpoint")
    connection = {key: value for key, value in connection.items() if value or (key == "gap" and value == 0)}
    profile = Profile.merge(
        connection.get("profile"), **{key: connection.get(key) for key in ("backend", "calibration")}
    )
    backend = connection["backend"] = profile.backend or "batch"
    robot = profile.calibrated(robot)
    _check(robot, trials, learner, backend, init)
    check_writable(out, force or (resume and checkpoint.exists()))
    if checkpoint.exists() and not (force or resume):
        raise BadInput(f"{checkpoint} holds earlier trials. Continue them with --resume, or start again with --force.")
    harm = [Damage.parse(spec) for spec in damage]
    check_mode(imc := imc or (init and init.imc) or "adaptive")
    settings = {
        "robot": robot.identity,
        "generator": init.generator if init else PaperCpg() if learner == "paper" else robot.settings.generator,
        "learner": learner,
        "imc": imc,
        "seconds": seconds or (robot.settings.trial_seconds if backend == "dynamixel" else SIMULATED_SECONDS),
        "direction": direction,
        "seed": seed,
        "start": init and init.parameters,
        "setting": " ".join([backend, *map(str, harm), *([f"gap {connection['gap']}"] if "gap" in connection else [])]),
    }
    lesson = validate(Lesson, settings, Path("options"))
    search = session.make_learner(robot, lesson)

    with _trials_on(search, harm, force, connection) as (walker, controller):
        if resume and checkpoint.exists():
            arrays = session.load_checkpoint(checkpoint, lesson, session.pack([search], controller))
            session.unpack(arrays, [search], controller)
        session.run_trials(search, walker, controller, trials, checkpoint, on_progress)
    if learner == "default" and not search.courses.sound.any():
        raise RunFailed(
            "Every gait fell, dragged the body or struck the robot itself."
            " Give more --trials with --resume, or start from a gait that walks with --init."
        )
    search.best_gait().save(out, force or resume)
    return search


@contextmanager
def _trials_on(
    learner: Learner, damage: Sequence[Damage], force: bool, connection: dict[str, Any]
) -> Iterator[tuple[session.Walker, Controller]]:
    """What walks the trials, and the IMC that they train: a herd where that will do, or else one robot."""
    robot, lesson = learner.robot, learner.lesson
    if connection["backend"] == "batch" and connection.keys() <= BULK_OPTIONS:
        from sim_twin.herding import HerdWalker

        controller = make_controller(lesson.imc, robot, (learner.group,), lesson.seed)
        yield HerdWalker(robot, lesson, controller, learner.group, damage, connection.get("gap")), controller
        return
    with connect(robot, seed=lesson.seed, force=force, **connection) as rig:
        rig.require_pose("Learning")
        for item in damage:
            rig.damage(item)
        yield (lambda gaits, _: walk_on_rig(rig, learner, gaits[0])), rig.models[lesson.imc]


def _check(robot: Robot, trials: int, learner: str, backend: str, init: Gait | None) -> None:
    if learner not in session.LEARNERS:
        raise unknown("learner", learner, session.LEARNERS)
    if not 1 <= trials <= MAX_TRIALS:
        raise BadInput(f"The number of trials must be from 1 to {MAX_TRIALS}, not {trials}.")
    if robot.mounted:
        raise BadInput(f"{robot.name} is mounted and cannot walk, so it has no gait to learn.")
    if init:
        init.require_fit(robot)
