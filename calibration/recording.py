"""Motions that reveal a servo's model, each written to a log of its own."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from calibration.solo import glide, move_alone
from firmware_bridge.errors import RunFailed
from firmware_bridge.units import Floats
from robot_runtime.control.rig import Rig
from robot_runtime.core.limits import RAMP_SPEED
from robot_runtime.description.robot import Robot
from robot_runtime.logs.files import OneFile
from robot_runtime.logs.writer import LogWriter

PHASE = "excite"
SECONDS = 8.0
REACH, MAX_SWING = 0.8, 0.9  # share of the joint's range; rad
MOTIONS = ("slow", "sines", "chirp", "steps")


def usual_joints(robot: Robot) -> list[int]:
    """The first leg, and one joint for each model that it lacks."""
    joints = list(next(iter(robot.legs.values()), ()))[:3]
    for number, servo in enumerate(robot.servos):
        if servo.model.name not in {robot.servos[joint].model.name for joint in joints}:
            joints.append(number)
    return joints


def log_path(folder: Path, robot: Robot, joint: int, motion: str) -> Path:
    return folder / f"{joint:02}_{re.sub(r'[^A-Za-z0-9_]+', '_', robot.joints[joint])}_{motion}.mcap"


def record(rig: Rig, folder: Path, jobs: Sequence[tuple[int, str]], backend: str) -> Iterator[Path]:
    """A log gets its name only once its motion is complete."""
    robot = rig.robot
    rig.stand()
    for joint, motion in jobs:
        angles, path = _angles(robot, joint, motion), log_path(folder, robot, joint, motion)
        draft, home = path.with_suffix(".part"), robot.stand[joint]
        approach = [*glide(rig, [home, angles[0]], RAMP_SPEED), *angles[:1].repeat(robot.ticks(0.4))]
        list(move_alone(rig, robot.stand, joint, approach, "stand"))
        ticks = []
        for tick, observation in move_alone(rig, robot.stand, joint, angles, PHASE):
            ticks.append(tick)
            if fault := next((event for event in observation.events if event.fault), None):
                raise RunFailed(f"Stopped, because {fault.message}. Is the robot on its stand, with its legs free?")
        list(move_alone(rig, robot.stand, joint, glide(rig, [angles[-1], home], RAMP_SPEED), "stand"))
        with closing(LogWriter(OneFile(draft, force=True), robot, backend, lossless=True)) as writer:
            for tick in ticks:
                writer(tick)
        if writer.trouble:
            raise RunFailed(f"Cannot write {path}: {writer.trouble}. Free some space, and run this again.")
        yield draft.replace(path)


def _angles(robot: Robot, joint: int, motion: str) -> Floats:
    t = np.arange(robot.ticks(SECONDS)) * robot.period
    shape = {
        "slow": np.sin(2 * np.pi * t / SECONDS),
        "sines": 0.6 * np.sin(2.1 * t) + 0.4 * np.sin(6.3 * t),
        "chirp": np.sin(0.7 * t**2) * np.minimum(1, 3 / np.maximum(t, 1)),
        "steps": np.random.default_rng(joint).uniform(-1, 1, 16)[(2 * t).astype(int)] * (t > 0.4),
    }[motion]
    stand = robot.stand[joint]
    low, high = (
        max(REACH * (robot.lower[joint] - stand), -MAX_SWING),
        min(REACH * (robot.upper[joint] - stand), MAX_SWING),
    )
    return stand + np.interp(shape, (-1, 1), (low, high))
