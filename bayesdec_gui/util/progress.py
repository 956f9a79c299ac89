"""How slow work reports its progress, and learns that it is no longer wanted."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[float], None]
"""Called now and then with the share done. It stops the work by raising Cancelled.

Work that is spread over several threads may call it from any of them.
"""


class Cancelled(Exception):
    """Stops work that is no longer wanted. A progress callback raises it."""


def ignore_progress(_: float) -> None:
    """Do nothing. This is the progress callback for work that nobody watches."""


_listener: ContextVar[Progress] = ContextVar("listener", default=ignore_progress)


def report_progress(share: float) -> None:
    """Tell this thread's listener, if it has one. This is the callback for work that its caller simply waits for."""
    _listener.get()(share)


@contextmanager
def listening_to_progress(listener: Progress) -> Iterator[None]:
    """Pass on to `listener` whatever this thread tells `report_progress`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Return the callback for one stage of a job, which maps its shares of 0 to 1 onto `start` to `end`."""
    return lambda share: progress(start + share * (end - start))


def staying_at(progress: Progress, share: float) -> Progress:
    """Return the callback for a step of unknown length. It always reports `share`, and so serves only to cancel."""
    return lambda _: progress(share)


def with_progress(items: Sequence[T], progress: Progress) -> Iterator[T]:
    """Yield each item, after reporting the share of the items that came before it."""
    for done, item in enumerate(items):
        progress(done / len(items))
        yield item
