from dataclasses import replace

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

import gaitkeeper as gk
from gaitkeeper.recovery import pose_problem
from robot_runtime.diagnosis.diagnose import diagnose
from robot_runtime.learning.gaussian_process import Posterior, matern52
from robot_runtime.recovery.methods import METHODS
from robot_runtime.recovery.model_search import Shortlist
from robot_runtime.recovery.procedure import run_recovery
from robot_runtime.recovery.search import Proposal, TrialResult
from sim_twin.simulator import EngineSimulator


def test_the_gaussian_process_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    points, tried, residuals = rng.random((200, 6)), [3, 50, 7, 50, 120], rng.normal(size=5)
    theirs = GaussianProcessRegressor(Matern(0.4, nu=2.5), alpha=0.001, optimizer=None).fit(points[tried], residuals)
    covariance = matern52(points, points[tried], 0.4)
    ours = Posterior(covariance[tried], residuals, 0.001)
    assert np.array([ours.mean(covariance), ours.spread(covariance)]) == pytest.approx(
        np.array(theirs.predict(points, return_std=True)), abs=1e-6
    )


def started(method, problem):
    search = METHODS[method]()
    search.reset(problem)
    return search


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
    assert recovery.recovered.speed not in [trial.score for trial in recovery.trials]


@pytest.mark.parametrize(
    "specs", [["remove:leg2", "remove:leg4"], ["unpower:leg0"], ["shorten:leg4=0.5"], ["lock:leg1_lift=-30deg"], []]
)
def test_one_walk_in_the_twin_shows_what_is_wrong(hexapod, specs):
    with gk.connect(hexapod, gap=3) as rig:
        for spec in specs:
            rig.damage(spec)
        evidence = rig.trial(gk.load_gait(hexapod)).evidence
    diagnosis = diagnose(EngineSimulator(hexapod), [evidence])
    assert diagnosis.fits
    assert diagnosis.situation[: len(specs) or None] == tuple(map(gk.Damage.parse, specs))


def test_a_second_damage_does_not_make_a_lost_leg_pass_for_a_limp_one(hexapod):
    with gk.connect(hexapod, gap=77000) as rig:
        evidence = rig.walk(gk.load_gait(hexapod), 5, ["remove:leg0", "shorten:leg5=0.8"], hold=False).evidence
    lost, second, *_ = diagnose(EngineSimulator(hexapod), [evidence]).situation
    assert (str(lost), second.kind) == ("remove:leg0", "shorten")


def search_with_shortlist(robot, expected, drawbacks):
    """After its first trial and its thinking, with these hopes of some unrelated gaits."""
    problem = pose_problem(robot, gk.load_repertoire(robot), gk.load_gait(robot))
    gaits = [gk.Gait.random(robot, seed).model_copy(update={"suits": []}) for seed in range(len(expected))]
    search = started("default", problem)
    search._search = lambda *_: Shortlist([*map(Proposal, gaits)], np.array(expected), np.array(drawbacks))
    search.tell(TrialResult(search.ask(), 0.14))
    return search


def test_it_does_not_hold_out_for_a_fast_gait_that_it_would_never_choose(hexapod):
    search = search_with_shortlist(hexapod, [0.2, 0.3], [0, 0.2])
    search.tell(TrialResult(search.ask(), 0.2))
    assert search.done


def test_one_fall_does_not_make_it_content_with_the_damaged_gait(hexapod):
    search = search_with_shortlist(hexapod, [0.25], [0])
    search.tell(TrialResult(search.ask(), 0))
    assert not search.done


def test_the_default_method_walks_on_five_legs_within_three_trials(hexapod):
    tripod = gk.load_gait(hexapod)
    with gk.connect(hexapod, gap=4) as rig:
        intact = rig.trial(tripod).speed
        rig.damage("unpower:leg3")
        recovery = gk.recover(rig, gk.load_repertoire(hexapod), tripod, max_trials=3)
    assert recovery.diagnosis.count("leg3") == 1
    assert recovery.trials[0].proposal.is_probe  # and counts as a trial
    assert recovery.recovered.speed > 0.7 * intact > recovery.damaged.speed


def test_when_no_diagnosis_fits_it_tries_what_ite_would(spider):
    problem = pose_problem(spider, gk.load_repertoire(spider), gk.load_gait(spider))
    with gk.connect(spider, "batch") as rig:
        rig.damage("noise:all=0.3")
        evidence = rig.trial(problem.gait).evidence
    ours, published = started("default", problem), started("ite", problem)
    ours.tell(TrialResult(ours.ask(), 0.0, evidence))
    for speed in (0.02, 0.05, 0.01):
        proposal = ours.ask()
        assert proposal.cell == published.ask().cell
        for search in (ours, published):
            search.tell(TrialResult(proposal, speed))
    assert not ours.diagnosis.fits


@pytest.mark.parametrize("method", list(METHODS)[2:])
def test_each_variant_learns_from_its_scores_or_draws_afresh(spider, method):
    problem = pose_problem(spider, gk.load_repertoire(spider), None)
    histories = []
    for sign in (1, -1):
        search = started(method, problem)
        for _ in range(32):
            proposal = search.ask()
            search.tell(TrialResult(proposal, sign * float(np.mean(proposal.gait.parameters))))
        histories.append([tuple(result.proposal.gait.parameters) for result in search.results])
    assert len(set(histories[0])) > 5
    assert (histories[0] == histories[1]) == (method == "map-random")


def test_a_recovery_that_was_cut_short_goes_on_where_it_stopped(hexapod):
    problem = pose_problem(hexapod, gk.load_repertoire(hexapod), gk.load_gait(hexapod))
    with gk.connect(hexapod, "batch") as rig:
        rig.damage("remove:leg1")
        whole = run_recovery(rig, problem, "ite", 4, lambda search: False)
        earlier = [TrialResult(trial.proposal, trial.score) for trial in whole.trials[:3]]
        rest = run_recovery(rig, problem, "ite", 4, lambda search: False, earlier=earlier)
    assert [trial.proposal.cell for trial in rest.trials] == [whole.trials[3].proposal.cell]


def test_the_arms_tip_is_where_plane_geometry_puts_it(robots):
    angles = np.linspace(-0.5, 0.9, 8)
    tip = 0.0775 * np.exp(1j * np.cumsum(angles)).sum()
    assert robots("arm").tip_pose(angles).position == pytest.approx([tip.real, tip.imag, 0.1])


@pytest.mark.parametrize("method", ["default", "ite"])
def test_the_arm_reaches_with_one_joint_stuck_and_one_offset(cli, method):
    damage = "--damage", "lock:arm_2=45deg", "--damage", "offset:arm_4=45deg"
    result = cli("recover", "arm", "--target", 0.35, 0.2, "--method", method, *damage, "--report", "arm.html")
    assert result["distance"] < (0.05 if method == "default" else 0.15) < result["damaged_distance"]


@pytest.mark.parametrize("planner", [(), ("--repertoire", "hexapod")])
def test_goto_arrives_behind_the_robot_on_five_legs(cli, planner):
    result = cli("goto", "hexapod", -1.2, -1, "--damage", "remove:leg4", "--gap", 1, *planner)
    assert result["reached"] and result["actions"] < 12
    assert np.hypot(*np.subtract(result["path"][-1], [-1.2, -1])) < 0.2
