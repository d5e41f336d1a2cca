import math

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import gaitkeeper as gk
from robot_runtime.core.estimator import Estimate
from robot_runtime.core.simulator import open_loop_goals
from robot_runtime.driving.pilots import Velocity
from robot_runtime.gaits.open_loop import OpenLoop
from robot_runtime.gaits.steered import SteeredGait
from robot_runtime.generators.cpg import PaperCpg
from robot_runtime.imc.controller import NO_IMC
from sim_twin.closed_loop import BatchSimulation
from sim_twin.simulator import EngineSimulator

WALKERS = [name for name in gk.built_in_robots() if name != "arm"]


def events(walk, kind):
    return [event for event in walk.events if event.kind == kind]


@pytest.mark.parametrize("name", ["hexapod", "gecko"])
def test_the_fast_path_equals_the_step(robots, name):
    robot = robots(name)
    generator = robot.settings.generator
    parameters = np.random.default_rng(0).random((4, generator.size(robot)))
    ahead = EngineSimulator(robot).play(open_loop_goals(robot, generator, parameters, 2))
    stepped = BatchSimulation(robot, 4).walk(OpenLoop(robot, generator.waveform(robot, parameters)), NO_IMC, 2)
    assert stepped.goals == pytest.approx(ahead.goals)
    assert stepped.angles == pytest.approx(ahead.angles, abs=0.002)  # an encoder's count
    assert stepped.path == pytest.approx(ahead.path, abs=1e-4)
    assert stepped.contacts == pytest.approx(ahead.contacts)


def test_a_steered_batch_walks_as_one_robot_does(spider):
    gait, pilot = gk.load_gait(spider).model_copy(update={"imc": "off"}), Velocity((0.1, 0, 0.2))
    batch = BatchSimulation(spider, 3).walk(SteeredGait(spider, gait, batch=(3,)), NO_IMC, 6, pilot)
    with gk.connect(spider, "batch") as rig:
        alone = gk.drive(rig, gait, velocity=(0.1, 0, 0.2), seconds=6)
    assert batch.path[:, -1] == pytest.approx([alone.trajectory.path[-1]] * 3, abs=0.01)


@pytest.mark.parametrize("name", WALKERS)
def test_every_built_in_walker_follows_an_arc_each_way(robots, name):
    robot = robots(name)
    speed = abs(gk.load_gait(robot).valid_steering.velocity) / 2
    for turning in (0.2, -0.2):
        with gk.connect(robot, "batch", gap=5, worn=True) as rig:
            walk = gk.drive(rig, velocity=(speed, 0, turning), seconds=20)
        assert walk.velocity[::2] == pytest.approx([speed, turning], rel=0.15)
        assert walk.events == []


def test_a_gait_from_an_old_file_that_circles_is_held_to_its_line(robots):
    gecko = robots("gecko")
    own = gk.load_gait(gecko)
    bent = gk.Gait(
        robot=own.robot, generator=own.generator, parameters=[*own.parameters[:15], 0.8, *own.parameters[16:]]
    )
    with gk.connect(gecko, "batch", gap=2) as rig:
        loose, held = rig.trial(bent, 40), rig.trial(bent, 40, hold=True)
        trimmed = rig.trial(held.gait, 40)
    # The gecko swings its head by half a radian in each stride, so the turn is that of the line fitted to its heading.
    assert abs(loose.turned) > 2 > 0.5 > abs(40 * trimmed.trajectory.measures.turning)
    assert np.abs(held.path[:, 1]).max() < 0.3 and held.speed > max(0.12, 1.5 * loose.speed)


def test_the_papers_cpg_can_be_steered_though_it_never_repeats(spider):
    parameters = np.random.default_rng(3).random(18).tolist()
    gait, turns = gk.Gait(robot=spider.identity, generator=PaperCpg(), imc="off", parameters=parameters), []
    with gk.connect(spider, "batch") as rig:
        for turning in (0.05, -0.05):
            turns.append(gk.drive(rig, gait, velocity=(0, 0, turning), seconds=40, recover=False).turned)
    assert turns[0] > 0.5 and turns[1] < -0.5


