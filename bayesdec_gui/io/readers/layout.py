"""Where the table lies in a text: its separator, its header and its first row of data."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from bayesdec_gui.core.util.cells import NO_NUMBER, split_cells
from bayesdec_gui.core.util.checks import ScenarioError

_RECORDS = 300
_SEPARATORS = "\t;|,"  # the comma last, because it is also a decimal mark
_NUMBER = re.compile(r"[-+−]?[$€£]?\s?[-+−]?(?=[.,]?\d)[\d.,'’\s]*([eE][-+]?\d+)?\s?[%$€£]?|[-+]?inf(inity)?", re.I)
_DECIMAL_COMMA = re.compile(r"[-+−]?\d+(,\d+)?([eE][-+]?\d+)?\s?%?")


class Layout(NamedTuple):
    separator: str
    names: list[str]
    header: int
    """The row of the names, counting from 1; or 0 if they are made up."""
    skip: int
    """The rows before the data."""


def folded(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name).strip().casefold()


def looks_numeric(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def records(text: str, separator: str) -> list[list[str]]:
    """Return the first rows of the text as cells, or nothing if this separator makes no table of it."""
    try:
        return list(islice(split_cells(text, separator), _RECORDS))
    except ScenarioError:
        return []


def find_layout(head: str, separator: str | None, header: int | None, wanted: Collection[str]) -> Layout:
    """`wanted` are names that the header is expected to hold."""
    known = {folded(name) for name in wanted if not looks_numeric(name)}
    separator = separator or _separator(head, known)
    rows = records(head, separator)
    filled = [i for i, row in enumerate(rows) if any(row)]
    if not filled:
        raise ScenarioError("there is no table in it" if not head.strip() else "a quotation mark is never closed")
    if header is not None and header > len(rows):
        raise ScenarioError(f"there is no row {header} to take the column names from")
    if header:
        at, has_names = header - 1, True
    else:
        at, has_names = _start(rows, filled, known)
        has_names &= header is None
    usual = Counter(len(rows[i]) for i in filled if i >= at).most_common(1)
    names = rows[at] if has_names else [""] * usual[0][0]
    return Layout(separator, [" ".join(name.split()) for name in names], (at + 1) * has_names, at + has_names)


def _separator(head: str, wanted: set[str]) -> str:
    lines = [line for line in head.split("\n", _RECORDS)[:_RECORDS] if line.strip()]
    if (
        lines[1:]
        and not set(lines[0]) & set(_SEPARATORS)
        and all(_DECIMAL_COMMA.fullmatch(x.strip()) for x in lines[1:])
    ):
        return "\t"  # one named column, with decimal commas

    tables = {each: [row for row in records(head, each) if any(row)] for each in _SEPARATORS}
    # If some separators set a wanted name apart from its neighbours, it is one of those.
    named = [each for each, rows in tables.items() if any(row[1:] and wanted & set(map(folded, row)) for row in rows)]

    def evenness(separator: str) -> float:
        widths = list(map(len, tables[separator]))
        usual = Counter(width for width in widths if width > 1).most_common(1)
        return usual[0][1] / len(widths) if usual else 0.0

    scores = {separator: evenness(separator) for separator in named or _SEPARATORS}
    best = max(scores.values())
    return next(each for each, score in scores.items() if score >= 0.8 * best) if best >= 0.3 else "\t"


def _start(rows: list[list[str]], filled: list[int], wanted: set[str]) -> tuple[int, bool]:
    """The header's position, or else that of the first row of data; and which of the two it is."""
    matches = {i: len(wanted & set(map(folded, rows[i]))) for i in filled}
    if most := max(matches.values()):
        # A title may hold a column's name, and so may a label. The header is the last such row before any number.
        found = [i for i in filled if matches[i] == most]
        numbers = next((i for i in filled if i > found[0] and any(map(looks_numeric, rows[i]))), None)
        above = found[:1] if numbers is None else [i for i in found if i < numbers]
        return max(above, key=lambda i: (sum(map(bool, rows[i])), i)), True
    body = [rows[i] for i in filled[len(filled) // 2 :]]
    width = Counter(map(len, body)).most_common(1)[0][0]
    columns = [
        [row[j] for row in body if j < len(row) and row[j].casefold() not in ("", *NO_NUMBER)] for j in range(width)
    ]
    numeric = [j for j, cells in enumerate(columns) if sum(map(looks_numeric, cells)) > len(cells) / 2]
    full = [i for i in filled if sum(map(bool, rows[i])) > sum(map(bool, columns)) / 2] or filled

    def is_data(row: list[str]) -> bool:
        cells = [row[j] for j in numeric if j < len(row) and row[j].casefold() not in ("", *NO_NUMBER)]
        if numeric:
            return bool(cells) and all(map(looks_numeric, cells))
        return any(
            row is not other and cell and other[j : j + 1] == [cell] for other in body for j, cell in enumerate(row)
        )

    first = next((i for i in full if is_data(rows[i])), len(rows))
    above = [i for i in full if i < first and not _is_a_case(rows[i], numeric)]
    if not above:
        return full[0], False
    return max(above if first < len(rows) else above[:1], key=lambda i: (len(set(rows[i]) - {""}), i)), True


def _is_a_case(row: list[str], numeric: list[int]) -> bool:
    """A row whose numbers are all missing is no header."""
    return bool(numeric) and all(row[j].casefold() in ("", *NO_NUMBER) for j in numeric if j < len(row))
