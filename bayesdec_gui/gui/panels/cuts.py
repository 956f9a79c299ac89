"""Holds the controls with which the user tries a cut-off, makes it the rule, and goes back to the best one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QWidget

from bayesdec_gui.analysis.figures import offers_cuts, trial_of
from bayesdec_gui.editing.edits.cuts import with_cut_moved, with_cuts_at, with_trial_in_use
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.views import View
from bayesdec_gui.gui.widgets.controls import button, column, label, row
from bayesdec_gui.gui.widgets.entry import Field, attempt, read_number
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.numerals import exact_text

_DIGITS = 9


def try_cut(controller: Controller, at: float | None) -> None:
    """Set the threshold that is tried beside the rule, or with None remove it."""
    controller.apply("Try your own threshold", replace(controller.scenario, trial_threshold=at))


def follow_cut_link(controller: Controller, link: QUrl) -> None:
    """Try the cut of a row that was clicked in the table of cut-offs. Any other link is left alone."""
    from bayesdec_gui.topics.cut_offs.text import linked_cut  # the window's start needs none of it

    if (at := linked_cut(link.fragment(QUrl.ComponentFormattingOption.FullyDecoded))) is not None:
        try_cut(controller, at)


class CutControls(View):
    """Shows the cut-off that is being tried, or the user's own cuts. It is empty for a typed model that has neither."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._trial = Field("Cut-off to try", self._try, _DIGITS)
        self._caption = label()
        self._use = button(
            "Use this cut",
            "Make it the rule: on other cohorts, in reports and in exported code",
            partial(self._change, "Use this cut", with_trial_in_use),
        )
        self._cuts = [Field(name, partial(self._move, j), _DIGITS) for j, name in enumerate(("Your cut", "Second cut"))]
        self._cuts[1].setPlaceholderText("a second")
        self._cuts[1].setToolTip("A second cut makes a grey zone between the two")
        best = button(
            "Best rule",
            "Drop your cuts, and go back to the rule that the losses and limits give",
            partial(self._change, "Go back to the best rule", partial(with_cuts_at, cuts=())),
        )
        self._trial_row, self._fixed_row = QWidget(), QWidget()
        self._trial_row.setLayout(row(self._caption, self._trial, None, self._use, spacing=4))
        self._fixed_row.setLayout(row(label("Cut at"), *self._cuts, None, best, spacing=4))
        self.setLayout(column(self._fixed_row, self._trial_row))
        self._fixed_row.hide()
        self._trial_row.hide()

    def refresh(self) -> None:
        analysis, scenario = self.controller.analysis, self.controller.scenario
        cuts, tried = () if scenario.fixed_cuts is None else scenario.fixed_cuts.at, scenario.trial_threshold
        is_invited = scenario.data is not None and not cuts and offers_cuts(analysis)
        self._trial_row.setVisible(is_invited or (tried is not None and trial_of(analysis) is not None))
        self._fixed_row.setVisible(bool(cuts))
        self._caption.setText("Try a cut-off" if analysis.line is not None else "Try a cut on log LR")
        self._trial.display("" if tried is None else exact_text(tried))
        self._use.setVisible(analysis.line is not None)
        for position, field in enumerate(self._cuts):
            field.setVisible(len(cuts) <= len(self._cuts))  # any more are dragged on the plot
            field.display(exact_text(cuts[position]) if position < len(cuts) else "")

    def _try(self, text: str) -> None:
        try_cut(self.controller, read_number(text) if text else None)

    def _move(self, position: int, text: str) -> None:
        at = read_number(text) if text else None
        self.controller.apply("Set your cut", with_cut_moved(self.controller.scenario, position, at))

    def _change(self, name: str, edit: Callable[[Scenario], Scenario]) -> None:
        attempt(lambda: self.controller.apply(name, edit(self.controller.scenario)), self)
