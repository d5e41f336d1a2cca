import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
import yaml
from hypothesis import settings

import gaitkeeper as gk

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    if not SHARED_DATA.is_dir():
        pytest.skip(f"other people's files are not at {SHARED_DATA}")
    return SHARED_DATA


@pytest.fixture(scope="session")
def robots():
    return cache(gk.load_robot)


@pytest.fixture(scope="session")
def hexapod(robots):
    return robots("hexapod")


@pytest.fixture(scope="session")
def spider(robots):
    return robots("spider")


@pytest.fixture
def write_robot(tmp_path):
    """Writes a robot file: one level rod on a stand, unless the keys say otherwise."""

    def write(mass=0.1, length=0.1, axis="y", **keys):
        rod = {"joint": "pivot", "axis": axis, "length": length, "mass": mass, "radius": 0.005, "range": [-2, 2]}
        document = {
            "format": "gaitkeeper-robot/1",
            "name": "pendulum",
            "mounted_at": 1.0,
            "torque_cap": 1.0,
            "base": {"size": [0.02, 0.02, 0.02], "mass": 1},
            "limbs": {"rod": {"at": [0, 0, 0], "segments": [rod]}},
        } | keys
        path = tmp_path / "robot.yaml"
        path.write_text(yaml.safe_dump({key: value for key, value in document.items() if value is not None}))
        return path

    return write


@pytest.fixture
def cli(tmp_path):
    """Runs a command as a user would, and returns its JSON object."""

    def run(*words, code=0):
        command = [sys.executable, "-m", "gaitkeeper", *map(str, words), "--json"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert "Traceback" not in done.stderr
        assert done.returncode == code, done.stderr
        return json.loads(done.stdout)

    return run
