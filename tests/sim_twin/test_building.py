import json
import subprocess
import sys
import time

import numpy as np
import pytest

import gaitkeeper as gk
from robot_runtime.repertoire.maps import make_map
from robot_runtime.repertoire.operators import paper
from sim_twin.simulator import EngineSimulator
from tests.support import wait_until


def test_workers_and_a_kill_do_not_change_the_result(cli, tmp_path):
    build = ["repertoire", "build", "hexapod", "--evaluations", "2000", "--seed", "3", "--out"]
    cli(*build, "one.npz", "--workers", 1)
    process = subprocess.Popen([sys.executable, "-m", "gaitkeeper", *build, "two.npz", "--workers", "2"], cwd=tmp_path)
    while not (tmp_path / "two.npz.checkpoint").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.kill()
    process.wait()
    assert not (tmp_path / "two.npz").exists()
    assert "--resume" in cli(*build, "two.npz", code=2)["error"]
    assert "seed was 3" in cli(*build, "two.npz", "--resume", "--seed", 4, code=2)["error"]
    assert cli(*build, "two.npz", "--workers", 2, "--resume")["evaluations"] == 2000
    assert (tmp_path / "one.npz").read_bytes() == (tmp_path / "two.npz").read_bytes()
    assert not (tmp_path / "two.npz.checkpoint").exists()


@pytest.mark.parametrize(("backend", "evaluations"), [("batch", 300), ("twin", 12)])
def test_each_elite_is_sound_alone_in_its_cell_and_does_what_it_promises(spider, tmp_path, backend, evaluations):
    gk.build_repertoire(spider, evaluations, tmp_path / "map.npz", backend=backend, operator="paper", workers=1)
    built = gk.Repertoire.load(tmp_path / "map.npz")
    again = EngineSimulator(spider, backend).evaluate(built.header.generator, built.parameters, 8)
    assert again.feasible.all()
    assert again.end.real / 8 == pytest.approx(built.performance, abs=1e-6)
    cells = np.floor(4 * built.descriptors + 0.5)
    assert len(np.unique(cells, axis=0)) == len(built) > 5


def test_the_papers_operator_redraws_one_parameter_in_twenty_from_21_values():
    children = paper(None, None, np.full((1, 36), 0.123), np.ones(1), 2000, np.random.default_rng(0))
    assert np.mean(children != 0.123) == pytest.approx(0.05, abs=0.003)
    assert set(np.round(children[children != 0.123] * 20, 9)) == set(range(21))


def test_a_finished_build_is_not_replaced_without_force(spider, tmp_path):
    (tmp_path / "map.npz").write_text("precious")
    for resume in (False, True):
        with pytest.raises(gk.BadInput):
            gk.build_repertoire(spider, 10, tmp_path / "map.npz", workers=1, resume=resume)
    assert (tmp_path / "map.npz").read_text() == "precious"


@pytest.mark.parametrize("name", ["hexapod", "spider"])
def test_shipped_repertoires_are_small_and_match_todays_physics(robots, name):
    robot = robots(name)
    assert (robot.path.parent / robot.settings.repertoire).stat().st_size < 3_000_000
    shipped = gk.load_repertoire(robot)
    assert shipped.header.robot == robot.identity
    cells = np.linspace(0, len(shipped) - 1, 40).astype(int)
    again = EngineSimulator(robot, "batch").evaluate(
        shipped.header.generator, shipped.parameters[cells], shipped.header.trial_seconds
    )
    assert np.median(np.abs(again.contact - shipped.descriptors[cells])) < 0.005


