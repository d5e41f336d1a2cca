"""The fast path for open-loop gaits: their goals are known ahead, so the engine runs whole walks in one call."""

import numpy as np

from firmware_bridge.simulated.backend import SimulatedBackend
from firmware_bridge.units import Floats
from robot_runtime.core.simulator import SETTLE_SECONDS
from robot_runtime.core.trajectory import Trajectory
from robot_runtime.pose.source import Pose
from sim_twin.engines.engine import Engine


def play(engine: Engine, servos: SimulatedBackend, goals: Floats, delay: float = 0.0) -> Trajectory:
    """Stand, then follow goals shaped (walks, ticks, joints)."""
    robot = engine.robot
    from_standing = np.concatenate([np.broadcast_to(robot.stand, (1, *goals[:, 0].shape)), goals.swapaxes(0, 1)])
    setpoints = servos.setpoints_ahead(from_standing, robot.period, delay)
    settling = np.tile(setpoints[0, 0], (robot.ticks(SETTLE_SECONDS) * engine.steps_per_tick, 1))
    poses, contacts, angles, speeds = engine.rollouts(settling, setpoints.swapaxes(0, 1))
    if robot.mounted:  # only where the tip ends is worth its kinematics
        poses, tip = Pose.unknown(*poses.position.shape[:-1]), robot.tip_pose(angles[:, -1])
        poses.position[:, -1], poses.orientation[:, -1] = tip.position, tip.orientation
    at_tick_ends = np.concatenate([setpoints[engine.steps_per_tick :: engine.steps_per_tick], setpoints[-1:]])
    torques = np.where(engine.attached, engine.motors.torque(at_tick_ends.swapaxes(0, 1) - angles, speeds), np.nan)
    return Trajectory(robot, goals, servos.as_encoded(angles), torques, poses, contacts)
