"""The stack on screen: dragging, picking and the hover read-out."""

from contextlib import suppress
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent

from bayesdec_gui.charts.marks import Dot, Drag, Guide, Mark, Point
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.gui.plotting.pane import Pane
from bayesdec_gui.gui.plotting.stack import Stack
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import explain_terms

_VIEW_KEYS = {  # a scale, and shifts across and up
    Qt.Key.Key_Plus: (0.7, 0.0, 0.0),
    Qt.Key.Key_Equal: (0.7, 0.0, 0.0),
    Qt.Key.Key_Minus: (1 / 0.7, 0.0, 0.0),
    Qt.Key.Key_Left: (1.0, -0.1, 0.0),
    Qt.Key.Key_Right: (1.0, 0.1, 0.0),
    Qt.Key.Key_Down: (1.0, 0.0, -0.1),
    Qt.Key.Key_Up: (1.0, 0.0, 0.1),
}


@dataclass(frozen=True)
class _Grab:
    pane: Pane
    drag: Drag
    start: Point
    slip: QPointF  # from the pointer to the mark, so that the mark does not jump to the pointer


class LiveStack(Stack):
    hovered = Signal(str)
    released = Signal()
    linked = Signal(str)
    """The user clicked on this input."""

    def __init__(self, controller: Controller, name: str) -> None:
        self._grab: _Grab | None = None
        super().__init__()
        self._controller = controller
        self.setObjectName(name)
        self.setAccessibleName(name.capitalize())
        self.setAcceptDrops(False)  # a dropped file is the window's business
        self.viewport().setAcceptDrops(False)

    @property
    def dragging(self) -> bool:
        return self._grab is not None

    def _place(self, pane: Pane, event: QMouseEvent) -> QPointF:
        return pane.box.mapFromScene(self.mapToScene(event.position().toPoint()))

    def _under(self, event: QMouseEvent) -> tuple[Pane, QPointF] | None:
        places = ((pane, self._place(pane, event)) for pane in self.panes)
        return next(((pane, place) for pane, place in places if pane.box.rect().contains(place)), None)

    def _link_under(self, event: QMouseEvent) -> str | None:
        """The name on the axis counts too."""
        for pane in self.panes:
            if pane.chart and pane.chart.link and 0 <= (place := self._place(pane, event)).y() <= pane.frame.height:
                return pane.chart.link(pane.frame.point(place.x(), place.y()))
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (name := self._link_under(event)):
            self.linked.emit(name)
            return
        if event.button() == Qt.MouseButton.LeftButton and (under := self._under(event)):
            pane, place = under
            if (mark := pane.draggable_at(place)) and mark.drag:
                frame, slip = pane.frame, QPointF()
                if isinstance(mark, Guide):
                    slip = (
                        QPointF(0, frame.y(mark.at) - place.y())
                        if mark.level
                        else QPointF(frame.x(mark.at) - place.x(), 0)
                    )
                elif isinstance(mark, Dot) and mark.role != "centre":
                    slip = QPointF(frame.x(mark.at.x), frame.y(mark.at.y)) - place
                self._grab = _Grab(pane, mark.drag, frame.point(place.x(), place.y()), slip)
                return
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grab is None:
            super().mouseMoveEvent(event)
            self._hover(event)
            return
        grab, frame = self._grab, self._grab.pane.frame
        place = self._place(grab.pane, event) + grab.slip
        end = frame.point(min(max(place.x(), 0), frame.width), min(max(place.y(), 0), frame.height))
        with suppress(ScenarioError):  # the mark stops at the last place that is allowed
            self._controller.preview(grab.drag.move(grab.start, end, frame.pixel))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._grab is None:
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._controller.apply(f"Drag {self._grab.drag.name}", self._controller.scenario)
            self._let_go()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (under := self._under(event)):
            pane, place = under
            if pane.chart and (pick := pane.chart.pick):
                point = pane.frame.point(place.x(), place.y())
                with suppress(ScenarioError):
                    self._controller.apply(f"Place {pick.name}", pick.move(point, point, pane.frame.pixel))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._grab is not None:
            self._controller.cancel_preview()
            self._let_go()
        elif event.key() in _VIEW_KEYS and self.panes and (chart := self.panes[0].chart) and chart.zooms:
            scale, *shifts = _VIEW_KEYS[Qt.Key(event.key())]
            middles = [
                (low + high) / 2 + shift * (high - low)
                for (low, high), shift in zip((chart.x_range, chart.y_range), shifts, strict=True)
            ]
            halves = [scale * (high - low) / 2 for low, high in (chart.x_range, chart.y_range)]
            self.zoomed.emit([(middle - half, middle + half) for middle, half in zip(middles, halves, strict=True)])
        else:
            event.ignore()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            place = self.mapToScene(event.pos())
            return explain_terms(" ; ".join(pane.words_at(place) for pane in self.panes), event, self)
        return super().viewportEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.hovered.emit("")

    def _let_go(self) -> None:
        self._grab = None
        self.released.emit()

    def _hover(self, event: QMouseEvent) -> None:
        text, mark = "", None
        if under := self._under(event):
            pane, place = under
            mark = pane.draggable_at(place)
            if pane.chart and pane.chart.read_out:
                text = pane.chart.read_out(pane.frame.point(place.x(), place.y()))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if self._link_under(event) else _cursor(mark))
        self.hovered.emit(text)


def _cursor(mark: Mark | None) -> Qt.CursorShape:
    if mark is None:
        return Qt.CursorShape.CrossCursor
    if isinstance(mark, Guide):
        return Qt.CursorShape.SizeVerCursor if mark.level else Qt.CursorShape.SizeHorCursor
    return Qt.CursorShape.OpenHandCursor
