import json
import math
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gaitkeeper as gk
from robot_runtime.core.trajectory import Trajectory
from robot_runtime.learning.bayesian import most_promising
from robot_runtime.learning.fitness import arc_end, fitness
from robot_runtime.pose.source import Pose
from tests.support import wait_until


@given(st.floats(0, 20), st.floats(-math.pi, math.pi), st.floats(-math.pi, math.pi))
def test_fitness_is_the_papers_equations_4_to_6(distance, bearing, target):
    made_good, deviation = distance * math.cos(bearing - target), distance * math.sin(bearing - target)
    assert fitness(distance * np.exp(1j * bearing), target) == pytest.approx(
        abs(made_good) * made_good - deviation**2, abs=1e-9
    )


def test_a_circle_is_read_as_its_speed_and_rate_of_turn(spider):
    times = np.linspace(0, 60, 481)
    circle = Pose.stack([Pose.on_floor(2 * math.sin(t / 5), 2 - 2 * math.cos(t / 5), t / 5) for t in times])
    joints = np.zeros((480, 8))
    course = Trajectory(spider, joints, joints, joints, circle, np.zeros((480, 6))).measures[None]
    assert course.turn == pytest.approx(12)
    assert (course.velocity[0], course.turning[0]) == pytest.approx((0.4, 0.2), abs=1e-4)
    assert arc_end(course.velocity, course.turning, 60) == pytest.approx(course.end, abs=1e-3)


def test_the_acquisition_search_beats_a_hundred_thousand_uniform_draws():
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import Matern

    rng = np.random.default_rng(0)
    tried, scores = rng.random((60, 18)), rng.exponential(2, 60)
    model = GaussianProcessRegressor(Matern(0.2, nu=2.5), alpha=0.001, optimizer=None).fit(
        tried, scores - scores.mean()
    )
    mean, spread = model.predict(
        np.vstack([most_promising(tried, scores, rng), rng.random((100_000, 18))]), return_std=True
    )
    assert np.argmax(mean + 3 * spread) == 0


@pytest.mark.parametrize(
    ("name", "symmetric"), [("spider", True), ("gecko", True), ("hexapod", True), ("baby_a", False)]
)
def test_which_bodies_are_symmetric(robots, name, symmetric):
    assert (robots(name).mirror is not None) == symmetric


@pytest.mark.parametrize("alternating", [True, False])
def test_a_mirrored_gait_goes_straight(robots, alternating):
    gecko = robots("gecko")
    gait = gk.Gait.random(gecko, 5)
    mirrored = gait.generator.made_symmetric(gecko, np.array(gait.parameters), np.array(alternating))
    turns = []
    for parameters in (mirrored.tolist(), gait.parameters):
        with gk.connect(gecko, "batch", imc="off") as rig:
            walk = rig.walk(gait.model_copy(update={"parameters": parameters}), 30, hold=False)
        headings = np.unwrap([observation.pose.heading for observation in walk.observations])
        turns.append(abs(np.polyfit(np.arange(241) / 8, headings, 1)[0]))
    assert turns[0] < 0.01 < turns[1]


@pytest.mark.parametrize("imc", ["off", "adaptive"])
def test_a_learned_gait_walks_as_promised_in_the_direction_asked(cli, imc):
    learned = cli(
        "learn", "gecko", "--trials", 60, "--seconds", 8, "--direction", 180, "--imc", imc, "--out", "back.yaml"
    )
    assert len(learned["fitness"]) == 60
    assert learned["best_fitness"] == max(learned["fitness"]) > 2 * np.median(learned["fitness"][:15])
    speed = cli("run", "gecko", "--gait", "back.yaml", "--seconds", 8, "--backend", "batch")["speed"]
    assert speed == pytest.approx(-learned["distance"] / 8, rel=0.2) and speed < -0.1


@pytest.mark.parametrize("options", [("--imc", "reservoir", "--seconds", 4), ("--learner", "paper", "--seconds", 20)])
def test_a_kill_and_a_resume_change_nothing(cli, start, tmp_path, options):
    learn = ["learn", "spider", "--trials", 90, *options, "--out"]
    process = start(*learn, "cut.yaml")
    wait_until((tmp_path / "cut.yaml.checkpoint").exists)
    process.kill()
    process.wait()
    assert "--resume" in cli(*learn, "cut.yaml", code=2)["error"] or (tmp_path / "cut.yaml").exists()
    assert "seed was 0" in cli(*learn, "cut.yaml", "--resume", "--seed", 1, code=2)["error"]
    assert cli(*learn, "cut.yaml", "--resume")["fitness"] == cli(*learn, "whole.yaml")["fitness"]


def test_learning_on_a_rig_starts_from_the_gait_given(spider, tmp_path):
    gait = gk.load_gait(spider)
    learner = gk.learn(spider, tmp_path / "gait.yaml", 7, seconds=2, init=gait, backend="twin")
    assert learner.tried[0].tolist() == gait.parameters
    assert learner.fitness[0] > 0.02


def test_the_imc_study_resumes_to_the_same_statistics(cli, tmp_path):
    study = ["study", "imc", "--body", "snake", "--body", "gecko", "--imc", "off", "--imc", "adaptive", "--runs", 3]
    study += ["--seconds", 3, "--workers", 1, "--trials"]
    cli(*study, 30, "--out", "parts")
    parts, whole = cli(*study, 53, "--out", "parts", "--resume"), cli(*study, 53, "--out", "whole")
    assert (parts["end_values"], parts["noise"]) == (whole["end_values"], whole["noise"])
    assert 0 < whole["end_values"]["gecko"]["pairs"]["off / adaptive"]["p"] < 1
    assert "1.72 ± 0.81" in (tmp_path / whole["report"]).read_text()
    assert json.loads((tmp_path / "whole" / "results.json").read_text())["noise"] == whole["noise"]


def test_the_recovery_study_compares_methods_on_the_same_cases(cli, tmp_path):
    study = ["study", "recovery", "spider", "--quick", "--method", "ite", "--method", "bo", "--trials", 3]
    study += ["--backend", "batch"]
    result = cli(*study, "--workers", 1)
    ite, blind = result["all"].values()
    assert ite["damaged_mean"] == blind["damaged_mean"] and ite["mean"] > blind["mean"]
    assert cli(*study, "--resume") == result
    assert "different" in cli(*study, "--resume", "--seed", 1, code=2)["error"]


@pytest.mark.realtime
def test_on_real_servos_trials_are_short_and_wait_for_hot_ones_to_cool(robots, bench, tmp_path):
    snake = robots("snake")
    emulator, torque_while_hot = bench(snake), []
    emulator.operate("heat leg0_hip 60")

    def cool():
        torque_while_hot.extend(emulator.registers("torque_enable"))
        emulator.operate("heat leg0_hip 30")

    threading.Timer(4, cool).start()
    options = emulator.options() | {"pose": "tape", "measure": lambda: (0.5, 0, 0)}
    learner = gk.learn(snake, tmp_path / "gait.yaml", 1, init=gk.load_gait(snake), backend="dynamixel", **options)
    assert torque_while_hot == [0] * 4
    assert (learner.settings.seconds, learner.fitness.tolist()) == (8, [0.25])
