"""The catalogue's entry for one kind of plot."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure, choice_or_first
from bayesdec_gui.display.charts.marks import Chart
from bayesdec_gui.display.charts.standalone import empty_chart, pending_chart
from bayesdec_gui.display.cures import without_options
from bayesdec_gui.display.formats import as_sentence
from bayesdec_gui.model.scenario import Scenario, model_of
from bayesdec_gui.util.deferred import Pending, Unavailable

Names = Callable[[Scenario], Sequence[str]]
Subjects = Callable[[Analysis], Sequence[str]]


def axis_names(scenario: Scenario) -> Sequence[str]:
    """Return the name of each variable that can go on an axis."""
    return model_of(scenario).axis_names


@dataclass(frozen=True)
class Plot:
    """Describes one kind of plot: how to build its chart, what can go on its axes, and when it applies."""

    label: str
    build: Callable[..., Chart]
    """Makes the chart, from arguments that depend on `axes`.

    It takes the Analysis and the Figure for no axes, an `AxisChartBuilder` for one, and a `PlaneChartBuilder` for two.
    """
    axes: int = 1
    """How many of the scenario's variables are on its axes: 0, 1 or 2."""
    candidates: Names = axis_names
    """Lists the variables that can be on an axis."""
    subjects: Subjects = lambda _: ()
    """Lists the classes, actions or parameters that the plot can be about, if it offers a choice."""
    height: int = 42
    """Its height on paper, in millimetres."""
    needs: Callable[[Analysis], object] = lambda _: True
    """Returns something true if the analysis has what the plot requires, such as data."""
    paired: bool = False
    """Whether it stands beside another such plot rather than above it."""
    inputs: int = 0
    """How many of the scenario's inputs it sweeps. The figure's x and y name them."""
    stand_in: Mapping[str, Any] = field(default_factory=dict)
    """Fields to set on the empty chart that stands in for it, so that the layout holds still when it arrives."""

    def chart(self, *arguments: object) -> Chart:
        """Build the chart, or an empty one that says why a result that it needs is not there."""
        try:
            return self.build(*arguments)
        except Pending as pending:
            empty = pending_chart(self.label, pending)
        except Unavailable as error:
            empty = empty_chart(self.label, as_sentence(without_options(error.reason)))
        return replace(empty, **{"paired": self.paired, **self.stand_in})

    def applies(self, analysis: Analysis) -> bool:
        """Return whether the plot can be drawn for this analysis."""
        return len(self.candidates(analysis.scenario)) >= self.axes and bool(self.needs(analysis))

    def shown(self, scenario: Scenario, figure: Figure) -> tuple[str, ...]:
        """Return the variable on each axis: the figure's choice if it is a candidate, or else the first unused one."""
        names: list[str] = []
        for wanted in (figure.x, figure.y)[: self.axes]:
            names.append(choice_or_first(wanted, [name for name in self.candidates(scenario) if name not in names]))
        return tuple(names)
