"""Speed against the baselines."""

import json
import os
import resource
import subprocess
import sys
import time
from contextlib import ExitStack
from statistics import median

import numpy as np
import psutil

import gaitkeeper as gk
from benchmarks.common import GAITKEEPER, Missing, baseline, gaitkeeper, scratch, shared
from robot_runtime.core.trajectory import Measures
from robot_runtime.gaits.steered import SteeredGait
from robot_runtime.imc.controller import NO_IMC
from sim_twin.building import build
from sim_twin.closed_loop import BatchSimulation
from sim_twin.simulator import EngineSimulator


def seconds_per_gait(robot, evaluations, *options):
    """For 5 simulated seconds, over the whole command."""
    with scratch() as folder:
        started = time.perf_counter()
        built = gaitkeeper(
            "repertoire", "build", robot, "--evaluations", evaluations, *options, "--out", folder / "map.npz"
        )
        return (time.perf_counter() - started) / (built["simulated_seconds"] / 5)


def building():
    """Building a repertoire.

    Wall time of whole `repertoire build` commands for each 5 simulated seconds, against the CPU time of
    `plain_pybullet_hexapod.py`, which takes 0.68 of pyhexapod's. The hexapod gets 20,000 evaluations, the rest 3,000.
    """
    plain = baseline("plain_pybullet_hexapod.py")
    one, two = (seconds_per_gait("hexapod", 20_000, "--workers", workers) for workers in (1, 2))
    yield "Plain PyBullet", f"{1000 * plain:.0f} ms"
    yield "Hexapod, one worker", f"{1000 * one:.2f} ms: {plain / one:.0f} times as fast", "70 times", plain / one >= 70
    yield "Two workers over one", f"{one / two:.2f} times", "1.8 times", one / two >= 1.8
    for robot in ("snake", shared("data/bodies/spider17.yaml"), shared("data/resibots/pexod.urdf")):
        yield (
            f"`{getattr(robot, 'name', robot)}`, one worker",
            f"{1000 * seconds_per_gait(robot, 3000, '--workers', 1):.1f} ms",
        )
    robot, times = gk.load_robot("hexapod"), []
    with scratch() as folder:
        gk.build_repertoire(robot, 10, folder / "first.npz", workers=1)
        started = time.perf_counter()
        gk.build_repertoire(robot, 3000, folder / "second.npz", workers=1)
        yield "Hexapod from Python, once its imports are done", f"{(time.perf_counter() - started) / 3:.2f} ms"
    with gk.connect(robot) as rig:
        for _ in range(15):
            started = time.process_time()
            rig.trial(gk.load_gait(robot))
            times.append(time.process_time() - started)
    twin = median(times)
    yield (
        "A trial in the twin, through the loop",
        f"{1000 * twin:.0f} ms: {plain / twin:.1f} times as fast",
        "2 times",
        plain >= 2 * twin,
    )


def closed_loop():
    """The closed loop in a batch.

    CPU time for 200 hexapods to walk the tripod for 5 s in the batch engine, as the median of five rounds. In closed
    loop each robot is read, steered and limited at every tick. In open loop the goals are worked out beforehand.
    """
    robot, count, rounds = gk.load_robot("hexapod"), 200, []
    gait, simulator, batch = gk.load_gait(robot), EngineSimulator(robot), BatchSimulation(robot, count)
    for _ in range(5):
        started = time.process_time()
        simulator.evaluate(gait.generator, np.tile(gait.parameters, (count, 1)), 5)
        halfway = time.process_time()
        batch.walk(SteeredGait(robot, gait, batch=(count,)), NO_IMC, 5).measures  # noqa: B018
        rounds.append(((halfway - started) / count / 5, (time.process_time() - halfway) / count / 5))
    ahead, stepped = np.median(rounds, axis=0)
    yield "Open loop; closed loop, for each simulated second", f"{1000 * ahead:.2f}; {1000 * stepped:.2f} ms"
    yield "Closed loop over open loop", f"{stepped / ahead:.2f} times", "1.4 times", stepped <= 1.4 * ahead


