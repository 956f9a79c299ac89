"""Lists the kinds of file that a table can be read from, and opens a file with the reader for its kind."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.util.atomic import StrPath, file_version
from bayesdec_gui.util.checks import ScenarioError

if TYPE_CHECKING:
    from bayesdec_gui.files.readers.table import Table

_SIGNATURE_SIZE = 1 << 16  # the bytes at the start of a file that are matched against the signatures


class TableFormat(NamedTuple):
    """Describes one kind of data file."""

    reader: str
    """The module in this package whose `read(table_spec, wanted)` opens such a file. It loads on first use."""
    suffixes: tuple[str, ...]
    """The endings that file dialogs offer, and that mark a dropped file as data."""
    signature: bytes
    """A regular expression for how such a file begins. This picks the reader, because a file's name may mislead."""


STATISTICS_SIGNATURES = {
    "sav": rb"\$FL[23]@",
    "por": rb"(?s:.{0,200})SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
"""How each kind of SPSS, Stata and SAS file begins, by pyreadstat's name for it."""
# R compresses its files, and then only their names tell them from any other archive.
_R_SUFFIXES, _R_SIGNATURE = (".rds", ".rda", ".rdata"), rb"RD[ABX][23]\n|[XB]\n\x00\x00\x00[\x02\x03]"
_ARCHIVE_SIGNATURE = rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd"  # gzip, bzip2, xz, 7-Zip, Zstandard

FORMATS = (
    TableFormat("parquet", (".parquet",), rb"PAR1"),
    # A zip file (.xlsx, .ods), or an .xls file.
    TableFormat("workbook", (".xlsx", ".xlsm", ".xls", ".ods"), rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    TableFormat(
        "statistics", (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"), b"|".join(STATISTICS_SIGNATURES.values())
    ),
    TableFormat("arff", (".arff",), rb"(?i)(\xef\xbb\xbf)?(\s|%.*)*+@relation\b"),
    TableFormat("text", (".csv", ".tsv", ".txt", ".tab", ".dat", ".data", ".md"), rb""),
)
"""Every format, in the order in which their signatures are tried. Text comes last, and takes any other file."""

TABLE_SUFFIXES = tuple(suffix for each in reversed(FORMATS) for suffix in each.suffixes)


def is_table(path: StrPath) -> bool:
    """Return whether the file's suffix is that of a data table."""
    return Path(path).suffix.lower() in TABLE_SUFFIXES + _R_SUFFIXES


def open_table(table_spec: TableSpec, wanted: Collection[str] = ()) -> Table:
    """Open the file or the pasted text of a spec. `wanted` are column names that help to find the header and sheet."""
    from bayesdec_gui.files.readers.table import as_scenario_error  # polars loads only when a table is wanted
    from bayesdec_gui.files.readers.text import read_text

    if not table_spec.path:
        return read_text(table_spec, table_spec.text, wanted)
    path = Path(table_spec.path)
    if not path.is_file():
        raise ScenarioError("there is no such file")
    version = file_version(path)
    with as_scenario_error("it cannot be read"):
        with path.open("rb") as file:
            head = file.read(_SIGNATURE_SIZE)
        if path.suffix.lower() in _R_SUFFIXES or re.match(_R_SIGNATURE, head):
            raise ScenarioError(
                'it is an R data file, which only R can read. In R, save the table with write.csv(data, "data.csv")'
            )
        if re.match(_ARCHIVE_SIGNATURE, head):
            raise ScenarioError("it is compressed; unpack it first")
        table_format = next(each for each in FORMATS if re.match(each.signature, head))
        table: Table = import_module(f"{__package__}.{table_format.reader}").read(table_spec, wanted)
    table.file_version = version
    return table


@contextmanager
def naming_file_in_errors(table_spec: TableSpec) -> Iterator[None]:
    """Put the table's path, if it has one, before the message of any ScenarioError that is raised inside."""
    try:
        yield
    except ScenarioError as error:
        raise ScenarioError(f"{table_spec.path}: {error}" if table_spec.path else str(error)) from None
