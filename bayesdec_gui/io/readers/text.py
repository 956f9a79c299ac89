"""Reads delimited text, such as CSV, from a file or from the clipboard.

Text cells stay text until their column has a role, because guessing types merges the labels 01 and 1.
"""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import IO

import polars as pl

from bayesdec_gui.core.model.data_spec import TableSpec
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Progress, ignore_progress
from bayesdec_gui.io.readers.layout import find_layout
from bayesdec_gui.io.readers.table import HEAD_SIZE, ROW, Table, as_scenario_error

_BLOCK = 1 << 23  # the characters in each batch of a text
_MOST_LINES_IN_A_CELL = 1000


def read(table_spec: TableSpec, wanted: Collection[str]) -> Table:
    """Open a text file as a table. `wanted` are column names that help to find the header."""
    path = Path(table_spec.path)
    with path.open("rb") as file:
        encoding = table_spec.encoding or _guess_encoding(file.read(HEAD_SIZE))
    try:
        return TextTable(table_spec, lambda: path.open(encoding=encoding), path.stat().st_size, wanted, encoding)
    except LookupError:
        raise ScenarioError(f"“{encoding}” is not the name of an encoding; try utf-8, utf-16 or cp1252") from None


def read_text(table_spec: TableSpec, text: str, wanted: Collection[str]) -> Table:
    """Open text that is in memory as a table."""
    return TextTable(table_spec, lambda: io.StringIO(text, newline=None), len(text), wanted)


def _guess_encoding(head: bytes) -> str:
    """Guess from a file's first bytes whether it is UTF-8, UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes

    whole_lines = head
    if len(head) >= HEAD_SIZE:  # the file goes on, so `head` may end in the middle of a character
        end = head.rfind(b"\n")
        if b"\0" in head:  # probably UTF-16, which needs an even number of bytes
            end -= end % 2
        whole_lines = head[:end]
    if (best := from_bytes(whole_lines, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()) is None:
        raise ScenarioError("it is not a table: not text in a usual encoding, a workbook or Parquet")
    return best.encoding


class TextTable(Table):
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
        first = next(self._blocks(HEAD_SIZE, skip=0), (b"", 0.0))[0]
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
            with as_scenario_error(f"the rows from {row} on cannot be read"):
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
