"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import atexit
import gc
import io
import os
import sys

import click

from gaitkeeper.cli.bench import bench
from gaitkeeper.cli.bench.servos import release
from gaitkeeper.cli.ctl import ctl
from gaitkeeper.cli.daemon import daemon
from gaitkeeper.cli.demo import demo
from gaitkeeper.cli.drive import drive, goto
from gaitkeeper.cli.emulate import emulate, operate
from gaitkeeper.cli.learn import learn
from gaitkeeper.cli.recover import recover
from gaitkeeper.cli.repertoire import repertoire
from gaitkeeper.cli.report import report
from gaitkeeper.cli.robot import robot
from gaitkeeper.cli.run import run
from gaitkeeper.cli.study import study


@click.group(
    commands=[
        demo,
        robot,
        run,
        drive,
        learn,
        repertoire,
        recover,
        goto,
        study,
        daemon,
        ctl,
        report,
        bench,
        release,
        emulate,
        operate,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="gaitkeeper")
def main() -> None:
    """Make a small Dynamixel robot learn to walk, and keep it walking when it breaks.

    Example: gaitkeeper demo
    """
    # Our matrices are tiny: extra BLAS threads would only spin on the workers' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # or Python spends up to a second collecting garbage on its way out
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has ° and ²
