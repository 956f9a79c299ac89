"""Defines the tree of a formula, parses those that a user types, and evaluates them. They are never executed."""

import ast
import functools
import itertools
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from bayesdec_gui.model.formula_text import GRAMMAR, PLAIN_NAME, looks_like_notation, quoted, tokens_of
from bayesdec_gui.util import special
from bayesdec_gui.util.checks import LARGEST, ScenarioError, check_limit
from bayesdec_gui.util.numerals import parse_number
from bayesdec_gui.util.remembering import remembered

Entry = float | str
"""One loss, utility or reject cost as the user states it: a number, or the text of a formula."""
Entries = tuple[tuple[Entry, ...], ...]


class Operation(NamedTuple):
    """Applies an operator, which is a key of `OPERATIONS`, to some parts of a formula."""

    operator: str
    operands: tuple["Tree", ...]


Tree = float | str | Operation
"""A parsed formula: a number, a name, or an operation on smaller formulas."""

ARITHMETIC: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
COMPARISONS: dict[type, str] = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "="}
OPERATIONS: dict[str, Callable[..., Any]] = {
    "pi": lambda: math.pi,
    "e": lambda: math.e,
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negate": np.negative,
    "min": lambda *values: functools.reduce(np.minimum, values),
    "max": lambda *values: functools.reduce(np.maximum, values),
    "abs": np.abs,
    "floor": np.floor,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "ln": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "log1p": np.log1p,
    "lgamma": lambda x: special.gammaln(x),
    "betaln": lambda a, b: special.betaln(a, b),  # code can be written for it only if both are numbers
    "log_sum": lambda *logs: functools.reduce(np.logaddexp, logs),  # SQL works out its operands for every case
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "=": np.equal,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
    "missing": np.isnan,
    "if": np.where,
    # Its operands are a condition and a value for each branch, and last the value if no condition holds.
    "cases": lambda *each: np.select([np.asarray(x, bool) for x in each[:-1:2]], each[1::2], each[-1]),
    # Its operands are x, the n rising edges of some steps, and the n + 1 steps' values.
    "by_step": lambda x, *rest: np.take(rest[len(rest) // 2 :], np.searchsorted(rest[: len(rest) // 2], x, "right")),
}
"""The function for each operator. A user can type only those that `parse` accepts."""
# A text with none of these is taken for a mistyped numeral: 2e lacks its exponent, 20-80 is a range, and (5) may be −5.
_IS_ARITHMETIC = re.compile(
    r"[*^√×·÷π²³½⅓⅔¼¾]|[\w/]\s*\(|\)\s*[/(]|(?<![a-zA-Z])pi\b|(?<![\w.])e\b|[\d%]\s*\+|^\s*1\s*[-−]\s*(0?[.,]|\d+/)"
)


def parse(text: str, names: Iterable[str] = (), only_names: bool = False) -> Tree:
    """Return the tree of a formula, or raise a ScenarioError that says what is wrong with it.

    `names` are those that have values, so that one such as pi or m² is not read as notation. With `only_names`, any
    other is refused. The constants are operations with no operands, and e^x becomes exp(x).
    """
    return _parse(text, frozenset(names if only_names else filter(looks_like_notation, names)), only_names)


@remembered(4096)
def _parse(text: str, names: frozenset[str], only_names: bool) -> Tree:
    check_limit(len(text), "characters in a formula")
    # Python's parser sees only stand-ins, so a name may be any text, even one of Python's keywords.
    leaves: dict[str, Tree] = {}
    words = []
    for token in tokens_of(text, names, only_names):
        words.append(f"_{len(leaves)}" if token.is_value else token.text + "_" * (token.kind == "function"))
        if token.kind == "name" and only_names and token.text not in names:
            known = " and ".join(sorted(names))
            cure = f"write it in {known} alone, with a number for each parameter" if names else "it is not a number"
            raise ScenarioError(f"{quoted(text)} has the unknown name “{token.text}”; {cure}")
        if token.kind == "number":
            leaves[words[-1]] = parse_number(token.text)
        elif token.is_value:
            leaves[words[-1]] = token.text if token.kind == "name" else Operation(token.text, ())
    try:
        return _Converter(leaves, text).value(ast.parse(" ".join(words), mode="eval").body, depth=0)
    except (RecursionError, MemoryError):
        raise ScenarioError(f"{quoted(text)} is nested too deeply") from None
    except SyntaxError as error:
        if "nested" in error.msg:
            raise ScenarioError(f"{quoted(text)} is nested too deeply") from None
        cure = "its brackets do not match" if words.count("(") != words.count(")") else GRAMMAR
        raise ScenarioError(f"{quoted(text)} is not a number or a formula; {cure}") from None


class _Converter(NamedTuple):
    """Converts Python's syntax tree, and refuses any node that a formula may not have."""

    leaves: Mapping[str, Tree]
    text: str

    def value(self, node: ast.expr, depth: int) -> Tree:
        """Return the tree of a part that is a number."""
        check_limit(depth, "levels of nesting")
        text = quoted(self.text)

        def operation(operator: str, *operands: ast.expr) -> Operation:
            return Operation(operator, tuple(self.value(each, depth + 1) for each in operands))

        match node:
            case ast.Name(id=stand_in) if stand_in in self.leaves:
                return self.leaves[stand_in]
            case ast.BinOp(ast.Name(id=base), ast.Pow(), right) if self.leaves.get(base) == Operation("e", ()):
                return operation("exp", right)
            case ast.BinOp(left, operator, right):
                return operation(ARITHMETIC.get(type(operator), "*"), left, right)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return operation("negate", operand)
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self.value(operand, depth + 1)
            case ast.Call(func=ast.Name(id="min_" | "max_" as function), args=arguments, keywords=[]):
                if len(arguments) < 2:
                    raise ScenarioError(f"{function[:-1]} in {text} needs two values or more")
                if len(arguments) == 2 or not re.search(r"\d,\d", self.text):  # min(x, 1,500) may mean 1500
                    return operation(function[:-1], *arguments)
                raise ScenarioError(f"a comma in {text} may be part of a number; put a space after each comma")
            case ast.Call(func=ast.Name(id="if_"), args=[condition, then, otherwise], keywords=[]):
                return Operation("if", (self.condition(condition, depth + 1), *operation("if", then, otherwise)[1]))
            case ast.Call(func=ast.Name(id="if_")):
                raise ScenarioError(f"if in {text} needs a condition and two values, as in if(x < 1, 0.75, 0.25)")
            case ast.Call(func=ast.Name(id=function), args=[argument], keywords=[]):
                return operation(function[:-1], argument)
            case ast.Call(func=ast.Name(id=function)):
                raise ScenarioError(f"{function[:-1]} in {text} takes one value; write numbers like 1500 and 0.5")
            case ast.Compare() | ast.BoolOp():
                raise ScenarioError(f"{text} has a condition where a number belongs; write if(a < b, then, else)")
            case ast.Tuple(elts=[_, *_]):
                raise ScenarioError(f"{text} has a comma outside min, max or if; write numbers like 1500 and 0.5")
        raise ScenarioError(f"{text} is not a number or a formula; {GRAMMAR}")

    def condition(self, node: ast.expr, depth: int) -> Tree:
        """Return the tree of a part that is true or false. A chain such as 0 <= x < 1 is two comparisons."""
        check_limit(depth, "levels of nesting")
        match node:
            case ast.BoolOp(word, operands):
                parts = [self.condition(each, depth + len(operands)) for each in operands]
                joint = "and" if isinstance(word, ast.And) else "or"
            case ast.Compare(left, signs, others):
                pairs = itertools.pairwise(self.value(each, depth + len(signs)) for each in (left, *others))
                parts = [Operation(COMPARISONS[type(sign)], pair) for sign, pair in zip(signs, pairs, strict=True)]
                joint = "and"
            case _:
                raise ScenarioError(f"if in {quoted(self.text)} must start with a condition, such as x < 1")
        return functools.reduce(lambda first, second: Operation(joint, (first, second)), parts)


def typed_number(text: str, decimal_comma: bool = False) -> float:
    """Return the number that a user typed: what `parse_number` reads, or arithmetic such as sqrt(2) or pi/2."""
    try:
        return parse_number(text, decimal_comma)
    except ScenarioError:
        if not _IS_ARITHMETIC.search(text):
            raise
    formula = text.strip().removeprefix("=")
    formula = re.sub(r"(?<=\d),(?=\d)", ".", formula) if decimal_comma else formula
    value = float(evaluate(parse(formula, only_names=True), {})) + 0.0
    if not math.isfinite(value):
        raise ScenarioError(f"{quoted(text.strip())} has no finite value")
    return value


def names_in(tree: Tree) -> list[str]:
    """Return the names that a formula uses, once each, in the order in which they appear."""
    if isinstance(tree, Operation):
        return list(dict.fromkeys(name for operand in tree.operands for name in names_in(operand)))
    return [tree] if isinstance(tree, str) else []


def evaluate(tree: Tree, values: Mapping[str, Any]) -> Any:
    """Return a formula's value, from a number or a column for each name. It is NaN where a step has no finite value."""
    if not isinstance(tree, Operation):
        return values[tree] if isinstance(tree, str) else tree
    with np.errstate(all="ignore"):
        operands = [evaluate(each, values) for each in tree.operands]
        result = OPERATIONS[tree.operator](*operands)
        if tree.operator in ("/", "^"):  # so that min cannot hide a division by 0, nor a power of 0 a missing value
            return np.where(np.isfinite(result + 0 * operands[0] + 0 * operands[1]), result, np.nan)
        if tree.operator in ("exp", "ln"):
            return np.where(np.isfinite(result), result, np.nan)
        if tree.operator in COMPARISONS.values():
            return np.where(np.isnan(operands[0]) | np.isnan(operands[1]), np.nan, result)
        if tree.operator in ("if", "and", "or"):  # only the operand that the first one selects needs a value
            first, second = operands[:2]
            choices = {"if": operands[1:], "and": (second, 0.0), "or": (1.0, second)}[tree.operator]
            return np.where(np.isnan(first), np.nan, np.where(first, *choices))
        if np.ndim(result) == 0 and np.isinf(result):
            return np.nan
        return result


def with_values(tree: Tree, values: Mapping[str, float]) -> Tree:
    """Return a formula with these names replaced by their values, and each part that is then constant worked out."""
    if not isinstance(tree, Operation):
        return values.get(tree, tree) if isinstance(tree, str) else tree
    tree = Operation(tree.operator, tuple(with_values(each, values) for each in tree.operands))
    return tree if names_in(tree) else float(evaluate(tree, {}))


def value_of(entry: Entry, values: Mapping[str, float]) -> float:
    """Return an entry's value. Raises ScenarioError if it is a bad formula, or has an unknown name or no value."""
    if not isinstance(entry, str):
        return entry
    tree = parse(entry, values)
    for name in names_in(tree):
        if name not in values:
            raise ScenarioError(f"“{name}” has no value; list it under constants, or under per_case if it is a column")
    value = float(evaluate(tree, values)) + 0.0
    if not abs(value) <= LARGEST:
        at = ", ".join(f"{name} = {values[name]:g}" for name in names_in(tree))
        raise ScenarioError(f"{quoted(entry)} has no finite value" + (f" at {at}" if at else ""))
    return value


def spelled(name: str) -> str:
    """Return a name as a formula writes it: in square brackets, unless it is one plain word."""
    return name if re.fullmatch(PLAIN_NAME, name) else f"[{name}]"


def renamed(entry: Entry, new_names: Mapping[str, str]) -> Entry:
    """Return an entry with some of its names replaced, and otherwise as it was typed."""
    if not isinstance(entry, str):
        return entry
    tokens = tokens_of(entry, set(new_names))
    for i, token in reversed(list(enumerate(tokens))):
        if token.kind == "name" and token.text in new_names:
            # In a product with no sign, a longer name could run into its neighbour.
            is_factor = any(each.is_symbol("@") for each in tokens[max(i - 1, 0) : i + 2])
            new = new_names[token.text]
            if new != token.text:
                entry = entry[: token.start] + (f"[{new}]" if is_factor else spelled(new)) + entry[token.end :]
    return entry


def negated(entry: Entry) -> Entry:
    """Return minus an entry. Negating a formula twice gives back the text that was typed."""
    if not isinstance(entry, str):
        return 0.0 - entry  # subtracted from 0.0 to avoid −0.0
    tree = parse(entry)
    if isinstance(tree, Operation) and tree.operator == "negate" and entry.startswith("-"):
        is_bracketed = entry.startswith("-(") and entry.endswith(")")
        return entry[2:-1] if is_bracketed and _parses_as(entry[2:-1], tree.operands[0]) else entry[1:]
    return f"-{entry}" if _parses_as(f"-{entry}", Operation("negate", (tree,))) else f"-({entry})"


def _parses_as(text: str, tree: Tree) -> bool:
    try:
        return parse(text) == tree
    except ScenarioError:
        return False
