"""Declares which results each field of a scenario affects, so that caches need no lists of their own."""

from collections.abc import Iterator
from dataclasses import Field, fields
from enum import IntEnum
from functools import lru_cache
from typing import Any


class Affects(IntEnum):
    """Names the first stage of the computation that a field enters. It then affects every later stage too."""

    MODEL = 0
    """The classes, the likelihoods and the data."""
    PRIORS = 1
    """The posteriors."""
    RULE = 2
    """Which action each case gets, and what that costs."""
    DISPLAY = 3
    """Only what is asked or shown, such as the observed case or the title."""


def affects(stage: Affects) -> dict[str, Affects]:
    """Return the metadata with which a dataclass field declares the first stage that it enters."""
    return {"affects": stage}


def stage_of(field: Field[Any]) -> Affects:
    """Return the stage that a field declares. One that declares none is taken to affect everything."""
    return field.metadata.get("affects", Affects.MODEL)


def _changed(before: Any, after: Any) -> Iterator[Field[Any]]:
    for field in _compared_fields(type(before)):
        old, new = getattr(before, field.name), getattr(after, field.name)
        if old is not new and old != new:
            yield field


@lru_cache(maxsize=4)
def _compared_fields(kind: Any) -> list[Field[Any]]:
    return [field for field in fields(kind) if field.compare]


def changed_fields(before: Any, after: Any) -> frozenset[str]:
    """Return the names of the fields that differ between two instances of a dataclass."""
    return frozenset(field.name for field in _changed(before, after))


def first_stage_changed(before: Any, after: Any) -> Affects | None:
    """Return the earliest stage that differs between two instances of a dataclass, or None if no field differs."""
    return min(map(stage_of, _changed(before, after)), default=None)
