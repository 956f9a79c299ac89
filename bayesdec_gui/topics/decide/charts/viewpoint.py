"""Tracks the range of each variable that the window's plots show."""

from collections.abc import Sequence

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.axis_choice import default_range, scale_of
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Range
from bayesdec_gui.display.charts.scales import Scale
from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.model.scenario import variable
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.rule_1d import Rule1D

_WIDEST_ZOOM = 1e110


class Viewpoint:
    """Remembers the user's zoom on each variable, and an automatic range that ignores small edits to the scenario."""

    def __init__(self) -> None:
        self._zooms: dict[Variable, Range] = {}
        self._automatic_ranges: dict[Variable, Range] = {}
        self._shown_rules: dict[Variable, AxisRule] = {}
        self._scales: dict[Variable, Scale] = {}

    @property
    def zooms(self) -> dict[str, Range]:
        """The ranges that the user has zoomed to, by name, for the variables on show."""
        return {each.name: self._zooms[each] for each in self._shown_rules if each in self._zooms}

    def reset(self) -> None:
        """Forget the zooms and the automatic ranges."""
        self._zooms, self._automatic_ranges = {}, {}

    def ranges(self, analysis: Analysis, figure: Figure, names: Sequence[str], frozen: bool) -> dict[str, Range]:
        """Update and return the range to show for each named variable. A zoom overrides the automatic range.

        While `frozen`, nothing is updated, so that what is being dragged stays under the pointer.
        """
        if not frozen:
            slicer = figure.slicer(analysis, names)
            self._shown_rules = {
                variable(analysis.scenario, name): analysis.axis or slicer.along(name) for name in names
            }
            choice = figure.scale if len(names) == 1 else "linear"
            scales = {each: scale_of(rule, choice) for each, rule in self._shown_rules.items()}
            kept = {
                each: ends for each, ends in self._automatic_ranges.items() if self._scales[each] is scales.get(each)
            }
            self._automatic_ranges = {
                each: _keep_if_close(kept.get(each), default_range(analysis, rule, scales[each]), scales[each])
                for each, rule in self._shown_rules.items()
            }
            self._scales = scales
        return {each.name: automatic for each, automatic in self._automatic_ranges.items()} | self.zooms

    def zoom_to(self, ranges: Sequence[Range]) -> None:
        """Record a zoom, given a range for each variable on show.

        A range of outcomes is moved and clipped to lie within them. A range of numbers is ignored if it is absurdly
        wide, too narrow for floats to resolve or, for counts, no more than two wide.
        """
        for (each, rule), (low, high) in zip(self._shown_rules.items(), ranges, strict=False):
            if isinstance(rule, Rule1D):
                narrowest = max(2.0 if rule.is_discrete else 0.0, 1e-12 * max(abs(low), abs(high), rule.spread))
                if narrowest < high - low < _WIDEST_ZOOM and self._scales[each].can_show((low, high)):
                    self._zooms[each] = low, high
            else:
                end = len(each.outcomes) - 0.5
                width = min(max(high - low, 1.0), end + 0.5)
                start = min(max(low, -0.5), end - width)
                self._zooms[each] = start, start + width
            if self._zooms.get(each) == self._automatic_ranges[each]:
                del self._zooms[each]


def _keep_if_close(shown: Range | None, wanted: Range, scale: Scale) -> Range:
    """Return `shown` if `wanted` overhangs it by under 3% and is over 70% as wide, and otherwise `wanted`."""
    if shown is None:
        return wanted
    (left, right), (low, high) = scale.range_of_positions(shown), scale.range_of_positions(wanted)
    width = right - left
    inside = low > left - 0.03 * width and high < right + 0.03 * width
    return shown if inside and high - low > 0.7 * width else wanted
