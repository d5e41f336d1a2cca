"""Chooses the gait to keep from a learner's trials, and steers it."""

from dataclasses import dataclass

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.core.simulator import Simulator, Situation, with_and_without_wear
from robot_runtime.core.trajectory import Trajectory
from robot_runtime.diagnosis.diagnose import diagnose
from robot_runtime.gaits.gait import Gait
from robot_runtime.gaits.merit import gentleness, is_clearly_better, steerability
from robot_runtime.gaits.steering_search import QUICK, find_steering
from robot_runtime.learning.learner import Learner


@dataclass(frozen=True)
class ChoiceSettings:
    screened: int = 100  # of the fastest trials, which are simulated with wear in the gears
    fittest: int = 2  # candidates by their fitness, which favours going straight
    fastest: int = 3  # and by their speed, since steering can straighten a gait
    turning_cost: float = 2.0  # share of that speed which is discounted for each rad/s of turning
    unlike: float = 0.04  # RMS difference in parameters, below which two candidates count as one
    steerable: float = 0.15  # rad/s that the quick search must reach
    evidence_seconds: float = 4.0


SETTINGS = ChoiceSettings()


def choose_gait(
    learner: Learner, simulator: Simulator, evidence: Trajectory | None, is_simulated: bool = False
) -> tuple[int, Gait]:
    """The number of its trial, and the gait. The paper's learner keeps its fittest.

    The default one keeps the leader that makes good the most when it is steered. If its trials were only simulated,
    the gait must also work with wear in the gears. Trials on the robot itself are believed as they are.
    The gait that it started from gives way only to one that is clearly better.
    """
    situation: Situation = ()
    if evidence:
        diagnosis = diagnose(simulator, [evidence.until(learner.robot.ticks(SETTINGS.evidence_seconds))])
        situation = diagnosis.situation if diagnosis.fits else ()
    best, direction = learner.best, learner.settings.direction
    if learner.settings.learner == "default":
        kept = _share_kept_when_worn(learner, simulator, situation) if is_simulated else 1.0
        candidates = _candidates(learner, gentleness(learner.measures.load, learner.measures.tilt) * kept)
        speeds = {trial: _made_good(learner, trial, simulator, situation, is_simulated) for trial in candidates}
        best = max(speeds, key=speeds.__getitem__, default=best)
        if learner.settings.start and 0 in speeds and not is_clearly_better(speeds[best], speeds[0]):
            best = 0
    gait = find_steering(simulator, learner.gait_of(best), situation, direction)
    return best, gait.suited_to(situation) if situation else gait


def _speeds(learner: Learner) -> Floats:
    return (learner.measures.velocity * np.exp(-1j * learner.settings.direction)).real * learner.measures.feasible


def _candidates(learner: Learner, worth: Floats) -> list[int]:
    measures, feasible = learner.measures, learner.measures.feasible
    speed = _speeds(learner)
    steerable_speed = speed - np.abs(speed) * SETTINGS.turning_cost * np.abs(measures.turning)
    chosen = [0] if learner.settings.start and feasible[0] else []
    for scores, count in ((learner.fitness * worth**2, SETTINGS.fittest), (steerable_speed * worth, SETTINGS.fastest)):
        wanted = len(chosen) + count
        for trial in np.flatnonzero(feasible)[np.argsort(-scores[feasible])].tolist():
            differences = np.sqrt(np.mean(np.square(learner.tried[chosen] - learner.tried[trial]), axis=1))
            if len(chosen) < wanted and (differences > SETTINGS.unlike).all():
                chosen.append(trial)
    return chosen


def _share_kept_when_worn(learner: Learner, simulator: Simulator, situation: Situation) -> Floats:
    """The fastest gaits often work only with ideal servos. Trials that are not screened keep nothing."""
    settings, robot, speed = learner.settings, learner.robot, _speeds(learner)
    shares = np.zeros(len(speed))
    trials = np.argsort(-speed)[: SETTINGS.screened]
    worn = with_and_without_wear(robot, situation)[-1]
    walks = simulator.evaluate(settings.generator, learner.tried[trials], robot.settings.trial_seconds, worn)
    kept = (walks.velocity * np.exp(-1j * settings.direction)).real * walks.upright / np.maximum(speed[trials], 1e-6)
    shares[trials] = np.clip(np.nan_to_num(kept), 0, 1)
    return shares


def _made_good(learner: Learner, trial: int, simulator: Simulator, situation: Situation, is_simulated: bool) -> float:
    """A simulated trial is tempered by what its steering expects, so that a gait that was lucky in either loses."""
    direction = learner.settings.direction
    steering = find_steering(simulator, learner.gait_of(trial), situation, direction, QUICK).steering
    assert steering
    measured = max(_speeds(learner)[trial], 0)
    speed = np.sqrt(measured * max(steering.velocity.real, 0)) if is_simulated else measured
    gentle = gentleness(learner.measures.load, learner.measures.tilt)[trial]
    return float(speed * gentle * steerability(steering, SETTINGS.steerable))
