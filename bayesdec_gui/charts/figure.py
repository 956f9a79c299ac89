"""What to draw: which plots, of which variables, over what ranges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bayesdec_gui.charts.marks import Range
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.slices import Slicer
from bayesdec_gui.core.model.scenario import variables
from bayesdec_gui.text.formats import entered, listed


@dataclass(frozen=True)
class Figure:
    """A name that is missing, or does not suit a plot, gives way to the first that does."""

    plots: tuple[str, ...]
    x: str | None = None
    y: str | None = None
    subject: str | None = None
    """The class or action of a heat map."""
    hold: bool = True
    """Whether the other variables are held at the observation, rather than marginalised."""
    ranges: Mapping[str, Range] = field(default_factory=dict)
    detail: int = 400
    """Grid cells across the plane."""

    def slicer(self, analysis: Analysis, shown: Sequence[str]) -> Slicer:
        return analysis.rule.showing(shown, analysis.scenario.observation if self.hold else {})


def first_fitting(wanted: str | None, names: Sequence[str]) -> str:
    return wanted if wanted is not None and wanted in names else names[0]


def about_the_others(analysis: Analysis, slicer: Slicer, shown: Sequence[str]) -> list[str]:
    on_axes = analysis.rule.model.variables_on_axes(shown)
    others = [each.name for each in variables(analysis.scenario) if each.name not in on_axes]
    texts = {name: f"{name} = {entered(slicer.held[name])}" for name in others if name in slicer.held}
    held = [text for name, text in texts.items() if analysis.scenario.observation.get(name) == slicer.held[name]]
    fixed = [text for text in texts.values() if text not in held]
    rest = [name for name in others if name not in slicer.held]
    return [
        f"{opening} {listed(items if len(items) < 8 else [*items[:6], f'{len(items) - 6} more'])}."
        for opening, items in (
            ("Priors and likelihoods are conditional on what is held at the observation:", held),
            ("The logistic model needs every input, so these are held at the mean:", fixed),
            ("Marginalised:", rest),
        )
        if items
    ]
