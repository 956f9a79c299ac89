"""Reads cases that a person has already counted, such as "7 heads, 3 tails" or a 2×2 table."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bayesdec_gui.core.learn.setup_edits import CaseRows
from bayesdec_gui.core.model.learning_setup import MAX_CASES, Cell
from bayesdec_gui.core.util.cells import split_cells
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.numerals import is_number, parse_number

_COUNT = r"(?:\d{1,3}(?:,\d{3})+|\d{1,9})"
_WORDS = r"[^\W\d][^\t:=,;]*?"
# "7 of 10", "7/10", "ill: 9 out of 10" or "7 heads in 10 tosses"
_SHARE = re.compile(
    rf"(?:(?P<group>{_WORDS})[\s:=,]+)?(?P<hits>{_COUNT})(?: [^\W\d]+)??"
    rf"(?: (?:out )?of | in | ?/ ?)(?P<total>{_COUNT})(?: [^\W\d]+)*\.?"
)
_COUNT_FIRST = re.compile(rf"(?P<count>{_COUNT})\s+(?P<name>{_WORDS})\.?")
_NAME_FIRST = re.compile(rf"(?P<name>{_WORDS})[\s:=]+(?P<count>{_COUNT})\.?")
_COUNT_COLUMNS = {"count", "counts", "n", "freq", "frequency", "cases", "number", "times"}
_TOTALS = {"total", "sum", "all"}
_MOST_CROSSED_ROWS = 10


class Tally(NamedTuple):
    """Holds the names of some columns, and how often each combination of their values occurs."""

    columns: tuple[str, ...]
    counts: dict[tuple[Cell, ...], int]

    @property
    def cases(self) -> CaseRows:
        """One row for each case, mixed evenly so that the first few have about the overall shares."""
        if (total := sum(self.counts.values())) > MAX_CASES:
            raise ScenarioError(f"these counts make {total:,} cases, and learning takes at most {MAX_CASES:,}")
        spread = [((i + 1) / count, case) for case, count in reversed(self.counts.items()) for i in range(count)]
        return tuple(case for _, case in sorted(spread, key=lambda each: each[0]))


def read_tally(text: str) -> Tally | None:
    """Return the counts in a text, or None if it lists the cases one by one. A text that starts with "#" does."""
    lines = [line.strip(" \r") for line in text.splitlines() if line.strip()]
    if not lines or lines[0].startswith("#"):
        return None
    return _shares(lines) or _named_counts(lines) or _table(lines)


def _whole(text: str) -> int:
    return int(text.replace(",", ""))


def _are_counts(cells: Sequence[str]) -> bool:
    return all(re.fullmatch(_COUNT, cell) for cell in cells)


def _shares(lines: list[str]) -> Tally | None:
    """Read lines such as "7 of 10", each with the name of its class if there are several, as 1s and 0s."""
    matches = [match for line in lines if (match := _SHARE.fullmatch(line.strip()))]
    has_groups = any(match["group"] for match in matches)
    if len(matches) < len(lines) or (len(lines) > 1 and not has_groups and "/" in lines[0]):  # those are fractions
        return None
    counts: dict[tuple[Cell, ...], int] = {}
    for match in matches:
        hits, total = _whole(match["hits"]), _whole(match["total"])
        if hits > total:
            raise ScenarioError(f"{hits} of {total} is more than all")
        group = (match["group"] or "other",) if has_groups else ()
        for case, count in (((*group, 1.0), hits), ((*group, 0.0), total - hits)):
            counts[case] = counts.get(case, 0) + count
    return Tally(("class", "outcome") if has_groups else ("outcome",), counts)


def _named_counts(lines: list[str]) -> Tally | None:
    """Read a list such as "7 heads, 3 tails" or "heads: 7", in which no name comes twice."""
    items = [item.strip() for line in lines for item in re.split(r", |;| and ", line) if item.strip()]
    for pattern in (_COUNT_FIRST, _NAME_FIRST):
        matches = [match for item in items if (match := pattern.fullmatch(item))]
        counts: dict[tuple[Cell, ...], int] = {(each["name"],): _whole(each["count"]) for each in matches}
        if len(counts) == len(items) > 1 and not any(re.search(r"\s\d+$", str(name)) for (name,) in counts):
            return Tally(("outcome",), {case: n for case, n in counts.items() if str(case[0]).lower() not in _TOTALS})
    return None


def _table(lines: list[str]) -> Tally | None:
    """Read a table with a column of counts, a row of counts under their names, or classes crossed with outcomes."""
    separator = next((mark for mark in "\t;," if mark in lines[-1]), " ")
    rows = [[cell.strip() for cell in row] for row in split_cells("\n".join(lines), separator)]
    if separator == " ":
        rows = [[cell for cell in row if cell] for row in rows]
    if not rows or not all(rows):
        return None
    header, *body = (row for row in rows if row[0].lower() not in _TOTALS or row is rows[0])
    if not body or len(set(map(len, body))) > 1 or (width := len(body[0])) < 2:
        return None
    if any(map(is_number, header)):  # so it is a row like the others
        header, body = ["outcome", "count"], [header, *body]
        if width > 2 or len(body[0]) > 2 or any(is_number(row[0]) for row in body):
            return None
    if len(body) == 1 and len(header) == width and _are_counts(body[0]):
        pairs = zip(header, body[0], strict=True)
        return Tally(("outcome",), {(name,): _whole(n) for name, n in pairs if name.lower() not in _TOTALS})
    if len(header) == width and header[-1].lower() in _COUNT_COLUMNS:
        return _frequency_table(header, body)
    outcomes, classes = header[-(width - 1) :], [row[0] for row in body]
    is_crossed = width > 2 and len(outcomes) == width - 1 and len(set(classes)) == len(body) <= _MOST_CROSSED_ROWS
    if not is_crossed or any(map(is_number, classes)) or not all(_are_counts(row[1:]) for row in body):
        return None
    cells = ((row[0], name, n) for row in body for name, n in zip(outcomes, row[1:], strict=True))
    return Tally(("class", "outcome"), {(k, name): _whole(n) for k, name, n in cells if name.lower() not in _TOTALS})


def _frequency_table(header: list[str], body: list[list[str]]) -> Tally | None:
    """Read rows that end in a count. If two are otherwise alike, they are cases, and the count is what was measured."""
    *columns, counts = zip(*body, strict=True)
    values: list[Sequence[Cell]] = [
        [parse_number(cell, decimal_comma=True) for cell in cells] if all(map(is_number, cells)) else cells
        for cells in columns
    ]
    cases = list(zip(*values, strict=True))
    if not _are_counts(counts) or len(set(cases)) < len(cases):
        return None
    return Tally(tuple(name or "outcome" for name in header[:-1]), dict(zip(cases, map(_whole, counts), strict=True)))
