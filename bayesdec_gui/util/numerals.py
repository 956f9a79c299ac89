"""Reading numbers as people type them, and rounding numbers so that they are easy to read."""

import decimal
import math
import re
from collections.abc import Callable

from bayesdec_gui.util.checks import ScenarioError

_MOST_CHARACTERS = 1000
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?", re.ASCII)
_COMMA_GROUPS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")  # 1,234,567.8
_POINT_GROUPS = re.compile(r"[+-]?[1-9]\d{0,2}((\.\d{3})+,\d*|(\.\d{3}){2,})")  # 1.234.567,8
_SPACE_GROUPS = re.compile(r"[+-]?[1-9]\d{0,2}([\s'’]\d{3})+([.,]\d*)?")  # 1 234 567,8
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")  # 1,250
_AMBIGUOUS_MONEY = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")  # 5.000, beside a currency sign
_SYMBOLS = str.maketrans({"−": "-", "–": "-", "$": None, "€": None, "£": None})
_EXACT = decimal.Context(prec=60)


def parse_number(text: str, decimal_comma: bool = False) -> float:
    """Return the number in a text such as 0.25, 0,25, 25%, 1/4 or 1e-9, or raise ScenarioError.

    The arithmetic is in decimals, so the result is rounded to a float only once. "1,250" could be either of two
    numbers, and is refused unless `decimal_comma` says that it is 1.25. So is "5.000 €", which is then 5000.
    """
    body = text.translate(_SYMBOLS).strip()
    if len(body) > _MOST_CHARACTERS:
        raise ScenarioError(f"“{body[:20]}…” is too long to be a number")
    if not body:
        raise ScenarioError("a number is needed here, such as 0.25, 25% or 1/4")
    parts = [_decimal(part.strip(), text, decimal_comma) for part in body.removesuffix("%").split("/", 1)]
    denominator = parts[1] if len(parts) > 1 else 1
    divisor = _EXACT.multiply(denominator, 100 if body.endswith("%") else 1)
    if not divisor:
        raise ScenarioError(f"“{text.strip()}” divides by zero")
    value = float(_EXACT.divide(parts[0], divisor))
    if math.isinf(value) or (value == 0 and parts[0]):
        raise ScenarioError(f"“{text.strip()}” is too {'large' if value else 'small'} to compute with")
    return value + 0.0  # here and below, adding 0.0 turns −0.0 into 0.0


def _decimal(part: str, whole_text: str, decimal_comma: bool) -> decimal.Decimal:
    """Read one side of a fraction, which may have thousands separators. An error message quotes `whole_text`."""
    is_money = _AMBIGUOUS_MONEY.fullmatch(part) and set(whole_text) & set("$€£")
    if is_money or _AMBIGUOUS.fullmatch(part):
        if not decimal_comma:
            either, other = re.sub("[.,]", "", part), part.replace(",", ".")
            raise ScenarioError(f"“{whole_text.strip()}” could mean {either} or {other}; type one of those")
        part = part.replace(".", "")
    elif _COMMA_GROUPS.fullmatch(part):
        part = part.replace(",", "")
    elif _POINT_GROUPS.fullmatch(part):
        part = part.replace(".", "")
    elif _SPACE_GROUPS.fullmatch(part):
        part = re.sub(r"[\s'’]", "", part)
    part = part.replace(",", ".")
    if not _PLAIN.fullmatch(part):
        raise ScenarioError(f"“{whole_text.strip()[:40]}” is not a number; type it like 0.25, 25%, 1/4 or 1e-9")
    return decimal.Decimal(part)


def exact_text(value: float) -> str:
    """Return the shortest text that reads back as exactly this value."""
    return repr(float(value) + 0.0).removesuffix(".0")


def rounded(value: float, step: float) -> float:
    """Round a value to the first significant decimal place of `step`, or not at all unless `step` is above 0.

    With a step of 0.02, a drag thus leaves 1.35 and not 1.3482758.
    """
    return round(float(value), -math.floor(math.log10(step))) + 0.0 if step > 0 else float(value)


def round_significant(value: float, digits: int = 15) -> float:
    """Round a value to so many significant digits. The default only removes float noise: 1 − 0.7 becomes 0.3."""
    return float(f"{value:.{digits}g}") + 0.0


def shortest_rounding(near: float, allowed: Callable[[float], bool], digits: int = 1) -> float:
    """Round `near` to the fewest significant digits, from `digits` up, at which `allowed` accepts the result."""
    for count in range(digits, 17):  # with 17 digits, any float is itself
        candidate = round_significant(near, count)
        if allowed(candidate):
            return candidate
    return near


def is_number(text: str) -> bool:
    """Return whether the text can be read as a number, allowing a decimal comma."""
    try:
        parse_number(text, decimal_comma=True)
    except ScenarioError:
        return False
    return True


def percent_text(share: float) -> str:
    """Return a share that the user stated as a percentage, with all of its digits and no exponent."""
    return f"{decimal.Decimal(exact_text(round_significant(100 * share))):f}%"


def rounded_outwards(low: float, high: float) -> tuple[float, float]:
    """Return a range that is wider by up to a hundredth, so that its ends are no row's own values."""

    def widened(end: float, direction: float) -> float:
        room = min(high - low or math.inf, abs(end)) / 100
        return shortest_rounding(end + direction * room / 2, lambda each: 0 <= direction * (each - end) <= room)

    return widened(low, -1.0), widened(high, 1.0)
