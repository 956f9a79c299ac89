"""Makes the charts on screen respond to the mouse and the keyboard."""

from contextlib import suppress
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent

from bayesdec_gui.display.charts.marks import Dot, Drag, Guide, Mark, Point, Range
from bayesdec_gui.gui.plotting.geometry import Frame
from bayesdec_gui.gui.plotting.pane import Pane
from bayesdec_gui.gui.plotting.stack import Stack
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import explain_terms
from bayesdec_gui.util.checks import ScenarioError

_VIEW_KEYS = {  # the factor on each range's length, then the shifts in x and y as shares of that length
    Qt.Key.Key_Plus: (0.7, 0.0, 0.0),
    Qt.Key.Key_Equal: (0.7, 0.0, 0.0),
    Qt.Key.Key_Minus: (1 / 0.7, 0.0, 0.0),
    Qt.Key.Key_Left: (1.0, -0.1, 0.0),
    Qt.Key.Key_Right: (1.0, 0.1, 0.0),
    Qt.Key.Key_Down: (1.0, 0.0, -0.1),
    Qt.Key.Key_Up: (1.0, 0.0, 0.1),
}


@dataclass(frozen=True)
class _ActiveDrag:
    """Holds what is needed to follow a drag from the press of the button to its release."""

    pane: Pane
    drag: Drag
    start: Point  # where the button was pressed, in data units
    offset: QPointF  # pixels from the pointer to the mark, so that the mark does not jump to the pointer


class LiveStack(Stack):
    """Shows charts whose marks can be dragged, or placed by a double click, to edit the scenario.

    A drag previews each step, and becomes one undoable change on release. Escape cancels it. The +, − and arrow keys
    zoom and pan.
    """

    hovered = Signal(str)
    """Carries the read-out for the point under the pointer, or "" if there is none."""
    drag_ended = Signal()
    input_clicked = Signal(str)
    """Carries the name of the scenario's input that the user clicked on in a chart."""

    def __init__(self, controller: Controller, name: str) -> None:
        self._active_drag: _ActiveDrag | None = None
        super().__init__()
        self._controller = controller
        self.setObjectName(name)
        self.setAccessibleName(name.capitalize())
        self.setAcceptDrops(False)  # a dropped file is the window's business
        self.viewport().setAcceptDrops(False)

    @property
    def dragging(self) -> bool:
        """Whether the user is dragging a mark."""
        return self._active_drag is not None

    def _position_in(self, pane: Pane, event: QMouseEvent) -> QPointF:
        """Return the pointer's position in the pixels of a pane's plot."""
        return pane.box.mapFromScene(self.mapToScene(event.position().toPoint()))

    def _pane_under(self, event: QMouseEvent) -> tuple[Pane, QPointF] | None:
        """Return the pane whose plot is under the pointer and the position in it, or None."""
        places = ((pane, self._position_in(pane, event)) for pane in self.panes)
        return next(((pane, place) for pane, place in places if pane.box.rect().contains(place)), None)

    def _link_under(self, event: QMouseEvent) -> str | None:
        """Return the name of the input that a click here leads to, or None. Its name on the left axis counts too."""
        for pane in self.panes:
            if pane.chart and pane.chart.link:
                place = self._position_in(pane, event)
                if 0 <= place.y() <= pane.frame.height:
                    return pane.chart.link(pane.frame.point(place.x(), place.y()))
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            if name := self._link_under(event):
                self.input_clicked.emit(name)
                return
            if under := self._pane_under(event):
                pane, place = under
                mark = pane.draggable_at(place)
                if mark and mark.drag:
                    start = pane.frame.point(place.x(), place.y())
                    self._active_drag = _ActiveDrag(pane, mark.drag, start, _offset_to(mark, pane.frame, place))
                    return
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._active_drag is None:
            super().mouseMoveEvent(event)
            self._hover(event)
            return
        active, frame = self._active_drag, self._active_drag.pane.frame
        place = self._position_in(active.pane, event) + active.offset
        end = frame.point(min(max(place.x(), 0), frame.width), min(max(place.y(), 0), frame.height))
        with suppress(ScenarioError):  # the mark stops at the last place that is allowed
            self._controller.preview(active.drag.move(active.start, end, frame.pixel))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._active_drag is None:
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._controller.apply(f"Drag {self._active_drag.drag.name}", self._controller.scenario)
            self._end_drag()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (under := self._pane_under(event)):
            pane, place = under
            if pane.chart and (pick := pane.chart.pick):
                point = pane.frame.point(place.x(), place.y())
                with suppress(ScenarioError):
                    self._controller.apply(f"Place {pick.name}", pick.move(point, point, pane.frame.pixel))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        chart = self.panes[0].chart if self.panes else None
        if event.key() == Qt.Key.Key_Escape and self._active_drag is not None:
            self._controller.cancel_preview()
            self._end_drag()
        elif event.key() in _VIEW_KEYS and chart and chart.zooms:
            scale, x_shift, y_shift = _VIEW_KEYS[Qt.Key(event.key())]
            self.zoomed.emit(
                [_zoom_and_pan(chart.x_range, scale, x_shift), _zoom_and_pan(chart.y_range, scale, y_shift)]
            )
        else:
            event.ignore()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            place = self.mapToScene(event.pos())
            return explain_terms(" ; ".join(pane.text_at(place) for pane in self.panes), event, self)
        return super().viewportEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.hovered.emit("")

    def _end_drag(self) -> None:
        self._active_drag = None
        self.drag_ended.emit()

    def _hover(self, event: QMouseEvent) -> None:
        """Set the cursor to suit what is under the pointer, and emit the read-out for that point."""
        text, mark = "", None
        if under := self._pane_under(event):
            pane, place = under
            mark = pane.draggable_at(place)
            if isinstance(mark, Guide) and mark.screen_only:  # its label is a hint, which is not painted
                text = mark.label.capitalize()
            elif pane.chart and pane.chart.read_out:
                text = pane.chart.read_out(pane.frame.point(place.x(), place.y()))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if self._link_under(event) else _cursor(mark))
        self.hovered.emit(text)


def _offset_to(mark: Mark, frame: Frame, pointer: QPointF) -> QPointF:
    """Return the pixels from the pointer to a guide or a dot. It is zero for other marks, and for a class's centre."""
    if isinstance(mark, Guide):
        if mark.horizontal:
            return QPointF(0, frame.y(mark.at) - pointer.y())
        return QPointF(frame.x(mark.at) - pointer.x(), 0)
    if isinstance(mark, Dot) and mark.role != "centre":
        return QPointF(frame.x(mark.at.x), frame.y(mark.at.y)) - pointer
    return QPointF()


def _zoom_and_pan(shown: Range, scale: float, shift: float) -> Range:
    """Return a range that is `scale` times as long, with its middle moved by `shift` times the old length."""
    low, high = shown
    middle = (low + high) / 2 + shift * (high - low)
    half = scale * (high - low) / 2
    return middle - half, middle + half


def _cursor(mark: Mark | None) -> Qt.CursorShape:
    if mark is None:
        return Qt.CursorShape.CrossCursor
    if isinstance(mark, Guide):
        return Qt.CursorShape.SizeVerCursor if mark.horizontal else Qt.CursorShape.SizeHorCursor
    return Qt.CursorShape.OpenHandCursor
