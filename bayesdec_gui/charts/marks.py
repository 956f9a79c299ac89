"""The vocabulary of a chart. Positions are in data units, and all text is literal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.tables.inks import TEXT, Ink
from bayesdec_gui.core.util.arrays import Floats

Range = tuple[float, float]
Dash = Literal["solid", "dashed", "dotted"]


class Point(NamedTuple):
    x: float
    y: float


@dataclass(frozen=True)
class Drag:
    """What dragging a mark does. `move` takes the start, the end, and the size of a pixel."""

    name: str
    move: Callable[[Point, Point, Point], Scenario]


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    ink: Ink = TEXT
    key: str = ""
    """Its entry in the legend. Curves and bars that have one are also exported as data."""
    drag: Drag | None = None
    screen_only: bool = False


@dataclass(frozen=True, eq=False)
class Band(Mark):
    """A decision region, over the chart's whole height."""

    low: float
    high: float
    label: str = ""


@dataclass(frozen=True, eq=False)
class Area(Mark):
    x: Floats
    bottom: Floats
    top: Floats
    opacity: float = 0.38


@dataclass(frozen=True, eq=False)
class Tile(Mark):
    x: Range
    y: Range
    label: str
    strong: bool


@dataclass(frozen=True, eq=False)
class Patch(Mark):
    """A decision region, over part of the chart's height."""

    x: Range
    y: Range
    label: str = ""
    opacity: float = 0.24


@dataclass(frozen=True, eq=False)
class Note(Mark):
    """Text just above a point: starting there, centred on it or ending there, as `align` is 0, 0.5 or 1."""

    at: Point
    text: str
    align: float = 0.5
    middle: bool = False
    """Whether it is level with the point instead."""


@dataclass(frozen=True, eq=False)
class Curve(Mark):
    """y against x that never falls, broken wherever y is NaN."""

    x: Floats
    y: Floats
    width: float = 2.0
    dash: Dash = "solid"
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Doubt(Mark):
    """An interval on a threshold, over the chart's whole height."""

    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Whisker(Mark):
    """An interval on a value."""

    x: float
    y: Range


@dataclass(frozen=True, eq=False)
class Cloud(Mark):
    """Cases as points."""

    x: Floats
    y: Floats


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    x: Floats
    y: Floats
    offset: float
    width: float
    labels: Sequence[str] = ()
    pale: Sequence[bool] = ()
    bottom: Floats | None = None


@dataclass(frozen=True, eq=False)
class Dot(Mark):
    at: Point
    role: Literal["value", "centre", "handle", "observation", "marker"] = "value"
    label: str = ""
    size: float = 1.0


@dataclass(frozen=True, eq=False)
class Shape(Mark):
    """Closed rings (points × 2): outlined, or if `region` filled, with inner rings as holes."""

    OPACITY: ClassVar[float] = 0.17

    rings: Sequence[Floats]
    region: bool = False
    width: float = 1.0


@dataclass(frozen=True, eq=False)
class Ramp(Mark):
    """A heat map: for each level, the rings round where it is exceeded."""

    layers: Sequence[Sequence[Floats]]
    levels: Sequence[float]
    ends: tuple[str, str]


@dataclass(frozen=True, eq=False)
class Guide(Mark):
    """A line across the chart at one x, or at one y if `level`. Out of view, it is flagged at the edge."""

    at: float
    label: str = ""
    level: bool = False
    dash: Dash = "solid"
    handle: bool = False
    """Whether it is something that the user placed, rather than a result."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    x_range: Range
    y_range: Range
    marks: Sequence[Mark]
    x_names: Sequence[str] = ()
    """Names for the positions 0, 1, 2…, if x is a list of outcomes."""
    y_names: Sequence[str] = ()
    whole_x: bool = False
    zooms: bool = True
    flat: bool = False
    """Whether y is a variable too, and zooms with x."""
    paired: bool = False
    """Whether it has axes of its own, and stands beside another such chart rather than above it."""
    hint: str = ""
    caption: Sequence[str] = ()
    read_out: Callable[[Point], str] | None = None
    pick: Drag | None = None
    """What a double click does."""
    link: Callable[[Point], str | None] | None = None
    """The input that a click leads to."""
    stale: bool = False
    """Whether what it should show is still being worked out."""
