"""Where a log goes: one file, or a folder of them under a cap."""

import math
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Protocol

from firmware_bridge.errors import RunFailed
from robot_runtime.storage.files import check_writable

FILES_KEPT = 20


class LogFiles(Protocol):
    """A file is full at `max_bytes`."""

    max_bytes: float

    def next(self) -> BinaryIO | None:
        """A new file, or None if there is to be no other."""


class OneFile:
    max_bytes = math.inf

    def __init__(self, path: Path, force: bool = False) -> None:
        check_writable(path, force)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._stream: BinaryIO | None = path.open("wb")
        except OSError as error:
            raise RunFailed(f"Cannot write {path}: {error.strerror}. Choose another place.") from None

    def next(self) -> BinaryIO | None:
        stream, self._stream = self._stream, None
        return stream


class Rotation:
    """Numbered files. The oldest go when the folder would pass `cap` bytes."""

    def __init__(self, folder: Path, cap: float) -> None:
        self._folder, self._cap, self.max_bytes = folder, cap, cap / FILES_KEPT

    def next(self) -> BinaryIO:
        self._folder.mkdir(parents=True, exist_ok=True)
        paths = sorted(self._folder.glob("gaitkeeper-" + "[0-9]" * 8 + ".mcap"))
        number = int(paths[-1].stem[-8:]) + 1 if paths else 1
        total = 2 * self.max_bytes
        for path in reversed(paths):
            with suppress(FileNotFoundError):
                size = path.stat().st_size
                if (total := total + size) > self._cap or size == 0:
                    path.unlink()
        return (self._folder / f"gaitkeeper-{number:08}.mcap").open("xb")
