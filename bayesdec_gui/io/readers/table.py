"""A table from CSV, TSV, a workbook, Parquet, pasted text or columns in memory, a batch of rows at a time.

Text cells stay text until their column has a role, because guessing types merges the labels 01 and 1.
"""

import csv
import datetime
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
import polars as pl

from bayesdec_gui.core.model.data_spec import TableSpec
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.numerals import exact_text
from bayesdec_gui.core.util.progress import Progress, ignore_progress
from bayesdec_gui.io.atomic import FileVersion, file_version
from bayesdec_gui.io.readers.layout import find_layout, folded

ROW = "row"
"""Each batch has this column of row numbers, as a spreadsheet counts them, and the others are "0", "1"…"""

_HEAD = 1 << 20
_BLOCK = 1 << 23
_ROWS_AT_ONCE = 250_000
_HEAD_ROWS = 5000
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Table:
    names: list[str]
    """Distinct, and made up where the file has none."""
    header = 1
    sheets: Sequence[str] = ()
    sheet = encoding = separator = ""
    file_version: FileVersion | None = None
    """The state of the file before anything was read from it, or None if the table is not in a file."""

    def __init__(self, table_spec: TableSpec, given: Sequence[str]) -> None:
        self.table_spec, self.given, seen = table_spec, list(given), Counter[str]()
        self.names = []
        for position, name in enumerate(given):
            seen[name := name or f"column {position + 1}"] += 1
            self.names.append(name if seen[name] == 1 else f"{name} (column {position + 1})")

    def batches(self, progress: Progress = ignore_progress, size: int = 0) -> Iterator[pl.DataFrame]:
        """Without the empty rows. `size` asks for small batches, for a first look."""
        raise NotImplementedError

    @cached_property
    def head(self) -> pl.DataFrame:
        first = next((batch for batch in self.batches(size=_HEAD) if len(batch)), None)
        if first is None:
            raise ScenarioError("it has no rows of data")
        return first.head(_HEAD_ROWS)

    def find(self, name: str) -> int | None:
        """By its name, whatever the letter case if that is clear."""
        for spelled, wanted in ((self.given, name), (self.names, name), (list(map(folded, self.names)), folded(name))):
            if spelled.count(wanted) > 1:
                places = " and ".join(str(i + 1) for i, each in enumerate(spelled) if each == wanted)
                raise ScenarioError(f"columns {places} are all called “{name}”; rename all but one")
            if wanted in spelled:
                return spelled.index(wanted)
        return None

    def position(self, name: str) -> int:
        """By its name, or else its number."""
        if (found := self.find(name)) is not None:
            return found
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        if not self.header:
            raise ScenarioError(
                f"it has no header, so no column is called “{name}”; give its number, 1 to {len(self.names)}"
            )
        known = ", ".join(f"“{each}”" for each in self.names[:20]) + "…" * (len(self.names) > 20)
        raise ScenarioError(f"no column is called “{name}”; row {self.header} has {known}")


class _Text(Table):
    def __init__(
        self,
        table_spec: TableSpec,
        opener: Callable[[], IO[str]],
        length: int,
        wanted: Collection[str],
        encoding: str = "",
    ) -> None:
        self._opener, self._length, self.encoding = opener, length, encoding
        first = next(self._blocks(_HEAD, skip=0), (b"", 0.0))[0]
        self._layout = find_layout(first.decode(), table_spec.separator, table_spec.header, wanted)
        self.header, self.separator = self._layout.header, self._layout.separator
        super().__init__(table_spec, self._layout.names)

    def _blocks(self, size: int, skip: int) -> Iterator[tuple[bytes, float]]:
        """Whole records, and the share of the file that has been read."""
        try:
            with self._opener() as stream:
                if skip:
                    reader = csv.reader(
                        iter(stream.readline, ""), delimiter=self._layout.separator, skipinitialspace=True
                    )
                    for _ in range(skip):
                        next(reader)
                done = 0
                while text := stream.read(size) + stream.readline():
                    lines, quotes = [text], text.count('"')
                    while quotes % 2 and len(lines) < 1000 and (line := stream.readline()):
                        lines.append(line)
                        quotes += line.count('"')
                    done += len(text)
                    yield "".join(lines).lstrip("\ufeff").encode(), min(done / self._length, 1.0)
        except UnicodeError:
            raise ScenarioError(
                f"it is not {self.encoding} text throughout; name its encoding, such as cp1252"
            ) from None

    def batches(self, progress: Progress = ignore_progress, size: int = 0) -> Iterator[pl.DataFrame]:
        separator, width, row = self._layout.separator, len(self.names), self._layout.skip + 1
        keys = [str(i) for i in range(width + 1)]  # one to spare, which shows a row that is too long
        for block, share in self._blocks(size or _BLOCK, self._layout.skip):
            with _explained(f"the rows from {row} on cannot be read"):
                content = separator.join(keys).encode() + b"\n" + _strictly_quoted(block, separator, row)
                frame = pl.read_csv(content, separator=separator, infer_schema=False, truncate_ragged_lines=True)
            frame, row = frame.with_row_index(ROW, row), row + len(frame)
            if len(long := frame.filter(pl.col(keys[-1]).str.strip_chars() != "")):
                cure = "; numbers with decimal commas need quotation marks" * (separator == ",")
                raise ScenarioError(f"row {long[ROW][0]} has more than the {width} cells of the first row{cure}")
            progress(share)
            yield _without_empty_rows(frame.drop(keys[-1]))


