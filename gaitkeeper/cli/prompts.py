"""Questions for the person beside the robot."""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from select import select
from typing import TYPE_CHECKING, Any

import click

from firmware_bridge.errors import BadInput
from gaitkeeper.cli.output import console, grid, printable, set_progress_aside

if TYPE_CHECKING:
    from robot_runtime.control.session import Session


def ask(question: str, default: str | None = None) -> str:
    """Answers may be piped in, one to a line."""
    with set_progress_aside():
        return click.prompt(printable(question), default, show_default=bool(default), err=True)


def wait(instruction: str) -> None:
    ask(f"{instruction} Then press Enter", "")


def watch(instruction: str, headings: Sequence[str], rows: Callable[[], Iterable[Sequence[object]]]) -> None:
    """`wait`, under a live table where there is a terminal."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()) or sys.platform == "win32":
        return wait(instruction)
    from rich.console import Group
    from rich.live import Live
    from rich.text import Text

    with Live(console=console(stderr=True), transient=True, auto_refresh=False) as live:
        while not select([sys.stdin], [], [], 0.1)[0]:
            live.update(
                Group(grid(headings, rows()), Text(printable(f"{instruction} Then press Enter."), "bold")), refresh=True
            )
    if not sys.stdin.readline():
        raise click.Abort
    return None


def for_rig(pause: bool = False) -> dict[str, Any]:
    """The options of `connect` that need a person."""
    return {
        "put_back": _put_back if sys.stdin.isatty() else None,
        "between_trials": _pause if pause else None,
        "measure": _measure,
    }


def _put_back() -> None:
    wait("The robot has fallen and is limp. Put it on its feet and stand clear.")


def _pause(rig: "Session") -> None:
    rig.rest()
    wait("Put the robot back and stand clear.")


def _measure() -> tuple[float, float, float]:
    from firmware_bridge.units import parse_number

    while True:
        words = ask("Metres forward of where it started [, metres left [, degrees turned left]]").split()
        try:
            limits = ((100, "metres"), (100, "metres"), (360, "degrees"))
            numbers = [
                parse_number(word.rstrip(",").replace(",", "."), -limit, limit, unit)
                for word, (limit, unit) in zip([*words, "0", "0"][: max(len(words), 3)], limits, strict=True)
            ]
            return numbers[0], numbers[1], math.radians(numbers[2])
        except ValueError as error:
            click.echo(
                error if isinstance(error, BadInput) else "Give one to three numbers, with spaces between.", err=True
            )
