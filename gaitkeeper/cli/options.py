"""Options that several commands share."""

import math
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

import click

from gaitkeeper.options import RigOptions

Command = TypeVar("Command", bound=Callable[..., Any])
FILE = click.Path(path_type=Path)


class Positive(click.FloatRange):
    """Above zero and up to a limit. Click's own range lets NaN through."""

    def __init__(self, limit: float) -> None:
        super().__init__(0, limit, min_open=True)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail("give a number.", param, ctx)
        return number


robot = click.argument("robot_name", metavar="ROBOT")
seed = click.option(
    "--seed", type=click.IntRange(0), default=RigOptions.seed, show_default=True, help="Seed for random numbers."
)
force = click.option("--force", is_flag=True, help="Replace files that already exist.")
gait = click.option("--gait", "gait_path", type=FILE, help="A gait file. Default: the robot's own.")
damage = click.option(
    "--damage", multiple=True, metavar="KIND:TARGET[=VALUE][@SECONDS]", help="Break something. May be repeated."
)
gap = click.option("--gap", type=click.IntRange(0), metavar="SEED", help="Shift simulated masses, friction and gains.")
worn = click.option(
    "--worn", is_flag=True, help="Give simulated servos gear friction, delay and backlash, and noisy sensors."
)
no_hold = click.option("--no-hold", is_flag=True, help="Walk in open loop, without holding a straight line.")
token = click.option("--token", envvar="GAITKEEPER_TOKEN", help="Better given as GAITKEEPER_TOKEN, which `ps` hides.")
port = click.option("--port", metavar="PATH", help="The servos' serial port.")
profile = click.option("--profile", type=FILE, help="A file with one physical robot's port, calibration and so on.")
calibration = click.option("--calibration", type=FILE, help="A real robot's zeros, ranges and fitted servos.")
absent = click.option("--absent", multiple=True, metavar="LEG|JOINT", help="Go without these servos. May be repeated.")
imc = click.option(
    "--imc",
    type=click.Choice(["adaptive", "off", "reservoir", "vanilla"]),
    help="Default: the mode that the gait was found with, or else adaptive.",
)
pause = click.option("--pause", is_flag=True, help="Before each trial, lie down and wait to be put back.")
METHOD_HELP = "default, ite, or a variant: map-random, map-bo, map-gradient, bo, gradient."
resume = click.option("--resume", is_flag=True, help="Continue interrupted work, or extend finished work.")
workers = click.option("--workers", type=click.IntRange(1), help="Processes. Default: one per core.")
cluster = click.option("--cluster", metavar="ADDRESS", help="Work on this Dask scheduler's workers instead.")
_CONNECTION = [
    click.option("--backend", type=click.Choice(["twin", "batch", "mock", "dynamixel"]), help="Default: twin."),
    profile,
    port,
    calibration,
    click.option("--pose", metavar="udp:[HOST:]PORT|camera:FILE|tape|none", help="What measures the robot's travel."),
    absent,
    click.option("--on-fault", type=click.Choice(["stop", "continue"]), help="Default: stop on real servos only."),
    click.option("--state", type=FILE, help="Keep learned models in this folder. Real robots have a default one."),
    gap,
    worn,
    seed,
]
_ONE_RUN = [
    click.option("--realtime", is_flag=True, help="Keep to the wall clock in simulation."),
    click.option("--gui", is_flag=True, help="Watch the twin in a window."),
    click.option("--log", type=FILE, help="Write every tick to this MCAP file."),
    force,
]


def together(*several: Callable[[Any], Any]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(several), command)


# The fields of `RigOptions`, under the same names.
connection = together(*_CONNECTION)
rig = together(*_CONNECTION, *_ONE_RUN)
