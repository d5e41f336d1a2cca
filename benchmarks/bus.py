"""The Dynamixel back end on the emulated bus: `soak [MINUTES]`, or `timing`."""

import math
import multiprocessing
import statistics
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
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


def soak(minutes=10):
    robot, bad = gk.load_robot("hexapod"), Conditions(loss=0.05, corruption=0.01)
    live = np.delete(np.arange(18), DEAD)
    with emulated("mock", bad) as (options, pipe):
        with gk.connect(robot, "dynamixel", on_fault="continue", **options) as rig:
            written = []
            rig.loop.listeners.append(lambda tick: tick.phase == "walk" and written.append(time.monotonic()))
            pipe.send("kill one")
            walk = rig.walk(gk.load_gait(robot), 60 * float(minutes))
        pipe.send("stop")
        truth = pipe.recv()
    counts = 2048 + np.round([tick.senses.reading.position for tick in walk.ticks] / np.float64(math.tau / 4096))
    invented = 0
    for moment, row in zip(written, counts, strict=True):
        this_tick = truth[slice(*np.searchsorted(truth[:, 0], [moment - 0.11, moment])), 1:]
        invented += int((~np.isnan(row) & ~(this_tick == row).any(axis=0)).sum())
    print(f"{len(walk.ticks)} ticks, {walk.summary()['missed_ticks']} missed, {invented} invented readings")
    print("events:", [event.message for event in walk.events])
    print(f"fresh readings from live servos: {np.isfinite(counts[:, live]).mean():.3%}")
    with emulated("mock", bad) as (options, pipe):
        print(f"plain GroupSyncRead, all alive: {plain_sdk_share(options['port'], range(1, 19), 60):.1%}")
        pipe.send("kill one")
        print(f"plain GroupSyncRead, one dead: {plain_sdk_share(options['port'], live + 1, 30):.1%}")


def bare_lateness(ticks):
    start, late = time.monotonic(), []
    for tick in range(1, ticks + 1):
        time.sleep(max(0, start + tick / 8 - time.monotonic()))
        late.append(time.monotonic() - start - tick / 8)
    return np.percentile(late, 99) * 1000


def timing():
    robot = gk.load_robot("hexapod")
    gait = gk.load_gait(robot)
    with emulated("twin", Conditions()) as (options, _), gk.connect(robot, "dynamixel", **options) as rig:
        with multiprocessing.Pool(1) as pool:
            bare = pool.map_async(bare_lateness, [480])
            cpu, wall = time.process_time(), time.monotonic()
            walk = rig.walk(gait, 60)
            share = (time.process_time() - cpu) / (time.monotonic() - wall)
            print(f"p99 lateness {walk.summary()['lateness_p99_ms']:.2f} ms; bare sleep loop {bare.get()[0]:.2f} ms")
        print(f"CPU {share:.1%} of a core, with the pose stream. Speed {walk.speed:.3f} m/s")
    for rate in range(24, 200, 8):
        faster = replace(robot, settings=robot.settings.model_copy(update={"rate": rate}))
        with emulated("mock", Conditions()) as (options, _):
            try:
                with gk.connect(faster, "dynamixel", **options) as rig:
                    rig.stand()
                    ticks = [rig.loop.tick(angles, "walk") for angles in islice(gait.references(faster), 10 * rate)]
            except gk.RunFailed:
                print(f"{rate} Hz: refused before any torque")
                return
        fresh = np.mean([tick.senses.reading.answered for tick in ticks])
        print(f"{rate} Hz: {sum(tick.missed for tick in ticks)} missed of {len(ticks)}, {fresh:.2%} fresh")


if __name__ == "__main__":
    {"soak": soak, "timing": timing}[sys.argv[1]](*sys.argv[2:])
