"""The experiment of van Diggelen et al. (2020): gait learning under each IMC, and then a test with noise."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.units import Floats
from gaitkeeper.connection import connect
from robot_runtime.core.trajectory import Measures
from robot_runtime.description.robot import Robot
from robot_runtime.generators.cpg import PaperCpg
from robot_runtime.imc.controller import Controller
from robot_runtime.imc.modes import make_controller
from robot_runtime.learning import checkpoint
from robot_runtime.learning.fitness import fitness
from robot_runtime.learning.learner import Learner, LearningSettings
from robot_runtime.learning.learners import make_learner
from robot_runtime.learning.trials import RigWalker, Walker, run_trials
from robot_runtime.storage.arrays import Arrays
from sim_twin.workers import Workers

NOISE = Damage.parse("noise:all=0.05")
STINT = 25  # trials between checkpoints


@dataclass(frozen=True)
class Cell:
    """All runs of one body under one IMC. They step together, as the batch of one controller."""

    robot: Robot
    settings: LearningSettings
    runs: int
    backend: str
    state: Arrays | None = None

    @property
    def trials(self) -> int:
        return self.state["end"].shape[1] if self.state else 0

    def open(self) -> tuple[list[Learner], Controller]:
        settings = self.settings
        seeded = (settings.model_copy(update={"seed": 1000 * settings.seed + run}) for run in range(self.runs))
        learners = [make_learner(self.robot, each) for each in seeded]
        imc = make_controller(settings.imc, self.robot, (self.runs,), settings.seed)
        if self.state:
            checkpoint.unpack(self.state, learners, imc)
        return learners, imc

    def walker(self, learners: list[Learner], imc: Controller, damage: Sequence[Damage] = ()) -> Walker:
        if self.backend == "twin":
            return _Twins(learners, imc, damage)
        from sim_twin.batch_walker import BatchWalker

        return BatchWalker(self.robot, self.settings, imc, self.runs, damage)


@dataclass(frozen=True)
class Findings:
    """Keyed by body and mode. `curves` hold each run's best fitness so far; `noise` what noise adds to its best."""

    curves: dict[tuple[str, str], Floats]
    noise: dict[tuple[str, str], Floats]
    seconds: float
    times_real_time: float | None


def run_study(
    bodies: Sequence[Robot],
    modes: Sequence[str],
    folder: Path,
    pool: Workers,
    on_progress: Callable[[int], None],
    *,
    runs: int,
    trials: int,
    seconds: float,
    backend: str,
    seed: int,
    resume: bool,
) -> Findings:
    started, cells = time.monotonic(), {}
    for mode in modes:
        for number, robot in enumerate(bodies):
            paper: dict[str, Any] = {"generator": PaperCpg(), "learner": "paper", "imc": mode, "seconds": seconds}
            settings = LearningSettings(robot=robot.identity, seed=seed, setting=f"{backend}, {runs} runs", **paper)
            cell, path = Cell(robot, settings, runs, backend), folder / "runs" / f"body{number}-{mode}.npz"
            if resume and path.exists():
                cell = replace(cell, state=checkpoint.load_checkpoint(path, settings, checkpoint.pack(*cell.open())))
            cells[path] = cell
    done_before = sum(min(cell.trials, trials) for cell in cells.values())
    while waiting := [path for path, cell in cells.items() if cell.trials < trials]:
        stints = [(cells[path], min(STINT, trials - cells[path].trials)) for path in waiting]
        for path, state in zip(waiting, pool.map(_learn, stints), strict=True):
            cells[path] = replace(cells[path], state=state)
            checkpoint.save_checkpoint(path, cells[path].settings, state)
            on_progress(runs * sum(min(cell.trials, trials) for cell in cells.values()))
    simulated = (len(cells) * trials - done_before) * runs * seconds
    pace = simulated / (time.monotonic() - started) if simulated else None
    keys = [(cell.robot.name, cell.settings.imc) for cell in cells.values()]
    curves, noise = zip(*pool.map(_conclude, [(cell, trials) for cell in cells.values()]), strict=True)
    return Findings(dict(zip(keys, curves, strict=True)), dict(zip(keys, noise, strict=True)), seconds, pace)


def _learn(stint: tuple[Cell, int]) -> Arrays:
    cell, count = stint
    learners, imc = cell.open()
    run_trials(learners, cell.walker(learners, imc), cell.trials + count)
    return checkpoint.pack(learners, imc)


def _conclude(job: tuple[Cell, int]) -> tuple[Floats, Floats]:
    """Each run's best gait is walked twice more, since its best trial was partly luck."""
    cell, trials = job
    scores = []
    for damage in ((), (NOISE,)):
        learners, imc = cell.open()
        gaits = np.array([learner.tried[learner.fitness[:trials].argmax()] for learner in learners])
        scores.append(fitness(cell.walker(learners, imc, damage).walk(gaits, trials).end, 0))
    return np.maximum.accumulate([learner.fitness[:trials] for learner in learners], axis=1), scores[1] - scores[0]


@dataclass(frozen=True)
class _Twins(Walker):
    """One robot at a time, each borrowing its run's share of the models."""

    learners: list[Learner]
    imc: Controller
    damage: Sequence[Damage]

    def walk(self, gaits: Floats, trial: int) -> Measures:
        measures, batch = [], self.imc.arrays()
        for run, learner in enumerate(self.learners):
            with connect(learner.robot, "twin", seed=trial) as rig:
                for item in self.damage:
                    rig.damage(item)
                own = rig.models[learner.settings.imc]
                own.restore({name: values[run] if values.ndim else values for name, values in batch.items()})
                measures.append(RigWalker(rig, learner).walk(gaits[run:], trial))
                for name, values in own.arrays().items():
                    batch[name][run if values.ndim else ...] = values
        return Measures.join(measures)
