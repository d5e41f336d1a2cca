"""Open-loop gaits evaluated in bulk: the loop's own stages, run ahead of the physics."""

from itertools import islice

import numpy as np

from firmware_bridge.servos.motors import delayed, ramps
from firmware_bridge.units import Flags, Floats
from robot_runtime.control.stance import SETTLE_SECONDS
from robot_runtime.description.robot import Robot
from robot_runtime.gaits.generator import Generator
from robot_runtime.pose.source import Pose
from robot_runtime.repertoire.outcomes import Outcomes
from robot_runtime.safety.limits import Limits
from sim_twin.engines.engine import Engine, Rollouts, Touches

MAX_CHUNK = 50  # gaits at a time, which bounds the memory


def open_loop_goals(robot: Robot, generator: Generator, parameters: Floats, ticks: int) -> Floats:
    """Shaped (ticks, gaits, joints)."""
    limits = Limits(robot, np.tile(robot.stand, (len(parameters), 1)))
    return np.stack([limits(reference) for reference in islice(generator.references(robot, parameters), ticks)])


def is_sound(robot: Robot, poses: Pose, touches: Touches) -> Flags:
    """A walk is sound unless the robot falls, strikes itself, or drags a body that it must not."""
    unsound = touches.itself | poses.tilts_past(robot.settings.max_tilt)
    if not robot.settings.body_may_touch_ground:
        unsound |= touches.body
    return np.asarray(~unsound.any(axis=1))


def play(engine: Engine, goals: Floats, offsets: Floats | float = 0.0) -> Rollouts:
    """Stand, then follow goals shaped (ticks, gaits, joints)."""
    robot = engine.robot
    steps = round(robot.period / engine.step_seconds)
    goals = np.concatenate([np.broadcast_to(robot.stand, goals[:1].shape), goals]) + offsets
    settling = np.tile(goals[0, 0], (robot.ticks(SETTLE_SECONDS) * steps, 1))
    walks = delayed(ramps(goals, steps), robot.motors.delay / engine.step_seconds)
    return engine.rollouts(settling, walks.swapaxes(0, 1))


def evaluate(
    engine: Engine, generator: Generator, parameters: Floats, seconds: float, offsets: Floats | float = 0.0
) -> Outcomes:
    """Walk each row of `parameters`."""
    goals = open_loop_goals(engine.robot, generator, parameters, engine.robot.ticks(seconds))
    chunks = (goals[:, first : first + MAX_CHUNK] for first in range(0, len(parameters), MAX_CHUNK))
    return Outcomes.join([_measure(engine, chunk + offsets, play(engine, chunk, offsets)) for chunk in chunks])


def _measure(engine: Engine, goals: Floats, result: Rollouts) -> Outcomes:
    robot, last = engine.robot, result.poses[:, -1]
    place = robot.tip_pose(result.angles[:, -1]).position[:, :2] if robot.mounted else last.travel_since(result.start)
    headings = np.unwrap(result.poses[:, :: -engine.moments_per_tick].heading)
    torque = engine.motors.torque(goals.swapaxes(0, 1) - result.angles, result.speeds) * engine.attached
    stall = [servo.model.stall_torque for servo in robot.servos]
    return Outcomes(
        end=np.nan_to_num(place @ np.array([1, 1j])),
        turn=headings[:, 0] - headings[:, -1] + np.angle(np.exp(1j * (headings[:, -1] - result.start.heading))),
        contact=result.touches.feet.mean(axis=1),
        load=(np.sqrt(np.mean(torque**2, axis=1)) / stall).max(axis=1),
        upright=result.poses.tilts_past(robot.settings.max_tilt).sum(axis=1) == 0,
        steady=result.poses.tilts_past(robot.settings.max_tilt / 2).sum(axis=1) == 0,
        sound=is_sound(robot, result.poses, result.touches) & np.isfinite(place).all(axis=1),
    )
