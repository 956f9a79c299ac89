"""The Decide workspace: the plots, and the choice of which to show."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QSizePolicy

from bayesdec_gui.charts.catalogue import Figure, charts, stacks_for
from bayesdec_gui.charts.viewpoint import Viewpoint
from bayesdec_gui.core.line import Line
from bayesdec_gui.core.trial import first_trial
from bayesdec_gui.gui.controller import Controller
from bayesdec_gui.gui.panes.live import LiveStack
from bayesdec_gui.gui.theme import theme_of
from bayesdec_gui.gui.widgets import Chooser, View, button, column, label, row, tip

_HINT = "Drag a curve or a marker. Double-click to observe there. Scroll to zoom."


class Decide(View):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.setObjectName("page")
        self._viewpoint = Viewpoint()
        self._notes = label(role="quiet", wrap=True)
        self._notes.setMaximumHeight(4 * self.fontMetrics().height())
        self._show = Chooser("Plots to show")
        self._show.activated.connect(self.refresh)
        self._trial = QCheckBox("Try your own threshold")
        self._trial.setToolTip(
            tip("Drag a threshold x̂, and see the error that it adds to the least possible")
        )
        self._trial.clicked.connect(self._toggle_trial)
        self._unzoom = button("Reset zoom", "Show the whole of every class again", self.reset_zoom)
        self._plots = LiveStack(controller)
        self._plots.zoomed.connect(self._zoom)
        self._plots.released.connect(self.refresh)
        self._plots.hovered.connect(self._read_out)
        self._status = label(_HINT, "quiet")
        self._status.setObjectName("read-out")
        self._status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        controls = row(label("Show"), self._show, self._trial, None, self._unzoom, spacing=10)
        self.setContentsMargins(10, 6, 6, 4)
        self.setLayout(column(self._notes, controls, self._plots, self._status))
        controller.opened.connect(self._start_over)

    @property
    def figure(self) -> Figure:
        """What is on show, for exporting."""
        stacks = stacks_for(self.controller.analysis)
        plots = stacks.get(self._show.currentText()) or next(iter(stacks.values()), ())
        return Figure(plots, self._viewpoint.zoom)

    def refresh(self) -> None:
        analysis, frozen = self.controller.analysis, self._plots.dragging
        self._notes.setText(analysis.scenario.notes)
        self._notes.setVisible(bool(analysis.scenario.notes))
        self._show.offer(list(stacks_for(analysis)))
        self._trial.setVisible(analysis.offers_trial)
        self._trial.setChecked(analysis.trial is not None)
        x_range = None if analysis.rule is None else self._viewpoint.x_range(analysis, analysis.rule, frozen)
        shown = charts(analysis, replace(self.figure, x_range=x_range))
        self._plots.display(list(shown.values()), theme_of(self), frozen)
        self._unzoom.setVisible(self._viewpoint.zoom is not None)
        self._read_out("")

    def reset_zoom(self) -> None:
        self._viewpoint.reset()
        self.refresh()

    def _start_over(self) -> None:
        self._viewpoint.reset()
        self._show.setCurrentIndex(0)

    def _zoom(self, low: float, high: float) -> None:
        if (rule := self.controller.analysis.rule) is not None:
            self._viewpoint.zoom_to(rule, low, high)
            self.refresh()

    def _read_out(self, text: str) -> None:
        self._status.setText(text or _HINT)

    def _toggle_trial(self, wanted: bool) -> None:
        line = self.controller.analysis.rule
        at = first_trial(line) if wanted and isinstance(line, Line) else None
        if wanted and not {"joint", "weighted"} & set(self.figure.plots):
            self._show.setCurrentIndex(0)  # where its areas are shaded
        self.controller.apply("Try your own threshold", replace(self.controller.scenario, trial_threshold=at))
