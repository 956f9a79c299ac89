"""Numbers as people read them."""

import math
from collections.abc import Sequence

from bayesdec_gui.core.model.likelihoods.features import Value
from bayesdec_gui.core.util.numerals import exact_text


def number(value: float, digits: int = 4) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if 10**digits <= abs(value) < 1e12:
        text = f"{value:.0f}"
    else:
        mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
        text = f"{mantissa}e{int(exponent)}" if exponent else mantissa
    return text.replace("-", "−")


def probability(value: float, digits: int = 3) -> str:
    """With more digits where it would otherwise look certain."""
    while digits < 12 and value < 1 and number(value, digits) == "1":
        digits += 1
    return number(value, digits)


def percent(share: float) -> str:
    if 0 < share < 1e-5:
        return "<0.001%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{number(100 * share, 3)}%"


def from_log(log_value: float, digits: int = 4) -> str:
    """exp(log_value), also where that is too small or too large for a float."""
    if math.isinf(log_value) or abs(log_value) < 700:
        return number(math.exp(log_value), digits)
    if abs(log_value) > 1e10:  # the logarithm's own rounding has swallowed the leading digits
        return f"exp({number(log_value, digits)})"
    exponent, fraction = divmod(log_value / math.log(10), 1)
    mantissa, carry = f"{10**fraction:.{digits - 1}e}".split("e")
    return f"{float(mantissa):g}e{int(exponent) + int(carry)}".replace("-", "−")


def to_step(value: float, step: float) -> str:
    """With enough digits to show a difference of `step`, and at least three."""
    if value == 0 or not math.isfinite(value) or not 0 < step < math.inf:
        return number(value)
    return number(value, min(max(math.floor(math.log10(abs(value))) - math.floor(math.log10(step)) + 1, 3), 17))


def apart(values: Sequence[float], scale: float) -> list[str]:
    """Sorted values, to about a thousandth of `scale`, or as much finer as tells neighbours apart."""
    texts = []
    for i, value in enumerate(values):
        gaps = [abs(other - value) for other in values[max(i - 1, 0) : i + 2] if other != value]
        texts.append(to_step(value, min([scale / 500, *(gap / 4 for gap in gaps)])))
    return texts


def entered(value: Value) -> str:
    """A value that the user gave, in full if it is short and otherwise rounded with a trailing ellipsis."""
    if isinstance(value, str):
        return value
    full = exact_text(value)
    if len(full.partition("e")[0].replace(".", "").strip("-0")) <= 7 or value == round(value):
        return number(value, 15)
    digits = 4
    while digits < 15 and float(f"{value:.{digits}g}").is_integer():
        digits += 1
    short = number(value, digits)
    return short if "e" in short or short == number(value, 15) else f"{short}…"


def listed(items: Sequence[str], last: str = "and") -> str:
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} {last} {items[-1]}"


def sentence(text: str) -> str:
    """A message, which is worded to follow a file name, as a sentence of its own."""
    first = text.partition(" ")[0]
    is_a_name = len(first) < 3 and first not in ("a", "at", "no")
    return (text if is_a_name else text[:1].upper() + text[1:]) + ("" if text.endswith((".", "?")) else ".")
