"""The frame of one section of the page: a heading, a few controls, its text and its plot."""

import math
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QSizePolicy, QWidget

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import PLOTS, charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Chart
from bayesdec_gui.display.document import Block, Grid
from bayesdec_gui.gui.plotting.live import LiveStack
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.views import AsyncView
from bayesdec_gui.gui.widgets.controls import ElidedLabel, button, column, row, tip
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.preferences import magnification
from bayesdec_gui.gui.widgets.reader import ResultsBrowser
from bayesdec_gui.gui.widgets.theme import theme_of
from bayesdec_gui.gui.workspaces.figure_controls import Choice

# In pixels, at the usual size of text.
_PLOT_HEIGHT, _NARROWEST_PLOT, _WIDEST_PLOT = 370, 280, 560
_NARROWEST_TEXT, _WIDEST_ROW_NAME, _CELL_PADDING, _GAP = 300, 130, 7, 10


def enlarge(widget: QWidget, factor: float) -> None:
    """Make a widget's text so many times the size of the window's, which the user can change."""
    font, size = widget.font(), widget.window().font().pointSizeF() * factor
    if font.pointSizeF() != size:
        font.setPointSizeF(size)
        widget.setFont(font)


class _Text(ResultsBrowser):
    """Shows results at their full height, so that it is the page that scrolls."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.least_height = 0
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        size = self.document().size()
        bar = self.horizontalScrollBar().sizeHint().height() if size.width() > self.viewport().width() else 0
        return QSize(_NARROWEST_TEXT, max(math.ceil(size.height()) + bar + 2, self.least_height))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    @property
    def has_open_fold(self) -> bool:
        """Whether the user has opened any of its folds."""
        return bool(self._opened)

    def width_for(self, grid: Grid, widest_name: float = _WIDEST_ROW_NAME) -> float:
        """Return the width at which no figure of a table is broken. Its headings and its rows' names may be."""
        measure, scale = self.fontMetrics().horizontalAdvance, magnification()
        widths = [max(measure(str(cell)) for cell in cells) for cells in zip(*grid.rows, strict=False)]
        for j, heading in enumerate(grid.header[: len(widths)]):
            widths[j] = max([widths[j], *map(measure, str(heading).split())])
        names = [min(each, widest_name * scale) for each in widths[:1]]
        return sum(names) + sum(widths[1:]) + _CELL_PADDING * scale * (len(widths) + 1)


