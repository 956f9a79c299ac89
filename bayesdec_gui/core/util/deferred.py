"""Results that may be slow or missing, and a cache that computes each of them once."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from bayesdec_gui.core.util.progress import Progress, report_progress

T = TypeVar("T")


@dataclass(frozen=True)
class Unavailable:
    """Stands in for a result that does not exist for this input. Waiting will not change that."""

    reason: str


@dataclass(frozen=True)
class Pending:
    """Stands in for a result that is still to be computed. The message is shown in its place."""

    message: str = "Working it out…"


class Deferred(Generic[T]):
    """Holds a computation that runs when its result is first needed, and then keeps the result.

    Unlike `cached_property` in Python 3.11, it holds no lock, so the window's thread never waits for a worker.

    Parameters
    ----------
    work : callable
        Takes a progress callback and returns the result.
    quick : bool
        Whether the work is fast enough to run on the window's thread.
    """

    def __init__(self, work: Callable[[Progress], T], quick: bool = False) -> None:
        self._work, self._quick = work, quick
        self._result: list[T] = []  # a list, because None may be a result

    @property
    def ready(self) -> bool:
        """Whether `get` would return without a noticeable wait."""
        return self._quick or bool(self._result)

    def get(self, progress: Progress = report_progress) -> T:
        """Return the result, computing it now if that has not been done."""
        if not self._result:
            self._result.append(self._work(progress))
        return self._result[0]


class Cache:
    """Stores results by key, so that each is computed once. It is never cleared: its owner makes a new one."""

    def __init__(self) -> None:
        self._deferred: dict[Hashable, Deferred[Any]] = {}
        self._results: dict[Hashable, Any] = {}

    def deferred(self, key: Hashable, work: Callable[[Progress], T], quick: bool = False) -> Deferred[T]:
        """Return the deferred computation stored under `key`, storing one for `work` if there is none."""
        return self._deferred.setdefault(key, Deferred(work, quick))

    def computed(self, key: Hashable, work: Callable[[], T]) -> T:
        """Return the result stored under `key`, calling `work` now if there is none.

        `work` itself is not kept, so it may report its progress to a job that is later cancelled.
        """
        if key not in self._results:
            self._results.setdefault(key, work())
        return self._results[key]
