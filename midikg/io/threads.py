"""Array work in threads, as many as the numeric libraries may use."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Task = TypeVar("Task")

_NAME = "midikg-arrays"


@contextmanager
def thread_limit(workers: int | None) -> Iterator[None]:
    """Keep matrix products and `in_threads` to so many cores. None allows all."""
    import scipy.linalg  # noqa: F401 (it has a BLAS of its own, which must be loaded to be limited)
    from threadpoolctl import threadpool_limits

    with threadpool_limits(workers, user_api="blas"):
        yield


def in_threads(work: Callable[[Task], object], tasks: Sequence[Task]) -> None:
    """Do every task. The work must release the interpreter's lock to gain anything."""
    if len(tasks) < 2 or threading.current_thread().name.startswith(_NAME):
        for task in tasks:
            work(task)
        return
    from threadpoolctl import ThreadpoolController

    blas = ThreadpoolController().select(user_api="blas")
    count = min((library["num_threads"] for library in blas.info()), default=None)
    with blas.limit(limits=1), ThreadPoolExecutor(count, _NAME) as pool:
        list(pool.map(work, tasks))
