"""Opens a simulated robot: an engine with servos on it."""

from collections.abc import Sequence

import numpy as np

from firmware_bridge.damage import Damage
from firmware_bridge.errors import unknown
from firmware_bridge.simulated.backend import SimulatedBackend
from firmware_bridge.simulated.wear import Wear
from firmware_bridge.units import Floats
from robot_runtime.description.robot import Robot
from robot_runtime.pose.source import Pose
from sim_twin.engines.engine import Engine
from sim_twin.tracker import Tracker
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


class Simulation:
    """With a `gap` seed, masses, friction and servo gains differ from the description."""

    def __init__(
        self,
        name: str,
        robot: Robot,
        seed: int = 0,
        gap: int | None = None,
        worn: bool = False,
        gui: bool = False,
        damage: Sequence[Damage] = (),
    ) -> None:
        world, gains = with_gap(robot, gap)
        self.robot, self.engine, wear = robot, open_engine(name, robot, world, gui), Wear() if worn else None
        self.backend = SimulatedBackend(robot.servos, self.engine, seed, gains, wear)
        self.tracker = Tracker(self.true_pose, robot.period, wear, seed)
        self._rng = np.random.default_rng([seed, 1])
        for item in damage:
            self.backend.damage(item)

    def true_pose(self) -> Pose:
        """Of the base, or of a mounted robot's tip."""
        return self.robot.tip_pose(self.engine.joint_state()[0]) if self.robot.mounted else self.engine.pose()

    def contacts(self) -> Floats:
        return self.engine.contacts()

    def put_back(self) -> None:
        """Stand the robot at the origin again. Its damage stays."""
        stand = self.robot.stand
        self.engine.place(stand + self._rng.uniform(-PUT_BACK_ERROR, PUT_BACK_ERROR, len(stand)))
        self.tracker.forget()
