"""The table that every reader returns: column names, and rows in batches."""

import csv
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property

import polars as pl

from bayesdec_gui.files.readers.column_types import as_number_or_text
from bayesdec_gui.files.readers.layout import normalise_name
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.util.atomic import FileVersion
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Cache
from bayesdec_gui.util.held_files import why_unreadable
from bayesdec_gui.util.progress import Progress, ignore_progress

ROW = "row"
"""The name of each batch's column of row numbers, as a spreadsheet counts them. The others are called "0", "1"…"""

HEAD_SIZE = 1 << 20  # the bytes or characters that are read for a first look
_ROWS_AT_ONCE = 250_000  # the rows in each batch of typed columns
_HEAD_ROWS = 5000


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
    has_byte_order_mark: bool | None = None
    """Whether a text file starts with one. It is None if the table is not a file in Unicode or plain ASCII."""
    file_version: FileVersion | None = None
    """The state of the file before anything was read from it, or None if the table is not in a file."""

    def __init__(self, table_spec: TableSpec, original_names: Sequence[str]) -> None:
        self.table_spec = table_spec
        self.original_names = list(original_names)
        self.stated_numeric: dict[int, bool] = {}
        """Whether a column holds numbers or categories, by its index, where the file itself says so."""
        self.value_labels: dict[int, Mapping[str, float]] = {}
        """The number that each label stands for, by the index of a column whose cells show labels for numbers."""
        self.orders: dict[int, Sequence[str]] = {}
        """The categories from the lowest, by the index of a column whose type gives them an order."""
        self.stated_values: dict[int, Collection[str]] = {}
        """The keys of the labels that the file declares as valid, even if one reads as "N/A", by a column's index."""
        self.typed_numbers: dict[int, pl.Series] = {}
        """Each row's cell if it is stored as a number, or else null, by the index of a column that shows as text."""
        self.index_columns: Sequence[int] = ()
        """The columns that the file marks as the names of its rows."""
        self.remarks: list[str] = []
        """Sentences on what reading has skipped or assumed so far."""
        self.cache = Cache()
        """Keeps what has been worked out from the first rows."""
        names = [original or f"column {number}" for number, original in enumerate(original_names, start=1)]
        uses = Counter(names)
        self.names = [name if uses[name] == 1 else f"{name} (column {j + 1})" for j, name in enumerate(names)]

    def add_remark(self, sentence: str) -> None:
        """Note something that the user should check. It is said once, however often the rows are read."""
        if sentence not in self.remarks:
            self.remarks.append(sentence)

    def batches(self, progress: Progress = ignore_progress, size: int = 0) -> Iterator[pl.DataFrame]:
        """Yield the rows in batches. The empty rows of a text or a workbook are left out.

        A `size` other than 0 asks for small batches, for a first look. For a text, it is their length in characters.
        """
        raise NotImplementedError

    @cached_property
    def head(self) -> pl.DataFrame:
        """The first few thousand rows at most, for previews and guesses. Raises ScenarioError if there are none."""
        first = next((batch for batch in self.batches(size=HEAD_SIZE) if len(batch)), None)
        if first is None:
            raise ScenarioError("it has no rows of data")
        return first.head(_HEAD_ROWS)

    @cached_property
    def written_head(self) -> pl.DataFrame:
        """The first rows without the cells that are stored as numbers, which say nothing of how a text is written."""
        return self.head.with_columns(
            pl.when(numbers.gather(self.head[ROW] - 1).is_null()).then(pl.col(str(j))).alias(str(j))
            for j, numbers in self.typed_numbers.items()
        )

    def with_typed_numbers(self, position: int, batch: pl.DataFrame, parsed: pl.Series) -> pl.Series:
        """Return the numbers `parsed` from a batch's text, but the stored number itself wherever a cell has one."""
        typed = self.typed_numbers.get(position)
        return parsed if typed is None else typed.gather(batch[ROW] - 1).fill_null(parsed)

    @cached_property
    def normalised_names(self) -> list[str]:
        """The names in their form for loose matching."""
        return list(map(normalise_name, self.names))

    def find(self, name: str) -> int | None:
        """Return the index of the column with this name, or None. Raise ScenarioError if several have it.

        If no name matches exactly, letter case, underscores and extra spaces are ignored.
        """
        attempts = (
            (self.original_names, name),
            (self.names, name),
            (self.normalised_names, normalise_name(name)),
        )
        for names, wanted in attempts:
            if names.count(wanted) > 1:
                places = " and ".join(str(i + 1) for i, each in enumerate(names) if each == wanted)
                raise ScenarioError(f"columns {places} are all called “{name}”; rename all but one, or give its number")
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
        raise ScenarioError(f"no column is called “{name}”; row {self.header} has {known}{self.encoding_advice}")

    @property
    def encoding_advice(self) -> str:
        """The end of a message on a name that was not found, if a wrong guess at the encoding may have garbled it."""
        is_a_guess = self.encoding == "cp1252" and not self.table_spec.encoding
        if not is_a_guess or "".join([*self.names, self.head.write_csv()]).isascii():
            return ""
        return ". It was read as cp1252 (Windows-1252); if that is wrong, name its encoding (encoding=), such as gbk"


class TypedTable(Table):
    """Reads columns that already have types, from a file that states them or from memory."""

    def __init__(self, table_spec: TableSpec, frame: pl.LazyFrame, names: Sequence[str]) -> None:
        super().__init__(table_spec, [" ".join(name.split()) for name in names])
        columns = [
            as_number_or_text(pl.nth(i), kind).alias(str(i)) for i, kind in enumerate(frame.collect_schema().dtypes())
        ]
        self._frame = frame.select(columns)
        kinds = enumerate(frame.collect_schema().dtypes())
        self.orders = {j: kind.categories.to_list() for j, kind in kinds if isinstance(kind, pl.Enum)}
        self._row_count = frame.select(pl.len()).collect().item()

    def batches(self, progress: Progress = ignore_progress, size: int = 0) -> Iterator[pl.DataFrame]:
        step = _HEAD_ROWS if size else _ROWS_AT_ONCE
        for start in range(0, self._row_count, step):
            progress(start / self._row_count)
            with as_scenario_error("it cannot be read"):
                yield self._frame.slice(start, step).collect().with_row_index(ROW, start + 1)


@contextmanager
def as_scenario_error(message: str, also: type[Exception] = OSError) -> Iterator[None]:
    """Turn an error of polars, csv, the system or the type `also` into a ScenarioError that starts with `message`."""
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, csv.Error, OSError, also) as error:
        cause = why_unreadable(error) if isinstance(error, OSError) else str(error).partition("\n")[0]
        raise ScenarioError(f"{message}: {cause}") from None
