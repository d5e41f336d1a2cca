"""Fits each servo model in a set of runs, and judges the fits on runs that they have not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import count

from calibration.identification.engines import replay_run
from calibration.identification.fitting import STARTS, Fitted, fit_servo, mean_error
from calibration.identification.runs import Run
from firmware_bridge.errors import BadInput
from firmware_bridge.servos.models import ServoFit
from firmware_bridge.units import Floats

POOR_ERROR, POOR_SHARE = 0.05, 0.5  # rad, and a share of the error of taking the goal as the position
ENGINES = {"twin": "pybullet", "batch": "mujoco"}


@dataclass(frozen=True)
class Validated:
    fits: dict[str, ServoFit]
    simulated: list[Floats]
    errors: dict[str, float]
    poor: bool


def fit_and_validate(
    runs: Sequence[Run], held: Sequence[bool], seed: int, on_progress: Callable[[float], None]
) -> Validated:
    train, test = ([run for run, is_held in zip(runs, held, strict=True) if is_held == side] for side in (False, True))
    models = list(dict.fromkeys(run.model.name for run in runs))
    if not test or {run.model.name for run in train} != set(models):
        raise BadInput("--hold-out must match some runs, and leave some of each servo model to fit. Quote the pattern.")
    finished = count(1)

    def on_start() -> None:
        on_progress(next(finished) / (STARTS * len(models)))

    fitted = {model: fit_servo([run for run in train if run.model.name == model], seed, on_start) for model in models}

    def simulate(some: Sequence[Run]) -> list[Floats]:
        return [fitted[run.model.name].simulate([run])[0] for run in some]

    errors = {
        "train_mae": mean_error(train, simulate(train)),
        "holdout_mae": mean_error(test, simulate(test)),
        "data_sheet_mae": mean_error(test, [Fitted(run.model.data_sheet).simulate([run])[0] for run in test]),
    }
    for engine in (engine for engine, module in ENGINES.items() if find_spec(module)):
        errors[f"{engine}_mae"] = mean_error(test, [replay_run(run, fitted[run.model.name], engine) for run in test])
    poor = errors["holdout_mae"] > min(POOR_ERROR, POOR_SHARE * mean_error(test, [run.goals for run in test]))
    return Validated({model: each.fit for model, each in fitted.items()}, simulate(runs), errors, poor)
