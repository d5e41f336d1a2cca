import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import gaitkeeper as gk
from firmware_bridge.backend import Reading
from robot_runtime.imc.controller import MAX_CORRECTION
from robot_runtime.imc.modes import make_controller
from robot_runtime.imc.response import Response

LEARNING = ["adaptive", "vanilla", "reservoir"]


def walk(robot, imc, damage=(), seconds=20, backend="batch", **options):
    with gk.connect(robot, backend, imc=imc, **options) as rig:
        return rig.walk(gk.load_gait(robot), seconds, damage, hold=False)


def reading_at(position, speed=0.0):
    zeros = np.zeros_like(position)
    return Reading(position, zeros + speed, zeros, zeros, zeros, np.ones(8, bool), np.zeros(8, int))


def test_the_response_is_that_of_a_bare_servo(spider):
    response, ticks = Response(spider), walk(spider, "off", backend="mock", seconds=2).ticks
    for earlier, tick, later in zip(ticks, ticks[1:], ticks[2:], strict=False):
        step = tick.goals - earlier.goals
        expected = response.coasting(tick.observation.reading, earlier.goals) + response.gain * step
        assert later.observation.reading.position == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("damage", [[], ["offset:all=7deg"], ["weaken:all=0.75"]])
def test_adaptive_at_least_halves_the_tracking_error_of_a_servo_with_torque_to_spare(robots, damage):
    errors = [walk(robots("gecko"), imc, damage, backend="twin").tracking_rms for imc in ("adaptive", "off")]
    assert errors[0] < 0.5 * errors[1]


@pytest.mark.parametrize("mode", LEARNING)
def test_it_starts_as_a_pass_through(spider, mode):
    reference = np.linspace(-0.5, 0.5, 8)
    assert make_controller(mode, spider).correct(reference, reading_at(-reference), 0 * reference) == pytest.approx(
        reference
    )


@pytest.mark.parametrize("mode", LEARNING)
@given(arrays(float, (6, 3, 8), elements=st.floats(-3, 3) | st.just(np.nan)))
def test_no_reading_takes_a_goal_past_the_bound(spider, mode, ticks):
    imc, sent = make_controller(mode, spider), spider.stand
    for reference, position, speed in ticks:
        reference = np.nan_to_num(reference)
        sent = imc.correct(reference, reading_at(position, speed), sent)
        assert np.abs(sent - reference).max() <= MAX_CORRECTION + 1e-6


@pytest.mark.parametrize("spec", ["lock:leg0_knee=0.1", "unpower:leg0_knee", "silence:leg0_knee"])
def test_adaptive_leaves_a_blocked_or_dead_joint_alone(hexapod, spec):
    ticks = walk(hexapod, "adaptive", [spec + "@2"], backend="mock").ticks[-40:]
    corrections = np.abs([tick.goals - tick.reference for tick in ticks]).max(axis=0)
    assert corrections[2] < 0.01 < corrections[5]


def test_adaptive_does_not_push_a_weak_servo_into_a_stall(data):
    robot = gk.load_robot(data / "bodies" / "spider13.yaml")
    with gk.connect(robot, imc="adaptive") as rig:
        walked = rig.walk(gk.Gait.random(robot, 11), 15, ["weaken:all=0.3"], hold=False)
    assert "stall" not in {event.kind for event in walked.events}


def test_adaptive_is_as_good_after_standing_still_for_an_hour(spider):
    rng, imc, sent = np.random.default_rng(0), make_controller("adaptive", spider), spider.stand
    for _ in range(8 * 3600):
        sent = imc.correct(spider.stand, reading_at(sent - 0.05 + rng.normal(0, 0.001, 8)), sent)
    assert sent == pytest.approx(0.05, abs=0.01)
    with gk.connect(spider, "mock") as rig:
        rig.models["adaptive"].restore(imc.arrays())
        assert rig.walk(gk.load_gait(spider), 20).tracking_rms < 1.1 * walk(spider, None, backend="mock").tracking_rms


@pytest.mark.parametrize(("mode", "layers"), [("vanilla", {0, 1, 2}), ("reservoir", {2})])
def test_the_inverse_models_weights_learn_and_the_error_falls(spider, mode, layers):
    with gk.connect(spider, "batch", imc=mode) as rig:
        before = {name: values.copy() for name, values in rig.models[mode].arrays().items()}
        first, _, last = (
            rig.walk(gk.load_gait(spider), seconds, ["offset:all=2deg"] * (seconds == 5)) for seconds in (5, 50, 6)
        )
        after = rig.models[mode].arrays()
    for model in ("inverse", "forward"):
        assert {
            n for n in range(3) if np.abs(after[f"{model}.{n}.weights"] - before[f"{model}.{n}.weights"]).max() > 0.01
        } == layers
    assert last.tracking_rms < 0.85 * first.tracking_rms
    # The paper's sizes, for 8 joints.
    assert [after[f"{model}.{n}.weights"].shape[1:] for model in ("inverse", "forward") for n in (0, 2)] == [
        (32, 32),
        (32, 8),
        (24, 24),
        (24, 16),
    ]


@pytest.mark.parametrize("mode", LEARNING)
def test_models_outlive_the_program_and_belong_to_one_back_end(spider, tmp_path, mode):
    fresh = walk(spider, mode, ["offset:all=7deg"], 1).tracking_rms
    walk(spider, mode, ["offset:all=7deg"], state=tmp_path)
    assert walk(spider, mode, ["offset:all=7deg"], 1, state=tmp_path).tracking_rms < 0.9 * fresh
    assert (
        walk(spider, mode, [], 1, "mock", state=tmp_path).tracking_rms == walk(spider, mode, [], 1, "mock").tracking_rms
    )


def test_a_symmetric_gait_stays_straight_whatever_was_walked_before(spider):
    with gk.connect(spider, "batch", imc="adaptive") as rig:
        rig.walk(gk.Gait.random(spider, 3), 10, hold=False)
        after_another = rig.walk(gk.load_gait(spider), 40, hold=False)
    for walked in (after_another, walk(spider, "adaptive", seconds=40)):
        halfway, end = walked.observations[160].pose, walked.end.pose
        assert abs(end.motion_since(halfway)[2]) < 0.1


def test_it_does_not_learn_in_a_trial(spider):
    with gk.connect(spider, "batch") as rig:
        rig.walk(gk.load_gait(spider), 3)
        before = rig.models.snapshot()["adaptive"]
        rig.trial(gk.load_gait(spider))
        assert all(np.array_equal(before[name], values) for name, values in rig.models["adaptive"].arrays().items())


def test_robots_of_a_batch_do_not_affect_each_other(spider):
    alone, together = make_controller("adaptive", spider), make_controller("adaptive", spider, (2,))
    one, both = spider.stand, np.zeros((2, 8))
    waveform = spider.settings.generator.waveform(spider, np.random.default_rng(0).random((2, 25)))
    for references in map(waveform, np.arange(1, 31) * spider.period):
        one = alone.correct(references[0], reading_at(0.8 * one), one)
        both = together.correct(references, reading_at(0.8 * both), both)
    assert both[0] == pytest.approx(one)


@pytest.mark.realtime
@pytest.mark.parametrize("mode", LEARNING)
def test_every_mode_drives_the_bus_with_bounded_goals(spider, bench, mode):
    with bench(spider).connect(imc=mode) as rig:
        walked = rig.walk(gk.load_gait(spider), 3)
    assert len(walked.ticks) == 24
    assert 0.01 < np.abs([tick.goals - tick.reference for tick in walked.ticks]).max() <= MAX_CORRECTION + 1e-6
