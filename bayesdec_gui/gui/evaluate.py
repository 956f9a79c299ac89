"""The Evaluate workspace: two curves side by side, over the figures."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from bayesdec_gui.charts.catalogue import CURVES, charts, plots_for
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.gui.controller import Controller
from bayesdec_gui.gui.figure_controls import Choice
from bayesdec_gui.gui.reader import Reader
from bayesdec_gui.gui.widgets import column, row
from bayesdec_gui.gui.workspace import Workspace
from bayesdec_gui.words.appraisal import appraisal_blocks

_ALONE = "nothing else"


class Evaluate(Workspace):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "curves")
        self._left, self._right = Choice("Show", "Left curve"), Choice("and", "Right curve")
        self._positive = Choice("Positive", "The positive class")
        self._positive.chooser.setMaximumWidth(130)
        self._positive.chooser.activated.connect(self._choose_positive)
        for choice in (self._left, self._right):
            choice.chooser.activated.connect(self.refresh)
        self._reader, self._upper = Reader("Evaluation"), QWidget()
        choices = row(self._left, self._right, self._positive, None, spacing=10)
        under = row(self._status, self._trial)
        under.setStretch(0, 1)
        self._upper.setLayout(column(choices, self._plots, under))
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        splitter.addWidget(self._upper)
        splitter.addWidget(self._reader)
        splitter.setSizes([620, 380])
        self.setLayout(column(splitter))
        controller.opened.connect(self._start_over)

    @property
    def figure(self) -> Figure:
        names = {CURVES[name].label: name for name in plots_for(self.controller.analysis, CURVES)}
        left = self._left.chosen_or_first(list(names), least=1)
        right = self._right.chosen_or_first([*(label for label in names if label != left), _ALONE])
        return Figure(tuple(names[label] for label in (left, right) if label in names))

    def show_results(self) -> None:
        analysis, figure = self.controller.analysis, self.figure
        appraisal, classes = analysis.appraisal, analysis.scenario.classes
        positive = appraisal.positive if appraisal else None
        self._positive.offer(() if positive is None else classes, classes[positive or 0])
        self._trial.setVisible(appraisal is not None and appraisal.has_curves)
        self._trial.setChecked(analysis.scenario.trial_threshold is not None)
        self._upper.setVisible(bool(figure.plots))
        self._display(charts(analysis, figure))
        self._reader.display(appraisal_blocks(analysis))

    def _start_over(self) -> None:
        for choice in (self._left, self._right):
            choice.start_over()

    def _choose_positive(self, position: int) -> None:
        scenario = self.controller.scenario
        self.controller.apply("Choose the positive class", replace(scenario, positive=scenario.classes[position]))
