"""Runs long computations where they cannot delay a tick."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from firmware_bridge.errors import RunFailed

if TYPE_CHECKING:
    import loky

Result = TypeVar("Result")
NICENESS = 12  # so that a busy worker takes next to nothing from a control loop on the same core


class Executor:
    """`in_background`, work goes to a process of its own, which exists only while it is needed.

    Work on a user's object stays `in_process`, in a thread, because the object may not survive being copied.
    """

    def __init__(self, in_background: bool) -> None:
        self.in_background = in_background
        self._pool: loky.ProcessPoolExecutor | None = None

    def warm_up(self, job: Callable[[], object] = lambda: None) -> None:
        """Start the process, and let it do a small job that loads what later ones need."""
        if self.in_background and self._pool is None:
            self._pool = process_pool(1)
            self._pool.submit(job)

    def submit(self, function: Callable[..., Result], *arguments: Any, in_process: bool = False) -> Future[Result]:
        if not self.in_background:
            future: Future[Result] = Future()
            future.set_result(function(*arguments))
            return future
        if in_process:
            thread = ThreadPoolExecutor(1)
            future = thread.submit(function, *arguments)
            thread.shutdown(wait=False)
            return future
        self.warm_up()
        assert self._pool
        return self._pool.submit(function, *arguments)

    def result(self, future: Future[Result]) -> Result:
        try:
            return future.result()
        except BrokenExecutor:
            self.close()
            raise RunFailed("The process that was searching died, perhaps for lack of memory. Try again.") from None

    def close(self) -> None:
        if self._pool:
            threading.Thread(target=self._pool.shutdown, kwargs={"kill_workers": True}).start()
            self._pool = None


def process_pool(count: int) -> "loky.ProcessPoolExecutor":
    import loky

    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    return loky.ProcessPoolExecutor(count, initializer=follow_parent, initargs=(os.getpid(),), env=one_thread)


def follow_parent(parent: int) -> None:
    """Give way to the parent, leave Ctrl-C to it, and end when it does, even if it was killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if hasattr(os, "nice"):
        os.nice(NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
