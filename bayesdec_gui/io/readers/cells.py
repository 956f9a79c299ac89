"""Reads a column's cells as numbers or as labels, however they were written."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.cells import NO_CATEGORY, NO_NUMBER
from bayesdec_gui.core.util.checks import LARGEST, SIZE_LIMITS, ScenarioError
from bayesdec_gui.core.util.numerals import exact_text
from bayesdec_gui.io.readers.layout import looks_numeric
from bayesdec_gui.io.readers.table import ROW, Table

_FIRST_GROUP = r"^[-+]?[1-9]\d{0,2}"
_AMBIGUOUS_COMMA = _FIRST_GROUP + r",\d{3}$"  # 1,250: the comma may be a decimal mark or part thousands
_AMBIGUOUS_POINT = _FIRST_GROUP + r"\.\d{3}$"  # 1.250
_COMMA_GROUPS = _FIRST_GROUP + r"(,\d{3})+(\.\d*)?$"  # 1,250,000.5
_POINT_GROUPS = _FIRST_GROUP + r"(\.\d{3})+(,\d*)?$"  # 1.250.000,5
_SPACE_GROUPS = _FIRST_GROUP + r"([\s'’]\d{3})+([.,]\d*)?$"  # 1 250 000 or 1'250'000
_UNGROUPED_DECIMAL = r"^[-+]?\d*{}\d+([eE][-+]?\d+)?$"  # 1250.5, once {} is filled with the decimal mark
_THREE_DIGITS = r"^[-+]?[1-9]\d\d$"
_FEW_LABELS = 4  # up to this many, comparing with each in turn is faster than grouping
_MOST_NUMERIC_CODES = 20  # a column with more distinct numbers than this holds measurements, not codes
MOST_CLASSES, MOST_LABELS = SIZE_LIMITS["classes"], SIZE_LIMITS["outcomes"]


def _strip_symbols(texts: pl.Series) -> pl.Series:
    """Remove currency signs, a percent sign, and any spaces or apostrophes between thousands."""
    texts = texts.str.replace_many(["−", "$", "€", "£"], ["-", "", "", ""]).str.strip_chars().str.strip_suffix("%")
    texts = texts.str.strip_chars()
    return texts.zip_with(~texts.str.contains(_SPACE_GROUPS).fill_null(False), texts.str.replace_all(r"[\s'’]", ""))


def _decimal_marks_in(texts: pl.Series) -> set[str]:
    """Return the decimal marks, of "." and ",", that some cell shows beyond doubt."""
    if texts.dtype != pl.String:
        return set()
    texts = _strip_symbols(texts)

    def any_match(pattern: str, unless: str) -> bool:
        return (texts.str.contains(pattern) & ~texts.str.contains(unless)).any()

    # A mark shows itself directly, or by the other mark standing between thousands.
    marks = set()
    if any_match(_UNGROUPED_DECIMAL.format(","), _AMBIGUOUS_COMMA) or any_match(_POINT_GROUPS, _AMBIGUOUS_POINT):
        marks.add(",")
    if any_match(_UNGROUPED_DECIMAL.format(r"\."), _AMBIGUOUS_POINT) or any_match(_COMMA_GROUPS, _AMBIGUOUS_COMMA):
        marks.add(".")
    return marks


def _missing_number_texts(table: Table) -> list[str]:
    """Return the case-folded texts that mean a missing number: the usual ones, and any that the user lists."""
    return ["", *NO_NUMBER, *(text.casefold() for text in table.table_spec.missing or ())]


def holds_numbers(table: Table, position: int) -> bool | None:
    """Guess from its first rows whether a column holds numbers. Return None if those rows have no values.

    It does if most values are numbers, or if it has too many distinct numbers for them to be codes.
    """
    cells = table.head[str(position)].drop_nulls()
    if cells.dtype != pl.String:
        return True if len(cells) else None
    missing = _missing_number_texts(table)
    texts = [text for text in cells.str.strip_chars().head(1000) if text.casefold() not in missing]
    if not texts:
        return None
    numbers = list(filter(looks_numeric, texts))
    return len(numbers) > len(texts) / 2 or len(set(numbers)) > _MOST_NUMERIC_CODES


class NumberReader:
    """Reads one column of each batch as floats, with NaN for a missing value.

    A value beyond ±1e100, such as infinity, is an error if `finite` is set, and is otherwise clipped to that range.
    """

    def __init__(self, table: Table, position: int, finite: bool) -> None:
        self._table, self._key, self._name, self._finite = table, str(position), table.names[position], finite
        self._missing = _missing_number_texts(table)

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The decimal mark that the user states, or the column shows, or the other columns do. None if unclear."""
        head = self._table.head
        marks = _decimal_marks_in(head[self._key])
        if not marks:
            marks = set[str]().union(*(_decimal_marks_in(column.head(300)) for column in head.drop(ROW).iter_columns()))
        # A workbook's own numbers always have points, so commas in its text cells settle nothing.
        is_clear = len(marks) == 1 and not (self._table.sheet and marks == {","})
        return self._table.table_spec.decimal or (marks.pop() if is_clear else None)

    def __call__(self, batch: pl.DataFrame) -> Floats:
        cells = batch[self._key]
        numbers = cells.cast(pl.Float64, strict=False)
        if self._decimal_mark is None and self._table.separator not in ("", ","):
            self._check_ambiguous_points(batch)
        if cells.dtype == pl.String and (self._decimal_mark == "," or numbers.null_count() > cells.null_count()):
            numbers = self._parse_formatted(batch)
        if self._table.table_spec.missing:  # a code such as -999 must also match -999.0
            codes = pl.Series(self._missing).str.replace("−", "-").cast(pl.Float64, strict=False).drop_nulls()
            listed = cells.cast(pl.String).str.strip_chars().is_in(self._missing) | numbers.is_in(codes.to_list())
            numbers = numbers.set(listed.fill_null(False), None)
        values = numbers.to_numpy()
        if (huge := np.abs(values) > LARGEST).any():
            if self._finite:
                raise self._cell_error(batch, int(huge.argmax()), "is too large to compute with")
            return values.clip(-LARGEST, LARGEST)
        return values

    def _check_ambiguous_points(self, batch: pl.DataFrame) -> None:
        """Raise ScenarioError if a point may part thousands: 1.250 beside 980 may be German for 1250."""
        texts = _strip_symbols(batch[self._key])
        doubtful = texts.str.contains(_AMBIGUOUS_POINT)
        if doubtful.any() and texts.str.contains(_THREE_DIGITS).any():
            raise self._ambiguity_error(batch, texts, doubtful)

    def _ambiguity_error(self, batch: pl.DataFrame, texts: pl.Series, doubtful: pl.Series) -> ScenarioError:
        """Return the error for the first `doubtful` cell, whose value depends on the decimal mark."""
        place = doubtful.arg_max() or 0
        text = texts[place].replace(",", ".")
        return self._cell_error(
            batch, place, f"could mean {text.replace('.', '')} or {text}; say which decimal mark the file uses"
        )

    def _parse_formatted(self, batch: pl.DataFrame) -> pl.Series:
        """Parse cells that a plain cast cannot: decimal commas, grouped thousands, currency and percentages."""
        cells = batch[self._key].str.strip_chars().fill_null("")
        texts = _strip_symbols(cells)
        if self._decimal_mark is None and (doubtful := texts.str.contains(_AMBIGUOUS_COMMA)).any():
            raise self._ambiguity_error(batch, texts, doubtful)
        # Remove the marks between thousands. One that could be the decimal mark stays.
        for mark, groups, ambiguous in ((",", _COMMA_GROUPS, _AMBIGUOUS_COMMA), (".", _POINT_GROUPS, _AMBIGUOUS_POINT)):
            grouped = texts.str.contains(groups)
            if self._decimal_mark in (mark, None):
                grouped &= ~texts.str.contains(ambiguous)
            if grouped.any():
                texts = texts.str.replace_all(mark, "", literal=True).zip_with(grouped, texts)
        texts = texts.str.replace(",", ".", literal=True)
        numbers = texts.cast(pl.Float64, strict=False)
        percent = cells.str.ends_with("%")
        if percent.any():
            lacks_sign = ~percent & ~cells.is_in(self._missing) & (numbers.abs() > 1)
            if lacks_sign.any():
                raise self._cell_error(batch, lacks_sign.arg_max() or 0, "lacks the percent sign that other cells have")
            # Appending an exponent rounds only once, where dividing by 100 would round twice.
            fractions = (texts + "e-2").cast(pl.Float64, strict=False).fill_null(numbers / 100)
            numbers = fractions.zip_with(percent, numbers)
        bad = numbers.is_null() & ~cells.str.to_lowercase().is_in(self._missing)
        if bad.any():
            raise self._cell_error(
                batch, bad.arg_max() or 0, "is not a number; correct it, or list it as a missing value"
            )
        return numbers

    def _cell_error(self, batch: pl.DataFrame, place: int, problem: str) -> ScenarioError:
        """Return an error that names the row, the column and the text of the cell at index `place` in the batch."""
        text = str(batch[self._key][place]).strip()[:40]
        return ScenarioError(f"row {batch[ROW][place]}, column “{self._name}”: “{text}” {problem}")


