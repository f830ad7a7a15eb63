"""Progress reports. The library only emits them; a front decides whether to show them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def step(description: str, total: int | None = None) -> Iterator[Advance]:
    """Announce a long step; call the yielded function with each amount of work done."""
    show = display.get()
    if show is None:
        yield lambda amount: None
    else:
        with show(description, total) as advance:
            yield advance
