"""What the catalogue knows of a plot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bayesdec_gui.charts.figure import Figure, first_fitting
from bayesdec_gui.charts.marks import Chart
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.model.scenario import Scenario, model_of

Names = Callable[[Scenario], Sequence[str]]
Subjects = Callable[[Analysis], Sequence[str]]


def every_axis(scenario: Scenario) -> list[str]:
    return [each.name for each in model_of(scenario).axes]


@dataclass(frozen=True)
class Plot:
    label: str
    build: Callable[..., Chart]
    """Takes a Stage for one axis, a PlaneStage for two, and for none the Analysis and the Figure."""
    axes: int = 1
    candidates: Names = every_axis
    """The variables that can be on an axis."""
    subjects: Subjects = lambda _: ()
    """The classes, actions or parameters that the plot can be about, if it offers a choice."""
    height: int = 42
    """On paper, in millimetres."""
    needs: Callable[[Analysis], object] = lambda _: True
    paired: bool = False
    inputs: int = 0
    """How many of the scenario's inputs it sweeps. The figure's x and y name them."""

    def applies(self, analysis: Analysis) -> bool:
        return len(self.candidates(analysis.scenario)) >= self.axes and bool(self.needs(analysis))

    def shown(self, scenario: Scenario, figure: Figure) -> tuple[str, ...]:
        names: list[str] = []
        for wanted in (figure.x, figure.y)[: self.axes]:
            names.append(first_fitting(wanted, [name for name in self.candidates(scenario) if name not in names]))
        return tuple(names)
