"""Recorded runs, from our logs or from CSV files. In each, one servo swings what is in effect a pendulum."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import AliasChoices, BaseModel, Field, RootModel
from pydantic_core import from_json

from calibration.recording import PHASE
from firmware_bridge.errors import BadInput, unknown
from firmware_bridge.servos.models import ServoModel, servo_models
from firmware_bridge.units import Flags, Floats
from robot_runtime.description.geometry import Inertia
from robot_runtime.description.robot import Robot
from robot_runtime.logs.reader import read_log
from robot_runtime.storage.documents import validate
from robot_runtime.storage.files import MEGABYTE, check_readable
from robot_runtime.storage.tables import read_columns
from sim_twin.world import GRAVITY

MAX_RUNS, MAX_SECONDS, MIN_SAMPLES = 200, 120.0, 20
COLUMNS = ("t_s", "goal_rad", "position_rad")


@dataclass(frozen=True)
class Run:
    """Gravity's torque is `-weight * sin(angle + hang)`. The setpoint moves in straight lines through `goals`.

    `gain` is a multiple of the table's, and `cap` a share of full drive.
    `duty_per_radian` is known where the drive was logged.
    """

    name: str
    model: ServoModel
    times: Floats
    goals: Floats
    positions: Floats
    powered: Flags
    inertia: float
    weight: float
    hang: float = 0.0
    gain: float = 1.0
    cap: float = 1.0
    volts: float | None = None
    duty_per_radian: float | None = None


class Bench(BaseModel):
    """A CSV file's pendulum: a mass on a light arm, hanging down at angle 0."""

    file: str
    motor: str = Field(validation_alias=AliasChoices("motor", "servo"))
    mass_kg: float = Field(ge=0, le=100)
    length_m: float = Field(ge=0, le=5)
    kp: float | None = Field(default=None, gt=0, le=20_000)
    vin: float | None = Field(default=None, gt=0, le=30)


def read_runs(folder: Path, given: dict[str, Any], robot: Robot | None = None) -> list[Run]:
    """`given` are values of `Bench` for CSV files that `index.json` does not describe."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. Give the one that holds the runs.")
    paths = sorted(
        path for path in folder.iterdir() if path.suffix.lower() in (".csv", ".tsv", ".mcap") and path.name[0] != "."
    )
    if not 2 <= len(paths) <= MAX_RUNS:
        raise BadInput(f"{folder} has {len(paths)} .mcap or .csv files, not 2 to {MAX_RUNS}. Run `bench record`.")
    index = _read_index(folder / "index.json")
    runs = [
        _from_log(path, robot) if path.suffix.lower() == ".mcap" else _from_csv(path, index, given) for path in paths
    ]
    for run in runs:
        if len(run.times) < MIN_SAMPLES or run.times[-1] > MAX_SECONDS:
            raise BadInput(
                f"{run.name} needs {MIN_SAMPLES} samples or more, in {MAX_SECONDS:g} s at most. Check its times."
            )
    return runs


def _read_index(path: Path) -> dict[str, Bench]:
    if not path.exists():
        return {}
    check_readable(path, MEGABYTE)
    try:
        entries = from_json(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise BadInput(f"{path} is not valid JSON in UTF-8: {error}. Correct it.") from None
    return {bench.file: bench for bench in validate(RootModel[list[Bench]], entries, path).root}


def _from_csv(path: Path, index: dict[str, Bench], given: dict[str, Any]) -> Run:
    if path.name not in index and not given.keys() >= {"motor", "mass_kg", "length_m"}:
        raise BadInput(f"The pendulum of {path} is not known. Give --servo, --mass and --length, or an index.json.")
    bench = validate(Bench, (dict(index[path.name]) if path.name in index else {"file": path.name}) | given, path)
    columns, lines = read_columns(path, COLUMNS, ("torque_enable", "pwm"))
    times, goals, positions = (columns[name] for name in COLUMNS)
    powered, model = columns.get("torque_enable", np.ones(len(times))) > 0, _model(bench.motor)
    for row in np.flatnonzero(np.diff(times) <= 0)[:1]:
        raise BadInput(f"{path}, line {lines[row + 1]}: time does not move forward. Sort the rows, and remove repeats.")
    for row in np.flatnonzero(np.maximum(np.abs(positions), np.abs(goals) * powered) > 2 * np.pi)[:1]:
        raise BadInput(f"{path}, line {lines[row]}: an angle is beyond one turn. Give angles in radians.")
    gain = (bench.kp or model.p_gain) / model.p_gain
    duty, errors = np.abs(columns.get("pwm", 0 * times)) / model.control_table.full_torque, np.abs(goals - positions)
    telling = powered & (duty > 0.1) & (duty < 0.9) & (errors > 0)
    return Run(
        path.name,
        model,
        times - times[0],
        np.where(powered, goals, positions),
        positions,
        powered,
        inertia=bench.mass_kg * bench.length_m**2,
        weight=bench.mass_kg * GRAVITY * bench.length_m,
        gain=gain,
        volts=bench.vin,
        duty_per_radian=float(np.median(duty[telling] / errors[telling])) / gain
        if telling.sum() > MIN_SAMPLES
        else None,
    )


def _model(name: str) -> ServoModel:
    """A family's name, such as xl330, stands for its strongest member."""
    models = servo_models()
    family = (
        [models[name.upper()]]
        if name.upper() in models
        else [m for key, m in models.items() if key.startswith(f"{name.upper()}-")]
    )
    if not family:
        raise unknown("servo model", name, models)
    return max(family, key=lambda model: model.stall_torque)


