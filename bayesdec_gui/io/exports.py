"""Results and curves as CSV, JSON or a workbook."""

from collections.abc import Callable
from dataclasses import replace

from bayesdec_gui.charts.catalogue import charts
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.io.curves import curves, curves_csv
from bayesdec_gui.io.encoding import json_text, results_csv
from bayesdec_gui.io.sections import results
from bayesdec_gui.io.workbook import workbook


def numbers(analysis: Analysis, figure: Figure | None, kind: str) -> bytes:
    """The figure's curves, or without a figure the results."""
    if kind == "xlsx":
        return workbook(analysis)
    if figure is None:
        return results_csv(results(analysis)) if kind == "csv" else json_text(results(analysis)).encode()
    shown = charts(analysis, figure)
    return curves_csv(shown) if kind == "csv" else json_text(curves(shown)).encode()


def everything_in(figure: Figure | None, kind: str = "") -> Callable[[Analysis], object]:
    """Something that asks for each result of the figure, or without one of the results."""

    def ask(analysis: Analysis) -> object:
        if figure is not None:
            return charts(analysis, replace(figure, detail=8))
        return results(analysis, what_if=kind == "xlsx")

    return ask
