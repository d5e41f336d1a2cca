"""The emulated adapter: a pseudo-terminal under a name that survives unplugging. Linux only."""

import fcntl
import os
import struct
import tty
from contextlib import suppress
from pathlib import Path

_TCGETS2 = 0x802C542A  # unlike tcgetattr, it gives any baud rate as a number
_TERMIOS2 = struct.Struct("4I20x2I")


class Terminal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.master: int | None = None
        self.plug()

    def plug(self) -> None:
        if self.master is None:
            # The slave end stays open, or reading would fail whenever no host is connected.
            self.master, self._slave = os.openpty()
            tty.setraw(self._slave)
            os.set_blocking(self.master, False)
            self.path.symlink_to(os.ttyname(self._slave))

    def unplug(self) -> None:
        if self.master is not None:
            self.path.unlink(missing_ok=True)
            os.close(self.master)
            os.close(self._slave)
            self.master = None

    def read(self) -> tuple[bytes, int]:
        """What the host has sent, and the baud rate that it has set."""
        if self.master is not None:
            with suppress(BlockingIOError):
                data = os.read(self.master, 65536)
                return data, _TERMIOS2.unpack(fcntl.ioctl(self.master, _TCGETS2, bytes(_TERMIOS2.size)))[-1]
        return b"", 0

    def write(self, data: bytes) -> None:
        """Bytes that a host never collects are dropped once the buffer is full."""
        if self.master is not None:
            with suppress(BlockingIOError):
                os.write(self.master, data)
