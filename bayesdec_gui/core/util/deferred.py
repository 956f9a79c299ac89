"""Results that may be too slow for a frame, each worked out once."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from bayesdec_gui.core.util.progress import Progress, ignore_progress

T = TypeVar("T")


class Deferred(Generic[T]):
    """Unlike `cached_property` in Python 3.11, it holds no lock that would stall the window's thread."""

    def __init__(self, work: Callable[[Progress], T], quick: bool = False) -> None:
        self._work, self._quick, self._done = work, quick, list[T]()

    @property
    def ready(self) -> bool:
        return self._quick or bool(self._done)

    def get(self, progress: Progress = ignore_progress) -> T:
        if not self._done:
            self._done.append(self._work(progress))
        return self._done[0]


class Cache:
    """Results by name, which analyses share for as long as what they rest on stays the same."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, Deferred[Any]] = {}
        self._results: dict[Hashable, Any] = {}

    def deferred(self, key: Hashable, work: Callable[[Progress], T], quick: bool = False) -> Deferred[T]:
        return self._entries.setdefault(key, Deferred(work, quick))

    def now(self, key: Hashable, work: Callable[[], T]) -> T:
        """Only the result is kept. The work may be tied to a job that is then cancelled."""
        if key not in self._results:
            self._results.setdefault(key, work())
        return self._results[key]
