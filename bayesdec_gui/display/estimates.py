"""Writes an estimate with its interval in one cell, as a journal prints it."""

import math
from collections.abc import Iterable

from bayesdec_gui.display.formats import count_text, number

_MOST_DECIMALS = 6
_NOISE = 1e-9  # a sum of shares may miss 0 or 1 by rounding alone


def _percent_decimals(shares: Iterable[float]) -> int:
    """Return the fewest decimals at which no share reads as 0% or 100% unless it is, and each has two digits."""
    decimals = 0
    for share in (each for each in shares if _NOISE < each < 1 - _NOISE):
        while decimals < _MOST_DECIMALS and (100 * share < 10 ** (1 - decimals) or round(100 * share, decimals) == 100):
            decimals += 1
    return decimals


def rate_cell(rate: float, interval: Iterable[float] | None = None, counts: tuple[float, float] | None = None) -> str:
    """Format a rate with its interval and the cases behind it, as in "63% (48 to 76), 26/41"."""
    decimals = _percent_decimals([rate])
    text = f"{100 * rate:.{decimals}f}%"
    if interval is not None:
        ends = (f"{100 * end:.{max(decimals, _percent_decimals([end]) - (end < 0.5))}f}" for end in sorted(interval))
        text += f" ({' to '.join(ends)})"
    return text if counts is None else f"{text}, {'/'.join(map(count_text, counts))}"


def auc_cell(auc: float, interval: Iterable[float] | None = None) -> str:
    """Format an AUC and its interval to three decimals, or to more where one would wrongly read as 1."""
    ends, decimals = [] if interval is None else sorted(interval), 3
    while decimals < _MOST_DECIMALS and auc < 1 - 1e-9 and round(auc, decimals) == 1:
        decimals += 1
    return f"{auc:.{decimals}f}" + (f" ({' to '.join(f'{end:.{decimals}f}' for end in ends)})" if ends else "")


def number_cell(value: float, interval: Iterable[float] | None = None, digits: int = 3) -> str:
    """Format a number with its interval, all to the same decimals, as in "0.731 (0.630 to 0.833)".

    The number has `digits` digits: fewer if it is small beside its interval, and more if that tells the ends apart.
    """
    if interval is None:
        return number(value, digits)
    low, high = sorted(interval)
    size = max(abs(value), min(high - low, 0.999))
    if not 1e-4 <= size < 1e6:
        return f"{number(value, digits)} ({number(low, digits)} to {number(high, digits)})"
    decimals = max(digits - 1 - math.floor(math.log10(size)), 0)
    while decimals < _MOST_DECIMALS and 0 < high - low < 2 * 10**-decimals:
        decimals += 1

    def text(x: float) -> str:
        is_lost = x != 0 and round(x, decimals) == 0  # which would hide its side of zero
        return number(x, 1) if is_lost or not abs(x) < 1e9 else f"{x + 0.0:.{decimals}f}".replace("-", "−")

    return f"{text(value)} ({text(low)} to {text(high)})"


def bare(cell: str) -> str:
    """Return the estimate that opens one of these cells, without its interval or its counts."""
    return cell.partition(" (")[0].partition(", ")[0]
