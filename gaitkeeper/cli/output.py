"""What every command shares: `--json`, exit codes, and text for people."""

import functools
import json
import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, TextIO

import click

from firmware_bridge.errors import BadInput, GaitkeeperError

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress
    from rich.table import Table

Result = dict[str, Any]
_bars: list["Progress"] = []


def reports(command: Callable[..., Result]) -> Callable[..., None]:
    """Give a command `--json` and our exit codes. A result with an `error` exits with 1."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object; all else goes to stderr.")
    @functools.wraps(command)
    def wrapper(as_json: bool, **options: Any) -> None:
        logging.basicConfig(format="Warning: %(message)s")
        code = 1
        with _json_stream() if as_json else nullcontext() as stream:
            click.get_current_context().obj = stream
            try:
                result = command(**options)
            except GaitkeeperError as error:
                result, code = {"error": str(error)}, 2 if isinstance(error, BadInput) else 1
            except MemoryError:
                result = {"error": "There is not enough memory for this job. Give it less, or use a larger computer."}
            except (KeyboardInterrupt, click.Abort):
                result = {"error": "Interrupted."}
            announce(result)
        if "error" in result:
            with suppress(OSError):  # the terminal may be what has gone
                click.echo(f"Error: {printable(result['error'])}", err=True)
            sys.exit(code)

    return wrapper


def announce(result: Result) -> None:
    """Print the command's one JSON object. A command that serves until stopped does so as soon as it is ready."""
    context = click.get_current_context()
    stream, context.obj = context.obj, None
    if stream:
        print(json.dumps(result, allow_nan=False), file=stream, flush=True)


@contextmanager
def _json_stream() -> Iterator[TextIO]:
    """The true stdout. All else goes to stderr, at the level of descriptors, because the engines' C code prints too."""
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "w") as stream:
        os.dup2(2, 1)
        yield stream


def printable(text: str) -> str:
    """Names from users' files must not reach the terminal as control codes."""
    return "".join(char if char.isprintable() or char == "\n" else repr(char)[1:-1] for char in text)


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str = "", style: str | None = None) -> None:
    with set_progress_aside():
        console().print(printable(text), style=style, soft_wrap=True)


def grid(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> "Table":
    from rich.table import Column, Table

    cells = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        cells.add_row(*(printable(str(cell)) for cell in row))
    return cells


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    console().print(grid(headings, rows))


@contextmanager
def progress(title: str, total: float | None) -> Iterator[Callable[[float, str], None]]:
    """A bar on a terminal; elsewhere, a line every ten seconds. Call the result with the work done and a note."""
    import time

    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    screen = console(stderr=True)
    note = TextColumn("{task.fields[note]}", markup=False)
    columns = (TextColumn(title, markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), note)
    with Progress(
        *columns, console=screen, transient=True, disable=not screen.is_terminal, redirect_stdout=False
    ) as bar:
        task, last_line = bar.add_task(title, total=total, note=""), time.monotonic()

        of_total = f"/{total:.0f}" if total else ""

        def update(done: float, note: str = "") -> None:
            nonlocal last_line
            bar.update(task, completed=done, note=note)
            if not screen.is_terminal and time.monotonic() - last_line > 10:
                last_line = time.monotonic()
                screen.print(f"{title}: {done:.0f}{of_total} {note}", soft_wrap=True)

        _bars.append(bar)
        try:
            yield update
        finally:
            _bars.pop()


@contextmanager
def set_progress_aside() -> Iterator[None]:
    """A live bar would draw over a question, or a line of text."""
    for bar in _bars:
        bar.stop()
    yield
    for bar in _bars:
        bar.start()
