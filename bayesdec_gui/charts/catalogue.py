"""The list of plots, and the stacks of them that the window offers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bayesdec_gui.charts import along, plane
from bayesdec_gui.charts.belief import belief
from bayesdec_gui.charts.figure import Figure, about_the_others, first_fitting
from bayesdec_gui.charts.frequencies import frequencies
from bayesdec_gui.charts.marks import Chart
from bayesdec_gui.charts.stage import Stage
from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.checks import ScenarioError
from bayesdec_gui.core.scenario import Scenario, feature_of, variables

Names = Callable[[Scenario], Sequence[str]]


def _every(scenario: Scenario) -> list[str]:
    return [each.name for each in variables(scenario)]


def _numbers(scenario: Scenario) -> list[str]:
    return [each.name for each in variables(scenario) if not each.outcomes]


def _tables(scenario: Scenario) -> list[str]:
    return [each.name for each in variables(scenario) if each.outcomes and feature_of(scenario, each.name).exhaustive]


def _classes(scenario: Scenario) -> Sequence[str]:
    return scenario.classes


def _actions(scenario: Scenario) -> Sequence[str]:
    return scenario.actions


@dataclass(frozen=True)
class Plot:
    label: str
    build: Callable[[Any], Chart]
    """Takes the Analysis, a Stage or a PlaneStage, as the plot has no, one or two axes."""
    axes: int = 1
    candidates: Names = _every
    """The variables that can be on an axis."""
    subjects: Names = lambda _: ()
    height: int = 42
    """On paper, in millimetres."""

    def applies(self, scenario: Scenario) -> bool:
        count = len(self.candidates(scenario))
        return count >= self.axes if self.axes else count != 1

    def shown(self, scenario: Scenario, figure: Figure) -> tuple[str, ...]:
        names: list[str] = []
        for wanted in (figure.x, figure.y)[: self.axes]:
            names.append(first_fitting(wanted, [name for name in self.candidates(scenario) if name not in names]))
        return tuple(names)


def _flat(label: str, build: Callable[[plane.PlaneStage], Chart], subjects: Names = lambda _: ()) -> Plot:
    return Plot(f"Plane: {label}", build, 2, _numbers, subjects, height=105)


PLOTS = {
    "plane": _flat("decision regions", plane.regions),
    "plane-posterior": _flat("posterior", plane.posterior, _classes),
    "plane-risk": _flat("least risk", plane.least_risk),
    "plane-discriminant-risk": _flat("discriminant −R(α|x)", plane.discriminant_risk, _actions),
    "plane-discriminant-posterior": _flat("discriminant P(C|x)", plane.discriminant_posterior, _classes),
    "plane-discriminant-joint": _flat("discriminant p(x|C) P(C)", plane.discriminant_joint, _classes),
    "belief": Plot("Belief after each observation", belief, axes=0, height=60),
    "joint": Plot("Likelihood × prior", along.joint),
    "likelihood": Plot("Likelihoods and evidence", along.likelihood),
    "weighted": Plot("Loss-weighted densities", along.weighted),
    "posterior": Plot("Posterior", along.posterior),
    "risk": Plot("Risk of each action", along.risk),
    "discriminant-risk": Plot("Discriminant function −R(α|x)", along.discriminant_risk),
    "discriminant-posterior": Plot("Discriminant function P(C|x)", along.discriminant_posterior),
    "discriminant-joint": Plot("Discriminant function p(x|C) P(C)", along.discriminant_joint),
    "frequencies": Plot("Natural frequencies", frequencies, candidates=_tables, height=72),
}

STACKS = {
    **{plot.label: (name,) for name, plot in PLOTS.items() if plot.axes != 1},
    **{PLOTS[top].label: (top, "posterior", "risk") for top in ("joint", "likelihood", "weighted")},
    "Discriminant functions": ("discriminant-risk", "discriminant-posterior", "discriminant-joint"),
    "Natural frequencies": ("frequencies",),
}
FIGURE = "figure"
"""The name of the first stack that applies."""


def plots_for(scenario: Scenario) -> list[str]:
    return [name for name, plot in PLOTS.items() if plot.applies(scenario)]


def stacks_for(scenario: Scenario) -> dict[str, tuple[str, ...]]:
    offered = set(plots_for(scenario))
    return {label: names for label, names in STACKS.items() if offered.issuperset(names)}


def checked(scenario: Scenario, asked: Figure) -> Figure:
    """The figure with its default stack spelled out, refusing any name that would be passed over."""
    offered = {FIGURE: next(iter(stacks_for(scenario).values())), **{name: (name,) for name in plots_for(scenario)}}
    for name in asked.plots:
        _check_among(name, list(offered), "plot")
    figure = replace(asked, plots=tuple(dict.fromkeys(plot for name in asked.plots for plot in offered[name])))
    plots = [PLOTS[name] for name in figure.plots]
    for axis, wanted in enumerate((figure.x, figure.y)):
        fitting = [each for plot in plots if plot.axes > axis for each in plot.candidates(scenario)]
        _check_among(wanted, [each for each in fitting if axis == 0 or each != figure.x], f"{'xy'[axis]} axis")
    _check_among(figure.subject, [each for plot in plots for each in plot.subjects(scenario)], "subject")
    if figure.x is None and figure.y is not None:
        return replace(figure, x=next(name for name in _numbers(scenario) if name != figure.y))
    return figure


def _check_among(name: str | None, choices: Sequence[str], what: str) -> None:
    if name is not None and name not in choices:
        cure = f"choose from {', '.join(dict.fromkeys(choices))}" if choices else "this plot has none to choose"
        raise ScenarioError(f"“{name}” cannot be the {what} here; {cure}")


def charts(analysis: Analysis, figure: Figure) -> dict[str, Chart]:
    axes = {name: PLOTS[name].shown(analysis.scenario, figure) for name in figure.plots}
    made: dict[str, Chart] = {}
    for shown in dict.fromkeys(axes.values()):
        names = [name for name in figure.plots if axes[name] == shown]
        if len(shown) == 1:
            slicer = figure.slicer(analysis, shown)
            stage = Stage(analysis, analysis.rule or slicer.along(*shown), figure.ranges.get(shown[0]))
            made |= {name: PLOTS[name].build(stage) for name in names}
            last = made[names[-1]]
            made[names[-1]] = replace(last, caption=[*last.caption, *about_the_others(analysis, slicer, shown)])
        else:
            setting = plane.PlaneStage(analysis, figure, shown) if shown else analysis
            made |= {name: PLOTS[name].build(setting) for name in names}
    return {name: made[name] for name in figure.plots}
