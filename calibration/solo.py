"""Moves one joint of a robot on a stand, while the others hold still."""

from collections.abc import Iterable, Iterator

import numpy as np

from firmware_bridge.errors import RunFailed
from firmware_bridge.units import Floats
from robot_runtime.control.rig import Rig
from robot_runtime.core.events import EventKind
from robot_runtime.core.observation import Observation
from robot_runtime.core.tick import Tick


def move_alone(
    rig: Rig, pose: Floats, joint: int, angles: Iterable[float], phase: str
) -> Iterator[tuple[Tick, Observation]]:
    """Each tick, with what was sensed at its end."""
    rig.loop.resume()
    for angle in angles:
        tick = rig.loop.tick(np.where(np.arange(len(pose)) == joint, angle, pose), phase)
        observation = rig.loop.observe()
        if fault := rig.loop.halt or next(
            (event for event in observation.events if event.kind == EventKind.SERVO_LOST), None
        ):
            raise RunFailed(f"Stopped, because {fault.message}. What was finished is kept.")
        yield tick, observation


def glide(rig: Rig, stops: Iterable[float], speed: float) -> Floats:
    """An angle for each tick, passing through the stops at a steady speed."""
    places = np.array(list(stops))
    times = np.concatenate([[0], np.cumsum(np.abs(np.diff(places)))]) / speed
    return np.interp(np.arange(0, times[-1] + rig.robot.period, rig.robot.period), times, places)
