"""Finds a supposed damage under which the simulated robot senses what the real one did."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.units import Floats
from robot_runtime.core.simulator import Simulator, Situation
from robot_runtime.core.trajectory import Trajectory
from robot_runtime.description.robot import Robot
from robot_runtime.diagnosis.suspects import STILL, explanations_of_silence, jams, resized, suspects


@dataclass(frozen=True)
class DiagnosisSettings:
    seconds: float = 2.5  # of CPU time
    max_damages: int = 4  # beside servos that have gone
    finalists: int = 12  # suspects that stay under suspicion after a round
    evidence: float = 3.5  # by how much a further damage must lower the mismatch
    unlikely: float = 5.0  # by how much a less likely explanation of silence must, to win
    unlikely_share: float = 0.25  # of the mismatch, likewise: a replay that topples by chance must not bring a leg back
    tie: float = 1.0  # within which the middle size of a damage is supposed: a short leg in the air could be any length
    whole_robot: float = 0.3  # more for each joint, for damage that touches them all and so can soak up any gap
    # Differences that two honest engines show: rad in a joint's angle, and each channel of `Pose.motion_since`.
    angle_slack: float = 0.008
    motion_slack: tuple[float, ...] = (0.003, 0.003, 0.01, 0.01, 0.01)
    straying: float = 4.0  # weight of how far a joint is from its goals, beside where it is
    poor_fit: float = 0.08  # rad RMS in the median joint, beyond which the diagnosis is not believed
    poor_share: float = 0.35  # of a joint's distance from its goals is allowed on top: bold gaits replay less well
    # Servos are seldom as their data sheet says, and that must not be taken for damage.
    delays: tuple[float, ...] = (0.0, 0.015, 0.03, 0.045, 0.06, 0.08)  # s from a goal to a reading that shows it
    gear_losses: tuple[float, ...] = (0.25, 0.4, 0.55)
    worn_gears: float = 0.08  # by how much, for each joint, wear must lower the mismatch


SETTINGS = DiagnosisSettings()
Mismatch = Callable[[Situation], float]


@dataclass(frozen=True)
class Diagnosis:
    """It need not be the truth. It is only a robot on which gaits should work as they do on this one."""

    situation: Situation
    fits: bool

    def __str__(self) -> str:
        return (", ".join(map(str, self.situation)) or "no damage") if self.fits else "nothing that can be simulated"


def diagnose(simulator: Simulator, walks: Sequence[Trajectory], seconds: float = SETTINGS.seconds) -> Diagnosis:
    """From walks that each began standing, or whose first ticks are marked unknown. It takes `seconds` at most."""
    robot, latest, deadline = simulator.robot, walks[-1], time.process_time() + seconds

    def replay(walk: Trajectory, situation: Situation, delay: float) -> Trajectory:
        return simulator.play(walk.goals[None], situation, delay=delay)

    @cache
    def mismatch(delay: float, wear: Situation, damage: Situation) -> float:
        if time.process_time() > deadline and damage:
            return np.inf
        sweeping = sum(each.target in ("all", "body", "ground") for each in damage)
        doubt = (sweeping * SETTINGS.whole_robot + len(wear) * SETTINGS.worn_gears) * len(robot.servos)
        return float(np.mean([_mismatch(walk, replay(walk, (*damage, *wear), delay)) for walk in walks])) + doubt

    jammed = {jam.target: jam for walk in walks for jam in jams(walk)}
    certain = [*([jam] for jam in jammed.values()), *explanations_of_silence(latest)]
    damage = tuple(explanations[0] for explanations in certain)
    wears: list[Situation] = [(), *((Damage("wear", "all", loss),) for loss in SETTINGS.gear_losses)]
    delay = min(SETTINGS.delays, key=lambda delay: mismatch(delay, (), damage))
    wear = min(wears, key=lambda wear: mismatch(delay, wear, damage))
    delay = min(SETTINGS.delays, key=lambda delay: mismatch(delay, wear, damage)) if wear else delay
    damage = _explained(robot, certain, list(suspects(latest)), partial(mismatch, delay, wear))
    for number in range(len(certain), len(damage)):
        sizes = [(*damage[:number], each, *damage[number + 1 :]) for each in resized(damage[number])]
        least = min(mismatch(delay, wear, each) for each in sizes)
        tied = [each for each in sizes if mismatch(delay, wear, each) <= least + SETTINGS.tie]
        damage = tied[(len(tied) - 1) // 2]
    wear = min([wear, *wears], key=lambda wear: mismatch(delay, wear, damage))
    return Diagnosis((*damage, *wear), _fits(latest, replay(latest, (*damage, *wear), delay)))


def _fits(observed: Trajectory, replays: Trajectory) -> bool:
    differences = observed.angles - replays.angles[0]
    known = np.isfinite(differences).sum(axis=0) > 0
    allowed = SETTINGS.poor_fit**2 + SETTINGS.poor_share**2 * _mean_squares(observed.angles - observed.goals)
    return bool(known.any() and np.median((_mean_squares(differences) / allowed)[known]) < 1)


def _explained(robot: Robot, certain: list[list[Damage]], suspected: list[Damage], mismatch: Mismatch) -> Situation:
    """`certain` has the rival explanations of each thing that is surely wrong."""
    likeliest = tuple(explanations[0] for explanations in certain)
    situation = _with_telling_damage(robot, likeliest, suspected, mismatch)
    # Only now are the less likely explanations heard, or they would soak up damage that lies elsewhere.
    for number, explanations in enumerate(certain):
        rivals = [(*situation[:number], each, *situation[number + 1 :]) for each in explanations]
        handicap = max(SETTINGS.unlikely, SETTINGS.unlikely_share * mismatch(rivals[0]))
        situation = min(rivals, key=lambda rival: mismatch(rival) + handicap * (rival is not rivals[0]))
    if situation[: len(certain)] == likeliest:
        return situation
    return min(_with_telling_damage(robot, situation[: len(certain)], suspected, mismatch), situation, key=mismatch)


def _with_telling_damage(robot: Robot, situation: Situation, suspected: list[Damage], mismatch: Mismatch) -> Situation:
    """Adds the suspect that tells most, for as long as one tells."""
    least = mismatch(situation)
    for _ in range(SETTINGS.max_damages):
        if least < SETTINGS.evidence:  # too little is left to explain
            break
        taken = {(damage.kind, damage.target) for damage in situation}
        # A limp leg flops about by chance, and any further damage to it would only be fitted to that chance.
        limp = {name for servo in robot.servos if ("unpower", servo.leg) in taken for name in (servo.leg, servo.joint)}
        fresh = [
            each
            for each in suspected
            if each.target not in limp and not {(each.kind, each.target), ("lock", each.target)} & taken
        ]
        ranked = sorted((mismatch((*situation, damage)), number) for number, damage in enumerate(fresh))
        if not ranked or ranked[0][0] > least - SETTINGS.evidence:
            break
        least, situation = ranked[0][0], (*situation, fresh[ranked[0][1]])
        suspected = [fresh[number] for _, number in ranked[1 : SETTINGS.finalists]]
    return situation


def _mean_squares(errors: Floats) -> Floats:
    """By column, over what is known. Zero where nothing is."""
    return np.nansum(errors**2, axis=0) / np.maximum(np.isfinite(errors).sum(axis=0), 1)


def _mismatch(observed: Trajectory, replays: Trajectory) -> float:
    """A sum of logarithms, so that one channel that nothing explains does not drown the rest."""
    simulated = np.where(np.isfinite(observed.angles), replays.angles[0], np.nan)
    total = np.log1p(_mean_squares(observed.angles - simulated) / SETTINGS.angle_slack**2).sum()
    # A limp joint flops about differently each time, but always strays as far from its goal.
    strays = [np.sqrt(_mean_squares(angles - observed.goals)) + STILL for angles in (observed.angles, simulated)]
    total += SETTINGS.straying * np.square(np.log(strays[0] / strays[1]))[np.isfinite(simulated).any(axis=0)].sum()
    motions = (poses[1:].motion_since(poses[:-1]) for poses in (observed.poses, replays.poses[0]))
    return float(total + np.log1p(_mean_squares(np.subtract(*motions)) / np.square(SETTINGS.motion_slack)).sum())
