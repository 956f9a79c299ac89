"""Breaks lines of working to fit a width: only before a relation or an operator, and never inside brackets."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bayesdec_gui.display.formats import entered_text
from bayesdec_gui.display.notation.printing import INFIX, Level, Printer, terms_of
from bayesdec_gui.display.notation.tree import Equation, pieces_of, rows_of
from bayesdec_gui.model.formulas import Operation, Tree
from bayesdec_gui.util.remembering import remembered

INDENT = 1.2
"""How far a line that is carried over stands in, in ems, as are all the lengths here."""
_LONGEST_UNBROKEN_PRODUCT = 17
_MOST_SHARE_ON_THE_LEFT = 0.45
_LEAST_SHRINKING = 0.92
_SIGN_WIDTHS = {"juxtapose": 0.2, ",": 0.45, ";": 0.45, "given": 0.85, "dot": 0.75, "and": 2.3, "or": 1.6}
_USUAL_SIGN_WIDTH = 1.3


class Run(NamedTuple):
    """Holds a part of a line that cannot be broken, with the sign that leads into it."""

    text: str
    level: Level
    """That of its sign. A line breaks at the loosest signs first."""
    width: float


class Line(NamedTuple):
    """Holds the runs that share a line, and where the first of them starts."""

    start: float
    runs: Sequence[Run]
    scale: float = 1.0
    """It is below 1 if the line holds a run that is too wide, and so must be drawn smaller."""


class Sides(NamedTuple):
    """Holds an equation as runs. Those on the right start with its equals sign."""

    left: Sequence[Run]
    right: Sequence[Run]


def sides_of(equation: Equation, printer: Printer) -> Sides:
    """Write an equation as runs, with widths that are only estimates."""
    left = [] if equation.left is None else _runs(equation.left, Level.LIST, printer)
    return Sides(left, _after("=", _runs(equation.right, Level.LIST, printer), printer))


def _runs(tree: Tree, least: Level, printer: Printer) -> list[Run]:
    if isinstance(tree, Operation) and tree.operator == "negate" and least <= Level.NEGATION:
        first, *rest = _runs(tree.operands[0], Level.FRACTION, printer)
        return [Run(printer.signs["negate"] + first.text, first.level, first.width + 0.8), *rest]
    if not (isinstance(tree, Operation) and tree.operator in INFIX and INFIX[tree.operator].level >= least):
        return [Run(printer.operand(tree, least), Level.ATOM, _width_as_operand(tree, least))]
    runs: list[Run] = []
    for operator, operand, needed in terms_of(tree):
        is_product = (
            isinstance(operand, Operation) and operand.operator == "*" and isinstance(operand.operands[0], float)
        )
        following = list((_remembered_runs if is_product else _runs)(operand, needed, printer))
        if operator and printer.signs_would_meet(operator, following[0].text):
            text = printer.bracketed(printer.operand(operand, needed))
            following = [Run(text, Level.ATOM, width_of(following) + 0.8)]
        if operator == "juxtapose" and runs[-1].width + following[0].width > _LONGEST_UNBROKEN_PRODUCT:
            operator = "*"  # so that there is a sign to break at
        if operator in ("juxtapose", "given", ",", ";"):
            last, sign = runs.pop(), printer.signs[operator]
            runs.append(Run(last.text + sign, last.level, last.width + _SIGN_WIDTHS[operator]))
            first = following[0]
            if operator in ",;":  # which stays at the end of its line
                following[0] = first._replace(level=Level.LIST)
            else:
                last = runs.pop()
                following[0] = Run(last.text + first.text, last.level, last.width + first.width)
        elif operator:
            following = _after(operator, following, printer)
        runs += following
    return runs


_remembered_runs = remembered(4096)(_runs)  # a table of risks repeats a few products many times


def _after(operator: str, runs: list[Run], printer: Printer) -> list[Run]:
    width = runs[0].width + _SIGN_WIDTHS.get(operator, _USUAL_SIGN_WIDTH)
    return [Run(printer.signs[operator] + runs[0].text, INFIX[operator].level, width), *runs[1:]]


def _width_as_operand(tree: Tree, least: Level) -> float:
    is_bracketed = isinstance(tree, Operation) and tree.operator in INFIX and INFIX[tree.operator].level < least
    return rough_width(tree) + 0.9 * is_bracketed


def rough_width(tree: Tree) -> float:
    """Estimate how wide a tree is when typeset, for a page or LaTeX, whose fonts cannot be measured here."""
    match tree:
        case str():
            return sum(1.0 if each >= "\u2e80" else 0.75 if each.isupper() else 0.54 for each in tree)
        case Operation("symbol" | "pi" | "e"):
            return 0.7
        case Operation("numeral", (str(digits),)):
            return 0.5 * len(digits) - 0.2 * ("." in digits) + 1.2 * ("e" in digits)
        case Operation(operator) if operator in INFIX:
            terms = terms_of(tree)
            signs = sum(_SIGN_WIDTHS.get(each.operator, _USUAL_SIGN_WIDTH) for each in terms[1:])
            return signs + sum(_width_as_operand(each.operand, each.least) for each in terms)
        case Operation("/", operands):
            return max(map(rough_width, operands)) + 0.4
        case Operation("^" | "subscript", (base, script)):
            return _width_as_operand(base, Level.ATOM) + 0.75 * rough_width(script)
        case Operation("matrix"):
            return 1.2 + sum(max(map(rough_width, each)) + 0.9 for each in zip(*rows_of(tree), strict=True))
        case Operation("if" | "pieces"):
            values, conditions = zip(*pieces_of(tree), strict=True)
            widest = max(4.0 if each is None else rough_width(each) + 1 for each in conditions)
            return 2 + max(map(rough_width, values)) + widest
        case Operation(operator, operands):
            own = {"hat": 0.0, "bar": 0.0, "apply": 0.9, "negate": 0.8, "transpose": 0.8, "sqrt": 1.1, "det": 0.6}
            return own.get(operator, 2.4) + sum(map(rough_width, operands))
    return 0.5 * len(entered_text(float(tree)))


def width_of(runs: Sequence[Run]) -> float:
    """Return the width of some runs on one line."""
    return sum(run.width for run in runs)


def grouped(runs: Sequence[Run]) -> list[Sequence[Run]]:
    """Split two or more runs at their loosest signs."""
    loosest = min(run.level for run in runs[1:])
    starts = [0, *(i for i, run in enumerate(runs) if i and run.level == loosest), len(runs)]
    return [runs[start:end] for start, end in itertools.pairwise(starts)]


def equals_column(equations: Sequence[Sides], width: float) -> float:
    """Return where the equals signs of some equations stand. A left side that is wider gets a line to itself."""
    widest_run = max((run.width for _, right in equations for run in right), default=0)
    room = min(_MOST_SHARE_ON_THE_LEFT * width, max(width - widest_run, 0.12 * width))
    lefts = [width_of(left) for left, _ in equations]
    return max((each if each <= room else min(INDENT, room) for each in lefts), default=0)


def broken(equation: Sides, column: float, width: float) -> list[Line]:
    """Return an equation's lines, with its equals sign at `column`. None of them ends beyond `width`."""
    left, right = equation
    if width_of(left) > column and width_of(left) + width_of(right) <= width:
        return [Line(0, [*left, *right])]
    lines = list(_filled(right, column, width))
    if width_of(left) > column:
        return [*_filled(left, 0, width), *lines]
    first = lines[0]
    if first.start >= column:
        return [first._replace(start=column - width_of(left), runs=[*left, *first.runs]), *lines[1:]]
    # The right side had to move left. Shrinking the line a little looks better than leaving a symbol alone on one.
    together = width_of(left) + width_of(first.runs)
    if min(width / together, 1) < _LEAST_SHRINKING * first.scale:
        return [Line(0, left), *lines]
    return [Line(max(width - together, 0), [*left, *first.runs], min(width / together, 1)), *lines[1:]]


def _filled(runs: Sequence[Run], margin: float, width: float) -> Iterator[Line]:
    """Fill lines from `margin`. What stands between two loose signs stays together if any line can hold it."""
    lines: list[list[Run]] = [[]]

    def start_of(run: Run, is_first: bool) -> float:
        return margin if is_first or run.level == Level.RELATION else margin + INDENT

    def place(part: Sequence[Run]) -> None:
        line = lines[-1]
        if start_of((line or part)[0], len(lines) == 1) + width_of(line) + width_of(part) <= width:
            line += part
        elif len(part) == 1 or (line and start_of(part[0], False) + width_of(part) <= width):
            lines[-1:] = [line, list(part)] if line else [list(part)]
        else:
            if line:
                lines.append([])
            for each in grouped(part):
                place(each)

    place(runs)
    for i, line in enumerate(lines):
        own = width_of(line)
        yield Line(max(min(start_of(line[0], i == 0), width - own), 0), line, min(width / max(own, 1e-9), 1))
