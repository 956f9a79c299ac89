"""Shares work on large arrays among the processor's cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 4  # more would mostly wait for Python's lock, which NumPy frees only inside its loops
_FEW_ITEMS = 3  # are not worth starting threads for


def map_in_threads(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Yield `work(item)` for each item in order. If the caller stops early, the items not yet begun are dropped."""
    if len(items) <= _FEW_ITEMS:
        yield from map(work, items)
    else:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            yield from pool.map(work, items)
