"""Plays a run on a pendulum in either engine, to show that the engine obeys the fitted servo."""

import math
from itertools import groupby
from pathlib import Path

import numpy as np

from calibration.identification.fitting import Fitted
from calibration.identification.runs import Run
from firmware_bridge.servos.motors import Motors, delayed
from firmware_bridge.units import Floats
from robot_runtime.description.body import Body, Hinge, Link
from robot_runtime.description.geometry import Inertia, frame
from robot_runtime.description.loading import make_robot
from robot_runtime.description.robot_file import RobotFile
from sim_twin.simulation import open_engine
from sim_twin.world import GRAVITY


def replay_run(run: Run, fitted: Fitted, engine_name: str) -> Floats:
    settings = RobotFile(name="pendulum", urdf="pendulum", servo=run.model.name, mounted_at=1.0, torque_cap=run.cap)
    robot = make_robot(settings, Path(run.name), _pendulum(run, fitted.tilt)).fitted({run.model.name: fitted.fit})
    engine, healthy = open_engine(engine_name, robot), Motors.of([robot.servos[0].model]).scaled(np.ones(1), run.gain)
    times = np.arange(0, run.times[-1] + engine.step_seconds, engine.step_seconds)
    goals = delayed(np.interp(times, run.times, run.goals)[:, None], healthy.delay / engine.step_seconds)
    powered, angles = np.interp(times, run.times, run.powered) > 0.5, []
    engine.place(run.positions[:1])
    for is_on, steps in groupby(range(len(times)), lambda step: bool(powered[step])):
        engine.fit(healthy.powered(robot.torque_cap * is_on), np.full(1, np.nan))
        for step in steps:
            angles.append(engine.joint_state()[0][0])
            engine.step(goals[step : step + 1])
    engine.close()
    return np.interp(run.times, times, angles)


def _pendulum(run: Run, tilt: float) -> Body:
    """A point mass with the run's weight, and a flywheel for whatever inertia that leaves."""
    length = max(min(run.inertia * GRAVITY / run.weight, 0.1), 1e-4) if run.weight > 1e-6 else 0.0
    mass = run.weight / (GRAVITY * length) if length else 0.01
    flywheel = max(run.inertia - mass * length**2, 0) * np.eye(3)
    bob = Inertia.from_tensor(mass, flywheel).moved(frame((0, 0, -length))).moved(frame(rpy=(0, run.hang + tilt, 0)))
    hinge = Hinge("pivot", np.array([0.0, 1, 0]), (-math.pi, math.pi))
    stand = Link("stand", None, np.eye(4), Inertia.from_tensor(1.0, 0.01 * np.eye(3)))
    return Body.assemble([stand, Link("bob", "stand", np.eye(4), bob, (), hinge)])
