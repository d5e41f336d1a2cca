"""Trials whose results can be believed."""

from collections.abc import Iterator

from firmware_bridge.errors import RunFailed
from robot_runtime.control.rig import Rig
from robot_runtime.control.walk import Walk
from robot_runtime.gaits.gait import Gait

VOID_TRIES = 3


def attempts(rig: Rig, gait: Gait, seconds: float | None = None, learn: bool = False) -> Iterator[Walk]:
    """Trials of one gait, until one is not void. Hot servos cool first."""
    for _ in range(VOID_TRIES):
        rig.cool_down()
        walk = rig.trial(gait, seconds, learn)
        if (halt := rig.loop.halt) and halt.kind != "overheat":
            raise RunFailed(f"The trials stopped because {halt.message}.")
        yield walk
        if not walk.void:
            return
    raise RunFailed(
        f"{VOID_TRIES} trials in a row were void, the last because {walk.void}. Check that, then start again."
    )
