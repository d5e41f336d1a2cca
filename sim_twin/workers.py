"""Runs jobs on other cores, or on a Dask cluster."""

import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, Self, TypeVar

from firmware_bridge.errors import BadInput, RunFailed, require_extra
from robot_runtime.control.executor import process_pool

MAX_WORKERS = 256
PATIENCE = 20.0  # seconds to wait for a scheduler, and then for its first worker

Job = TypeVar("Job")
Result = TypeVar("Result")


class Workers:
    """Local processes, one per core by default, or the workers of `cluster`. One local worker is this process."""

    def __init__(self, count: int | None = None, cluster: str | None = None) -> None:
        self._opened = ExitStack()
        self._pool: Any = None
        self._client: Any = None
        self._count, self._counted = 1, -float("inf")
        if cluster and count:
            raise BadInput("--workers counts local processes, and a cluster has its own. Give only one of the two.")
        if cluster:
            self._connect(cluster)
        else:
            self._start(count)

    def map(
        self,
        function: Callable[[Job], Result],
        jobs: Iterable[Job],
        together: bool = False,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> Iterator[Result]:
        """Results in the order of the jobs. Fetching them `together` costs a cluster less.

        `meanwhile` is called here once the jobs are on their way.
        """
        try:
            if self._client:
                # The scheduler would otherwise pickle the function, robot and all, anew for every job.
                futures = self._client.map(_call, list(jobs), pickled=self._pickle(function), pure=False)
                meanwhile()
                yield from self._client.gather(futures) if together else (future.result() for future in futures)
            else:
                results = self._pool.map(function, jobs) if self._pool else map(function, jobs)
                meanwhile()
                yield from results
        except self._failures:
            raise RunFailed("The workers were lost, perhaps for lack of memory. Continue with --resume.") from None

    @property
    def count(self) -> int:
        """How many jobs can run at once. A cluster may grow and shrink."""
        if self._client and time.monotonic() - self._counted > 5:
            self._count, self._counted = max(1, len(self._client.nthreads())), time.monotonic()
        return self._count

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def _start(self, count: int | None) -> None:
        import loky

        self._count = loky.cpu_count() if count is None else count
        self._failures: tuple[type[BaseException], ...] = (loky.BrokenProcessPool,)
        if not 1 <= self._count <= MAX_WORKERS:
            raise BadInput(f"The number of workers must be from 1 to {MAX_WORKERS}, not {count}.")
        if self._count > 1:
            self._pool = process_pool(self._count)
            self._opened.callback(self._pool.shutdown, kill_workers=True)

    def _connect(self, address: str) -> None:
        require_extra("distributed", "cluster", "--cluster")
        from concurrent.futures import CancelledError

        import dask
        import distributed

        # The gaits of a generation are the graph, and each is sent only once.
        self._opened.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "10GB"}))
        self._pickle = distributed.protocol.pickle.dumps
        self._failures = (distributed.KilledWorker, CancelledError, OSError)
        try:
            self._client = self._opened.enter_context(
                distributed.Client(address, timeout=PATIENCE, set_as_default=False)
            )
            self._client.wait_for_workers(1, PATIENCE)
        except (OSError, ValueError, RuntimeError):
            self._opened.close()
            raise RunFailed(f"No Dask scheduler with workers answers at {address}. See docs/research.md.") from None


def _call(job: object, pickled: bytes) -> object:
    return pickle.loads(pickled)(job)
