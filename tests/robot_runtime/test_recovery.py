from dataclasses import replace

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

import gaitkeeper as gk
from robot_runtime.recovery.gaussian_process import posterior


def test_the_gaussian_process_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    points, tried, residuals = rng.random((200, 6)), [3, 50, 7, 50, 120], rng.normal(size=5)
    theirs = GaussianProcessRegressor(Matern(0.4, nu=2.5), alpha=0.001, optimizer=None).fit(points[tried], residuals)
    assert np.array(posterior(points, tried, residuals, 0.4, 0.001)) == pytest.approx(
        np.array(theirs.predict(points, return_std=True)), abs=1e-8
    )


def search(repertoire, truth):
    ite, cells = gk.IntelligentTrialAndError(repertoire), []
    while not ite.done and len(cells) < 20:
        cells.append(ite.ask())
        ite.tell(cells[-1], truth[cells[-1]])
    return cells, ite.best


def test_an_undamaged_robot_needs_one_trial(hexapod):
    repertoire = gk.load_repertoire(hexapod)
    assert search(repertoire, repertoire.performance) == ([repertoire.best_cell], repertoire.best_cell)


def test_it_finds_gaits_that_spare_a_useless_leg_at_any_scale_of_speed(hexapod):
    repertoire = gk.load_repertoire(hexapod)
    truth = repertoire.performance * (1 - repertoire.descriptors[:, 1]) ** 2
    cells, best = search(repertoire, truth)
    assert truth[best] > 0.75 * truth.max() > truth[repertoire.best_cell]
    assert search(replace(repertoire, performance=repertoire.performance / 64), truth / 64) == (cells, best)


def test_the_hexapod_recovers_from_each_lost_leg(hexapod):
    tripod, repertoire = gk.load_gait(hexapod), gk.load_repertoire(hexapod)
    results = []
    for leg in hexapod.legs:
        with gk.connect(hexapod) as rig:
            intact = rig.trial(tripod).speed
            rig.damage(f"remove:{leg}")
            results.append(gk.recover(rig, repertoire, tripod, "ite").summary())
    recovered, damaged = (
        np.median([result[key] for result in results]) for key in ("recovered_speed", "damaged_speed")
    )
    assert recovered > max(0.6 * intact, damaged)


def test_no_stop_uses_every_trial_and_the_result_is_a_fresh_walk(spider):
    with gk.connect(spider, "batch") as rig:
        recovery = gk.recover(
            rig, gk.load_repertoire(spider), gk.load_gait(spider), "ite", max_trials=3, stop_early=False
        )
    assert len(recovery.trials) == 3
    assert recovery.recovered.speed not in [trial.speed for trial in recovery.trials]
