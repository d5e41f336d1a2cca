"""Damage detection in the twin."""

from dataclasses import replace

import numpy as np

import gaitkeeper as gk
from gaitkeeper.studies.cases import walking_cases
from robot_runtime.core.estimator import Estimate
from robot_runtime.safety.detection import Detector

STRIKES_AT, AFTERWARDS = 10, 5


def alarms(walk):
    return [event for event in walk.events if event.kind == "damage_detected"]


def blind_alarms(robot, walk):
    """When a detector that is given no pose would have spoken, on the same ticks."""
    detector, times = Detector(robot), []
    with detector.watching("gait"):
        for tick in walk.ticks:
            others = tuple(event for event in tick.observation.events if event.kind not in ("damage_detected", "fall"))
            observation = replace(tick.observation, estimate=Estimate(), events=others)
            times += [event.t - walk.ticks[0].observation.t for event in detector.check(observation)]
            detector.note(replace(tick, observation=observation))
    return times


def struck(robot, gait, damage, seed):
    """The walk, and its travel after the damage."""
    with gk.connect(robot, gap=seed, seed=seed) as rig:
        walk = rig.walk(gait, STRIKES_AT + AFTERWARDS, [f"{spec}@{STRIKES_AT}" for spec in damage])
    return walk, complex(*(walk.path[-1] - walk.path[robot.ticks(STRIKES_AT)]))


def damaged(robot):
    gait, delays, named = gk.load_gait(robot), {"with": [], "without": []}, []
    for seed, case in enumerate(walking_cases(robot)):
        (_, unharmed), (walk, harmed) = (struck(robot, gait, damage, seed) for damage in ((), case.damage))
        if (harmed / unharmed).real <= 0.7:
            for key, times in (("with", [event.t for event in alarms(walk)]), ("without", blind_alarms(robot, walk))):
                delays[key].append(times[0] - STRIKES_AT if times else np.inf)
            if alarms(walk) and any(":leg" in spec for spec in case.damage):
                named.append(any(f":{alarms(walk)[0].leg}" in spec for spec in case.damage))
    for key, times in delays.items():
        in_time = sum(0 <= time <= 3 for time in times)
        figure = f"{in_time} of {len(times)}, median {np.median(times):.1f} s"
        yield f"{robot.name}: noticed within 3 s, {key} a pose source", figure, "95%", in_time >= 0.95 * len(times)
    yield f"{robot.name}: right leg named", f"{sum(named)} of {len(named)}"


def healthy(robot):
    rng, repertoire, left, count = np.random.default_rng(0), gk.load_repertoire(robot), 3600, 0
    fast = np.argsort(-repertoire.performance)[: len(repertoire) // 10]
    gaits = [gk.load_gait(robot), *(repertoire.gait(cell) for cell in rng.choice(fast, 11))]
    with gk.connect(robot, gap=0) as rig:
        while left > 0:
            walk = rig.walk(gaits[rng.integers(len(gaits)) * (rng.random() < 0.75)], rng.integers(10, 91))
            left, count = left - walk.seconds, count + len(alarms(walk))
            if rng.random() < 0.5:
                rig.rest()
    yield f"{robot.name}: false alarms in an hour", count, "none", count == 0


def detection():
    """Noticing damage.

    Each case of the recovery study strikes 10 s into a walk with the adaptive IMC, and counts if it costs 30 % of the
    way that the unharmed robot makes in the next 5 s. The healthy hour is walks of 10 to 90 s, with twelve gaits,
    sensor noise and rests. These cases were also used for tuning.
    """
    for name in ("hexapod", "spider"):
        yield from damaged(gk.load_robot(name))
        yield from healthy(gk.load_robot(name))
