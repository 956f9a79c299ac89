"""How slow work reports its progress, and learns that it is no longer wanted."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[float], None]
"""Called now and then with the share done. It stops the work by raising Cancelled."""


class Cancelled(Exception):
    pass


def ignore_progress(_: float) -> None:
    pass


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """For one stage of a longer job."""
    return lambda share: progress(start + share * (end - start))


def with_progress(items: Sequence[T], progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        progress(done / len(items))
        yield item
