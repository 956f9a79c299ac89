"""Reads a table from CSV, TSV, a workbook, Parquet, pasted text or columns in memory, a batch of rows at a time.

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
from bayesdec_gui.io.readers.layout import find_layout, normalise_name

ROW = "row"
"""The name of each batch's column of row numbers, as a spreadsheet counts them. The others are called "0", "1"…"""

_HEAD_SIZE = 1 << 20  # the bytes or characters that are read for a first look
_BLOCK = 1 << 23  # the characters in each batch of a text
_ROWS_AT_ONCE = 250_000  # the rows in each batch of typed columns
_HEAD_ROWS = 5000
_MOST_LINES_IN_A_CELL = 1000
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how a zip file (.xlsx, .ods) and an .xls file begin


class Table:
    """Gives a table's column names and its rows in batches, whatever it was read from."""

    names: list[str]
    """A distinct name for each column, made up where the file has none."""
    original_names: list[str]
    """The names as they are in the file, where they may be empty or repeated."""
    header = 1
    """The row of the names, counting from 1; or 0 if there is none."""
    sheets: Sequence[str] = ()
    """The names of all the sheets, if the file is a workbook."""
    sheet = encoding = separator = ""
    """What the table was read with. Each is empty where it does not apply."""
    file_version: FileVersion | None = None
    """The state of the file before anything was read from it, or None if the table is not in a file."""

    def __init__(self, table_spec: TableSpec, original_names: Sequence[str]) -> None:
        self.table_spec = table_spec
        self.original_names = list(original_names)
        self.names = []
        seen = Counter[str]()
        for number, original in enumerate(original_names, start=1):
            name = original or f"column {number}"
            seen[name] += 1
            self.names.append(name if seen[name] == 1 else f"{name} (column {number})")

    def batches(self, progress: Progress = ignore_progress, size: int = 0) -> Iterator[pl.DataFrame]:
        """Yield the rows in batches. The empty rows of a text or a workbook are left out.

        A `size` other than 0 asks for small batches, for a first look. For a text, it is their length in characters.
        """
        raise NotImplementedError

    @cached_property
    def head(self) -> pl.DataFrame:
        """The first few thousand rows at most, for previews and guesses. Raises ScenarioError if there are none."""
        first = next((batch for batch in self.batches(size=_HEAD_SIZE) if len(batch)), None)
        if first is None:
            raise ScenarioError("it has no rows of data")
        return first.head(_HEAD_ROWS)

    def find(self, name: str) -> int | None:
        """Return the index of the column with this name, or None. Raise ScenarioError if several have it.

        If no name matches exactly, letter case, underscores and extra spaces are ignored.
        """
        attempts = (
            (self.original_names, name),
            (self.names, name),
            (list(map(normalise_name, self.names)), normalise_name(name)),
        )
        for names, wanted in attempts:
            if names.count(wanted) > 1:
                places = " and ".join(str(i + 1) for i, each in enumerate(names) if each == wanted)
                raise ScenarioError(f"columns {places} are all called “{name}”; rename all but one")
            if wanted in names:
                return names.index(wanted)
        return None

    def position(self, name: str) -> int:
        """Return the index of a column given by its name or its number from 1, or raise ScenarioError."""
        if (found := self.find(name)) is not None:
            return found
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        if not self.header:
            raise ScenarioError(
                f"it has no header, so no column is called “{name}”; give its number, 1 to {len(self.names)}"
            )
        known = ", ".join(f"“{each}”" for each in self.names[:20])
        if len(self.names) > 20:
            known += "…"
        raise ScenarioError(f"no column is called “{name}”; row {self.header} has {known}")


class _TextTable(Table):
    """Reads delimited text, with every cell as a string. `opener` opens it anew, and `length` is for progress."""

    def __init__(
        self,
        table_spec: TableSpec,
        opener: Callable[[], IO[str]],
        length: int,
        wanted: Collection[str],
        encoding: str = "",
    ) -> None:
        self._opener, self._length, self.encoding = opener, length, encoding
        first = next(self._blocks(_HEAD_SIZE, skip=0), (b"", 0.0))[0]
        self._layout = find_layout(first.decode(), table_spec.separator, table_spec.header, wanted)
        self.header, self.separator = self._layout.header, self._layout.separator
        super().__init__(table_spec, self._layout.names)

    def _blocks(self, size: int, skip: int) -> Iterator[tuple[bytes, float]]:
        """Yield blocks of whole rows as UTF-8, each with the share of the text that has been read.

        Each is about `size` characters long. The first `skip` rows are passed over.
        """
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
                    # An odd number of quotation marks means that the block would end inside a cell.
                    while quotes % 2 and len(lines) < _MOST_LINES_IN_A_CELL and (line := stream.readline()):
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
            with _as_scenario_error(f"the rows from {row} on cannot be read"):
                content = separator.join(keys).encode() + b"\n" + _strictly_quoted(block, separator, row)
                frame = pl.read_csv(content, separator=separator, infer_schema=False, truncate_ragged_lines=True)
            frame = frame.with_row_index(ROW, row)
            row += len(frame)
            too_long = frame.filter(pl.col(keys[-1]).str.strip_chars() != "")
            if len(too_long):
                advice = "; numbers with decimal commas need quotation marks" if separator == "," else ""
                raise ScenarioError(f"row {too_long[ROW][0]} has more than the {width} cells of the first row{advice}")
            progress(share)
            yield _without_empty_rows(frame.drop(keys[-1]))


