"""A learner with the IMC models that its trials train, and the checkpoint of both."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from firmware_bridge.errors import BadInput
from firmware_bridge.units import Floats
from robot_runtime.description.robot import Robot
from robot_runtime.imc.controller import Controller
from robot_runtime.learning.arcs import ArcLearner
from robot_runtime.learning.course import Courses
from robot_runtime.learning.learner import Learner, Lesson, PaperLearner
from robot_runtime.safety.signals import uninterrupted
from robot_runtime.storage.arrays import Arrays, read_arrays, shapes, write_arrays
from robot_runtime.storage.documents import require_same

LEARNERS: dict[str, type[Learner]] = {"default": ArcLearner, "paper": PaperLearner}
CHECKPOINT_SECONDS = 2.0
REMEDY = "Start again with --force."

# From gaits, and the number of the first one's trial, to their courses. It may walk only the first few.
Walker = Callable[[Floats, int], Courses]


def make_learner(robot: Robot, lesson: Lesson) -> Learner:
    return LEARNERS[lesson.learner](robot, lesson)


def run_trials(
    learner: Learner,
    walker: Walker,
    imc: Controller,
    trials: int,
    checkpoint: Path,
    on_progress: Callable[[Learner], None] | None,
) -> None:
    """Until the learner has had that many. However it ends, the checkpoint holds every finished trial."""
    state, saved_at = None, time.monotonic()
    try:
        while (done := len(learner.tried)) < trials:
            gaits = learner.ask()[: trials - done]
            courses = walker(gaits, done)
            learner.tell(gaits[: len(courses)], courses)
            state = pack([learner], imc)
            if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                save_checkpoint(checkpoint, learner.lesson, state)
                saved_at = time.monotonic()
            if on_progress:
                on_progress(learner)
    finally:
        with uninterrupted():
            if state:
                save_checkpoint(checkpoint, learner.lesson, state)


def pack(learners: Sequence[Learner], imc: Controller) -> Arrays:
    """Learners that have had equally many trials."""
    histories = [{"tried": learner.tried, **vars(learner.courses)} for learner in learners]
    trials = {name: np.stack([history[name] for history in histories]) for name in histories[0]}
    return trials | {f"imc.{name}": values.copy() for name, values in imc.arrays().items()}


def unpack(arrays: Arrays, learners: Sequence[Learner], imc: Controller) -> None:
    for run, learner in enumerate(learners):
        learner.tell(arrays["tried"][run], Courses(*(arrays[name][run] for name in vars(learner.courses))))
    imc.restore({name.removeprefix("imc."): values for name, values in arrays.items()})


def save_checkpoint(path: Path, lesson: Lesson, arrays: Arrays) -> None:
    write_arrays(path, lesson, arrays, force=True)


def load_checkpoint(path: Path, lesson: Lesson, fresh: Arrays) -> Arrays:
    """`fresh` is the packed state before any trial, which the file must match in all but its number of trials."""
    saved, arrays = read_arrays(Lesson, path, "learning", 1, REMEDY)
    require_same(path, dict(saved), dict(lesson))
    trials = (*arrays.get("turning", np.zeros(0)).shape[1:], 0)[0]
    expected = {
        name: shape if name.startswith("imc.") else (shape[0], trials, *shape[2:])
        for name, shape in shapes(fresh).items()
    }
    if shapes(arrays) != expected:
        raise BadInput(f"{path} holds arrays of other sizes than this job needs. {REMEDY}")
    return arrays
