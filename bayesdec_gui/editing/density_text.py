"""Reads a density as a book states it, such as "p(x) = 2x for 0 ≤ x ≤ 1", and the bounds of its range."""

import math
import re
from contextlib import suppress

from bayesdec_gui.model.formulas import typed_number
from bayesdec_gui.model.likelihoods.typed.formula import Formula
from bayesdec_gui.util.checks import ScenarioError

FIRST_FORMULA = ("1", 0.0, 1.0)
"""The density and the bounds that a new formula starts with."""
_LEFT_SIDE = re.compile(r"^'?(?:[pfy]\w*\s*(?:\(\s*x[^()]*\))?\s*)?[=∝]")
_WORD = r"(?:[,;]\s*(?:(?:for|if|on|when|where)\b)?|\b(?:for|on|when|where)\b|\bif\b(?!\())\s*"
_END = r"([^,;<>≤≥=x]+?)"
_LESS, _MORE = r"\s*(?:<=?|≤)\s*", r"\s*(?:>=?|≥)\s*"
# Each has a group for the low bound and one for the high, either of which may be empty. They compile on first use.
_RANGES = [
    _WORD + each + r"\s*$"
    for each in (
        rf"{_END}{_LESS}x{_LESS}{_END}",
        rf"(?:x\s*(?:in|∈)\s*)?[\[(]{_END}[,;]{_END}[\])]",
        rf"x{_MORE}{_END}()",
        rf"{_END}{_LESS}x()",
        rf"()x{_LESS}{_END}",
    )
]
_INFINITE = re.compile(r"'?[-+−]?\s*(∞|inf|infinity|oo|none)?", re.IGNORECASE)


def read_bound(text: str, side: int, decimal_comma: bool = False) -> float:
    """Return the low (`side` −1) or the high (1) bound that a text states. An empty one is infinite."""
    return side * math.inf if _INFINITE.fullmatch(text.strip()) else typed_number(text, decimal_comma)


def bounded(density: str, low: float, high: float) -> Formula:
    """Return a formula between two bounds, either of which may be infinite."""
    return Formula(density, *(None if math.isinf(each) else each for each in (low, high)))


def read_density(text: str, old: Formula) -> Formula:
    """Return the density that a text states. It keeps the bounds of the `old` one, unless it has a range of its own.

    That range may follow the formula, or be where an `if` or a `max` is not 0. The `FIRST_FORMULA`'s bounds
    were not the user's choice, so they also give way to a formula that is plainly for a line or a half-line.
    """
    text = _LEFT_SIDE.sub("", text.strip()).removeprefix("'").strip()
    for pattern in _RANGES:
        match = re.search(pattern, text)
        if match and text.count("(", 0, match.start()) == text.count(")", 0, match.start()):
            return bounded(text[: match.start()].strip(), read_bound(match[1], -1), read_bound(match[2], 1))
    is_first = (old.density, *old.bounds) == FIRST_FORMULA
    with suppress(ScenarioError):
        support = Formula(text).support
        if is_first or any(map(math.isfinite, support)):
            return bounded(text, *support)
    with suppress(ScenarioError):
        if is_first and (half := Formula(text, 0.0)).constant == 1:
            return half
    return bounded(text, *old.bounds)
