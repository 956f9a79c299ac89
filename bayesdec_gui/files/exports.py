"""The list of export formats, and the two that hold numbers."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from bayesdec_gui.charts.catalogue import charts
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.checks import ScenarioError
from bayesdec_gui.core.later import Later
from bayesdec_gui.files.atomic import StrPath
from bayesdec_gui.files.curves import curves, curves_csv
from bayesdec_gui.files.encoding import json_text, results_csv
from bayesdec_gui.files.learning import learning_results
from bayesdec_gui.files.results import results
from bayesdec_gui.words.answer import overall_blocks
from bayesdec_gui.words.appraisal import appraisal_blocks

PICTURES = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF document"}
NUMBERS = {"csv": "CSV table", "json": "JSON data"}


def format_of(path: StrPath) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in PICTURES | NUMBERS:
        raise ScenarioError(f"cannot export to {path}: end the name in .{', .'.join(PICTURES | NUMBERS)}")
    return kind


def numbers(analysis: Analysis, figure: Figure | None, kind: str) -> bytes:
    """The figure's curves, or without a figure the results."""
    if figure is None:
        return results_csv(results(analysis)) if kind == "csv" else json_text(results(analysis)).encode()
    shown = charts(analysis, figure)
    return curves_csv(shown) if kind == "csv" else json_text(curves(shown)).encode()


def not_ready(analysis: Analysis, figure: Figure | None) -> Later[Any] | None:
    """A slow result that the figure, or without one the results, would have to wait for."""
    wishes: list[Later[Any]] = []
    probe = Analysis(analysis.scenario, analysis, wishes.append)
    if figure is None:
        overall_blocks(probe)
        appraisal_blocks(probe)
        learning_results(probe)
    else:
        charts(probe, replace(figure, detail=8))
    return next(iter(wishes), None)
