"""Exports the inputs and every table of results as one Excel workbook. Numbers stay numbers, and text stays text."""

import io
from collections.abc import Iterator, Sequence

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.sections import results
from bayesdec_gui.topics.inputs.text import sheet_cells, titled_sheets
from bayesdec_gui.util.encoding import Json, leaves

_WIDEST_COLUMN_PIXELS = 420  # about 60 characters
_INFINITE_ENDS = {"from": "−∞", "to": "∞"}
"""What None stands for under the keys of a region's ends."""


def _heading(keys: Sequence[str]) -> str:
    """Join a path of JSON keys into a heading. Later keys keep their underscores, as they may be the user's names."""
    return ": ".join([keys[0].replace("_", " "), *keys[1:]]) if keys else ""


def _table(content: Json | list[Json]) -> list[list[object]]:
    """Lay out JSON as a header and rows: a row for each value of an object, or for each object of a list."""
    if isinstance(content, dict):
        return [["quantity", "value"], *([_heading(keys), value] for keys, value in leaves(content))]
    rows = [dict(leaves(entry)) for entry in content]
    columns = dict.fromkeys(
        keys for row in rows for keys, value in row.items() if value is not None or keys[0] in _INFINITE_ENDS
    )
    cells = [[_INFINITE_ENDS.get(keys[0]) if row.get(keys) is None else row[keys] for keys in columns] for row in rows]
    return [list(map(_heading, columns)), *cells]


def _worksheets(analysis: Analysis) -> Iterator[tuple[str, Sequence[Sequence[object]]]]:
    """Yield the title and the rows of each worksheet: the inputs, and then each section of the results."""
    inputs: list[Sequence[object]] = [[analysis.scenario.title or "Inputs"], ["Results are in terms of loss."]]
    for title, sheet in titled_sheets(analysis.scenario):
        header, *rows = sheet_cells(sheet)
        for r, row in enumerate(rows):
            names = [sheet.prefix(r, c) for c in range(len(sheet.columns))]
            if any(names):
                row.append(f"({', '.join(filter(None, names))})")
        inputs += [[], [title, *header[1:]], *rows]
    yield "inputs", inputs
    for key, content in results(analysis, what_if=True).items():
        # A class × action matrix gets a worksheet of its own. The counts under "data" are by class only.
        matrices = {}
        if isinstance(content, dict) and key != "data":
            matrices = {name: content.pop(name) for name in ("confusion", "counts") if name in content}
        if isinstance(content, dict | list) and content:
            yield key.replace("_", " "), _table(content)
        for name, matrix in matrices.items():
            rows = [[true_class, *row.values()] for true_class, row in matrix.items()]
            yield name, [["true class", *analysis.policy.actions], *rows]


def workbook(analysis: Analysis) -> bytes:
    """Return the content of an .xlsx file with the inputs and the results, including those of What if."""
    import xlsxwriter  # only an export needs it

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        bold = book.add_format({"bold": True})
        for title, rows in _worksheets(analysis):
            sheet = book.add_worksheet(title.capitalize())
            for r, row in enumerate(rows):
                is_header = r == 0 or not rows[r - 1]  # an empty row comes before each further table
                style = bold if is_header else None
                for c, cell in enumerate(row):
                    # write() would take "=…" and "{=…}" for formulas, and addresses for links.
                    write = sheet.write_string if isinstance(cell, str) else sheet.write
                    write(r, c, cell, style)
            sheet.freeze_panes(1, 0)
            sheet.autofit(_WIDEST_COLUMN_PIXELS)
    return content.getvalue()
