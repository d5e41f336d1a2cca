"""Makes every way of ending a program pass through the robot's shutdown."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

ENDINGS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def interruptible() -> Iterator[None]:
    """SIGTERM and SIGHUP act like Ctrl-C, unless the program already handles or ignores them."""

    def interrupt(number: int, _: FrameType | None) -> None:
        raise KeyboardInterrupt(signal.Signals(number).name)

    with _handling([ending for ending in ENDINGS if signal.getsignal(ending) == signal.SIG_DFL], interrupt):
        yield


@contextmanager
def uninterrupted() -> Iterator[list[int]]:
    """Signals wait in the list until the block ends."""
    waiting: list[int] = []
    with _handling(ENDINGS, lambda number, _: waiting.append(number)):
        yield waiting
    if waiting:
        signal.raise_signal(waiting[0])


@contextmanager
def _handling(numbers: list[signal.Signals], handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    on_main_thread = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, handler) for number in numbers if on_main_thread}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)