def _from_log(path: Path, given: Robot | None) -> Run:
    log = read_log(path)
    robot, ticks = log.robot(given), [tick for tick in log.ticks if tick.phase == PHASE]
    if len(ticks) < MIN_SAMPLES:
        raise BadInput(f"{path} was not made by `bench record`, so its joints' loads are unknown. Move it elsewhere.")
    joint = int(np.ptp([tick.reference for tick in ticks], axis=0).argmax())
    # Each reading answers the goals of the tick before.
    times, positions = np.array([(tick.observation.t, tick.observation.reading.position[joint]) for tick in ticks]).T
    goals, answered = np.array([tick.goals[joint] for tick in (ticks[0], *ticks[:-1])]), np.isfinite(positions)
    if answered.mean() < 0.5:
        raise BadInput(f"In {path} the servo mostly did not answer. Record it again.")
    positions = np.interp(times, times[answered], positions[answered])
    model, cap = robot.servos[joint].model, robot.settings.torque_cap
    volts = float(np.nanmedian([tick.observation.reading.voltage[joint] for tick in ticks]))
    swing = _as_pendulum(robot, joint)
    return Run(
        path.name, model, times - times[0], goals, positions, np.ones(len(times), bool), *swing, cap=cap, volts=volts
    )


def _as_pendulum(robot: Robot, joint: int) -> tuple[float, float, float]:
    """The inertia, weight and hang of all that a joint carries, with the other joints standing."""
    body, carried = robot.body, [joint + 1]
    for link, parent in enumerate(body.parents, 1):
        carried += [link] * (parent in carried)
    frames = body.link_frames(np.where(np.arange(len(robot.stand)) == joint, 0, robot.stand))
    total = Inertia.total([body.links[link].inertia.moved(frames[link]) for link in carried])
    axis, arm = frames[joint + 1][:3, :3] @ body.hinges[joint].axis, total.centre - frames[joint + 1][:3, 3]
    sideways, force = np.cross(axis, arm), np.array([0, 0, -GRAVITY * total.mass])
    at_zero, at_quarter_turn = sideways @ force, np.cross(axis, sideways) @ force
    inertia = axis @ total.tensor @ axis + total.mass * sideways @ sideways
    return float(inertia), float(np.hypot(at_zero, at_quarter_turn)), float(np.arctan2(-at_zero, -at_quarter_turn))
