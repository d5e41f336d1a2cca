"""Options that several commands share."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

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
seed = click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Seed for random numbers.")
force = click.option("--force", is_flag=True, help="Replace files that already exist.")
gait = click.option("--gait", "gait_path", type=FILE, help="A gait file. Default: the robot's own.")
damage = click.option(
    "--damage", multiple=True, metavar="KIND:TARGET[=VALUE][@SECONDS]", help="Break something. May be repeated."
)


def rig(command: Command) -> Command:
    """The options of `gaitkeeper.connect`, under the same names."""
    backends = click.Choice(["twin", "batch", "mock"])
    for option in reversed(
        [
            click.option("--backend", type=backends, default="twin", show_default=True, help="What moves the joints."),
            click.option("--gap", type=click.IntRange(0), metavar="SEED", help="Shift masses, friction and gains."),
            click.option("--realtime", is_flag=True, help="Keep to the wall clock in simulation."),
            click.option("--gui", is_flag=True, help="Watch the twin in a window."),
            click.option(
                "--on-fault", type=click.Choice(["stop", "continue"]), default="continue", help="After a fault."
            ),
            click.option("--log", type=FILE, help="Write every tick to this MCAP file."),
            seed,
            force,
        ]
    ):
        command = option(command)
    return command
