"""What pose sources that run by themselves share."""

import threading
import time
from abc import ABC, abstractmethod

from firmware_bridge.errors import RunFailed
from robot_runtime.pose.source import Pose

STALE_SECONDS = 0.25


class PoseStream(ABC):
    """A thread keeps the newest pose. One that is old counts as lost tracking."""

    def __init__(self, name: str, complaint: str) -> None:
        self._name, self._complaint = name, complaint
        self._newest: tuple[float, Pose] | None = None
        self._arrived, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def pose(self) -> Pose | None:
        newest = self._newest
        return newest[1] if newest and time.monotonic() - newest[0] < STALE_SECONDS else None

    def wait_for_first(self, seconds: float = 2.0) -> None:
        if not self._arrived.wait(seconds):
            raise RunFailed(f"No pose from {self._name}: {self._complaint}. Put that right, or leave out --pose.")

    def close(self) -> None:
        self._closing.set()
        self._thread.join(1)

    def _publish(self, measured_at: float, pose: Pose) -> None:
        self._newest = measured_at, pose
        self._arrived.set()

    def _listen(self) -> None:
        while not self._closing.is_set():
            self._receive()

    @abstractmethod
    def _receive(self) -> None:
        """Wait briefly for one measurement, and publish it."""
