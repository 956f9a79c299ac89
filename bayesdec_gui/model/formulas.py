"""Defines the tree of a formula, parses those that a loss may be, and evaluates them. They are never executed."""

import ast
import functools
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from bayesdec_gui.util import special
from bayesdec_gui.util.checks import LARGEST, ScenarioError, check_limit
from bayesdec_gui.util.numerals import parse_number

Entry = float | str
"""One loss, utility or reject cost as the user states it: a number, or the text of a formula."""
Entries = tuple[tuple[Entry, ...], ...]


class Operation(NamedTuple):
    """Applies an operator, which is a key of `OPERATIONS`, to some parts of a formula."""

    operator: str
    operands: tuple["Tree", ...]


Tree = float | str | Operation
"""A parsed formula: a number, a name, or an operation on smaller formulas."""

_PLAIN_NAME = r"[^\W\d]\w*"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%?)"
    r"|(?P<function>(?i:min|max)(?=\s*\())"
    rf"|\[(?P<bracketed>[^\[\]]+)\]|(?P<name>{_PLAIN_NAME})|(?P<symbol>\*\*|\S)"
)
_PYTHON_SYMBOLS = {"^": "**", "×": "*", "÷": "/", "−": "-", ";": ",", "**": "**"} | {each: each for each in "+-*/(),"}
ARITHMETIC: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
OPERATIONS: dict[str, Callable[..., Any]] = {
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
    "cases": lambda *each: np.select(each[:-1:2], each[1::2], each[-1]),
    # Its operands are x, the n rising edges of some steps, and the n + 1 steps' values.
    "by_step": lambda x, *rest: np.take(rest[len(rest) // 2 :], np.searchsorted(rest[: len(rest) // 2], x, "right")),
}
"""The function for each operator. A user can type only those that `parse` accepts."""
_GRAMMAR = "use numbers, names, + - * / ^, brackets, min and max, and put a name with spaces in [square brackets]"


def quoted(text: str) -> str:
    """Return the start of a formula in quotation marks, for a message."""
    return f"“{text[:60]}…”" if len(text) > 60 else f"“{text}”"


@functools.lru_cache(maxsize=4096)
def parse(text: str) -> Tree:
    """Return the tree of a formula, or raise a ScenarioError that says what is wrong with it."""
    check_limit(len(text), "characters in a formula")
    # Python's parser sees only stand-ins, so a name may be any text, even one of Python's keywords.
    leaves: dict[str, Tree] = {}
    words = []
    for token in _TOKEN.finditer(text):
        if token["function"]:
            words.append(token["function"].lower())
        elif token["symbol"] and token["symbol"] not in _PYTHON_SYMBOLS:
            raise ScenarioError(f"{quoted(text)} is not a formula, because of its “{token[0]}”; {_GRAMMAR}")
        elif token["symbol"]:
            words.append(_PYTHON_SYMBOLS[token["symbol"]])
        else:
            words.append(f"_{len(leaves)}")
            leaves[words[-1]] = parse_number(token[0]) if token["number"] else _name_in(token)
    try:
        return _tree_of(ast.parse(" ".join(words), mode="eval").body, leaves, text, depth=0)
    except (RecursionError, MemoryError):
        raise ScenarioError(f"{quoted(text)} is nested too deeply") from None
    except SyntaxError as error:
        if "nested" in error.msg:
            raise ScenarioError(f"{quoted(text)} is nested too deeply") from None
        cure = "its brackets do not match" if words.count("(") != words.count(")") else _GRAMMAR
        raise ScenarioError(f"{quoted(text)} is not a number or a formula; {cure}") from None


def _name_in(token: re.Match[str]) -> str:
    return (token["bracketed"] or token["name"]).strip()


def _tree_of(node: ast.expr, leaves: Mapping[str, Tree], text: str, depth: int) -> Tree:
    """Convert Python's syntax tree, and refuse any node that a formula may not have."""
    check_limit(depth, "levels of nesting")

    def operation(operator: str, *operands: ast.expr) -> Operation:
        return Operation(operator, tuple(_tree_of(each, leaves, text, depth + 1) for each in operands))

    match node:
        case ast.Name(id=stand_in) if stand_in in leaves:
            return leaves[stand_in]
        case ast.BinOp(left=left, op=operator, right=right) if type(operator) in ARITHMETIC:
            return operation(ARITHMETIC[type(operator)], left, right)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return operation("negate", operand)
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return _tree_of(operand, leaves, text, depth + 1)
        case ast.Call(func=ast.Name(id="min" | "max" as function), args=arguments, keywords=[]):
            if len(arguments) < 2:
                raise ScenarioError(f"{function} in {quoted(text)} needs two values or more")
            if len(arguments) == 2 or not re.search(r"\d,\d", text):  # min(x, 1,500) may mean 1500
                return operation(function, *arguments)
            raise ScenarioError(f"a comma in {quoted(text)} may be part of a number; put a space after each comma")
        case ast.Call(func=ast.Name(id=stand_in)) if isinstance(leaves.get(stand_in), str):
            raise ScenarioError(f"“{leaves[stand_in]}” is not a function; a formula has only min and max")
        case ast.Tuple(elts=[_, *_]):
            raise ScenarioError(f"{quoted(text)} has a comma outside min or max; write numbers like 1500 and 0.5")
    raise ScenarioError(f"{quoted(text)} is not a number or a formula; {_GRAMMAR}")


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
    tree = parse(entry)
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
    return name if re.fullmatch(_PLAIN_NAME, name) else f"[{name}]"


def renamed(entry: Entry, new_names: Mapping[str, str]) -> Entry:
    """Return an entry with some of its names replaced, and otherwise as it was typed."""

    def replacement(token: re.Match[str]) -> str:
        is_name = token["bracketed"] or token["name"]
        return spelled(new_names[_name_in(token)]) if is_name and _name_in(token) in new_names else token[0]

    return _TOKEN.sub(replacement, entry) if isinstance(entry, str) else entry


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
