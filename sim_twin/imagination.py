"""The robot as described, in any supposed situation. It can be sent to a worker, which keeps its engines."""

from dataclasses import dataclass, field
from functools import lru_cache
from uuid import uuid4

import numpy as np

from firmware_bridge.simulated.backend import SimulatedBackend
from firmware_bridge.units import Floats
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.generator import Generator
from robot_runtime.pose.source import Pose
from robot_runtime.repertoire.outcomes import Felt, Outcomes, Situation
from sim_twin.engines.engine import Engine
from sim_twin.evaluation import evaluate, play
from sim_twin.simulation import open_engine
from sim_twin.world import with_gap

VARIATION = 0.15
# Variants draw from seeds of their own, so that none is the very robot that `--gap` makes.
FIRST_SEED = 2**40


@dataclass(frozen=True)
class Simulator:
    robot: Robot = field(compare=False)
    engine: str = "batch"
    token: str = field(default_factory=lambda: uuid4().hex)

    def evaluate(
        self, generator: Generator, parameters: Floats, seconds: float, situation: Situation = (), variant: int = 0
    ) -> Outcomes:
        engine, offsets = self._suppose(situation, variant)
        return evaluate(engine, generator, parameters, seconds, offsets)

    def replay(self, goals: Floats, situation: Situation = ()) -> Felt:
        engine, offsets = self._suppose(situation, 0)
        result = play(engine, goals[:, None], offsets)
        ends = result.poses[0, engine.moments_per_tick - 1 :: engine.moments_per_tick]
        poses = Pose.stack([result.start, *(ends[tick] for tick in range(len(goals)))])
        return Felt(goals, np.where(engine.attached, result.angles[0], np.nan), None if self.robot.mounted else poses)

    def _suppose(self, situation: Situation, variant: int) -> tuple[Engine, Floats]:
        engine, gains = _body(self, tuple(damage for damage in situation if damage.changes_body), variant)
        servos = SimulatedBackend(self.robot.servos, engine, gains=gains)
        for damage in situation:
            if not damage.changes_body:
                servos.damage(damage)
        servos.power(self.robot.torque_cap)
        return engine, servos.offsets


@lru_cache(maxsize=24)
def _body(simulator: Simulator, damage: Situation, variant: int) -> tuple[Engine, Floats]:
    robot = simulator.robot
    world, gains = with_gap(robot, FIRST_SEED + variant if variant else None, VARIATION)
    for item in damage:
        world = world.damaged(item, [robot.joints[joint] for joint in np.flatnonzero(item.joints(robot.servos))])
    return open_engine(simulator.engine, robot, world), gains
