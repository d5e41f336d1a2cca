"""The docs' commands and snippets run. Those that need a real machine are at least valid commands."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import click
import pytest
import yaml

from gaitkeeper.cli import main
from gaitkeeper.profile import Profile
from robot_runtime.description.robot_file import RobotFile
from robot_runtime.logs.reader import read_log
from robot_runtime.pose.camera import Camera
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, *pages):
    return [block for page in pages for block in re.findall(f"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


def run_shell(page, folder):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with (folder / "output").open("w") as output:
        command = ["bash", "-ec", "".join(blocks("sh", ROOT / "docs" / page))]
        shell = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=output, start_new_session=True
        )
        try:
            with suppress(subprocess.TimeoutExpired):
                shell.wait(500)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    assert shell.returncode == 0, (folder / "output").read_text()[-3000:]
    return (folder / "output").read_text()


@pytest.mark.realtime
def test_the_tutorial(tmp_path):
    shutil.copytree(ROOT / "examples" / "quadruped", tmp_path, dirs_exist_ok=True)
    output = run_shell("tutorial.md", tmp_path)
    assert "fault: Stopped, because" in output
    speeds = re.search(r"Recovered in . trials: (\S+) m/s(?:.*The gait it had: (\S+) m/s)?", output)
    recovered, damaged = map(float, speeds.groups(0))  # real servos do not walk the old gait if that is unsafe
    assert recovered > max(damaged, 0.03)
    assert "The walk has lasted" in output
    assert (
        yaml.safe_load((tmp_path / "quadruped.yaml").read_text())["joints"]["back_left_lift"]["servo"] == "XM430-W210"
    )
    assert (tmp_path / "report.html").exists()


def test_the_research_page(tmp_path):
    assert "Arrived in" in run_shell("research.md", tmp_path)


def test_the_driving_page(tmp_path):
    run_shell("driving.md", tmp_path)
    assert "remove:leg1" in yaml.safe_load((tmp_path / "five_legs.yaml").read_text())["suits"]


@pytest.mark.parametrize("snippet", blocks("python", *PAGES), ids=lambda text: str(len(text)))
def test_python_snippets(snippet, tmp_path):
    assert b"m/s" in subprocess.check_output([sys.executable, "-c", snippet], cwd=tmp_path)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("own_policy", "places: True"),
        ("own_search", "Recovered in 4"),
        ("own_backend", "16 ticks. Torque is on: False"),
    ],
)
def test_the_examples_of_your_own_objects_run_and_are_logged(name, words, tmp_path):
    assert words in subprocess.check_output([sys.executable, ROOT / "examples" / f"{name}.py"], cwd=tmp_path, text=True)
    assert {"stand", "walk", "rest"} <= {tick.phase for tick in read_log(tmp_path / f"{name}.mcap").ticks}


@pytest.mark.parametrize("text", blocks("yaml", *PAGES), ids=lambda text: text.split()[1])
def test_yaml_examples(text):
    document = yaml.safe_load(text)
    schema = {"robot": RobotFile, "profile": Profile, "camera": Camera}[document["format"].split("-")[1][:-2]]
    assert json.loads(schema.model_validate(document).model_dump_json()).keys() >= document.keys()


def commands(command):
    return [command, *(inner for each in getattr(command, "commands", {}).values() for inner in commands(each))]


def test_every_command_has_an_example_and_every_example_parses():
    examples = [re.search(r"Example: (gaitkeeper.*)", command.help)[1] for command in commands(main)]
    text = "".join(blocks("(?:sh|text)", *PAGES)).replace("\\\n", "")
    examples += [line for line in re.findall(r"^gaitkeeper [^&]*?$", text, re.MULTILINE) if "$ids" not in line]
    for example in examples:
        command, words = main, shlex.split(example, comments=True)[1:]
        while isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        assert "as_json" in command.make_context("gaitkeeper", words).params


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
        ]
