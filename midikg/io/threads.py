"""Array work in threads, as many as the numeric libraries may use."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Task = TypeVar("Task")

# How many threads the calling thread may use, while BLAS is kept to one.
_allowed = threading.local()


@contextmanager
def own_threads() -> Iterator[int]:
    """Keep BLAS to one thread, and leave the number that it had to `in_threads`.

    BLAS's threads spin while they wait for each other, which on a busy machine makes a
    factorisation several times slower than with one. Its results also vary with their number.
    """
    if count := getattr(_allowed, "count", 0):
        yield count
        return
    from threadpoolctl import ThreadpoolController

    blas = ThreadpoolController().select(user_api="blas")
    _allowed.count = min((library["num_threads"] for library in blas.info()), default=2)
    try:
        with blas.limit(limits=1):
            yield _allowed.count
    finally:
        _allowed.count = 0


def in_threads(work: Callable[[Task], object], tasks: Sequence[Task]) -> None:
    """Do every task. The work must release the interpreter's lock to gain anything."""
    with own_threads() as count:
        if min(count, len(tasks)) < 2:
            for task in tasks:
                work(task)
            return
        with ThreadPoolExecutor(
            count, initializer=setattr, initargs=(_allowed, "count", 1)
        ) as pool:
            list(pool.map(work, tasks))


@contextmanager
def meanwhile(work: Callable[[], object]) -> Iterator[None]:
    """Do array work beside a block of plain Python, which by itself would leave cores idle."""
    with own_threads() as count:
        if count < 2:
            work()
            yield
            return
        with ThreadPoolExecutor(
            1, initializer=setattr, initargs=(_allowed, "count", count)
        ) as pool:
            done = pool.submit(work)
            yield
            done.result()
