"""`gaitkeeper bench`: from a box of servos to a twin that matches."""

import click

from gaitkeeper.cli.bench.joints import map_, range_, zero
from gaitkeeper.cli.bench.motion import check, record
from gaitkeeper.cli.bench.servos import ids, restore, scan
from gaitkeeper.cli.bench.twin import identify, tags


@click.group(commands=[scan, ids, restore, map_, zero, range_, check, record, identify, tags])
def bench() -> None:
    """Set up real servos: scan, ids, map, zero, range, check, record, identify, in that order.

    Example: gaitkeeper bench scan --port /dev/ttyUSB0
    """
