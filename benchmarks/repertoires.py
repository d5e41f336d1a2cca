"""Whether repertoires keep their promises."""

import time

import numpy as np
import psutil
from scipy.stats import spearmanr

import gaitkeeper as gk
from benchmarks.common import WORK, gaitkeeper
from firmware_bridge.simulated.backend import SimulatedBackend
from robot_runtime.core.simulator import open_loop_goals
from sim_twin.engines.batch import MAX_STEP, BatchEngine
from sim_twin.open_loop import play
from sim_twin.simulation import open_engine
from sim_twin.simulator import EngineSimulator
from sim_twin.workers import Workers

FRESH_VARIANT = 1000  # physics that no build has used


def speeds(engine, repertoire, cells):
    robot, seconds = engine.robot, repertoire.header.trial_seconds
    servos = SimulatedBackend(robot.servos, engine)
    servos.power(robot.torque_cap)
    goals = open_loop_goals(robot, repertoire.header.generator, repertoire.parameters[cells], seconds)
    return play(engine, servos, goals).measures.end.real / seconds


def fidelity():
    """What a repertoire promises.

    The shipped repertoires' speeds, for 200 elites drawn at random and for the fastest 50.
    """
    for robot in map(gk.load_robot, ("hexapod", "spider")):
        repertoire, twin = gk.load_repertoire(robot), open_engine("twin", robot)
        cells, top = (
            np.random.default_rng(0).permutation(len(repertoire))[:200],
            np.argsort(-repertoire.performance)[:50],
        )
        for label, engine in (("a fifth of the step", BatchEngine(robot, max_step=MAX_STEP / 5)), ("the twin", twin)):
            rank = spearmanr(repertoire.performance[cells], speeds(engine, repertoire, cells)).statistic
            yield f"{robot.name}: rank correlation with {label}", f"{rank:.2f}", "0.9", rank >= 0.9
        kept = np.median(speeds(twin, repertoire, top) / repertoire.performance[top])
        yield f"{robot.name}: speed that the top 50 keep in the twin", f"{kept:.0%}", "85%", kept >= 0.85


def operators():
    """MAP-Elites operators.

    QD score of the default operator at 50,000 evaluations, and of the paper's at 100,000, for three seeds.
    Every elite is walked again in physics that neither has seen, and scores nothing if it is then infeasible.
    The default was tuned with other seeds, on `baby_b`, the gecko and the hexapod. The spider saw two candidates.
    """
    for robot in map(gk.load_robot, ("hexapod", "spider")):
        scores = {"default": [], "paper": []}
        for operator, evaluations in (("default", 50_000), ("paper", 100_000)):
            for seed in (1, 2, 3):
                path = WORK / f"{robot.name}-{operator}-{seed}.npz"
                options = "--operator", operator, "--evaluations", evaluations, "--seed", seed
                gaitkeeper("repertoire", "build", robot.name, *options, "--out", path, "--resume")
                built = gk.Repertoire.load(path)
                walks = built.header.generator, built.parameters, built.header.trial_seconds
                again = EngineSimulator(robot).evaluate(*walks, variant=FRESH_VARIANT)
                scores[operator].append(np.maximum(again.end.real * again.feasible, 0).sum() / walks[2])
        figure = "; ".join(", ".join(f"{score:.3g}" for score in row) for row in scores.values())
        yield (
            f"{robot.name}: default; paper",
            figure,
            "no lower",
            np.mean(scores["default"]) >= np.mean(scores["paper"]),
        )


def long_build(descriptor):
    """For the 10,000 evaluations before the 50,000th and before the last: their cost, and the memory after them."""
    robot, windows = gk.load_robot("hexapod"), {50_000: [], 500_000: []}
    simulator, fixed = EngineSimulator(robot), np.random.default_rng(0).random((20, 36))

    def note(done, so_far):
        for end, marks in windows.items():
            if end - 10_000 < done <= end:
                paused = time.process_time()
                simulator.evaluate(so_far.header.generator, fixed, so_far.header.trial_seconds)
                marks.append((done, paused, time.process_time(), psutil.Process().memory_info().rss / 1e6))

    options = {"descriptor": descriptor, "known_gaits": [gk.load_gait(robot)], "on_progress": note}
    built = gk.build_repertoire(robot, 500_000, WORK / f"hexapod-{descriptor}.npz", workers=1, force=True, **options)
    figures = []
    for done, paused, resumed, memory in map(np.transpose, windows.values()):
        cost = (paused[1:] - resumed[:-1]).sum() / (done[-1] - done[0])
        figures.append((cost / (np.mean(resumed - paused) / len(fixed)), memory[-1]))
    return len(built), *zip(*figures, strict=True)


def long_builds():
    """A long build.

    The hexapod's two shipped repertoires: 500,000 evaluations from seed 0, each in one process. The cost of an
    evaluation is CPU time, as a multiple of that of 20 fixed gaits walked between the same generations.
    """
    with Workers() as pool:
        results = list(pool.map(long_build, ("contact", "xy")))
    for descriptor, (cells, costs, memory) in zip(("contact", "xy"), results, strict=True):
        label = f"`{descriptor}`, {cells:,} cells"
        yield f"{label}: cost at 50,000; at 500,000", "{:.2f}; {:.2f}".format(*costs), "flat", costs[1] < 1.1 * costs[0]
        yield f"{label}: memory at those", "{:.0f}; {:.0f} MB".format(*memory), "flat", memory[1] < 1.1 * memory[0]
