"""Formats numbers, lists and messages for people to read."""

import math
from collections.abc import Callable, Iterable, Sequence

from bayesdec_gui.editing.sheets.sheet import Sheet
from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.model.terms import uses_plain_words
from bayesdec_gui.util.numerals import exact_text, round_significant

_MOST_NAMES = 7
_LARGEST_SAFE_LOG = 700  # exp() of anything much further from 0 overflows or loses digits to underflow


def number(value: float, digits: int = 4) -> str:
    """Format a value to `digits` significant digits, with a true minus sign. Whole digits below 1e12 are all kept."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if 10**digits <= abs(value) < 1e12:
        text = f"{value:.0f}"
    else:
        mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")  # adding 0.0 turns −0 into 0
        text = f"{mantissa}e{int(exponent)}" if exponent else mantissa
    return text.replace("-", "−")


def probability(value: float, digits: int = 3) -> str:
    """Format a probability, with more than `digits` digits where it would otherwise round up to 1."""
    while digits < 12 and value < 1 and number(value, digits) == "1":
        digits += 1
    return number(value, digits)


def percent(share: float) -> str:
    """Format a share as a percentage, without rounding a near-certainty to 100% or writing out a tiny share."""
    if 0 < share < 1e-5:
        return "<0.001%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{number(100 * share, 3)}%"


def from_log(log_value: float, digits: int = 4) -> str:
    """Format exp(log_value), even where that is too small or too large for a float."""
    if math.isinf(log_value) or abs(log_value) < _LARGEST_SAFE_LOG:
        return number(math.exp(log_value), digits)
    if abs(log_value) > 1e10:  # the logarithm's own rounding has swallowed the leading digits
        return f"exp({number(log_value, digits)})"
    exponent, fraction = divmod(log_value / math.log(10), 1)
    mantissa, carry = f"{10**fraction:.{digits - 1}e}".split("e")
    return f"{float(mantissa):g}e{int(exponent) + int(carry)}".replace("-", "−")


def to_step(value: float, step: float) -> str:
    """Format a value with enough significant digits to show a difference of `step`, and at least three."""
    if value == 0 or not math.isfinite(value) or not 0 < step < math.inf:
        return number(value)
    digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(step)) + 1
    return number(value, min(max(digits, 3), 17))  # no float needs more than 17


def distinct_texts(values: Sequence[float], scale: float) -> list[str]:
    """Format sorted values to about a thousandth of `scale`, or more finely where neighbours would look the same."""
    texts = []
    for i, value in enumerate(values):
        gaps = [abs(other - value) for other in values[max(i - 1, 0) : i + 2] if other != value]
        texts.append(to_step(value, min([scale / 500, *(gap / 4 for gap in gaps)])))
    return texts


def entered_text(value: Value) -> str:
    """Format a value that the user gave: in full if it is short, and otherwise rounded with a trailing ellipsis."""
    if isinstance(value, str):
        return value
    mantissa = exact_text(value).partition("e")[0]
    significant_digits = len(mantissa.replace(".", "").strip("-0"))
    if significant_digits <= 7 or value == round(value):
        return number(value, 15)
    # Add digits for as long as rounding would make it look like a whole number.
    digits = 4
    while digits < 15 and float(f"{value:.{digits}g}").is_integer():
        digits += 1
    short = number(value, digits)
    return short if "e" in short or short == number(value, 15) else f"{short}…"


def abbreviate(names: list[str], text: Callable[[str], str] = str) -> list[str]:
    """Return the `text` of each name in a short list, and in a long one replace the tail by a count, as in "5 more"."""
    if len(names) <= _MOST_NAMES:
        return list(map(text, names))
    kept = _MOST_NAMES - 1
    return [*map(text, names[:kept]), f"{len(names) - kept} more"]


def only_some(shown: int, total: int, things: str) -> list[str]:
    """Return a caption that says a plot has only the foremost of some things, or none if it has them all."""
    return [f"These are the foremost {shown} of {total:,} {things}."] if shown < total else []


def as_sentence(text: str) -> str:
    """Turn a message that is worded to follow a file name into a sentence, with a capital and a full stop.

    A very short first word is taken for a variable's name, such as x, and keeps its case.
    """
    first_word = text.partition(" ")[0]
    is_a_name = len(first_word) < 3 and first_word not in ("a", "at", "no")
    if not is_a_name:
        text = text[:1].upper() + text[1:]
    return text if text.endswith((".", "?")) else f"{text}."


def with_hats_in_place(text: str) -> str:
    """Put a zero-width joiner before each hat, as in x̂. Without it, Qt sets DejaVu's hat a line too high."""
    return text.replace("\u200d\u0302", "\u0302").replace("\u0302", "\u200d\u0302")


def cell_text(sheet: Sheet, row: int, column: int) -> str:
    """Return what a cell of an input table shows. A value that came from data is simply rounded."""
    content = sheet.contents[row][column]
    if not isinstance(content, float):
        return "" if content is None else entered_text(content)
    is_percentage = sheet.is_percentage(row, column)
    text = entered_text(round_significant(100 * content) if is_percentage else content)
    return (text.removesuffix("…") if uses_plain_words(sheet.scenario) else text) + "%" * is_percentage


def count_text(cases: float) -> str:
    """Format a number of cases, which weights can make a fraction."""
    return f"{cases:,.0f}" if cases == round(cases) or cases >= 1000 else number(cases)


def interval_text(interval: Iterable[float] | None, write: Callable[[float], str] = percent) -> str:
    """Format an interval's two ends in rising order, as in "48.1% to 76.4%", or say that there is none."""
    return "none" if interval is None else " to ".join(map(write, sorted(interval)))


def loss_interval_text(interval: Iterable[float] | None, sign: float) -> str:
    """Format an interval of losses, as utilities if `sign` is −1, with enough digits to tell its ends apart."""
    if interval is None:
        return "none"
    ends = [sign * end for end in interval]
    return interval_text(ends, lambda end: to_step(end, abs(ends[1] - ends[0]) / 5))


def p_value_text(p_value: float) -> str:
    """Format a p-value with its name, as in "p = 0.027" or "p < 0.001"."""
    return "p < 0.001" if p_value < 0.001 else f"p = {probability(p_value, 2)}"


def with_error(value: float, error: float, unit: str = "") -> str:
    """Format "value ± error", with both rounded at the error's second significant digit. `unit` follows each."""
    if not (error > 0 and math.isfinite(error) and math.isfinite(value)):
        return number(value) + unit
    places = 1 - math.floor(math.log10(error))
    if 0 <= places <= 6:
        return f"{value:.{places}f}{unit} ± {error:.{places}f}{unit}".replace("-", "−")
    return f"{number(round(value, places), 12)}{unit} ± {number(error, 2)}{unit}"


def _sure_digits(share: float, error: float) -> int:
    return 3 if error <= 0 else min(math.floor(math.log10(share)) - math.floor(math.log10(error)) + 1, 3)


def probability_within(share: float, error: float) -> str:
    """Format a probability with only the digits that its error leaves, or as a bound if it leaves none."""
    if error and share <= error:
        return f"< {number(share + error, 1)}"
    return probability(share, _sure_digits(share, error))


def percent_within(share: float, error: float) -> str:
    """Format a share as a percentage with only the digits that its error leaves, or as a bound if it leaves none."""
    if share <= error:
        return f"< {number(100 * (share + error), 1)}%"
    digits = _sure_digits(share, error)
    return percent(share) if digits == 3 and share >= 1e-5 else f"{number(100 * share, digits)}%"
