"""The top of the page: the finding, and the section on the rule's own accuracy."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from bayesdec_gui.analysis.figures import evaluator_of
from bayesdec_gui.catalogue.plots import CURVES, plots_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import column, label, row, tip
from bayesdec_gui.gui.workspaces.base import TrialSwitch
from bayesdec_gui.gui.workspaces.evaluate.section import Section, enlarge
from bayesdec_gui.gui.workspaces.figure_controls import Choice
from bayesdec_gui.topics.evaluate.text.details import evaluation_blocks
from bayesdec_gui.topics.evaluate.text.finding import Finding, KeyFigure, finding

_DATA, _MODEL = "the data", "the model"


class _FindingView(QWidget):
    """Shows a sentence above up to three large figures."""

    def __init__(self) -> None:
        super().__init__()
        self._sentence = label(role="heading", wrap=True)
        self._sentence.setAccessibleName("The finding")
        self._figures = [(label(role="heading"), label(role="quiet", wrap=True)) for _ in range(3)]
        figures = row(spacing=8)
        for value, caption in self._figures:
            figures.addWidget(value)
            figures.addWidget(caption, 1)
        self.setLayout(column(self._sentence, figures))

    def display(self, found: Finding | None) -> None:
        self.setVisible(found is not None)
        if found is None:
            return
        enlarge(self._sentence, 1.15)
        self._sentence.setText(found.sentence)
        for (value, caption), figure in zip(self._figures, [*found.figures, *[KeyFigure("", "")] * 3], strict=False):
            enlarge(value, 2)
            value.setText(figure.value)
            caption.setText(f"{figure.name}\n({figure.interval})" if figure.interval else figure.name)
            caption.setToolTip(tip("With its 95% interval" if figure.interval else ""))


class Accuracy(Section):
    """Shows the finding, and then the rule's rates and curves on its own data or under its model."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "Accuracy")
        self._wanted_plot: str | None = None
        self._finding, self._trial_switch = _FindingView(), TrialSwitch(controller)
        self._basis, self._positive = Choice("On", "Cases to evaluate on"), Choice("Positive", "The positive class")
        self._positive.chooser.setMaximumWidth(130)
        self._positive.chooser.activated.connect(self._choose_positive)
        self._basis.chooser.activated.connect(lambda position: controller.set_on_model(position == 1))
        self._plot_choice.chooser.activated.connect(self._choose_plot)
        controller.opened.connect(self._forget_plot)
        self._show_title("Accuracy")
        self._lay_out(self._basis, self._positive, self._trial_switch)
        self.layout().insertWidget(0, self._finding)  # type: ignore[union-attr]

    def show_results(self) -> None:
        analysis = self.controller.analysis
        evaluator, classes = evaluator_of(analysis), analysis.scenario.classes
        positive = evaluator.positive if evaluator else None
        self._finding.display(finding(analysis))
        self._positive.offer(() if positive is None else classes, classes[positive or 0])
        has_both = analysis.cases.rows is not None and analysis.cases.model is not None
        self._basis.offer((_DATA, _MODEL) if has_both else (), _MODEL if analysis.checks.on_model else _DATA)
        self._trial_switch.setVisible(evaluator is not None and evaluator.has_curves)
        self._trial_switch.setChecked(analysis.scenario.trial_threshold is not None)
        plots = self._offer_plots(plots_for(analysis, CURVES), self._wanted_plot)
        self._display(analysis, evaluation_blocks(analysis), Figure(plots))

    def _choose_plot(self) -> None:
        self._wanted_plot = self._chosen_plot()
        self.update_now()

    def _forget_plot(self) -> None:
        self._wanted_plot = self._chart = None

    def _choose_positive(self, position: int) -> None:
        scenario = self.controller.scenario
        self.controller.apply("Choose the positive class", replace(scenario, positive=scenario.classes[position]))
