"""The damages that a walk's readings give reason to suspect."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from firmware_bridge.backend import LOST_AFTER_TICKS
from firmware_bridge.damage import Damage
from robot_runtime.core.trajectory import Trajectory

STILL = 0.03  # rad: a joint that moves less has not moved, given its backlash and its encoder
ASTRAY = 0.08  # rad: a joint that is further from its goal is not merely lagging
SHARES = {"shorten": (0.35, 0.5, 0.65, 0.8), "weaken": (0.2, 0.4, 0.6, 0.8), "friction": (0.2, 0.4, 0.6)}


def explanations_of_silence(walk: Trajectory) -> Iterator[list[Damage]]:
    """A servo that does not answer has gone, or is limp, or still holds. The likeliest comes first."""
    robot, silent = walk.robot, np.isfinite(walk.angles[-LOST_AFTER_TICKS:]).sum(axis=0) == 0
    for leg, joints in robot.legs.items():
        if silent[list(joints)].all():
            silent[list(joints)] = False
            yield [Damage("remove", leg), Damage("unpower", leg), Damage("lock", leg, float(robot.stand[joints[0]]))]
    for joint in np.flatnonzero(silent):
        name = robot.joints[joint]
        outermost = silent[np.array(robot.body.parents) == joint + 1].all()
        yield [
            Damage("unpower", name),
            Damage("lock", name, robot.stand[joint]),
            *[Damage("remove", name)] * int(outermost),
        ]


def jams(walk: Trajectory) -> Iterator[Damage]:
    """Joints that kept perfectly still while their goals moved."""
    for name, angles, goals in zip(walk.robot.joints, walk.angles.T, walk.goals.T, strict=True):
        known = np.isfinite(angles)
        if known.mean() > 0.5 and np.ptp(angles[known]) < STILL and np.ptp(goals[known]) > 3 * ASTRAY:
            yield Damage("lock", name, _whole_degrees(np.median(angles[known])))


def suspects(walk: Trajectory) -> Iterator[Damage]:
    """Jams and offsets are read off the encoders. Other damage is tried in a few sizes."""
    robot, settled = walk.robot, walk.after(len(walk) // 4)
    answering = np.isfinite(settled.angles).sum(axis=0) > 0
    for joint in np.flatnonzero(answering):
        known = np.isfinite(settled.angles[:, joint])
        name, angles = robot.joints[joint], settled.angles[known, joint]
        errors = angles - settled.goals[known, joint]
        if angles.std() < STILL and np.abs(errors).max() > STILL:
            yield Damage("lock", name, _whole_degrees(np.median(angles)))
        if abs(offset := float(np.median(errors[-len(errors) // 3 :] if robot.mounted else errors))) > ASTRAY:
            yield Damage("offset", name, _whole_degrees(offset))
        if np.mean(errors**2) > ASTRAY**2:
            yield Damage("unpower", name)
    if answering.any() and abs(offset := float(np.nanmedian(walk.angles - walk.goals))) > STILL:
        yield Damage("offset", "all", _whole_degrees(offset))
    if robot.mounted:
        return
    yield Damage("weaken", "all", 0.6)
    yield Damage("payload", "body", round(robot.body.mass / 3, 2))
    yield Damage("friction", "ground", 0.4)
    for leg, joints in robot.legs.items():
        if answering[list(joints)].any():
            yield from (Damage("unpower", leg), Damage("weaken", leg, 0.4))
            yield from (Damage("shorten", leg, share) for share in (0.5, 0.8))


def resized(damage: Damage) -> list[Damage]:
    """The sizes in which a damage that tells is then tried, the worst first."""
    if damage.kind == "payload":
        return [replace(damage, value=round(damage.value * factor, 2)) for factor in (1.6, 1, 0.5)]
    return [replace(damage, value=share) for share in SHARES.get(damage.kind, (damage.value,))]


def _whole_degrees(angle: float) -> float:
    return math.radians(round(math.degrees(angle)))
