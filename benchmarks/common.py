"""Shared by the benchmarks."""

import json
import subprocess
import sys
from pathlib import Path

BASELINES = Path(__file__).resolve().parents[2] / "shared" / "baselines"


def gaitkeeper(*words):
    """Run a command as a user would, and return its JSON object."""
    command = [sys.executable, "-m", "gaitkeeper", *map(str, words), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def baseline(script, python=sys.executable):
    """The CPU seconds that a baseline script reports for one trial."""
    if not (BASELINES / script).exists():
        sys.exit(f"The baseline {BASELINES / script} is not there, so there is nothing to compare with.")
    return json.loads(subprocess.run([python, BASELINES / script], capture_output=True, check=True).stdout)[
        "cpu_seconds"
    ]
