"""Edits rows of probabilities that must keep summing to 1, and single items of tuples."""

import math
from collections.abc import Mapping
from typing import TypeVar

from bayesdec_gui.util import checks
from bayesdec_gui.util.checks import Row, ScenarioError
from bayesdec_gui.util.numerals import round_significant

T = TypeVar("T")

_SUM_TOLERANCE = 1e-14  # a sum this close to 1 differs only by floating-point rounding


def with_shares(row: Row, given: Mapping[int, float], what: str) -> Row:
    """Return the row with the `given` entries set, by position, and the others rescaled so that it sums to 1.

    If the others are all 0, they share what is left equally. If every entry is given, they are taken as counts or
    weights, and are normalised. `what` names an entry in an error message.
    """
    is_whole_row = len(given) == len(row)
    domain = checks.NON_NEGATIVE if is_whole_row else checks.PROBABILITY
    for value in given.values():
        domain.check(value, what)
    total = math.fsum(given.values())
    if is_whole_row:
        if total == 0:
            raise ScenarioError(f"at least one entry must be above 0, since {what} is a share of their sum")
        return tuple(given[i] if abs(total - 1) < _SUM_TOLERANCE else given[i] / total for i in range(len(row)))
    if total > 1 + _SUM_TOLERANCE:
        raise ScenarioError(f"these sum to {total:.6g}, more than 1; to paste counts, paste all {len(row)}")
    others = {i: value for i, value in enumerate(row) if i not in given}
    if not any(others.values()):
        others = dict.fromkeys(others, 1.0)
    scale = max(round(1 - total, 15), 0.0) / math.fsum(others.values())
    return tuple(given[i] if i in given else round_significant(others[i] * scale) for i in range(len(row)))


def with_new_share(row: Row) -> Row:
    """Return a row of n probabilities with 1 / (n + 1) appended, and the others scaled down to make room."""
    return with_shares((*row, 0.0), {len(row): 1 / (len(row) + 1)}, "a share")


def without_share(row: Row, position: int) -> Row:
    """Return the row without one probability, and with the others rescaled to sum to 1."""
    return without(with_shares(row, {position: 0.0}, "a share"), position)


def without(items: tuple[T, ...], position: int) -> tuple[T, ...]:
    """Return the tuple without the item at this position."""
    return items[:position] + items[position + 1 :]


def with_item(items: tuple[T, ...], position: int, item: T) -> tuple[T, ...]:
    """Return the tuple with the item at this position replaced."""
    return (*items[:position], item, *items[position + 1 :])
