"""The robot as described, in any supposed situation. It can be sent to a worker, which keeps its engines."""

from dataclasses import dataclass, field
from functools import lru_cache
from uuid import uuid4

import numpy as np

from firmware_bridge.simulated.backend import SimulatedBackend
from firmware_bridge.units import Floats
from robot_runtime.core.policy import Policy
from robot_runtime.core.simulator import Simulator, Situation
from robot_runtime.core.step import Stepper
from robot_runtime.core.trajectory import Trajectory
from robot_runtime.description.robot import Robot
from robot_runtime.imc.modes import make_controller
from sim_twin.closed_loop import walk_from_standing
from sim_twin.engines.engine import Engine
from sim_twin.open_loop import play
from sim_twin.simulation import Simulation, open_engine
from sim_twin.world import with_gap

VARIATION = 0.15  # share by which a variant's masses, friction and gains may be off
# Variants draw from seeds of their own, so that none is the very robot that `--gap` makes.
FIRST_SEED = 2**40


@dataclass(frozen=True)
class EngineSimulator(Simulator):
    robot: Robot = field(compare=False)
    engine: str = "batch"
    token: str = field(default_factory=lambda: uuid4().hex)

    def play(self, goals: Floats, situation: Situation = (), variant: int = 0, delay: float = 0.0) -> Trajectory:
        engine, gains = _body(self, tuple(damage for damage in situation if damage.changes_body), variant)
        servos = SimulatedBackend(self.robot.servos, engine, gains=gains)
        for damage in situation:
            if not damage.changes_body:
                servos.damage(damage)
        servos.power(self.robot.torque_cap)
        return play(engine, servos, goals, delay)

    def walk(self, policy: Policy, seconds: float) -> Trajectory:
        robot, simulation = self.robot, Simulation(self.engine, self.robot)
        with simulation.backend as servos:
            servos.power(robot.torque_cap)
            stepper = Stepper(robot, servos, simulation.tracker, simulation)
            return walk_from_standing(stepper, policy, make_controller(policy.imc or "adaptive", robot), seconds)


@lru_cache(maxsize=24)
def _body(simulator: EngineSimulator, damage: Situation, variant: int) -> tuple[Engine, Floats]:
    robot = simulator.robot
    world, gains = with_gap(robot, FIRST_SEED + variant if variant else None, VARIATION)
    for item in damage:
        world = world.damaged(item, [robot.joints[joint] for joint in np.flatnonzero(item.joints(robot.servos))])
    return open_engine(simulator.engine, robot, world), gains