def _strictly_quoted(block: bytes, separator: str, row: int) -> bytes:
    """People also write 5" nail, and put spaces round a quoted cell. polars would misread those."""
    if b'"' not in block:
        return block
    text, between, quoted = block.decode(), re.escape(separator), r'"(?:[^"]|"")*"'
    cell = rf'(?:{quoted}|[^"\n{between}]*)'
    if pl.Series([text]).str.contains(rf"\A(?:{cell}[\n{between}])*{cell}\z").item():
        return block
    cell = rf' *+(?:{quoted} *|(?!")[^\n{between}]*)'
    record, position = re.compile(rf"{cell}(?:{between}{cell})*+(?:\n|\Z)"), 0
    while position < len(text):
        if not (found := record.match(text, position)):
            raise ScenarioError(f"row {row} has a quotation mark that opens a cell, and none that ends it")
        position, row = found.end(), row + 1
    out = io.StringIO()
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(rows)
    return out.getvalue().encode()


def _without_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    maybe = frame.get_column("0")
    # Most tables have a first column that is always filled, which spares a look at the others.
    if not maybe.has_nulls() and (maybe.dtype != pl.String or str(maybe.min())[:1] > " "):
        return frame
    cells = pl.exclude(ROW).cast(pl.String)
    written = (cells == "") & (frame.width == 2)  # a lone "" is how pandas writes a missing value in one column
    return frame.filter(pl.any_horizontal((cells.str.strip_chars().fill_null("") != "") | written))


class _Typed(Table):
    """Columns that have types already."""

    def __init__(self, table_spec: TableSpec, frame: pl.LazyFrame, names: Sequence[str]) -> None:
        super().__init__(table_spec, [" ".join(name.split()) for name in names])
        plain = [_plainly(pl.nth(i), kind).alias(str(i)) for i, kind in enumerate(frame.collect_schema().dtypes())]
        self._frame, self._rows = frame.select(plain), frame.select(pl.len()).collect().item()

    def batches(self, progress: Progress = ignore_progress, size: int = 0) -> Iterator[pl.DataFrame]:
        step = _HEAD_ROWS if size else _ROWS_AT_ONCE
        for start in range(0, self._rows, step):
            progress(start / self._rows)
            with _explained("it cannot be read"):
                yield self._frame.slice(start, step).collect().with_row_index(ROW, start + 1)


def _plainly(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind == pl.Float32:  # by way of text, so that 0.4 stays 0.4 and not 0.4000000059
        return column.cast(pl.String).cast(pl.Float64)
    if kind.is_nested() or kind in (pl.Binary, pl.Object, pl.Duration):
        return pl.when(column.is_null()).then(None).otherwise(pl.lit("(not plain data)"))
    return column if kind.is_integer() or kind == pl.Float64 else column.cast(pl.String)


@contextmanager
def _explained(what: str, also: type[Exception] = OSError) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, csv.Error, OSError, also) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise ScenarioError(f"{what}: {cause}") from None


@contextmanager
def about(table_spec: TableSpec) -> Iterator[None]:
    """Name the file in any error."""
    try:
        yield
    except ScenarioError as error:
        raise ScenarioError(f"{table_spec.path}: {error}" if table_spec.path else str(error)) from None


def open_table(table_spec: TableSpec, wanted: Collection[str] = ()) -> Table:
    """`wanted` are column names that help to find the header."""
    if not table_spec.path:
        return _from_text(table_spec, table_spec.text, wanted)
    path = Path(table_spec.path)
    if not path.is_file():
        raise ScenarioError("there is no such file")
    version = file_version(path)
    table = _from_file(table_spec, path, wanted)
    table.file_version = version
    return table


