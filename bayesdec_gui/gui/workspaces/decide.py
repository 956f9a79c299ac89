"""The Decide workspace, which plots the model and the decision rule."""

from collections.abc import Sequence
from dataclasses import replace

from bayesdec_gui.analysis.figures import offers_trial, trial_on_line
from bayesdec_gui.catalogue.plots import PLOTS, charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Range
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.tasks import Task
from bayesdec_gui.gui.widgets.controls import button, column
from bayesdec_gui.gui.workspaces.base import TrialSwitch, Workspace
from bayesdec_gui.gui.workspaces.figure_controls import FigureControls
from bayesdec_gui.topics.decide.charts.viewpoint import Viewpoint

_COARSE_DETAIL = 90  # grid cells across a plane while it is changing
_FINE_DELAY = 0.12  # seconds without a change before a plane is drawn in full detail


class Decide(Workspace):
    """Shows the chosen plots along one or two variables, where the user can drag the inputs and zoom."""

    def __init__(self, controller: Controller, name: str = "plots") -> None:
        super().__init__(controller, name)
        self._viewpoint = Viewpoint()
        self._trial_switch = TrialSwitch(controller)
        self._trial_switch.clicked.connect(self._show_trial)
        self._reset_zoom_button = button("Reset zoom", "Show the whole of every class again", self._reset_zoom)
        self._controls = FigureControls(self._trial_switch, None, self._reset_zoom_button)
        self._controls.changed.connect(self.refresh)
        self._plots.zoomed.connect(self._zoom)
        self._fine_drawing = Task(self)
        self._fine_drawing.finished.connect(self._display_charts)
        self._fine_drawing.failed.connect(lambda error: self._show_read_out(f"Drawn coarsely only: {error}"))
        self._lay_out()
        controller.opened.connect(self._reset_view)

    @property
    def figure(self) -> Figure:
        return replace(self._chosen_figure(), ranges=self._viewpoint.zooms, scale=self.controller.axis_scale)

    def _chosen_figure(self) -> Figure:
        return self._controls.figure(self.controller.analysis)

    def _lay_out(self) -> None:
        self.setLayout(column(self._notes, self._controls, self._plots, self._status))

    def show_results(self) -> None:
        """Draw the plots at once. A plane is drawn coarsely first, and again in full detail from a worker thread."""
        analysis, figure = self.controller.analysis, self.figure
        self._show_notes()
        self._trial_switch.setVisible(offers_trial(analysis))
        self._trial_switch.setChecked(trial_on_line(analysis) is not None)
        axis_names = PLOTS[figure.plots[0]].shown(analysis.scenario, figure)
        figure = replace(figure, ranges=self._viewpoint.ranges(analysis, figure, axis_names, self._plots.dragging))
        self._reset_zoom_button.setVisible(bool(self._viewpoint.zooms))
        self._display_charts(charts(analysis, replace(figure, detail=_COARSE_DETAIL)))
        self._fine_drawing.cancel()
        if len(axis_names) == 2:
            self._fine_drawing.start(lambda _: charts(analysis, figure), delay=_FINE_DELAY)

    def _reset_zoom(self) -> None:
        self._viewpoint.reset()
        self.refresh()

    def _reset_view(self) -> None:
        self._viewpoint.reset()
        self._controls.reset()

    def _zoom(self, ranges: Sequence[Range]) -> None:
        chart = next(iter(self._shown.values()))
        self._viewpoint.zoom_to([chart.x_scale.range_of_values(ranges[0]), ranges[1]])
        self.refresh()

    def _show_trial(self, wanted: bool) -> None:
        """Switch to a plot that shades the loss of the user's own threshold, when that is turned on."""
        if wanted and not {"joint", "weighted"} & set(self.figure.plots):
            self._controls.reset()  # the default plots include one
            self.refresh()