def clean_label(value: object) -> str:
    """Return a cell's value as a label: in Unicode's NFC form, with single spaces and no control characters.

    NaN gives an empty text.
    """
    if isinstance(value, float):
        return "" if value != value else exact_text(value)
    text = unicodedata.normalize("NFC", str(value))
    return " ".join("".join(" " if unicodedata.category(c) == "Cc" else c for c in text).split())


class LabelReader:
    """Reads one column of each batch as integer codes, with −1 for an empty cell.

    Labels that differ only in letter case share a code. More than `most` distinct labels are an error.
    """

    def __init__(self, table: Table, position: int, most: int = MOST_LABELS) -> None:
        self._key, self.name, self._most = str(position), table.names[position], most
        self._codes: dict[str, int] = {}
        self._spellings: list[Counter[str]] = []
        self.first_rows: list[int] = []
        """For each code, the number of the first row that has it."""

    def __call__(self, batch: pl.DataFrame) -> NDArray[np.int16]:
        cells = batch[self._key]
        early_values = cells.head(1000).drop_nulls().unique().sort()
        if len(early_values) <= _FEW_LABELS:
            masks = [cells.eq_missing(value).to_numpy() for value in early_values]
            counts = list(map(np.count_nonzero, masks))
            if sum(counts) + cells.null_count() == len(cells):  # no other value turns up later
                cell_codes = np.full(len(cells), -1, np.int16)
                for value, mask, count in zip(early_values, masks, counts, strict=True):
                    code = self._code(clean_label(value), int(count), batch[ROW][int(mask.argmax())])
                    cell_codes += mask * np.int16(1 + code)  # faster than assigning through the mask
                return cell_codes
        groups = pl.DataFrame({"cell": cells, ROW: batch[ROW]}).group_by("cell").agg(pl.len(), pl.first(ROW))
        groups = groups.drop_nulls("cell").sort(ROW)
        codes = [self._code(clean_label(value), count, row) for value, count, row in groups.iter_rows()]
        if not codes:
            return np.full(len(cells), -1, np.int16)
        return cells.replace_strict(groups["cell"], codes, default=-1, return_dtype=pl.Int16).to_numpy()

    def _code(self, text: str, count: int, row: int) -> int:
        """Return a label's code, making one if it is new, and count `count` more uses of this spelling."""
        if not text:
            return -1
        code = self._codes.setdefault(text.casefold(), len(self._codes))
        if code == len(self._spellings):
            if code >= self._most:
                raise ScenarioError(f"“{self.name}” has more than {self._most} different values, too many for labels")
            self._spellings.append(Counter())
            self.first_rows.append(row)
        self._spellings[code][text] += count
        return code

    @property
    def texts(self) -> list[str]:
        """The label of each code so far, in its commonest spelling."""
        return [max(sorted(spellings), key=spellings.__getitem__) for spellings in self._spellings]

    @property
    def remarks(self) -> list[str]:
        """A sentence for the user on the spellings that were merged, or an empty list if none were."""
        merged = [" and ".join(f"“{text}”" for text in sorted(each)[:3]) for each in self._spellings if len(each) > 1]
        return [f"In “{self.name}”, these count as one: {'; '.join(merged[:4])}."] if merged else []


def missing_label_texts(table: Table) -> Sequence[str]:
    """Return the case-folded texts that mean a missing label: those that the user lists, or else the usual ones."""
    return NO_CATEGORY if table.table_spec.missing is None else [text.casefold() for text in table.table_spec.missing]


def natural_order(texts: Sequence[str]) -> list[str]:
    """Sort texts with whole numbers first, by their value, and then the rest alphabetically."""
    return sorted(texts, key=lambda t: (0, int(t), t) if t.removeprefix("-").isdecimal() else (1, 0, t.casefold()))
