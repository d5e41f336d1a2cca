"""Runs jobs on other cores."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Self, TypeVar

from firmware_bridge.errors import BadInput, RunFailed

MAX_WORKERS = 256
Job = TypeVar("Job")
Result = TypeVar("Result")


class Workers:
    """A pool of processes, one per core by default. One worker is this process itself."""

    def __init__(self, count: int | None = None) -> None:
        import loky

        self.count = loky.cpu_count() if count is None else count
        if not 1 <= self.count <= MAX_WORKERS:
            raise BadInput(f"The number of workers must be from 1 to {MAX_WORKERS}, not {count}.")
        self._pool = None
        if self.count > 1:
            one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
            self._pool = loky.ProcessPoolExecutor(
                self.count, initializer=_follow, initargs=(os.getpid(),), env=one_thread
            )

    def map(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Results in the order of the jobs."""
        from loky import BrokenProcessPool

        try:
            yield from self._pool.map(function, jobs) if self._pool else map(function, jobs)
        except BrokenProcessPool:
            raise RunFailed("A worker died, perhaps for lack of memory. Continue with --resume.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it was killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
