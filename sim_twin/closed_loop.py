"""Simulated robots, alone or in a batch, on the closed loop's own step."""

from collections.abc import Sequence

from firmware_bridge.damage import Damage
from firmware_bridge.simulated.backend import SimulatedBackend
from firmware_bridge.simulated.wear import Wear
from firmware_bridge.units import Floats
from robot_runtime.core.pilot import Pilot, StraightAhead
from robot_runtime.core.policy import FixedAngles, Policy
from robot_runtime.core.simulator import SETTLE_SECONDS, tick_ends
from robot_runtime.core.step import Stepper
from robot_runtime.core.trajectory import Trajectory
from robot_runtime.core.twist import STILL
from robot_runtime.description.robot import Robot
from robot_runtime.imc.controller import NO_IMC, Controller
from robot_runtime.pose.source import Pose
from sim_twin.tracker import Tracker
from sim_twin.world import with_gap


def walk_from_standing(
    stepper: Stepper, policy: Policy, imc: Controller, seconds: float, pilot: Pilot | None = None
) -> Trajectory:
    """With no clock to wait for and no servos to protect. By default the command is straight ahead."""
    robot, pilot, ticks = stepper.robot, pilot or StraightAhead(), []
    for _ in range(robot.ticks(SETTLE_SECONDS)):
        stepper.step(0, FixedAngles(stepper.limits.goals), STILL, NO_IMC, "stand")
    policy.reset()
    imc.begin()
    for end in tick_ends(robot, seconds):
        observation = stepper.observe(end - robot.period)
        command = pilot.command(observation, policy.reach) or STILL
        ticks.append(stepper.advance(stepper.act(observation, policy, command, imc, "walk")))
    return Trajectory.witnessed(robot, ticks, stepper.observe(seconds))


class BatchSimulation:
    """`count` copies of one robot. The policy and the IMC must have a batch axis of that length."""

    def __init__(
        self, robot: Robot, count: int, gap: int | None = None, worn: bool = False, damage: Sequence[Damage] = ()
    ) -> None:
        from sim_twin.engines.batch import BatchEngine
        from sim_twin.engines.vector import VectorEngine

        world, gains = with_gap(robot, gap)
        self._robot, self._count, self._wear = robot, count, Wear() if worn else None
        self._engine = VectorEngine(BatchEngine(robot, world), count)
        self._servos = SimulatedBackend(robot.servos, self._engine, gains=gains, wear=self._wear)
        for item in damage:
            self._servos.damage(item)
        self._servos.power(robot.torque_cap)

    def walk(
        self, policy: Policy, imc: Controller, seconds: float, pilot: Pilot | None = None, seed: Sequence[int] = (0,)
    ) -> Trajectory:
        """Set the robots down, stand, and walk."""
        robot, servos = self._robot, self._servos
        servos.restart(robot.stand, seed)
        tracker = Tracker(self.true_pose, robot.period, self._wear, seed[-1])
        return walk_from_standing(Stepper(robot, servos, tracker, self, (self._count,)), policy, imc, seconds, pilot)

    def true_pose(self) -> Pose:
        return self._engine.pose()

    def contacts(self) -> Floats:
        return self._engine.contacts()
