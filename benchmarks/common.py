"""Shared by the benchmarks."""

import json
import statistics
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
WORK = ROOT / "benchmarks" / ".work"  # long jobs resume from here
GAITKEEPER = [sys.executable, "-m", "gaitkeeper"]
BODIES = ("spider", "gecko", "snake", "baby_a", "baby_b")


class Missing(Exception):
    """Something that a suite compares with is not on this machine."""


def gaitkeeper(*words, may_fail=False):
    """Run a command as a user would, and return its JSON object."""
    done = subprocess.run([*GAITKEEPER, *map(str, words), "--json"], capture_output=True, text=True)
    if done.returncode > may_fail:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)


def shared(path):
    if not (SHARED / path).exists():
        raise Missing(SHARED / path)
    return SHARED / path


def baseline(script, python=sys.executable, repeats=3):
    """The CPU seconds that a baseline script reports for one trial."""
    runs = (
        subprocess.check_output([python, shared(f"baselines/{script}")], stderr=subprocess.DEVNULL)
        for _ in range(repeats)
    )
    return statistics.median(json.loads(output.splitlines()[-1])["cpu_seconds"] for output in runs)


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)
