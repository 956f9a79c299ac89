"""Guesses the layout of a table in text: its separator, its header and its first row of data."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from bayesdec_gui.files.readers.plain_text import best_split, words
from bayesdec_gui.util.cells import NO_NUMBER, split_cells
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.detection_limits import is_unnamed_limit, split_sign

_ROWS_EXAMINED = 300
_LEAST_CONSISTENCY = 0.3  # if no separator does this well, the text is taken as tab-separated
_NEARLY_BEST = 0.8  # the first separator with this share of the best consistency wins
_EMPTY_OR_MISSING = ("", *NO_NUMBER)
_SEPARATORS = "\t;|,"  # the comma last, because it is also a decimal mark
_NUMBER = re.compile(r"[-+−]?[$€£]?\s?[-+−]?(?=[.,]?\d)[\d.,'’\s]*([eE][-+]?\d+)?\s?[%$€£]?|[-+]?inf(inity)?", re.I)
_LEAST_SHARE_SPLIT_ALIKE = 0.6  # by spaces, unless a wanted name shows that they are separators
_SPACED_NUMBER = re.compile(r"[-+−$€£]*\s?\d{1,3}(\s\d{3})*([.,]\d*)?\s?[%$€£]?")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[^\W\d]{1,5}/\w{1,4}|[%$€£-]|°.*|[kcmµμn](m|g|l|L|s|V|mol)|mmHg|bpm|years?|months?|days?|min|EUR|USD"
)
_DECIMAL_COMMA = re.compile(r"(?:[<>≤≥]=? ?)?[-+−]?\d+(,\d+)?([eE][-+]?\d+)?\s?%?")


class Layout(NamedTuple):
    """Holds how a text splits into columns, what they are called, and where its data start."""

    separator: str
    names: list[str]
    header: int
    """The row of the names, counting from 1; or 0 if there is none, and the names are all empty."""
    skip: int
    """The number of rows before the data."""
    remark: str = ""
    """A sentence for the user, if the layout rests on a guess that could hide or shift some data."""


def normalise_name(name: str) -> str:
    """Return a name in a form for loose matching: case-folded, with one space for any spaces and underscores.

    The "# " with which NumPy starts a header is dropped.
    """
    return re.sub(r"[\s_]+", " ", name).strip().casefold().removeprefix("# ")


def looks_numeric(text: str) -> bool:
    """Return whether the text resembles a number, allowing currency, percent signs and any grouping of digits."""
    return bool(_NUMBER.fullmatch(text))


def is_unit(text: str) -> bool:
    """Return whether a cell looks like a unit of measurement, such as "cm", "(kg)" or "mg/dL"."""
    return bool(_UNIT.fullmatch(text))


def are_orange_rows(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether these are the two rows in which Orange's .tab files give each column's type and role."""
    if len(rows) != 2 or not any(rows[1]) or not set(rows[1]) <= {"", "class", "meta", "ignore"}:
        return False
    types, roles = rows
    # The type of a category lists its outcomes, which may be numbers: "0 1".
    has_a_number = any(looks_numeric(cell) and " " not in cell for cell in types)
    return not has_a_number and (roles.count("class") == 1 or "" in roles)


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
    elif header is None and len(first := set(rows[filled[0]])) == len(rows[filled[0]]) > 2 and first <= set(wanted):
        start, has_names = filled[0], True  # even if they are all numbers, as the scores of the classes 0 to 9 are
    else:
        start, has_names = _find_first_row(rows, filled, known)
        if header == 0:
            has_names = False
    if has_names:
        names = [" ".join(name.split()) for name in rows[start]]
        # Unquoted decimal commas also give a row one cell too many, but R always quotes its names.
        may_have_row_names = separator != "," or head.lstrip().startswith('"')
        body = [row for row in rows[start + 1 :] if any(row)]
        if may_have_row_names and _has_row_names(body, len(names), are_quoted='\n"' in head):
            remark = "The header is one name short, so the first column is taken as the rows' names."
            return Layout(separator, ["", *names], header=start + 1, skip=start + 1, remark=remark)
        is_known = bool(known & set(map(normalise_name, names))) or set(names) <= set(wanted)
        is_doubtful = not header and not is_known and any(map(looks_numeric, names))
        remark = f"Row {start + 1} is taken as the header, though it has numbers in it." if is_doubtful else ""
        return Layout(separator, names, header=start + 1, skip=start + 1, remark=remark)
    usual_width = Counter(len(rows[i]) for i in filled if i >= start).most_common(1)[0][0]
    # A first case with gaps looks like a title, but has a number in it.
    start = min(i for i in filled if i >= start or any(map(is_number_or_bound, rows[i])))
    remark = f"The rows above row {start + 1} are left out, as a title." if start > filled[0] else ""
    return Layout(separator, [""] * usual_width, header=0, skip=start, remark=remark)


