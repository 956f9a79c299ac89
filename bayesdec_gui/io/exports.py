"""The lists of export formats, and those that hold numbers."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from bayesdec_gui.charts.catalogue import charts
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.io.atomic import StrPath
from bayesdec_gui.io.curves import curves, curves_csv
from bayesdec_gui.io.encoding import json_text, results_csv
from bayesdec_gui.io.results.decision import results
from bayesdec_gui.io.results.learning import learning_results
from bayesdec_gui.io.results.what_if import information_results, what_if_results
from bayesdec_gui.io.workbook import workbook
from bayesdec_gui.text.answer import overall_blocks
from bayesdec_gui.text.evaluation import evaluation_blocks

PICTURES = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF document"}
NUMBERS = {"csv": "CSV table", "json": "JSON data"}
RESULTS = {"xlsx": "Excel workbook", **NUMBERS}
REPORTS = {"pdf": "PDF document", "html": "Web page"}
RULES = {"py": "Python function", "sql": "SQL expression", "json": "JSON data"}


def format_of(path: StrPath, kinds: Collection[str]) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in kinds:
        raise ScenarioError(f"cannot export to {path}: end the name in .{', .'.join(kinds)}")
    return kind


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
        overall_blocks(analysis)
        evaluation_blocks(analysis)
        return information_results(analysis), what_if_results(analysis, kind == "xlsx"), learning_results(analysis)

    return ask
