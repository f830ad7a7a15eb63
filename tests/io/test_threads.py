import threading

import pytest

from midikg.io.threads import in_threads
from midikg.io.workers import at_most


def test_one_worker_means_one_thread():
    threads = []

    with at_most(1):
        in_threads(lambda _: threads.append(threading.get_ident()), range(200))

    assert (len(threads), len(set(threads))) == (200, 1)


def test_work_within_work_stays_in_its_thread():
    same = []

    def outer(_):
        own = threading.get_ident()
        in_threads(lambda _: same.append(threading.get_ident() == own), range(3))

    in_threads(outer, range(4))

    assert same == [True] * 12


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        in_threads(lambda number: 1 / number, [1, 0, 2])
