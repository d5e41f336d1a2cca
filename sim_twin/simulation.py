"""Opens a simulated robot: an engine with servos on it."""

from dataclasses import dataclass

import numpy as np

from firmware_bridge.errors import unknown
from firmware_bridge.simulated.backend import SimulatedBackend
from robot_runtime.description.robot import Robot
from robot_runtime.pose.source import Pose
from sim_twin.engines.engine import Engine
from sim_twin.world import World, with_gap

ENGINES = ("twin", "batch")
PUT_BACK_ERROR = 0.02  # rad; nobody sets a robot down twice in quite the same pose


def open_engine(name: str, robot: Robot, world: World | None = None, gui: bool = False) -> Engine:
    if name == "twin":
        from sim_twin.engines.twin import TwinEngine

        return TwinEngine(robot, world, gui)
    if name == "batch":
        from sim_twin.engines.batch import BatchEngine

        return BatchEngine(robot, world)
    raise unknown("engine", name, ENGINES)


@dataclass(frozen=True)
class Simulation:
    engine: Engine
    backend: SimulatedBackend
    rng: np.random.Generator

    @classmethod
    def open(cls, name: str, robot: Robot, seed: int = 0, gap: int | None = None, gui: bool = False) -> "Simulation":
        """With a `gap` seed, masses, friction and servo gains differ from the description."""
        world, gains = with_gap(robot, gap)
        engine = open_engine(name, robot, world, gui)
        return cls(engine, SimulatedBackend(robot.servos, engine, seed, gains), np.random.default_rng([seed, 1]))

    def pose(self) -> Pose:
        """Of the base, or of a mounted robot's tip."""
        robot = self.engine.robot
        return robot.tip_pose(self.engine.joint_state()[0]) if robot.mounted else self.engine.pose()

    def put_back(self) -> None:
        """Stand the robot at the origin again. Its damage stays."""
        stand = self.engine.robot.stand
        self.engine.place(stand + self.rng.uniform(-PUT_BACK_ERROR, PUT_BACK_ERROR, len(stand)))
