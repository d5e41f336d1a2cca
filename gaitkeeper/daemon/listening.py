"""Opens the daemon's port, and starts the web process on it."""

import ipaddress
import multiprocessing
import os
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from urllib.parse import urlsplit

from firmware_bridge.errors import BadInput, RunFailed

MIN_TOKEN = 8


@contextmanager
def web_process(listen: str, token: str | None) -> Iterator[tuple[Connection, str]]:
    """Gives the pipe to it, and its URL. Call this before anything starts a thread or loads NumPy, since it forks."""
    with _bind(listen, token) as listener:
        # asyncio sets this only on sockets of its own making. Without it every reply waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        host, port = listener.getsockname()[:2]
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(target=_serve, args=(listener, theirs, ours, token))
        process.start()
    theirs.close()
    try:
        yield ours, f"http://{f'[{host}]' if ':' in host else host}:{port}"
    finally:
        process.kill()
        process.join()


def _bind(listen: str, token: str | None) -> socket.socket:
    try:
        parts = urlsplit(f"//{listen if ':' in listen else ':' + listen}")
        family, *_, address = socket.getaddrinfo(parts.hostname or "127.0.0.1", parts.port, type=socket.SOCK_STREAM)[0]
    except (ValueError, OSError):
        raise BadInput(f"Cannot listen on {listen!r}. Write HOST:PORT, as in 127.0.0.1:8765.") from None
    if token is None and not ipaddress.ip_address(address[0]).is_loopback:
        raise BadInput(f"Others can reach {listen}, so it needs a token. Set GAITKEEPER_TOKEN, or give --token.")
    if token is not None and (len(token) < MIN_TOKEN or not (token.isascii() and token.isprintable()) or " " in token):
        raise BadInput(f"A token needs at least {MIN_TOKEN} ASCII characters, and no spaces.")
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        raise RunFailed(
            f"Cannot listen on {listen}: {os.strerror(error.errno or 0)}. Choose another --listen."
        ) from None


def _serve(listener: socket.socket, pipe: Connection, other_end: Connection, token: str | None) -> None:
    """It ends when the pipe does. Signals are the loop's, which still needs to hear an emergency stop."""
    other_end.close()
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.SIG_IGN)
    os.nice(2)
    from gaitkeeper.daemon.server import serve

    serve(listener, pipe, token)