def test_an_edited_gait_drops_its_steering_and_a_spoiled_steering_is_refused(spider, tmp_path):
    path = tmp_path / "gait.yaml"
    gk.load_gait(spider).save(path)
    document = yaml.safe_load(path.read_text())
    path.write_text(yaml.safe_dump(document | {"parameters": [0.5, *document["parameters"][1:]]}))
    assert gk.load_gait(spider).valid_steering and gk.load_gait(spider, path).valid_steering is None
    document["steering"]["knots"].reverse()
    path.write_text(yaml.safe_dump(document))
    with pytest.raises(gk.BadInput, match="Delete `steering`"):
        gk.load_gait(spider, path)


@given(st.lists(st.tuples(*[st.floats(-100, 100)] * 3, st.floats(-1, 1) | st.none()), min_size=2, max_size=30))
def test_no_command_or_measurement_makes_the_joints_jump(spider, ticks):
    gait = gk.load_gait(spider)
    policy, angles = SteeredGait(spider, gait), []
    for *command, motion in ticks:
        estimate = Estimate() if motion is None else Estimate(None, np.array(motion + 0j), np.array(motion))
        angles.append(policy.step(gk.Observation(0, 0, None, estimate), gk.Twist(*command)))
    stride = gait.waveform(spider)(np.arange(24) * spider.period)
    assert np.abs(np.diff(angles, axis=0)).max() < 2 * np.abs(np.diff(stride, axis=0)).max()


def test_commands_change_in_mid_stride_and_nothing_moves_without_one(hexapod):
    def stick(observation):
        phases = (2, (0, 0, 0)), (10, (0.2, 0, 0)), (18, (0.08, 0, 0.2)), (26, (0.15, 0, -0.15)), (30, (0, 0, 0))
        return next((command for until, command in phases if observation.t < until), None)

    with gk.connect(hexapod, "batch") as rig:
        walk = gk.drive(rig, velocity=stick)
    velocity, turning = walk.trajectory.velocities
    for second, wanted in ((5.5, (0.2, 0)), (13.5, (0.08, 0.2)), (21.5, (0.15, -0.15))):
        span = slice(int(8 * second), int(8 * second) + 32)
        assert (velocity.real[span].mean(), turning[span].mean()) == pytest.approx(wanted, abs=0.035)
    for ticks in (walk.ticks[:12], walk.ticks[-12:]):
        assert np.array([tick.reference for tick in ticks]) == pytest.approx(np.tile(hexapod.stand, (12, 1)))
    assert walk.events == []


@pytest.mark.parametrize("command", [(1, 0, 1), (0, 0.2, 0), (0.05, 0, 3)])
def test_a_command_beyond_reach_is_scaled_down_and_the_user_told_once(spider, command):
    with gk.connect(spider, "batch") as rig:
        walk = gk.drive(rig, velocity=command, seconds=15)
    (told,) = events(walk, "command_scaled")
    assert told.t < 2 and not told.fault
    assert (np.abs(walk.velocity) <= np.abs(command) + 0.02).all()
    if command == (1, 0, 1):  # it keeps to the arc, of radius 1 m
        assert walk.velocity[0] / walk.velocity[2] == pytest.approx(1, rel=0.15) and walk.velocity[0] > 0.15


def test_without_a_pose_run_is_open_loop_and_drive_trusts_simulation(spider):
    with gk.connect(spider, "batch", pose="none") as rig:
        walked = rig.walk(gk.load_gait(spider), 4)
        driven = gk.drive(rig, velocity=(0.1, 0, 0.2), seconds=10).driving_summary()
    with gk.connect(spider, "batch") as rig:
        assert walked.speed == rig.walk(gk.load_gait(spider), 4, hold=False).speed
    assert driven["odometry"] is None and driven["turned"] == pytest.approx(2, rel=0.4)


def test_what_was_not_measured_is_unknown(spider):
    with gk.connect(spider, "mock") as rig:
        walk = rig.walk(gk.load_gait(spider), 1)
    assert (walk.speed, walk.turned, walk.fell, walk.summary()["position"]) == (None,) * 4
    assert not walk.trajectory.measures.feasible and math.isnan(walk.trajectory.measures.turn)
