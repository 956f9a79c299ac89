"""What the workspaces with plots share: the live stack, its read-out, and the user's own threshold."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QSizePolicy

from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.charts.marks import Chart
from bayesdec_gui.core.line import Line
from bayesdec_gui.core.trial import first_trial
from bayesdec_gui.gui.controller import Controller
from bayesdec_gui.gui.panes.live import LiveStack
from bayesdec_gui.gui.theme import theme_of
from bayesdec_gui.gui.widgets import PatientView, label, tip


class Workspace(PatientView):
    def __init__(self, controller: Controller, name: str) -> None:
        super().__init__(controller)
        self.setObjectName("page")
        self.setContentsMargins(10, 6, 6, 4)
        self._trial = QCheckBox("Try your own threshold")
        self._trial.setToolTip(tip("Drag a threshold x̂, and see how it compares with the best"))
        self._trial.clicked.connect(self._toggle_trial)
        self._plots = LiveStack(controller, name)
        self._plots.released.connect(self.refresh)
        self._plots.hovered.connect(self._read_out)
        self._hint, self._status = "", label(role="quiet")
        self._status.setObjectName("read-out")
        self._status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    @property
    def figure(self) -> Figure:
        """What is on show, for exporting."""
        raise NotImplementedError

    def _display(self, shown: dict[str, Chart]) -> None:
        self._plots.display(list(shown.values()), theme_of(self), self._plots.dragging)
        self._hint = next((chart.hint for chart in shown.values()), "")
        self._read_out("")

    def _read_out(self, text: str) -> None:
        self._status.setText(text or self._hint)

    def _toggle_trial(self, wanted: bool) -> None:
        scenario, line = self.controller.scenario, self.controller.analysis.rule
        at = first_trial(line, scenario.observation.get(line.name)) if isinstance(line, Line) else 1.0
        self.controller.apply("Try your own threshold", replace(scenario, trial_threshold=at if wanted else None))
