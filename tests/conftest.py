import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import json
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from queue import SimpleQueue

import pytest
import yaml
from hypothesis import settings

import gaitkeeper as gk
from gaitkeeper.emulation.channel import operate
from gaitkeeper.emulation.operator import Operator
from gaitkeeper.emulation.serving import HIGHEST_PRIORITY
from gaitkeeper.emulation.stage import Stage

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
        done = subprocess.run(
            command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == code, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def rods(write_robot):
    """A robot of light rods on vertical axes, one per servo, so neither gravity nor momentum comes into it."""

    def make(*models, **keys):
        rod = {"joint": "pivot", "axis": "z", "length": 0.05, "mass": 0.02}
        limbs = {f"rod{number}": {"at": [0, 0.2 * number, 0.1], "segments": [rod]} for number in range(len(models))}
        joints = {f"rod{number}_pivot": {"servo": model} for number, model in enumerate(models)}
        return gk.load_robot(write_robot(limbs=limbs, joints=joints, torque_cap=0.8, **keys))

    return make


class Bench:
    """An emulator in a thread. `heard` lists each request."""

    def __init__(self, robot, folder, **settings):
        self.robot, self.folder, self.port = robot, folder, str(folder / "port")
        self.stage = Stage(robot, folder / "port", **{"backend": "mock"} | settings)
        self.servos, self.bus = self.stage.emulator.servos, self.stage.emulator.bus
        self.heard, replies = [], self.bus._replies
        self.bus._replies = lambda request, listeners: self.heard.append(request) or replies(request, listeners)
        self._commands, self._running = SimpleQueue(), True
        self._thread = threading.Thread(target=self.stage.emulator.serve, args=(lambda: self._running, self._attend))
        self._thread.start()

    def _attend(self):
        self.stage.attend()
        while not self._commands.empty():
            words, done = self._commands.get()
            done.set_result(Operator(self.stage)(words))

    def operate(self, command):
        self._commands.put((command.split(), done := Future()))
        return done.result(10)

    def registers(self, name):
        time.sleep(0.03)  # for packets on their way
        return [servo[name] for servo in self.servos]

    def options(self, **changes):
        self.stage.calibration().model_copy(update=changes).save(self.folder / "calibration.yaml", force=True)
        return {"port": self.port, "calibration": self.folder / "calibration.yaml", "pose": self.stage.pose}

    def connect(self, robot=None, **options):
        return gk.connect(robot or self.robot, "dynamixel", **self.options() | options)

    def close(self):
        self._running = False
        self._thread.join()
        self.stage.close()


@pytest.fixture
def bench(tmp_path):
    with ExitStack() as benches:
        # As `emulate` does. The test's own thread needs it too, because the emulator's waits for it to give up the GIL.
        benches.callback(os.setpriority, os.PRIO_PROCESS, 0, os.getpriority(os.PRIO_PROCESS, 0))
        with suppress(PermissionError):
            os.setpriority(os.PRIO_PROCESS, 0, HIGHEST_PRIORITY)

        def start(robot, **settings):
            started = Bench(robot, tmp_path, **settings)
            benches.callback(started.close)
            return started

        yield start


@pytest.fixture
def start(tmp_path):
    with ExitStack() as processes:

        def start(*words, program=("-m", "gaitkeeper"), **pipes):
            process = subprocess.Popen(
                [sys.executable, *program, *map(str, words)],
                cwd=tmp_path,
                stdout=subprocess.PIPE,
                **pipes,
                preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGHUP)],
            )
            processes.enter_context(process)
            processes.callback(process.terminate)
            return process

        yield start


@pytest.fixture
def emulate(start):
    return lambda *words: json.loads(start("emulate", *words, "--out", "bench", "--json").stdout.readline())


@pytest.fixture
def servos(tmp_path):
    return lambda key: [servo[key] for servo in operate(tmp_path / "bench", ["status"])["servos"]]


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
