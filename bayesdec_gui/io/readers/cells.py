"""A column's cells as numbers or as labels, however they were written."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.cells import NO_CATEGORY, NO_NUMBER
from bayesdec_gui.core.util.checks import LARGEST, MOST, ScenarioError
from bayesdec_gui.core.util.numerals import exact_text
from bayesdec_gui.io.readers.layout import looks_numeric
from bayesdec_gui.io.readers.table import ROW, Table

_LEAD = r"^[-+]?[1-9]\d{0,2}"
_EITHER_COMMA, _EITHER_POINT = _LEAD + r",\d{3}$", _LEAD + r"\.\d{3}$"
_COMMA_GROUPS, _POINT_GROUPS = _LEAD + r"(,\d{3})+(\.\d*)?$", _LEAD + r"(\.\d{3})+(,\d*)?$"
_SPACE_GROUPS = _LEAD + r"([\s'’]\d{3})+([.,]\d*)?$"
_PLAIN = r"^[-+]?\d*{}\d+([eE][-+]?\d+)?$"
_FEW = 4  # labels, for which comparing each in turn beats grouping
MOST_CLASSES, MOST_LABELS = MOST["classes"], MOST["outcomes"]


def _bare(texts: pl.Series) -> pl.Series:
    """Without currency, percent signs and the spaces between thousands."""
    texts = texts.str.replace_many(["−", "$", "€", "£"], ["-", "", "", ""]).str.strip_chars().str.strip_suffix("%")
    texts = texts.str.strip_chars()
    return texts.zip_with(~texts.str.contains(_SPACE_GROUPS).fill_null(False), texts.str.replace_all(r"[\s'’]", ""))


def _marks_in(texts: pl.Series) -> set[str]:
    """The decimal marks that some cell shows beyond doubt."""
    if texts.dtype != pl.String:
        return set()
    texts = _bare(texts)
    signs = {
        ",": (",", _EITHER_COMMA, _POINT_GROUPS, _EITHER_POINT),
        ".": (r"\.", _EITHER_POINT, _COMMA_GROUPS, _EITHER_COMMA),
    }
    return {
        mark
        for mark, (pattern, either, groups, either_group) in signs.items()
        if (texts.str.contains(_PLAIN.format(pattern)) & ~texts.str.contains(either)).any()
        or (texts.str.contains(groups) & ~texts.str.contains(either_group)).any()
    }


def _no_number(table: Table) -> list[str]:
    return ["", *NO_NUMBER, *(text.casefold() for text in table.table_spec.missing or ())]


def holds_numbers(table: Table, position: int) -> bool | None:
    """Judged by the first rows: most are numbers, or too many for codes. None if they are all empty."""
    cells = table.head[str(position)].drop_nulls()
    if cells.dtype != pl.String:
        return True if len(cells) else None
    nothing = _no_number(table)
    texts = [text for text in cells.str.strip_chars().head(1000) if text.casefold() not in nothing]
    numbers = list(filter(looks_numeric, texts))
    return len(numbers) > len(texts) / 2 or len(set(numbers)) > 20 if texts else None


class Numbers:
    """Reads one column of each batch, with NaN for what is missing. An infinite value becomes ±1e100."""

    def __init__(self, table: Table, position: int, finite: bool) -> None:
        self._table, self._key, self._name, self._finite = table, str(position), table.names[position], finite
        self._missing = _no_number(table)

    @cached_property
    def _mark(self) -> str | None:
        """As the user says, or the column shows, or the rest of the table does."""
        head = self._table.head
        marks = _marks_in(head[self._key])
        if not marks:
            marks = set[str]().union(*(_marks_in(column.head(300)) for column in head.drop(ROW).iter_columns()))
        sure = len(marks) == 1 and not (self._table.sheet and marks == {","})  # a workbook's own numbers have points
        return self._table.table_spec.decimal or (marks.pop() if sure else None)

    def __call__(self, batch: pl.DataFrame) -> Floats:
        cells = batch[self._key]
        numbers = cells.cast(pl.Float64, strict=False)
        if self._mark is None and self._table.separator not in ("", ","):
            self._check_points(batch)
        if cells.dtype == pl.String and (self._mark == "," or numbers.null_count() > cells.null_count()):
            numbers = self._carefully(batch)
        if self._table.table_spec.missing:
            codes = pl.Series(self._missing).str.replace("−", "-").cast(pl.Float64, strict=False).drop_nulls()
            listed = cells.cast(pl.String).str.strip_chars().is_in(self._missing) | numbers.is_in(codes.to_list())
            numbers = numbers.set(listed.fill_null(False), None)
        values = numbers.to_numpy()
        if (huge := np.abs(values) > LARGEST).any():
            if self._finite:
                raise self._fault(batch, int(huge.argmax()), "is too large to compute with")
            return values.clip(-LARGEST, LARGEST)
        return values

    def _check_points(self, batch: pl.DataFrame) -> None:
        """1.250 beside 980 may be German for 1250."""
        texts = _bare(batch[self._key])
        if (doubtful := texts.str.contains(_EITHER_POINT)).any() and texts.str.contains(r"^[-+]?[1-9]\d\d$").any():
            raise self._ambiguous(batch, texts, doubtful)

    def _ambiguous(self, batch: pl.DataFrame, texts: pl.Series, doubtful: pl.Series) -> ScenarioError:
        text = texts[place := doubtful.arg_max() or 0].replace(",", ".")
        return self._fault(
            batch, place, f"could mean {text.replace('.', '')} or {text}; say which decimal mark the file uses"
        )

    def _carefully(self, batch: pl.DataFrame) -> pl.Series:
        cells = batch[self._key].str.strip_chars().fill_null("")
        texts = _bare(cells)
        if self._mark is None and (doubtful := texts.str.contains(_EITHER_COMMA)).any():
            raise self._ambiguous(batch, texts, doubtful)
        for mark, groups, either in ((",", _COMMA_GROUPS, _EITHER_COMMA), (".", _POINT_GROUPS, _EITHER_POINT)):
            grouped = texts.str.contains(groups)
            if self._mark in (mark, None):
                grouped &= ~texts.str.contains(either)
            texts = texts.str.replace_all(mark, "", literal=True).zip_with(grouped, texts) if grouped.any() else texts
        texts = texts.str.replace(",", ".", literal=True)
        numbers = texts.cast(pl.Float64, strict=False)
        if (percent := cells.str.ends_with("%")).any():
            if (bare := ~percent & ~cells.is_in(self._missing) & (numbers.abs() > 1)).any():
                raise self._fault(batch, bare.arg_max() or 0, "lacks the percent sign that other cells have")
            # By way of the exponent, which rounds only once.
            numbers = (texts + "e-2").cast(pl.Float64, strict=False).fill_null(numbers / 100).zip_with(percent, numbers)
        if (bad := numbers.is_null() & ~cells.str.to_lowercase().is_in(self._missing)).any():
            raise self._fault(batch, bad.arg_max() or 0, "is not a number; correct it, or list it as a missing value")
        return numbers

    def _fault(self, batch: pl.DataFrame, place: int, what: str) -> ScenarioError:
        text = str(batch[self._key][place]).strip()[:40]
        return ScenarioError(f"row {batch[ROW][place]}, column “{self._name}”: “{text}” {what}")


def cleaned(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else exact_text(value)
    text = unicodedata.normalize("NFC", str(value))
    return " ".join("".join(" " if unicodedata.category(c) == "Cc" else c for c in text).split())


class Labels:
    """Reads one column of each batch as codes, with −1 for an empty cell. Letter case makes no new label."""

    def __init__(self, table: Table, position: int, most: int = MOST_LABELS) -> None:
        self._key, self.name, self._most = str(position), table.names[position], most
        self._codes: dict[str, int] = {}
        self._spellings: list[Counter[str]] = []
        self.first_rows: list[int] = []

    def __call__(self, batch: pl.DataFrame) -> NDArray[np.int16]:
        cells = batch[self._key]
        if len(usual := cells.head(1000).drop_nulls().unique().sort()) <= _FEW:
            masks = [cells.eq_missing(value).to_numpy() for value in usual]
            if sum(times := list(map(np.count_nonzero, masks))) + cells.null_count() == len(cells):
                plain = np.full(len(cells), -1, np.int16)
                for value, mask, count in zip(usual, masks, times, strict=True):
                    plain += mask * np.int16(1 + self._code(cleaned(value), int(count), batch[ROW][int(mask.argmax())]))
                return plain
        found = pl.DataFrame({"cell": cells, ROW: batch[ROW]}).group_by("cell").agg(pl.len(), pl.first(ROW))
        found = found.drop_nulls("cell").sort(ROW)
        codes = [self._code(cleaned(value), times, row) for value, times, row in found.iter_rows()]
        if not codes:
            return np.full(len(cells), -1, np.int16)
        return cells.replace_strict(found["cell"], codes, default=-1, return_dtype=pl.Int16).to_numpy()

    def _code(self, text: str, times: int, row: int) -> int:
        if not text:
            return -1
        if (code := self._codes.setdefault(text.casefold(), len(self._codes))) == len(self._spellings):
            if code >= self._most:
                raise ScenarioError(f"“{self.name}” has more than {self._most} different values, too many for labels")
            self._spellings.append(Counter())
            self.first_rows.append(row)
        self._spellings[code][text] += times
        return code

    @property
    def texts(self) -> list[str]:
        """By code, each in its commonest spelling."""
        return [max(sorted(spellings), key=spellings.__getitem__) for spellings in self._spellings]

    @property
    def remarks(self) -> list[str]:
        merged = [" and ".join(f"“{text}”" for text in sorted(each)[:3]) for each in self._spellings if len(each) > 1]
        return [f"In “{self.name}”, these count as one: {'; '.join(merged[:4])}."] if merged else []


def no_category(table: Table) -> Sequence[str]:
    return NO_CATEGORY if table.table_spec.missing is None else [text.casefold() for text in table.table_spec.missing]


def natural_order(texts: Sequence[str]) -> list[str]:
    """Whole numbers by their value, and then the rest by the alphabet."""
    return sorted(texts, key=lambda t: (0, int(t), t) if t.removeprefix("-").isdecimal() else (1, 0, t.casefold()))
