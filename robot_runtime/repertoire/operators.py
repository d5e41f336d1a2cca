"""How new gaits are made from good ones."""

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.description.robot import Robot
from robot_runtime.generators.generator import Generator

TOURNAMENT = 5
CROSSOVER, CHANGED = 0.15, 0.6  # shares of children, and of a mutated group's parameters
LEAST_STEP, LARGEST_STEP = 0.12, 0.6


def paper(
    robot: Robot, generator: Generator, elites: Floats, appeal: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """Cully et al. (2015): uniform parents, and each parameter redrawn from 21 values one time in twenty."""
    drawn = rng.integers(21, size=(count, elites.shape[1])) / 20
    if not len(elites):
        return drawn
    return np.where(rng.random(drawn.shape) < 0.05, drawn, elites[rng.integers(len(elites), size=count)])


def default(
    robot: Robot, generator: Generator, elites: Floats, appeal: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """A tournament's winner with one leg changed, or with some legs taken from another winner."""
    shape, groups = (count, elites.shape[1]), generator.groups(robot)
    if not len(elites):
        return rng.random(shape).round(3)
    entrants = rng.integers(len(elites), size=(2, count, TOURNAMENT))
    children, donors = np.take_along_axis(entrants, appeal[entrants].argmax(axis=2)[..., None], axis=2)[..., 0]
    children, crossed = elites[children], rng.random((count, 1)) < CROSSOVER
    rows, columns = np.nonzero(crossed & (rng.random((count, groups.max() + 1)) < 0.4)[:, groups])
    children[rows, columns] = elites[donors[rows], columns]
    chosen = rng.integers(shape[1], size=(count, 1))
    changed = (groups == groups[chosen]) & (rng.random(shape, np.float32) < CHANGED) | (np.arange(shape[1]) == chosen)
    rows, columns = np.nonzero(changed & ~crossed)
    children[rows, columns] += (
        rng.normal(size=len(rows)) * np.exp(rng.uniform(np.log(LEAST_STEP), np.log(LARGEST_STEP), count))[rows]
    )
    return generator.confine(robot, children).round(3)


OPERATORS = {"default": default, "paper": paper}
