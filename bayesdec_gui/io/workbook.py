"""The inputs and every table of results as one Excel workbook. Numbers stay numbers, and text stays text."""

import io
from collections.abc import Iterator, Sequence

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.io.encoding import Json, leaves
from bayesdec_gui.io.sections import results
from bayesdec_gui.text.inputs import sheet_cells, titled_sheets

_WIDEST = 60
_ENDS = {"from": "−∞", "to": "∞"}


def _titled(keys: Sequence[str]) -> str:
    """Only the first key is the product's own; later ones may be the user's names."""
    return ": ".join([keys[0].replace("_", " "), *keys[1:]]) if keys else ""


def _table(content: Json | list[Json]) -> list[list[object]]:
    if isinstance(content, dict):
        return [["quantity", "value"], *([_titled(keys), value] for keys, value in leaves(content))]
    rows = [dict(leaves(entry)) for entry in content]
    columns = dict.fromkeys(
        keys for row in rows for keys, value in row.items() if value is not None or keys[0] in _ENDS
    )
    cells = [[_ENDS.get(keys[0]) if row.get(keys) is None else row[keys] for keys in columns] for row in rows]
    return [list(map(_titled, columns)), *cells]


def _tables(analysis: Analysis) -> Iterator[tuple[str, Sequence[Sequence[object]]]]:
    inputs: list[Sequence[object]] = [[analysis.scenario.title or "Inputs"], ["Results are in terms of loss."]]
    for title, sheet in titled_sheets(analysis.scenario):
        header, *rows = sheet_cells(sheet)
        for r, row in enumerate(rows):
            names = [sheet.prefix(r, c) for c in range(len(sheet.columns))]
            row += [f"({', '.join(filter(None, names))})"] * any(names)
        inputs += [[], [title, *header[1:]], *rows]
    yield "inputs", inputs
    for key, content in results(analysis, what_if=True).items():
        matrices = [
            name for name in ("confusion", "counts") if key != "data" and name in content and isinstance(content, dict)
        ]
        found = {name: content.pop(name) for name in matrices}
        if isinstance(content, dict | list) and content:
            yield key.replace("_", " "), _table(content)
        for name, matrix in found.items():
            rows = [[true, *row.values()] for true, row in matrix.items()]
            yield name, [["true class", *analysis.policy.actions], *rows]


def workbook(analysis: Analysis) -> bytes:
    import xlsxwriter  # only an export needs it

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        bold = book.add_format({"bold": True})
        for title, rows in _tables(analysis):
            sheet = book.add_worksheet(title.capitalize())
            for r, row in enumerate(rows):
                style = bold if r == 0 or not rows[r - 1] else None
                for c, cell in enumerate(row):
                    # write() would take "=…" and "{=…}" for formulas, and addresses for links.
                    (sheet.write_string if isinstance(cell, str) else sheet.write)(r, c, cell, style)
            sheet.freeze_panes(1, 0)
            sheet.autofit(7 * _WIDEST)
    return content.getvalue()
