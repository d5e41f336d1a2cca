"""Long thoughts, kept from delaying a tick."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import loky

Result = TypeVar("Result")


class Thinker:
    """With `apart`, work goes to a process of its own, which exists only while it is needed."""

    def __init__(self, apart: bool) -> None:
        self._apart = apart
        self._pool: loky.ProcessPoolExecutor | None = None

    def warm_up(self) -> None:
        if self._apart and self._pool is None:
            self._pool = process_pool(1)
            self._pool.submit(_step_aside)

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        self.warm_up()
        if self._pool:
            return self._pool.submit(function, *arguments)
        future: Future[Result] = Future()
        future.set_result(function(*arguments))
        return future

    def close(self) -> None:
        if self._pool:
            threading.Thread(target=self._pool.shutdown, kwargs={"kill_workers": True}).start()
            self._pool = None


def process_pool(count: int) -> "loky.ProcessPoolExecutor":
    import loky

    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    return loky.ProcessPoolExecutor(count, initializer=follow_parent, initargs=(os.getpid(),), env=one_thread)


def follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it was killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _step_aside() -> None:
    if hasattr(os, "nice"):
        os.nice(5)
