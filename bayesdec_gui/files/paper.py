"""The physical size of an exported figure."""

import math
from dataclasses import dataclass, replace
from typing import Self

from bayesdec_gui.catalogue.plots import PLOTS
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.style import USUAL_TEXT_SIZE
from bayesdec_gui.files.formats import BITMAPS
from bayesdec_gui.model.formulas import typed_number
from bayesdec_gui.util.checks import Domain, ScenarioError

SIDE = Domain("from 40 to 1200 mm", 40, 1200)
DPI = Domain("from 30 to 2400", 30, 2400)
_MOST_PIXELS = 250e6
_MOST_PIXELS_PER_SIDE = 32000
_LEAST_HEIGHT_PER_PLOT = 28  # mm
_LEAST_WIDTH_PER_PLOT = 20
MM_PER_INCH = 25.4


@dataclass(frozen=True)
class Paper:
    """Holds a figure's width and height in millimetres, and its resolution if it is drawn as pixels."""

    width: float
    height: float
    dpi: int = 300

    def __post_init__(self) -> None:
        SIDE.check(self.width, "the width")
        SIDE.check(self.height, "the height")
        DPI.check(self.dpi, "the dpi")

    @classmethod
    def default_for(cls, figure: Figure) -> Self:
        """Return the default size for a figure: at most as wide as a page of text, and tall enough for its plots."""
        plots = [PLOTS[name] for name in figure.plots]
        if not all(plot.paired for plot in plots):
            return cls(160, 40 + sum(plot.height for plot in plots))
        # Plots such as the ROC curve are nearly square, and stand two to a row.
        if len(plots) == 1:
            return cls(100, 105)
        return cls(170, 92 * math.ceil(len(plots) / 2))

    @property
    def pixels(self) -> tuple[int, int]:
        """The width and the height in pixels."""
        return round(self.width / MM_PER_INCH * self.dpi), round(self.height / MM_PER_INCH * self.dpi)

    def check_fits(self, figure: Figure, kind: str) -> None:
        """Raise ScenarioError if the paper is too small for the plots, or if a bitmap has too many pixels."""
        plots, scale = [PLOTS[name] for name in figure.plots], figure.style.magnification
        columns = 2 if len(plots) > 1 and all(plot.paired for plot in plots) else 1
        least_width = math.ceil(_LEAST_WIDTH_PER_PLOT * columns * scale)
        least_height = math.ceil(_LEAST_HEIGHT_PER_PLOT * math.ceil(len(plots) / columns) * scale)
        what = "this plot needs" if len(plots) == 1 else f"{len(plots)} plots need"
        cure = ", or smaller text" if scale > 1 else ""
        if self.height < least_height:
            raise ScenarioError(f"{what} a height of at least {least_height} mm{cure}")
        if self.width < least_width:
            raise ScenarioError(f"{what} a width of at least {least_width} mm{cure}")
        width, height = self.pixels
        if kind in BITMAPS and (width * height > _MOST_PIXELS or max(width, height) > _MOST_PIXELS_PER_SIDE):
            raise ScenarioError(f"an image of {width} × {height} pixels is too large; lower the size or the dpi")


SLIDE = Paper(320, 170, 150)


def text_size_on_a_slide(figure: Figure) -> float:
    """Return the size of text, in points, that can be read across a room and leaves the plots their space."""
    return {1: 16, 2: 14}.get(len(figure.plots), 13)


def at_size(figure: Figure, size: str | None, dpi: int = Paper.dpi) -> tuple[Figure, Paper]:
    """Return a figure and its paper, for a `size` of "slide", millimetres such as "160x120", or None for the default.

    A slide enlarges text of the usual size.
    """
    if size is None:
        return figure, replace(Paper.default_for(figure), dpi=dpi)
    if size == "slide":
        if figure.style.text_size == USUAL_TEXT_SIZE:
            figure = replace(figure, style=replace(figure.style, text_size=text_size_on_a_slide(figure)))
        return figure, replace(SLIDE, dpi=dpi)
    sides = str(size).lower().replace("×", "x").split("x")
    if len(sides) != 2:
        raise ScenarioError(f"a size (size=) is “slide” or millimetres as WIDTHxHEIGHT, such as 160x120, not “{size}”")
    return figure, Paper(typed_number(sides[0]), typed_number(sides[1]), dpi)