def trials():
    """A learning trial.

    CPU time of a whole `learn spider` command over its 200 trials of 60 s, against `revolve2_spider.py`.
    Set REVOLVE2_PYTHON to a Python that has Revolve2.
    """
    if "REVOLVE2_PYTHON" not in os.environ:
        raise Missing("REVOLVE2_PYTHON")
    revolve = baseline("revolve2_spider.py", os.environ["REVOLVE2_PYTHON"], 1)
    yield "Revolve2", f"{revolve:.2f} s"
    for imc, goal in (("off", 40), ("adaptive", 20)):
        with scratch() as folder:
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            gaitkeeper("learn", "spider", "--trials", 200, "--imc", imc, "--out", folder / "gait.yaml")
            ours = (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / 200
        yield (
            f"`{imc}`",
            f"{1000 * ours:.0f} ms: {revolve / ours:.0f} times as fast",
            f"{goal} times",
            revolve >= goal * ours,
        )


def start_up():
    """Waiting for a command.

    Wall time, with nothing else running.
    """
    with scratch() as folder:
        for words, goal in (
            (["--help"], 0.3),
            (["bench", "check", "--help"], 0.3),
            (["demo"], 60),
            (["study", "imc", "--quick"], 90),
        ):
            started = time.perf_counter()
            subprocess.run([*GAITKEEPER, *words], cwd=folder, check=True, capture_output=True)
            seconds = time.perf_counter() - started
            yield (
                f"`{' '.join(words)}`",
                f"{seconds:.2g} s",
                f"{goal} s" if goal < 90 else "about a minute",
                seconds < goal,
            )


class Instant(EngineSimulator):
    """Makes measures up at once, so that only the coordinator's work is left to time."""

    def evaluate(self, generator, parameters, seconds, variant):
        yes = np.ones(len(parameters), bool)
        motion = parameters.mean(axis=1) + 0j, parameters[:, 0]
        return Measures(*motion, *motion, parameters[:, 3::6], *parameters[:, 1:3].T, *[yes] * 3)


def cluster():
    """Feeding a cluster.

    A real Dask scheduler and two workers on loopback, with evaluations that cost nothing and go out in jobs of 500.
    The cost is the CPU time of the command and the scheduler together. From it and one worker's real speed follows how
    many workers they can feed. Workers wait while a generation is bred, so at that number they idle half the time.
    """
    robot, marks = gk.load_robot("hexapod"), []
    simulator, gaits = EngineSimulator(robot), gk.load_repertoire(robot).parameters[::10]
    simulator.evaluate(robot.settings.generator, gaits[:1], 5)
    started = time.process_time()
    simulator.evaluate(robot.settings.generator, gaits, 5)
    work = (time.process_time() - started) / len(gaits)
    with scratch() as folder, ExitStack() as stack:

        def dask(*words):
            local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
            command = [sys.executable, "-m", "dask", *words, *local, "--scheduler-file", folder / "dask.json"]
            process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
            stack.callback(process.kill)
            return psutil.Process(process.pid)

        scheduler = dask("scheduler", "--port", "0")
        for _ in range(2):
            dask("worker", "--nthreads", "1", "--no-nanny")
        time.sleep(6)
        for name, value in (("EngineSimulator", Instant), ("MAX_JOB", 500)):
            stack.callback(setattr, build, name, getattr(build, name))
            setattr(build, name, value)
        gk.build_repertoire(
            robot,
            1_600_000,
            folder / "map.npz",
            generation_size=250_000,
            cluster=json.loads((folder / "dask.json").read_text())["address"],
            on_progress=lambda done, _: marks.append((done, time.process_time() + sum(scheduler.cpu_times()[:2]))),
        )
    cost = (marks[4][1] - marks[0][1]) / (marks[4][0] - marks[0][0])
    yield "Coordinator; worker, per evaluation", f"{1e6 * cost:.1f}; {1e6 * work:.0f} µs"
    yield "Workers fed, with generations of 250,000", f"{work / cost:.0f}", "500", work / cost >= 500
    yield (
        "40 million evaluations: on 500 workers; on 16",
        f"{40e6 * (work / 500 + cost) / 60:.0f}; {40e6 * (work / 16 + cost) / 60:.0f} minutes, by arithmetic",
    )
