"""Checking the plots and axes that a user names, as on the command line."""

from collections.abc import Sequence
from dataclasses import replace

from bayesdec_gui.charts.catalogue import FIGURE, PLOTS, plane_variables, plots_for, stacks_for
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.what_if.inputs import scenario_inputs


def checked(analysis: Analysis, asked: Figure) -> Figure:
    """The figure with its default stack spelled out, refusing any name that would be passed over."""
    scenario = analysis.scenario
    offered = {FIGURE: next(iter(stacks_for(analysis).values())), **{name: (name,) for name in plots_for(analysis)}}
    for name in asked.plots:
        if name in PLOTS and name not in offered and analysis.data_problem is not None:
            raise ScenarioError(f"the plot “{name}” needs the data: {analysis.data_problem.reason}")
        _check_among(name, list(offered), "plot")
    figure = replace(asked, plots=tuple(dict.fromkeys(plot for name in asked.plots for plot in offered[name])))
    plots = [PLOTS[name] for name in figure.plots]
    for axis, wanted in enumerate((figure.x, figure.y)):
        fitting = [each for plot in plots if plot.axes > axis for each in plot.candidates(scenario)]
        fitting += list(scenario_inputs(analysis)) if any(plot.inputs > axis for plot in plots) else []
        _check_among(wanted, [each for each in fitting if axis == 0 or each != figure.x], f"{'xy'[axis]} axis")
    _check_among(figure.subject, [each for plot in plots for each in plot.subjects(analysis)], "subject")
    if figure.x is None and figure.y in plane_variables(scenario):
        return replace(figure, x=next(name for name in plane_variables(scenario) if name != figure.y))
    return figure


def _check_among(name: str | None, choices: Sequence[str], what: str) -> None:
    if name is not None and name not in choices:
        cure = f"choose from {', '.join(dict.fromkeys(choices))}" if choices else "this plot has none to choose"
        raise ScenarioError(f"“{name}” cannot be the {what} here; {cure}")
