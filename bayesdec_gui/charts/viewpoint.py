"""The stretch of x that the window shows: the user's zoom, or else one that calmly follows the scenario."""

from bayesdec_gui.charts.marks import Range
from bayesdec_gui.charts.samples import home_range
from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.line import Line, Outcomes


class Viewpoint:
    def __init__(self) -> None:
        self.zoom: Range | None = None
        self._home: Range | None = None
        self._subject: object = None

    def reset(self) -> None:
        self.zoom = self._home = None

    def x_range(self, analysis: Analysis, rule: Line | Outcomes, frozen: bool) -> Range:
        subject = (
            type(rule),
            rule.name,
            rule.counts if isinstance(rule, Line) else len(rule.feature.outcomes),
        )
        if subject != self._subject:
            self._subject = subject
            self.reset()
        wanted = home_range(analysis, rule)
        if self._home is None or not (frozen or _near(self._home, wanted)):
            self._home = wanted
        return self.zoom or self._home

    def zoom_to(self, rule: Line | Outcomes, low: float, high: float) -> None:
        """As asked, unless that is finer than the numbers or wider than makes sense."""
        if isinstance(rule, Outcomes):
            end = len(rule.feature.outcomes) - 0.5
            width = min(max(high - low, 1.0), end + 0.5)
            low = min(max(low, -0.5), end - width)
            self.zoom = None if width == end + 0.5 else (low, low + width)
        elif max(2.0 * rule.counts, 1e-12 * max(abs(low), abs(high), rule.spread)) < high - low < 1e110:
            self.zoom = low, high


def _near(shown: Range, wanted: Range) -> bool:
    width = shown[1] - shown[0]
    inside = wanted[0] > shown[0] - 0.03 * width and wanted[1] < shown[1] + 0.03 * width
    return inside and wanted[1] - wanted[0] > 0.7 * width
