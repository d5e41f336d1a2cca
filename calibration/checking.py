"""The health test: a gentle move of each joint, and a count of what the bus loses."""

import time
from dataclasses import dataclass

import numpy as np

from calibration.solo import glide, move_alone
from firmware_bridge.dynamixel.backend import BUS_SHARE, DynamixelBackend
from firmware_bridge.servos.faults import Fault
from firmware_bridge.units import Floats
from robot_runtime.control.rig import Rig
from robot_runtime.imc.response import Response
from robot_runtime.safety.derating import DERATE_DEGREES

NUDGE, NUDGE_SPEED, SWEEP_SPEED = 0.2, 0.4, 0.7  # rad, and rad/s
STIFF = 0.15  # friction, as a share of the stall torque
RATTLE, BLOCKED = 0.02, 0.2  # rad
WARMER = 12.0  # °C above the robot's median servo
BUS_READS = 60


@dataclass(frozen=True)
class Finding:
    joint: str
    kind: str
    message: str


def measure_bus(backend: DynamixelBackend) -> dict[str, float]:
    """Each lost or spoiled reply costs one retry. A tick is a read, and a write about half as long."""
    retries, times, replies = backend.retries, [], 0
    for _ in range(BUS_READS):
        started = time.monotonic()
        replies += int(backend.read().answered.sum())
        times.append(time.monotonic() - started)
    lost = backend.retries - retries
    return {"loss_rate": lost / max(replies + lost, 1), "max_rate": BUS_SHARE / (1.5 * float(np.percentile(times, 95)))}


def check_readings(rig: Rig) -> list[Finding]:
    reading = rig.loop.observe().reading
    usual, findings = np.nanmedian(reading.temperature), []
    for servo, degrees, faults in zip(rig.robot.servos, reading.temperature, reading.faults, strict=True):
        if degrees > min(usual + WARMER, servo.model.max_temperature - DERATE_DEGREES):
            findings.append(Finding(servo.joint, "hot", f"is at {degrees:.0f} °C. Let it cool, and look for binding"))
        findings += [Finding(servo.joint, "fault", f"reports {words}") for words in Fault(int(faults)).words]
    return findings


def nudge(rig: Rig, pose: Floats, joint: int) -> Finding | None:
    """Out in the positive direction and back, twice. Friction shows as a lag that turns with the motion."""
    robot, name = rig.robot, rig.robot.joints[joint]
    start = min(max(pose[joint], robot.lower[joint]), robot.upper[joint] - NUDGE)
    angles = glide(rig, [pose[joint], *[start, start + NUDGE] * 2, start, pose[joint]], NUDGE_SPEED)
    response, rows, sent = Response(robot), [], pose
    for tick, observation in move_alone(rig, pose, joint, [*angles, *[pose[joint]] * 2], "check"):
        expected = response.coasting(tick.observation.reading, sent) + response.gain * (tick.goals - sent)
        after = observation.reading
        rows.append(
            [values[joint] for values in (after.position, after.position - expected, tick.goals - sent, after.torque)]
        )
        sent = tick.goals
    position, residual, step, torque = np.array([row for row in rows if np.isfinite(row).all()] or [[0] * 4]).T
    stall = robot.servos[joint].model.stall_torque
    if np.ptp(position) < NUDGE / 4:
        if np.abs(torque).max() > STIFF * stall:
            return Finding(name, "stiff", "pushes but hardly moves. Look for a jam, or a screw that is too long")
        return Finding(name, "loose", "neither moves nor pushes. Its gears may be stripped, or its motor dead")
    # Against friction a joint waits at each turn, so only ticks in which it is under way count.
    under_way = np.diff(position, prepend=position[0]) * step > step**2 / 2
    forward, back = (residual[under_way & (way * step > 0)] for way in (1, -1))
    lag = (np.median(back) - np.median(forward)) / 2 if len(forward) and len(back) else np.abs(residual).max()
    friction = lag * robot.motors.stiffness[joint] / stall
    if friction > STIFF:
        return Finding(name, "stiff", f"loses {friction:.0%} of its torque to friction. Look for binding")
    terms = np.column_stack([np.ones_like(step), step])
    if np.std(residual - terms @ np.linalg.lstsq(terms, residual)[0]) > RATTLE:
        return Finding(name, "loose", "rattles about its goal. Tighten its horn and frame, and check its gears")
    return None


def sweep(rig: Rig, pose: Floats, joint: int) -> Finding | None:
    """To both limits of a range that was not measured. It turns back at the first resistance."""
    robot = rig.robot
    angles = glide(rig, [pose[joint], robot.upper[joint], robot.lower[joint], pose[joint]], SWEEP_SPEED)
    for tick, observation in move_alone(rig, pose, joint, angles, "check"):
        if abs((angle := observation.reading.position[joint]) - tick.goals[joint]) > BLOCKED:
            list(move_alone(rig, pose, joint, glide(rig, [angle, pose[joint]], SWEEP_SPEED), "check"))
            message = f"stops at {np.degrees(angle):.0f}deg, short of its limit. Measure it with `bench range`"
            return Finding(robot.joints[joint], "blocked", message)
    return None
