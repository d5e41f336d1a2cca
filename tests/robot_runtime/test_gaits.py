import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

import gaitkeeper as gk
from robot_runtime.generators.cpg import PaperCpg, SteadyCpg, solve_network
from robot_runtime.generators.periodic import Periodic

seeds = st.integers(0, 2**32)


def references(generator, robot, parameters, ticks):
    waveform = generator.waveform(robot, parameters)
    return np.array([waveform(tick * robot.period) for tick in range(1, ticks + 1)])


@given(seeds)
def test_the_network_conserves_its_norm(spider, seed):
    rng = np.random.default_rng(seed)
    start = rng.normal(size=16)
    state = solve_network(spider, rng.uniform(-6, 6, 8), rng.uniform(-6, 6, 10), start)
    assert np.linalg.norm(state(250.0)) == pytest.approx(np.linalg.norm(start))


def test_the_papers_cpg_solves_its_differential_equations(spider):
    parameters = np.random.default_rng(1).random(18)
    own, coupling = np.split(2 * parameters - 1, [8])

    def rates(_, state):
        a, b = np.split(state, 2)
        da = -own * b
        for (low, high), weight in zip(spider.cpg_pairs, coupling, strict=True):
            da[high] += weight * a[low]
            da[low] -= weight * a[high]
        return [*da, *(own * a)]

    exact = solve_ivp(
        rates, (0, 10), [0.5**0.5] * 8 + [-(0.5**0.5)] * 8, t_eval=np.arange(1, 81) / 8, rtol=1e-9, atol=1e-9
    )
    assert references(PaperCpg(), spider, parameters, 80) == pytest.approx(np.tanh(exact.y[8:].T), abs=1e-6)


@given(seeds)
def test_a_steady_gait_repeats_at_its_frequency(spider, seed):
    angles = references(SteadyCpg(frequency=(0.5, 0.5)), spider, np.random.default_rng(seed).random(25), 496)
    assert angles[480:] == pytest.approx(angles[:16], abs=1e-9)


def test_the_periodic_controller_matches_its_published_recipe(hexapod):
    amplitude, phase, duty = 0.8, 0.35, 0.3
    square = [amplitude if sample < 30 else -amplitude for sample in range(100)]
    taps = {shift: math.exp(-(shift**2) / 18) for shift in range(-10, 11)}
    smooth = [
        sum(square[(i + shift) % 100] * tap for shift, tap in taps.items()) / sum(taps.values()) for i in range(100)
    ]
    signal = np.array([smooth[(int(12.5 * tick) + 35) % 100] for tick in range(1, 17)])
    angles = references(Periodic(), hexapod, np.tile([amplitude, phase, duty], 12), 16)
    assert angles[:, :3] == pytest.approx(np.outer(signal, [math.pi / 8, math.pi / 4, -math.pi / 4]))


@pytest.mark.parametrize("generator", [PaperCpg(), SteadyCpg(), Periodic()])
@given(seed=seeds)
def test_a_batch_of_gaits_is_each_gait_alone_and_stays_in_range(hexapod, generator, seed):
    parameters = np.random.default_rng(seed).random((3, generator.size(hexapod)))
    together = references(generator, hexapod, parameters, 10)
    assert together[:, 1] == pytest.approx(references(generator, hexapod, parameters[1], 10))
    assert (hexapod.lower <= together).all() and (together <= hexapod.upper).all()


def test_a_gait_file_reads_back_and_is_not_overwritten(spider, tmp_path):
    gait = gk.Gait.random(spider, 1)
    gait.save(tmp_path / "gait.yaml")
    with pytest.raises(gk.BadInput, match="--force"):
        gk.Gait.random(spider, 2).save(tmp_path / "gait.yaml")
    assert gk.load_gait(spider, tmp_path / "gait.yaml") == gait


def test_another_robot_refuses_a_gait_and_names_the_difference(spider, hexapod, tmp_path):
    gk.load_gait(spider).save(tmp_path / "gait.yaml")
    with pytest.raises(gk.BadInput, match="made for 'spider'; it has 8 joints where the robot has 18"):
        gk.load_gait(hexapod, tmp_path / "gait.yaml")


def test_a_gait_for_a_since_modified_robot_is_flagged(write_robot, tmp_path, caplog):
    gk.Gait.random(gk.load_robot(write_robot(length=0.1)), 0).save(tmp_path / "gait.yaml")
    gk.load_gait(gk.load_robot(write_robot(length=0.1)), tmp_path / "gait.yaml")
    assert not caplog.text
    gk.load_gait(gk.load_robot(write_robot(length=0.2)), tmp_path / "gait.yaml")
    assert "out of date" in caplog.text


@pytest.mark.parametrize("name", [name for name in gk.built_in_robots() if name != "arm"])
def test_shipped_gaits_are_up_to_date(robots, name):
    assert gk.load_gait(robots(name)).robot == robots(name).identity
