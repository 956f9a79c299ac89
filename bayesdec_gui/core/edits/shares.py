"""Editing probabilities that must keep summing to 1."""

import math
from collections.abc import Mapping
from typing import TypeVar

from bayesdec_gui.core.util import checks
from bayesdec_gui.core.util.checks import Row, ScenarioError
from bayesdec_gui.core.util.numerals import tidy

T = TypeVar("T")


def reshared(row: Row, given: Mapping[int, float], what: str) -> Row:
    """The row with the given entries, and the others rescaled to fill what is left.

    If every entry is given, they are counts or weights, and are normalised.
    """
    whole = len(given) == len(row)
    for value in given.values():
        (checks.NON_NEGATIVE if whole else checks.PROBABILITY).check(value, what)
    total = math.fsum(given.values())
    if whole:
        if total == 0:
            raise ScenarioError(f"at least one entry must be above 0, since {what} is a share of their sum")
        return tuple(given[i] if abs(total - 1) < 1e-14 else given[i] / total for i in range(len(row)))
    if total > 1 + 1e-14:
        raise ScenarioError(f"these sum to {total:.6g}, more than 1; to paste counts, paste all {len(row)}")
    others = {i: value for i, value in enumerate(row) if i not in given}
    if not any(others.values()):
        others = dict.fromkeys(others, 1.0)
    scale = max(round(1 - total, 15), 0.0) / math.fsum(others.values())
    return tuple(given[i] if i in given else tidy(others[i] * scale) for i in range(len(row)))


def with_new_share(row: Row) -> Row:
    return reshared((*row, 0.0), {len(row): 1 / (len(row) + 1)}, "a share")


def without_share(row: Row, position: int) -> Row:
    return without(reshared(row, {position: 0.0}, "a share"), position)


def without(items: tuple[T, ...], position: int) -> tuple[T, ...]:
    return items[:position] + items[position + 1 :]


def swapped(items: tuple[T, ...], position: int, item: T) -> tuple[T, ...]:
    return (*items[:position], item, *items[position + 1 :])
