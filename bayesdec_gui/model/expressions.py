"""Builds the trees of the program's own mathematics, and works out each part that is only numbers.

A condition is a tree too, and is 1 or 0 if it is constant. NaN is a missing value, and −∞ is the logarithm of 0.
"""

import ast
import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TypeVar

import numpy as np

from bayesdec_gui.model.formulas import ARITHMETIC, COMPARISONS, OPERATIONS, Operation, Tree
from bayesdec_gui.model.program import Program

T = TypeVar("T")

_SYMBOLS: dict[type, str] = {**ARITHMETIC, ast.USub: "negate", ast.Not: "not", ast.And: "and", ast.Or: "or"}
_SYMBOLS |= COMPARISONS
_CONSTANTS = {"pi": math.pi, "inf": math.inf}
_TERMS_IN_A_ROW = 20  # a longer sum is bracketed in parts, since parsers limit how deep an expression is


def build(template: str, /, **values: Tree) -> Tree:
    """Return the tree of an expression in Python's syntax, with these numbers or trees for its names.

    Its functions are the keys of `OPERATIONS`. A template is written in the source, and never holds a user's text.
    """
    return _tree_of(_syntax_of(template), {**_CONSTANTS, **values})


@functools.cache
def _syntax_of(template: str) -> ast.expr:
    return ast.parse(template, mode="eval").body


def _tree_of(node: ast.expr, values: Mapping[str, Tree]) -> Tree:
    def trees(*nodes: ast.expr) -> list[Tree]:
        return [_tree_of(each, values) for each in nodes]

    match node:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.Name(name):
            return value if isinstance(value := values[name], str | Operation) else float(value)
        case ast.BinOp(left, symbol, right) | ast.Compare(left, [symbol], [right]):
            return operation(_SYMBOLS[type(symbol)], *trees(left, right))
        case ast.UnaryOp(sign, operand):
            return operation(_SYMBOLS[type(sign)], *trees(operand))
        case ast.BoolOp(word, operands):
            return _joined(_SYMBOLS[type(word)], trees(*operands))
        case ast.IfExp(condition, then, otherwise):
            return operation("if", *trees(condition, then, otherwise))
        case ast.Call(ast.Name(function), arguments):
            return operation(function, *trees(*arguments))
    raise SyntaxError(f"a template cannot hold {ast.unparse(node)}")


def operation(operator: str, *operands: Tree) -> Tree:
    """Return an operation on some trees, or something shorter that has the same value."""
    if not any(isinstance(each, str | Operation) for each in operands):
        with np.errstate(all="ignore"):
            return float(OPERATIONS[operator](*operands))
    match operator, *operands:
        case "if", float(holds), then, otherwise:
            return then if holds else otherwise
        case ("and", float(holds), other) | ("and", other, float(holds)):
            return other if holds else 0.0
        case ("or", float(holds), other) | ("or", other, float(holds)):
            return 1.0 if holds else other
        case ("+" | "-", other, 0.0) | ("+", 0.0, other) | ("*" | "/", other, 1.0) | ("*", 1.0, other):
            return other
        case ("min", other, math.inf) | ("min" | "max" | "log_sum", other):
            return other
        case (("max" | "log_sum"), *others) if -math.inf in others:
            return operation(operator, *(each for each in others if each != -math.inf))
    return Operation(operator, operands)


def _joined(operator: str, operands: Sequence[Tree]) -> Tree:
    if len(operands) > _TERMS_IN_A_ROW:
        starts = range(0, len(operands), _TERMS_IN_A_ROW)
        return _joined(operator, [_joined(operator, operands[start : start + _TERMS_IN_A_ROW]) for start in starts])
    return functools.reduce(functools.partial(operation, operator), operands)


def total(terms: Iterable[Tree]) -> Tree:
    """Return the sum of some terms, which is 0 if there are none."""
    return _joined("+", [0.0, *terms])


def dot(coefficients: Iterable[Tree], values: Iterable[Tree]) -> Tree:
    """Return the sum of the products, leaving out those whose coefficient is 0."""
    return total(operation("*", each, value) for each, value in zip(coefficients, values, strict=True) if each != 0)


def any_of(conditions: Iterable[Tree]) -> Tree:
    """Return the condition that at least one of these holds."""
    return _joined("or", [0.0, *conditions])


def all_of(conditions: Iterable[Tree]) -> Tree:
    """Return the condition that all of these hold."""
    return _joined("and", [1.0, *conditions])


def are_missing(values: Iterable[Tree]) -> list[Tree]:
    """Return, for each value, the condition that it is missing."""
    return [operation("missing", each) for each in values]


def cases(branches: Iterable[tuple[Tree, Tree]], otherwise: Tree) -> Tree:
    """Return the value of the first branch whose condition holds. Code works out no other branch's value."""
    branches, otherwise = undecided(branches, otherwise)
    return Operation("cases", (*chain.from_iterable(branches), otherwise)) if branches else otherwise


def undecided(branches: Iterable[tuple[Tree, T]], otherwise: T) -> tuple[list[tuple[Tree, T]], T]:
    """Return the same choice among branches without any whose condition is constant."""
    kept: list[tuple[Tree, T]] = []
    for condition, value in branches:
        if condition == 1:
            return kept, value
        if condition != 0:
            kept.append((condition, value))
    return kept, otherwise


def branches_of(operands: Sequence[T]) -> tuple[list[tuple[T, T]], T]:
    """Return the branches and the last value of an "if" or a "cases", from its operands."""
    return list(zip(operands[:-1:2], operands[1::2], strict=True)), operands[-1]


def by_step(x: Tree, edges: Sequence[float], values: Sequence[float]) -> Tree:
    """Return the value for the step that x lies in. An x at one of the rising edges is in the step above."""
    return operation("by_step", x, *edges, *values) if edges else values[0]


def straight_pieces(program: Program, x: Tree, knots: Sequence[float], heights: Sequence[float]) -> Tree:
    """Return the curve that is straight between these heights at the rising knots, and level beyond them."""
    if len(knots) == 1:
        return heights[0]
    x = program.let("within_knots", build("min(max(x, low), high)", x=x, low=knots[0], high=knots[-1]))
    slopes = (np.diff(heights) / np.diff(knots)).tolist()
    start, height, slope = (by_step(x, knots[1:-1], each) for each in (knots[:-1], heights[:-1], slopes))
    return build("slope * (x - start) + height", slope=slope, x=x, start=start, height=height)


def steps_of(operands: Sequence[T]) -> tuple[T, Sequence[T], Sequence[T]]:
    """Return the x, the edges and the values of a "by_step", from its operands."""
    return operands[0], operands[1 : len(operands) // 2], operands[len(operands) // 2 :]
