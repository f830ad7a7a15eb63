"""Array work in threads, as many as the numeric libraries may use."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Task = TypeVar("Task")

_NAME = "midikg-arrays"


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
