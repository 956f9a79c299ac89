"""Numbers as people type them."""

import decimal
import math
import re
from collections.abc import Callable

from bayesdec_gui.core.util.checks import ScenarioError

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?", re.ASCII)
_COMMA_GROUPS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_POINT_GROUPS = re.compile(r"[+-]?[1-9]\d{0,2}((\.\d{3})+,\d*|(\.\d{3}){2,})")
_SPACE_GROUPS = re.compile(r"[+-]?[1-9]\d{0,2}([\s'’]\d{3})+([.,]\d*)?")
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_SYMBOLS = str.maketrans({"−": "-", "–": "-", "$": None, "€": None, "£": None})
_EXACT = decimal.Context(prec=60)


def parse_number(text: str, decimal_comma: bool = False) -> float:
    """Read 0.25, 0,25, 25%, 1/4 or 1e-9, rounding once.

    "1,250" could be either of two numbers, and is refused unless `decimal_comma` settles it.
    """
    body = text.translate(_SYMBOLS).strip()
    if len(body) > 1000:
        raise ScenarioError(f"“{body[:20]}…” is too long to be a number")
    if not body:
        raise ScenarioError("a number is needed here, such as 0.25, 25% or 1/4")
    parts = [_decimal(part.strip(), text, decimal_comma) for part in body.removesuffix("%").split("/", 1)]
    divisor = _EXACT.multiply(parts[1] if parts[1:] else 1, 100 if body.endswith("%") else 1)
    if not divisor:
        raise ScenarioError(f"“{text.strip()}” divides by zero")
    value = float(_EXACT.divide(parts[0], divisor))
    if math.isinf(value) or (value == 0 and parts[0]):
        raise ScenarioError(f"“{text.strip()}” is too {'large' if value else 'small'} to compute with")
    return value + 0.0


def _decimal(part: str, whole_text: str, decimal_comma: bool) -> decimal.Decimal:
    if _AMBIGUOUS.fullmatch(part):
        if not decimal_comma:
            either, other = part.replace(",", ""), part.replace(",", ".")
            raise ScenarioError(f"“{part}” could mean {either} or {other}; type one of those")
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
    """The shortest text that reads back as exactly this value."""
    return repr(float(value) + 0.0).removesuffix(".0")


def rounded(value: float, step: float) -> float:
    """The value to the decimal place of `step`, so that a drag leaves 1.35 and not 1.3482758."""
    return round(float(value), -math.floor(math.log10(step))) + 0.0 if step > 0 else float(value)


def tidy(value: float, digits: int = 15) -> float:
    """The value to so many significant digits. The default turns 1 − 0.7 into 0.3."""
    return float(f"{value:.{digits}g}") + 0.0


def plainest(near: float, allowed: Callable[[float], bool], digits: int = 1) -> float:
    """The value to the fewest significant digits, from `digits` up, that are allowed."""
    return next((plain for n in range(digits, 17) if allowed(plain := tidy(near, n))), near)


def is_number(text: str) -> bool:
    try:
        parse_number(text, decimal_comma=True)
    except ScenarioError:
        return False
    return True
