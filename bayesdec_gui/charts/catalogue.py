"""The list of plots, and the stacks of them that the window offers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bayesdec_gui.charts import along
from bayesdec_gui.charts.frequencies import frequencies
from bayesdec_gui.charts.marks import Chart, Range
from bayesdec_gui.charts.stage import Stage
from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.checks import ScenarioError
from bayesdec_gui.core.line import Line, Outcomes


def _has_rule(rule: Line | Outcomes | None) -> bool:
    return rule is not None


def _is_table(rule: Line | Outcomes | None) -> bool:
    return isinstance(rule, Outcomes) and rule.feature.exhaustive


@dataclass(frozen=True)
class Plot:
    label: str
    build: Callable[[Stage], Chart]
    applies: Callable[[Line | Outcomes | None], bool] = _has_rule


PLOTS = {
    "joint": Plot("Likelihood × prior", along.joint),
    "likelihood": Plot("Likelihoods and evidence", along.likelihood),
    "weighted": Plot("Loss-weighted densities", along.weighted),
    "posterior": Plot("Posterior", along.posterior),
    "risk": Plot("Risk of each action", along.risk),
    "discriminant-risk": Plot("Discriminant function −R(α|x)", along.discriminant_risk),
    "discriminant-posterior": Plot("Discriminant function P(C|x)", along.discriminant_posterior),
    "discriminant-joint": Plot("Discriminant function p(x|C) P(C)", along.discriminant_joint),
    "frequencies": Plot("Natural frequencies", frequencies, _is_table),
}

STACKS = {
    "Likelihood × prior": ("joint", "posterior", "risk"),
    "Likelihoods and evidence": ("likelihood", "posterior", "risk"),
    "Loss-weighted densities": ("weighted", "posterior", "risk"),
    "Discriminant functions": ("discriminant-risk", "discriminant-posterior", "discriminant-joint"),
    "Natural frequencies": ("frequencies",),
}
FIGURE = "figure"
"""The name of the first stack that applies."""


@dataclass(frozen=True)
class Figure:
    """Which plots to stack, and over what range; by default, one that suits the scenario."""

    plots: tuple[str, ...]
    x_range: Range | None = None


def plots_for(analysis: Analysis) -> list[str]:
    return [name for name, plot in PLOTS.items() if plot.applies(analysis.rule)]


def stacks_for(analysis: Analysis) -> dict[str, tuple[str, ...]]:
    offered = set(plots_for(analysis))
    return {label: names for label, names in STACKS.items() if offered.issuperset(names)}


def figure_named(analysis: Analysis, names: Sequence[str]) -> Figure:
    offered: dict[str, tuple[str, ...]] = {name: (name,) for name in plots_for(analysis)}
    if not offered:
        raise ScenarioError("this scenario has nothing to plot")
    offered = {FIGURE: next(iter(stacks_for(analysis).values())), **offered}
    for name in names:
        if name not in offered:
            raise ScenarioError(f"this scenario has no plot “{name}”; choose from {', '.join(offered)}")
    return Figure(tuple(dict.fromkeys(plot for name in names for plot in offered[name])))


def charts(analysis: Analysis, figure: Figure) -> dict[str, Chart]:
    if analysis.rule is None:
        return {}
    stage = Stage(analysis, analysis.rule, figure.x_range)
    return {name: PLOTS[name].build(stage) for name in figure.plots}
