"""Checks the names of plots, axes and subjects that a user asks for, as on the command line."""

from collections.abc import Sequence
from dataclasses import replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.inputs import scenario_inputs
from bayesdec_gui.catalogue.plots import FIGURE, PLOTS, plane_variables, plots_for, stacks_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.util.checks import ScenarioError


def validate_figure(analysis: Analysis, requested: Figure) -> Figure:
    """Return the figure with the name "figure" replaced by the default plots, and x filled in if only y is given.

    Raise ScenarioError for any name that does not apply, which drawing would silently replace or fail on.
    """
    if not set(requested.plots) <= {FIGURE, *plots_for(analysis)}:  # they may be those of a saved section
        for position in range(len(analysis.sections)):
            if set(requested.plots) <= set(plots_for(section := analysis.of_section(position))):
                return replace(validate_figure(section, requested), section=position)
    scenario = analysis.scenario
    default_stack = next(iter(stacks_for(analysis).values()))
    offered = {FIGURE: default_stack, **{name: (name,) for name in plots_for(analysis)}}
    for name in requested.plots:
        if name in PLOTS and name not in offered and analysis.data_problem is not None:
            raise ScenarioError(f"the plot “{name}” needs the data: {analysis.data_problem.reason}")
        _check_among(name, list(offered), "plot")
    figure = replace(requested, plots=tuple(dict.fromkeys(plot for name in requested.plots for plot in offered[name])))
    plots = [PLOTS[name] for name in figure.plots]

    def choices_for(axis: int) -> list[str]:
        choices = [each for plot in plots if plot.axes > axis for each in plot.candidates(scenario)]
        if any(plot.inputs > axis for plot in plots):
            choices += scenario_inputs(analysis)
        return choices

    _check_among(figure.x, choices_for(0), "x axis")
    _check_among(figure.y, [each for each in choices_for(1) if each != figure.x], "y axis")
    _check_among(figure.subject, [each for plot in plots for each in plot.subjects(analysis)], "subject")
    if figure.x is None and figure.y in plane_variables(scenario):
        return replace(figure, x=next(name for name in plane_variables(scenario) if name != figure.y))
    return figure


def _check_among(name: str | None, choices: Sequence[str], role: str) -> None:
    if name is not None and name not in choices:
        advice = f"choose from {', '.join(dict.fromkeys(choices))}" if choices else "this plot has none to choose"
        raise ScenarioError(f"“{name}” cannot be the {role} here; {advice}")
