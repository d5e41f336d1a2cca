import errno
import io
import threading
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gaitkeeper as gk
from robot_runtime.logs import writer
from robot_runtime.logs.files import Rotation
from robot_runtime.logs.reader import read_log
from robot_runtime.logs.writer import LogWriter


@pytest.fixture(scope="module")
def log(spider, tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "walk.mcap"
    with gk.connect(spider, log=path, on_fault="stop") as rig:
        rig.walk(gk.load_gait(spider), 3, ["silence:leg0_hip@2"])
    return path


def test_the_event_that_stops_a_walk_is_logged(log):
    assert [event.kind for event in read_log(log).events] == ["servo_lost", "damage_detected"]


@given(st.floats(0.3, 0.9), st.sampled_from([b"", bytes(4096)]))
def test_a_log_cut_by_a_power_cut_gives_every_tick_before_the_cut(log, share, blank_blocks):
    kept = log.read_bytes()[: int(share * log.stat().st_size)]
    log.with_name("cut.mcap").write_bytes(kept + blank_blocks)
    cut = read_log(log.with_name("cut.mcap"))
    assert not cut.complete
    assert len(cut.ticks) >= kept.count(b'"phase":"') - 1


def test_rotation_keeps_the_newest_ticks_under_the_cap(spider, log, tmp_path):
    (tmp_path / "mine.mcap").write_text("not ours")
    ticks = read_log(log).ticks
    with closing(LogWriter(Rotation(tmp_path, 300_000), spider, "mock", lossless=True)) as write:
        for tick in ticks * 30:
            write(tick)
    files = sorted(tmp_path.glob("gaitkeeper-*"))
    assert 150_000 < sum(path.stat().st_size for path in files) <= 300_000
    assert read_log(files[-1]).ticks[-1].observation.t == ticks[-1].observation.t
    assert (tmp_path / "mine.mcap").exists()


@pytest.mark.parametrize("trouble", ["No space left", "the disk is too slow"])
def test_a_full_or_hung_disk_never_stops_the_robot(spider, monkeypatch, trouble):
    monkeypatch.setattr(writer, "BACKLOG", 1000 if "space" in trouble else 5)
    freed = threading.Event()

    class Disk(io.BytesIO):
        max_bytes = 1e9

        def next(self):
            return self

        def write(self, data):
            freed.wait()
            raise OSError(errno.ENOSPC, "No space left")

    write = LogWriter(Disk(), spider, "mock")
    with gk.connect(spider, "mock") as rig:
        rig.loop.listeners.append(write)
        assert len(rig.walk(gk.load_gait(spider), 3).ticks) == 24
    freed.set() if "space" in trouble else None
    write._thread.join(0.3)
    assert write.trouble == trouble
    freed.set()
    write.close()


def test_a_healthy_twins_log_replays_to_itself(cli, tmp_path):
    cli("run", "hexapod", "--seconds", 3, "--log", "same.mcap")
    cli("run", "hexapod", "--seconds", 3, "--log", "weak.mcap", "--damage", "weaken:all=0.5")
    assert (
        cli("report", "same.mcap", "--replay")["replay_mae"]
        < 0.001
        < 0.01
        < cli("report", "weak.mcap", "--replay")["replay_mae"]
    )
    assert "does not fit" in cli("report", "same.mcap", "--robot", "spider", "--force", code=2)["error"]
