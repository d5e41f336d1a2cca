from dataclasses import replace

import numpy as np
import pytest

import gaitkeeper as gk
from firmware_bridge.simulated.mock import MockBackend
from robot_runtime.control.clock import SimulatedClock
from robot_runtime.control.session import Handling


def swing(ticks):
    return np.ptp([tick.goals for tick in ticks], axis=0).max()


def walk_while(robot, seconds, **trends):
    """A walk during which each named reading follows a function of time."""
    clock = SimulatedClock()

    class Trending(MockBackend):
        def read(self):
            return replace(super().read(), **{name: np.zeros(8) + trend(clock.now()) for name, trend in trends.items()})

    with gk.Rig(robot, Trending(robot.servos, robot.stand), clock) as rig:
        return rig.walk(gk.load_gait(robot), seconds)


def test_a_hot_servo_eases_the_gait_then_stops_it_before_its_own_limit(spider):
    walk = walk_while(spider, 200, temperature=lambda t: np.where(np.arange(8) == 3, 50 + t / 5, 40))
    assert [(event.kind, event.joint) for event in walk.events] == [("hot", "leg1_knee"), ("overheat", "leg1_knee")]
    assert walk.end.reading.temperature[3] < 72  # the XL430's shutdown
    assert swing(walk.ticks[-24:]) == pytest.approx(0.52 * swing(walk.ticks[8:32]), rel=0.1)


def test_a_sagging_battery_eases_the_gait_then_stops_it(spider):
    walk = walk_while(spider, 200, voltage=lambda t: 11 - t / 50)
    assert [event.kind for event in walk.events] == ["battery_low", "battery_flat"]
    assert walk.end.reading.voltage[0] == pytest.approx(0.85 * 11.1, abs=0.05)
    assert swing(walk.ticks[-24:]) < 0.65 * swing(walk.ticks[8:32])


def test_a_dip_at_each_stride_is_not_a_flat_battery(spider):
    assert walk_while(spider, 20, voltage=lambda t: 9.0 if t % 1 == 0.5 else 11.5).events == []


def test_a_robot_that_is_too_hot_is_not_powered(spider):
    walk = walk_while(spider, 5, temperature=lambda t: 70)
    assert (walk.stopped_by.kind, walk.lead_in, walk.ticks) == ("overheat", [], [])


def test_a_joint_stalled_for_a_second_is_released_alone(spider):
    with gk.connect(spider, "mock") as rig:
        rig.stand()
        rig.damage("lock:leg0_hip=50deg")
        ticks = [rig.loop.tick(spider.stand, "walk") for _ in range(16)]
    assert [
        (count, event.kind, event.joint) for count, tick in enumerate(ticks) for event in tick.observation.events
    ] == [(9, "stall", "leg0_hip")]
    assert ticks[-1].observation.reading.powered.tolist() == [False] + [True] * 7


def test_a_real_robot_fades_in_and_keeps_to_its_size(spider):
    walks = []
    for handling in (Handling(), Handling(real=True, size=0.25)):
        with gk.Rig(spider, MockBackend(spider.servos, spider.stand), SimulatedClock(), None, handling) as rig:
            walks.append(rig.walk(gk.load_gait(spider), 4))
    full, careful = walks
    fading = [tick.reference for tick in careful.lead_in if tick.phase == "fade"]
    assert fading[0] == pytest.approx(full.ticks[0].reference / 4 / 8)
    assert careful.ticks[0].reference == pytest.approx(full.ticks[8].reference / 4)


def test_a_full_disk_does_not_stop_the_robot(spider, tmp_path, caplog, monkeypatch):
    def no_space(*_):
        raise OSError(28, "No space left on device")

    with gk.connect(spider, "mock", log=tmp_path / "walk.mcap") as rig:
        monkeypatch.setattr("mcap.writer.Writer.add_message", no_space)
        assert rig.walk(gk.load_gait(spider), 2).seconds == 2
    assert caplog.text.count("No space left") == 1