def is_number_or_bound(text: str) -> bool:
    """Return whether the text is a number, or a bound such as "<0.1" or "<LOD"."""
    return looks_numeric(text) or looks_numeric(split_sign(text)[1]) or is_unnamed_limit(text)


def _known_names(wanted: Collection[str]) -> set[str]:
    """Return the wanted columns that are given by name and not by number, in their form for loose matching."""
    return {normalise_name(name) for name in wanted if not looks_numeric(name)}


def _has_row_names(rows: list[list[str]], name_count: int, are_quoted: bool) -> bool:
    """Return whether each row of data starts with a name of its own that the header leaves out, as R writes them."""
    if {len(row) for row in rows} != {name_count + 1}:
        return False
    first_cells = [row[0] for row in rows]
    are_distinct = len(set(first_cells)) == len(rows)
    last_is_mostly_filled = sum(bool(row[-1]) for row in rows) > len(rows) / 2  # or each line just ends in a separator
    if not any(map(looks_numeric, first_cells)):
        return are_distinct and last_is_mostly_filled
    # Bare numbers may be a measurement, with the column that lacks a name at the other end.
    are_whole = all(re.fullmatch("[0-9]+", cell) for cell in first_cells)
    are_rising = are_whole and first_cells == sorted(first_cells, key=int)
    return are_distinct and last_is_mostly_filled and (are_quoted or are_rising)


def guess_separator(head: str, wanted: Collection[str]) -> str:
    """Return the separator of the text that starts with `head`, which is " " for any run of spaces."""
    known = _known_names(wanted)
    separator, consistency = _best_separator(head, known)
    lines = [line for line in head.split("\n", _ROWS_EXAMINED)[:_ROWS_EXAMINED] if line.strip()]
    body = lines[len(lines) // 2 :]
    if not any(len(words(line)) > 1 for line in body) or (separator in ";|" and consistency >= _LEAST_CONSISTENCY):
        return separator
    by_spaces = best_split(head)
    if consistency < _LEAST_CONSISTENCY:
        is_spaced = not _is_one_column(lines, known, by_spaces.share)
    elif separator == ",":
        are_decimal = all("," not in word or _DECIMAL_COMMA.fullmatch(word) for line in lines for word in words(line))
        is_spaced = are_decimal and by_spaces.share >= consistency
    else:
        # Tabs may only be there to align the columns: some rows then have two, or have spaces between other columns.
        is_padded = consistency < 1 and any(len(line.rstrip().split("\t")) > by_spaces.width for line in lines)
        has_wide_gaps = all(re.search(r"\d {2,}[-\d]", line) for line in body)
        is_spaced = by_spaces.share == 1 and (has_wide_gaps or is_padded)
    return " " if is_spaced else separator


def _is_one_column(lines: list[str], wanted: set[str], share_split_alike: float) -> bool:
    """Return whether the spaces in lines that have no other separator are inside their cells, as in "weak positive"."""
    if normalise_name(lines[0].strip('" ')) in wanted:
        # The first line is one name, so the only other column could be R's row names: quoted, or before a decimal.
        return not all(re.match(r'"[^"]*" |\d+ +\d*\.', line) for line in lines[1:])
    if share_split_alike and any(wanted & set(map(normalise_name, words(line))) for line in lines):
        return False
    has_spaced_thousands = all(_SPACED_NUMBER.fullmatch(line.strip()) for line in lines[len(lines) // 2 :])
    return share_split_alike < _LEAST_SHARE_SPLIT_ALIKE or (has_spaced_thousands and len(words(lines[0])) == 1)


def _best_separator(head: str, wanted: set[str]) -> tuple[str, float]:
    """Return the separator other than a space that gives the most rows equally many cells, and their share."""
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
    if are_orange_rows(rows[1:3]):
        return 0, True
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
    numeric = [j for j, cells in enumerate(columns) if sum(map(is_number_or_bound, cells)) > len(cells) / 2]
    # A column that mixes numbers with codes cannot tell a row of data from the header.
    numeric = [j for j in numeric if all(map(is_number_or_bound, columns[j]))] or numeric
    # Titles and notes fill few of the columns.
    wide_rows = [i for i in filled if sum(map(bool, rows[i])) > sum(map(bool, columns)) / 2] or filled

    def is_data(row: list[str]) -> bool:
        if numeric:
            cells = [row[j] for j in numeric if j < len(row) and row[j].casefold() not in _EMPTY_OR_MISSING]
            return bool(cells) and all(map(is_number_or_bound, cells))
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
