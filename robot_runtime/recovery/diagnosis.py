"""Finds a supposed damage under which the simulated robot feels what the real one felt."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from firmware_bridge.backend import LOST_AFTER_TICKS
from firmware_bridge.damage import Damage
from firmware_bridge.units import Floats
from robot_runtime.description.robot import Robot
from robot_runtime.repertoire.outcomes import Felt, Imagination, Situation

MAX_DAMAGES = 4  # beside servos that have gone
FINALISTS = 12  # suspects that stay under suspicion after a round
EVIDENCE = 3.5  # by how much a further damage must lower the mismatch
WHOLE_ROBOT = 0.3  # more for each joint, for damage that touches them all and so can soak up any gap
# Differences that two honest engines show: in a joint's angle, and in each channel of `Pose.motion`.
ANGLE_SLACK, MOTION_SLACK = 0.008, np.array([0.003, 0.003, 0.01, 0.01, 0.01])
STRAYING = 4.0
POOR_FIT = 0.08  # rad RMS in the median joint
STILL, ASTRAY = 0.03, 0.08  # rad


@dataclass(frozen=True)
class Diagnosis:
    """It need not be the truth. It is only a robot on which gaits should work as they do on this one."""

    situation: Situation
    fits: bool

    def __str__(self) -> str:
        return (", ".join(map(str, self.situation)) or "no damage") if self.fits else "nothing that can be imagined"


def diagnose(robot: Robot, imagination: Imagination, walks: Sequence[Felt], deadline: float = np.inf) -> Diagnosis:
    """`deadline` is in this process's CPU seconds."""

    @cache
    def mismatch(situation: Situation) -> float:
        if time.process_time() > deadline and situation:
            return np.inf
        sweeping = sum(damage.target in ("all", "body", "ground") for damage in situation)
        each = [_mismatch(walk, imagination.replay(walk.goals, situation)) for walk in walks]
        return float(np.mean(each)) + sweeping * WHOLE_ROBOT * len(robot.servos)

    felt, jams = walks[-1], {jam.target: jam for walk in walks for jam in _jams(robot, walk)}
    certain = [*([jam] for jam in jams.values()), *_explanations_of_silence(robot, felt)]
    suspects = list(_suspects(robot, felt))
    likeliest = tuple(explanations[0] for explanations in certain)
    situation = _with_telling_damage(robot, likeliest, suspects, mismatch)
    # Only now are the less likely explanations heard, or they would soak up damage that lies elsewhere.
    for number, explanations in enumerate(certain):
        rivals = [(*situation[:number], each, *situation[number + 1 :]) for each in explanations]
        situation = min(rivals, key=lambda rival: mismatch(rival) + EVIDENCE / 2 * (rival is not rivals[0]))
    if situation[: len(certain)] != likeliest:
        situation = min(
            _with_telling_damage(robot, situation[: len(certain)], suspects, mismatch), situation, key=mismatch
        )
    errors = _mean_squares(felt.angles - imagination.replay(felt.goals, situation).angles)
    return Diagnosis(situation, bool(errors.any() and np.median(errors[errors > 0]) < POOR_FIT**2))


def _with_telling_damage(
    robot: Robot, situation: Situation, suspects: Sequence[Damage], mismatch: Callable[[Situation], float]
) -> Situation:
    """Adds the suspect that tells most, for as long as one tells."""
    least = mismatch(situation)
    for _ in range(MAX_DAMAGES):
        taken = {(damage.kind, damage.target) for damage in situation}
        # A limp leg flops about by chance, and any further damage to it would only be fitted to that chance.
        limp = {name for servo in robot.servos if ("unpower", servo.leg) in taken for name in (servo.leg, servo.joint)}
        fresh = [
            each
            for each in suspects
            if each.target not in limp and not {(each.kind, each.target), ("lock", each.target)} & taken
        ]
        ranked = sorted((mismatch((*situation, damage)), number) for number, damage in enumerate(fresh))
        if not ranked or ranked[0][0] > least - EVIDENCE:
            break
        least, situation = ranked[0][0], (*situation, fresh[ranked[0][1]])
        suspects = [fresh[number] for _, number in ranked[1:FINALISTS]]
    return situation


def _mean_squares(errors: Floats) -> Floats:
    """By column, over what is known. Zero where nothing is."""
    return np.nansum(errors**2, axis=0) / np.maximum(np.isfinite(errors).sum(axis=0), 1)


def _mismatch(felt: Felt, imagined: Felt) -> float:
    """A sum of logarithms, so that one channel that nothing explains does not drown the rest."""
    total = np.log1p(_mean_squares(felt.angles - imagined.angles) / ANGLE_SLACK**2).sum()
    # A limp joint flops about differently each time, but always strays as far from its goal.
    strays = [np.sqrt(_mean_squares(walk.angles - felt.goals)) + STILL for walk in (felt, imagined)]
    known = np.isfinite(felt.angles + imagined.angles).any(axis=0)
    total += STRAYING * np.square(np.log(strays[0] / strays[1]))[known].sum()
    if felt.poses and imagined.poses:
        motions = (poses[1:].motion_since(poses[:-1]) for poses in (felt.poses, imagined.poses))
        total += np.log1p(_mean_squares(np.subtract(*motions)) / MOTION_SLACK**2).sum()
    return float(total)


def _explanations_of_silence(robot: Robot, felt: Felt) -> Iterator[list[Damage]]:
    """A servo that does not answer has gone, or is limp, or still holds. The likeliest comes first."""
    silent = np.isfinite(felt.angles[-LOST_AFTER_TICKS:]).sum(axis=0) == 0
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


def _jams(robot: Robot, felt: Felt) -> Iterator[Damage]:
    """Joints that kept perfectly still while their goals moved."""
    for name, angles, goals in zip(robot.joints, felt.angles.T, felt.goals.T, strict=True):
        angles = angles[np.isfinite(angles)]
        if len(angles) > len(goals) / 2 and np.ptp(angles) < STILL and np.ptp(goals) > 2 * ASTRAY:
            yield Damage("lock", name, _whole_degrees(np.median(angles)))


def _suspects(robot: Robot, felt: Felt) -> Iterator[Damage]:
    """Jams and offsets are read off the encoders. Other damage is tried in a few sizes."""
    settled = slice(len(felt.goals) // 4, None)
    answering = np.isfinite(felt.angles[settled]).sum(axis=0) > 0
    for joint in np.flatnonzero(answering):
        name, angles = robot.joints[joint], felt.angles[settled, joint]
        errors = angles - felt.goals[settled, joint]
        if np.nanstd(angles) < STILL and np.nanmax(np.abs(errors)) > STILL:
            yield Damage("lock", name, _whole_degrees(np.nanmedian(angles)))
        if abs(offset := float(np.nanmedian(errors[-len(errors) // 3 :] if robot.mounted else errors))) > ASTRAY:
            yield Damage("offset", name, _whole_degrees(offset))
        if np.nanmean(errors**2) > ASTRAY**2:
            yield Damage("unpower", name)
    if answering.any() and abs(offset := float(np.nanmedian(felt.angles - felt.goals))) > STILL:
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


def _whole_degrees(angle: float) -> float:
    return math.radians(round(math.degrees(angle)))
