"""Base classes for the workspaces that have plots, and the check box for trying a threshold of one's own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from textwrap import shorten

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Chart
from bayesdec_gui.display.document import Block, with_answer_in_bold
from bayesdec_gui.display.formats import with_hats_in_place
from bayesdec_gui.gui.plotting.live import LiveStack
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.views import AsyncView
from bayesdec_gui.gui.widgets.controls import ElidedLabel, column, label, row, tip
from bayesdec_gui.gui.widgets.preferences import Splitter, magnification
from bayesdec_gui.gui.widgets.reader import ResultsBrowser
from bayesdec_gui.gui.widgets.theme import theme_of
from bayesdec_gui.gui.workspaces.figure_controls import Choice

_LONGEST_NOTES = 400  # characters, which is about four lines in a small window
_MORE_NOTES = " … (point here for the rest)"


class Workspace(AsyncView):
    """Shows interactive plots, with a line under them that reads out the values at the pointer.

    `name` is the plots' object name, and their name for screen readers. Subclasses lay out the widgets.
    """

    def __init__(self, controller: Controller, name: str) -> None:
        super().__init__(controller)
        self.setObjectName("page")
        self.setContentsMargins(10, 6, 6, 4)
        self._notes = label(role="quiet", wrap=True)
        self._notes.setParent(self)  # not every workspace lays it out, and without a parent it would outlive the window
        self._notes.hide()
        self._notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._plots = LiveStack(controller, name)
        self._plots.drag_ended.connect(self.refresh)
        self._plots.hovered.connect(self._show_read_out)
        self._shown: dict[str, Chart] = {}
        controller.opened.connect(self._forget_charts)
        self._hint = ""
        self._status = ElidedLabel("quiet")
        self._status.setObjectName("read-out")

    @property
    def figure(self) -> Figure:
        """The description of the plots on show, from which they can also be exported."""
        raise NotImplementedError

    def _display_charts(self, shown: dict[str, Chart]) -> None:
        """Show charts by plot name. One that is not ready leaves the last in its place, faded, to avoid flicker."""
        for name, chart in shown.items():
            if chart.stale and name in self._shown:
                message = self.controller.background.pending.message
                shown[name] = replace(self._shown[name], stale=True, pick=None, read_out=None, hint=message)
        self._shown = shown
        self._plots.display(list(shown.values()), theme_of(self), self._plots.dragging)
        self._hint = next((chart.hint for chart in shown.values() if chart.hint), "")
        self._show_read_out("")

    def let_go(self) -> None:
        self._plots.clear()

    def _forget_charts(self) -> None:
        self._shown = {}

    def _show_read_out(self, text: str) -> None:
        """Show the text under the plots or, if it is empty, the charts' hint."""
        self._status.setText(text or self._hint)

    def _show_notes(self, wanted: bool = True) -> None:
        """Show up to four lines of the scenario's notes, if `wanted`, unless large text leaves no room for them."""
        notes = with_hats_in_place(self.controller.scenario.notes)
        self._notes.setMaximumHeight(4 * self.fontMetrics().lineSpacing())
        if tip(notes) != self._notes.toolTip():
            is_long = len(notes) > _LONGEST_NOTES
            self._notes.setText(shorten(notes, _LONGEST_NOTES, placeholder=_MORE_NOTES) if is_long else notes)
            self._notes.setToolTip(tip(notes))
        self._notes.setVisible(wanted and bool(notes) and magnification() == 1)


class TrialSwitch(QCheckBox):
    """Shows a check box that adds the user's own threshold to the scenario, or removes it."""

    def __init__(self, controller: Controller) -> None:
        super().__init__("Try your own threshold")
        self._controller = controller
        self.setToolTip(tip("Drag a threshold x̂, and see how it compares with the best"))
        self.clicked.connect(self._toggle)

    def _toggle(self, wanted: bool) -> None:
        scenario, line = self._controller.scenario, self._controller.analysis.line
        threshold = 1.0 if line is None else line.suggested_trial(line.position_of(scenario.observation))
        self._controller.apply(
            "Try your own threshold", replace(scenario, trial_threshold=threshold if wanted else None)
        )


class ReportingWorkspace(Workspace):
    """Shows plots above a pane of results in words and tables. `text_name` names that pane for screen readers."""

    def __init__(self, controller: Controller, name: str, text_name: str) -> None:
        super().__init__(controller, name)
        self._reader, self._plot_area = ResultsBrowser(text_name), QWidget()
        self._reader.unfolded.connect(self.refresh)
        controller.opened.connect(self._reset_choices)

    def _lay_out(
        self, above: Sequence[QWidget | QLayout], choices: Sequence[QWidget], footer_controls: Sequence[QWidget]
    ) -> None:
        """Arrange the page: `above` at the top, `choices` over the plots, and `footer_controls` beside the read-out."""
        self.setLayout(self._page(above, choices, footer_controls))

    def _page(
        self, above: Sequence[QWidget | QLayout], choices: Sequence[QWidget], footer_controls: Sequence[QWidget]
    ) -> QLayout:
        """Return the layout that `_lay_out` gives the whole workspace, for one that puts something beside it."""
        footer = row(self._status, *footer_controls)
        footer.setStretch(0, 1)
        self._plot_area.setLayout(column(row(*choices, None, spacing=10), self._plots, footer))
        splitter = Splitter(
            self._plots.objectName(), Qt.Orientation.Vertical, {self._plot_area: 660, self._reader: 340}
        )
        page = column(*above, splitter)
        page.setStretch(len(above), 1)
        return page

    def _show_plots_and_text(self, figure: Figure, blocks: Callable[[Analysis], Sequence[Block]]) -> None:
        self._plot_area.setVisible(bool(figure.plots))
        self._display_charts(charts(self.controller.analysis, replace(figure, scale=self.controller.axis_scale)))
        self._reader.display(with_answer_in_bold(blocks(self.controller.analysis)))

    def let_go(self) -> None:
        super().let_go()
        self._reader.display(())

    def _reset_choices(self) -> None:
        """Scroll the text to the top and forget the user's choices, when another scenario is opened."""
        self._reader.verticalScrollBar().setValue(0)
        for choice in self.findChildren(Choice):
            choice.reset()
