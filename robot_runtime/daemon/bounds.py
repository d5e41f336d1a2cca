"""What ends a motion that nobody is ending."""

import time
from dataclasses import dataclass

from robot_runtime.pose.source import Pose

SILENCE_SECONDS, BLIND_SECONDS = 3.0, 1.0


@dataclass
class Bounds:
    """`arena` is lowest x, lowest y, highest x and highest y. A `lease` names the page that must keep calling."""

    max_seconds: float = 60.0
    arena: tuple[float, float, float, float] | None = None
    lease: str | None = None
    _heard: float = 0.0
    _seen: float = 0.0

    def begin(self, lease: str | None) -> None:
        self.lease, self._heard, self._seen = lease, time.monotonic(), time.monotonic()

    def hear(self, lease: str) -> None:
        if lease == self.lease:
            self._heard = time.monotonic()

    def breach(self, pose: Pose | None) -> str | None:
        now = time.monotonic()
        if self.lease and now - self._heard > SILENCE_SECONDS:
            return "the page that started it went silent"
        if self.arena and pose:
            (x, y, _), (left, bottom, right, top), self._seen = pose.position, self.arena, now
            return None if left <= x <= right and bottom <= y <= top else "it is at the edge of the arena"
        return (
            "tracking is lost, so the arena cannot be kept" if self.arena and now - self._seen > BLIND_SECONDS else None
        )
