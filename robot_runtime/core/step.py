"""The one step of the closed loop, for one real robot or a batch of simulated ones:

read → estimate → policy → IMC → limits → write → record
"""

from dataclasses import replace
from typing import Protocol

import numpy as np

from firmware_bridge.backend import Backend, Reading
from firmware_bridge.units import Floats
from robot_runtime.core.estimator import Estimator
from robot_runtime.core.limits import Limits
from robot_runtime.core.observation import Observation
from robot_runtime.core.policy import Policy
from robot_runtime.core.tick import GroundTruth, Tick, Witness
from robot_runtime.core.twist import Twist
from robot_runtime.description.robot import Robot
from robot_runtime.pose.source import PoseSource


class Correction(Protocol):
    """The step's view of an IMC."""

    def correct(self, reference: Floats, reading: Reading, sent: Floats) -> Floats: ...


class Stepper:
    """The step comes in three parts, so that a real robot's loop can check its health and its clock between them."""

    def __init__(
        self,
        robot: Robot,
        backend: Backend,
        pose_source: PoseSource | None,
        witness: Witness | None = None,
        batch: tuple[int, ...] = (),
    ) -> None:
        self.robot, self._period, self._backend, self._witness = robot, robot.period, backend, witness
        self.estimator, self.limits = Estimator(pose_source), Limits(robot, np.tile(robot.stand, (*batch, 1)))

    def step(self, t: float, policy: Policy, command: Twist, imc: Correction, phase: str = "walk") -> Tick:
        return self.advance(self.act(self.observe(t), policy, command, imc, phase))

    def observe(self, t: float, lateness: float = 0.0) -> Observation:
        estimate = self.estimator.update()
        return Observation(t, lateness, self._backend.read(), estimate)

    def act(self, observation: Observation, policy: Policy, command: Twist, imc: Correction, phase: str) -> Tick:
        reference = policy.step(observation, command)
        goals = self.limits(imc.correct(reference, observation.reading, self.limits.goals))
        self._backend.write(goals, self._period)
        return Tick(observation, phase, reference, goals, command=command)

    def advance(self, tick: Tick) -> Tick:
        """Let the tick's time pass, and complete its record."""
        if self._witness is None:
            self._backend.advance(self._period)
            return tick
        start = self._witness.true_pose()
        self._backend.advance(self._period)
        return replace(tick, truth=GroundTruth(start, self._witness.true_pose(), self._witness.contacts()))
