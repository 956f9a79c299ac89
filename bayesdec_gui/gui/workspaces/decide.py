"""The Decide workspace: the plots, and the choice of which to show."""

from collections.abc import Sequence
from dataclasses import replace

from bayesdec_gui.charts.catalogue import PLOTS, charts
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.charts.marks import Range
from bayesdec_gui.charts.viewpoint import Viewpoint
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.tasks import Task
from bayesdec_gui.gui.widgets.controls import button, column
from bayesdec_gui.gui.workspaces.base import TrialSwitch, Workspace
from bayesdec_gui.gui.workspaces.figure_controls import FigureControls

_COARSE = 90  # grid cells across a plane while it is changing


class Decide(Workspace):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "plots")
        self._viewpoint = Viewpoint()
        self._trial = TrialSwitch(controller)
        self._trial.clicked.connect(self._show_trial)
        self._unzoom = button("Reset zoom", "Show the whole of every class again", self._reset_zoom)
        self._controls = FigureControls(self._trial, None, self._unzoom)
        self._controls.chosen.connect(self.refresh)
        self._plots.zoomed.connect(self._zoom)
        self._refining = Task(self)
        self._refining.finished.connect(self._display)
        self._refining.failed.connect(lambda error: self._read_out(f"Drawn coarsely only: {error}"))
        self.setLayout(column(self._notes, self._controls, self._plots, self._status))
        controller.opened.connect(self._start_over)

    @property
    def figure(self) -> Figure:
        return replace(self._controls.figure(self.controller.analysis), ranges=self._viewpoint.zooms)

    def show_results(self) -> None:
        analysis, figure = self.controller.analysis, self.figure
        self._show_notes()
        self._trial.setVisible(analysis.offers_trial)
        self._trial.setChecked(analysis.trial is not None)
        names = PLOTS[figure.plots[0]].shown(analysis.scenario, figure)
        figure = replace(figure, ranges=self._viewpoint.ranges(analysis, figure, names, self._plots.dragging))
        self._unzoom.setVisible(bool(self._viewpoint.zooms))
        self._display(charts(analysis, replace(figure, detail=_COARSE)))
        self._refining.cancel()
        if len(names) == 2:
            self._refining.start(lambda _: charts(analysis, figure), delay=0.12)

    def _reset_zoom(self) -> None:
        self._viewpoint.reset()
        self.refresh()

    def _start_over(self) -> None:
        self._viewpoint.reset()
        self._controls.start_over()

    def _zoom(self, ranges: Sequence[Range]) -> None:
        self._viewpoint.zoom_to(ranges)
        self.refresh()

    def _show_trial(self, wanted: bool) -> None:
        if wanted and not {"joint", "weighted"} & set(self.figure.plots):
            self._controls.start_over()  # back to the plot in which its areas are shaded
            self.refresh()
