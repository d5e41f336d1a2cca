"""What the bench's commands share."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from firmware_bridge.errors import BadInput
from gaitkeeper.cli import options
from gaitkeeper.cli.output import progress, say

if TYPE_CHECKING:
    from firmware_bridge.dynamixel.port import Port
    from firmware_bridge.dynamixel.scan import Found
    from gaitkeeper.profile import Profile
    from robot_runtime.description.robot import Robot

bus = options.together(options.port, options.profile)
bauds = click.option(
    "--baud", "bauds", type=click.IntRange(1200, 12_000_000), multiple=True, help="Try only this rate."
)
joints = click.option("--joint", "targets", multiple=True, metavar="LEG|JOINT", help="Only these. May be repeated.")


@contextmanager
def open_port(path: str | None, profile: Path | None) -> Iterator["Port"]:
    from calibration.troubleshooting import find_adapter
    from firmware_bridge.dynamixel.port import Port
    from gaitkeeper.profile import Profile

    with closing(Port(Profile.merge(profile, port=path).port or find_adapter(), 57_600)) as port:
        yield port


def scan_bus(port: "Port", rates: Sequence[int]) -> Iterator["Found"]:
    from firmware_bridge.dynamixel.scan import all_bauds, scan

    tried = list(rates) or all_bauds()
    with progress("Baud rates", len(tried)) as update:
        yield from scan(port, rates, on_baud=lambda rate: update(tried.index(rate), f"trying {rate}"))


def calibration_path(settings: "Profile") -> Path:
    if settings.calibration is None:
        raise BadInput("This needs --calibration, the file that `bench zero` wrote, or a --profile that names it.")
    return settings.calibration


def chosen_joints(robot: "Robot", targets: Sequence[str], absent: Sequence[str] | None = None) -> list[int]:
    """Those named, or else all, less any that are absent."""
    from firmware_bridge.damage import select_all

    chosen = select_all(robot.servos, targets or ["all"]) & ~select_all(robot.servos, absent or ())
    if not chosen.any():
        raise BadInput("--absent names every joint that was asked for, so nothing is left to do.")
    return chosen.nonzero()[0].tolist()


def show_guide(robot: "Robot") -> None:
    from gaitkeeper.report.guide import write_guide

    say(f"Pictures of the zero pose and of each joint's motion: {write_guide(robot).as_uri()}")