def _from_file(table_spec: TableSpec, path: Path, wanted: Collection[str]) -> Table:
    with _explained("it cannot be read"):
        with path.open("rb") as file:
            head = file.read(_HEAD)
        if head.startswith(b"PAR1"):
            frame = pl.scan_parquet(path, glob=False, hive_partitioning=False)
            return _Typed(table_spec, frame, frame.collect_schema().names())
        if head.startswith(_WORKBOOKS):
            return _from_workbook(table_spec, wanted)
        encoding = table_spec.encoding or _encoding(head)
        try:
            return _Text(table_spec, lambda: path.open(encoding=encoding), path.stat().st_size, wanted, encoding)
        except LookupError:
            raise ScenarioError(f"“{encoding}” is not the name of an encoding; try utf-8, utf-16 or cp1252") from None


def _encoding(head: bytes) -> str:
    from charset_normalizer import from_bytes

    whole_lines = head if len(head) < _HEAD else head[: head.rfind(b"\n") & ~(b"\0" in head)]
    if (best := from_bytes(whole_lines, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()) is None:
        raise ScenarioError("it is not a table: not text in a usual encoding, a workbook or Parquet")
    return best.encoding


def _from_text(table_spec: TableSpec, text: str, wanted: Collection[str]) -> Table:
    return _Text(table_spec, lambda: io.StringIO(text, newline=None), len(text), wanted)


def _from_workbook(table_spec: TableSpec, wanted: Collection[str]) -> Table:
    """The sheet that is named, or else the first with the most of the wanted columns, or else the first table."""
    from python_calamine import CalamineError, CalamineWorkbook

    with _explained("it cannot be read as a workbook", CalamineError), Path(table_spec.path).open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        if table_spec.sheet not in (None, *book.sheet_names):
            raise ScenarioError(f"no sheet is called “{table_spec.sheet}”; it has {', '.join(book.sheet_names)}")
        sheets = {name: book.get_sheet_by_name(name) for name in book.sheet_names if table_spec.sheet in (None, name)}
        names = set(map(folded, wanted))

        def promise(name: str) -> tuple[int, bool]:
            top = [{folded(str(cell)) for cell in row} for row in sheets[name].to_python(nrows=30)]
            is_a_table = min(sheets[name].height, 3) * sheets[name].width > 5
            return max((len(names & row) for row in top), default=0), is_a_table

        chosen, text = max(sheets, key=promise), io.StringIO()
        rows = sheets[chosen].to_python(skip_empty_area=False)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell_text, row) for row in rows)
    table = _from_text(msgspec.structs.replace(table_spec, separator="\t"), text.getvalue(), wanted)
    table.table_spec, table.sheets, table.sheet, table.separator = table_spec, book.sheet_names, chosen, ""
    return table


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return exact_text(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value).upper() if isinstance(value, bool) else str(value)


def table_of(columns: Any, table_spec: TableSpec) -> Table:
    """From a dict of columns, or a pandas or polars DataFrame."""
    if isinstance(columns, pl.DataFrame):
        return _Typed(table_spec, columns.lazy(), columns.columns)
    if not hasattr(columns, "items"):
        raise ScenarioError(f"data must be a path, a dict of columns or a DataFrame, not {type(columns).__name__}")
    series = {}
    for name in columns:
        values = np.asarray(columns[name], dtype=None if hasattr(columns[name], "dtype") else object)
        if values.ndim != 1:
            raise ScenarioError(f"the column “{name}” must have one dimension, not {values.ndim}")
        if values.dtype.kind == "O":
            values = np.array(["" if _is_nothing(value) else _value_text(value) for value in values.tolist()], str)
        series[str(name)] = pl.Series(values.astype(str) if values.dtype.kind in "bSMm" else values)
    if len({len(each) for each in series.values()}) != 1:
        found = ", ".join(f"“{name}” has {len(each)}" for name, each in series.items())
        raise ScenarioError(f"the columns differ in length: {found}" if found else "there are no columns")
    return _Typed(table_spec, pl.LazyFrame(series), list(series))


def _is_nothing(value: object) -> bool:
    return value is None or str(value) in ("<NA>", "NaT") or (isinstance(value, float) and value != value)


def _value_text(value: object) -> str:
    return exact_text(value) if isinstance(value, float) else str(value)
