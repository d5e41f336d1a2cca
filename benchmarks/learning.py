"""The IMC and the learners."""

from statistics import median

import numpy as np

import gaitkeeper as gk
from benchmarks.common import BODIES, WORK, shared
from robot_runtime.learning.fitness import fitness
from sim_twin.workers import Workers

DAMAGES = ("offset:all=7deg", "weaken:all=0.3")
SEEDS = range(5)


def walk(robot, gait, imc, damage=(), engine="twin", seconds=60):
    with gk.connect(robot, engine, imc=imc) as rig:
        return rig.walk(gait, seconds, damage, hold=False)


def unseen():
    return [shared(f"data/bodies/{name}.yaml") for name in ("gecko12", "spider13")]


def ratios(name):
    robot = gk.load_robot(name)
    gaits = gk.load_gait(robot, seed=10), gk.Gait.random(robot, 11)
    return {
        spec: [
            np.divide(*(walk(robot, gait, imc, spec.split()).tracking_rms for imc in ("adaptive", "off")))
            for gait in gaits
        ]
        for spec in ("", *DAMAGES, "weaken:all=0.7")
    }


def tracking():
    """Tracking error.

    `adaptive` over `off`, in the first minute in the twin, on each body's own gait and a seeded one: the five bodies,
    `gecko12` and `spider13`.
    It was tuned on the spider, the gecko, `baby_a` and the hexapod, in the batch engine.
    Its backing off from a stall was added after a run of these.
    With 30 % of their torque left the servos cannot drag these bodies' feet, whatever their goals.
    """
    with Workers() as pool:
        results = list(pool.map(ratios, [*BODIES, *unseen()]))
    for spec, goal in (("", 1.05), *((spec, 0.5) for spec in DAMAGES), ("weaken:all=0.7", None)):
        values = [ratio for result in results for ratio in result[spec]]
        figure = f"median {median(values):.2f}, worst {max(values):.2f}"
        yield f"`{spec}`" if spec else "Healthy", figure, *((f"{goal} at most", max(values) <= goal) if goal else ())
    for mode in ("vanilla", "reservoir"):
        errors = []
        for robot in map(gk.load_robot, BODIES):
            with gk.connect(robot, "batch", imc=mode) as rig:
                errors.append(
                    [rig.walk(gk.Gait.random(robot, 11), seconds, hold=False).tracking_rms for seconds in (5, 45, 10)]
                )
        first, _, last = np.mean(errors, axis=0)
        yield (
            f"`{mode}`, batch engine: first 5 s; last 10 s",
            f"{first:.3f}; {last:.3f} rad",
            "falling",
            all(row[2] < row[0] for row in errors),
        )


def learned(name, seed, learner, imc="off", trials=300, own_parameters=False):
    robot, label = gk.load_robot(name), f"{gk.load_robot(name).name}-{seed}-{learner}-{imc}-{own_parameters}"
    options = {"init": gk.Gait.random(robot, seed)} if own_parameters else {}
    return gk.learn(
        robot, WORK / "learned" / f"{label}.yaml", trials, learner=learner, imc=imc, seed=seed, resume=True, **options
    )


def losses(name):
    robot, rows = gk.load_robot(name), []
    for imc in ("off", "adaptive"):
        gait = learned(name, 0, "default", imc).best_gait()
        healthy, *harmed = (
            fitness(walk(robot, gait, imc, spec.split(), "batch").path[-1] @ [1, 1j], 0) for spec in ("", *DAMAGES)
        )
        rows.append([np.clip(1 - score / healthy, 0, 1) for score in harmed])
    return np.transpose(rows)


def robustness():
    """Fitness kept under damage.

    A gait is learned on the healthy robot with each IMC, then walked for 60 s with the damage, in the batch engine.
    The figure is the mean share of fitness lost (none to all), over the seven bodies where `off` loses 10 % or more.
    """
    with Workers() as pool:
        results = np.array(list(pool.map(losses, [*BODIES, *unseen()])))
    for label, cases in (
        *zip((f"`{spec}`" for spec in DAMAGES), results.swapaxes(0, 1), strict=True),
        ("Pooled", results.reshape(-1, 2)),
    ):
        off, adaptive = cases[cases[:, 0] >= 0.1].mean(axis=0)
        yield f"{label}: `adaptive`; `off`", f"{adaptive:.0%}; {off:.0%}", "half", adaptive <= off / 2


def contest(job):
    name, seed = job
    ours, paper, mixed = (
        learned(name, seed, "default"),
        learned(name, seed, "paper"),
        learned(name, seed, "paper", own_parameters=True),
    )
    return [np.maximum.accumulate(each.fitness) for each in (ours, paper, mixed)]


def learners():
    """Gait learning.

    300 trials of 60 s in the batch engine with no IMC, five seeds on each of the five bodies. Each body has its median
    over seeds, and the trials are medians over bodies. Fitness is the paper's, which is the square of a distance.
    The learner was tuned on the spider, the gecko, the snake and the two babies, with other trials.
    """
    with Workers() as pool:
        curves = list(pool.map(contest, [(name, seed) for name in BODIES for seed in SEEDS]))
    ours, paper, mixed = np.median(np.reshape(curves, (len(BODIES), len(SEEDS), 3, -1)), axis=1).swapaxes(0, 1)

    def trials_to_reach(rival):
        return median(1 + np.searchsorted(curve, goal[-1]) for curve, goal in zip(ours, rival, strict=True))

    for name, *ends in zip(BODIES, ours[:, -1], paper[:, -1], mixed[:, -1], strict=True):
        yield f"{name}: default; paper; paper's optimiser on our CPG", "{:.1f}; {:.1f}; {:.1f} m²".format(*ends)
    yield "Trials to the paper learner's end value", f"{trials_to_reach(paper):g}", "100", trials_to_reach(paper) <= 100
    yield (
        "Trials to that of its optimiser on our CPG",
        f"{trials_to_reach(mixed):g}",
        "150",
        trials_to_reach(mixed) <= 150,
    )
