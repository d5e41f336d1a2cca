"""Damage cases drawn from a seed, so that fresh ones cost nothing."""

import json
import os
from functools import partial
from typing import NamedTuple

import numpy as np

import gaitkeeper as gk
from benchmarks.common import WORK, gaitkeeper
from gaitkeeper.studies.intervals import interval
from sim_twin.workers import Workers

# Seeds below 300 have been used for tuning. After a case has led to a change, report on another seed.
SEED = int(os.environ.get("CASES_SEED", "300"))
COUNT = int(os.environ.get("CASES_COUNT", "30"))
ROBOTS = tuple(os.environ.get("CASES_ROBOTS", "hexapod spider gecko").split())
KINDS = ("remove", "unpower", "shorten", "lock", "remove", "offset", "slip", "weaken", "payload", "friction")
TWO_AT_ONCE = 0.2


class Case(NamedTuple):
    name: str
    seed: int
    damage: tuple[str, ...]

    def open(self, **options):
        robot = gk.load_robot(self.name)
        return gk.connect(robot, "twin", gap=self.seed, seed=self.seed, worn=True, **options)

    def damaged(self):
        rig = self.open()
        for spec in self.damage:
            rig.damage(spec)
        return rig


def repertoire_of(robot):
    return gk.load_repertoire(robot, None if robot.settings.repertoire else WORK / f"{robot.name}.npz")


def draw_damage(robot, kind, rng):
    leg, joint = rng.choice(list(robot.legs)), rng.choice(robot.joints)
    degrees = round(rng.choice([-1, 1]) * rng.uniform(15, 30))
    return {
        "remove": f"remove:{leg}",
        "unpower": f"unpower:{leg}",
        "shorten": f"shorten:{leg}={rng.uniform(0.3, 0.7):.2f}",
        "weaken": f"weaken:{leg}={rng.uniform(0.15, 0.45):.2f}",
        "payload": f"payload:body={rng.uniform(0.1, 0.6) * robot.body.mass:.2f}",
        "friction": f"friction:ground={rng.uniform(0.15, 0.6):.2f}",
    }.get(kind, f"{kind}:{joint}={degrees}deg")


def draw_cases(name, stream):
    """Each kind in turn, and now and then a second damage that is not another lost leg."""
    robot, cases = gk.load_robot(name), []
    for number in range(COUNT):
        rng = np.random.default_rng([SEED, stream, number, *name.encode()])
        kinds = [KINDS[number % len(KINDS)], *[rng.choice(KINDS[5:])] * (rng.random() < TWO_AT_ONCE)]
        cases.append(Case(name, int(rng.integers(10**6)), tuple(draw_damage(robot, kind, rng) for kind in kinds)))
    return cases


def _remembered(measure, case):
    path = WORK / measure.__name__ / f"{case.name}-{case.seed}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"damage": case.damage, **measure(case)}))
    return json.loads(path.read_text())


def each_case(measure, stream):
    """Each robot's results. They are kept, so that an interrupted suite resumes."""
    if "gecko" in ROBOTS and not (WORK / "gecko.npz").exists():
        gaitkeeper("repertoire", "build", "gecko", "--evaluations", 40_000, "--out", WORK / "gecko.npz", "--resume")
    cases = [case for together in zip(*(draw_cases(name, stream) for name in ROBOTS), strict=True) for case in together]
    with Workers() as pool:
        results = list(pool.map(partial(_remembered, measure), cases))
    return {name: results[number :: len(ROBOTS)] for number, name in enumerate(ROBOTS)}


def median_with_interval(values, digits=3):
    return "{:.{d}f} ({:.{d}f} to {:.{d}f})".format(np.median(values), *interval(values), d=digits)
