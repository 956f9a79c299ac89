"""The data classes that describe a chart and the marks (curves, bars, dots and so on) that are drawn on it.

Positions are in data units, and text is never read as markup.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import ClassVar, Literal, NamedTuple, TypeVar, dataclass_transform

from bayesdec_gui.display.charts.scales import Scale
from bayesdec_gui.editing.sheets.colours import TEXT, ColourId
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.arrays import Floats

T = TypeVar("T")
Range = tuple[float, float]
"""The low end and the high end of an interval."""
Dash = Literal["solid", "dashed", "dotted", "long dashes", "short dashes", "dash-dot"]


class Point(NamedTuple):
    """Holds a position on a chart, in data units."""

    x: float
    y: float


@dataclass(frozen=True)
class Drag:
    """Describes how dragging a mark edits the scenario."""

    name: str
    """What is being dragged, such as "the observation"."""
    move: Callable[[Point, Point, Point], Scenario]
    """Takes the drag's start, its end and the size of a pixel, all in data units, and returns the edited scenario."""


@dataclass_transform(frozen_default=True, eq_default=False)
def _mark(kind: type[T]) -> type[T]:
    """Make a data class that only the type checker holds frozen. A frozen one takes four times as long to create."""
    return dataclass(eq=False)(kind)


@_mark
class Mark:
    """Holds what everything drawn on a chart has in common: a colour, a legend entry and a response to dragging."""

    _: KW_ONLY
    colour_id: ColourId = TEXT
    key: str = ""
    """Its entry in the legend. Curves and bars that have one are also exported as data."""
    drag: Drag | None = None
    screen_only: bool = False
    """Whether it only helps with editing, and is left out of exported pictures."""
    is_answer: bool = False
    """Whether it gives away the rule, and so stays hidden in a presentation until the answer is revealed."""
    is_band: bool = False
    """Whether it shades the uncertainty of another mark, and so can be left out of an exported figure."""


@_mark
class Band(Mark):
    """Shades a decision region from x = `low` to x = `high`, over the chart's whole height."""

    low: float
    high: float
    label: str = ""


@_mark
class Area(Mark):
    """Fills the space between two curves."""

    x: Floats
    bottom: Floats
    top: Floats
    opacity: float = 0.38


@_mark
class Tile(Mark):
    """Shows one class and outcome of the natural frequencies chart, as a labelled rectangle."""

    x: Range
    y: Range
    label: str
    strong: bool
    """Whether it is filled darkly, as the tiles of the observed outcome are."""


@_mark
class Patch(Mark):
    """Shades a decision region that is a rectangle, over part of the chart's height."""

    x: Range
    y: Range
    label: str = ""
    opacity: float = 0.24
    short_label: str = ""
    """What it says if `label` does not fit."""


@_mark
class Note(Mark):
    """Shows text just above a point."""

    at: Point
    text: str
    align: float = 0.5
    """0 if the text starts at the point, 0.5 if it is centred there, and 1 if it ends there."""
    middle: bool = False
    """Whether the text is at the height of the point, instead of above it."""
    may_shift: bool = True
    """Whether it may move to the other side of the point if its place is taken, instead of being left out."""
    opaque: bool = False
    """Whether it hides the shading behind it. No label hides data."""
    rings: Sequence[Floats] = ()
    """The polygons (points × 2) round the region that it names, within which it may move to get clear of the data."""


@_mark
class Curve(Mark):
    """Joins points with a line, which is broken wherever y is NaN. The values of x must never decrease."""

    x: Floats
    y: Floats
    width: float = 2.0
    dash: Dash = "solid"
    opacity: float = 1.0
    auc: str = ""
    """The area under it with its interval, as text, if it is a ROC curve."""
    shows_auc: bool = False
    """Whether that follows its name in the legend."""


@_mark
class IntervalBand(Mark):
    """Shades the uncertainty interval of a threshold, over the chart's whole height."""

    low: float
    high: float


@_mark
class Whisker(Mark):
    """Shows the uncertainty interval of a value, as a vertical error bar."""

    x: float
    y: Range


@_mark
class Scatter(Mark):
    """Shows cases as the points of a scatter plot."""

    x: Floats
    y: Floats
    is_faint: bool = False
    """Whether the points are faint rings, which do not count in the mix of colours."""


