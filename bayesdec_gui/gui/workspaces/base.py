"""What the workspaces with plots share: the live stack, its read-out, and the user's own threshold."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLayout, QSizePolicy, QWidget

from bayesdec_gui.charts.catalogue import PLOTS, charts
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.charts.marks import Chart
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.gui.plotting.live import LiveStack
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.views import AsyncView
from bayesdec_gui.gui.widgets.controls import column, label, row, tip
from bayesdec_gui.gui.widgets.preferences import Splitter, magnification
from bayesdec_gui.gui.widgets.reader import Reader
from bayesdec_gui.gui.widgets.theme import theme_of
from bayesdec_gui.gui.workspaces.figure_controls import Choice
from bayesdec_gui.text.document import Block


class Workspace(AsyncView):
    def __init__(self, controller: Controller, name: str) -> None:
        super().__init__(controller)
        self.setObjectName("page")
        self.setContentsMargins(10, 6, 6, 4)
        self._notes = label(role="quiet", wrap=True)
        self._plots = LiveStack(controller, name)
        self._plots.released.connect(self.refresh)
        self._plots.hovered.connect(self._read_out)
        self._shown: dict[str, Chart] = {}
        controller.opened.connect(self._forget_charts)
        self._hint, self._status = "", label(role="quiet")
        self._status.setObjectName("read-out")
        self._status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    @property
    def figure(self) -> Figure:
        """What is on show, for exporting."""
        raise NotImplementedError

    def _display(self, shown: dict[str, Chart]) -> None:
        """A chart that is not ready leaves the last one in its place, faded, so that nothing flickers."""
        for name, chart in shown.items():
            if chart.stale and name in self._shown:
                faded = {
                    "stale": True,
                    "pick": None,
                    "read_out": None,
                    "hint": self.controller.background.pending.message,
                }
                shown[name] = replace(self._shown[name], **faded)  # type: ignore[arg-type]
        self._shown = shown
        self._plots.display(list(shown.values()), theme_of(self), self._plots.dragging)
        self._hint = next((chart.hint for chart in shown.values() if chart.hint), "")
        self._read_out("")

    def _forget_charts(self) -> None:
        self._shown = {}

    def _read_out(self, text: str) -> None:
        self._status.setText(text or self._hint)

    def _show_notes(self, wanted: bool = True) -> None:
        notes = self.controller.scenario.notes
        self._notes.setMaximumHeight(4 * self.fontMetrics().height())
        if notes != self._notes.text():
            self._notes.setText(notes)
            self._notes.setToolTip(tip(notes))
        self._notes.setVisible(wanted and bool(notes) and magnification() == 1)


class TrialSwitch(QCheckBox):
    def __init__(self, controller: Controller) -> None:
        super().__init__("Try your own threshold")
        self._controller = controller
        self.setToolTip(tip("Drag a threshold x̂, and see how it compares with the best"))
        self.clicked.connect(self._toggle)

    def _toggle(self, wanted: bool) -> None:
        scenario, line = self._controller.scenario, self._controller.analysis.rule.line
        at = 1.0 if line is None else line.suggested_trial(line.position_of(scenario.observation))
        self._controller.apply("Try your own threshold", replace(scenario, trial_threshold=at if wanted else None))


class ReportingWorkspace(Workspace):
    """Plots over figures in words."""

    def __init__(self, controller: Controller, name: str, figures: str) -> None:
        super().__init__(controller, name)
        self._reader, self._upper = Reader(figures), QWidget()
        controller.opened.connect(self._start_over)

    def _lay_out(self, above: Sequence[QWidget | QLayout], beside: Sequence[QWidget], under: Sequence[QWidget]) -> None:
        footer = row(self._status, *under)
        footer.setStretch(0, 1)
        self._upper.setLayout(column(row(*beside, None, spacing=10), self._plots, footer))
        splitter = Splitter(self._plots.objectName(), Qt.Orientation.Vertical, {self._upper: 660, self._reader: 340})
        self.setLayout(page := column(*above, splitter))
        page.setStretch(len(above), 1)

    def _show(self, figure: Figure, blocks: Callable[[Analysis], Sequence[Block]]) -> None:
        self._upper.setVisible(bool(figure.plots))
        self._display(charts(self.controller.analysis, figure))
        self._reader.display(blocks(self.controller.analysis))

    def _start_over(self) -> None:
        self._reader.verticalScrollBar().setValue(0)
        for choice in self.findChildren(Choice):
            choice.start_over()


class PairedWorkspace(ReportingWorkspace):
    """Two plots of the user's choice side by side."""

    def __init__(self, controller: Controller, name: str, figures: str) -> None:
        super().__init__(controller, name, figures)
        self._pair = self._left, self._right = (
            Choice("Show", f"Left of the {name}"),
            Choice("and", f"Right of the {name}"),
        )
        for choice in self._pair:
            choice.chooser.activated.connect(self.refresh)

    def _offered(self) -> list[str]:
        """The plots that apply."""
        raise NotImplementedError

    @property
    def figure(self) -> Figure:
        names = {PLOTS[name].label: name for name in self._offered()}
        left = self._left.chosen_or_first(list(names), least=1)
        right = self._right.chosen_or_first([*(label for label in names if label != left), "nothing else"])
        return Figure(tuple(names[label] for label in (left, right) if label in names))