class _Plot(LiveStack):
    """Shows a chart that leaves the wheel to the page."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Section(AsyncView):
    """Shows one section. While it is scrolled out of sight it does nothing, and the page calls `catch_up` later.

    `name` is what screen readers call its text, and begins the names of its controls.
    """

    export_asked = Signal()
    hovered = Signal(str)

    def __init__(self, controller: Controller, name: str) -> None:
        super().__init__(controller)
        self.name, self.figure = name, Figure(())
        self._is_behind, self._table_width, self._unbroken_width = True, 0.0, 0.0
        self._chart: Chart | None = None
        self._plot_names: dict[str, str] = {}
        self._heading = ElidedLabel("heading")
        self.text, self.plots = _Text(name), _Plot(controller, f"{name} plot")
        self.text.unfolded.connect(self.refresh)
        self.plots.drag_ended.connect(self.refresh)
        self.plots.hovered.connect(lambda text: self.hovered.emit(text or (self._chart.hint if self._chart else "")))
        self._plot_choice = Choice("Plot", f"Plot of {name}")
        self._plot_choice.chooser.setMaximumWidth(190)
        export = button("Export…", f"Export the plot of {name}", self.export_asked.emit)
        self._plot_area = QWidget()
        self._plot_area.setLayout(column(row(self._plot_choice, None, export), self.plots))
        self._body = row(self.text, self._plot_area, spacing=_GAP)
        for part in (self.text, self._plot_area):
            self._body.setAlignment(part, Qt.AlignmentFlag.AlignTop)
        self.plots.setFixedHeight(_PLOT_HEIGHT)
        self.plots.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def _lay_out(self, *controls: QWidget) -> None:
        """Put the controls beside the heading, under a line that parts the section from the one above."""
        line = QFrame()
        line.setObjectName("divider")
        line.setFixedHeight(1)
        header = row(self._heading, *controls, spacing=10)
        header.setStretch(0, 1)
        self.setLayout(column(line, header, self._body))

    def refresh(self) -> None:
        self._is_behind = self.visibleRegion().isEmpty()
        if not self._is_behind:
            self.update_now()

    def update_now(self) -> None:
        """Show the present results, whether or not the section is in sight."""
        super().refresh()
        # Results that are on their way keep their room, or the page would jump at every edit.
        self.text.least_height = self.text.height() if self._waiting else 0
        self.text.updateGeometry()

    def let_go(self) -> None:
        self._chart = None
        self.plots.clear()
        self.text.display(())

    def catch_up(self) -> None:
        """Refresh, if a change has been missed while the section was out of sight."""
        if self._is_behind:
            self.refresh()

    def _show_title(self, title: str) -> None:
        enlarge(self._heading, 1.15)
        self._heading.setText(title)
        self._heading.setToolTip(tip(title))

    def _offer_plots(self, names: Sequence[str], wanted: str | None) -> tuple[str, ...]:
        """List the plots, and return the wanted one or else the first, if there are any."""
        self._plot_names = {PLOTS[name].label: name for name in reversed(names)}
        shown = (wanted,) if wanted is not None and wanted in names else tuple(names[:1])
        labels = list(dict.fromkeys(PLOTS[name].label for name in names))
        self._plot_choice.offer(labels, PLOTS[shown[0]].label if shown else None)
        return shown

    def _chosen_plot(self) -> str:
        return self._plot_names[self._plot_choice.chooser.currentText()]

    def _display(self, analysis: Analysis, blocks: Sequence[Block], figure: Figure) -> None:
        """Show the text and the plot. A chart that is not ready leaves the last in its place, faded."""
        is_same_plot, self.figure = figure == self.figure, figure
        self._plot_area.setVisible(bool(figure.plots))
        if grids := [each for each in blocks if isinstance(each, Grid)]:
            self._table_width = max(map(self.text.width_for, grids))
            # Qt breaks a figure before it has used all of the room, so the plot gives up some more if it can.
            self._unbroken_width = 1.06 * max(self.text.width_for(each, math.inf) for each in grids)
        self._arrange()
        self.text.display(blocks)
        for chart in charts(analysis, replace(figure, scale=self.controller.axis_scale)).values():
            if chart.stale and is_same_plot and self._chart is not None:
                message = self.controller.background.pending.message
                chart = replace(self._chart, stale=True, pick=None, read_out=None, hint=message)
            self._chart = chart
            self.plots.display([chart], theme_of(self), self.plots.dragging)

    def _arrange(self) -> None:
        """Put the plot beside the text if the tables leave it room, and otherwise below."""
        scale = magnification()
        room = self.width() - _GAP - max(self._table_width, _NARROWEST_TEXT * scale)
        is_beside = room >= _NARROWEST_PLOT * scale and not self.text.has_open_fold
        spare = max(min(room, self.width() - _GAP - self._unbroken_width), _NARROWEST_PLOT * scale)
        width = min(spare, self.width() / 2, _WIDEST_PLOT * scale) if is_beside else self.width()
        self._plot_area.setMaximumWidth(round(max(width, _NARROWEST_PLOT * scale)))
        self._body.setDirection(QBoxLayout.Direction.LeftToRight if is_beside else QBoxLayout.Direction.TopToBottom)
        self._body.setStretch(0, self.width() - round(width) if is_beside else 0)
        self._body.setStretch(1, round(width) if is_beside else 0)
        self.plots.setFixedHeight(round(_PLOT_HEIGHT * scale))

    @guarded()
    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._arrange()
