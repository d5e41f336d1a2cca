import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from mcap.reader import make_reader

import gaitkeeper as gk
from firmware_bridge.simulated.mock import MockBackend
from robot_runtime.control.clock import SimulatedClock
from robot_runtime.core.limits import Limits


@given(arrays(float, (6, 8), elements=st.floats()))
def test_no_wish_gets_past_the_limits(spider, wishes):
    limits = Limits(spider, spider.stand)
    goals = np.array([spider.stand, *map(limits, wishes)])
    assert (np.abs(goals) <= 1).all()
    assert np.abs(np.diff(goals, axis=0)).max() <= 0.8 * 57 * 2 * np.pi / 60 / 8 + 1e-9


def test_a_slow_tick_is_counted_and_later_ticks_keep_to_the_grid(spider):
    clock = SimulatedClock()

    class Slow(MockBackend):
        def write(self, goals, seconds):
            clock.sleep_until(clock.now() + (0.3 if clock.now() == 1.0 else 0.01))
            super().write(goals, seconds)

    with gk.Rig(spider, Slow(spider.servos, spider.stand), clock) as rig:
        walk = rig.walk(gk.load_gait(spider), 2)
    assert walk.summary()["missed_ticks"] == 2
    assert [observation.t for observation in walk.observations[3:7]] == [0.875, 1.0, 1.375, 1.5]


def test_the_wall_clock_never_runs_a_tick_early(spider):
    with gk.connect(spider, "mock", realtime=True) as rig:
        walk = rig.walk(gk.load_gait(spider), 0.5)
    assert all(observation.lateness > 0 for observation in walk.observations)


def test_it_ramps_from_where_it_is_and_ends_at_rest_released(hexapod):
    backend = MockBackend(hexapod.servos, np.full(18, 0.6))
    ticks = []
    with gk.Rig(hexapod, backend, SimulatedClock()) as rig:
        rig.loop.listeners.append(ticks.append)
        rig.stand()
    goals = np.array([np.full(18, 0.6), *(tick.goals for tick in ticks)])
    assert np.abs(np.diff(goals, axis=0)).max() <= 0.5 / 8 + 0.001
    assert goals[-1] == pytest.approx(hexapod.rest)
    assert (backend.read().torque == 0).all()


def test_a_lost_servo_is_reported_once_and_stops_the_walk_if_asked(spider):
    walks = {}
    for on_fault in ("continue", "stop"):
        with gk.connect(spider, "mock", on_fault=on_fault) as rig:
            walks[on_fault] = rig.walk(gk.load_gait(spider), 4, ["silence:leg1_knee@1"])
        assert [(event.kind, event.joint) for event in walks[on_fault].events] == [
            ("servo_lost", "leg1_knee"),
            ("damage_detected", "leg1_knee"),
        ]
    assert (walks["continue"].seconds, walks["stop"].seconds) == (4, 1.375)


@pytest.mark.parametrize("damage", ["remove:leg9", "remove:leg1@99", "payload:body=1"])
def test_bad_damage_is_refused_before_anything_moves(spider, damage):
    ticks = []
    with gk.connect(spider, "mock") as rig, pytest.raises(gk.BadInput):
        rig.loop.listeners.append(ticks.append)
        rig.walk(gk.load_gait(spider), 4, [damage])
    assert ticks == []


def test_the_log_holds_every_tick_and_event(spider, tmp_path):
    with gk.connect(spider, "batch", log=tmp_path / "walk.mcap") as rig:
        walk = rig.walk(gk.load_gait(spider), 2, ["silence:leg0_hip@1"])
    with (tmp_path / "walk.mcap").open("rb") as stream:
        messages = [
            (channel.topic, json.loads(message.data)) for _, channel, message in make_reader(stream).iter_messages()
        ]
    ticks = [message for topic, message in messages if topic == "/tick" and message["phase"] == "walk"]
    assert np.allclose([tick["goals"] for tick in ticks], [tick.goals for tick in walk.ticks], atol=1e-5, rtol=0)
    assert ticks[-1]["position"][0] is None
    assert [message["joint"] for topic, message in messages if topic == "/event"] == ["leg0_hip"] * 2
    errors = np.array([tick["position"] for tick in ticks[1:]], float) - [tick["reference"] for tick in ticks[:-1]]
    assert np.sqrt(np.nanmean(errors**2)) == pytest.approx(walk.tracking_rms, rel=0.1)


def test_deadlines_start_once_torque_is_on(spider):
    clock = SimulatedClock()

    class SlowToPower(MockBackend):
        def power(self, share):
            clock.sleep_until(clock.now() + 0.2)
            return super().power(share)

    with gk.Rig(spider, SlowToPower(spider.servos, spider.stand), clock) as rig:
        ticks = rig.stand()
    assert [(tick.observation.t, tick.missed) for tick in ticks[:2]] == [(0, 0), (0.325, 0)]
