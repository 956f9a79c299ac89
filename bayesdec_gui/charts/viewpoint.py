"""The stretch of each variable that the window shows: the user's zoom, or one that calmly follows the scenario."""

from collections.abc import Sequence

from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.charts.marks import Range
from bayesdec_gui.charts.samples import home_range
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.axis_rule import AxisRule
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.model.likelihoods.features import Variable
from bayesdec_gui.core.model.scenario import variable


class Viewpoint:
    def __init__(self) -> None:
        self._zooms: dict[Variable, Range] = {}
        self._homes: dict[Variable, Range] = {}
        self._shown: dict[Variable, AxisRule] = {}

    @property
    def zooms(self) -> dict[str, Range]:
        return {each.name: self._zooms[each] for each in self._shown if each in self._zooms}

    def reset(self) -> None:
        self._zooms, self._homes = {}, {}

    def ranges(self, analysis: Analysis, figure: Figure, names: Sequence[str], frozen: bool) -> dict[str, Range]:
        """While `frozen`, the ranges stay put, so that what is dragged stays under the pointer."""
        if not frozen:
            slicer = figure.slicer(analysis, names)
            self._shown = {variable(analysis.scenario, n): analysis.rule.axis or slicer.along(n) for n in names}
            wanted = {each: home_range(analysis, rule) for each, rule in self._shown.items()}
            self._homes = {each: _steadied(self._homes.get(each), home) for each, home in wanted.items()}
        return {each.name: home for each, home in self._homes.items()} | self.zooms

    def zoom_to(self, ranges: Sequence[Range]) -> None:
        """As asked, unless that is finer than the numbers or wider than makes sense."""
        for (each, rule), (low, high) in zip(self._shown.items(), ranges, strict=False):
            if not isinstance(rule, Rule1D):
                end = len(each.outcomes) - 0.5
                width = min(max(high - low, 1.0), end + 0.5)
                start = min(max(low, -0.5), end - width)
                self._zooms[each] = start, start + width
            elif max(2.0 * rule.is_discrete, 1e-12 * max(abs(low), abs(high), rule.spread)) < high - low < 1e110:
                self._zooms[each] = low, high
            if self._zooms.get(each) == self._homes[each]:
                del self._zooms[each]


def _steadied(shown: Range | None, wanted: Range) -> Range:
    if shown is None:
        return wanted
    width = shown[1] - shown[0]
    inside = wanted[0] > shown[0] - 0.03 * width and wanted[1] < shown[1] + 0.03 * width
    return shown if inside and wanted[1] - wanted[0] > 0.7 * width else wanted
