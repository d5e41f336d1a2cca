"""Runs MAP-Elites on all cores, with checkpoints."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from firmware_bridge.errors import BadInput, RunFailed, unknown
from firmware_bridge.units import Floats
from robot_runtime.core.trajectory import Measures
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.gait import Gait
from robot_runtime.repertoire.maps import make_map
from robot_runtime.repertoire.operators import OPERATORS
from robot_runtime.repertoire.repertoire import BuildSettings, Header, Repertoire, widen
from robot_runtime.storage.documents import require_same, validate
from robot_runtime.storage.files import check_writable
from sim_twin.building.map_elites import MapElites, import_archives
from sim_twin.simulation import ENGINES
from sim_twin.simulator import EngineSimulator
from sim_twin.workers import Workers

VARIANTS = 12  # of the physics, in which gaits are tried again before they enter the map
MAX_JOB = 2000  # gaits
CHECKPOINT_SECONDS = 2.0
CHECKPOINT_SHARE = 0.01  # of the build's time, once writing takes long


def build_repertoire(
    robot: Robot,
    evaluations: int,
    out: Path | str,
    *,
    seed: int = 0,
    descriptor: str | None = None,
    operator: str = "default",
    backend: str = "batch",
    generation_size: int = 200,
    workers: int | None = None,
    cluster: str | None = None,
    known_gaits: Sequence[Gait] = (),
    resume: bool = False,
    force: bool = False,
    on_progress: Callable[[int, Repertoire], None] | None = None,
) -> Repertoire:
    """Build a repertoire and save it as `out`. The number of workers and any interruptions do not change it."""
    out = Path(out)
    checkpoint = out.with_name(out.name + ".checkpoint")
    search = BuildSettings(seed=seed, operator=operator, backend=backend, generation_size=generation_size)
    _check(evaluations, search)
    check_writable(out, force or resume)
    if checkpoint.exists() and not (force or resume):
        raise BadInput(
            f"{checkpoint} holds an unfinished build. Continue it with --resume, or start again with --force."
        )
    descriptor = descriptor or ("xy" if robot.mounted else "contact")
    kind, generator, simulator = make_map(robot, descriptor), robot.settings.generator, EngineSimulator(robot, backend)
    about = {"robot": robot.identity, "generator": generator, "descriptor": descriptor, "trial_seconds": kind.seconds}
    header = validate(Header, about, out)
    seeds = [gait.parameters for gait in known_gaits if gait.generator == generator]

    with Workers(workers, cluster) as pool:

        def evaluate(gaits: Floats, variant: int = 0) -> Measures:
            job = partial(_walk, simulator, header, variant)
            jobs = np.array_split(gaits.astype(np.float32), min(len(gaits), max(pool.count, len(gaits) // MAX_JOB)))
            return Measures.join(list(pool.map(job, jobs, together=True, meanwhile=import_archives)))

        elites = MapElites(robot, kind, header, search, seeds)
        if resume and (source := next(filter(Path.exists, (checkpoint, out)), None)):
            _restore(elites, source, header, search)
        next_checkpoint = time.monotonic() + CHECKPOINT_SECONDS
        careful = operator == "default" and not robot.mounted and evaluations > 1
        while elites.evaluations < evaluations:
            _generation(elites, evaluate, evaluations, careful)
            if len(elites.repertoire) and (started := time.monotonic()) > next_checkpoint:
                elites.repertoire.save(checkpoint, force=True)
                next_checkpoint = started + max(CHECKPOINT_SECONDS, (time.monotonic() - started) / CHECKPOINT_SHARE)
            if on_progress:
                on_progress(elites.evaluations, elites.repertoire)
    repertoire = elites.repertoire
    if not len(repertoire):
        raise RunFailed(
            f"All {evaluations} gaits fell, dragged the body or struck the robot itself."
            " Give more evaluations, or lower the generator's amplitude in the robot file."
        )
    repertoire.save(out, force or resume)
    checkpoint.unlink(missing_ok=True)
    return repertoire


def _walk(simulator: EngineSimulator, header: Header, variant: int, gaits: np.ndarray) -> Measures:
    """Gaits travel as the file keeps them, in half the bytes."""
    return simulator.evaluate(header.generator, widen(gaits), header.trial_seconds, variant=variant)


def _generation(elites: MapElites, evaluate: Callable[..., Measures], budget: int, careful: bool) -> None:
    """When `careful`, the children are auditioned, and then the mirror images of those that entered the map."""
    children = elites.ask()[: budget - elites.evaluations]
    if careful:
        images = elites.mirror_images(_audition(elites, evaluate, children, budget))
        if len(images) and elites.evaluations < budget:
            _audition(elites, evaluate, images, budget)
    else:
        elites.tell(children, [evaluate(children)], len(children))


def _audition(elites: MapElites, evaluate: Callable[..., Measures], gaits: Floats, budget: int) -> Floats:
    """Returns the gaits that enter the map. Each first walks again in other physics, in case it was lucky."""
    left = budget - elites.evaluations
    gaits = gaits[: max(1, left // 2)]
    first = evaluate(gaits)
    rows = np.flatnonzero(elites.would_enter(gaits, first))[: left - len(gaits)]
    runs = [first[rows]]
    if len(rows):
        runs.append(evaluate(gaits[rows], 1 + np.random.default_rng(elites.evaluations).integers(VARIANTS)))
    return elites.tell(gaits[rows], runs, len(gaits) + len(rows))


def _check(evaluations: int, search: BuildSettings) -> None:
    if evaluations < 1 or search.generation_size < 1 or search.seed < 0:
        raise BadInput("Evaluations and generation size must be at least 1, and the seed at least 0.")
    if search.operator not in OPERATORS:
        raise unknown("operator", search.operator, OPERATORS)
    if search.backend not in ENGINES:
        raise unknown("engine", search.backend, ENGINES)


def _restore(elites: MapElites, path: Path, header: Header, search: BuildSettings) -> None:
    saved = Repertoire.load(path)
    saved.header.robot.require(header.robot, str(path))
    if saved.header.search is None:
        raise BadInput(f"{path} was imported, so there is no build to resume. Choose another --out.")
    now = dict(search) | dict(header)
    del now["search"], now["evaluations"]
    require_same(path, dict(saved.header.search) | dict(saved.header), now)
    elites.restore(saved, saved.header.search.evaluations)
