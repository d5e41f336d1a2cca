"""Runs MAP-Elites on all cores, with checkpoints."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from firmware_bridge.errors import BadInput, RunFailed, unknown
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.repertoire.repertoire import Header, Repertoire, Search
from robot_runtime.storage.files import check_writable
from sim_twin.building.map_elites import MapElites
from sim_twin.building.operators import OPERATORS
from sim_twin.evaluation import Evaluator, Outcomes
from sim_twin.simulation import ENGINES
from sim_twin.workers import Workers

MAX_CHUNK = 100  # gaits per job, which bounds a worker's memory
CHECKPOINT_SECONDS = 2.0
CHECKPOINT_SHARE = 0.01  # of the build's time, once writing takes long


def build_repertoire(
    robot: Robot,
    evaluations: int,
    out: Path | str,
    *,
    seed: int = 0,
    operator: str = "default",
    backend: str = "batch",
    generation_size: int = 200,
    workers: int | None = None,
    known_gaits: Sequence[Gait] = (),
    resume: bool = False,
    force: bool = False,
    on_progress: Callable[[int, Repertoire], None] | None = None,
) -> Repertoire:
    """Build a repertoire and save it as `out`. The number of workers and any interruptions do not change it."""
    out = Path(out)
    checkpoint = out.with_name(out.name + ".checkpoint")
    search = Search(seed=seed, operator=operator, backend=backend, generation_size=generation_size)
    _check(robot, evaluations, search)
    check_writable(out, force or resume)
    if checkpoint.exists() and not (force or resume):
        raise BadInput(
            f"{checkpoint} holds an unfinished build. Continue it with --resume, or start again with --force."
        )
    generator, seconds = robot.settings.generator, robot.ticks(robot.settings.trial_seconds) * robot.period
    header = Header(robot=robot.identity, generator=generator, trial_seconds=seconds)
    seeds = [gait.parameters for gait in known_gaits if gait.generator == generator]
    evaluator = Evaluator(robot, backend, generator, seconds)

    with Workers(workers) as pool:
        elites = MapElites(header, search, generator.size(robot), seeds)
        if resume and (source := next(filter(Path.exists, (checkpoint, out)), None)):
            _restore(elites, source, header, search)
        next_checkpoint = time.monotonic() + CHECKPOINT_SECONDS
        while elites.evaluations < evaluations:
            children = elites.ask()[: evaluations - elites.evaluations]
            jobs = math.ceil(len(children) / MAX_CHUNK / pool.count) * pool.count
            chunks = np.array_split(children, min(jobs, len(children)))
            elites.tell(children, Outcomes.join(list(pool.map(evaluator, chunks))))
            so_far = elites.repertoire()
            if len(so_far) and (started := time.monotonic()) > next_checkpoint:
                so_far.save(checkpoint, force=True)
                next_checkpoint = started + max(CHECKPOINT_SECONDS, (time.monotonic() - started) / CHECKPOINT_SHARE)
            if on_progress:
                on_progress(elites.evaluations, so_far)

    repertoire = elites.repertoire()
    if not len(repertoire):
        raise RunFailed(
            f"All {evaluations} gaits fell, dragged the body or struck the robot itself."
            " Give more evaluations, or lower the generator's amplitude in the robot file."
        )
    repertoire.save(out, force or resume)
    checkpoint.unlink(missing_ok=True)
    return repertoire


def _check(robot: Robot, evaluations: int, search: Search) -> None:
    if robot.mounted:
        raise BadInput(f"{robot.name} is mounted and cannot walk, so it has no map of foot contacts.")
    if evaluations < 1 or search.generation_size < 1 or search.seed < 0:
        raise BadInput("Evaluations and generation size must be at least 1, and the seed at least 0.")
    if search.operator not in OPERATORS:
        raise unknown("operator", search.operator, OPERATORS)
    if search.backend not in ENGINES:
        raise unknown("engine", search.backend, ENGINES)


def _restore(elites: MapElites, path: Path, header: Header, search: Search) -> None:
    saved = Repertoire.load(path)
    saved.header.robot.require(header.robot, str(path))
    if saved.header.search is None:
        raise BadInput(f"{path} was imported, so there is no build to resume. Choose another --out.")
    was = {**dict(saved.header.search), **dict(saved.header)}
    now = {**dict(search), **dict(header)}
    for key in now.keys() - {"search", "evaluations"}:
        if was[key] != now[key]:
            change = "the robot was different" if key == "robot" else f"{key} was {was[key]}, not {now[key]}"
            raise BadInput(f"Cannot resume {path}: {change}. Use the same settings, or start again with --force.")
    elites.restore(saved, saved.header.search.evaluations)
