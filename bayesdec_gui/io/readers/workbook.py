"""Reads one sheet of an Excel or OpenDocument workbook."""

import csv
import datetime
import io
from collections.abc import Collection
from pathlib import Path

import msgspec
from python_calamine import CalamineError, CalamineWorkbook

from bayesdec_gui.core.model.data_spec import TableSpec
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.numerals import exact_text
from bayesdec_gui.io.readers.layout import normalise_name
from bayesdec_gui.io.readers.table import Table, as_scenario_error
from bayesdec_gui.io.readers.text import read_text


def read(table_spec: TableSpec, wanted: Collection[str]) -> Table:
    """Open one sheet of a workbook, by way of tab-separated text.

    It is the sheet that the spec names, or else the first with the most `wanted` columns, or else the first that is
    large enough to be a table.
    """
    with as_scenario_error("it cannot be read as a workbook", CalamineError), Path(table_spec.path).open("rb") as file:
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
    table = read_text(msgspec.structs.replace(table_spec, separator="\t"), text.getvalue(), wanted)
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
