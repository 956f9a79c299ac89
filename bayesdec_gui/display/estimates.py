"""Writes an estimate with its interval in one cell, as a journal prints it."""

from collections.abc import Iterable

from bayesdec_gui.display.formats import count_text, number

_MOST_DECIMALS = 6


def _percent_decimals(shares: Iterable[float]) -> int:
    """Return the fewest decimals at which no share reads as 0% or 100% unless it is, and each has two digits."""
    decimals = 0
    for share in (each for each in shares if 0 < each < 1):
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


def number_cell(value: float, interval: Iterable[float] | None = None, digits: int = 3) -> str:
    """Format a number with its interval, as in "0.731 (0.63 to 0.833)"."""
    text = number(value, digits)
    return text if interval is None else f"{text} ({' to '.join(number(end, digits) for end in sorted(interval))})"
