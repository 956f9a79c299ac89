"""Paints a chart's marks and their labels."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, islice
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from bayesdec_gui.display.charts.marks import (
    Area,
    Band,
    Bars,
    Chart,
    Curve,
    Dot,
    Guide,
    HeatMap,
    IntervalBand,
    Mark,
    Note,
    Patch,
    Scatter,
    Shape,
    Tile,
    Whisker,
)
from bayesdec_gui.editing.sheets.colours import MUTED, REJECTED, TEXT, ColourId
from bayesdec_gui.gui.plotting.geometry import Frame, path_through
from bayesdec_gui.gui.plotting.hidden import without_hidden_parts
from bayesdec_gui.gui.plotting.ink import Ink
from bayesdec_gui.gui.plotting.labels import ROW_HEIGHT, LabelPlacer, Lettering, Place, around
from bayesdec_gui.gui.plotting.shapes import (
    ANTIALIASING,
    AREA_OPACITY,
    INTERVAL_OPACITY,
    curve_pen,
    dot_radius,
    outline,
    paint_cloud,
    paint_dot,
    paint_ramp,
    paint_regions,
    paint_shape,
    paint_whisker,
    pen,
)
from bayesdec_gui.gui.plotting.strokes import Strokes
from bayesdec_gui.gui.plotting.thinning import Line, thinned
from bayesdec_gui.gui.widgets.theme import GREYSCALE, Theme
from bayesdec_gui.util.arrays import Floats

_LABEL_SPACING = 70  # pixels, as are the next three
_SLIDE = 12  # between the places that a label tries along its line
_BESIDE = 16  # the farthest that a label can be from its dot, and need no line to it
_REACH = 160  # how far the label of a dot or a region may move
_SEE_THROUGH = 0.3  # the greatest opacity of an area through which a label can be read


class ChartPainter:
    """Paints one chart once, in the pixels of `frame`.

    Only with `labels_regions` does it name the decision regions and the vertical guides that the user placed. Charts
    that share their regions leave that to the top one.
    """

    def __init__(
        self, painter: QPainter, theme: Theme, frame: Frame, labels_regions: bool, lettering: Lettering | None = None
    ) -> None:
        self._painter, self._theme, self._frame, self._labels_regions = painter, theme, frame, labels_regions
        self._ink = Ink(frame.rect)
        self._data: list[Callable[[], None]] = []  # each paints some of the data, once the labels are written
        self._labels = LabelPlacer(painter, theme, frame.rect, self._ink, lettering or Lettering(painter.font()))
        self._band_label_height = 0  # of the strip at the top that names the regions
        self._interval_ends: list[float] = []  # the right end, in pixels, of each interval painted so far
        self.drag_labels: list[tuple[QRectF, Mark]] = []
        """The rectangle of each label by which a mark can be dragged, with that mark."""

    def paint(self, chart: Chart, marks: list[Mark]) -> None:
        """Paint the shading, then the labels, and the data last, so that no label can hide any of it.

        Each layer keeps the order of `marks`.
        """
        self._painter.setRenderHint(ANTIALIASING)
        self._painter.setOpacity(0.3 if chart.stale else 1.0)
        of_kind: defaultdict[type, list[Any]] = defaultdict(list)
        for kind, run in groupby(marks, type):
            of_kind[kind].extend(run)
        self._band_label_height = ROW_HEIGHT if self._labels_regions and of_kind[Band] else 0
        # Without colour, curves are dashed, and so do not cover each other.
        self._paint_ground_and_prepare_data(
            marks if self._theme is GREYSCALE else without_hidden_parts(marks, self._frame)
        )
        for guide in (spaced := self._spaced(of_kind[Guide])):
            self._paint_guide(guide, guide.at, x_has_outcomes=bool(chart.x_names))
        self._write_labels(marks, of_kind, spaced, bool(chart.x_names))
        for paint in self._data:
            paint()
        for bars in (each for each in of_kind[Bars] if each.labels):
            self._label_bars(bars)

    def _paint_ground_and_prepare_data(self, marks: Iterable[Mark]) -> None:
        """Deal with each run of marks of one kind. Curves and regions are many, and so are taken a run at a time."""
        lined = (each for each in marks if not isinstance(each, (Curve, Area)) or len(each.x) > 1)
        runs: list[tuple[type, list[Any]]] = [(kind, list(run)) for kind, run in groupby(lined, type)]
        curves = [(each.x, each.y) for kind, run in runs if kind is Curve for each in run]
        edges = [line for kind, run in runs if kind is Area for each in run for line in _edges_of(each)]
        lines, first = thinned(self._frame, [*curves, *edges]), 0
        if curves:
            self._ink.add_curves(strokes := Strokes(list(islice(lines, len(curves)))))
        for kind, run in runs:
            if kind is Curve:
                self._data.append(partial(strokes.paint, self._painter, self._theme, run, first))
                first += len(run)
            elif kind is Area:
                for area in run:
                    self._prepare_area(area, next(lines), next(lines))
            elif kind is Band:
                height = self._frame.height
                regions = (
                    (QRectF(left, 0, right - left, height), each.colour_id) for each, left, right in self._in_view(run)
                )
                paint_regions(self._painter, self._theme, regions)
            elif kind is not Guide:
                for mark in run:
                    self._paint_ground(mark)
                    self._prepare_data(mark)

    def _write_labels(
        self, marks: list[Mark], of_kind: Mapping[type, list[Any]], drawn: list[Guide], x_has_outcomes: bool
    ) -> None:
        """Write the labels, the most important first so that they get the best places."""
        if self._labels_regions:
            for band, left, right in self._in_view(of_kind[Band]):
                self._label_band(band, left, right)
            self._label_guides_out_of_view(
                [each for each in of_kind[Guide] if not each.horizontal], self._band_label_height
            )
        upright = sorted((guide for guide in drawn if not guide.horizontal), key=lambda guide: guide.handle)
        for guide in upright:
            self._label_guide(guide, self._band_label_height)
        # An upright line may run behind the label of its neighbour, but any other label keeps off it.
        if not x_has_outcomes:
            self._ink.add_uprights(self._frame.x(guide.at) for guide in upright)
        for guide in (guide for guide in drawn if guide.horizontal):
            self._label_guide(guide, self._band_label_height)
        labelled_dots = [dot for dot in of_kind[Dot] if dot.label]
        for dot in sorted(labelled_dots, key=lambda dot: dot.role != "observation"):
            self._label_dot(dot)
        for mark in marks if of_kind[Note] else of_kind[Patch]:
            if isinstance(mark, Note):
                self._write_note(mark, is_needed=not mark.rings or all(each.key != mark.text for each in marks))
            elif isinstance(mark, Patch):
                self._label_patch(mark)
        for tile in sorted(of_kind[Tile], key=lambda tile: not tile.strong):
            self._label_tile(tile)

    def _paint_ground(self, mark: Mark) -> None:
        """Paint a mark if it is shading, on which labels may stand."""
        painter, theme, frame = self._painter, self._theme, self._frame
        match mark:
            case Dot():  # by far the commonest
                pass
            case Patch():
                paint_regions(
                    painter, theme, [(self._rect_of(mark).intersected(frame.rect), mark.colour_id)], mark.opacity
                )
            case IntervalBand():
                self._paint_interval(mark)
            case Tile():
                rect = self._rect_of(mark)
                painter.fillRect(rect, theme.colour(mark.colour_id, 0.9 if mark.strong else 0.22))
                if min(rect.width(), rect.height()) > 8:  # a border would hide a thinner tile
                    painter.setPen(QPen(QColor(theme.paper), 1))
                    painter.setBrush(Qt.BrushStyle.NoBrush)
                    painter.drawRect(rect)
            case Shape(region=True):
                paint_shape(painter, theme, frame, mark)
            case HeatMap():
                paint_ramp(painter, theme, frame, mark)

    def _prepare_data(self, mark: Mark) -> None:
        """If a mark is data, note where its ink will be, and how to paint it."""
        painter, theme, frame, ink, later = self._painter, self._theme, self._frame, self._ink, self._data.append
        match mark:
            case Dot(at) if math.isfinite(at.y):
                centre, radius = QPointF(frame.x(at.x), frame.y(at.y)), dot_radius(mark)
                ink.add_boxes([box := _square(centre, radius - 1)])
                if mark.role != "value":
                    self._labels.keep_clear(box)
                later(partial(paint_dot, painter, theme, centre, mark))
            case Shape(region=False):
                ink.add_line(path := outline(frame, mark.rings))
                later(partial(painter.strokePath, path, curve_pen(theme, mark.colour_id, mark.width, "solid")))
            case Whisker(at, (low, high)):
                self._prepare_whisker(QLineF(frame.x(at), frame.y(low), frame.x(at), frame.y(high)), mark.colour_id)
            case Scatter():
                x, y = frame.xs(mark.x), frame.ys(mark.y)
                shown = (x > 0) & (x < frame.width) & (y > 0) & (y < frame.height)
                ink.add_points(x[shown], y[shown])
                points = list(map(QPointF, x[shown].tolist(), y[shown].tolist()))
                later(partial(paint_cloud, painter, theme, points, mark.colour_id, mark.is_faint))
            case Bars():
                bars = {i: rect for i, rect in enumerate(self._bar_rects(mark)) if rect is not None}
                ink.add_boxes(bars.values())
                for i, rect in bars.items():
                    opacity = AREA_OPACITY if mark.pale and mark.pale[i] else 1
                    later(partial(painter.fillRect, rect, theme.colour(mark.colour_id, opacity)))

    def _prepare_area(self, area: Area, top: Line, bottom: Line) -> None:
        edge = path_through(np.concatenate([top[0], bottom[0][::-1]]), np.concatenate([top[1], bottom[1][::-1]]))
        self._ink.add_line(edge, filled=area.opacity > _SEE_THROUGH)
        self._data.append(partial(self._painter.fillPath, edge, self._theme.colour(area.colour_id, area.opacity)))

    def _in_view(self, bands: Iterable[Band]) -> Iterator[tuple[Band, float, float]]:
        """Yield each region that is in view, with its left and right pixels."""
        (low, high), step = self._frame.x_range, self._frame.pixel.x
        for band in bands:
            left = (band.low - low) / step if band.low > low else 0.0
            right = (band.high - low) / step if band.high < high else self._frame.width
            if left < right:
                yield band, left, right

    def _prepare_whisker(self, line: QLineF, colour_id: ColourId, caps: Sequence[bool] = (True, True)) -> None:
        across = QPointF(4, 1) if line.dx() == 0 else QPointF(1, 4)
        span = QRectF(line.p1(), line.p2()).normalized()
        self._ink.add_boxes([QRectF(span.topLeft() - across, span.bottomRight() + across)])
        self._data.append(partial(paint_whisker, self._painter, self._theme, line, colour_id, caps))

    def _visible_span(self, low: float, high: float) -> tuple[float, float]:
        """Return the left and right pixels of a range of x, cut to the plot. Out of view, left is not below right."""
        return max(self._frame.x(low), 0), min(self._frame.x(high), self._frame.width)

    def _paint_interval(self, interval: IntervalBand) -> None:
        """Paint a threshold's interval as a faint strip, with an error bar near the bottom of the plot."""
        painter, theme, frame = self._painter, self._theme, self._frame
        left, right = self._visible_span(interval.low, interval.high)
        if left < right:
            strip = QRectF(left, self._band_label_height, right - left, frame.height - self._band_label_height)
            if strip.width() < frame.width / 2:  # a wider one would only grey the whole plot
                painter.fillRect(strip, theme.colour(interval.colour_id, INTERVAL_OPACITY))
            overlaps = sum(end > left for end in self._interval_ends)
            y = frame.height - 9 - 7 * overlaps  # raised clear of the earlier error bars
            self._prepare_whisker(QLineF(left, y, right, y), interval.colour_id, (left > 0, right < frame.width))
            self._interval_ends.append(right)

    def _paint_guide(self, guide: Guide, at: float, x_has_outcomes: bool) -> None:
        """Paint a guide as a line across the plot, or as a box round the outcome that it is on."""
        painter, frame = self._painter, self._frame
        painter.setPen(pen(self._theme, guide.colour_id, 1.4 if guide.handle else 1.0, guide.dash))
        painter.setRenderHint(ANTIALIASING, x_has_outcomes or guide.handle)  # a thin upright line is crisper without
        if guide.horizontal:
            painter.drawLine(QLineF(0, frame.y(at), frame.width, frame.y(at)))
        elif x_has_outcomes:  # a line through an outcome would cut its bars in two
            painter.setBrush(Qt.BrushStyle.NoBrush)
            left, right = frame.x(at - 0.5) + 2, frame.x(at + 0.5) - 2
            painter.drawRoundedRect(QRectF(left, 1, right - left, frame.height - 2), 4, 4)
        else:
            painter.drawLine(QLineF(frame.x(at), self._band_label_height, frame.x(at), frame.height))
        painter.setRenderHint(ANTIALIASING)

    def _bar_rects(self, bars: Bars) -> list[QRectF | None]:
        """Return each bar's rectangle in pixels, or None for a bar that is out of view or whose height is NaN."""
        frame = self._frame
        lefts, width = frame.xs(bars.x + bars.offset - bars.width / 2), bars.width / frame.pixel.x
        tops = frame.ys(bars.y)
        bottoms = frame.ys(np.zeros_like(bars.y) if bars.bottom is None else bars.bottom)
        gap = min(0.08 * width, 4)
        return [
            QRectF(left + gap, top, width - 2 * gap, bottom - top).normalized()
            if not math.isnan(top) and -width < left < frame.width
            else None
            for left, top, bottom in zip(lefts.tolist(), tops.tolist(), bottoms.tolist(), strict=True)
        ]

    def _rect_of(self, tile: Tile | Patch) -> QRectF:
        (left, right), (bottom, top) = map(self._frame.x, tile.x), map(self._frame.y, tile.y)
        return QRectF(left, top, right - left, bottom - top)

    def _label_band(self, band: Band, left: float, right: float) -> None:
        """Paint a darker strip along the top of a decision region, with the region's name if it fits."""
        self._painter.fillRect(
            round(left), 0, round(right) - round(left), ROW_HEIGHT, self._theme.tint(band.colour_id, 0.26)
        )
        if text := self._labels.shorten(band.label, right - left):
            spare = (right - left - self._labels.width(text)) / 2
            self._labels.write(text, [(left + spare, 0)], TEXT, further=_sideways((left + spare, 0), spare))

    def _label_guides_out_of_view(self, guides: list[Guide], top: float) -> None:
        """Point to the vertical guides beyond each side, naming the nearest threshold and counting the rest."""
        low, high = self._frame.x_range
        off_left = sorted((guide for guide in guides if guide.at < low), key=lambda guide: -guide.at)
        off_right = sorted((guide for guide in guides if guide.at > high), key=lambda guide: guide.at)
        # A label that is asked for at the right edge is moved in until it fits.
        for hidden, left, template in ((off_left, 0, "◂ {}"), (off_right, self._frame.width, "{} ▸")):
            texts = [guide.label for guide in hidden if not guide.handle]
            if len(texts) > 1:
                texts = [f"{texts[0]} and {len(texts) - 1} more"]
            texts += [guide.label for guide in hidden if guide.handle]
            places = [(left, top + 1 + ROW_HEIGHT * row) for row in range(3)]
            for text in texts:
                further = ((left, y) for y in self._rows_from(top))
                self._labels.write(template.format(text), places, MUTED, opaque=True, further=further)

    def _rows_from(self, top: float) -> range:
        """Return the tops that a label can try, from `top` to the bottom of the plot."""
        return range(round(top) + 1, round(self._frame.height) - ROW_HEIGHT, _SLIDE)

    def _spaced(self, guides: list[Guide]) -> list[Guide]:
        """Return the guides to draw. If so many thresholds are in view as to hide the curves, only some are."""
        (low, high), step = self._frame.x_range, self._frame.pixel.x
        cuts = [guide for guide in guides if guide.is_answer and not guide.horizontal and low <= guide.at <= high]
        if len(cuts) * _LABEL_SPACING < 4 * self._frame.width:
            return guides
        by_place = {(guide.at - low) / step // _LABEL_SPACING: guide for guide in cuts}
        return [*by_place.values(), *(guide for guide in guides if guide.horizontal or not guide.is_answer)]

    def _label_guide(self, guide: Guide, top: float) -> None:
        """Write a guide's label at the right end of a horizontal line, or just below `top` on a vertical one.

        It slides along the line to get clear of the data. The repeat of a label that the chart above has is left out
        if data is in its way. A hint is never painted: it shows under the plots, while the pointer is on its line.
        """
        if not guide.label or guide.screen_only:
            return
        frame, width, is_needed = self._frame, self._labels.width(guide.label), True
        if guide.horizontal:
            right = frame.width - width - 4
            tops = [frame.y(guide.at) + shift for shift in (-ROW_HEIGHT / 2, -ROW_HEIGHT, 1)]
            places = [(right, y) for y in tops]
            further: Iterator[Place] = (
                (left, y) for left in range(round(right), 0, -max(_SLIDE, round(width / 5))) for y in tops
            )
        elif not frame.x_range[0] <= guide.at <= frame.x_range[1] or (guide.handle and not self._labels_regions):
            return
        else:
            x = frame.x(guide.at)
            lefts = (x - width / 2, x - width + 3, x - 3, x - width - 3, x + 3)
            rows = 2 if top and not guide.handle else 4
            places = [(left, top + 1 + ROW_HEIGHT * row) for row in range(rows) for left in lefts[:3]]
            places[3:3] = [(left, top + 1) for left in lefts[3:]]
            is_needed = self._labels_regions or not guide.is_answer
            further = ((left, y) for y in (self._rows_from(top) if is_needed else ()) for left in lefts)
        rect = self._labels.write(guide.label, places, guide.colour_id, True, guide.handle, further, is_needed)
        if rect is not None and guide.drag is not None:
            self.drag_labels.append((rect, guide))

    def _label_dot(self, dot: Dot) -> None:
        """Write a dot's label at the first free corner of the dot, or else further off, with a line to the dot."""
        x, y = self._frame.x(dot.at.x), self._frame.y(dot.at.y)
        if not self._frame.rect.contains(x, y):
            return
        width = self._labels.width(dot.label)
        to_right, to_left, above, below = x + 8, x - width - 8, y - ROW_HEIGHT - 2, y + 3
        if dot.role == "marker":  # its curve bulges upwards, and leaves room underneath
            sides = (to_right, to_left) if x < self._frame.width / 2 else (to_left, to_right)
            places = [(left, top) for top in (below, above) for left in sides]
        else:
            places = [(left, top) for left in (to_right, to_left) for top in (above, below)]
        places += [(left, top + shift) for shift in (ROW_HEIGHT, -ROW_HEIGHT) for left, top in places]
        places = [(left, top) for left, top in places if 0 < left < self._frame.width - width]
        further = (each for each in around((x - width / 2, y - ROW_HEIGHT / 2), _REACH, _BESIDE) if each[0] > 0)
        rect = self._labels.write(
            dot.label, places, dot.colour_id, dot.role != "marker", dot.role == "observation", further
        )
        if rect is None:
            return
        leader = QLineF(x, y, min(max(x, rect.left()), rect.right()), min(max(y, rect.top()), rect.bottom()))
        if leader.length() > _BESIDE:
            self._painter.setPen(pen(self._theme, dot.colour_id, 0.8, alpha=0.7))
            self._painter.drawLine(leader)
        if dot.drag is not None:
            self.drag_labels.append((rect, dot))

    def _label_bars(self, bars: Bars) -> None:
        """Write each bar's value above it or, where there is no room, on the bar itself."""
        for rect, text in zip(self._bar_rects(bars), bars.labels, strict=True):
            if rect is not None and (width := self._labels.width(text)) < rect.width() + 14:
                left = rect.center().x() - width / 2
                above = [(left, rect.top() - ROW_HEIGHT - lift) for lift in (0, 1)]
                further = ((left, y) for y in range(round(rect.top()) - ROW_HEIGHT, 0, -3))
                if not self._labels.write(text, above, TEXT, further=further, is_needed=False):
                    self._labels.write(text, [(left, rect.top() + 1)] if width < rect.width() else [], TEXT)

    def _write_note(self, note: Note, is_needed: bool) -> None:
        """Write a note. One that is not needed, since the legend says the same, is left out if data would cover it."""
        text = self._labels.shorten(note.text, self._frame.width, keeps_end=True)  # where any value is
        width = self._labels.width(text)
        x, top = self._frame.x(note.at.x), self._frame.y(note.at.y) - ROW_HEIGHT
        if note.middle:
            top += ROW_HEIGHT / 2
        aligns = (note.align, 0, 1) if note.may_shift else (note.align,)
        if 0 <= x <= self._frame.width + 1:
            shifts = (0, ROW_HEIGHT, -ROW_HEIGHT) if note.opaque else (0,)
            places = [(x - share * width, top + shift) for shift in shifts for share in aligns]
            further = self._within(note.rings, places[0], width) if note.rings else around(places[0], _SLIDE / 2)
            self._labels.write(text, places, note.colour_id, note.opaque, further=further, is_needed=is_needed)

    def _within(self, rings: Sequence[Floats], place: Place, width: float) -> Iterator[Place]:
        """Yield the places round one at which a label of this width has its middle in a region."""
        region = outline(self._frame, rings)
        for left, top in around(place, _REACH):
            if 0 < left < self._frame.width - width and region.contains(
                QPointF(left + width / 2, top + ROW_HEIGHT / 2)
            ):
                yield left, top

    def _label_patch(self, patch: Patch) -> None:
        rect = self._rect_of(patch).intersected(self._frame.rect)
        fitting = (each for each in (patch.label, patch.short_label) if self._labels.width(each) <= rect.width())
        if rect.height() >= ROW_HEIGHT - 3 and (text := next(fitting, "")):
            spare = (rect.width() - self._labels.width(text)) / 2
            place = rect.left() + spare, rect.center().y() - ROW_HEIGHT / 2
            self._labels.write(text, [place], TEXT, patch.colour_id == REJECTED, further=_sideways(place, spare))

    def _label_tile(self, tile: Tile) -> None:
        """Write a tile's label inside it. If it does not fit, a strong tile gets it beside or above instead."""
        rect, width = self._rect_of(tile), self._labels.width(tile.label)
        left, top = rect.center().x() - width / 2, rect.center().y() - ROW_HEIGHT / 2
        if width < rect.width() and rect.height() >= ROW_HEIGHT:
            self._labels.write(tile.label, [(left, top)], TEXT, opaque=tile.strong)
        elif tile.strong and not rect.isEmpty():  # these are the point of the diagram, however thin
            if width >= rect.width():
                left = rect.right() + 3 if rect.right() + width < self._frame.width else rect.left() - width - 3
            if rect.height() < ROW_HEIGHT:
                top = min(top, rect.top() - ROW_HEIGHT)
            places = [(left, top - ROW_HEIGHT * row) for row in range(6)]
            self._labels.write(tile.label, places, tile.colour_id, inverted=True)


def _edges_of(area: Area) -> tuple[Line, Line]:
    """Return the top and the bottom of an area."""
    along_zero = area.x[:: len(area.x) - 1], area.bottom[:2]  # a straight line needs only its ends
    return (area.x, area.top), (area.x, area.bottom) if np.count_nonzero(area.bottom) else along_zero


def _square(centre: QPointF, radius: float) -> QRectF:
    return QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)


def _sideways(place: Place, reach: float) -> Iterator[Place]:
    """Yield places ever further to each side of one, up to `reach` pixels from it."""
    return ((place[0] + side * shift, place[1]) for shift in range(_SLIDE, int(reach), _SLIDE) for side in (1, -1))
