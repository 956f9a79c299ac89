"""The physical size of an exported figure."""

import math
from dataclasses import dataclass
from typing import Self

from bayesdec_gui.charts.catalogue import PLOTS
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.util.checks import Domain, ScenarioError

SIDE = Domain("from 40 to 1200 mm", 40, 1200)
DPI = Domain("from 30 to 2400", 30, 2400)
_MOST_PIXELS = 250e6
_LEAST_HEIGHT_PER_PLOT = 28


@dataclass(frozen=True)
class Paper:
    width: float
    height: float
    dpi: int = 300

    def __post_init__(self) -> None:
        SIDE.check(self.width, "the width")
        SIDE.check(self.height, "the height")
        DPI.check(self.dpi, "the dpi")

    @classmethod
    def suiting(cls, figure: Figure) -> Self:
        """The width of a page of text, and a height that gives each plot room."""
        curves = sum(PLOTS[name].paired for name in figure.plots)
        if curves == len(figure.plots):
            return cls(100, 105) if curves == 1 else cls(170, 92 * math.ceil(curves / 2))
        return cls(160, 40 + sum(PLOTS[name].height for name in figure.plots))

    @property
    def pixels(self) -> tuple[int, int]:
        return round(self.width / 25.4 * self.dpi), round(self.height / 25.4 * self.dpi)

    def check_fits(self, figure: Figure, kind: str) -> None:
        least = _LEAST_HEIGHT_PER_PLOT * len(figure.plots)
        if self.height < least:
            raise ScenarioError(f"{len(figure.plots)} plots need a height of at least {least} mm")
        width, height = self.pixels
        if kind == "png" and (width * height > _MOST_PIXELS or max(width, height) > 32000):
            raise ScenarioError(f"a PNG of {width} × {height} pixels is too large; lower the size or the dpi")
