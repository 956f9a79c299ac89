"""Holds the dialog that shows priors which were estimated from unlabelled cases, and offers to adopt them."""

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from bayesdec_gui.files.adapting import Adaptation
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.reader import ResultsBrowser
from bayesdec_gui.topics.adapt.text import prior_blocks


class AdaptDialog(FormDialog):
    """Shows the estimate with its intervals and any warnings, and sets the priors on OK."""

    def __init__(self, controller: Controller, adaptation: Adaptation, parent: QWidget) -> None:
        super().__init__("Prevalence from new cases", parent)
        self._controller, self._adaptation = controller, adaptation
        results = ResultsBrowser("The estimated priors")
        results.setMinimumWidth(460)
        self.form.addRow(results)
        results.display(prior_blocks(controller.scenario, adaptation.estimate))
        self.problem.setText(" ".join(adaptation.warnings))
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Use this prevalence")

    def submit(self) -> bool:
        self._controller.apply("Estimate the prevalence", self._adaptation.scenario)
        return True