@_mark
class Bars(Mark):
    """Shows one series as a bar at each x."""

    x: Floats
    y: Floats
    """The top of each bar."""
    offset: float
    """How far each bar's centre lies from its x, so that several series can stand side by side."""
    width: float
    labels: Sequence[str] = ()
    pale: Sequence[bool] = ()
    """For each bar, whether it is faded. If this is empty, none is."""
    bottom: Floats | None = None
    """The base of each bar, or None if all start at zero."""


@_mark
class Dot(Mark):
    """Marks a single point, with an optional label."""

    at: Point
    role: Literal["value", "centre", "handle", "observation", "marker"] = "value"
    """What it stands for, which sets its look.

    A "value" lies on a curve, a "centre" is that of a class, a "handle" reshapes a class, an "observation" was placed
    by the user, and a "marker" is a result such as the rule's operating point.
    """
    label: str = ""
    size: float = 1.0
    """A multiple of the usual radius for its role."""


@_mark
class Shape(Mark):
    """Shows closed polygons, either outlined or filled."""

    OPACITY: ClassVar[float] = 0.17

    rings: Sequence[Floats]
    """The corners of each polygon, as points × 2."""
    region: bool = False
    """Whether it is filled as a decision region. Inner rings are then holes."""
    width: float = 1.0
    opacity: float = OPACITY
    """The opacity of the filling."""


@_mark
class HeatMap(Mark):
    """Shows a heat map as filled contours, each a step further along one colour's scale."""

    layers: Sequence[Sequence[Floats]]
    """For each level, the polygons (points × 2) round where the value exceeds it."""
    levels: Sequence[float]
    ends: tuple[str, str]
    """The legend's labels for the lowest and the highest value."""


@_mark
class Guide(Mark):
    """Shows a straight line across the whole chart. A vertical one that is out of view is flagged at the edge."""

    at: float
    label: str = ""
    horizontal: bool = False
    """Whether the line is horizontal, at y = `at`. Otherwise it is vertical, at x = `at`."""
    dash: Dash = "solid"
    handle: bool = False
    """Whether it is something that the user placed, rather than a result."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Chart:
    """Holds everything needed to draw one chart and to respond to the pointer over it."""

    title: str
    x_label: str
    y_label: str
    x_range: Range
    y_range: Range
    marks: Sequence[Mark]
    title_without_answer: str = ""
    """The title while the marks that give away the rule are hidden, if the usual one speaks of them."""
    x_scale: Scale = Scale.LINEAR
    y_scale: Scale = Scale.LINEAR
    equal_units: bool = False
    """Whether a unit is as long on x as on y, so that a square is square and a circle round."""
    x_names: Sequence[str] = ()
    """Names for the positions 0, 1, 2…, if x is a list of outcomes."""
    y_names: Sequence[str] = ()
    """The same for y."""
    has_axes: bool = True
    """False for a diagram, whose positions mean nothing."""
    to_scale: "Chart | None" = None
    """The same diagram with its true numbers as positions, which is what an export of its curves gives."""
    row_heights: Range | None = None
    """The least and the greatest pixels for a unit of y, if each is a row of text. The last rows may then not fit."""
    integer_x: bool = False
    """Whether the x axis has ticks at whole numbers only."""
    zooms: bool = True
    """Whether the user can zoom and pan."""
    is_plane: bool = False
    """Whether y is a variable too, and zooms with x."""
    paired: bool = False
    """Whether it has axes of its own, and stands beside another such chart rather than above it."""
    hint: str = ""
    """Tells the user what can be dragged or clicked."""
    caption: Sequence[str] = ()
    has_legend: bool = True
    read_out: Callable[[Point], str] | None = None
    """Returns the line of text to show while the pointer is at a point."""
    pick: Drag | None = None
    """The edit that a double click makes."""
    link: Callable[[Point], str | None] | None = None
    """Returns the key of the scenario input that a click at a point leads to, or None if there is none."""
    stale: bool = False
    """Whether the results that it should show are still being computed."""


def without_answer(chart: Chart) -> Chart:
    """Return the chart without the marks, the caption and the read-out that would give away the rule."""
    if not any(mark.is_answer for mark in chart.marks):
        return chart
    marks = [replace(each, pale=()) if isinstance(each, Bars) else each for each in chart.marks if not each.is_answer]
    return replace(chart, title=chart.title_without_answer or chart.title, marks=marks, caption=(), read_out=None)
