"""How to reach one robot: the settings that a `--profile` file or options give."""

import hashlib
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from platformdirs import user_state_dir

from gaitkeeper.options import RigOptions
from robot_runtime.description.calibration import Calibration
from robot_runtime.description.robot import Robot
from robot_runtime.storage.documents import ANY_CASE, Section, read_document, validate


class Profile(Section):
    format: Literal["gaitkeeper-profile/1"] = "gaitkeeper-profile/1"
    backend: Annotated[Literal["twin", "batch", "mock", "dynamixel"] | None, ANY_CASE] = None
    port: str | None = None
    calibration: Path | None = None
    pose: str | None = None
    absent: list[str] | None = None
    on_fault: Annotated[Literal["stop", "continue"] | None, ANY_CASE] = None

    @classmethod
    def merge(cls, path: Path | str | None, **options: Any) -> Self:
        """The file's settings, if there is one, under the options that were given."""
        saved = read_document(cls, Path(path), "profile", 1).model_dump() if path else {}
        if path and saved["calibration"]:
            saved["calibration"] = Path(path).parent / saved["calibration"]
        if path and str(saved["pose"]).startswith("camera:"):
            saved["pose"] = f"camera:{Path(path).parent / saved['pose'].removeprefix('camera:')}"
        if options.get("backend") not in (None, saved.get("backend")):
            # Rehearsing a real robot's profile in simulation must not touch its port.
            saved |= dict.fromkeys(("port", "pose"))
        return validate(cls, saved | {key: value for key, value in options.items() if value}, Path(path or "options"))

    @classmethod
    def of(cls, options: RigOptions) -> Self:
        given = {name: getattr(options, name) for name in cls.model_fields.keys() - {"format"}}
        return cls.merge(
            options.profile, **{name: value for name, value in given.items() if not _is_object(name, value)}
        )

    def calibrated(self, robot: Robot) -> Robot:
        """The robot with its measured ranges and fitted servos, in simulation as on the bus."""
        return Calibration.load(self.calibration, robot).applied_to(robot) if self.calibration else robot


def _is_object(name: str, value: object) -> bool:
    """A user's own back end or pose source, which no file could name."""
    return name in ("backend", "pose") and not isinstance(value, str)


def state_folder(robot: Robot, profile: Profile, root: Path | str | None = None, backend: str | None = None) -> Path:
    """Where what is learned about one robot, on one back end and with one calibration, is kept."""
    calibration = Calibration.load(profile.calibration, robot).model_dump_json() if profile.calibration else ""
    digest = hashlib.sha256((robot.identity.model_dump_json() + calibration).encode()).hexdigest()[:8]
    name = re.sub(r"[^A-Za-z0-9_]+", "_", robot.name)
    return Path(root or user_state_dir("gaitkeeper")) / f"{name}-{backend or profile.backend or 'twin'}-{digest}"
