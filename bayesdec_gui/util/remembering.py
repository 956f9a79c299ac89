"""Remembers results that serve from one edit of a scenario to the next, and forgets them all together."""

import functools
import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

_Result = TypeVar("_Result")
_caches: "weakref.WeakSet[functools._lru_cache_wrapper[Any]]" = weakref.WeakSet()
_lock = threading.Lock()  # a worker may be loading a module with a cache


def remembered(most: int) -> "Callable[[Callable[..., _Result]], functools._lru_cache_wrapper[_Result]]":
    """Return a decorator like `functools.lru_cache(most)`, whose results last only until `forget_results` is called.

    That affects every window, so use it only for results that are quick to find again.
    """

    def decorate(function: Callable[..., _Result]) -> "functools._lru_cache_wrapper[_Result]":
        with _lock:
            _caches.add(cached := functools.lru_cache(most)(function))
        return cached

    return decorate


def forget_results() -> None:
    """Drop every remembered result.

    Each cache has room for the largest scenario. Left alone, it would fill for hours with the parts of small ones.
    """
    with _lock:
        caches = list(_caches)
    for each in caches:
        each.cache_clear()
