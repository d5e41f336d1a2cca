"""Hardware commands as a user gives them, against `gaitkeeper emulate`."""

import json
import signal

import pytest
import yaml

import gaitkeeper as gk
from tests.support import wait_until

pytestmark = pytest.mark.realtime
PROFILE = ("--profile", "bench/profile.yaml")


def test_the_hexapod_walks_on_the_bus_as_in_the_twin(emulate, cli, servos):
    emulate("hexapod")
    walked = cli("run", "hexapod", *PROFILE, "--seconds", 5)
    assert walked["speed"] == pytest.approx(cli("run", "hexapod", *PROFILE, "--backend", "twin")["speed"], rel=0.15)
    assert walked["events"] == []
    assert not any(servos("torque"))


def test_recovery_from_a_cold_start_with_a_leg_gone(emulate, cli):
    emulate("hexapod", "--damage", "remove:leg1")
    assert (
        "leg1_hip (id 4), leg1_lift (id 5), leg1_knee (id 6): no answer"
        in cli("recover", "hexapod", *PROFILE, code=1)["error"]
    )
    result = cli("recover", "hexapod", *PROFILE, "--absent", "leg1", "--max-trials", 3)
    assert result["recovered_speed"] > max(result["damaged_speed"] or 0, 0.08)


def test_scan_zero_and_a_first_careful_walk(emulate, cli, tmp_path):
    port = emulate("spider", "--backend", "mock", "--baud", 115_200)["port"]
    cli("operate", "bench", "pose", "leg0_hip=-20deg")
    cli("operate", "bench", "overload", "leg3_knee")
    found = cli("bench", "scan", "--port", port)["servos"]
    assert [(servo["id"], servo["model"], servo["baud"], servo["protocol"]) for servo in found] == [
        (number, "XL430-W250", 115_200, 2) for number in range(1, 9)
    ]
    assert (found[0]["position_ticks"], found[0]["faults"], found[7]["faults"]) == (2048 - 228, [], ["overload"])
    cli("operate", "bench", "brown-out", "all")
    assert "--yes" in cli("bench", "zero", "spider", "--port", port, "--out", "mine.yaml", code=2)["error"]
    assert (
        cli("bench", "zero", "spider", "--port", port, "--yes", "--out", "mine.yaml")["zeros"]["leg0_hip"] == 2048 - 228
    )
    assert yaml.safe_load((tmp_path / "mine.yaml").read_text())["joints"]["leg0_hip"]["confirmed"] is False
    with gk.connect(
        gk.load_robot("spider"), "dynamixel", port=port, calibration=tmp_path / "mine.yaml", imc="off"
    ) as rig:
        walk = rig.walk(gk.load_gait(rig.robot), 2)
    assert walk.events == []
    assert 0.1 < max(abs(tick.goals).max() for tick in walk.ticks) <= 0.25


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_a_signal_brings_the_robot_to_rest_and_releases_it(emulate, start, servos, ending):
    emulate("hexapod", "--backend", "mock")
    walker = start("run", "hexapod", *PROFILE, "--seconds", 60, "--json")
    wait_until(lambda: all(servos("torque")))
    walker.send_signal(ending)
    assert (walker.wait(30), json.loads(walker.stdout.read())) == (1, {"error": "Interrupted."})
    assert not any(servos("torque"))
    assert servos("position_ticks")[:3] == pytest.approx([2048, 2048 - 626, 2048], abs=10)  # lifts at -55 degrees


@pytest.mark.parametrize("ending", ["pass", "1 / 0"])
def test_a_script_that_never_closes_its_rig_still_releases(emulate, start, servos, ending):
    emulate("spider", "--backend", "mock")
    connect = f"gk.connect(gk.load_robot('spider'), profile={PROFILE[1]!r})"
    code = f"import gaitkeeper as gk; rig = {connect}; rig.stand(); {ending}"
    start(code, program=["-c"]).wait(30)
    assert servos("watchdog") == [25] * 8
    assert not any(servos("torque"))


def test_after_a_kill_the_watchdogs_trip_and_the_robot_can_be_freed_or_started(emulate, start, servos, cli):
    """Field report 14."""
    emulate("spider", "--backend", "mock")
    for afterwards in (["run", "spider", "--seconds", 2], ["release", "--baud", 1_000_000]):
        walker = start("run", "spider", *PROFILE, "--seconds", 60)
        wait_until(lambda: all(servos("torque")) and servos("watchdog") == [25] * 8)
        walker.kill()
        wait_until(lambda: servos("watchdog") == [0xFF] * 8)
        assert all(servos("torque"))
        result = cli(*afterwards, *PROFILE)
        assert result.get("released") == list(range(1, 9)) or result["tracking_rms"] < 0.15
        assert not any(servos("torque"))


def test_a_gait_that_fails_in_simulation_is_never_started(rods, bench):
    emulator = bench(rods("XL430-W250", mounted_at=None, body_may_touch_ground=False))
    with emulator.connect() as rig, pytest.raises(gk.RunFailed, match="In simulation"):
        rig.walk(gk.load_gait(rig.robot), 5)
    assert 0x83 not in [request.instruction for request in emulator.heard]
