"""The loop's end of the pipe to the web process, and its word to systemd."""

import os
import queue
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from firmware_bridge.errors import BadInput, GaitkeeperError
from gaitkeeper.daemon.telemetry import status
from robot_runtime.daemon.commands import Command
from robot_runtime.daemon.machine import Daemon
from robot_runtime.logs.writer import LogWriter

BACKLOG = 256


class PipeLink:
    """A thread does the sending, so a web process that has stalled loses messages and delays nothing."""

    def __init__(self, pipe: Connection, log: LogWriter) -> None:
        self._pipe, self._log, self.lost = pipe, log, False
        self._outbox: queue.Queue[tuple[Any, ...]] = queue.Queue(BACKLOG)
        threading.Thread(target=self._send_all, daemon=True).start()

    def receive(self, seconds: float, obey: Callable[[Command], None]) -> None:
        if self.lost:
            threading.Event().wait(seconds)
        elif self._pipe.poll(seconds):
            try:
                number, command = self._pipe.recv()
            except (EOFError, OSError):
                # With no way left to stop the robot, the daemon must end.
                self.lost = True
                raise KeyboardInterrupt from None
            try:
                obey(command)
                self.send("reply", number, 200, None)
            except GaitkeeperError as error:
                self.send("reply", number, 400 if isinstance(error, BadInput) else 409, str(error))

    def publish(self, daemon: Daemon) -> None:
        self.send("status", status(daemon, self._log.trouble or daemon.jobs.memory.trouble).model_dump(mode="json"))
        notify_systemd("WATCHDOG=1")

    def send(self, *message: Any) -> None:
        with suppress(queue.Full):
            self._outbox.put_nowait(message)

    def _send_all(self) -> None:
        with suppress(OSError):
            while True:
                self._pipe.send(self._outbox.get())


def notify_systemd(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
            channel.sendto(message.encode(), socket.MSG_DONTWAIT, address.replace("@", "\0", address.startswith("@")))
