"""Runs the suites named, or all, and writes each one's section of docs/measurements.md.

    python -m benchmarks.run [SUITE]...

A suite is a function that yields rows of measure, figure and target. Its docstring is its title and its method.
All of them take about five hours on two cores. Long ones resume from benchmarks/.work; empty it after a change.
"""

import fcntl
import inspect
import os
import platform
import re
import sys
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from benchmarks import bench, bus, daemon, detection, driving, learning, recovery, repertoires, speed
from benchmarks.common import ROOT, WORK, Missing, scratch

PAGE = ROOT / "docs" / "measurements.md"
SUITES = {
    suite.__name__: suite
    for suite in (
        *(driving.following, driving.recoveries, driving.on_the_way, driving.square),
        *(recovery.methods, recovery.arm, recovery.goto, detection.detection),
        *(learning.tracking, learning.robustness, learning.learners, driving.transfer),
        *(speed.building, speed.closed_loop, speed.trials, speed.start_up),
        *(repertoires.fidelity, repertoires.operators, repertoires.long_builds, speed.cluster),
        *(bus.bad_bus, bus.timing, daemon.soak, daemon.kills, bench.real_servo, bench.hidden_servos),
    )
}
INTRODUCTION = """# Measurements

`make bench` writes this page, and `python -m benchmarks.run SUITE` one section of it. Timings are compared within one
run. Everything is simulated or emulated, except the servo logs under "A real servo". A missed target is in bold.
The IMC study has [a page of its own](imc_study.md).
"""


def hardware():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}, Python {platform.python_version()}"


def section(name):
    title, _, method = inspect.getdoc(SUITES[name]).partition("\n\n")
    lines = [f"## {title.rstrip('.')}", "", method, "", "| Measure | Figure | Target |", "|---|---|---|"]
    for measure, figure, *target in SUITES[name]():
        goal, met = target or ("", True)
        lines.append(f"| {measure} | {figure if met else f'**{figure}**'} | {goal} |")
        print(lines[-1], flush=True)
    return "\n".join([*lines, "", f"Suite `{name}`, on {hardware()}.", ""])


def publish(name, text):
    with PAGE.open("a+") as page:
        fcntl.flock(page, fcntl.LOCK_EX)
        page.seek(0)
        parts = re.split(r"\n(?=## )", page.read())[1:]
        sections = {re.search(r"Suite `(\w+)`", part)[1]: part for part in parts} | {name: text}
        page.truncate(0)
        page.write("\n".join([INTRODUCTION, *(sections[suite] for suite in SUITES if suite in sections)]))


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= SUITES.keys():
        sys.exit(f"{__doc__}\nSuites: {', '.join(SUITES)}")
    WORK.mkdir(exist_ok=True)
    for name in sys.argv[1:] or SUITES:
        print(f"{name}:", flush=True)
        try:
            with scratch() as state:  # so that no suite meets the user's models, or another suite's
                os.environ["XDG_STATE_HOME"] = str(state)
                publish(name, section(name))
        except Missing as missing:
            print(f"Skipped, for lack of {missing}.")
