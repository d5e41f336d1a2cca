"""MAP-Elites on a pyribs archive, as ask and tell."""

import gc
import math
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache, cached_property
from typing import Any

import numpy as np

from firmware_bridge.units import Flags, Floats
from robot_runtime.core.trajectory import Measures
from robot_runtime.description.robot import Robot
from robot_runtime.repertoire.maps import Map
from robot_runtime.repertoire.operators import OPERATORS
from robot_runtime.repertoire.repertoire import BuildSettings, Header, Repertoire, widen


@cache
def import_archives() -> Any:
    """It takes seconds, so it waits until the workers have something to do. Collecting garbage would add a fifth."""
    with ExitStack() as stack:
        if gc.isenabled():
            gc.disable()
            stack.callback(gc.enable)
        from ribs import archives

        # This marks the new objects as long-lived, which spares them three scans once collecting resumes.
        gc.freeze()
        gc.unfreeze()
    return archives


class MapElites:
    """Its whole state is the repertoire so far, so any saved one resumes to the same result."""

    def __init__(
        self, robot: Robot, kind: Map, header: Header, search: BuildSettings, known_gaits: Sequence[list[float]] = ()
    ) -> None:
        self._robot, self._kind, self._header, self._search = robot, kind, header, search
        self._known_gaits = known_gaits
        self.evaluations = 0
        no_gaits, no_cells = np.zeros((0, header.generator.size(robot))), np.zeros((0, len(kind.cells)))
        self.repertoire = Repertoire(header, no_gaits, no_cells, *np.zeros((3, 0)))
        self._to_beat = np.full(math.prod(kind.cells), -np.inf)

    @cached_property
    def _archive(self) -> Any:
        return import_archives().GridArchive(
            solution_dim=self._header.generator.size(self._robot),
            dims=self._kind.cells,
            ranges=[self._kind.span] * len(self._kind.cells),
            extra_fields={"loads": ((), float), "turns": ((), float)},
        )

    def restore(self, saved: Repertoire, evaluations: int) -> None:
        self._archive.add(saved.parameters, saved.performance, saved.descriptors, loads=saved.loads, turns=saved.turns)
        self.evaluations = evaluations
        self._refresh()

    def ask(self) -> Floats:
        elites, search = self.repertoire, self._search
        rng = np.random.default_rng([search.seed, self.evaluations])
        appeal = self._kind.appeal(elites.descriptors, elites.performance)
        vary = OPERATORS[search.operator]
        children = vary(self._robot, self._header.generator, elites.parameters, appeal, search.generation_size, rng)
        if self.evaluations == 0:
            children = np.vstack([*self._known_gaits, children])[: len(children)]
        return widen(children)

    def mirror_images(self, parameters: Floats) -> Floats:
        """On a symmetric robot, each is as good as its original, and belongs in the opposite cell."""
        images = self._header.generator.mirror_images(self._robot, parameters)
        return parameters[:0] if images is None else widen(images)

    def would_enter(self, parameters: Floats, measures: Measures) -> Flags:
        """Which gaits beat their cell's elite, and every other gait here that falls into that cell."""
        performance = np.where(measures.feasible, self._kind.performance(parameters, measures), -np.inf)
        cells = self._archive.index_of(widen(np.nan_to_num(self._kind.descriptors(measures))))
        to_beat = self._to_beat.copy()
        np.maximum.at(to_beat, cells, performance)
        return (performance >= to_beat[cells]) & (widen(performance) > self._to_beat[cells])

    def tell(self, parameters: Floats, runs: Sequence[Measures], evaluations: int) -> Floats:
        """Returns the gaits that enter the map.

        A gait's cell is that of its first run. It must be feasible in all, and gets their mean performance.
        """
        kept, entered = np.all([run.feasible for run in runs], axis=0), parameters[:0]
        if kept.any():
            performance = np.mean([self._kind.performance(parameters, run) for run in runs], axis=0)
            values = parameters, performance, self._kind.descriptors(runs[0]), runs[0].load, np.nan_to_num(runs[0].turn)
            *placed, loads, turns = (widen(column[kept]) for column in values)
            entered = parameters[kept][self._archive.add(*placed, loads=loads, turns=turns)["status"] > 0]
        self.evaluations += evaluations
        self._refresh()
        return entered

    def _refresh(self) -> None:
        elites = self._archive.data()
        order = np.argsort(elites["index"])
        search = self._search.model_copy(update={"evaluations": self.evaluations})
        columns = (elites[name][order] for name in ("solution", "measures", "objective", "loads", "turns"))
        self.repertoire = Repertoire(self._header.model_copy(update={"search": search}), *columns)
        self._to_beat[elites["index"]] = elites["objective"]
