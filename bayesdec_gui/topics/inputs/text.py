"""Presents the scenario's input tables (priors, likelihoods and losses) for reports and workbooks."""

from collections.abc import Sequence

from bayesdec_gui.analysis.inputs import input_sheets
from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading
from bayesdec_gui.display.formats import cell_text
from bayesdec_gui.editing.sheets.decision import LossSheet, RejectSheet
from bayesdec_gui.editing.sheets.sheet import Content, Sheet
from bayesdec_gui.model.rule_options import ConfidenceRule
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import terms


def sheet_cells(sheet: Sheet) -> list[list[Content]]:
    """Return a table's cells row by row, with the column names on top and the row names at the left."""
    rows = [[header.text.strip(), *row] for header, row in zip(sheet.rows, sheet.contents, strict=True)]
    return [["", *(header.text for header in sheet.columns)], *rows]


def titled_sheets(scenario: Scenario) -> list[tuple[str, Sheet]]:
    """Return each of the scenario's input tables, with its title."""
    reject = "Reject when not confident" if isinstance(scenario.reject, ConfidenceRule) else "Reject at a cost"
    titles = {"priors": "Priors", "loss": f"{terms(scenario).payoff.capitalize()} of each action", "reject": reject}
    titles |= {"names": "Names in the formulas", "limits": "Limits"}
    return [
        (titles.get(table) or f"Likelihood of {scenario.features[position].label}", make())
        for (table, position), make in input_sheets(scenario)
    ]


def input_blocks(scenario: Scenario) -> list[Block]:
    """Return a heading and a table for each of the scenario's input tables."""
    blocks: list[Block] = []
    for title, sheet in titled_sheets(scenario):
        rows: list[Sequence[str | ColouredName]] = []
        for r, (header, row) in enumerate(zip(sheet.rows, sheet.contents, strict=True)):
            name = header.text.strip() if header.colour_id is None else ColouredName(header.text, header.colour_id)
            cells = [f"{sheet.prefix(r, c)} {cell_text(sheet, r, c)}".strip() for c in range(len(row))]
            rows.append((name, *cells))
        corner = "True class" if isinstance(sheet, LossSheet) else ""
        names = [corner, *(each.text for each in sheet.columns)]
        blocks += [Heading(title), Grid(rows, () if isinstance(sheet, RejectSheet) else names)]
    return blocks
