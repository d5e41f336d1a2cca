"""The daemon as a program, through its API, `ctl` and its page."""

import http.client
import json
import os
import shutil
import socket
import time
from pathlib import Path

import psutil
import pytest

import gaitkeeper as gk
from robot_runtime.logs.reader import read_log
from tests.support import wait_until

pytestmark = pytest.mark.realtime
PROFILE = ("--profile", "bench/profile.yaml")


@pytest.fixture
def daemon(start):
    def launch(*words, token=None, **options):
        secret = ("--token", token) if token else ()
        process = start("daemon", *words, *secret, "--listen", "127.0.0.1:0", "--state", "state", "--json", **options)
        info = json.loads(process.stdout.readline())
        client = gk.Client(info["url"], token)
        client.process, client.folder = process, info["state"]
        return client

    return launch


def reaches(client, state):
    return wait_until(lambda: (status := client.status())["state"] == state and status)


def test_the_story_through_ctl_on_the_bus_and_what_outlives_a_kill(emulate, daemon, cli, servos, tmp_path):
    emulate("hexapod")
    # Imports of these two now fail, as on a computer that lacks them.
    for module in ("torch", "pybullet"):
        (tmp_path / "without" / module).mkdir(parents=True)
        (tmp_path / "without" / module / "__init__.py").write_text("raise ImportError")
    client = daemon("hexapod", *PROFILE, env=os.environ | {"PYTHONPATH": str(tmp_path / "without")})

    def ctl(*words, **expected):
        return cli("ctl", *words, "--url", client.url, **expected)

    assert (ctl("status")["state"], any(servos("torque"))) == ("idle", False)
    ctl("start")
    wait_until(lambda: client.status()["tick"]["phase"] == "walk")
    cli("operate", "bench", "damage", "remove:leg1")
    assert "damage_detected" in [event["kind"] for event in reaches(client, "fault")["events"]]
    assert client.wait_until_still()["state"] == "fault"  # real servos do not recover unasked
    assert "Reset it first" in ctl("start", code=1)["error"]
    recovered = ctl("recover", "--max-trials", 2, "--wait")
    assert (recovered["state"], recovered["gait"]) == ("idle", "recovered")
    assert recovered["trials"][-1]["score"] > 0.1

    ctl("start")
    wait_until(lambda: client.status()["tick"]["phase"] == "walk")
    ticks = client.status()["ticks"]
    client.process.kill()
    client.process.wait()
    assert len(read_log(max((tmp_path / client.folder / "logs").iterdir())).ticks) > ticks - 8
    client = daemon("hexapod", *PROFILE)
    status = client.status()
    assert (status["state"], status["gait"], status["absent"]) == (
        "idle",
        "recovered",
        ["leg1_hip", "leg1_lift", "leg1_knee"],
    )
    assert sum(servos("torque")) <= 3  # the leg that came off cannot be reached
    assert (ctl("repaired")["gait"], client.status()["absent"]) == ("own", [])
    assert "leg1_hip" in reaches(client, "fault")["reason"]


def test_an_emergency_stop_releases_and_latches(emulate, daemon, servos):
    emulate("spider", "--backend", "mock")
    client = daemon("spider", *PROFILE)
    client.send("start")
    wait_until(lambda: all(servos("torque")))
    assert client.send("estop")["state"] == "estop"
    assert not any(servos("torque"))
    for command in ("start", "recover", "learn", "repaired"):
        with pytest.raises(gk.RunFailed, match="Reset it first"):
            client.send(command)
    assert client.send("stop")["state"] == "estop"
    assert client.send("reset")["state"] == "idle"
    time.sleep(0.5)
    assert not any(servos("torque"))


def test_it_outlives_an_absent_and_an_unplugged_adapter(emulate, daemon, cli, servos):
    emulate("spider", "--backend", "mock")
    cli("operate", "bench", "unplug", "adapter")
    client = daemon("spider", *PROFILE)
    for _ in range(2):
        reaches(client, "fault")
        wait_until(lambda: not client.status()["connected"])
        cli("operate", "bench", "plug", "adapter")
        assert reaches(client, "idle")["absent"] == []
        assert not any(servos("torque"))
        client.send("start")
        wait_until(lambda: all(servos("torque")))
        cli("operate", "bench", "unplug", "adapter")


def test_a_walk_ends_at_its_time_at_the_arena_and_when_its_page_is_silent(daemon):
    client = daemon("hexapod", "--backend", "batch", "--arena", -1, -1, 1.5, 1)
    with pytest.raises(gk.BadInput, match="--max-walk"):
        client.send("start", seconds=1000)
    for arguments, reason in (
        ({"seconds": 0.5}, "lasted"),
        ({"lease": "page"}, "went silent"),
        ({}, "edge of the arena"),
    ):
        client.send("start", **arguments)
        assert reason in client.wait_until_still()["reason"]
    with pytest.raises(gk.RunFailed, match="Put it back"):
        client.send("start")


