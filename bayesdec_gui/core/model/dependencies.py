"""Declares which results each field of a scenario affects, so that caches need no lists of their own."""

from collections.abc import Callable
from dataclasses import Field, fields
from enum import IntEnum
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


def affects(stage: Affects, through: Callable[[Any], object] | None = None) -> dict[str, Any]:
    """Return the metadata with which a dataclass field declares what it affects.

    Parameters
    ----------
    stage : Affects
        The first stage that the field enters.
    through : callable, optional
        Picks out the part of the field's value that enters that stage. The rest affects only the display.
    """
    return {"affects": stage, "through": through}


def stage_of(field: Field[Any]) -> Affects:
    """Return the stage that a field declares. One that declares none is taken to affect everything."""
    return field.metadata.get("affects", Affects.MODEL)


def first_stage_changed(before: Any, after: Any) -> Affects | None:
    """Return the earliest stage that differs between two instances of a dataclass, or None if no field differs."""
    changed = []
    for field in fields(before):
        old, new = getattr(before, field.name), getattr(after, field.name)
        if not field.compare or old is new or old == new:
            continue
        relevant_part = field.metadata.get("through")
        if relevant_part is not None and relevant_part(old) == relevant_part(new):
            changed.append(Affects.DISPLAY)
        else:
            changed.append(stage_of(field))
    return min(changed, default=None)
