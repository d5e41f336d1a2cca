"""`repertoire build` against a plain PyBullet script: whole commands, start-up included."""

import statistics
import tempfile
import time
from pathlib import Path

from common import baseline, gaitkeeper

EVALUATIONS = 20_000

if __name__ == "__main__":
    plain = statistics.median(baseline("plain_pybullet_hexapod.py") for _ in range(3))
    print(f"plain PyBullet: {plain * 1000:.0f} ms for a 5 s gait")
    for backend, workers, evaluations in (("batch", 1, EVALUATIONS), ("batch", 2, EVALUATIONS), ("twin", 1, 400)):
        with tempfile.TemporaryDirectory() as folder:
            options = ("--backend", backend, "--workers", workers, "--out", Path(folder) / "map.npz")
            started = time.perf_counter()
            built = gaitkeeper("repertoire", "build", "hexapod", "--evaluations", evaluations, *options)
            per_gait = (time.perf_counter() - started) / (built["simulated_seconds"] / 5)
        print(f"{backend}, {workers} worker(s): {per_gait * 1000:.2f} ms, {plain / per_gait:.1f} times as fast")