def _strictly_quoted(block: bytes, separator: str, row: int) -> bytes:
    """Return a block of rows with standard CSV quoting. `row` is the number of its first row, for errors.

    People also write 5" nail, and put spaces round a quoted cell. polars would misread those.
    """
    if b'"' not in block:
        return block
    text, delimiter = block.decode(), re.escape(separator)
    quoted = r'"(?:[^"]|"")*"'
    strict_cell = rf'(?:{quoted}|[^"\n{delimiter}]*)'
    if pl.Series([text]).str.contains(rf"\A(?:{strict_cell}[\n{delimiter}])*{strict_cell}\z").item():
        return block
    # The csv module would silently accept a quotation mark that is never closed, so look for one first.
    loose_cell = rf' *+(?:{quoted} *|(?!")[^\n{delimiter}]*)'
    loose_row = re.compile(rf"{loose_cell}(?:{delimiter}{loose_cell})*+(?:\n|\Z)")
    position = 0
    while position < len(text):
        match = loose_row.match(text, position)
        if not match:
            raise ScenarioError(f"row {row} has a quotation mark that opens a cell, and none that ends it")
        position, row = match.end(), row + 1
    out = io.StringIO()
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(rows)
    return out.getvalue().encode()


def _without_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    first_column = frame.get_column("0")
    # Most tables have a first column that is always filled, which spares a look at the others.
    # A blank text sorts before any other, so the least one shows whether there is any.
    if not first_column.has_nulls() and (first_column.dtype != pl.String or str(first_column.min())[:1] > " "):
        return frame
    cells = pl.exclude(ROW).cast(pl.String)
    # A lone "" is how pandas writes a missing value in a table of one column. The frame's other column is ROW.
    is_quoted_blank = (cells == "") & (frame.width == 2)
    return frame.filter(pl.any_horizontal((cells.str.strip_chars().fill_null("") != "") | is_quoted_blank))


class _TypedTable(Table):
    """Reads columns that already have types, from Parquet or from memory."""

    def __init__(self, table_spec: TableSpec, frame: pl.LazyFrame, names: Sequence[str]) -> None:
        super().__init__(table_spec, [" ".join(name.split()) for name in names])
        columns = [
            _as_number_or_text(pl.nth(i), kind).alias(str(i)) for i, kind in enumerate(frame.collect_schema().dtypes())
        ]
        self._frame = frame.select(columns)
        self._row_count = frame.select(pl.len()).collect().item()

    def batches(self, progress: Progress = ignore_progress, size: int = 0) -> Iterator[pl.DataFrame]:
        step = _HEAD_ROWS if size else _ROWS_AT_ONCE
        for start in range(0, self._row_count, step):
            progress(start / self._row_count)
            with _as_scenario_error("it cannot be read"):
                yield self._frame.slice(start, step).collect().with_row_index(ROW, start + 1)


