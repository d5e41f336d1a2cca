"""The bench's commands on the emulator, with a script in the operator's place."""

import json
import math
import os
import re
import shlex
import signal
import subprocess
import time

import pytest
import yaml

import gaitkeeper as gk
from gaitkeeper.emulation.channel import operate
from gaitkeeper.report.guide import positive_way
from tests.support import ROOT, wait_until

pytestmark = pytest.mark.realtime
PORT = ("--port", "bench/port")
MINE = (*PORT, "--calibration", "mine.yaml")


@pytest.fixture
def hand(tmp_path):
    def do(*commands):
        return [operate(tmp_path / "bench", command.split()) for command in commands][-1]["servos"]

    return do


@pytest.fixture
def talk(start):
    """Runs a command, and answers each question with `operator(question)`. Until one comes, it calls `watch`."""

    def run(*words, operator, watch=lambda: None):
        process = start(*words, "--json", stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)
        os.set_blocking(process.stderr.fileno(), False)
        heard = ""
        while process.poll() is None:
            heard += (process.stderr.read() or b"").decode()
            if re.search(r"(Enter|that moved): ?$", heard):
                answer, heard = operator(heard.splitlines()[-1]), ""
                if answer is signal.SIGINT:
                    process.send_signal(answer)
                else:
                    process.stdin.write(f"{answer or ''}\n".encode())
            watch()
            time.sleep(0.03)
        assert "Traceback" not in heard
        return json.loads(process.stdout.read())

    return run


class Eyes:
    """Sees which joint moves, and which way it goes first."""

    def __init__(self, hand):
        self._hand, self._before, self._first = hand, None, None

    def watch(self):
        angles = {servo["joint"]: servo["angle"] for servo in self._hand("status")}
        self._before = self._before or angles
        joint = max(angles, key=lambda name: abs(angles[name] - self._before[name]))
        if not self._first and abs(moved := angles[joint] - self._before[joint]) > 0.12:
            self._first = joint, moved

    def answer(self, question):
        first, self._before, self._first = self._first, None, None
        if asked := re.search(r"Did (\w+) move", question):
            return "again" if not first else first[0] if first[0] != asked[1] else "yes" if first[1] > 0 else "reversed"
        return None


def test_eighteen_new_servos_become_a_hexapod_that_walks_by_the_bench_page(emulate, talk, hand, hexapod, tmp_path):
    emulate("hexapod", "--factory", 4, "--on-stand")
    eyes, limits = Eyes(hand), {"upper": hexapod.upper + 0.1, "lower": hexapod.lower - 0.1}

    def operator(question):
        if joint := re.search(r"Connect only the servo for (\w+)", question):
            hand("unplug all", f"plug {joint[1]}")
            time.sleep(0.35)
        elif move := re.search(r"Move (\w+) .* to its (\w+) end", question):
            hand(f"pose zero {move[1]}={limits[move[2]][hexapod.joints.index(move[1])]}")
        elif "near its zero pose" in question:
            hand("pose zero")
        return eyes.answer(question)

    page = re.search(r"## The routine.*?```sh\n(.*?)```", (ROOT / "docs" / "bench.md").read_text(), re.DOTALL)[1]
    results = {}
    for line in page.replace("/dev/ttyUSB0", "bench/port").splitlines():
        words = shlex.split(line, comments=True)[1:]
        if words[1] in ("record", "identify"):
            continue  # they have tests of their own
        if words[1] == "scan":
            hand("plug all")
            time.sleep(0.35)
        extra = {
            "zero": ["--yes"],
            "hexapod": ["--pose", yaml.safe_load((tmp_path / "bench/profile.yaml").read_text())["pose"]],
        }
        if words[0] == "run":
            hand("stand off", "pose zero")
        results[words[1]] = talk(*words, *extra.get(words[1], ()), operator=operator, watch=eyes.watch)
        assert "error" not in results[words[1]], line
        if words[1] == "zero":
            assert list(results["zero"]["zeros"].values()) == pytest.approx(
                [s["position_ticks"] for s in hand("status")], abs=2
            )
    assert max(abs(zero - 2048) for zero in results["zero"]["zeros"].values()) > 300
    assert set(results["range"]["directions"].values()) == {1, -1}
    assert (results["check"]["findings"], results["check"]["unconfirmed"]) == ([], [])
    assert results["hexapod"]["speed"] > 0.2


