"""Plays a log's goals in an engine."""

from collections.abc import Sequence

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.core.policy import FixedAngles
from robot_runtime.core.step import Stepper
from robot_runtime.core.tick import Tick
from robot_runtime.description.robot import Robot
from robot_runtime.imc.controller import NO_IMC
from robot_runtime.pose.source import Pose
from sim_twin.simulation import Simulation

MAX_TICKS_HELD = 8  # for which goals are held after missed deadlines; by then nothing moves


def replay(robot: Robot, ticks: Sequence[Tick], engine: str = "twin") -> tuple[Floats, Pose]:
    """The angles and poses that the robot as described would have had as each tick began.

    Whenever the real robot's torque comes on, the simulated one is set down in the same posture.
    """
    simulation = Simulation(engine, robot)
    angles, poses, driven = [], [], np.zeros(len(robot.servos), bool)
    with simulation.backend as servos:
        stepper = Stepper(robot, servos, None)
        for tick, following in zip(ticks, [*ticks[1:], ticks[-1]], strict=True):
            reading, powered = tick.observation.reading, following.observation.reading.powered
            if powered.any() and not driven.any():
                servos.place(np.where(reading.answered, reading.position, robot.stand))
                stepper.limits.goals = tick.goals
            angles.append(servos.angles if (powered | driven).any() else reading.position)
            poses.append(simulation.true_pose())
            if (powered != driven).any():
                servos.power(robot.torque_cap * (driven := powered))
            for _ in range(min(1 + tick.missed, MAX_TICKS_HELD) * bool(driven.any())):
                stepper.step(tick.observation.t, FixedAngles(tick.goals), tick.command, NO_IMC)
    return np.array(angles), Pose.stack(poses)
