"""Trials whose results can be believed."""

from collections.abc import Callable, Iterator

from firmware_bridge.errors import RunFailed
from robot_runtime.control.rig import Rig
from robot_runtime.control.walk import Walk
from robot_runtime.core.events import EventKind

VOID_TRIES = 3


def attempts(rig: Rig, trial: Callable[[], Walk]) -> Iterator[Walk]:
    """The trial, again and again until it is not void. Hot servos cool first."""
    for _ in range(VOID_TRIES):
        rig.cool_down()
        walk = trial()
        if (halt := rig.loop.halt) and halt.kind != EventKind.OVERHEAT:
            raise RunFailed(f"The trials stopped because {halt.message}.")
        yield walk
        if not walk.void:
            return
    raise RunFailed(
        f"{VOID_TRIES} trials in a row were void, the last because {walk.void}. Check that, then start again."
    )