def test_check_names_each_planted_fault(emulate, talk, hand, cli, tmp_path):
    emulate("spider", "--on-stand")
    calibration = yaml.safe_load((tmp_path / "bench/emulator-calibration.yaml").read_text())
    for joint in calibration["joints"].values():
        joint["confirmed"] = False
    calibration["joints"]["leg0_hip"]["direction"] = -1
    joints = calibration["joints"]
    joints["leg3_hip"]["id"], joints["leg3_knee"]["id"] = 8, 7
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(calibration))
    cli(
        "bench",
        "map",
        "spider",
        *PORT,
        "--baud",
        1_000_000,
        "--out",
        "swapped.yaml",
        *(f"--assign={name}={joint['id']}" for name, joint in joints.items()),
    )
    hand(
        "damage stiffen:leg1_hip=0.3",
        "damage noise:leg1_knee=0.2",
        "damage unpower:leg2_hip",
        "heat leg2_knee 52",
        "loss 0.05",
    )
    eyes = Eyes(lambda command: [servo for servo in hand(command) if servo["joint"] != "leg1_knee"])
    result = talk("bench", "check", "swapped.yaml", *MINE, operator=eyes.answer, watch=eyes.watch)
    assert {(finding["joint"], finding["kind"]) for finding in result["findings"]} == {
        ("leg0_hip", "reversed"), ("leg1_hip", "stiff"), ("leg1_knee", "loose"), ("leg2_hip", "loose"),
        ("leg2_knee", "hot"), ("leg3_hip", "swapped"), ("leg3_knee", "swapped"),
    }  # fmt: skip
    assert result["loss_rate"] == pytest.approx(0.05, abs=0.04)
    saved = yaml.safe_load((tmp_path / "mine.yaml").read_text())["joints"]
    assert (saved["leg0_hip"]["direction"], saved["leg0_hip"]["confirmed"], saved["leg1_hip"]["confirmed"]) == (
        1,
        True,
        False,
    )
    assert not any(servo["torque"] for servo in hand("status"))


def test_map_finds_servos_by_hand_and_resumes_after_ctrl_c(emulate, talk, hand, tmp_path):
    emulate("snake", "--backend", "mock")
    wiring, asked = (
        {"leg0_hip": "leg1_knee", "leg0_knee": "leg0_hip", "leg1_hip": "leg1_hip", "leg1_knee": "leg0_knee"},
        [],
    )

    def operator(question):
        asked.append(re.search(r"Turn (\w+)", question)[1])
        return signal.SIGINT if len(asked) == 3 else hand(f"pose {wiring[asked[-1]]}=0.5") and None

    words = "bench", "map", "snake", *PORT, "--baud", 1_000_000, "--out", "mapped.yaml"
    assert talk(*words, operator=operator) == {"error": "Interrupted."}
    talk(*words, operator=operator)
    assert asked == ["leg0_hip", "leg0_knee", "leg1_hip", "leg1_hip", "leg1_knee"]
    assert [servo.id for servo in gk.load_robot(tmp_path / "mapped.yaml").servos] == [4, 1, 3, 2]


def test_ids_resume_after_an_unplugged_adapter_and_can_be_restored(emulate, cli, hand):
    emulate("snake", "--backend", "mock", "--factory", 0)
    hand("plug leg0_hip", "plug leg0_knee")
    assert "share id 1" in cli("bench", "scan", *PORT, "--baud", 57_600, code=1)["error"]
    hand("unplug leg0_knee")
    assert cli("bench", "ids", "snake", *PORT, "--yes")["assigned"] == {"leg0_hip": 1}
    hand("plug leg0_knee", "unplug adapter")
    cli("bench", "ids", "snake", *PORT, "--yes", code=1)
    hand("plug adapter")
    assert cli("bench", "ids", "snake", *PORT, "--yes")["remaining"] == ["leg1_hip", "leg1_knee"]
    hand("unplug leg0_hip")
    assert cli("bench", "restore", "leg0_knee", *PORT) == {"id": 1, "baud": 57_600, "return_delay": 250}
    assert [(s["id"], s["baud"]) for s in cli("bench", "scan", *PORT, "--baud", 57_600)["servos"]] == [(1, 57_600)]


