"""Guesses the layout of a table in text: its separator, its header and its first row of data."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from bayesdec_gui.core.util.cells import NO_NUMBER, split_cells
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.io.readers.plain_text import best_splitter, words

_ROWS_EXAMINED = 300
_LEAST_CONSISTENCY = 0.3  # if no separator does this well, the text is taken as tab-separated
_NEARLY_BEST = 0.8  # the first separator with this share of the best consistency wins
_EMPTY_OR_MISSING = ("", *NO_NUMBER)
_SEPARATORS = "\t;|,"  # the comma last, because it is also a decimal mark
_NUMBER = re.compile(r"[-+−]?[$€£]?\s?[-+−]?(?=[.,]?\d)[\d.,'’\s]*([eE][-+]?\d+)?\s?[%$€£]?|[-+]?inf(inity)?", re.I)
_MOSTLY = 0.6  # the share of lines that spaces must split alike, if no wanted name shows that they are separators
_SPACED_NUMBER = re.compile(r"[-+−$€£]*\s?\d{1,3}(\s\d{3})*([.,]\d*)?\s?[%$€£]?")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[^\W\d]{1,5}/\w{1,4}|[%$€£-]|°.*|[kcmµμn](m|g|l|L|s|V|mol)|mmHg|bpm|years?|months?|days?|min|EUR|USD"
)
_DECIMAL_COMMA = re.compile(r"[-+−]?\d+(,\d+)?([eE][-+]?\d+)?\s?%?")


class Layout(NamedTuple):
    """Holds how a text splits into columns, what they are called, and where its data start."""

    separator: str
    names: list[str]
    header: int
    """The row of the names, counting from 1; or 0 if there is none, and the names are all empty."""
    skip: int
    """The number of rows before the data."""


def normalise_name(name: str) -> str:
    """Return a name in a form for loose matching: case-folded, with one space for any spaces and underscores."""
    return re.sub(r"[\s_]+", " ", name).strip().casefold()


def looks_numeric(text: str) -> bool:
    """Return whether the text resembles a number, allowing currency, percent signs and any grouping of digits."""
    return bool(_NUMBER.fullmatch(text))


def is_unit(text: str) -> bool:
    """Return whether a cell looks like a unit of measurement, such as "cm", "(kg)" or "mg/dL"."""
    return bool(_UNIT.fullmatch(text))


def _first_rows(text: str, separator: str) -> list[list[str]]:
    """Return the first rows of the text as cells, or nothing if this separator makes no table of it."""
    try:
        return list(islice(split_cells(text, separator), _ROWS_EXAMINED))
    except ScenarioError:
        return []


def find_layout(head: str, separator: str, header: int | None, wanted: Collection[str]) -> Layout:
    """Work out the layout from `head`, the start of the text.

    A `header` that is None is guessed. It counts from 1, and 0 means that there is none.
    `wanted` are names that the header is expected to hold.
    """
    known = _known_names(wanted)
    rows = _first_rows(head, separator)
    filled = [i for i, row in enumerate(rows) if any(row)]
    if not filled:
        raise ScenarioError("there is no table in it" if not head.strip() else "a quotation mark is never closed")
    if header is not None and header > len(rows):
        raise ScenarioError(f"there is no row {header} to take the column names from")
    if header:
        start, has_names = header - 1, True
    else:
        start, has_names = _find_first_row(rows, filled, known)
        if header == 0:
            has_names = False
    if has_names:
        names = [" ".join(name.split()) for name in rows[start]]
        # Unquoted decimal commas also give a row one cell too many, but R always quotes its names.
        may_have_row_names = separator != "," or head.lstrip().startswith('"')
        if may_have_row_names and _has_row_names([row for row in rows[start + 1 :] if any(row)], len(names)):
            names.insert(0, "")
        return Layout(separator, names, header=start + 1, skip=start + 1)
    usual_width = Counter(len(rows[i]) for i in filled if i >= start).most_common(1)[0][0]
    return Layout(separator, [""] * usual_width, header=0, skip=start)


def _known_names(wanted: Collection[str]) -> set[str]:
    """Return the wanted columns that are given by name and not by number, in their form for loose matching."""
    return {normalise_name(name) for name in wanted if not looks_numeric(name)}


def _has_row_names(rows: list[list[str]], names: int) -> bool:
    """Return whether each row of data starts with a name of its own that the header leaves out, as R writes them."""
    if {len(row) for row in rows} != {names + 1}:
        return False
    return 2 * sum(bool(row[-1]) for row in rows) > len(rows) == len({row[0] for row in rows})


def guess_separator(head: str, wanted: Collection[str]) -> str:
    """Return the separator of the text that starts with `head`, which is " " for any run of spaces."""
    known = _known_names(wanted)
    separator, consistency = _best_mark(head, known)
    lines = [line for line in head.split("\n", _ROWS_EXAMINED)[:_ROWS_EXAMINED] if line.strip()]
    body = lines[len(lines) // 2 :]
    if not any(len(words(line)) > 1 for line in body) or (separator in ";|" and consistency >= _LEAST_CONSISTENCY):
        return separator
    _, width, by_spaces = best_splitter(head)
    if consistency < _LEAST_CONSISTENCY:
        # It is either one column, whose cells may hold spaces, or it is separated by them.
        if normalise_name(lines[0].strip('" ')) in known:
            return " " if all(re.match(r'"[^"]*" |\d+ +\d*\.', line) for line in lines[1:]) else separator
        is_named = any(known & set(map(normalise_name, words(line))) for line in lines)
        is_one_number = all(_SPACED_NUMBER.fullmatch(line.strip()) for line in body) and len(words(lines[0])) == 1
        return " " if (is_named and by_spaces) or (by_spaces >= _MOSTLY and not is_one_number) else separator
    if separator == ",":
        are_decimal = all("," not in word or _DECIMAL_COMMA.fullmatch(word) for line in lines for word in words(line))
        return " " if are_decimal and by_spaces >= consistency else separator
    # Tabs may only be there to align the columns: some rows then have two, or have spaces between other columns.
    is_padded = any(len(line.rstrip().split("\t")) > width for line in lines)
    has_wide_gaps = all(re.search(r"\d {2,}[-\d]", line) for line in body)
    return " " if by_spaces == 1 and (has_wide_gaps or (is_padded and consistency < 1)) else separator


def _best_mark(head: str, wanted: set[str]) -> tuple[str, float]:
    """Return the mark that most consistently gives the rows the same number of cells, and the share that it does."""
    lines = [line for line in head.split("\n", _ROWS_EXAMINED)[:_ROWS_EXAMINED] if line.strip()]
    if (
        len(lines) > 1
        and not set(lines[0]) & set(_SEPARATORS)
        and all(_DECIMAL_COMMA.fullmatch(line.strip()) for line in lines[1:])
    ):
        return "\t", 1.0  # one named column, with decimal commas

    tables = {each: [row for row in _first_rows(head, each) if any(row)] for each in _SEPARATORS}
    # If some separators set a wanted name apart from its neighbours, it is one of those.
    candidates = [
        each
        for each, rows in tables.items()
        if any(len(row) > 1 and wanted & set(map(normalise_name, row)) for row in rows)
    ]

    def consistency(separator: str) -> float:
        """Return the share of rows that have the commonest number of cells above one."""
        widths = list(map(len, tables[separator]))
        rows_by_width = Counter(width for width in widths if width > 1)
        return max(rows_by_width.values()) / len(widths) if rows_by_width else 0.0

    scores = {separator: consistency(separator) for separator in candidates or _SEPARATORS}
    best = max(scores.values())
    if best < _LEAST_CONSISTENCY:
        return "\t", best
    return next((each, score) for each, score in scores.items() if score >= _NEARLY_BEST * best)


def _find_first_row(rows: list[list[str]], filled: list[int], wanted: set[str]) -> tuple[int, bool]:
    """Return the index of the table's first row, below any titles or notes, and whether that row is a header.

    `filled` holds the indices of the rows that are not empty.
    """
    matches = {i: len(wanted & set(map(normalise_name, rows[i]))) for i in filled}
    if most := max(matches.values()):
        # A title may hold a column's name, and so may a label. The header is the fullest, and then the last, such
        # row before any number.
        best_matches = [i for i in filled if matches[i] == most]
        first_numeric = next((i for i in filled if i > best_matches[0] and any(map(looks_numeric, rows[i]))), None)
        candidates = best_matches[:1] if first_numeric is None else [i for i in best_matches if i < first_numeric]
        return max(candidates, key=lambda i: (sum(map(bool, rows[i])), i)), True

    # The second half of the rows is taken to be data, and shows what a row of data looks like.
    body = [rows[i] for i in filled[len(filled) // 2 :]]
    width = Counter(map(len, body)).most_common(1)[0][0]
    columns = [
        [row[j] for row in body if j < len(row) and row[j].casefold() not in _EMPTY_OR_MISSING] for j in range(width)
    ]
    numeric = [j for j, cells in enumerate(columns) if sum(map(looks_numeric, cells)) > len(cells) / 2]
    # A column that mixes numbers with codes cannot tell a row of data from the header.
    numeric = [j for j in numeric if all(map(looks_numeric, columns[j]))] or numeric
    # Titles and notes fill few of the columns.
    wide_rows = [i for i in filled if sum(map(bool, rows[i])) > sum(map(bool, columns)) / 2] or filled

    def is_data(row: list[str]) -> bool:
        if numeric:
            cells = [row[j] for j in numeric if j < len(row) and row[j].casefold() not in _EMPTY_OR_MISSING]
            return bool(cells) and all(map(looks_numeric, cells))
        # In a table of text alone, a value recurs in its column and a column's name does not.
        return any(
            row is not other and cell and other[j : j + 1] == [cell] for other in body for j, cell in enumerate(row)
        )

    first_data = next((i for i in wide_rows if is_data(rows[i])), len(rows))
    candidates = [i for i in wide_rows if i < first_data and not _lacks_all_numbers(rows[i], numeric)]
    if not candidates:
        return wide_rows[0], False
    if first_data == len(rows):
        return candidates[0], True
    # The header has the most distinct names. Of two such rows it is the later, unless that one holds units.
    return max(candidates, key=lambda i: (len(set(rows[i]) - {""}), -sum(map(is_unit, rows[i])), i)), True


def _lacks_all_numbers(row: list[str], numeric: list[int]) -> bool:
    """Return whether there are `numeric` columns and the row has a missing value in each. Such a row is no header."""
    return bool(numeric) and all(row[j].casefold() in _EMPTY_OR_MISSING for j in numeric if j < len(row))
