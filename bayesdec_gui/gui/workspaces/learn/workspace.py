"""The Learn workspace, which compares the maximum-likelihood, MAP and posterior predictive estimates."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QBoxLayout, QWidget

from bayesdec_gui.catalogue.plots import PLOTS
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.gui.panels.tables.sweep import Sweep
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import column, row
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.preferences import magnification
from bayesdec_gui.gui.workspaces.base import ReportingWorkspace
from bayesdec_gui.gui.workspaces.figure_controls import Choice
from bayesdec_gui.gui.workspaces.learn.cases import CaseControls
from bayesdec_gui.gui.workspaces.learn.formula import FormulaLine
from bayesdec_gui.gui.workspaces.learn.loss import LossControls
from bayesdec_gui.gui.workspaces.learn.prior import PriorControls, SamplerControls
from bayesdec_gui.gui.workspaces.learn.using import UseControls
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.topics.learn import questions
from bayesdec_gui.topics.learn.estimates import lesson_in, setup_in
from bayesdec_gui.topics.learn.questions import DECISIONS, LOSS, SAMPLER, STEPS
from bayesdec_gui.topics.learn.text.posterior import posterior_blocks

_SIDE_WIDTH = 390  # pixels, at the usual size of text
_ANY_SIZE = 2**24 - 1  # Qt's own limit
_LARGE_FORMULA = 1.4
_FEWEST_LINES = 9  # so that a remark can come and go under a slider without moving the plot
_Direction = QBoxLayout.Direction


class Learn(ReportingWorkspace):
    """Shows the cases and the prior, and answers one question about them at a time.

    They stand above the answer between the window's side panels, and beside it when Learn has the whole window.
    """

    asked = Signal()
    """Another question was chosen."""

    def __init__(self, controller: Controller, choose_file: Callable[[str], TableSpec | None]) -> None:
        super().__init__(controller, "lessons", "What is learnt")
        self.prior, self._cases = PriorControls(controller), CaseControls(controller, choose_file)
        self._question, self._subject = Choice("Ask", "Question about the cases"), Choice("about", "Parameter to plot")
        for choice in (self._question, self._subject):
            choice.chooser.activated.connect(self.refresh)
        self._question.chooser.activated.connect(self.asked)
        self._subject.chooser.setMaximumWidth(220)
        self._formula, self._sweep = FormulaLine("The posterior"), Sweep(controller)
        self.prior.table.visited.connect(self._offer_sweep)
        loss = LossControls(controller)
        loss.edited.connect(self._ask_about_loss)
        self._controls_of = {LOSS: loss, DECISIONS: UseControls(controller), SAMPLER: SamplerControls(controller)}
        self._setup_box, self._setup = row(self._cases, self.prior, self._sweep, spacing=18), QWidget()
        self._setup.setLayout(column(self._notes, self._setup_box, None, spacing=8))
        self._setup.setObjectName("panel")
        self._setup.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._setup.setContentsMargins(10, 8, 10, 8)
        asking = row(self._question, self._subject, None)
        page = self._page([asking, *self._controls_of.values(), self._formula], [], [])
        page.setContentsMargins(10, 6, 6, 4)
        self.setContentsMargins(0, 0, 0, 0)  # so that the panel reaches the edges
        self._box = column(self._setup, page, spacing=0)
        self._box.setStretch(1, 1)
        self.setLayout(self._box)
        self._reader.document().documentLayout().documentSizeChanged.connect(self._give_spare_height_to_plots)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._is_beside = False

    def _ask_about_loss(self) -> None:
        """Stay on the question of the loss, whose place in the list changes as a loss comes or goes."""
        self._question.chosen = LOSS
        self.refresh()

    def _selected(self) -> tuple[str, tuple[str, ...]]:
        """Update the list of questions, and return the selected one and its plots. With no lesson, both are empty."""
        offered = questions.lesson_questions(self.controller.analysis)
        question = self._question.chosen_or_first(list(offered))
        return (question, offered[question].plots) if question else ("", ())

    @property
    def feeds_decision(self) -> bool:
        """Whether what is on show goes into the scenario's own tables."""
        return questions.feeds_the_decision(self.controller.analysis, self._selected()[0])

    @property
    def figure(self) -> Figure:
        analysis, (question, plots) = self.controller.analysis, self._selected()
        names = max((PLOTS[name].subjects(analysis) for name in plots), key=len, default=())
        if question == STEPS and not setup_in(analysis).is_regression:
            names = lesson_in(analysis).names
        return Figure(plots, subject=self._subject.chosen_or_first(names))

    def show_results(self) -> None:
        analysis, figure, question = self.controller.analysis, self.figure, self._selected()[0]
        subject = self._subject.chooser.currentText()
        self._show_notes(analysis.scenario.learning is not None)
        self._arrange(is_beside=not self.feeds_decision)
        self._formula.display(posterior_blocks(analysis, subject) if question not in (DECISIONS, STEPS) else [])
        self._show_plots_and_text(figure, lambda each: questions.answer_blocks(each, question, subject))
        self._give_spare_height_to_plots()
        for asked, controls in self._controls_of.items():
            controls.setVisible(asked == question)
        if question == DECISIONS:
            self._controls_of[DECISIONS].refresh()  # Bayes may have waited for the sampler

    def _arrange(self, is_beside: bool) -> None:
        """Put the cases and the prior in a column at the left, or side by side at the top."""
        self._is_beside = is_beside
        self._box.setDirection(_Direction.LeftToRight if is_beside else _Direction.TopToBottom)
        self._setup_box.setDirection(_Direction.TopToBottom if is_beside else _Direction.LeftToRight)
        for position in range(2):
            self._setup_box.setStretch(position, 0 if is_beside else 1)
        width = round(_SIDE_WIDTH * magnification())
        self._setup.setMinimumWidth(width if is_beside else 0)
        self._setup.setMaximumWidth(width if is_beside else _ANY_SIZE)
        if is_beside:
            self._notes.setMaximumHeight(_ANY_SIZE)
        self._formula.enlarge(_LARGE_FORMULA if is_beside else 1.0)
        self._offer_sweep()

    def _give_spare_height_to_plots(self) -> None:
        least = _FEWEST_LINES * self.fontMetrics().lineSpacing()
        needed = max(round(self._reader.document().size().height()) + 2, least)
        self._reader.setMaximumHeight(_ANY_SIZE if self._plot_area.isHidden() else needed)

    def _offer_sweep(self) -> None:
        """Stand in for the slider under the input tables, while those are hidden."""
        self.prior.table.cells.refresh()
        is_wanted = self._is_beside and bool(self.prior.table.cells.sheet.rows)
        self._sweep.setVisible(is_wanted)
        self._sweep.attach(self.prior.table if is_wanted else None)

    @guarded()
    def hideEvent(self, event: QHideEvent) -> None:
        self._sweep.attach(None)  # or it would keep the lesson up to date at every edit elsewhere

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._cases.paste()
        else:
            super().keyPressEvent(event)