@pytest.mark.parametrize(
    ("gone", "cause"),
    [
        ("leg2 leg3", "Nothing answers after leg1_knee (id 4)"),
        ("leg1_knee", "broken after leg1_hip (id 3)"),
        ("leg1_hip", "dead, or has another id"),
    ],
)
def test_scan_says_where_the_chain_is_broken(spider, bench, cli, gone, cause):
    emulator = bench(spider)
    for target in gone.split():
        emulator.operate(f"unplug {target}")
    assert (
        cause
        in cli("bench", "scan", "--port", emulator.port, "--baud", 1_000_000, "--robot", "spider", code=1)["error"]
    )


def test_a_locked_eeprom_is_never_reported_as_written(rods, bench, cli):
    """Field report 15."""
    emulator = bench(rods("XL430-W250"))
    emulator.servos[0].set(torque_enable=1)
    assert "Torque is on" in cli("bench", "ids", "--id", 5, "--port", emulator.port, "--yes", code=1)["error"]
    assert emulator.registers("id") == [1]


def test_a_negative_count_is_stored_within_one_turn(rods, bench, cli):
    """Field report 16."""
    robot = rods("XL430-W250")
    emulator = bench(robot)
    emulator.stage.emulator.zeros[0] = -66
    emulator.operate("pose zero")
    assert cli("bench", "scan", "--port", emulator.port, "--baud", 1_000_000)["servos"][0]["position_ticks"] == -66
    assert cli("bench", "zero", robot.path, "--port", emulator.port, "--yes", "--out", "mine.yaml")["zeros"] == {
        "rod0_pivot": 4030
    }


def test_a_range_across_the_seam_is_measured_rightly_and_refused(rods, bench, cli):
    """Field report 17."""
    robot = rods("XL430-W250")
    emulator = bench(robot)
    emulator.stage.emulator.zeros[0] = 4095
    emulator.operate("pose zero")
    cli("bench", "zero", robot.path, "--port", emulator.port, "--yes", "--out", "mine.yaml")
    measure = "bench", "range", robot.path, "--port", emulator.port, "--calibration", "mine.yaml", "--end"
    emulator.operate(f"pose all={-195 * math.tau / 4096}")
    cli(*measure, "lower")
    emulator.operate(f"pose all={201 * math.tau / 4096}")
    emulator.operate("brown-out all")
    assert re.search("spans 396 ticks.*Refit its horn", cli(*measure, "upper", code=1)["error"])


@pytest.mark.parametrize("mishap", ["ctrl-c", "unplug"])
def test_a_cut_recording_keeps_its_finished_runs(emulate, start, hand, cli, tmp_path, mishap):
    emulate("snake", "--backend", "mock")
    process = start("bench", "record", "snake", "--profile", "bench/profile.yaml", "--out", "runs", "--yes")
    wait_until(lambda: list(tmp_path.glob("runs/*.mcap")))
    process.send_signal(signal.SIGINT) if mishap == "ctrl-c" else hand("unplug adapter")
    assert process.wait(30) == 1
    assert [path.name for path in (tmp_path / "runs").iterdir()] == ["00_leg0_hip_slow.mcap"]
    assert any(servo["torque"] for servo in hand("status")) == (mishap == "unplug")


def test_the_words_for_a_direction_match_the_robot_file(hexapod):
    # Its file says that positive angles swing a leg clockwise, and push it down.
    assert [positive_way(hexapod, hexapod.joints.index(name)) for name in ("leg1_hip", "leg4_hip", "leg1_lift")] == [
        "backward",
        "forward",
        "down",
    ]