def test_trials_wait_for_the_tape_measure_and_for_the_operator(emulate, daemon, cli):
    emulate("spider", "--backend", "mock")
    client = daemon("spider", *PROFILE, "--pose", "tape")
    client.send("learn", trials=2, seconds=1)
    assert client.wait_until_still()["awaiting"] == "measure"
    client.send("pause")
    cli("ctl", "--url", client.url, "measure", 0.5, -0.3)
    assert wait_until(lambda: (status := client.status())["awaiting"] == "resume" and status)["torque"] is False
    client.send("resume")
    wait_until(lambda: client.status()["awaiting"] == "measure")
    client.send("measure", forward=1)
    assert reaches(client, "idle")["reason"] == "Learned a gait of fitness 1 m², from 0.16."


def ask(client, path="/api/start", body=None, **headers):
    link = http.client.HTTPConnection(client.url.removeprefix("http://"))
    link.request("POST", path, body, {"Content-Type": "application/json"} | headers)
    return link.getresponse().status


def test_other_origins_hosts_and_bad_bodies_move_nothing(daemon):
    client = daemon("spider", "--backend", "mock")
    assert ask(client, Origin="http://elsewhere.example") == ask(client, Origin="null") == 403
    assert ask(client, Host="elsewhere.example", Origin="http://elsewhere.example") == 403
    assert ask(client, body='{"seconds": NaN}') == ask(client, body='{"second": 1}') == ask(client, body="{") == 422
    assert ask(client, body=" " * 20_000) == 413
    assert client.status()["state"] == "idle"
    assert ask(client, Origin=client.url) == ask(client, "/api/estop", "{") == 200


def test_a_token_guards_the_api_even_from_a_page_that_has_it(daemon):
    client = daemon("spider", "--backend", "mock", token="long-enough")
    assert ask(client) == ask(client, Authorization="Bearer long-enougH") == 401
    assert ask(client, Authorization="Bearer long-enough", Origin="http://elsewhere.example") == 403
    assert next(client.telemetry())["state"] == "idle"


def test_systemd_hears_from_the_loop_and_a_dead_web_server_ends_the_daemon(daemon, cli, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0gaitkeeper-test-{os.getpid()}")
        systemd.settimeout(10)
        client = daemon(
            "spider", "--backend", "mock", env=os.environ | {"NOTIFY_SOCKET": f"@gaitkeeper-test-{os.getpid()}"}
        )
        assert {systemd.recv(100) for _ in range(5)} == {b"READY=1", b"WATCHDOG=1"}
    second = "daemon", "spider", "--backend", "mock", "--listen", "127.0.0.1:0", "--state", "state"
    assert "Another daemon" in cli(*second, code=1)["error"]
    client.send("start")
    min(psutil.Process(client.process.pid).children(), key=lambda child: child.pid).kill()
    assert client.process.wait(20) == 1


def test_the_page_walks_breaks_recovers_stops_and_shows_a_lost_link(daemon, hexapod, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    name, settings = '<b>&"', hexapod.settings.model_copy(update={"name": '<b>&"', "gait": None, "repertoire": None})
    (tmp_path / "robot.yaml").write_text(settings.model_dump_json())
    robot, shipped = gk.load_robot(tmp_path / "robot.yaml"), gk.load_repertoire(hexapod)
    gk.load_gait(hexapod).model_copy(update={"robot": robot.identity}).save(tmp_path / "gait.yaml")
    type(shipped)(**vars(shipped) | {"header": shipped.header.model_copy(update={"robot": robot.identity})}).save(
        tmp_path / "map.npz"
    )
    client, errors = daemon("robot.yaml", "--gait", "gait.yaml", "--repertoire", "map.npz", token="long-enough"), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=Path(chromium)).new_page(
            viewport={"width": 390, "height": 800}
        )
        page.on("pageerror", errors.append)
        page.goto(client.url)
        page.get_by_label("Token").fill("long-enough")
        page.get_by_text("Connect", exact=True).click()
        expect(page.locator("#name")).to_have_text(name, timeout=20_000)
        page.get_by_text("Walk", exact=True).click()
        wait_until(lambda: client.status()["tick"]["phase"] == "walk")
        page.select_option("#leg", "leg4")
        page.get_by_text("Remove", exact=True).click()
        expect(page.locator("#events")).to_contain_text("leg4 has lost a servo", timeout=20_000)
        expect(page.locator("#joints .troubled")).to_have_count(3)
        expect(page.locator("#reason")).to_contain_text("Recovered in", timeout=200_000)
        page.locator("#estop").click()
        expect(page.locator("#state")).to_have_text("emergency stop")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        client.process.kill()
        expect(page.locator("#state")).to_have_text("link down")
    assert errors == []


def test_a_start_while_it_lies_down_does_not_drop_the_robot(daemon):
    client = daemon("hexapod", "--backend", "mock")
    client.send("start")
    wait_until(lambda: client.status()["tick"]["phase"] == "walk")
    client.send("stop")
    wait_until(lambda: client.status()["tick"]["phase"] == "rest")
    stream = client.telemetry()
    next(stream)
    client.send("start")
    assert all(all(next(stream)["tick"]["powered"]) for _ in range(8))
