"""The Learn workspace's buttons that put an estimate into the scenario's tables."""

from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QCheckBox, QPushButton

from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import row, tip
from bayesdec_gui.gui.workspaces.learn.setup_view import SetupView
from bayesdec_gui.model.learning_setup import Estimator
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.learn.candidates import adoption_in, scenario_using
from bayesdec_gui.topics.learn.text.decisions import ESTIMATES
from bayesdec_gui.topics.learn.text.results import MEANINGS
from bayesdec_gui.util.deferred import NoResult, Unavailable


class UseControls(SetupView):
    """Shows a button for each estimate, and whether using one leaves the class priors alone."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._buttons = {estimator: QPushButton(f"Use {name}") for estimator, name in ESTIMATES.items()}
        for estimator, button in self._buttons.items():
            button.clicked.connect(partial(self._use_estimate, estimator))
        self._keep_priors = QCheckBox("Keep priors P(C)")
        self._keep_priors.setToolTip(
            tip("Keep the scenario's class priors, if the cases were not collected in their true shares")
        )
        self._keep_priors.clicked.connect(
            lambda keep: self._edit_setup("Keep the class priors", lambda _, setup: setup.changed(keep_priors=keep))
        )
        self.setLayout(row(*self._buttons.values(), self._keep_priors, None))

    def refresh(self) -> None:
        for estimator, button in self._buttons.items():
            scenario, explanation = self._offer(estimator)
            button.setEnabled(scenario is not None)
            button.setToolTip(tip(explanation))
        has_choice = False
        with suppress(Unavailable):
            adoption = adoption_in(self.controller.analysis)
            has_choice = bool(adoption.variables) and not (adoption.starts_afresh or adoption.is_partial)
        self._keep_priors.setVisible(has_choice)
        self._keep_priors.setChecked(self.setup.keep_priors)

    def _offer(self, estimator: Estimator) -> tuple[Scenario | None, str]:
        """Return the scenario that uses an estimate, if that can be used now, and what to say of its button."""
        try:
            scenario = scenario_using(self.controller.analysis, estimator)
        except NoResult as error:
            return None, str(error)
        return scenario, f"{MEANINGS[estimator]} This puts it into the tables."

    def _use_estimate(self, estimator: Estimator) -> None:
        """Put an estimate into the scenario's tables as one undoable change, if it is ready."""
        if (scenario := self._offer(estimator)[0]) is not None:
            self.controller.apply(f"Use the {ESTIMATES[estimator]} estimate", scenario)
