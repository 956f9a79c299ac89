"""The table of sensitivity and the like, for Evaluate and for backtests."""

import math
from collections.abc import Sequence

from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import number, percent
from bayesdec_gui.evaluation.curves import BinaryMetrics
from bayesdec_gui.evaluation.rule_metrics import OperatingPoint, Rates, RuleMetrics

Rows = list[Sequence[str | ColouredName]]

_RATE_NAMES = ("sensitivity", "specificity", "PPV", "NPV", "LR+", "LR−")


def rate_cells(rates: BinaryMetrics) -> list[str]:
    """Format the rates as percentages, and the two likelihood ratios as plain numbers."""
    cells = []
    for name, value in zip(_RATE_NAMES, rates, strict=True):
        if math.isnan(value):
            cells.append("undefined")
        elif name.startswith("LR"):
            cells.append(number(value, 3))
        else:
            cells.append(percent(value))
    return cells


def _error_cell(name: str, error: float) -> str:
    if not math.isfinite(error):
        return "unknown"
    return number(error, 1) if name.startswith("LR") else f"{number(100 * error, 1)}%"


def rate_rows(name: str | ColouredName, rates: Rates) -> Rows:
    """Return a row of rates, and under it the ends of their intervals, or how far sampling may have put them off."""
    rows: Rows = [(name, *rate_cells(rates.values))]
    if rates.intervals is not None:
        lows, highs = (rate_cells(BinaryMetrics(*ends)) for ends in zip(*rates.intervals, strict=True))
        rows += [("95% interval from", *lows), ("to", *highs)]
    if rates.errors is not None:
        rows.append(("sampling error ±", *map(_error_cell, _RATE_NAMES, rates.errors)))
    return rows


def point_name(point: OperatingPoint, actions: Sequence[str]) -> str:
    """Name a cut by the actions that count as a positive result."""
    return " or ".join(actions[a] for a in point.positive_actions)


def point_rows(metrics: RuleMetrics, points: Sequence[OperatingPoint], positive: int) -> Rows:
    """Return the rows of rates for each of a rule's cuts between two classes."""
    actions, rows = metrics.performance.losses.actions, Rows()
    for each in points:
        rows += rate_rows(point_name(each, actions), metrics.rates(positive, each.positive_actions))
    return rows


def class_rows(metrics: RuleMetrics, classes: Sequence[str]) -> Rows:
    """Return the rows of rates for each class against the rest."""
    return [row for k, rates in metrics.by_class().items() for row in rate_rows(ColouredName(classes[k], k), rates)]


def rate_table(title: str, rows: Rows, is_by_class: bool, has_intervals: bool) -> list[Block]:
    """Return rows of rates as a table under a title, or nothing if there are none."""
    if not rows:
        return []
    blocks: list[Block] = [Heading(title), Grid(rows, ("Class" if is_by_class else "Called positive", *_RATE_NAMES))]
    note = (
        "PPV and NPV are the shares of positive and of negative calls that are right. LR+ and LR− are the factors by "
        "which such a call multiplies the odds."
    )
    if has_intervals:
        note += " The intervals are by Wilson's method, and by Koopman's for the last four."
    return [*blocks, Paragraph(note, quiet=True)]