def _as_number_or_text(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    """Convert a column of the type `kind` to integers, 64-bit floats or text, which are all that the readers take."""
    if kind == pl.Float32:  # by way of text, so that 0.4 stays 0.4 and not 0.4000000059
        return column.cast(pl.String).cast(pl.Float64)
    if kind.is_nested() or kind in (pl.Binary, pl.Object, pl.Duration):
        return pl.when(column.is_null()).then(None).otherwise(pl.lit("(not plain data)"))
    return column if kind.is_integer() or kind == pl.Float64 else column.cast(pl.String)


@contextmanager
def _as_scenario_error(message: str, also: type[Exception] = OSError) -> Iterator[None]:
    """Turn an error of polars, csv, the system or the type `also` into a ScenarioError that starts with `message`."""
    try:
        yield
    except (pl.exceptions.PolarsError, csv.Error, OSError, also) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise ScenarioError(f"{message}: {cause}") from None


@contextmanager
def naming_file_in_errors(table_spec: TableSpec) -> Iterator[None]:
    """Put the table's path, if it has one, before the message of any ScenarioError that is raised inside."""
    try:
        yield
    except ScenarioError as error:
        raise ScenarioError(f"{table_spec.path}: {error}" if table_spec.path else str(error)) from None


def open_table(table_spec: TableSpec, wanted: Collection[str] = ()) -> Table:
    """Open the file or the pasted text of a spec. `wanted` are column names that help to find the header and sheet."""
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
    """Open a file as Parquet, a workbook or text, going by its first bytes and not by its suffix."""
    with _as_scenario_error("it cannot be read"):
        with path.open("rb") as file:
            head = file.read(_HEAD_SIZE)
        if head.startswith(b"PAR1"):
            frame = pl.scan_parquet(path, glob=False, hive_partitioning=False)
            return _TypedTable(table_spec, frame, frame.collect_schema().names())
        if head.startswith(_WORKBOOK_SIGNATURES):
            return _from_workbook(table_spec, wanted)
        encoding = table_spec.encoding or _guess_encoding(head)
        try:
            return _TextTable(table_spec, lambda: path.open(encoding=encoding), path.stat().st_size, wanted, encoding)
        except LookupError:
            raise ScenarioError(f"“{encoding}” is not the name of an encoding; try utf-8, utf-16 or cp1252") from None


def _guess_encoding(head: bytes) -> str:
    """Guess from a file's first bytes whether it is UTF-8, UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes

    whole_lines = head
    if len(head) >= _HEAD_SIZE:  # the file goes on, so `head` may end in the middle of a character
        end = head.rfind(b"\n")
        if b"\0" in head:  # probably UTF-16, which needs an even number of bytes
            end -= end % 2
        whole_lines = head[:end]
    if (best := from_bytes(whole_lines, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()) is None:
        raise ScenarioError("it is not a table: not text in a usual encoding, a workbook or Parquet")
    return best.encoding


def _from_text(table_spec: TableSpec, text: str, wanted: Collection[str]) -> Table:
    return _TextTable(table_spec, lambda: io.StringIO(text, newline=None), len(text), wanted)


def _from_workbook(table_spec: TableSpec, wanted: Collection[str]) -> Table:
    """Open one sheet of a workbook, by way of tab-separated text.

    It is the sheet that the spec names, or else the first with the most `wanted` columns, or else the first that is
    large enough to be a table.
    """
    from python_calamine import CalamineError, CalamineWorkbook

    with _as_scenario_error("it cannot be read as a workbook", CalamineError), Path(table_spec.path).open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        if table_spec.sheet not in (None, *book.sheet_names):
            raise ScenarioError(f"no sheet is called “{table_spec.sheet}”; it has {', '.join(book.sheet_names)}")
        sheets = {name: book.get_sheet_by_name(name) for name in book.sheet_names if table_spec.sheet in (None, name)}
        names = set(map(normalise_name, wanted))

        def suitability(name: str) -> tuple[int, bool]:
            """Return the most wanted names in any of a sheet's top rows, and whether its size suggests a table."""
            top = [{normalise_name(str(cell)) for cell in row} for row in sheets[name].to_python(nrows=30)]
            is_a_table = min(sheets[name].height, 3) * sheets[name].width > 5  # at least 3 × 2 or 2 × 3
            return max((len(names & row) for row in top), default=0), is_a_table

        chosen = max(sheets, key=suitability)
        rows = sheets[chosen].to_python(skip_empty_area=False)
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell_text, row) for row in rows)
    table = _from_text(msgspec.structs.replace(table_spec, separator="\t"), text.getvalue(), wanted)
    # From here on the table describes the workbook, and not the text that it was turned into.
    table.table_spec, table.separator = table_spec, ""
    table.sheets, table.sheet = book.sheet_names, chosen
    return table


def _cell_text(value: object) -> str:
    """Return a workbook's cell as text, with numbers at full precision."""
    if isinstance(value, float):
        return exact_text(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value).upper() if isinstance(value, bool) else str(value)


def table_of(columns: Any, table_spec: TableSpec) -> Table:
    """Make a table from a dict of columns, or from a pandas or polars DataFrame."""
    if isinstance(columns, pl.DataFrame):
        return _TypedTable(table_spec, columns.lazy(), columns.columns)
    if not hasattr(columns, "items"):
        raise ScenarioError(f"data must be a path, a dict of columns or a DataFrame, not {type(columns).__name__}")
    series = {}
    for name in columns:
        values = np.asarray(columns[name], dtype=None if hasattr(columns[name], "dtype") else object)
        if values.ndim != 1:
            raise ScenarioError(f"the column “{name}” must have one dimension, not {values.ndim}")
        if values.dtype.kind == "O":
            values = np.array(["" if _is_missing(value) else _value_text(value) for value in values.tolist()], str)
        elif values.dtype.kind in "bSMm":  # Booleans, bytes, dates and durations
            values = values.astype(str)
        series[str(name)] = pl.Series(values)
    if len({len(each) for each in series.values()}) != 1:
        lengths = ", ".join(f"“{name}” has {len(each)}" for name, each in series.items())
        raise ScenarioError(f"the columns differ in length: {lengths}" if lengths else "there are no columns")
    return _TypedTable(table_spec, pl.LazyFrame(series), list(series))


def _is_missing(value: object) -> bool:
    """Return whether a value is None, NaN, or pandas' NA or NaT, without importing pandas."""
    return value is None or str(value) in ("<NA>", "NaT") or (isinstance(value, float) and value != value)


def _value_text(value: object) -> str:
    return exact_text(value) if isinstance(value, float) else str(value)
