"""Per-file work on a local process pool or a Dask cluster, through one function."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import TypeVar

from midikg.errors import MidikgError, ServiceError, require

Task = TypeVar("Task")
Result = TypeVar("Result")

# Each worker has a core to itself, so its numeric libraries must not start threads.
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
_OPENMP = "OMP_NUM_THREADS"


@dataclass(frozen=True)
class Cluster:
    """Where work runs: on a Dask `scheduler`, else on `workers` local cores (None: all)."""

    workers: int | None = None
    scheduler: str | None = None


def core_count(workers: int | None = None) -> int:
    """Return `workers`, or every core that this process may use."""
    if workers:
        return workers
    import loky

    return loky.cpu_count()


@contextmanager
def at_most(workers: int | None) -> Iterator[None]:
    """Keep this process's numeric libraries to so many threads; they would take every core."""
    if not workers:
        yield
        return
    import scipy.linalg  # noqa: F401 (loads both copies of BLAS, so that they can be limited)
    import threadpoolctl

    loaded = threadpoolctl.threadpool_info()
    limits = {library["prefix"]: min(workers, library["num_threads"]) for library in loaded}
    # For torch, which reads this when it is first imported.
    is_unset = _OPENMP not in os.environ
    os.environ.setdefault(_OPENMP, str(workers))
    try:
        with threadpoolctl.threadpool_limits(limits):
            yield
    finally:
        if is_unset:
            os.environ.pop(_OPENMP, None)


def map_ordered(
    function: Callable[[Task], Result], tasks: Iterable[Task], cluster: Cluster
) -> Iterator[Result]:
    """Yield `function(task)` in order, holding only a few tasks in memory at a time.

    A task should be a batch worth a tenth of a second or more. A lone task runs in this
    process, which is quicker than starting another.
    """
    workers, scheduler, remaining = cluster.workers, cluster.scheduler, iter(tasks)
    first = list(islice(remaining, 2))
    if scheduler is None and (len(first) < 2 or core_count(workers) == 1):
        yield from map(function, chain(first, remaining))
        return
    with _executor(workers, scheduler) as (executor, width):
        pending: deque[Future[Result]] = deque()
        for task in chain(first, remaining):
            pending.append(executor.submit(function, task))
            if len(pending) > 3 * width:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def _executor(workers: int | None, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    if scheduler is None:
        import loky

        width = core_count(workers)
        pool = loky.ProcessPoolExecutor(
            width, timeout=30, env=_ONE_THREAD, initializer=_end_with, initargs=(os.getpid(),)
        )
        try:
            yield pool, width
        except BrokenExecutor as error:
            raise MidikgError(
                "a worker process died, perhaps for lack of memory; try again with --workers 1"
            ) from error
        finally:
            pool.shutdown(kill_workers=True)
        return
    distributed = require("distributed", extra="dask")
    try:
        client = distributed.Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ServiceError(f"no Dask scheduler answers at {scheduler}") from error
    with client:
        yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))


def _end_with(parent: int) -> None:
    """End this worker if its parent is killed; it would wait for ever to hand over a result."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    # Only POSIX gives an orphan a new parent.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
