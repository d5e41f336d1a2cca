"""The runtime's only view of a simulator: the robot as described, with any damage that the caller supposes."""

from abc import ABC, abstractmethod

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.units import Floats
from robot_runtime.core.limits import Limits
from robot_runtime.core.policy import Policy
from robot_runtime.core.trajectory import Measures, Trajectory
from robot_runtime.description.robot import Robot
from robot_runtime.generators.generator import Generator

SETTLE_SECONDS = 0.5  # of standing before any walk, real or simulated
MAX_CHUNK = 50  # gaits simulated at a time, which bounds the memory
USUAL_WEAR = Damage("wear", "all", 0.4)  # real gears lose a third to a half, which no data sheet says

Situation = tuple[Damage, ...]


class Simulator(ABC):
    """A `variant` other than 0 has slightly different masses, friction and gains."""

    robot: Robot

    @abstractmethod
    def play(self, goals: Floats, situation: Situation = (), variant: int = 0, delay: float = 0.0) -> Trajectory:
        """Stand, then follow goals shaped (walks, ticks, joints), `delay` seconds late."""

    @abstractmethod
    def walk(self, policy: Policy, seconds: float) -> Trajectory:
        """Stand, then follow a policy in closed loop, straight ahead."""

    def evaluate(
        self, generator: Generator, parameters: Floats, seconds: float, situation: Situation = (), variant: int = 0
    ) -> Measures:
        """Walk each row of `parameters` in open loop."""
        goals = open_loop_goals(self.robot, generator, parameters, seconds)
        chunks = (goals[first : first + MAX_CHUNK] for first in range(0, len(goals), MAX_CHUNK))
        return Measures.join([self.play(chunk, situation, variant).measures for chunk in chunks])


def with_and_without_wear(robot: Robot, situation: Situation) -> list[Situation]:
    """The situations in which a gait should work. Unless the gears' friction is known, it may be anything."""
    is_known = not robot.motors.is_plain or any(damage.kind == "wear" for damage in situation)
    return [situation] if is_known else [situation, (*situation, USUAL_WEAR)]


def open_loop_goals(robot: Robot, generator: Generator, parameters: Floats, seconds: float) -> Floats:
    """The goals that the step would write, shaped (gaits, ticks, joints). They need no physics, so they come first."""
    return limited(robot, generator.waveform(robot, parameters[:, None])(tick_ends(robot, seconds)))


def tick_ends(robot: Robot, seconds: float) -> Floats:
    return np.arange(1, robot.ticks(seconds) + 1, dtype=np.float64) * robot.period


def limited(robot: Robot, references: Floats, pace: float = 1.0) -> Floats:
    """References shaped (walks, ticks, joints), as the limits pass them to a robot that was standing."""
    limits = Limits(robot, np.tile(robot.stand, (len(references), 1)), pace)
    return np.stack([limits(reference) for reference in references.swapaxes(0, 1)], axis=1)
