"""The driver on the emulated bus. Numbers in the docstrings are field reports."""

import math
import time

import numpy as np
import pytest

import gaitkeeper as gk
from firmware_bridge.emulator.bus import Conditions
from firmware_bridge.servos.models import servo_models

pytestmark = pytest.mark.realtime
XL430, WRITES = "XL430-W250", (0x03, 0x83)


def hold(rig, goal, ticks):
    return [rig.loop.tick(np.full(len(rig.robot.servos), goal), "walk") for _ in range(ticks)]


def events(ticks):
    return [(event.kind, event.joint) for tick in ticks for event in tick.observation.events]


def problems(emulator, *robot, **options):
    with pytest.raises(gk.RunFailed) as refusal:
        emulator.connect(*robot, **options)
    assert not [request for request in emulator.heard if request.instruction in WRITES]
    return str(refusal.value)


@pytest.mark.parametrize("model", servo_models().values(), ids=servo_models())
def test_every_model_moves_in_si_units_with_the_fewest_exchanges(rods, bench, model):
    """7: AX servos have no group read."""
    emulator = bench(rods(*[model.name] * 3))
    emulator.stage.emulator.directions[1] = -1
    with emulator.connect() as rig:
        hold(rig, 0.1, 1)
        time.sleep(0.03)
        emulator.heard.clear()
        ticks = hold(rig, 0.1, 5)
        raw = emulator.registers("position")
        instructions = [request.instruction for request in emulator.heard]
        retries = rig.backend.retries
    read = {"AX": [0x02] * 3, "MX": [0x92]}.get(model.table, [0x82])
    assert retries or instructions == [*read, 0x83] * 5
    step = 0.1 / (math.radians(300) / 1024 if model.table in ("AX", "XL320") else math.tau / 4096)
    assert raw == pytest.approx(model.ticks / 2 + step * np.array([1, -1, 1]), abs=2)
    reading = ticks[-1].observation.reading
    assert reading.position == pytest.approx(0.1, abs=0.006)
    assert reading.voltage == pytest.approx(model.voltage, abs=0.05)
    assert reading.temperature == pytest.approx(25, abs=1)
    assert events(ticks) == []
    assert emulator.registers("torque_enable") == [0, 0, 0]


def test_protocols_and_tables_mix_on_one_bus(rods, bench):
    emulator = bench(rods(XL430, XL430, "AX-12A", "MX-28", "XL-320"))
    emulator.servos[1].protocol = 1
    with emulator.connect() as rig:
        assert hold(rig, -0.1, 6)[-1].observation.reading.position == pytest.approx(-0.1, abs=0.006)


@pytest.mark.parametrize("model", [XL430, "MX-28", "AX-12A"])
def test_a_missing_servo_takes_no_others_with_it_and_returns_gently(rods, bench, model):
    """1."""
    emulator = bench(rods(*[model] * 6))
    with emulator.connect() as rig:
        hold(rig, 0, 2)
        emulator.operate("unplug rod2")
        without = hold(rig, 0.5, 6)
        emulator.operate("plug rod2")
        after = hold(rig, 0.5, 16)
    assert all(tick.observation.reading.answered.tolist() == [n != 2 for n in range(6)] for tick in without[1:])
    assert events(without + after) == [("servo_lost", "rod2_pivot"), ("servo_back", "rod2_pivot")]
    path = np.array([tick.observation.reading.position[2] for tick in after])
    assert np.nanmax(np.diff(path)) < 0.1
    assert path[-1] == pytest.approx(0.5, abs=0.01)


def test_an_interrupt_inside_an_exchange_still_releases_everything(rods, bench, monkeypatch):
    """2."""
    emulator = bench(rods(*[XL430] * 3))
    with pytest.raises(KeyboardInterrupt), emulator.connect() as rig:
        hold(rig, 0, 2)

        def interrupt(_):
            monkeypatch.undo()
            raise KeyboardInterrupt

        monkeypatch.setattr(rig.backend._port, "readPort", interrupt)
        hold(rig, 0, 1)
    assert emulator.registers("torque_enable") == [0, 0, 0]


def test_torque_off_goes_on_past_a_silent_servo(rods, bench, caplog):
    """3."""
    emulator = bench(rods(*[XL430] * 4))
    with emulator.connect() as rig:
        hold(rig, 0, 2)
        emulator.operate("damage silence:rod0")
    assert emulator.registers("torque_enable")[1:] == [0, 0, 0]
    assert rig.unreleased == ["rod0_pivot"]
    assert "unconfirmed for rod0_pivot" in caplog.text


