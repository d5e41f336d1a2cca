"""The operator's channel: one JSON datagram each way, over a socket in the emulator's folder."""

import json
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from firmware_bridge.errors import BadInput, RunFailed

NAME = "operator"
MAX_BYTES = 65536


@contextmanager
def _socket_in(folder: Path) -> Iterator[tuple[socket.socket, str]]:
    # A socket's path may be only 107 bytes long, so the folder is reached through its descriptor.
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            yield channel, f"/proc/self/fd/{descriptor}/{NAME}"
    finally:
        os.close(descriptor)


@contextmanager
def listening(folder: Path, obey: Callable[[Sequence[str]], dict[str, Any]]) -> Iterator[Callable[[], None]]:
    """Gives a function that answers a waiting command, if there is one."""

    def answer() -> None:
        with suppress(OSError):
            request, sender = channel.recvfrom(MAX_BYTES)
            try:
                reply = obey([str(word) for word in json.loads(request)])
            except (ValueError, TypeError) as error:
                reply = {"error": str(error)}
            channel.sendto(json.dumps(reply).encode(), sender or "")

    with _socket_in(folder) as (channel, address):
        channel.bind(address)
        channel.setblocking(False)
        yield answer


def operate(folder: Path, words: Sequence[str]) -> dict[str, Any]:
    try:
        with _socket_in(folder) as (channel, address):
            channel.bind("")
            channel.settimeout(10)
            channel.sendto(json.dumps(list(words)).encode(), address)
            reply = json.loads(channel.recv(MAX_BYTES))
    except OSError:
        raise RunFailed(
            f"No emulator answers in {folder}. Give the folder that `gaitkeeper emulate` printed."
        ) from None
    if "error" in reply:
        raise BadInput(reply["error"])
    return reply
