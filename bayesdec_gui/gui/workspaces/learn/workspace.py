"""The Learn workspace, which compares the maximum-likelihood, MAP and posterior predictive estimates."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QPushButton

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import PLOTS
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.document import Block
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import row, tip
from bayesdec_gui.gui.workspaces.base import ReportingWorkspace
from bayesdec_gui.gui.workspaces.figure_controls import Choice
from bayesdec_gui.gui.workspaces.learn.cases import CaseControls
from bayesdec_gui.gui.workspaces.learn.prior import PriorControls, SamplerControls
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.model.learning_setup import Estimator
from bayesdec_gui.topics.learn.charts.questions import DECISIONS, SAMPLER, STEPS, Question, lesson_questions
from bayesdec_gui.topics.learn.compare_estimates import Candidate, EstimateComparison, compare_estimates
from bayesdec_gui.topics.learn.text.decisions import ESTIMATES
from bayesdec_gui.topics.learn.text.results import (
    MEANINGS,
    convergence_warning,
    main_parameter,
    unsuitable_blocks,
    warning_blocks,
)
from bayesdec_gui.util.deferred import Pending, Unavailable


class Learn(ReportingWorkspace):
    """Shows the cases and the prior, and answers one question about them at a time."""

    def __init__(self, controller: Controller, choose_file: Callable[[str], TableSpec | None]) -> None:
        super().__init__(controller, "lessons", "What is learnt")
        self.prior, self._cases = PriorControls(controller), CaseControls(controller, choose_file)
        self._question, self._subject = Choice("Ask", "Question about the cases"), Choice("about", "Parameter to plot")
        for choice in (self._question, self._subject):
            choice.chooser.activated.connect(self.refresh)
        self._subject.chooser.setMaximumWidth(170)
        self._sampler = SamplerControls(controller)
        self._buttons = {estimator: QPushButton(f"Use {name}") for estimator, name in ESTIMATES.items()}
        for estimator, button in self._buttons.items():
            button.clicked.connect(partial(self._use_estimate, estimator))
        controls = row(self._cases, self.prior, spacing=18)
        controls.setStretch(0, 4)
        controls.setStretch(1, 5)
        asking = row(self._question, self._subject, None, *self._buttons.values(), self._sampler)
        self._lay_out([self._notes, controls, asking], [], [])
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def _selected(self, analysis: Analysis) -> tuple[EstimateComparison, str, Question] | Unavailable:
        """Update the list of questions, and return the lesson's comparison, the selected question and its answer."""
        if isinstance(comparison := compare_estimates(analysis), Unavailable):
            self._question.offer(())
            return comparison
        offered = lesson_questions(comparison)
        text = self._question.chosen_or_first(list(offered)) or ""
        return comparison, text, offered[text]

    @property
    def figure(self) -> Figure:
        if isinstance(selected := self._selected(self.controller.analysis), Unavailable):
            return Figure((), subject=self._subject.offer(()))
        comparison, text, question = selected
        names = max((PLOTS[name].subjects(comparison.analysis) for name in question.plots), key=len, default=())
        if text == STEPS and not comparison.setup.is_regression:
            names = comparison.lesson.names
        return Figure(question.plots, subject=self._subject.chosen_or_first(names))

    def _blocks(self, analysis: Analysis) -> list[Block]:
        """Return the answer to the selected question, followed by any warnings and then the details."""
        if isinstance(selected := self._selected(analysis), Unavailable):
            return unsuitable_blocks(selected)
        comparison, _, question = selected
        names, subject = comparison.lesson.names, self._subject.chooser.currentText()
        answer, *details = question.blocks(
            comparison, names.index(subject) if subject in names else main_parameter(comparison)
        )
        return [answer, *warning_blocks(comparison), *details]

    def show_results(self) -> None:
        self._show_notes(self.controller.scenario.learning is not None)
        self._show_plots_and_text(self.figure, self._blocks)
        selected = self._selected(self.controller.analysis)
        comparison, text = (None, "") if isinstance(selected, Unavailable) else selected[:2]
        self._sampler.setVisible(text == SAMPLER)
        for estimator, button in self._buttons.items():
            button.setVisible(text == DECISIONS)
            if comparison is not None and text == DECISIONS:
                reason = _why_unusable(comparison, estimator)
                button.setEnabled(not reason)
                button.setToolTip(tip(reason or f"{MEANINGS[estimator]} This puts it into the tables."))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._cases.paste()
        else:
            super().keyPressEvent(event)

    def _use_estimate(self, estimator: Estimator) -> None:
        """Put an estimate into the scenario's tables as one undoable change, if it is ready."""
        comparison = compare_estimates(self.controller.analysis)
        if isinstance(comparison, Unavailable):
            return
        candidate = comparison.candidate(estimator)
        if isinstance(candidate, Candidate):
            self.controller.apply(f"Use the {ESTIMATES[estimator]} estimate", candidate.scenario)


def _why_unusable(comparison: EstimateComparison, estimator: Estimator) -> str:
    """Return why an estimate cannot be put into the tables now, or "" if it can."""
    if estimator == "predictive" and not comparison.is_exact and (warnings := convergence_warning(comparison)):
        return warnings[0]
    candidate = comparison.candidate(estimator)
    if isinstance(candidate, Pending):
        return candidate.message
    return candidate.reason if isinstance(candidate, Unavailable) else ""
