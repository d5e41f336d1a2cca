import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gaitkeeper as gk


def test_the_demo_tells_its_story_and_writes_a_self_contained_report(cli, tmp_path):
    result = cli("demo", "--out", "story")
    assert result["damaged_speed"] < 0.5 * result["intact_speed"] < result["recovered_speed"]
    page = (tmp_path / result["report"]).read_text()
    assert (page.count("<canvas"), page.count('<img src="data:image/svg')) == (3, 4)
    path = np.array(result["path"])[:, 1:3] @ [1, 1j]
    assert max(np.abs(path[10:] - corner).min() for corner in (3, 3 + 3j, 3j, 0)) < 0.2
    assert not re.search(r"""(src|href)=["'](?!data:)""", page)
    assert "--force" in cli("demo", "--out", "story", code=2)["error"]


def test_robot_commands(cli):
    assert {robot["name"] for robot in cli("robot", "list")["robots"]} >= {
        "hexapod",
        "spider",
        "gecko",
        "snake",
        "baby_a",
        "baby_b",
        "arm",
    }
    cli("robot", "export", "spider", "--out", "mine.yaml")
    shown = cli("robot", "show", "mine.yaml")
    assert (len(shown["joints"]), shown["legs"], shown["cpg_pairs"]) == (8, ["leg0", "leg1", "leg2", "leg3"], 10)
    assert [servo["id"] for servo in shown["servos"]] == list(range(1, 9))


def test_a_recovered_gait_runs(cli):
    recovered = cli("recover", "spider", "--damage", "remove:leg1", "--method", "ite", "--out", "limp.yaml")
    again = cli("run", "spider", "--damage", "remove:leg1", "--gait", "limp.yaml", "--seconds", 8)
    assert again["speed"] == pytest.approx(recovered["recovered_speed"], abs=0.03)
    assert (again["ticks"], again["missed_ticks"]) == (64, 0)
    assert {event["joint"] for event in again["events"] if event["kind"] == "servo_lost"} == {"leg1_hip", "leg1_knee"}


def test_show_and_export_a_shipped_repertoire(cli, tmp_path):
    shown = cli("repertoire", "show", "spider", "--out", "map.png")
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    cli("repertoire", "export", "spider", "--cell", shown["best_cell"], "--out", "best.yaml")
    walked = cli("run", "spider", "--gait", "best.yaml", "--backend", "batch", "--seconds", 8, "--no-hold")
    assert walked["speed"] == pytest.approx(shown["best"], rel=0.1)


@pytest.mark.parametrize("file", ["bodies/gecko7.yaml", "resibots/pexod.urdf"])
def test_other_peoples_robots_go_from_file_to_report(cli, data, tmp_path, file):
    assert (
        cli("repertoire", "build", data / file, "--evaluations", 400, "--workers", 1, "--out", "map.npz")["cells"] > 10
    )
    result = cli(
        "recover",
        data / file,
        "--repertoire",
        "map.npz",
        "--damage",
        "remove:leg1",
        "--max-trials",
        3,
        "--report",
        "report.html",
    )
    assert 1 <= result["trials"] <= 3
    assert f"Recovery of {Path(file).stem}" in (tmp_path / "report.html").read_text()


def test_a_robots_name_stays_text_in_the_report(spider, tmp_path):
    name = '<b>&"</script>$x^$'
    (tmp_path / "robot.yaml").write_text(spider.path.read_text().replace("name: spider", f"name: '{name}'"))
    robot = gk.load_robot(tmp_path / "robot.yaml")
    repertoire = gk.build_repertoire(robot, 30, tmp_path / "map.npz", workers=1)
    with gk.connect(robot, "batch") as rig:
        gk.write_report(tmp_path / "report.html", gk.recover(rig, repertoire, repertoire.gait(0), max_trials=1))
    page = (tmp_path / "report.html").read_text()
    assert "<b>" not in page
    assert "&lt;b&gt;&amp;&#34;" in page


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (["run", "hexapdo"], 2, "Did you mean 'hexapod'"),
        (["run", "missing.yaml"], 2, "does not exist"),
        (["recover", "gecko"], 2, "repertoire build"),
        (["recover", "spider", "--backend", "mock"], 2, "how far the body goes"),
        (["repertoire", "export", "spider", "--cell", 99999, "--out", "gait.yaml"], 2, "no cell 99999"),
        (["run", "spider", "--backend", "mock", "--damage", "silence:leg0@1", "--on-fault", "stop"], 1, "leg0_hip"),
        (["run", "spider", "--backend", "dynamixel", "--port", "port"], 2, "No calibration"),
        (["run", "spider", "--port", "port"], 2, "--backend dynamixel"),
        (["bench", "scan", "--port", "port"], 1, "does not exist"),
        (["operate", ".", "status"], 1, "No emulator"),
        (["recover", "arm"], 2, "--target"),
        (["goto", "spider", 1, 1, "--no-learning"], 2, "--descriptor xy"),
        (["drive", "spider"], 2, "--velocity"),
        (["drive", "arm", "--to", 1, 1], 2, "mounted"),
        (["drive", "spider", "--to", 1, 1, "--velocity", 0, 0, 0], 2, "only one"),
        (["drive", "spider", "--to", 1, 1, "--pose", "none"], 2, "tracked"),
        (["drive", "spider", "--velocity", "nan", 0, 0], 2, "velocity"),
        (["run", "spider", "--backend", "mock", "--worn"], 2, "--worn"),
        (["goto", "hexapod", "nan", 1], 2, "target"),
        (["learn", "spider", "--backend", "mock", "--out", "gait.yaml"], 2, "how far the body goes"),
        (["daemon", "spider", "--listen", "0.0.0.0:0"], 2, "token"),
        (["report", "missing.mcap"], 2, "does not exist"),
    ],
)
def test_failures_have_a_cause_and_an_exit_code(cli, tmp_path, words, code, cause):
    assert cause in cli(*words, code=code)["error"]
    assert list(tmp_path.iterdir()) == []


def test_help_loads_no_heavy_library():
    code = "import sys, gaitkeeper.cli; print({'numpy', 'pybullet', 'mujoco', 'torch', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
