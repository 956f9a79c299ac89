"""Cases as people type or paste them."""

import csv
import io
import re

from bayesdec_gui.core.learn.setup_edits import CaseRows
from bayesdec_gui.core.model.learning_setup import MOST_CASES, Cell, Learning
from bayesdec_gui.core.util.cells import NO_CATEGORY, split_cells
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.numerals import is_number, parse_number

_TALLY = re.compile(r"(\d{1,9}) (?:out )?of (\d{1,9})")
_REPEAT = re.compile(r"(\d{1,9}) ?[×*] ?(.+)")
_DECIMAL = re.compile(r"-?\d+,\d+")


def as_typed(setup: Learning) -> str:
    rows = zip(*map(setup.texts, setup.columns), strict=True)
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows([setup.columns, *rows])
    return f"# {text.getvalue()}"


def parse_cases(
    text: str, decimal_comma: bool = False, earlier: Learning | None = None
) -> tuple[tuple[str, ...], CaseRows]:
    """The columns' names and the cases. A case is a line, or if it is one value, may share a line with others.

    Columns without names take those of the `earlier` cases, if they are like them.
    """
    lines = [(number, line.strip(" ")) for number, line in enumerate(text.splitlines(), start=1) if line.strip()]
    if len(lines) == 1 and (tally := _TALLY.fullmatch(lines[0][1].strip())):
        return ("outcome",), _evenly(*map(int, tally.groups()))
    named = bool(lines) and lines[0][1].startswith("#")
    split = _splitter([line.lstrip("# ") for _, line in lines], named, decimal_comma)
    pairs_wanted, body = earlier is not None and earlier.is_regression, [line for _, line in lines[named:]]
    if body[1:] and all(_DECIMAL.fullmatch(line) for line in body) and not (named and "," in lines[0][1]):
        only_digits = all(re.fullmatch("[01],[01]", line) for line in body)
        split = "," if only_digits or (pairs_wanted and not named) else "\t"
    names = _cells(lines.pop(0)[1].lstrip("# "), split) if named else []
    rows: list[tuple[int, list[str]]] = []
    for number, line in lines:
        times, rest = repeat.groups() if (repeat := _REPEAT.fullmatch(line)) else ("1", line)
        _check_size(len(rows) + int(times))
        rows += [(number, _cells(rest.strip(", "), split))] * int(times)
    if not names and _is_a_header([cells for _, cells in rows]):
        names = rows.pop(0)[1]
    if len(names) == 1 or (not names and _is_a_list([cells for _, cells in rows])):
        rows = [(number, [cell]) for number, cells in rows for cell in cells]
    _check_size(len(rows))
    width = len(names or (rows[0][1] if rows else ()))
    if not width:
        raise ScenarioError("type some cases, such as 1, 0, 0, 1")
    texts = [earlier is not None and name == earlier.label for name in names] or [False] * width
    for number, cells in rows:
        if len(cells) != width or any(
            not c or (not text and c.casefold() in NO_CATEGORY) for c, text in zip(cells, texts, strict=True)
        ):
            raise ScenarioError(f"line {number} needs {width} value{'s' * (width > 1)}, and none may be missing")
    columns: list[list[Cell]] = [
        [cells[j] for _, cells in rows]
        if text
        else _column([(number, cells[j]) for number, cells in rows], decimal_comma)
        for j, text in enumerate(texts)
    ]
    if (
        not names
        and earlier
        and [n not in earlier.numbers for n in earlier.columns] == [isinstance(c[0], str) for c in columns]
    ):
        names = list(earlier.columns)
    return tuple(names or _default_names(columns)), tuple(zip(*columns, strict=True))


def _cells(line: str, separator: str) -> list[str]:
    """Split one line. The separator ", " is a comma before a space, which leaves decimal commas alone."""
    if separator == ", ":
        line, separator = line.replace(", ", "\t"), "\t"
    elif separator == " ":
        line = " ".join(line.split())
    return next(split_cells(line, separator), None) or [""]


def _check_size(cases: int) -> None:
    if cases > MOST_CASES:
        raise ScenarioError(f"learning takes at most {MOST_CASES:,} cases")


def _evenly(hits: int, cases: int) -> CaseRows:
    """Spread out, so that the first few have about the share of the whole."""
    _check_size(cases)
    if hits > cases:
        raise ScenarioError(f"{hits} of {cases} is more than all")
    return tuple((float((i + 1) * hits // cases - i * hits // cases),) for i in range(cases))


def _splitter(lines: list[str], named: bool, decimal_comma: bool) -> str:
    text = "\n".join(lines)
    for mark in "\t;":
        if mark in text:
            return mark
    one_named_column = (named or (lines[1:] and not is_number(lines[0][:1]))) and not set(lines[0]) & set(", ")
    if one_named_column and all(line.count(",") < 2 and ", " not in line for line in lines):
        return "\t"  # any comma is a decimal mark
    if ", " in text:
        return ", " if decimal_comma else ","
    return "," if "," in text and not (decimal_comma and " " in text) else " "


def _is_a_header(rows: list[list[str]]) -> bool:
    """Words above numbers, or above several columns in which they never come again."""
    if len(rows) < 2 or any(map(is_number, rows[0])):
        return False
    columns = list(zip(*rows, strict=False))
    unrepeated = len(columns) > 1 and len(rows) > 3 and all(each[0] not in each[1:] for each in columns)
    return unrepeated or any(all(map(is_number, each[1:])) for each in columns)


def _is_a_list(rows: list[list[str]]) -> bool:
    """One line, or several long ones of unequal length."""
    one_kind = len({is_number(cell) for cells in rows for cell in cells}) == 1
    return one_kind and (len(rows) == 1 or (len(rows[0]) > 4 and len(set(map(len, rows))) > 1))


def _column(cells: list[tuple[int, str]], decimal_comma: bool) -> list[Cell]:
    if sum(is_number(text) for _, text in cells) <= len(cells) / 2:
        return [text for _, text in cells]
    values: list[Cell] = []
    for number, text in cells:
        try:
            values.append(parse_number(text, decimal_comma))
        except ScenarioError as error:
            raise ScenarioError(f"line {number}: {error}") from None
    return values


def _default_names(columns: list[list[Cell]]) -> list[str]:
    texts = [j for j, cells in enumerate(columns) if isinstance(cells[0], str)]
    numbers = [j for j in range(len(columns)) if j not in texts]
    names = {j: f"outcome {i}" if texts[2:] else "outcome" for i, j in enumerate(texts)}
    names |= {j: f"x{i + 1}" if numbers[2:] else "xy"[i] for i, j in enumerate(numbers)}
    names |= dict.fromkeys(texts[:1] * (len(columns) > 1), "class")
    return [names[j] for j in range(len(columns))]
