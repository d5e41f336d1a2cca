"""The daemon on the emulated bus."""

import http.client
import json
import multiprocessing
import random
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

import gaitkeeper as gk
from benchmarks.common import GAITKEEPER
from gaitkeeper.emulation.stage import Stage
from robot_runtime.logs.reader import read_log


def serve(folder, pipe, last_powered):
    with closing(Stage(gk.load_robot("hexapod"), folder / "port", backend="batch")) as stage:
        stage.calibration().save(folder / "calibration.yaml")
        pipe.send(stage.pose)

        def attend():
            stage.attend()
            if stage.emulator.any_torque:
                last_powered.value = time.monotonic()

        stage.emulator.serve(lambda: True, attend)


@contextmanager
def emulated():
    """Gives the daemon's options, and when a servo last had torque."""
    with tempfile.TemporaryDirectory() as name:
        folder, (ours, theirs), last_powered = Path(name), multiprocessing.Pipe(), multiprocessing.Value("d")
        process = multiprocessing.Process(target=serve, args=(folder, theirs, last_powered))
        process.start()
        try:
            bus = ["--port", folder / "port", "--calibration", folder / "calibration.yaml", "--pose", ours.recv()]
            yield ["--backend", "dynamixel", *bus, "--state", folder / "state"], last_powered
        finally:
            process.terminate()


@contextmanager
def daemon(options):
    command = [*GAITKEEPER, "daemon", "hexapod", "--listen", "127.0.0.1:0", "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            info = json.loads(process.stdout.readline())
            yield psutil.Process(process.pid), gk.Client(info["url"]), Path(info["state"])
        finally:
            process.terminate()


def megabytes(process):
    """Of the loop and the web server. Pages that they share are counted twice."""
    return [each.memory_info().rss / 1e6 for each in (process, min(process.children(), key=lambda child: child.pid))]


def load(address, requests):
    """Nineteen streams that are read, one that never is, and 200 requests a second."""

    def stream(reads):
        with socket.create_connection(address) as link:
            link.sendall(b"GET /api/telemetry HTTP/1.1\r\nHost: localhost\r\n\r\n")
            while reads and link.recv(1 << 16):
                pass
            time.sleep(1e6)

    for number in range(20):
        threading.Thread(target=stream, args=(number > 0,), daemon=True).start()
    link, started = http.client.HTTPConnection(*address), time.monotonic()
    while True:
        time.sleep(max(0, started + requests.value / 200 - time.monotonic()))
        link.request(
            *(("GET", "/api/status") if requests.value % 4 else ("POST", "/api/heartbeat", '{"lease": "x"}')),
            headers={"Content-Type": "application/json"},
        )
        with link.getresponse() as response:
            assert response.read() and response.status == 200
        requests.value += 1


def soak():
    """The daemon under load.

    Thirty minutes on the emulated bus with 20 telemetry clients, one of which never reads, and 200 requests a second.
    Recoveries follow one another, each cut by an emergency stop at a random moment. Run it under
    `nice -n -10`, as the systemd unit runs the daemon, if other work shares the machine.
    """
    rng, requests, delays, memory = random.Random(0), multiprocessing.Value("q"), [], []
    with emulated() as (options, last_powered), daemon(options) as (process, client, folder):
        address = ("127.0.0.1", int(client.url.rpartition(":")[2]))
        loader = multiprocessing.Process(target=load, args=(address, requests), daemon=True)
        loader.start()
        started = time.monotonic()
        client.send("damage", spec="unpower:leg1")
        while time.monotonic() < started + 1800:
            client.send("recover")
            time.sleep(rng.uniform(5, 30))
            sent, was_on = time.monotonic(), time.monotonic() - last_powered.value < 0.05
            client.send("estop")
            time.sleep(1)
            # The emulator looks at its servos every 10 ms, so that much is added.
            delays += [1000 * (last_powered.value + 0.01 - sent)] * was_on
            client.send("reset")
            memory.append(sum(megabytes(process)))
        status, seconds = client.status(), time.monotonic() - started
        assert loader.is_alive()
        loader.terminate()
        for tick in (tick for path in sorted(folder.glob("logs/*")) for tick in read_log(path).ticks if tick.missed):
            seen = tick.observation
            print(f"missed {tick.missed} at {seen.t:.0f} s, in {tick.phase}, {seen.lateness:.3f} s late")
    figure = f"{status['missed_ticks']} of {status['ticks']}, at {requests.value / seconds:.0f} requests a second"
    yield "Missed ticks", figure, "none", status["missed_ticks"] == 0
    yield (
        f"Slowest of {len(delays)} emergency stops, to torque off",
        f"{max(delays):.0f} ms",
        "125 ms",
        max(delays) <= 125,
    )
    early, late = memory[len(memory) // 5], memory[-1]
    yield "Memory after 6 minutes; after 30", f"{early:.1f}; {late:.1f} MB", "flat", late < 1.03 * early


def kills(count=50):
    """The daemon's starts.

    On the emulated bus. Then `kill -9` at 50 random moments of walking, learning and recovering.
    """
    yield from footprint()
    rng, gaps, idle = random.Random(0), [], 0
    with emulated() as (options, last_powered):
        for _ in range(count):
            with daemon(options) as (process, client, folder):
                status = client.status()
                time.sleep(0.3)
                idle += status["state"] == "idle" and time.monotonic() - last_powered.value > 0.2
                client.send(rng.choice(["start", "recover", "learn"]))
                for _ in range(rng.randrange(5, 60)):
                    with suppress(gk.RunFailed):
                        client.send("gait", name="own")
                    time.sleep(0.1)
                ticks = client.status()["ticks"]
                process.kill()
            gaps.append(ticks - len(read_log(max((folder / "logs").iterdir())).ticks))
    yield "Starts that were idle, with torque off and their state read", f"{idle} of {count}", "all", idle == count
    yield "Most ticks missing from a log", max(gaps), "8", max(gaps) <= 8


def footprint():
    with emulated() as (options, _):
        started = time.monotonic()
        with daemon(options) as (process, client, _):
            client.status()
            ready = time.monotonic() - started
            time.sleep(5)
            mapped = " ".join(part.path for each in (process, *process.children()) for part in each.memory_maps())
            sizes, loaded = megabytes(process), [name for name in ("torch", "pybullet") if f"/{name}" in mapped]
    yield "Ready", f"{ready:.1f} s", "2 s", ready < 2
    yield "Idle memory: loop + web server", "{:.0f} + {:.0f} MB".format(*sizes), "150 MB", sum(sizes) < 150
    yield "Of torch and PyBullet, loaded", ", ".join(loaded) or "neither", "neither", not loaded
