"""The command that a robot follows."""

import math
from typing import NamedTuple


class Twist(NamedTuple):
    """In the body's frame: m/s forward, m/s to the left, and rad/s turning left.

    For a batch of robots, each field may be an array with one entry for each.
    """

    forward: float = 0.0
    left: float = 0.0
    turning: float = 0.0

    @classmethod
    def towards(cls, direction: float, speed: float, turning: float = 0.0) -> "Twist":
        """`direction` is in radians left of forward."""
        return cls(speed * math.cos(direction), speed * math.sin(direction), turning)

    def __str__(self) -> str:
        sideways = f", {self.left:.2f} m/s left" if abs(self.left) >= 0.005 else ""
        return f"{self.forward:.2f} m/s forward{sideways} and {self.turning:.2f} rad/s"


STILL = Twist()
