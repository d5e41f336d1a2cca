"""Plays a log's goals in an engine."""

from collections.abc import Sequence

import numpy as np

from firmware_bridge.units import Floats
from robot_runtime.control.records import Tick
from robot_runtime.description.robot import Robot
from robot_runtime.pose.source import Pose
from sim_twin.simulation import Simulation


def replay(robot: Robot, ticks: Sequence[Tick], engine: str = "twin") -> tuple[Floats, Pose]:
    """The angles and poses that the robot as described would have had as each tick began.

    Whenever the real robot's torque comes on, the simulated one is set down in the same posture.
    """
    simulation = Simulation.open(engine, robot)
    angles, poses, driven = [], [], np.zeros(len(robot.servos), bool)
    with simulation.backend as servos:
        for tick, following in zip(ticks, [*ticks[1:], ticks[-1]], strict=True):
            reading, powered = tick.senses.reading, following.senses.reading.powered
            if powered.any() and not driven.any():
                servos.place(np.where(reading.answered, reading.position, robot.stand))
            angles.append(servos.angles if (powered | driven).any() else reading.position)
            poses.append(simulation.pose())
            if (powered != driven).any():
                servos.power(robot.torque_cap * (driven := powered))
            if driven.any():
                servos.write(tick.goals, robot.period)
                servos.advance(robot.period * min(1 + tick.missed, 8))
    return np.array(angles), Pose.stack(poses)
