"""Recognises the losses whose best estimate is a familiar summary, however their formulas are written."""

import functools
from collections import defaultdict
from typing import Literal, NamedTuple

from bayesdec_gui.model.formulas import Operation, Tree, evaluate, names_in
from bayesdec_gui.model.learning_setup import ESTIMATE, TRUTH, parse_loss
from bayesdec_gui.util.remembering import remembered

Kind = Literal["squared", "absolute", "lopsided", "all or nothing", "formula"]
PRESETS: dict[Kind, str] = {
    "squared": "(estimate - truth)^2",
    "absolute": "abs(estimate - truth)",
    "lopsided": "3 * max(truth - estimate, 0) + 1 * max(estimate - truth, 0)",
    "all or nothing": "if(estimate = truth, 0, 1)",
}

_Polynomial = dict[tuple[int, int], float]
"""The coefficient of each power of the truth and of the error's size."""
_MOST_DEGREE = 4


class Shape(NamedTuple):
    """Holds the kind of a loss, and its factors for an estimate that is too low and for one that is too high."""

    kind: Kind
    too_low: float = 1.0
    too_high: float = 1.0
    has_offset: bool = False
    """Whether it also has a term that no estimate changes, as a loss that is minus a profit does."""

    @property
    def share(self) -> float:
        """The probability below the best estimate, for an absolute or lopsided loss."""
        return self.too_low / (self.too_low + self.too_high)


class _NotPolynomial(Exception):
    """Says that a formula is not one polynomial on a whole side of the truth."""


def _sum(a: _Polynomial, b: _Polynomial, factor: float = 1.0) -> _Polynomial:
    terms = {powers: a.get(powers, 0.0) + factor * b.get(powers, 0.0) for powers in a.keys() | b.keys()}
    return {powers: c for powers, c in terms.items() if abs(c) > 1e-15 * abs(a.get(powers, 0.0))}


def _product(a: _Polynomial, b: _Polynomial) -> _Polynomial:
    terms: _Polynomial = defaultdict(float)
    for (i, j), first in a.items():
        for (k, m), second in b.items():
            terms[i + k, j + m] += first * second
    if any(sum(powers) > _MOST_DEGREE for powers in terms):
        raise _NotPolynomial
    return _sum({}, terms)


def _sign(a: _Polynomial) -> float:
    """Return the sign that a polynomial has for every truth and every error."""
    signs = {1.0 if c > 0 else -1.0 for c in a.values()}
    if len(signs) > 1 or any(of_truth for of_truth, _ in a):
        raise _NotPolynomial
    return signs.pop() if signs else 0.0


def _on_side(tree: Tree, side: float) -> _Polynomial:
    """Return a formula as a polynomial, for estimates below the truth (`side` is −1), at it (0) or above it (1)."""
    if not names_in(tree):
        return _sum({}, {(0, 0): float(evaluate(tree, {}))})
    if not isinstance(tree, Operation):
        return _sum({(1, 0): 1.0}, {(0, 1): side * (tree == ESTIMATE)})
    parts = [_on_side(each, side) for each in tree.operands]
    match tree.operator, parts:
        case "+" | "-", [a, b]:
            return _sum(a, b, 1.0 if tree.operator == "+" else -1.0)
        case "negate" | "abs", [a]:
            return _sum({}, a, _sign(a) if tree.operator == "abs" else -1.0)
        case "*", [a, b]:
            return _product(a, b)
        case "/", [a, b] if b.keys() == {(0, 0)}:
            return _sum({}, a, 1 / b[0, 0])
        case "^", [a, b] if b.keys() == {(0, 0)} and b[0, 0] in range(1, _MOST_DEGREE + 1):
            return functools.reduce(_product, [a] * int(b[0, 0]))
        case "min" | "max", _:
            wanted = 1 if tree.operator == "max" else -1
            return functools.reduce(lambda a, b: a if _sign(_sum(a, b, -1)) == wanted else b, parts)
        case "<" | "<=" | ">" | ">=" | "=", [a, b]:
            return _on_side(Operation(tree.operator, (_sign(_sum(a, b, -1)), 0.0)), side)
        case "if", [condition, a, b]:
            return a if _sign(condition) else b
        case _ if all(each.keys() <= {(0, 0)} for each in parts):
            return _on_side(Operation(tree.operator, tuple(each.get((0, 0), 0.0) for each in parts)), side)
    raise _NotPolynomial


@remembered(64)
def shape_of(loss: str) -> Shape:
    """Return the shape of a loss, which is "formula" unless it is one of the four familiar ones for every truth."""
    try:
        below, exact, above = (_on_side(parse_loss(loss), side) for side in (-1.0, 0.0, 1.0))
    except _NotPolynomial:
        return Shape("formula")
    below, above = _sum(below, exact, -1), _sum(above, exact, -1)
    if len(below) != 1 or below.keys() != above.keys():
        return Shape("formula")
    ((powers, too_low),), (too_high,) = below.items(), above.values()
    is_even = too_low == too_high
    kinds: dict[tuple[int, int], Kind] = {(0, 1): "absolute" if is_even else "lopsided"}
    if is_even:
        kinds |= {(0, 0): "all or nothing", (0, 2): "squared"}
    if powers not in kinds or not min(too_low, too_high) > 0:
        return Shape("formula")
    return Shape(kinds[powers], too_low, too_high, bool(exact))


def familiar_losses(own: str | None) -> dict[Kind, str]:
    """Return the four familiar losses, with the user's own in place of the one of its kind."""
    return {kind: own if own and shape_of(own).kind == kind else loss for kind, loss in PRESETS.items()}


def tolerance_of(loss: str) -> float | None:
    """Return δ if a loss is 0 for an error within δ and 1 for any other, and otherwise None."""
    match parse_loss(loss):
        case Operation("if", (Operation(test, (Operation("abs", (Operation("-", pair),)), float(limit))), a, b)):
            costs = {"<": (a, b), "<=": (a, b), ">": (b, a), ">=": (b, a)}.get(test)
            if set(pair) == {ESTIMATE, TRUTH} and costs == (0, 1) and limit > 0:
                return limit
    return None