@pytest.mark.parametrize("delay", [0.06, 0.13])
def test_a_late_reply_is_not_taken_for_a_new_reading(rods, bench, delay):
    """4."""
    emulator = bench(rods(XL430, XL430))
    with emulator.connect() as rig:
        emulator.operate(f"delay {delay}")
        started = time.monotonic()
        rig.backend.read()
        emulator.operate("pose all=1.0")
        readings = []
        while time.monotonic() < started + 0.3:
            readings.append(rig.backend.read().position)
        assert rig.backend.retries > 0
    answered = np.array(readings)[~np.isnan(readings)]
    assert answered.size and answered == pytest.approx(1.0, abs=0.002)


def test_a_slow_adapter_is_named_before_any_motion(rods, bench):
    """6."""
    message = problems(bench(rods(*["AX-12A"] * 12), conditions=Conditions(latency=0.016)))
    assert "cannot keep the loop's rate" in message and "latency_timer" in message


def test_group_reads_cope_with_that_adapter_and_with_the_factory_baud_rate(spider, bench):
    with bench(spider, baud=57_600, conditions=Conditions(latency=0.016)).connect() as rig:
        assert all(tick.observation.reading.answered.all() for tick in hold(rig, 0, 8)[4:])


def test_a_block_that_needs_stuffing_decodes_exactly(rods, bench):
    """8."""
    emulator = bench(rods("XL330-M288"))
    emulator.servos[0].sense = lambda *_: emulator.servos[0].set(load=-1, speed=-3, position=2048)
    wire, write = [], emulator.stage.emulator.terminal.write
    emulator.stage.emulator.terminal.write = lambda data: (wire.append(data), write(data))
    with emulator.connect() as rig:
        reading = rig.backend.read()
    assert b"\xff\xff\xfd\xfd" in wire[-1]
    assert (reading.position[0], reading.velocity[0]) == (0, pytest.approx(-3 * 0.229 * math.tau / 60))
    assert reading.torque[0] == pytest.approx(-0.52 / 1470)


def test_the_wrong_model_is_named_and_nothing_is_written(rods, bench):
    """9."""
    emulator = bench(rods(XL430))
    emulator.servos[0].set(model_number=350)
    assert "says XL430-W250, but the bus has XL-320" in problems(emulator)


def test_all_problems_are_reported_together(rods, bench):
    emulator = bench(rods(*[XL430] * 8))
    emulator.operate("unplug rod0")
    emulator.servos[1].set(operating_mode=1)
    emulator.servos[2].volts = 6.3
    emulator.servos[3].set(homing_offset=100)
    emulator.operate("pose rod4=150deg")
    emulator.operate("overload rod5")
    emulator.servos[6].set(max_position=2100)
    emulator.servos[7].set(drive_mode=8)
    causes = [
        "no answer",
        "position mode",
        "supply",
        "homing offset",
        "150deg",
        "overload",
        "position limits",
        "Drive Mode",
    ]
    lines = problems(emulator).splitlines()[1:]
    assert [
        (f"rod{n}_pivot" in line, cause in line) for n, (line, cause) in enumerate(zip(lines, causes, strict=True))
    ] == [(True, True)] * 8


def test_absent_servos_are_neither_required_nor_reported(rods, bench):
    emulator = bench(rods(XL430, XL430), damage=["remove:rod0"])
    with emulator.connect(absent=["rod0"]) as rig:
        assert events(hold(rig, 0, 5)) == []