def test_the_default_operator_walks_each_elite_twice_and_counts_every_walk(spider, tmp_path, monkeypatch):
    walks, evaluate = {}, EngineSimulator.evaluate

    def counting(self, generator, parameters, seconds, variant):
        measures = evaluate(self, generator, parameters, seconds, variant=variant)
        for gait, end in zip(parameters, measures.end, strict=True):
            walks.setdefault(gait.tobytes(), []).append((variant, end.real / seconds))
        return measures

    monkeypatch.setattr(EngineSimulator, "evaluate", counting)
    built = gk.build_repertoire(spider, 333, tmp_path / "map.npz", workers=1)
    assert sum(map(len, walks.values())) == built.summary()["evaluations"] == 333
    for gait, promise in zip(built.parameters, built.performance, strict=True):
        (first, nominal), (second, shifted) = walks[gait.tobytes()][:2]
        assert first == 0 != second
        assert promise == pytest.approx((nominal + shifted) / 2, abs=1e-6)
    assert built.loads.min() > 0.05 and built.loads.max() < 1


def test_a_cluster_that_loses_a_worker_builds_the_same_file(cli, start, tmp_path):
    build = ["repertoire", "build", "hexapod", "--evaluations", 1800, "--out"]
    quiet = {"stderr": subprocess.DEVNULL}
    scheduler = ["--host", "127.0.0.1", "--port", 0, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    start("scheduler", *scheduler, "--scheduler-file", "dask.json", program=["-m", "dask"], **quiet)
    address = json.loads(wait_until(lambda: (path := tmp_path / "dask.json").exists() and path.read_text()))["address"]
    options = [
        "--nthreads",
        1,
        "--no-nanny",
        "--no-dashboard",
        "--host",
        "127.0.0.1",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    workers = [start("worker", address, *options, program=["-m", "dask"], **quiet) for _ in range(2)]
    building = start(*build, "cluster.npz", "--cluster", address)
    wait_until((tmp_path / "cluster.npz.checkpoint").exists)
    workers[0].kill()
    assert building.wait(120) == 0
    cli(*build, "local.npz", "--workers", 1)
    assert (tmp_path / "cluster.npz").read_bytes() == (tmp_path / "local.npz").read_bytes()


@pytest.mark.parametrize("name", ["hexapod", "spider", "gecko", "snake", "baby_b"])
def test_a_gaits_mirror_image_ends_as_far_ahead_and_on_the_other_side(robots, name):
    robot = robots(name)
    generator, evaluate = robot.settings.generator, EngineSimulator(robot).evaluate
    gaits = np.random.default_rng(0).random((20, generator.size(robot))).round(3)
    walks, images = (evaluate(generator, rows, 3) for rows in (gaits, generator.mirror_images(robot, gaits)))
    assert np.median(np.abs(walks.end.imag)) > 0.01
    assert np.median(np.abs(images.end - walks.end.conj())) < 0.001


@pytest.mark.parametrize(("name", "symmetric"), [("spider", True), ("baby_a", False)])
def test_a_symmetric_robot_gets_a_symmetric_map(robots, tmp_path, name, symmetric):
    built = gk.build_repertoire(robots(name), 400, tmp_path / "map.npz", workers=1, generation_size=50)
    cells = np.floor(4 * built.descriptors + 0.5).astype(int)
    opposite = set(map(tuple, cells[:, [0, 3, 2, 1]]))
    assert (np.mean([tuple(cell) in opposite for cell in cells]) > 0.75) == symmetric


def test_a_parent_is_chosen_for_its_lead_over_its_neighbours_and_not_for_its_speed(spider):
    cells = np.array(list(np.ndindex(5, 5, 5, 5)))
    speeds = np.where(cells[:, 0] == 0, 0.3, 0.2)
    filled = cells[:, 0] < 4
    appeal = make_map(spider, "contact").appeal(cells[filled] / 4, speeds[filled])
    by_level = [np.mean(appeal[cells[filled, 0] == level]) for level in range(4)]
    assert by_level[3] > by_level[0] > by_level[2]  # beside empty cells; beside slower ones; among equals


def test_the_build_command_leaves_torch_unloaded_and_importable(tmp_path):
    script = """
import importlib.util, sys
from gaitkeeper.cli import main
main("repertoire build spider --evaluations 20 --workers 1 --out map.npz".split(), standalone_mode=False)
assert "torch" not in sys.modules and importlib.util.find_spec("torch")
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
