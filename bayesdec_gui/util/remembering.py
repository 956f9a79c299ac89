"""Remembers results that serve from one edit of a scenario to the next, and forgets them all together."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

_Result = TypeVar("_Result")
_caches: "weakref.WeakSet[functools._lru_cache_wrapper[Any]]" = weakref.WeakSet()


def remembered(most: int) -> "Callable[[Callable[..., _Result]], functools._lru_cache_wrapper[_Result]]":
    """Return a decorator like `functools.lru_cache(most)`, whose results last only until `forget_results` is called."""

    def decorate(function: Callable[..., _Result]) -> "functools._lru_cache_wrapper[_Result]":
        _caches.add(cached := functools.lru_cache(most)(function))
        return cached

    return decorate


def forget_results() -> None:
    """Drop every remembered result.

    Each cache has room for the largest scenario. Left alone, it would fill for hours with the parts of small ones.
    """
    for each in list(_caches):
        each.cache_clear()
