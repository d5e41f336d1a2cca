import math

import numpy as np
import pytest

import gaitkeeper as gk
from sim_twin.simulator import EngineSimulator

pytestmark = pytest.mark.parametrize("engine", ["twin", "batch"])


def walk(robot, engine, damage=(), seconds=5, **options):
    with gk.connect(robot, engine, **options) as rig:
        return rig.walk(gk.load_gait(robot), seconds, damage, hold=False)


def test_the_tripod_walks_at_the_speed_of_its_stride(hexapod, engine):
    # Two strides a second, each the chord that a foot 0.145 m out sweeps through 45 degrees.
    assert walk(hexapod, engine).speed == pytest.approx(2 * 2 * 0.145 * math.sin(math.pi / 8), rel=0.2)


@pytest.mark.parametrize("name", ["spider", "gecko", "snake", "baby_a", "baby_b"])
def test_every_built_in_walker_keeps_walking(robots, engine, name):
    walked = walk(robots(name), engine, seconds=20)
    assert walked.speed > (0.025 if name == "snake" else 0.1)
    assert walked.events == []


def test_a_gait_repeats_after_another_and_in_a_fresh_process(hexapod, engine, cli):
    """Field report 19."""
    tripod, other = np.array(gk.load_gait(hexapod).parameters), np.random.default_rng(0).random(36)
    ends = (
        EngineSimulator(hexapod, engine).evaluate(hexapod.settings.generator, np.array([tripod, other, tripod]), 5).end
    )
    assert ends[0] == ends[2] != ends[1]
    assert (
        walk(hexapod, engine).speed == cli("run", "hexapod", "--backend", engine, "--seconds", 5, "--no-hold")["speed"]
    )


@pytest.mark.parametrize("name", ["hexapod", "spider"])
def test_bulk_evaluation_agrees_with_the_control_loop(robots, engine, name):
    robot = robots(name)
    gait = gk.load_gait(robot)
    measures = EngineSimulator(robot, engine).evaluate(gait.generator, np.array([gait.parameters]), 5)
    assert measures.end[0].real / 5 == pytest.approx(walk(robot, engine, imc="off").speed, rel=0.02)


def test_the_tripod_keeps_each_foot_down_about_half_the_time(hexapod, engine):
    gait = gk.load_gait(hexapod)
    measures = EngineSimulator(hexapod, engine).evaluate(gait.generator, np.array([gait.parameters, [0] * 36]), 5)
    assert measures.feasible.all()
    assert measures.contact[0].mean() == pytest.approx(0.5, abs=0.06)
    assert measures.contact[0] == pytest.approx(0.5, abs=0.2)  # the body pitches, which unloads the front feet
    assert measures.contact[1] == pytest.approx(1)


def test_gaits_that_strike_leg_on_leg_are_infeasible(hexapod, engine):
    # Legs 0 and 1 swing towards each other, or side by side.
    towards, together = ([1, 0, 0.5, 0, 0, 0, 1, phase, 0.5, 0, 0, 0] + [0] * 24 for phase in (0.5, 0))
    robot = gk.load_robot("hexapod")
    robot.lower[:], robot.upper[:] = -1.3, 1.3
    wider = hexapod.settings.generator.model_copy(update={"swing": 1.2})
    feasible = (
        EngineSimulator(robot, engine)
        .evaluate(wider, np.array([towards, np.multiply(together, [0.3, 1, 1] * 12)]), 2)
        .feasible
    )
    assert feasible.tolist() == [False, True]


@pytest.mark.parametrize("allowed", [True, False])
def test_dragging_the_body_is_infeasible_only_where_the_file_forbids_it(write_robot, engine, allowed):
    robot = gk.load_robot(write_robot(axis="z", length=0.02, mounted_at=None, body_may_touch_ground=allowed))
    still = np.array([[0, 0, 0, 0.5]])
    assert EngineSimulator(robot, engine).evaluate(robot.settings.generator, still, 1).feasible[0] == allowed


@pytest.mark.parametrize(
    "spec",
    [
        "remove:leg1", "shorten:leg1=0.5", "unpower:leg1", "lock:leg1_lift=-45deg", "offset:leg1_lift=-30deg",
        "slip:leg1_lift=-30deg", "weaken:all=0.3", "silence:leg1", "noise:all=0.3", "payload:body=6",
        "friction:ground=0.02", "stiffen:leg1=1", "wear:all=0.8",
    ],
)  # fmt: skip
def test_each_damage_slows_the_tripod_from_the_start_or_in_mid_run(hexapod, engine, spec):
    intact, late, early = (walk(hexapod, engine, specs, seconds=6, imc="off") for specs in ([], [spec + "@2"], [spec]))
    assert early.speed < 0.9 * intact.speed
    assert np.array_equal(late.path[:17], intact.path[:17])
    assert late.speed < 0.95 * intact.speed
    assert np.linalg.norm(np.diff(late.path, axis=0), axis=1).max() < 0.12  # no jump as the body is rebuilt


def test_a_harmless_rebuild_keeps_the_motion(hexapod, engine):
    assert walk(hexapod, engine, ["payload:body=0@2.25"]).path == pytest.approx(walk(hexapod, engine).path, abs=0.03)


def test_shortened_legs_lower_the_body_and_payload_adds_its_mass(hexapod, engine):
    with gk.connect(hexapod, engine) as rig:
        rig.damage("shorten:all=0.5")
        rig.damage("payload:body=0.5")
        body = rig.witness.engine.world.body
    assert body.clearance(hexapod.stand) == pytest.approx(0.145 / 2)
    assert body.mass == pytest.approx(3.16 - 6 * 0.03 + 0.5)


@pytest.mark.parametrize("name", ["hexapod", "spider"])
def test_a_robot_with_every_leg_removed_does_not_walk(robots, engine, name):
    walked = walk(robots(name), engine, ["remove:all"], seconds=1)
    assert walked.stopped_by.kind == "bus_lost"
    assert (walked.speed, walked.tracking_rms) == (None, None)


def test_the_gap_is_a_repeatable_change(hexapod, engine):
    nominal, first, again, second = (walk(hexapod, engine, gap=gap).speed for gap in (None, 1, 1, 2))
    assert first == again
    assert len({nominal, first, second}) == 3
    assert first == pytest.approx(nominal, rel=0.25)


def test_a_snake_that_only_inches_goes_straight(robots, engine):
    # Its hips stay still, so nothing in it can tell left from right.
    snake, inching = robots("snake"), [1, 0, 1, 0, 1, 0, 0, 0, 0.25, 0.5, 0.5, 0.5, 0.5]
    measures = EngineSimulator(snake, engine).evaluate(snake.settings.generator, np.array([inching]), 20)
    assert abs(measures.end[0]) > 0.3
    assert abs(measures.turn[0]) < 0.1


def test_the_ground_has_no_edge(spider, engine, monkeypatch):
    monkeypatch.setattr("sim_twin.engines.twin.GROUND_REACH", 1.0)
    walked = walk(spider, engine, seconds=10)
    assert walked.path[-1][0] > 2
    assert walked.end.pose.position[2] > 0
