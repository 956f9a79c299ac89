"""A request for what to draw: which plots, of which variables, over what ranges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.by_value import held_text
from bayesdec_gui.display.charts.marks import Range
from bayesdec_gui.display.charts.scales import ScaleChoice
from bayesdec_gui.display.charts.style import FigureStyle
from bayesdec_gui.display.formats import abbreviate, entered_text
from bayesdec_gui.model.likelihoods.covariates import ScoreAndCovariates
from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.model.scenario import Scenario, covariates_in_losses, feature_of, variables
from bayesdec_gui.rules.by_value import groups_shown
from bayesdec_gui.rules.slices import Slicer
from bayesdec_gui.util.words import join_words


@dataclass(frozen=True)
class Figure:
    """Names the plots to draw and their variables. A missing or unsuitable variable or subject gets a default."""

    plots: tuple[str, ...]
    x: str | None = None
    y: str | None = None
    subject: str | None = None
    """The class, action or parameter to show, for a plot that offers a choice."""
    hold: bool = True
    """Whether the other variables are held at the observation, rather than marginalised."""
    ranges: Mapping[str, Range] = field(default_factory=dict)
    """The range to show for each variable, by name. One that is left out gets its default range."""
    scale: ScaleChoice = "auto"
    """Whether axes are logarithmic. By default they are where values would otherwise crowd at one end."""
    style: FigureStyle = field(default_factory=FigureStyle)
    detail: int = 400
    """How many grid points a plot of two variables has along x."""
    shows_rows: bool = True
    """Whether rows of the scenario's data are drawn as points."""
    section: int | None = None
    """The position of the scenario's section that the plots belong to, if they belong to one."""

    def slicer(self, analysis: Analysis, shown: Sequence[str]) -> Slicer:
        """Return the rule as a function of the `shown` variables, with the others held or marginalised."""
        return analysis.rule.showing(shown, _observation_of(analysis.scenario) if self.hold else {})


def choice_or_first(wanted: str | None, names: Sequence[str]) -> str:
    """Return `wanted` if it is one of `names`, and otherwise the first of them."""
    return wanted if wanted is not None and wanted in names else names[0]


def _observation_of(scenario: Scenario) -> dict[str, Value]:
    """Return the observed values, and the one at which the losses are drawn for any covariate that they use."""
    return {name: scenario.per_case[name] for name in covariates_in_losses(scenario)} | dict(scenario.observation)


def _counts_as_gap(scenario: Scenario, name: str) -> bool:
    feature = feature_of(scenario, name)
    return isinstance(feature, ScoreAndCovariates) and feature.effects[feature.names.index(name)].missing is not None


def other_variables_caption(analysis: Analysis, slicer: Slicer, shown: Sequence[str]) -> list[str]:
    """Return caption sentences that say which group is shown, and what is done with each variable not on an axis."""
    on_axes = analysis.rule.model.variables_on_axes(shown)
    others = [each.name for each in variables(analysis.scenario) if each.name not in on_axes]
    held, observation = slicer.held, _observation_of(analysis.scenario)
    observed = [name for name in others if name in held and observation.get(name) == held[name]]
    at_mean = [name for name in others if name in held and observation.get(name) != held[name]]
    as_gaps = [name for name in others if name not in held and _counts_as_gap(analysis.scenario, name)]
    marginalised = [name for name in others if name not in held and name not in as_gaps]

    def with_value(name: str) -> str:
        return f"{name} = {entered_text(held[name])}" if name in held else name

    groups = {
        "Drawn for cases with": observed,
        "The logistic model needs every input, so these are held at the mean:": at_mean,
        "Not observed, and so averaged over:": marginalised,
        "Not observed, and so counted as missing:": as_gaps,
    }
    caption = [
        f"{opening} {join_words(abbreviate(names, text=with_value))}." for opening, names in groups.items() if names
    ]
    own = {name: group for name, group in groups_shown(analysis.rule).items() if name not in (*observed, *on_axes)}
    return [f"The regions are for {held_text(own)}.", *caption] if own else caption
