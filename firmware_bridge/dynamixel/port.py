"""The serial port under the SDK's packet handlers: exclusive, monotonic, and asleep while it waits."""

import errno
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import serial

from firmware_bridge.errors import RunFailed

try:
    from termios import error as TerminalError
except ImportError:  # Windows
    TerminalError = OSError  # type: ignore[assignment,misc]

POLL_SECONDS = 0.001
WRITE_SECONDS = 0.1


class PortLost(RunFailed):
    """The adapter is not there, or has gone."""


def is_pseudo_terminal(path: str) -> bool:
    return Path(path).resolve().is_relative_to("/dev/pts")


class Port:
    """Stands in for the SDK's `PortHandler`, which spins on the wall clock and lets anyone share the port."""

    def __init__(self, path: str, baud: int) -> None:
        self.path, self.baud = path, baud
        self.is_using = False
        self.keep_input = False
        self.bytes_heard = 0
        self._serial: serial.Serial | None = None
        self._unread = bytearray()
        self._patience = self._quiet_until = self._deadline = 0.0
        self.open()

    def open(self) -> None:
        if self._serial:
            return
        try:
            self._serial = serial.Serial(
                self.path, self.baud, timeout=POLL_SECONDS, write_timeout=WRITE_SECONDS, exclusive=True
            )
        except (OSError, TerminalError, ValueError) as error:
            remedy = {
                errno.EAGAIN: "another program has it open. Stop that program",
                errno.EBUSY: "another program has it open. Stop that program",
                errno.ENOENT: "it does not exist. Plug the adapter in, or look in /dev/serial/by-id/",
                errno.EACCES: "permission is denied. Join the dialout group, then log in again",
            }.get(getattr(error, "errno", None) or 0, f"it is not a serial port that can run at {self.baud} baud")
            raise PortLost(f"Cannot open {self.path}: {remedy}.") from None
        # Sets an FTDI adapter's latency timer to 1 ms. Other ports have none.
        with suppress(ValueError, AttributeError, NotImplementedError):
            self._serial.set_low_latency_mode(True)

    def close(self) -> None:
        if self._serial:
            with suppress(OSError):
                self._serial.close()
        self._serial = None

    def set_baud(self, baud: int) -> bool:
        """Whether the adapter can run at this rate."""
        with self._device() as device:
            try:
                device.baudrate = self.baud = baud
            except ValueError:
                return False
        return True

    def wire_seconds(self, byte_count: int) -> float:
        return 10 * byte_count / self.baud

    def listen(self, patience: float, deadline: float, head_start: float = 0.0) -> None:
        """Reads give up after `patience` seconds of silence, and at `deadline` whatever arrives."""
        self._patience, self._deadline = patience, deadline
        self._quiet_until = time.monotonic() + head_start + patience

    def clearPort(self) -> None:
        if not self.keep_input:
            self._unread.clear()
            with self._device() as device:
                device.reset_input_buffer()

    def writePort(self, packet: list[int]) -> int:
        with self._device() as device:
            return device.write(bytes(packet)) or 0

    def readPort(self, count: int) -> bytes:
        if len(self._unread) < count and time.monotonic() < self._deadline:
            with self._device() as device:
                if arrived := device.read(max(1, device.in_waiting)):
                    self._unread += arrived
                    self.bytes_heard += len(arrived)
                    self._quiet_until = max(self._quiet_until, time.monotonic() + self._patience)
        taken = bytes(self._unread[: max(count, 0)])
        del self._unread[: len(taken)]
        return taken

    def isPacketTimeout(self) -> bool:
        if self._unread or (now := time.monotonic()) < min(self._quiet_until, self._deadline):
            return False
        # If this process was the one held up, the reply may have been waiting all along.
        with self._device() as device:
            return now >= self._deadline or not device.in_waiting

    @contextmanager
    def _device(self) -> Iterator[serial.Serial]:
        try:
            if self._serial is None:
                raise OSError
            yield self._serial
        except (OSError, TerminalError):
            self.close()
            raise PortLost(f"{self.path} has gone. Check the adapter's cable.") from None
