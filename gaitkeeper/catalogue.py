"""Finds robots, gaits and repertoires by built-in name or by path."""

import logging
import os
from importlib.resources import files
from pathlib import Path

from firmware_bridge.errors import BadInput, unknown
from gaitkeeper.profile import Profile
from robot_runtime.description.identity import Identity
from robot_runtime.description.loading import read_robot
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.repertoire.repertoire import Repertoire

CONFIGS = Path(str(files("gaitkeeper.configs")))
_ROBOTS = CONFIGS / "robots"
_log = logging.getLogger(__name__)


def built_in_robots() -> list[str]:
    return sorted(path.stem for path in _ROBOTS.glob("*.yaml"))


def load_robot(name: str | Path, calibration: str | Path | None = None, profile: str | Path | None = None) -> Robot:
    """A built-in robot, or one from a robot YAML, a Revolve body YAML or a URDF.

    With a calibration, or a profile that names one, it has the measured ranges and the fitted servos.
    """
    return Profile.merge(profile, calibration=calibration).calibrated(_described(name))


def _described(name: str | Path) -> Robot:
    if _is_built_in(name):
        return read_robot(_ROBOTS / f"{str(name).lower()}.yaml")
    path = Path(name)
    if not path.suffix and len(path.parts) <= 1 and not path.exists():
        raise BadInput(f"{unknown('robot', str(name), built_in_robots())} Or give the path of a YAML or URDF file.")
    return read_robot(path)


def load_gait(robot: Robot, path: str | Path | None = None, seed: int = 0) -> Gait:
    """The gait in `path`, else the robot's own, else one drawn from the seed."""
    if path is None and robot.settings.gait is None:
        return Gait.random(robot, seed)
    path = path or robot.path.parent / str(robot.settings.gait)
    gait = Gait.load(path)
    gait.require_fit(robot, str(path))
    _note_changes(gait.robot, robot, path)
    return gait


def load_repertoire(robot: Robot, path: str | Path | None = None) -> Repertoire:
    """The repertoire in `path`, else the robot's own."""
    path = _own_repertoire(robot) if path is None else repertoire_path(path)
    repertoire = Repertoire.load(path)
    repertoire.require_fit(robot, str(path))
    _note_changes(repertoire.header.robot, robot, path)
    return repertoire


def load_steps(robot: Robot, path: str | Path | None = None) -> Repertoire:
    """The (x, y) repertoire in `path`, else the robot's own."""
    if path is None and robot.settings.steps is None:
        raise BadInput(
            f"{robot.name} has no steps of its own. Make them with"
            " `gaitkeeper repertoire build ROBOT --descriptor xy --evaluations 20000 --out steps.npz`,"
            " and pass that file."
        )
    if path is None or _is_built_in(path):
        owner = robot if path is None else load_robot(path)
        path = owner.path.parent / owner.settings.steps if owner.settings.steps else path
    return load_repertoire(robot, path)


def repertoire_path(name: str | Path) -> Path:
    """A built-in robot's name stands for its shipped repertoire."""
    return _own_repertoire(load_robot(name)) if _is_built_in(name) else Path(name)


def _is_built_in(name: str | Path) -> bool:
    return isinstance(name, str) and name.lower() in built_in_robots()


def _own_repertoire(robot: Robot) -> Path:
    if robot.settings.repertoire is None:
        raise BadInput(
            f"{robot.name} has no repertoire of its own. Make one with"
            " `gaitkeeper repertoire build ROBOT --evaluations 20000 --out map.npz`, and pass that file."
        )
    return robot.path.parent / robot.settings.repertoire


def _note_changes(made_for: Identity, robot: Robot, path: str | Path) -> None:
    if made_for.build != robot.identity.build:
        _log.warning(
            "%s is out of date: %s's sizes, masses, servos or limits have changed. Make it again for best results.",
            os.path.normpath(path),
            robot.name,
        )
