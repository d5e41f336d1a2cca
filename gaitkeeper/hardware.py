"""Opens real servos and what measures their robot, with every precaution on."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from firmware_bridge.backend import Backend
from firmware_bridge.damage import select_all
from firmware_bridge.errors import BadInput, RunFailed
from gaitkeeper.options import RigOptions
from gaitkeeper.profile import Profile
from robot_runtime.control.session import Handling
from robot_runtime.description.calibration import Calibration
from robot_runtime.description.robot import Robot
from robot_runtime.pose.source import PoseSource
from robot_runtime.pose.sources import open_pose_source

UNCHECKED_SIZE = 0.25  # of every gait, so that a reversed joint cannot do harm
EMULATOR_PUT_BACK_SECONDS = 1.5
_log = logging.getLogger(__name__)


def real_handling(handling: Handling, put_back: Callable[[], None] | None) -> Handling:
    return replace(handling, real=True, put_back=put_back or _nobody_to_ask)


def open_dynamixel(
    robot: Robot, profile: Profile, handling: Handling, options: RigOptions, opened: ExitStack
) -> tuple[Backend, Handling]:
    """The bus, and the handling that its calibration calls for."""
    from firmware_bridge.dynamixel.backend import DynamixelBackend
    from firmware_bridge.dynamixel.port import is_pseudo_terminal

    if not profile.port:
        raise BadInput("Real servos need --port, such as /dev/ttyUSB0, or a --profile that names one.")
    if not profile.calibration:
        raise BadInput(
            "No calibration, no walking. Make one with `gaitkeeper bench zero`, and pass it as --calibration."
        )
    calibration = Calibration.load(profile.calibration, robot)
    mountings = calibration.mountings(robot, select_all(robot.servos, handling.absent))
    backend = opened.enter_context(
        DynamixelBackend(robot.servos, mountings, profile.port, calibration.baud, robot.period)
    )
    if calibration.emulated and not is_pseudo_terminal(profile.port):
        raise BadInput(f"{profile.calibration} is the emulator's. Calibrate this robot with `gaitkeeper bench zero`.")
    if calibration.emulated and not options.is_attended:
        handling = replace(handling, put_back=_wait_for_emulator)
    if not all(calibration.joints[name].confirmed for name in mountings):
        handling = replace(handling, size=UNCHECKED_SIZE)
        if not options.is_at_bench:
            _log.warning("Directions and ranges are not checked, so gaits run at a quarter size. Run `bench check`.")
    if backend.unguarded:
        _log.warning(
            "No bus watchdog in %s: if this program dies, they finish their last move and hold.",
            ", ".join(backend.unguarded),
        )
    return backend, handling


def open_poses(profile: Profile, options: RigOptions, opened: ExitStack) -> PoseSource | None:
    if options.pose is not None and not isinstance(options.pose, str):
        return options.pose
    return (
        opened.enter_context(open_pose_source(profile.pose, options.measure))
        if profile.pose not in (None, "none")
        else None
    )


def _wait_for_emulator() -> None:
    time.sleep(EMULATOR_PUT_BACK_SECONDS)


def _nobody_to_ask() -> None:
    raise RunFailed("The robot has fallen, and nobody is there to put it back. Run this from a terminal.")
