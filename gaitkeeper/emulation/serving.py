"""Runs an emulator in a folder that holds its port, operator channel, calibration and profile."""

import os
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from firmware_bridge.errors import BadInput, RunFailed
from gaitkeeper.emulation import channel
from gaitkeeper.emulation.operator import Operator
from gaitkeeper.emulation.stage import Stage
from robot_runtime.description.robot import Robot
from robot_runtime.safety.signals import interruptible
from robot_runtime.storage.documents import write_yaml
from robot_runtime.storage.files import check_outputs

HIGHEST_PRIORITY = -20


def emulate(
    robot: Robot, folder: Path | None, force: bool, on_ready: Callable[[dict[str, Any]], None], **settings: Any
) -> None:
    """Serve until interrupted. The files go when the emulator does, since they describe nothing else."""
    with ExitStack() as stack:
        stack.enter_context(interruptible())
        folder = (folder or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gaitkeeper-")))).absolute()
        port, calibration, profile = folder / "port", folder / "emulator-calibration.yaml", folder / "profile.yaml"
        _claim(folder, port, [calibration, profile], force)
        stage = stack.enter_context(closing(Stage(robot, port, **settings)))
        for path in (calibration, profile, folder / channel.NAME):
            stack.callback(path.unlink, missing_ok=True)
        if stage.is_calibrated:
            stage.calibration().save(calibration, force)
        write_yaml(profile, stage.profile(Path(calibration.name) if stage.is_calibrated else None), force)
        answer = stack.enter_context(channel.listening(folder, Operator(stage)))
        paths = {"port": port, "profile": profile, "folder": folder} | (
            {"calibration": calibration} if stage.is_calibrated else {}
        )
        on_ready({key: str(path) for key, path in paths.items()} | {"pose": stage.pose, "baud": stage.baud})

        def between_slices() -> None:
            stage.attend()
            answer()

        with suppress(PermissionError):  # real servos never wait for a CPU, and late replies look like a dead bus
            os.setpriority(os.PRIO_PROCESS, 0, HIGHEST_PRIORITY)
        stage.emulator.serve(lambda: True, between_slices)


def _claim(folder: Path, port: Path, files: list[Path], force: bool) -> None:
    try:
        channel.operate(folder, ["status"])
    except RunFailed:
        check_outputs(files, force)
    else:
        raise BadInput(f"An emulator is already running in {folder}. Stop it, or choose another folder.")
    for leftover in (port, folder / channel.NAME):
        if leftover.is_symlink() or leftover.is_socket():
            leftover.unlink()
        elif leftover.exists():
            raise BadInput(f"{leftover} is in the way. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
