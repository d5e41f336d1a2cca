"""Poses that arrive over UDP, one JSON object to a datagram."""

import math
import socket
import time
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from firmware_bridge.errors import BadInput, RunFailed
from robot_runtime.pose.source import Pose
from robot_runtime.pose.stream import PoseStream

RESTART_SECONDS = 1.0  # a timestamp this far back means that the sender has restarted
CLOCK_DRIFT = 1e-3  # seconds per second by which the sender's clock may run slow
Number = Annotated[float, Field(allow_inf_nan=False, gt=-1e12, lt=1e12)]


class PoseMessage(BaseModel):
    """`t` is in seconds on any steady clock of the sender's. The quaternion is x, y, z, w."""

    t: Number
    position: tuple[Number, Number, Number]
    orientation: tuple[Number, Number, Number, Number]


def udp_address(spec: str) -> tuple[str, int]:
    """Host and port from `udp:PORT` or `udp:HOST:PORT`. With no host, only this computer can send."""
    scheme, _, rest = spec.partition(":")
    rest = rest.removeprefix("//")
    with suppress(ValueError):
        parts = urlsplit(f"//{rest if ':' in rest else ':' + rest}")
        if scheme.lower() == "udp" and parts.port:
            return parts.hostname or "127.0.0.1", parts.port
    raise BadInput(f"Cannot read the pose source {spec!r}. Write udp:PORT, udp:HOST:PORT, camera:FILE or tape.")


class UdpPoses(PoseStream):
    """A pose's age is judged by its own timestamp."""

    def __init__(self, spec: str) -> None:
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind(udp_address(spec))
        except OSError as error:
            self._socket.close()
            raise RunFailed(f"Cannot listen for poses on {spec}: {error.strerror}. Choose another address.") from None
        self._socket.settimeout(0.1)
        self._stamp, self._offset = -math.inf, math.inf
        super().__init__(spec, "nothing has arrived")

    def close(self) -> None:
        super().close()
        self._socket.close()

    def _receive(self) -> None:
        with suppress(OSError):
            try:
                self._take(PoseMessage.model_validate_json(self._socket.recv(4096)), time.monotonic())
            except ValidationError as error:
                problem = error.errors()[0]
                self._complaint = f"a datagram was not a pose ({' '.join(map(str, problem['loc']))} {problem['msg']})"

    def _take(self, message: PoseMessage, now: float) -> None:
        length = math.hypot(*message.orientation)
        if abs(length - 1) > 0.1:
            self._complaint = "the orientation is not a unit quaternion"
            return
        if message.t < self._stamp - RESTART_SECONDS:
            self._offset = math.inf
        elif message.t <= self._stamp:
            return
        # The quickest delivery so far ties the sender's clock to ours.
        self._offset = min(self._offset + CLOCK_DRIFT * abs(message.t - self._stamp), now - message.t)
        self._stamp = message.t
        self._publish(
            message.t + self._offset, Pose(np.array(message.position), np.array(message.orientation) / length)
        )
