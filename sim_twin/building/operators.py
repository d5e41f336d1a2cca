"""How MAP-Elites makes new gaits from its elites."""

from collections.abc import Callable

import numpy as np

from firmware_bridge.units import Floats

# From the elites' parameters and performance (both empty at first) to `count` children.
Operator = Callable[[Floats, Floats, int, np.random.Generator], Floats]


def paper(elites: Floats, performance: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Cully et al. (2015): uniform parents, and each parameter redrawn from 21 values one time in twenty."""
    drawn = rng.integers(21, size=(count, elites.shape[1])) / 20
    if not len(elites):
        return drawn
    return np.where(rng.random(drawn.shape) < 0.05, drawn, elites[rng.integers(len(elites), size=count)])


def default(elites: Floats, performance: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Parents that won a tournament, moved along the line to another elite, with a few parameters redrawn."""
    drawn = rng.random((count, elites.shape[1]))
    if not len(elites):
        return drawn.round(3)
    entrants = rng.integers(len(elites), size=(count, 4))
    parents = elites[entrants[np.arange(count), performance[entrants].argmax(axis=1)]]
    towards = elites[rng.integers(len(elites), size=count)] - parents
    children = parents + rng.normal(0, 0.02, drawn.shape) + rng.normal(0, 0.2, (count, 1)) * towards
    return np.where(rng.random(drawn.shape) < 0.04, drawn, np.clip(children, 0, 1)).round(3)


OPERATORS: dict[str, Operator] = {"default": default, "paper": paper}
