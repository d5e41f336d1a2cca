"""Damage detection in the twin: `damage [ROBOT]`, or `healthy [ROBOT] [MINUTES]`."""

import sys
from dataclasses import replace

import numpy as np

import gaitkeeper as gk
from gaitkeeper.studies.cases import walking_cases

STRIKES_AT, AFTERWARDS = 10, 5


def alarms(walk):
    return [event for event in walk.events if event.kind == "damage_detected"]


def damage(name="hexapod", first_seed=0):
    robot = gk.load_robot(name)
    gait, delays, named = gk.load_gait(robot), {True: [], False: []}, []
    for seed, case in enumerate(walking_cases(robot), int(first_seed)):
        with gk.connect(robot, gap=seed, seed=seed) as rig:
            walk = rig.walk(gait, STRIKES_AT + AFTERWARDS, [f"{spec}@{STRIKES_AT}" for spec in case.damage])
        span, poses = robot.ticks(AFTERWARDS), [senses.pose for senses in walk.senses]
        before, after = (poses[end].travel_since(poses[end - span])[0] for end in (-1 - span, -1))
        if after > 0.7 * before:
            continue
        # The same ticks again, to a detector that is given no pose.
        blind, found = type(rig.loop.detector)(robot), []
        blind.start("gait")
        for tick in walk.ticks:
            others = tuple(event for event in tick.senses.events if event.kind not in ("damage_detected", "fall"))
            senses = replace(tick.senses, pose=None, events=others)
            found += [event.t - walk.ticks[0].senses.t for event in blind.check(senses)]
            blind.note(replace(tick, senses=senses))
        for with_pose, times in ((True, [event.t for event in alarms(walk)]), (False, found)):
            delays[with_pose].append(times[0] - STRIKES_AT if times else np.inf)
        if alarms(walk) and any("leg" in spec for spec in case.damage):
            named.append(any(f":{alarms(walk)[0].leg}" in spec for spec in case.damage))
        if not 0 <= max(delays[True][-1], delays[False][-1]) <= 3:
            print("  late:", *case.damage, delays[True][-1], delays[False][-1])
    for with_pose, times in delays.items():
        in_time = sum(0 <= time <= 3 for time in times)
        print(f"{name}, pose {with_pose}: {in_time} of {len(times)} within 3 s, median {np.median(times):.2f} s")
    print(f"{name}: the right leg in {sum(named)} of {len(named)}")


def healthy(name="hexapod", minutes=60, seed=0):
    """Walks of 10 to 90 s with the robot's own gait or a fast one of its repertoire, some with a rest between."""
    robot, rng = gk.load_robot(name), np.random.default_rng(int(seed))
    repertoire, left, count, highest = gk.load_repertoire(robot), 60 * float(minutes), 0, [0.0]
    fast = np.argsort(-repertoire.performance)[: len(repertoire) // 10]
    gaits = [gk.load_gait(robot), *(repertoire.gait(cell) for cell in rng.choice(fast, 11))]
    with gk.connect(robot, gap=int(seed), seed=int(seed)) as rig:
        rig.loop.listeners.append(lambda tick: highest.append(max(highest.pop(), rig.loop.detector.level)))
        while left > 0:
            walk = rig.walk(gaits[rng.integers(len(gaits)) * (rng.random() < 0.75)], rng.integers(10, 91))
            left, count = left - walk.seconds, count + len(alarms(walk))
            if rng.random() < 0.5:
                rig.rest()
    print(f"{name}: {count} false alarms in {minutes} minutes; suspicion reached {highest[0]:.2f} of the threshold")


if __name__ == "__main__":
    {"damage": damage, "healthy": healthy}[sys.argv[1]](*sys.argv[2:])
