"""The Dynamixel back end on the emulated bus."""

import math
import multiprocessing
import statistics
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import dynamixel_sdk as sdk
import numpy as np

import gaitkeeper as gk
from firmware_bridge.emulator.bus import Conditions
from gaitkeeper.emulation.stage import Stage

DEAD = 7  # the index of leg2_lift, in the middle of the chain


def serve(folder, backend, conditions, pipe):
    """Runs the emulator, and at the end sends back every position that a servo held when it was asked."""
    with closing(Stage(gk.load_robot("hexapod"), folder / "port", backend=backend, conditions=conditions)) as stage:
        stage.calibration().save(folder / "calibration.yaml")
        bus, truth = stage.emulator.bus, []
        receive = bus.receive

        def recording(data, now, baud):
            truth.append((now, *(servo["position"] for servo in bus.servos)))
            return receive(data, now, baud)

        def keep_going():
            if pipe.poll():
                stage.emulator.unplugged[DEAD] = True
                return pipe.recv() == "kill one"
            return True

        bus.receive = recording
        pipe.send(stage.pose)
        stage.emulator.serve(keep_going, stage.attend)
        pipe.send(np.array(truth))


@contextmanager
def emulated(backend, conditions):
    with tempfile.TemporaryDirectory() as name:
        folder, (ours, theirs) = Path(name), multiprocessing.Pipe()
        process = multiprocessing.Process(target=serve, args=(folder, backend, conditions, theirs))
        process.start()
        try:
            yield {"port": str(folder / "port"), "calibration": folder / "calibration.yaml", "pose": ours.recv()}, ours
        finally:
            process.terminate()


def plain_sdk_share(port, live, seconds):
    handler = sdk.PortHandler(port)
    handler.openPort()
    group = sdk.GroupSyncRead(handler, sdk.PacketHandler(2.0), 126, 21)
    for servo in range(1, 19):
        group.addParam(servo)
    fresh = []
    for _ in range(8 * seconds):
        good = group.txRxPacket() == sdk.COMM_SUCCESS
        fresh += [good and group.isAvailable(servo, 132, 4) for servo in live]
        time.sleep(0.1)
    handler.closePort()
    return statistics.mean(fresh)


def bad_bus():
    """A bad bus.

    Ten minutes of walking on the emulator: 18 servos at 1 Mbit/s, 5 % of replies lost, 1 % corrupted, one servo dead.
    A reading is invented if the servo held no such position during that tick.
    """
    robot, bad = gk.load_robot("hexapod"), Conditions(loss=0.05, corruption=0.01)
    live = np.delete(np.arange(18), DEAD)
    with emulated("mock", bad) as (options, pipe):
        with gk.connect(robot, "dynamixel", on_fault="continue", **options) as rig:
            written = []
            rig.loop.listeners.append(lambda tick: tick.phase == "walk" and written.append(time.monotonic()))
            pipe.send("kill one")
            walk = rig.walk(gk.load_gait(robot), 600)
        pipe.send("stop")
        truth = pipe.recv()
    counts = 2048 + np.round([tick.observation.reading.position for tick in walk.ticks] / np.float64(math.tau / 4096))
    invented = 0
    for span, row in zip(pairwise(written), counts[1:], strict=True):
        this_tick = truth[slice(*np.searchsorted(truth[:, 0], span)), 1:]
        invented += int((~np.isnan(row) & ~(this_tick == row).any(axis=0)).sum())
    assert not walk.stopped_by, walk.stopped_by
    missed, fresh = walk.summary()["missed_ticks"], np.isfinite(counts[:, live]).mean()
    yield (
        "Missed ticks; invented readings",
        f"{missed} of {len(walk.ticks)}; {invented}",
        "none",
        missed + invented == 0,
    )
    yield "Fresh readings from live servos", f"{fresh:.2%}", "99%", fresh >= 0.99
    with emulated("mock", bad) as (options, pipe):
        alive = plain_sdk_share(options["port"], range(1, 19), 60)
        pipe.send("kill one")
        yield (
            "The SDK's `GroupSyncRead`: all alive; one dead",
            f"{alive:.0%}; {plain_sdk_share(options['port'], live + 1, 20):.0%}",
        )


def bare_lateness(ticks):
    start, late = time.monotonic(), []
    for tick in range(1, ticks + 1):
        time.sleep(max(0, start + tick / 8 - time.monotonic()))
        late.append(time.monotonic() - start - tick / 8)
    return np.percentile(late, 99) * 1000


def timing():
    """A healthy bus.

    A minute of walking on the emulator with a pose stream, beside a bare sleep loop. Then 10 s at each higher rate,
    with the servos' factory return delay of 0.5 ms.
    """
    robot = gk.load_robot("hexapod")
    gait = gk.load_gait(robot)
    with (
        multiprocessing.Pool(1) as pool,
        emulated("twin", Conditions()) as (options, _),
        gk.connect(robot, "dynamixel", **options) as rig,
    ):
        bare = pool.map_async(bare_lateness, [480])
        cpu, wall = time.process_time(), time.monotonic()
        walk = rig.walk(gait, 60)
        share = (time.process_time() - cpu) / (time.monotonic() - wall)
        ours, bare = walk.summary()["lateness_p99_ms"], bare.get()[0]
    with gk.connect(robot) as rig:
        twin = rig.walk(gait, 60).speed
    yield "p99 lateness; the bare loop's", f"{ours:.2f}; {bare:.2f} ms", "within 1 ms", ours <= bare + 1
    yield "Share of a core", f"{share:.1%}", "under 5%", share < 0.05
    yield "Speed; the twin's", f"{walk.speed:.3f}; {twin:.3f} m/s", "within 15%", abs(walk.speed / twin - 1) <= 0.15
    held = 8
    for rate in range(16, 200, 8):
        faster = replace(robot, settings=robot.settings.model_copy(update={"rate": rate}))
        with emulated("mock", Conditions()) as (options, _):
            try:
                with gk.connect(faster, "dynamixel", **options) as rig:
                    ticks = rig.walk(gait, 10, hold=False).ticks
            except gk.RunFailed:
                break
        if (
            not any(tick.missed for tick in ticks)
            and np.mean([tick.observation.reading.answered for tick in ticks]) > 0.99
        ):
            held = rate
    yield "Highest rate held, with no missed tick", f"{held} Hz"
