"""How to reach one robot: the settings that a `--profile` file or options give."""

from pathlib import Path
from typing import Any, Literal, Self

from robot_runtime.storage.documents import Section, read_document, validate


class Profile(Section):
    format: Literal["gaitkeeper-profile/1"] = "gaitkeeper-profile/1"
    backend: Literal["twin", "batch", "mock", "dynamixel"] | None = None
    port: str | None = None
    calibration: Path | None = None
    pose: str | None = None
    absent: list[str] | None = None
    on_fault: Literal["stop", "continue"] | None = None

    @classmethod
    def merge(cls, path: Path | str | None, **options: Any) -> Self:
        """The file's settings, if there is one, under the options that were given."""
        saved = read_document(cls, Path(path), "profile", 1).model_dump() if path else {}
        if path and saved["calibration"]:
            saved["calibration"] = Path(path).parent / saved["calibration"]
        if options.get("backend") not in (None, saved.get("backend")):
            # Rehearsing a real robot's profile in simulation must not touch its port.
            saved |= dict.fromkeys(("port", "calibration", "pose"))
        return validate(cls, saved | {key: value for key, value in options.items() if value}, Path(path or "options"))
