"""Driving from the keyboard of a terminal."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from select import select

from firmware_bridge.errors import BadInput
from robot_runtime.core.observation import Observation
from robot_runtime.core.pilot import Pilot
from robot_runtime.core.policy import Reach
from robot_runtime.core.twist import Twist

HELP = "Up and down, or w and s, change the speed. Left and right, or a and d, change the turn. Space stops. q ends."
NOTCHES = 3  # from nothing to all that the gait can do
KEY = re.compile(r"\x1b[\[O][0-9;]*[A-Z~]|.", re.DOTALL)
ARROWS = {"A": "w", "B": "s", "C": "d", "D": "a"}
CHANGES = {"w": (1, 0), "s": (-1, 0), "a": (0, 1), "d": (0, -1)}


class Keyboard(Pilot):
    """Each key moves the speed or the turn by a notch. A terminal cannot tell when a key is let go."""

    means_exactly = True

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._speed, self._turn = descriptor, 0, 0

    def command(self, observation: Observation, reach: Reach) -> Twist | None:
        if select([self._descriptor], [], [], 0)[0]:
            typed = os.read(self._descriptor, 1024).decode(errors="ignore")
            keys = [ARROWS.get(key[-1], "") if len(key) > 1 else key.lower() for key in KEY.findall(typed)]
            if not typed or {"q", "\x1b", "\x04"} & set(keys):
                return None
            for key in keys:
                self._press(key)
        turning = self._turn / NOTCHES * reach.turn(self._turn).rate
        return Twist.towards(reach.direction, self._speed / NOTCHES * reach.speed, turning)

    def _press(self, key: str) -> None:
        faster, leftwards = (-self._speed, -self._turn) if key == " " else CHANGES.get(key, (0, 0))
        self._speed = max(-NOTCHES, min(self._speed + faster, NOTCHES))
        self._turn = max(-NOTCHES, min(self._turn + leftwards, NOTCHES))


@contextmanager
def keyboard() -> Iterator[Keyboard]:
    if not sys.stdin.isatty() or sys.platform == "win32":
        raise BadInput("Driving by keyboard needs a Unix terminal. Give --velocity VX VY WZ, or --to X Y.")
    import termios
    import tty

    descriptor = sys.stdin.fileno()
    before = termios.tcgetattr(descriptor)
    tty.setcbreak(descriptor)  # which also discards keys that were typed earlier
    try:
        yield Keyboard(descriptor)
    finally:
        with suppress(termios.error):  # the terminal may have gone
            termios.tcsetattr(descriptor, termios.TCSAFLUSH, before)
