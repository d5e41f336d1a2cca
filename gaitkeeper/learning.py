"""`learn`: chooses how trials are walked, and keeps a checkpoint of them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from firmware_bridge.backend import Backend
from firmware_bridge.damage import Damage
from firmware_bridge.errors import BadInput, RunFailed, unknown
from gaitkeeper.connection import open_rig
from gaitkeeper.options import RigOptions
from gaitkeeper.profile import Profile
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.generators.cpg import PaperCpg
from robot_runtime.imc.controller import Controller
from robot_runtime.imc.modes import check_mode, make_controller
from robot_runtime.learning.checkpoint import checkpointing, load_checkpoint, pack, unpack
from robot_runtime.learning.choice import choose_gait
from robot_runtime.learning.learner import Learner, LearningSettings
from robot_runtime.learning.learners import LEARNERS, make_learner
from robot_runtime.learning.trials import RigWalker, Walker, run_trials
from robot_runtime.storage.documents import validate
from robot_runtime.storage.files import check_writable
from sim_twin.simulator import EngineSimulator

SIMULATED_SECONDS = 60.0
MAX_TRIALS = 10_000
# Any other option needs a whole rig.
BATCH_OPTIONS = {"backend", "calibration", "gap", "worn", "seed", "force", "put_back", "measure"}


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
    """Learn to walk towards `direction`, in radians left of forward, and save the best gait, steered, as `out`.

    `connection` holds options of `connect`. The default back end is `batch`.
    """
    out = Path(out)
    checkpoint = out.with_name(out.name + ".checkpoint")
    options = RigOptions.of(seed=seed, force=force, **connection)
    profile = Profile.of(options)
    options = options if options.backend or profile.backend else replace(options, backend="batch")
    backend = type(options.backend).__name__ if isinstance(options.backend, Backend) else profile.backend or "batch"
    robot = profile.calibrated(robot)
    _check(robot, trials, learner, init)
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
        "seconds": seconds or (SIMULATED_SECONDS if backend in ("batch", "twin") else robot.settings.trial_seconds),
        "direction": direction,
        "seed": seed,
        "start": init and init.parameters,
        "setting": " ".join(
            [backend, *map(str, harm), *[f"gap {options.gap}"] * (options.gap is not None), *["worn"] * options.worn]
        ),
    }
    search = make_learner(robot, validate(LearningSettings, settings, Path("options")))

    with _trials_on(search, harm, backend, options) as (walker, controller):
        if resume and checkpoint.exists():
            unpack(load_checkpoint(checkpoint, search.settings, pack([search], controller)), [search], controller)
        with checkpointing(checkpoint, search, controller) as note_trial:

            def after_each() -> None:
                note_trial()
                if on_progress:
                    on_progress(search)

            run_trials([search], walker, trials, after_each)
        evidence = walker.evidence(search.tried[search.best])
    if learner == "default" and not search.measures.feasible.any():
        raise RunFailed(
            "Every gait fell, dragged the body or struck the robot itself."
            " Give more --trials with --resume, or start from a gait that walks with --init."
        )
    search.kept = choose_gait(search, EngineSimulator(robot), evidence, is_simulated=backend in ("batch", "twin"))
    search.best_gait().save(out, force or resume)
    return search


@contextmanager
def _trials_on(
    learner: Learner, damage: Sequence[Damage], backend: str, options: RigOptions
) -> Iterator[tuple[Walker, Controller]]:
    """What walks the trials, and the IMC that they train: a batch where that will do, or else one robot."""
    robot, settings = learner.robot, learner.settings
    if backend == "batch" and not any(value for name, value in vars(options).items() if name not in BATCH_OPTIONS):
        from sim_twin.batch_walker import BatchWalker

        controller = make_controller(settings.imc, robot, (learner.group,), settings.seed)
        yield BatchWalker(robot, settings, controller, learner.group, damage, options.gap, options.worn), controller
        return
    with open_rig(robot, options) as rig:
        rig.require_pose("Learning")
        for item in damage:
            rig.damage(item)
        yield RigWalker(rig, learner), rig.models[settings.imc]


def _check(robot: Robot, trials: int, learner: str, init: Gait | None) -> None:
    if learner not in LEARNERS:
        raise unknown("learner", learner, LEARNERS)
    if not 1 <= trials <= MAX_TRIALS:
        raise BadInput(f"The number of trials must be from 1 to {MAX_TRIALS}, not {trials}.")
    if robot.mounted:
        raise BadInput(f"{robot.name} is mounted and cannot walk, so it has no gait to learn.")
    if init:
        init.require_fit(robot)
