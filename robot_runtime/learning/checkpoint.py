"""The checkpoint of learners, and of the IMC models that their trials train."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from firmware_bridge.errors import BadInput
from robot_runtime.core.trajectory import Measures
from robot_runtime.imc.controller import Controller
from robot_runtime.learning.learner import Learner, LearningSettings
from robot_runtime.safety.signals import uninterrupted
from robot_runtime.storage.arrays import Arrays, read_arrays, shapes, write_arrays
from robot_runtime.storage.documents import require_same

CHECKPOINT_SECONDS = 2.0
REMEDY = "Start again with --force."
# Each array's name in the file, and in `Measures`.
COLUMNS = {
    "end": "end",
    "velocity": "velocity",
    "turning": "turning",
    "sound": "feasible",
    "load": "load",
    "tilt": "tilt",
}


@contextmanager
def checkpointing(path: Path, learner: Learner, imc: Controller) -> Iterator[Callable[[], None]]:
    """Call the result after each trial. However the block ends, the checkpoint then holds every finished trial."""
    state, saved_at = None, time.monotonic()

    def note_trial() -> None:
        nonlocal state, saved_at
        state = pack([learner], imc)
        if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            save_checkpoint(path, learner.settings, state)
            saved_at = time.monotonic()

    try:
        yield note_trial
    finally:
        with uninterrupted():
            if state:
                save_checkpoint(path, learner.settings, state)


def pack(learners: Sequence[Learner], imc: Controller) -> Arrays:
    """Learners that have had equally many trials. A load or tilt that was not measured is stored as 0."""
    histories = [
        {"tried": learner.tried}
        | {key: np.nan_to_num(getattr(learner.measures, name)) for key, name in COLUMNS.items()}
        for learner in learners
    ]
    trials = {name: np.stack([history[name] for history in histories]) for name in histories[0]}
    return trials | {f"imc.{name}": values.copy() for name, values in imc.arrays().items()}


def unpack(arrays: Arrays, learners: Sequence[Learner], imc: Controller) -> None:
    for run, learner in enumerate(learners):
        unknown = Measures.failed(learner.robot, arrays["tried"].shape[1])
        learner.tell(
            arrays["tried"][run], replace(unknown, **{name: arrays[key][run] for key, name in COLUMNS.items()})
        )
    imc.restore({name.removeprefix("imc."): values for name, values in arrays.items()})


def save_checkpoint(path: Path, settings: LearningSettings, arrays: Arrays) -> None:
    write_arrays(path, settings, arrays, force=True)


def load_checkpoint(path: Path, settings: LearningSettings, fresh: Arrays) -> Arrays:
    """`fresh` is the packed state before any trial, which the file must match in all but its number of trials."""
    saved, arrays = read_arrays(LearningSettings, path, "learning", 2, REMEDY)
    require_same(path, dict(saved) | {"format": settings.format}, dict(settings))
    arrays = dict.fromkeys(("load", "tilt"), np.zeros_like(arrays.get("turning", 0.0))) | arrays  # as in older files
    trials = (*arrays.get("turning", np.zeros(0)).shape[1:], 0)[0]
    expected = {
        name: shape if name.startswith("imc.") else (shape[0], trials, *shape[2:])
        for name, shape in shapes(fresh).items()
    }
    if shapes(arrays) != expected:
        raise BadInput(f"{path} holds arrays of other sizes than this job needs. {REMEDY}")
    return arrays