@pytest.mark.parametrize("model", [XL430, "AX-12A"])
def test_no_jump_to_an_old_goal_at_torque_on(rods, bench, model):
    """10."""
    emulator = bench(rods(model))
    emulator.operate("pose all=60deg")
    assert emulator.registers("goal_position") == [emulator.servos[0].model.ticks // 2]
    with emulator.connect() as rig:
        path = [tick.observation.reading.position[0] for tick in rig.stand()]
    assert (path[0], path[-1]) == pytest.approx((math.pi / 3, 0), abs=0.01)
    assert np.abs(np.diff(path)).max() < 0.1


def test_torque_stays_off_if_the_holding_goal_was_silently_refused(rods, bench):
    emulator = bench(rods(XL430, XL430))
    emulator.operate("pose all=60deg")
    with emulator.connect() as rig:
        emulator.servos[0].set(max_position=2100)
        assert events(hold(rig, 1.0, 8)) == [("no_torque", "rod0_pivot")]
        assert emulator.registers("torque_enable") == [0, 1]


@pytest.mark.parametrize("model", [XL430, "XL-320", "AX-12A"])
def test_an_overload_stops_the_walk_within_two_ticks_and_voids_it(rods, bench, model):
    """11 and 12."""
    emulator = bench(rods(model, model))
    with emulator.connect() as rig:
        walked = []
        rig.loop.listeners.append(lambda tick: walked.append(tick) if tick.phase == "walk" else None)
        rig.loop.listeners.append(lambda tick: len(walked) == 3 and emulator.operate("overload rod1"))
        walk = rig.walk(gk.load_gait(rig.robot), 5)
        assert [(event.kind, event.joint) for event in walk.events] == [("overload", "rod1_pivot")]
        assert (walk.stopped_by.message, walk.void is not None) == ("rod1_pivot reports overload", True)
        assert len(walk.ticks) <= 5
        assert walk.end.reading.answered.all()
        assert events(hold(rig, 0, 4)[1:]) == []
        assert emulator.servos[1].drive_share == 0  # and it is not restarted
    assert 0x08 not in [request.instruction for request in emulator.heard]


@pytest.mark.parametrize("model", [XL430, "AX-12A"])
def test_a_servo_that_reboots_between_two_ticks_is_noticed_and_set_up_again(rods, bench, model):
    emulator = bench(rods(model, model))
    with emulator.connect() as rig:
        hold(rig, 0, 4)
        time.sleep(0.03)
        emulator.servos[0].reboot(0.01)
        assert events(hold(rig, 0, 4)) == [("servo_restarted", "rod0_pivot")]
        assert emulator.servos[0].drive_share == pytest.approx(0.8, abs=0.002)
        assert emulator.registers("watchdog") == [25 if model == XL430 else 0] * 2


def test_a_pause_trips_the_watchdog_and_the_next_write_clears_it(rods, bench):
    emulator = bench(rods(XL430))
    with emulator.connect() as rig:
        hold(rig, 0, 1)
        time.sleep(0.7)
        assert emulator.registers("watchdog") == [0xFF]
        assert hold(rig, 0.2, 5)[-1].observation.reading.position == pytest.approx(0.2, abs=0.01)


def test_models_without_a_watchdog_are_named(rods, bench, caplog):
    """14, in part."""
    bench(rods(XL430, "MX-64")).connect().close()
    assert "No bus watchdog in rod1_pivot:" in caplog.text


def test_a_lost_bus_stops_the_walk_and_a_new_one_starts_gently(rods, bench):
    emulator = bench(rods(XL430, XL430))
    with emulator.connect(on_fault="continue") as rig:
        rig.loop.listeners.append(lambda tick: tick.phase == "walk" and emulator.operate("unplug adapter"))
        walk = rig.walk(gk.load_gait(rig.robot), 5)
        assert (walk.stopped_by.kind, len(walk.events)) == ("bus_lost", 1)
        time.sleep(0.5)
        emulator.operate("plug adapter")
        path = np.array([tick.observation.reading.position for tick in rig.stand()])
    assert np.abs(np.diff(path, axis=0)).max() < 0.1
    assert path[-1] == pytest.approx(0, abs=0.01)


def test_bad_goals_never_reach_the_bus(rods, bench):
    emulator = bench(rods(*[XL430] * 4))
    with emulator.connect() as rig:
        hold(rig, 0, 1)
        rig.backend.write(np.array([np.nan, np.inf, 100, -100]), 0.125)
        assert emulator.registers("goal_position") == [2048, 2048, 3072, 1024]


def test_a_port_has_one_owner(rods, bench):
    emulator = bench(rods(XL430))
    with emulator.connect(), pytest.raises(gk.RunFailed, match="another program has it open"):
        emulator.connect()


def test_a_bad_bus_gives_true_readings_from_nearly_every_live_servo(hexapod, bench):
    emulator = bench(hexapod, conditions=Conditions(loss=0.05, corruption=0.01))
    emulator.operate("pose all=0.3")
    with emulator.connect() as rig:
        emulator.operate("unplug leg2_lift")
        positions = np.array([rig.backend.read().position for _ in range(60)])
    assert np.isnan(positions[:, 7]).all()
    live = np.delete(positions, 7, axis=1)
    assert np.isfinite(live).mean() > 0.97
    assert live[np.isfinite(live)] == pytest.approx(0.3, abs=0.001)


def test_one_late_reply_does_not_bury_a_slow_bus_in_retries(spider, bench):
    emulator = bench(spider, baud=115_200)
    with emulator.connect() as rig:
        emulator.operate("delay 0.012")
        assert rig.backend.read().answered.all()
        assert rig.backend.retries <= 4
