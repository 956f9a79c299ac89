"""The choices that fit a figure to a slide or a journal, and what they change in its charts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from bayesdec_gui.display.charts.marks import Chart, Curve, IntervalBand, Mark, Range
from bayesdec_gui.display.charts.scales import Scale
from bayesdec_gui.model.formulas import typed_number
from bayesdec_gui.util.checks import REAL, Domain, ScenarioError

USUAL_TEXT_SIZE = 8.25  # points, which is 11 pixels at 96 dpi
TEXT_SIZE = Domain("from 5 to 48 points", 5, 48)


@dataclass(frozen=True)
class FigureStyle:
    """Holds how an exported figure looks. A text or a range that is None stays as the plot has it."""

    text_size: float = USUAL_TEXT_SIZE
    """In points. Lines and markers grow with the text."""
    title: str | None = None
    """It replaces the first plot's title. An empty one removes every plot's title and caption."""
    x_label: str | None = None
    y_label: str | None = None
    x_range: Range | None = None
    y_range: Range | None = None
    legend: bool = True
    greyscale: bool = False
    bands: bool = True
    auc_in_legend: bool = False
    names: Mapping[str, str] = field(default_factory=dict)
    """New names for curves, by their own. A curve whose new name is empty is left out."""

    def __post_init__(self) -> None:
        TEXT_SIZE.check(self.text_size, "the text size")
        for axis, ends in (("x", self.x_range), ("y", self.y_range)):
            for end in ends or ():
                REAL.check(end, f"an end of the {axis} range")
            if ends is not None and not ends[1] - ends[0] > 1e-12 * max(map(abs, ends)):
                raise ScenarioError(f"the {axis} range must run from a lower number to a higher one")

    @property
    def magnification(self) -> float:
        """The factor by which text and lines are larger than usual."""
        return self.text_size / USUAL_TEXT_SIZE

    def applied_to(self, charts: Sequence[Chart]) -> list[Chart]:
        """Return the charts in this style.

        The choices for x apply to each chart that has the first one's x, and those for y to the first alone, since the
        others show other quantities. Raises ScenarioError if a curve to rename is in none of them.
        """
        known, styled = curve_names(charts), []
        if unknown := [name for name in self.names if name not in known]:
            listed = ", ".join(f"“{name}”" for name in known) or "none"
            raise ScenarioError(f"no curve is called “{unknown[0]}” (rename=); the figure has {listed}")
        for chart in charts:
            shares_x, is_first = chart.x_label == charts[0].x_label, chart is charts[0]
            marks = [self._named(each) for each in chart.marks if self._keeps(each)]
            chart = replace(chart, marks=marks, has_legend=self.legend and chart.has_legend)
            if self.title == "":
                chart = replace(chart, title="", caption=())
            elif self.title is not None and is_first:
                chart = replace(chart, title=self.title)
            if shares_x and self.x_label is not None:
                chart = replace(chart, x_label=self.x_label)
            if is_first and self.y_label is not None:
                chart = replace(chart, y_label=self.y_label)
            if shares_x and self.x_range is not None:
                chart = replace(chart, x_range=self.x_range, x_scale=_showing(chart.x_scale, self.x_range))
            if is_first and self.y_range is not None:
                chart = replace(chart, y_range=self.y_range, y_scale=_showing(chart.y_scale, self.y_range))
            styled.append(chart)
        return styled

    def _keeps(self, mark: Mark) -> bool:
        return (self.bands or not is_band(mark)) and self.names.get(mark.key) != ""

    def _named(self, mark: Mark) -> Mark:
        if self.auc_in_legend and isinstance(mark, Curve):
            mark = replace(mark, shows_auc=True)
        return replace(mark, key=self.names[mark.key]) if mark.key in self.names else mark


def is_band(mark: Mark) -> bool:
    """Return whether a mark only shades how uncertain another is."""
    return mark.is_band or isinstance(mark, IntervalBand)


def curve_names(charts: Sequence[Chart]) -> list[str]:
    """Return the distinct names of the curves in the charts' legends."""
    curves = (mark for chart in charts for mark in chart.marks if isinstance(mark, Curve))
    return list(dict.fromkeys(each.key for each in curves if each.key and not each.is_band))


def _showing(scale: Scale, ends: Range) -> Scale:
    return scale if scale.can_show(ends) else Scale.LINEAR


def parse_range(text: str, decimal_comma: bool = False) -> Range | None:
    """Read a range such as "0 to 10" or "0:10", or return None for an empty text."""
    if not text.strip():
        return None
    ends = text.replace(" to ", ":").split(":")
    if len(ends) != 2:
        raise ScenarioError(f"“{text}” is not a range; type it like 0 to 10, or 0:10")
    return typed_number(ends[0], decimal_comma), typed_number(ends[1], decimal_comma)
