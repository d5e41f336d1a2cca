"""Both engines against the data sheet and closed forms."""

import math

import numpy as np
import pytest
from scipy.optimize import brentq

import gaitkeeper as gk

pytestmark = pytest.mark.parametrize("engine", ["twin", "batch"])

# The XL430-W250's data sheet, and its factory gain of 640 / 128 PWM counts of 885 per encoder tick.
STALL, NO_LOAD_SPEED = 1.4, 57 * math.tau / 60
STIFFNESS = STALL * 640 / 128 / 885 * 4096 / math.tau
ROTOR = 0.004


def trace(path, engine, goal, seconds, cap=1.0):
    """Times and angles after a sudden goal."""
    rig = gk.connect(gk.load_robot(path), engine)
    step = rig.witness.engine.step_seconds
    with rig.backend as backend:
        backend.power(np.array([cap]))
        backend.write(np.array([goal]), 0)
        backend.advance(step)  # the setpoint moves as this step ends
        angles = []
        for _ in range(round(seconds / step)):
            backend.advance(step)
            angles.append(backend.read().position[0])
    return step * np.arange(1, len(angles) + 1), np.array(angles)


def test_a_quarter_turn_takes_as_long_as_the_no_load_speed_allows(write_robot, engine):
    """Field report 18."""
    times, angles = trace(write_robot(mass=0.001, axis="z"), engine, math.pi / 2, 0.7)
    assert 0.26 <= times[np.argmax(angles > math.radians(89))] <= 0.45
    assert (np.diff(angles) / np.diff(times)).max() == pytest.approx(NO_LOAD_SPEED, rel=0.05)


def test_a_small_step_follows_the_second_order_response(write_robot, engine):
    mass, length, goal = 0.6, 0.2, 0.2
    times, angles = trace(write_robot(mass, length, axis="z"), engine, goal, 0.6)
    fast, slow = np.roots([ROTOR + mass * length**2 / 3, STALL / NO_LOAD_SPEED, STIFFNESS])
    response = 1 + (slow * np.exp(fast * times) - fast * np.exp(slow * times)) / (fast - slow)
    # A stepped engine applies the new torque half a step early.
    early = np.interp(times + times[0] / 2, times, goal * response.real)
    assert angles == pytest.approx(early, abs=0.006)


@pytest.mark.parametrize("mass", [0.3, 1.0])
def test_sag_under_load_matches_the_stiffness(write_robot, engine, mass):
    _, angles = trace(write_robot(mass, 0.2), engine, 0, 2)
    assert angles[-1] == pytest.approx(
        brentq(lambda a: STIFFNESS * a - mass * 9.81 * 0.1 * math.cos(a), 0, 1), abs=0.002
    )


@pytest.mark.parametrize("cap", [1.0, 0.5])
def test_an_overloaded_joint_sinks_until_the_stall_torque_holds_it(write_robot, engine, cap):
    _, angles = trace(write_robot(2.0, 0.2), engine, 0, 6, cap)
    assert 2.0 * 9.81 * 0.1 * math.cos(angles[-1]) == pytest.approx(STALL * cap, rel=0.01)


def test_a_weakened_servo_sags_further(write_robot, engine):
    with gk.connect(gk.load_robot(write_robot(0.1, 0.2)), engine) as rig:
        rig.damage("weaken:all=0.3")
        for _ in range(4):
            rig.stand()
        assert rig.loop.observe().reading.position[0] == pytest.approx(0.1 * 9.81 * 0.1 / (0.3 * STIFFNESS), rel=0.05)


@pytest.mark.parametrize("servo", ["XL-320", "XL330-M077", "MX-64"])
def test_light_links_hold_still(write_robot, engine, servo):
    """Field report 20."""
    leg = [
        {"joint": name, "axis": axis, "length": 0.04, "mass": 0.002, "radius": 0.005, "pitch": 0.5}
        for name, axis in ("az", "by")
    ]
    limbs = {
        f"leg{n}": {
            "at": [0.02 * math.cos(n * math.pi / 2), 0.02 * math.sin(n * math.pi / 2), 0],
            "heading": n * math.pi / 2,
            "segments": leg,
        }
        for n in range(4)
    }
    path = write_robot(servo=servo, mounted_at=None, base={"size": [0.04, 0.04, 0.01], "mass": 0.02}, limbs=limbs)
    with gk.connect(gk.load_robot(path), engine) as rig:
        rig.stand()
        before = rig.loop.observe().pose
        for _ in range(80):
            rig.loop.tick(rig.robot.stand, "stand")
        after = rig.loop.observe()
    assert np.abs(after.reading.velocity).max() < 0.03
    assert np.linalg.norm(after.pose.position - before.position) < 0.001


def test_a_worn_servo_is_late_and_lifts_a_load_less_far(write_robot, engine):
    robot, sags, starts = gk.load_robot(write_robot(mass=0.5, length=0.1)), [], []
    for worn in (False, True):
        with gk.connect(robot, engine, worn=worn) as rig:
            for _ in range(16):
                rig.loop.tick(np.array([0.6]), "walk")
            low = rig.backend.angles[0]
            for goal in [*np.linspace(0.5, 0, 48), *[0] * 16]:  # slowly, so that no momentum carries it further
                rig.loop.tick(np.array([goal]), "walk")
                starts += [low - rig.backend.angles[0]] * bool(goal == 0.5)
            sags.append(rig.backend.angles[0])
    # At rest the motor's torque, less what the gears lose, holds the rod. Half the backlash adds to the sag.
    weight, stall, stiffness = 0.5 * 9.81 * 0.05, robot.motors.torque_limit[0], robot.motors.stiffness[0]
    torque = min(np.roots([0.25 / stall, 0.35 - 1, weight]))
    assert sags == pytest.approx([weight / stiffness, torque / stiffness + np.radians(0.5)], rel=0.1)
    assert starts[1] < 0.6 * starts[0]
