"""What the runtime may rely on, from every back end."""

import time

import numpy as np
import pytest

import gaitkeeper as gk
from gaitkeeper import Damage

TICK = 0.125


@pytest.fixture(params=["mock", "twin", "batch", pytest.param("dynamixel", marks=pytest.mark.realtime)])
def backend(request, rods, bench):
    robot = rods(*["MX-28(2.0)"] * 8)
    if request.param != "dynamixel":
        with gk.connect(robot, request.param) as rig:
            yield rig.backend
        return
    emulator = bench(robot)
    with emulator.connect() as rig:
        in_software = rig.backend.damage

        def damage(spec):
            """What software cannot do to a real robot, the emulator's operator does."""
            if spec.kind not in ("silence", "slip"):
                return in_software(spec)
            with pytest.raises(gk.BadInput, match="Software cannot"):
                in_software(spec)
            return emulator.operate(f"damage {spec}")

        rig.backend.damage, rig.backend.advance = damage, time.sleep
        yield rig.backend


def drive(backend, goal, ticks=3):
    for _ in range(ticks):
        backend.write(np.full(8, goal), TICK)
        backend.advance(TICK)
    return backend.read()


@pytest.fixture
def powered(backend):
    backend.power(np.full(8, 0.8))
    return backend


def test_opens_with_torque_off(backend):
    assert drive(backend, 0.2).position == pytest.approx(0, abs=0.005)


def test_reaches_its_goals(powered):
    reading = drive(powered, 0.1, ticks=4)
    assert reading.answered.all()
    assert reading.position == pytest.approx(0.1, abs=0.01)
    assert reading.velocity == pytest.approx(0, abs=0.1)


def test_positions_are_whole_encoder_ticks(powered):
    ticks = drive(powered, 0.1, ticks=1).position / (2 * np.pi / 4096)
    assert ticks == pytest.approx(ticks.round(), abs=1e-6)


def test_moves_at_the_speed_that_arrives_on_time(powered):
    powered.write(np.eye(8)[7] * 0.8, 1.0)
    for _ in range(4):
        powered.advance(TICK)
        reading = powered.read()
    assert reading.position[7] == pytest.approx(0.4, abs=0.06)
    assert reading.velocity[7] == pytest.approx(0.8, abs=0.1)


def test_torque_on_holds_the_present_position_not_an_old_goal(backend):
    drive(backend, 0.5, ticks=1)
    backend.power(np.full(8, 0.8))
    backend.advance(2 * TICK)
    assert backend.read().position == pytest.approx(0, abs=0.005)


def test_released_servos_ignore_goals(powered):
    powered.power(np.zeros(8))
    assert drive(powered, 0.3).position == pytest.approx(0, abs=0.005)


def test_a_silent_servo_reads_as_no_answer_never_as_zero(powered):
    powered.damage(Damage.parse("silence:rod3"))
    reading = drive(powered, 0.1)
    assert reading.answered.tolist() == [joint != 3 for joint in range(8)]
    assert all(np.isnan(values[3]) for values in (reading.position, reading.velocity, reading.torque))


@pytest.mark.parametrize(
    ("spec", "position"),
    [("lock:rod7=-20deg", -0.349), ("offset:rod7=7deg", 0.222), ("slip:rod7=20deg", 0.1), ("weaken:rod7=0.5", 0.1)],
)
def test_damage_shows_on_the_encoder_as_it_should(powered, spec, position):
    powered.damage(Damage.parse(spec))
    assert drive(powered, 0.1, ticks=8).position == pytest.approx([0.1] * 7 + [position], abs=0.015)


def test_an_unpowered_servo_answers_but_does_not_follow(powered):
    powered.damage(Damage.parse("unpower:rod7"))
    powered.write(np.eye(8)[7] * 0.5, TICK)
    powered.advance(3 * TICK)
    assert powered.read().position[7] == pytest.approx(0, abs=0.01)


def test_noise_shakes_the_goals(powered):
    powered.damage(Damage.parse("noise:rod7=0.05"))
    assert 0.02 < np.std([drive(powered, 0, ticks=1).position[7] for _ in range(24)]) < 0.07


def test_damage_to_an_unknown_joint_is_refused(backend):
    with pytest.raises(gk.BadInput, match="Did you mean 'rod"):
        backend.damage(Damage.parse("unpower:rod9"))
