"""What the daemon keeps across restarts. A thread writes it, so the disk never holds up a tick."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from firmware_bridge.errors import GaitkeeperError
from robot_runtime.description.identity import Identity
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.recovery.search import Proposal, TrialResult
from robot_runtime.storage.documents import Section, read_document, write_yaml

OWN = "own"


class SavedTrial(Section):
    gait: Gait
    score: float
    expected: float | None = None
    cell: int | None = None
    descriptor: list[float] | None = None
    is_probe: bool = False

    @classmethod
    def of(cls, result: TrialResult) -> "SavedTrial":
        descriptor = None if result.proposal.descriptor is None else result.proposal.descriptor.tolist()
        return cls.model_validate(vars(result.proposal) | {"descriptor": descriptor, "score": result.score})

    def result(self) -> TrialResult:
        descriptor = None if self.descriptor is None else np.array(self.descriptor)
        return TrialResult(Proposal(self.gait, self.expected, self.cell, descriptor, self.is_probe), self.score)


class Saved(Section):
    """`healthy_gait` is set while the robot is damaged. `trials` are those of a recovery that has not finished."""

    format: Literal["gaitkeeper-daemon/1"] = "gaitkeeper-daemon/1"
    robot: Identity
    gait: str = OWN
    healthy_gait: str | None = None
    gaits: dict[str, Gait] = Field(default_factory=dict)
    absent: list[str] = Field(default_factory=list)
    trials: list[SavedTrial] = Field(default_factory=list)


class Memory:
    def __init__(self, folder: Path, robot: Robot) -> None:
        self.folder, self._path = folder, folder / "daemon.yaml"
        self.saved = (
            read_document(Saved, self._path, "daemon", 1) if self._path.exists() else Saved(robot=robot.identity)
        )
        self.saved.robot.require(robot.identity, str(self._path))
        self.trouble: str | None = None
        self._waiting: dict[str, Callable[[], None]] = {}
        self._wake, self._closing = threading.Event(), False
        self._thread = threading.Thread(target=self._write, daemon=True)
        self._thread.start()

    @property
    def models_folder(self) -> Path:
        """The healthy robot's models are left alone while it is damaged."""
        return self.folder / "damaged" if self.saved.healthy_gait else self.folder

    def change(self, **changes: Any) -> None:
        self.saved = saved = self.saved.model_copy(update=changes)
        self.later("state", lambda: write_yaml(self._path, saved, force=True))

    def later(self, what: str, write: Callable[[], None]) -> None:
        """Of several writes of one thing, only the last need happen."""
        self._waiting[what] = write
        self._wake.set()

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join(5)

    def _write(self) -> None:
        while self._waiting or not self._closing:
            self._wake.wait(5)
            self._wake.clear()
            for what in list(self._waiting):
                write = self._waiting.pop(what)
                try:
                    write()
                    self.trouble = None
                except GaitkeeperError as error:
                    if not self.trouble:
                        logging.getLogger(__name__).warning("%s", error)
                    self.trouble = str(error)
                    if not self._closing:
                        self._waiting.setdefault(what, write)
