"""Closed-loop trials in bulk: the tick's own stages, with a leading axis of robots."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.simulated.backend import SimulatedBackend
from firmware_bridge.units import Floats
from robot_runtime.control.stance import SETTLE_SECONDS
from robot_runtime.description.robot import Robot
from robot_runtime.imc.controller import Controller
from robot_runtime.learning.course import Courses
from robot_runtime.learning.learner import Lesson
from robot_runtime.safety.limits import Limits
from sim_twin.engines.batch import BatchEngine
from sim_twin.engines.herd import Herd
from sim_twin.evaluation import is_sound, open_loop_goals
from sim_twin.world import with_gap


class HerdWalker:
    """Walks one gait on each of `count` robots. The IMC must have as many lanes."""

    def __init__(
        self,
        robot: Robot,
        lesson: Lesson,
        imc: Controller,
        count: int,
        damage: Sequence[Damage] = (),
        gap: int | None = None,
    ) -> None:
        self._robot, self._lesson, self._imc, self._count = robot, lesson, imc, count
        world, gains = with_gap(robot, gap)
        self._herd = Herd(BatchEngine(robot, world), count)
        self._servos = SimulatedBackend(robot.servos, self._herd, gains=gains)
        for item in damage:
            self._servos.damage(item)
        self._servos.power(robot.torque_cap)

    def __call__(self, gaits: Floats, trial: int) -> Courses:
        robot, servos, lesson = self._robot, self._servos, self._lesson
        parameters, ticks = np.resize(gaits, (self._count, gaits.shape[1])), robot.ticks(lesson.seconds)
        limits = Limits(robot, np.tile(robot.stand, (self._count, 1)))
        servos.restart(robot.stand, [lesson.seed, trial])
        servos.write(limits.goals, robot.period)
        servos.advance(robot.ticks(SETTLE_SECONDS) * robot.period)
        if lesson.imc == "off":
            servos.play(open_loop_goals(robot, lesson.generator, parameters, ticks), robot.period)
        else:
            self._imc.begin()
            for reference in islice(lesson.generator.references(robot, parameters), ticks):
                servos.write(limits(self._imc.correct(reference, servos.read(), limits.goals)), robot.period)
                servos.advance(robot.period)
        poses, touches = self._herd.history()
        steps = round(robot.period / self._herd.step_seconds)
        at_ticks = poses[:, -1 - ticks * steps :: steps]
        times = np.linspace(0, ticks * robot.period, ticks + 1)
        return Courses.of(at_ticks, times, is_sound(robot, poses, touches))[: len(gaits)]
