"""The kinds of map: what places a gait in a cell, and what makes one better than another."""

import math
from abc import ABC, abstractmethod

import numpy as np

from firmware_bridge.errors import BadInput, unknown
from firmware_bridge.units import Floats
from robot_runtime.core.trajectory import Measures
from robot_runtime.description.robot import Robot
from robot_runtime.repertoire.grid import contact_cells, contact_levels


class Map(ABC):
    """`cells` has one entry for each axis, and every axis spans `span`."""

    cells: list[int]
    span: tuple[float, float]
    seconds: float

    @abstractmethod
    def performance(self, parameters: Floats, measures: Measures) -> Floats: ...

    def descriptors(self, measures: Measures) -> Floats:
        return np.column_stack([measures.end.real, measures.end.imag])

    def appeal(self, descriptors: Floats, performance: Floats) -> Floats:
        """How much each elite deserves children."""
        return np.zeros(len(performance))


class ContactMap(Map):
    """The fastest gait for each pattern of foot contact."""

    HEAD_START = 0.05  # of the best speed, so that a slow elite beside an empty cell has some appeal

    def __init__(self, robot: Robot) -> None:
        if robot.mounted:
            raise BadInput(f"{robot.name} is mounted, so it has no map of foot contacts. Use --descriptor xy.")
        levels = contact_levels(len(robot.legs))
        margin = 0.5 / (levels - 1)  # levels are centred on 0 and 1, so the end cells are half as wide
        self.cells, self.span = [levels] * len(robot.legs), (-margin, 1 + margin)
        self.seconds = robot.trial_seconds

    def performance(self, parameters: Floats, measures: Measures) -> Floats:
        return measures.end.real / self.seconds

    def descriptors(self, measures: Measures) -> Floats:
        return measures.contact

    def appeal(self, descriptors: Floats, performance: Floats) -> Floats:
        """Children land in cells beside their parent's, so a parent is worth its lead over the elites there."""
        cells, levels = contact_cells(descriptors), self.cells[0]
        strides = levels ** np.arange(len(self.cells))
        places, speeds = cells @ strides, np.zeros(math.prod(self.cells))
        speeds[places] = np.maximum(performance, 0)
        beside = places[:, None] + np.hstack([strides * (cells < levels - 1), -strides * (cells > 0)])
        leads = speeds[places, None] + self.HEAD_START * speeds.max() - speeds[beside]
        return np.square(np.maximum(leads, 0)).sum(axis=1)


class StepMap(Map):
    """For each place that a short walk reaches, the gait that ends facing most nearly along its arc."""

    SECONDS, SECTORS = 3.0, 24

    def __init__(self, robot: Robot) -> None:
        self.cells, self.span = [100, 100], (-2.0, 2.0)
        self.seconds = robot.ticks(self.SECONDS) * robot.period

    def performance(self, parameters: Floats, measures: Measures) -> Floats:
        return -np.abs((measures.turn - 2 * np.angle(measures.end) + math.pi) % math.tau - math.pi)

    def appeal(self, descriptors: Floats, performance: Floats) -> Floats:
        """The map grows from its rim, and most where its reach is least, so that it goes backwards too."""
        places = descriptors @ np.array([1, 1j])
        sectors = (self.SECTORS * (np.angle(places) / math.tau % 1)).astype(int) % self.SECTORS
        reach = np.zeros(self.SECTORS)
        np.maximum.at(reach, sectors, np.abs(places))
        return np.abs(places) / (reach[sectors] + 0.01) ** 1.3 * np.exp(performance / 4)


class ReachMap(Map):
    """For each place that a mounted robot's tip reaches, the posture whose joints are bent most evenly."""

    def __init__(self, robot: Robot) -> None:
        lengths = sum(np.linalg.norm(link.origin[:3, 3]) for link in robot.body.links[1:])
        reach = 1.1 * float(lengths + np.linalg.norm(robot.tip[1]))
        self.cells, self.span, self.seconds = [200, 200], (-reach, reach), robot.trial_seconds

    def performance(self, parameters: Floats, measures: Measures) -> Floats:
        return -parameters.var(axis=1)


def make_map(robot: Robot, descriptor: str) -> Map:
    kinds = {"contact": ContactMap, "xy": ReachMap if robot.mounted else StepMap}
    if descriptor not in kinds:
        raise unknown("descriptor", descriptor, kinds)
    return kinds[descriptor](robot)
