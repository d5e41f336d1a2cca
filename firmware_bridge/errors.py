"""The errors that Gaitkeeper raises on purpose. Each message names a cause and a remedy."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class GaitkeeperError(Exception):
    """Root of every expected failure."""


class BadInput(GaitkeeperError, ValueError):
    """A file, option or name is wrong. Nothing has moved and nothing was written."""


class RunFailed(GaitkeeperError):
    """The input was fine, but the robot or the search could not do the job."""


class UnsafeGait(RunFailed):
    """A gait failed its rehearsal, so the robot did not walk it."""


def require_extra(module: str, extra: str, what: str) -> None:
    if not find_spec(module):
        raise BadInput(f"{what} needs {module}. In Gaitkeeper's folder, run: pip install '.[{extra}]'")


def unknown(what: str, name: str, choices: Iterable[str]) -> BadInput:
    """The error for a name that is not among `choices`."""
    names = list(choices)
    longer = [choice for choice in names if name and choice.lower().startswith(name.lower())]
    close = longer or get_close_matches(name, names, n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    return BadInput(f"There is no {what} {name!r}.{guess} Choose from: {', '.join(names)}.")
