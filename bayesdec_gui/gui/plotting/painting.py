"""Painting a chart's marks."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from bayesdec_gui.charts.marks import (
    Area,
    Band,
    Bars,
    Chart,
    Cloud,
    Curve,
    Dot,
    Doubt,
    Guide,
    Mark,
    Note,
    Patch,
    Ramp,
    Shape,
    Tile,
    Whisker,
)
from bayesdec_gui.core.tables.inks import QUIET, TEXT
from bayesdec_gui.gui.plotting.geometry import Frame, path_through
from bayesdec_gui.gui.plotting.lettering import ROW, Lettering
from bayesdec_gui.gui.plotting.shapes import (
    AREA_OPACITY,
    DOUBT_OPACITY,
    SMOOTH,
    paint_cloud,
    paint_dot,
    paint_ramp,
    paint_region,
    paint_shape,
    paint_whisker,
    pen,
)
from bayesdec_gui.gui.widgets.theme import Theme


class ChartPainter:
    """`leading` marks the top chart of a stack, which alone names the regions and the user's markers."""

    def __init__(self, painter: QPainter, theme: Theme, frame: Frame, leading: bool) -> None:
        self._painter, self._theme, self._frame, self._leading = painter, theme, frame, leading
        self._letters = Lettering(painter, theme, frame.rect)
        self._top = 0
        self._doubts: list[float] = []  # where each interval so far ends
        self.grips: list[tuple[QRectF, Mark]] = []
        """Labels by which a mark can be dragged."""

    def paint(self, chart: Chart, marks: list[Mark]) -> None:
        self._painter.setRenderHint(SMOOTH)
        self._painter.setOpacity(0.3 if chart.stale else 1.0)
        bands = [mark for mark in marks if isinstance(mark, Band)] if self._leading else []
        self._top = ROW if bands else 0
        for mark in marks:
            self._shape(mark, outline=bool(chart.x_names))
        guides = [mark for mark in marks if isinstance(mark, Guide)]
        for dot in (mark for mark in marks if isinstance(mark, Dot) and mark.role != "value"):
            self._letters.keep_clear(QRectF(self._frame.x(dot.at.x) - 4, self._frame.y(dot.at.y) - 4, 8, 8))
        for band in bands:
            self._name_band(band)
        self._flag_edges([guide for guide in guides if not guide.level], self._top)
        for guide in sorted(guides, key=lambda guide: guide.handle):
            self._name_guide(guide, self._top)
        for dot in sorted((m for m in marks if isinstance(m, Dot) and m.label), key=lambda m: m.role != "observation"):
            self._name_dot(dot)
        for mark in marks:
            if isinstance(mark, Bars) and mark.labels:
                self._name_bars(mark)
            elif isinstance(mark, Note):
                self._write_note(mark)
            elif isinstance(mark, Patch):
                self._name_patch(mark)
        for tile in sorted((mark for mark in marks if isinstance(mark, Tile)), key=lambda tile: not tile.strong):
            self._name_tile(tile)

    def _shape(self, mark: Mark, outline: bool) -> None:
        painter, theme, frame = self._painter, self._theme, self._frame
        match mark:
            case Band(low, high):
                left, right = max(frame.x(low), 0), min(frame.x(high), frame.width)
                if left < right:
                    paint_region(painter, theme, QRectF(left, 0, right - left, frame.height), mark.ink)
            case Patch():
                paint_region(painter, theme, self._tile(mark).intersected(frame.rect), mark.ink, mark.opacity)
            case Curve(x, y, width, dash) if len(x) > 1:
                painter.strokePath(path_through(*frame.thinned(x, y)), pen(theme, mark.ink, width, dash, mark.opacity))
            case Doubt(low, high):
                left, right = max(frame.x(low), 0), min(frame.x(high), frame.width)
                if left < right:
                    strip = QRectF(left, self._top, right - left, frame.height - self._top)
                    if strip.width() < frame.width / 2:  # a wider one would only grey the whole plot
                        painter.fillRect(strip, theme.colour(mark.ink, DOUBT_OPACITY))
                    level = frame.height - 9 - 7 * sum(end > left for end in self._doubts)
                    paint_whisker(
                        painter, theme, QLineF(left, level, right, level), mark.ink, (left > 0, right < frame.width)
                    )
                    self._doubts.append(right)
            case Whisker(at, (low, high)):
                paint_whisker(painter, theme, QLineF(frame.x(at), frame.y(low), frame.x(at), frame.y(high)), mark.ink)
            case Cloud():
                paint_cloud(painter, theme, frame, mark)
            case Area(x, bottom, top) if len(x) > 1:
                (x1, y1), (x2, y2) = (
                    frame.thinned(x, top),
                    frame.thinned(*((x, bottom) if bottom.any() else (x[[0, -1]], bottom[:2]))),
                )
                edge = path_through(np.concatenate([x1, x2[::-1]]), np.concatenate([y1, y2[::-1]]))
                painter.fillPath(edge, theme.colour(mark.ink, mark.opacity))
            case Bars():
                for i, rect in enumerate(self._bars(mark)):
                    if rect is not None:
                        painter.fillRect(
                            rect, theme.colour(mark.ink, AREA_OPACITY if mark.pale and mark.pale[i] else 1)
                        )
            case Tile():
                rect = self._tile(mark)
                painter.fillRect(rect, theme.colour(mark.ink, 0.9 if mark.strong else 0.22))
                if min(rect.width(), rect.height()) > 8:
                    painter.setPen(QPen(QColor(theme.paper), 1))
                    painter.setBrush(Qt.BrushStyle.NoBrush)
                    painter.drawRect(rect)
            case Dot(at) if np.isfinite(at.y):
                paint_dot(painter, theme, QPointF(frame.x(at.x), frame.y(at.y)), mark)
            case Shape():
                paint_shape(painter, theme, frame, mark)
            case Ramp():
                paint_ramp(painter, theme, frame, mark)
            case Guide(at):
                self._guide(mark, at, outline)

    def _guide(self, guide: Guide, at: float, outline: bool) -> None:
        painter, frame = self._painter, self._frame
        painter.setPen(pen(self._theme, guide.ink, 1.4 if guide.handle else 1.0, guide.dash))
        painter.setRenderHint(SMOOTH, outline or guide.handle)  # a thin upright line is crisper without
        if guide.level:
            painter.drawLine(QLineF(0, frame.y(at), frame.width, frame.y(at)))
        elif outline:  # a line through an outcome would cut its bars in two
            painter.setBrush(Qt.BrushStyle.NoBrush)
            left, right = frame.x(at - 0.5) + 2, frame.x(at + 0.5) - 2
            painter.drawRoundedRect(QRectF(left, 1, right - left, frame.height - 2), 4, 4)
        else:
            painter.drawLine(QLineF(frame.x(at), self._top, frame.x(at), frame.height))
        painter.setRenderHint(SMOOTH)

    def _bars(self, bars: Bars) -> list[QRectF | None]:
        frame = self._frame
        lefts, width = frame.xs(bars.x + bars.offset - bars.width / 2), bars.width / frame.pixel.x
        tops, bottoms = (
            frame.ys(bars.y),
            frame.ys(np.zeros_like(bars.y) if bars.bottom is None else bars.bottom),
        )
        gap = min(0.08 * width, 4)
        return [
            QRectF(left + gap, top, width - 2 * gap, bottom - top).normalized()
            if top == top and -width < left < frame.width
            else None
            for left, top, bottom in zip(lefts.tolist(), tops.tolist(), bottoms.tolist(), strict=True)
        ]

    def _tile(self, tile: Tile | Patch) -> QRectF:
        (left, right), (bottom, top) = map(self._frame.x, tile.x), map(self._frame.y, tile.y)
        return QRectF(left, top, right - left, bottom - top)

    def _name_band(self, band: Band) -> None:
        left, right = max(self._frame.x(band.low), 0), min(self._frame.x(band.high), self._frame.width)
        if left < right:
            self._painter.fillRect(
                QRect(round(left), 0, round(right) - round(left), ROW), self._theme.tint(band.ink, 0.26)
            )
            if text := self._letters.fitted(band.label, right - left):
                self._letters.write(text, [((left + right - self._letters.width(text)) / 2, 0)], TEXT)

    def _flag_edges(self, guides: list[Guide], top: float) -> None:
        low, high = self._frame.x_range
        for beyond, edge, form in (
            (sorted((guide for guide in guides if guide.at < low), key=lambda guide: -guide.at), 0, "◂ {}"),
            (sorted((guide for guide in guides if guide.at > high), key=lambda guide: guide.at), 1e6, "{} ▸"),
        ):
            cuts = [guide.label for guide in beyond if not guide.handle]
            texts = [cuts[0] + f" and {len(cuts) - 1} more" * (len(cuts) > 1)] if cuts else []
            for text in texts + [guide.label for guide in beyond if guide.handle and self._leading]:
                self._letters.write(form.format(text), [(edge, top + 1 + ROW * i) for i in range(3)], QUIET, True)

    def _name_guide(self, guide: Guide, top: float) -> None:
        frame, width = self._frame, self._letters.width(guide.label)
        if not guide.label:
            return
        if guide.level:
            places = [(frame.width - width - 4, frame.y(guide.at) + shift) for shift in (-ROW / 2, -ROW, 0)]
        elif not frame.x_range[0] <= guide.at <= frame.x_range[1] or (guide.handle and not self._leading):
            return
        else:
            x = frame.x(guide.at)
            lefts = (x - width / 2, x - width + 3, x - 3)
            places = [
                (left, top + 1 + ROW * row) for row in range(2 if top and not guide.handle else 4) for left in lefts
            ]
        rect = self._letters.write(guide.label, places, guide.ink, backed=True, solid=guide.handle)
        if rect is not None and guide.drag is not None:
            self.grips.append((rect, guide))

    def _name_dot(self, dot: Dot) -> None:
        x, y, width = self._frame.x(dot.at.x), self._frame.y(dot.at.y), self._letters.width(dot.label)
        if self._frame.rect.contains(x, y):
            places = [(x + 8, y - ROW - 2), (x + 8, y + 3), (x - width - 8, y - ROW - 2), (x - width - 8, y + 3)]
            if dot.role == "marker":  # these curves bulge upwards, and leave room underneath
                places = [places[i] for i in ((1, 3, 0, 2) if x < self._frame.width / 2 else (3, 1, 2, 0))]
            places += [(left, top + shift) for shift in (ROW, -ROW) for left, top in places]
            places = [place for place in places if 0 < place[0] < self._frame.width - width]
            backed = dot.role != "marker"  # a marker lies on a curve, which its label must not hide
            rect = self._letters.write(dot.label, places, dot.ink, backed, solid=dot.role == "observation")
            if rect is not None and dot.drag is not None:
                self.grips.append((rect, dot))

    def _name_bars(self, bars: Bars) -> None:
        for rect, text in zip(self._bars(bars), bars.labels, strict=True):
            if rect is not None and (width := self._letters.width(text)) < rect.width() + 14:
                left = rect.center().x() - width / 2
                self._letters.write(text, [(left, rect.top() - ROW), (left, rect.top() + 1)], TEXT)

    def _write_note(self, note: Note) -> None:
        text = self._letters.fitted(note.text, self._frame.width)
        x, width, top = self._frame.x(note.at.x), self._letters.width(text), self._frame.y(note.at.y) - ROW
        top += ROW / 2 * note.middle
        if 0 <= x <= self._frame.width + 1:
            self._letters.write(text, [(x - share * width, top) for share in (note.align, 0, 1)], note.ink)

    def _name_patch(self, patch: Patch) -> None:
        rect = self._tile(patch).intersected(self._frame.rect)
        if rect.height() >= ROW - 3 and (text := self._letters.fitted(patch.label, rect.width())):
            self._letters.write(
                text, [(rect.center().x() - self._letters.width(text) / 2, rect.center().y() - ROW / 2)], TEXT
            )

    def _name_tile(self, tile: Tile) -> None:
        rect, width = self._tile(tile), self._letters.width(tile.label)
        left, top = rect.center().x() - width / 2, rect.center().y() - ROW / 2
        if width < rect.width() and rect.height() >= ROW:
            self._letters.write(tile.label, [(left, top)], TEXT, backed=tile.strong)
        elif tile.strong and not rect.isEmpty():  # the point of the diagram, however thin
            beside = rect.right() + 3 if rect.right() + width < self._frame.width else rect.left() - width - 3
            places = [
                (
                    beside if width >= rect.width() else left,
                    min(top, rect.top() - ROW) if rect.height() < ROW else top,
                )
            ]
            places += [(places[0][0], places[0][1] - ROW * row) for row in range(1, 6)]
            self._letters.write(tile.label, places, tile.ink, solid=True)
