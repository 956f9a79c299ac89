"""Results that may be slow or missing, and a cache that computes each of them once."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Progress, report_progress

T = TypeVar("T")

WORKING = "Working it out…"


class NoResult(Exception):
    """Serves as the base of the two reasons why a result cannot be shown now."""


class Unavailable(NoResult, ScenarioError):
    """Says that a result does not exist for this input. Waiting will not change that."""

    @property
    def reason(self) -> str:
        """A clause that says why."""
        return str(self)


class Pending(NoResult):
    """Says that a result is still to be computed. The message is shown in its place."""

    def __init__(self, message: str = WORKING) -> None:
        super().__init__(message)
        self.message = message


class Deferred(Generic[T]):
    """Holds a computation that runs when its result is first needed, and then keeps the result.

    Unlike `cached_property` in Python 3.11, it holds no lock, so the window's thread never waits for a worker.

    Parameters
    ----------
    work : callable
        Takes a progress callback and returns the result. If it raises Unavailable, the reason is kept instead.
    quick : bool
        Whether the work is fast enough to run on the window's thread.
    """

    def __init__(self, work: Callable[[Progress], T], quick: bool = False) -> None:
        self._work, self._quick = work, quick
        self._result: list[T] = []  # a list, because None may be a result
        self._why_unavailable: str | None = None  # not the error itself, whose traceback would hold on to much

    @staticmethod
    def of(result: T) -> "Deferred[T]":
        """Return a result that is known already."""
        return Deferred(lambda _: result, quick=True)

    @property
    def ready(self) -> bool:
        """Whether `get` would end without a noticeable wait."""
        return self._quick or bool(self._result) or self._why_unavailable is not None

    def compute(self, progress: Progress = report_progress) -> None:
        """Do the work, if that has not been done."""
        if not self._result and self._why_unavailable is None:
            try:
                self._result.append(self._work(progress))
            except Unavailable as error:
                self._why_unavailable = error.reason

    def get(self, progress: Progress = report_progress) -> T:
        """Return the result, computing it now if that has not been done. Raises Unavailable if there is none."""
        self.compute(progress)
        if not self._result:
            raise Unavailable(self._why_unavailable or "")
        return self._result[0]


@contextmanager
def unavailable_if_refused(opening: str = "") -> Iterator[None]:
    """Turn a ScenarioError in the block into Unavailable, so that only the result that it belongs to is lost."""
    try:
        yield
    except ScenarioError as error:
        raise Unavailable(f"{opening}{error}") from None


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
