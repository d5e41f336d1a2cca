"""Puts together a rig on real servos, with every precaution on."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import numpy as np

from firmware_bridge.damage import Damage, select_all
from firmware_bridge.dynamixel.backend import DynamixelBackend
from firmware_bridge.dynamixel.port import is_pseudo_terminal
from firmware_bridge.errors import BadInput, RunFailed, UnsafeGait
from firmware_bridge.units import Flags
from gaitkeeper.profile import Profile
from gaitkeeper.recovery import imagination_for
from robot_runtime.control.clock import Clock
from robot_runtime.control.rig import Rig
from robot_runtime.control.stance import Handling
from robot_runtime.description.calibration import Calibration
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.pose.sources import open_pose_source
from robot_runtime.pose.tape import Measure
from robot_runtime.repertoire.outcomes import Imagination

UNCHECKED_SIZE = 0.25
EMULATOR_PUT_BACK_SECONDS = 1.5
_log = logging.getLogger(__name__)


def hardware_rig(
    robot: Robot,
    settings: Profile,
    clock: Clock,
    put_back: Callable[[], None] | None,
    measure: Measure | None,
    warn: bool = True,
) -> Rig:
    if not settings.port:
        raise BadInput("Real servos need --port, such as /dev/ttyUSB0, or a --profile that names one.")
    if not settings.calibration:
        raise BadInput(
            "No calibration, no walking. Make one with `gaitkeeper bench zero`, and pass it as --calibration."
        )
    calibration = Calibration.load(settings.calibration, robot)
    mountings = calibration.mountings(robot, select_all(robot.servos, settings.absent or ()))
    checked = all(calibration.joints[name].confirmed for name in mountings)
    with ExitStack() as opened:
        backend = opened.enter_context(
            DynamixelBackend(robot.servos, mountings, settings.port, calibration.baud, robot.period)
        )
        if calibration.emulated and not is_pseudo_terminal(settings.port):
            raise BadInput(
                f"{settings.calibration} is the emulator's. Calibrate this robot with `gaitkeeper bench zero`."
            )
        poses = opened.enter_context(open_pose_source(settings.pose, measure)) if settings.pose else None
        handling = Handling(
            real=True,
            stop_on_fault=settings.on_fault != "continue",
            absent=settings.absent or (),
            size=1.0 if checked else UNCHECKED_SIZE,
            put_back=_wait_for_emulator if calibration.emulated else put_back or _nobody_to_ask,
            rehearse=partial(_rehearse, imagination, robot) if (imagination := imagination_for(robot)) else None,
        )
        rig = Rig(robot, backend, clock, poses, handling)
        rig.cleanup.push(opened.pop_all())
    if not checked and warn:
        _log.warning("Directions and ranges are not checked, so gaits run at a quarter size. Run `bench check`.")
    if backend.unguarded:
        _log.warning(
            "No bus watchdog in %s: if this program dies, they finish their last move and hold.",
            ", ".join(backend.unguarded),
        )
    return rig


def _rehearse(imagination: Imagination, robot: Robot, gait: Gait, missing: Flags) -> None:
    """A gait may be sound on the robot as described, or on the damaged one that it was found for."""
    supposed = tuple(
        damage
        for damage in map(Damage.parse, gait.suits or ())
        if damage.kind != "remove" or missing[damage.joints(robot.servos)].all()
    )
    walks = gait.generator, np.array([gait.parameters]), robot.trial_seconds
    if not any(imagination.evaluate(*walks, situation).sound[0] for situation in {(), supposed}):
        raise UnsafeGait(
            "In simulation this gait falls, drags the body or strikes the robot itself, so it was not started."
            " Watch it with --backend twin --gui, and choose another."
        )


def _wait_for_emulator() -> None:
    time.sleep(EMULATOR_PUT_BACK_SECONDS)


def _nobody_to_ask() -> None:
    raise RunFailed("The robot has fallen, and nobody is there to put it back. Run this from a terminal.")
