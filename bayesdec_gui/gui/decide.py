"""The Decide workspace: the plots, and the choice of which to show."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QSizePolicy

from bayesdec_gui.charts.catalogue import PLOTS, charts
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.charts.marks import Chart, Range
from bayesdec_gui.charts.viewpoint import Viewpoint
from bayesdec_gui.core.line import Line
from bayesdec_gui.core.trial import first_trial
from bayesdec_gui.gui.controller import Controller
from bayesdec_gui.gui.figure_controls import FigureControls
from bayesdec_gui.gui.panes.live import LiveStack
from bayesdec_gui.gui.tasks import Task
from bayesdec_gui.gui.theme import theme_of
from bayesdec_gui.gui.widgets import View, button, column, label, tip

_COARSE = 90  # grid cells across a plane while it is changing


class Decide(View):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.setObjectName("page")
        self._viewpoint = Viewpoint()
        self._notes = label(role="quiet", wrap=True)
        self._notes.setMaximumHeight(4 * self.fontMetrics().height())
        self._trial = QCheckBox("Try your own threshold")
        self._trial.setToolTip(tip("Drag a threshold x̂, and see the error that it adds to the least possible"))
        self._trial.clicked.connect(self._toggle_trial)
        self._unzoom = button("Reset zoom", "Show the whole of every class again", self._reset_zoom)
        self._controls = FigureControls(self._trial, None, self._unzoom)
        self._controls.chosen.connect(self.refresh)
        self._plots = LiveStack(controller)
        self._plots.zoomed.connect(self._zoom)
        self._plots.released.connect(self.refresh)
        self._plots.hovered.connect(self._read_out)
        self._refining = Task(self)
        self._refining.finished.connect(self._display)
        self._hint, self._status = "", label(role="quiet")
        self._status.setObjectName("read-out")
        self._status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setContentsMargins(10, 6, 6, 4)
        self.setLayout(column(self._notes, self._controls, self._plots, self._status))
        controller.opened.connect(self._start_over)

    @property
    def figure(self) -> Figure:
        """What is on show, for exporting."""
        return replace(self._controls.figure(self.controller.scenario), ranges=self._viewpoint.zooms)

    def refresh(self) -> None:
        analysis, figure = self.controller.analysis, self.figure
        self._notes.setText(analysis.scenario.notes)
        self._notes.setVisible(bool(analysis.scenario.notes))
        self._trial.setVisible(analysis.offers_trial)
        self._trial.setChecked(analysis.trial is not None)
        names = PLOTS[figure.plots[0]].shown(analysis.scenario, figure)
        figure = replace(figure, ranges=self._viewpoint.ranges(analysis, figure, names, self._plots.dragging))
        self._unzoom.setVisible(bool(self._viewpoint.zooms))
        self._display(charts(analysis, replace(figure, detail=_COARSE)))
        self._refining.cancel()
        if len(names) == 2:
            self._refining.start(lambda _: charts(analysis, figure), delay=0.12)

    def _display(self, shown: dict[str, Chart]) -> None:
        self._plots.display(list(shown.values()), theme_of(self), self._plots.dragging)
        self._hint = next(iter(shown.values())).hint
        self._read_out("")

    def _reset_zoom(self) -> None:
        self._viewpoint.reset()
        self.refresh()

    def _start_over(self) -> None:
        self._viewpoint.reset()
        self._controls.start_over()

    def _zoom(self, ranges: Sequence[Range]) -> None:
        self._viewpoint.zoom_to(ranges)
        self.refresh()

    def _read_out(self, text: str) -> None:
        self._status.setText(text or self._hint)

    def _toggle_trial(self, wanted: bool) -> None:
        line = self.controller.analysis.rule
        at = (
            first_trial(line, self.controller.scenario.observation.get(line.name))
            if wanted and isinstance(line, Line)
            else None
        )
        if wanted and not {"joint", "weighted"} & set(self.figure.plots):
            self._controls.start_over()  # back to the plot in which its areas are shaded
        self.controller.apply("Try your own threshold", replace(self.controller.scenario, trial_threshold=at))
