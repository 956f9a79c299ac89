"""Holds the dialog that shows what a refit to new rows would change, and offers to adopt it."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QWidget

from bayesdec_gui.display.cures import without_options
from bayesdec_gui.files.refitting import changes_since, solved_on_its_rows
from bayesdec_gui.fitting.refitting import with_counted_priors
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.reader import ResultsBrowser
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.refit.result import Refit
from bayesdec_gui.topics.refit.text import refit_blocks, refit_warnings
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Cancelled, Progress, part_of

Refitter = Callable[[Scenario, Progress], Scenario]
"""Makes the new scenario from the present one, with its rows and its solved rule."""


def offer_refit(controller: Controller, refit: Refitter, parent: QWidget) -> None:
    """Make a refit, and open the dialog on it. Raises ScenarioError if it is refused, or Cancelled."""
    RefitDialog(controller, _compared(controller.scenario, refit, parent), parent).open()


def _compared(old: Scenario, refit: Refitter, parent: QWidget) -> Refit:
    def work(progress: Progress) -> Refit:
        return changes_since(old, refit(old, part_of(progress, 0, 0.8)), part_of(progress, 0.8, 1))

    return wait_for(parent, "Refitting…", work)


class RefitDialog(FormDialog):
    """Shows the old rule beside the new, and on OK adopts the new one as one undoable change."""

    def __init__(self, controller: Controller, refit: Refit, parent: QWidget) -> None:
        super().__init__("Refit", parent)
        self._controller, self._refits = controller, {False: refit}
        """The refit as it was made, and once it has been asked for, the same with counted priors."""
        self._results = ResultsBrowser("What the refit changes")
        self._results.setMinimumSize(560, 300)
        self._counts = QCheckBox("Count the prevalence in the new rows")
        self._counts.clicked.connect(self._show)
        self.form.addRow(self._results)
        self.form.addRow(self._counts)
        self._counts.setVisible(refit.summary.now.prior_origin != "counted")
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Use the new rule")
        self.resize(620, 580)
        self._show(False)

    def _show(self, counts: bool) -> None:
        try:
            if counts not in self._refits:
                self._refits[counts] = _compared(self._controller.scenario, self._with_counted_priors, self)
        except (ScenarioError, Cancelled) as error:
            self._counts.setChecked(False)
            if isinstance(error, ScenarioError):
                self.show_problem(error)
            return
        self._results.display(refit_blocks(self._refits[counts]))
        self.problem.setText(without_options(" ".join(refit_warnings(self._refits[counts].analysis))))

    def _with_counted_priors(self, _: Scenario, progress: Progress) -> Scenario:
        analysis = self._refits[False].analysis
        assert analysis.data is not None
        return solved_on_its_rows(with_counted_priors(analysis.scenario, analysis.data), progress)

    def submit(self) -> bool:
        self._controller.forget_rows()
        self._controller.apply("Refit", self._refits[self._counts.isChecked()].analysis.scenario)
        return True
