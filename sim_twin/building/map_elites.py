"""MAP-Elites on a pyribs archive, as ask and tell."""

from collections.abc import Sequence

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.repertoire.grid import contact_levels
from robot_runtime.repertoire.repertoire import Header, Repertoire, Search, widen
from sim_twin.building.operators import OPERATORS
from sim_twin.evaluation import Outcomes


class MapElites:
    """Its whole state is the repertoire so far, so any saved one resumes to the same result."""

    def __init__(self, header: Header, search: Search, size: int, known_gaits: Sequence[list[float]] = ()) -> None:
        from ribs.archives import GridArchive

        self._header, self._search, self._known_gaits = header, search, known_gaits
        self.evaluations = 0
        legs = len(header.robot.legs)
        levels = contact_levels(legs)
        # Levels are centred on 0 and 1, so the end cells are half as wide.
        margin = 0.5 / (levels - 1)
        self._archive = GridArchive(solution_dim=size, dims=[levels] * legs, ranges=[(-margin, 1 + margin)] * legs)

    def restore(self, saved: Repertoire, evaluations: int) -> None:
        self._archive.add(saved.parameters, saved.performance, saved.descriptors)
        self.evaluations = evaluations

    def ask(self) -> Floats:
        so_far = self.repertoire()
        rng = np.random.default_rng([self._search.seed, self.evaluations])
        children = OPERATORS[self._search.operator](
            so_far.parameters, so_far.performance, self._search.generation_size, rng
        )
        if self.evaluations == 0:
            children = np.vstack([*self._known_gaits, children])[: len(children)]
        return widen(children)

    def tell(self, parameters: Floats, outcomes: Outcomes) -> None:
        kept = outcomes.sound
        if kept.any():
            self._archive.add(parameters[kept], widen(outcomes.speed[kept]), widen(outcomes.contact[kept]))
        self.evaluations += len(parameters)

    def repertoire(self) -> Repertoire:
        elites = self._archive.data()
        order = np.argsort(elites["index"])
        search = self._search.model_copy(update={"evaluations": self.evaluations})
        header = self._header.model_copy(update={"search": search})
        return Repertoire(header, *(elites[name][order] for name in ("solution", "measures", "objective")))
