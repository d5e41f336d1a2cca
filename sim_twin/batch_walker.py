"""Learning trials on a batch of simulated robots."""

from collections.abc import Sequence

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.units import Floats
from robot_runtime.core.simulator import open_loop_goals
from robot_runtime.core.trajectory import Measures, Trajectory
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.open_loop import OpenLoop
from robot_runtime.imc.controller import Controller
from robot_runtime.learning.learner import LearningSettings
from robot_runtime.learning.trials import Walker
from sim_twin.closed_loop import BatchSimulation
from sim_twin.open_loop import play
from sim_twin.simulation import Simulation


class BatchWalker(Walker):
    """Walks one gait on each of `count` robots. The IMC must have a batch axis of that length."""

    def __init__(
        self,
        robot: Robot,
        settings: LearningSettings,
        imc: Controller,
        count: int,
        damage: Sequence[Damage] = (),
        gap: int | None = None,
        worn: bool = False,
    ) -> None:
        self._robot, self._settings, self._imc, self._count = robot, settings, imc, count
        self._batch = BatchSimulation(robot, count, gap, worn, damage)
        self._ahead = Simulation("batch", robot, gap=gap, worn=worn, damage=damage)
        self._ahead.backend.power(robot.torque_cap)

    def walk(self, gaits: Floats, trial: int) -> Measures:
        robot, settings = self._robot, self._settings
        if settings.imc == "off":
            return self._in_open_loop(gaits, trial).measures
        policy = OpenLoop(robot, settings.generator.waveform(robot, np.resize(gaits, (self._count, gaits.shape[1]))))
        return self._batch.walk(policy, self._imc, settings.seconds, seed=[settings.seed, trial]).measures[: len(gaits)]

    def evidence(self, gait: Floats) -> Trajectory:
        return self._in_open_loop(gait[None], 0).row(0)

    def _in_open_loop(self, gaits: Floats, trial: int) -> Trajectory:
        settings, simulation = self._settings, self._ahead
        simulation.backend.reseed([settings.seed, trial])
        goals = open_loop_goals(self._robot, settings.generator, gaits, settings.seconds)
        return play(simulation.engine, simulation.backend, goals)
