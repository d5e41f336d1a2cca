"""One robot's IMC models, kept between walks and, given a folder, between programs."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

from firmware_bridge.errors import BadInput, GaitkeeperError
from robot_runtime.description.identity import Identity
from robot_runtime.description.robot import Robot
from robot_runtime.imc.controller import Controller
from robot_runtime.imc.modes import Mode, make_controller
from robot_runtime.storage.arrays import Arrays, read_arrays, shapes, write_arrays
from robot_runtime.storage.documents import Section

REMEDY = "Move it away, and the models start afresh."


class Header(Section):
    format: Literal["gaitkeeper-models/1"] = "gaitkeeper-models/1"
    robot: Identity
    mode: Mode


class Models:
    def __init__(self, robot: Robot, folder: Path | None = None, seed: int = 0) -> None:
        self._robot, self.folder, self._seed = robot, folder, seed
        self._controllers: dict[str, Controller] = {}

    def __getitem__(self, mode: str) -> Controller:
        if mode not in self._controllers:
            controller = make_controller(mode, self._robot, seed=self._seed)
            if self.folder and (path := self.folder / f"{mode}.npz").exists():
                header, saved = read_arrays(Header, path, "models", 1, REMEDY)
                header.robot.require(self._robot.identity, str(path))
                if shapes(saved) != shapes(controller.arrays()):
                    raise BadInput(f"{path} does not hold {mode} models. {REMEDY}")
                controller.restore(saved)
            self._controllers[mode] = controller
        return self._controllers[mode]

    def snapshot(self) -> dict[str, Arrays]:
        learned = {mode: controller.arrays() for mode, controller in self._controllers.items() if mode != "off"}
        return {mode: {name: values.copy() for name, values in arrays.items()} for mode, arrays in learned.items()}

    def save(self) -> None:
        self.saver()()

    def saver(self) -> Callable[[], None]:
        """A function that saves the models as they are now. Another thread can call it while the robot walks on."""
        return partial(_write, self.folder, self._robot.identity, self.snapshot()) if self.folder else lambda: None


def _write(folder: Path, robot: Identity, snapshot: dict[str, Arrays]) -> None:
    """Models can be learned again, so a full disk is no reason to fail a run."""
    try:
        for mode, arrays in snapshot.items():
            header = Header.model_validate({"robot": robot, "mode": mode})
            write_arrays(folder / f"{mode}.npz", header, arrays, force=True)
    except GaitkeeperError as error:
        logging.getLogger(__name__).warning("The IMC's models are not saved. %s", error)
