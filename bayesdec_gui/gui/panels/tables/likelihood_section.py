"""The likelihood table, with the controls that choose, add and change features."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QMenu, QTabBar, QWidget

from bayesdec_gui.core.edits import features
from bayesdec_gui.core.model.likelihoods.features import Distribution, Feature, Table, Values
from bayesdec_gui.core.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.core.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.core.model.likelihoods.scores import Scores
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.tables.likelihood import likelihood_sheet
from bayesdec_gui.core.tables.sheet import Sheet
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.panels.tables.sections import Section, heading
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import Chooser, Options, button, column, label, menu_button, menu_text, row, tip
from bayesdec_gui.gui.widgets.entry import Field
from bayesdec_gui.text.data import CALIBRATIONS

# Each kind's name, what it is for, and what its table's add button adds.
_KINDS: dict[type[Feature], tuple[str, str, str]] = {
    Distribution: ("Distribution", "one measured number or count", "part"),
    Gaussian: ("Gaussian", "several correlated numbers", "variable"),
    Table: ("Outcome table", "the probabilities of a few outcomes", "outcome"),
    Values: ("Likelihood values", "bare values of p(x|C)", "outcome"),
}


class LikelihoodSection(Section):
    _position = 0

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "likelihood", self._sheet_of)
        self._tabs = QTabBar(drawBase=False, expanding=False)
        self._tabs.setObjectName("features")
        self._tabs.setAccessibleName("Features")
        self._tabs.currentChanged.connect(self.select)
        self._name = Field("Name of the feature", self._rename)
        self._name.setToolTip(tip("The name of the feature"))
        self._kind = Chooser("Kind of feature", [name for name, _, _ in _KINDS.values()])
        self._kind.setToolTip(tip("; ".join(f"{name}: {use}" for name, use, _ in _KINDS.values())))
        self._kind.setMinimumWidth(90)
        self._kind.activated.connect(self._switch_kind)
        self._shortcuts, kinds = QMenu(self), QMenu(self)
        self._shortcuts.aboutToShow.connect(self._list_shortcuts)
        self._covariance = menu_button("Covariance", "Shared, diagonal, spherical, or a mixture", self._shortcuts)
        for kind, (name, use, _) in _KINDS.items():
            kinds.addAction(f"{name}: {use}", partial(self._add_feature, kind))
        self._drop = button("−", "Remove this feature", self._remove_feature)
        self._calibration = Options("Calibration of the scores", CALIBRATIONS)
        self._calibration.setToolTip(tip("How the scores become probabilities. Changing it refits them to the data."))
        self._calibration.activated.connect(self._recalibrate)
        self._editor = QWidget()
        self._logistic = label("logistic model", "quiet")
        controls = row(
            self._name,
            self._logistic,
            self._covariance,
            self._calibration,
            self._kind,
            self._add,
            self._remove,
            spacing=2,
        )
        self._editor.setLayout(column(controls, self.table))
        title = heading("Likelihood p(x|C)", "What each class makes you likely to observe")
        adder = menu_button("+ feature", "Add a feature, independent of the others given the class", kinds)
        self.setLayout(column(row(title, None, adder, self._drop, spacing=2), self._tabs, self._editor))
        controller.opened.connect(self._start_over)

    def _sheet_of(self, scenario: Scenario) -> Sheet:
        return likelihood_sheet(scenario, self._position_in(scenario))

    def _position_in(self, scenario: Scenario) -> int:
        return max(min(self._position, len(scenario.features) - 1), 0)

    def refresh(self) -> None:
        found = self.controller.scenario.features
        self._position = self._position_in(self.controller.scenario)
        labels = [self.fontMetrics().elidedText(each.label, Qt.TextElideMode.ElideRight, 130) for each in found]
        self._show_tabs(list(map(menu_text, labels)))
        self._drop.setEnabled(len(found) > 1)
        self._editor.setVisible(bool(found))
        for feature in found[self._position :][:1]:
            scores = isinstance(feature, Scores)
            self._name.display(feature.label)
            self._name.setVisible(not isinstance(feature, Gaussian))  # its variables are named in its header
            self._name.setEnabled(len(feature.variables) == 1)
            self._covariance.setVisible(isinstance(feature, Gaussian))
            self._calibration.setVisible(scores)
            for control in (self._kind, self._add, self._remove):
                control.setVisible(type(feature) in _KINDS)
            self._logistic.setVisible(isinstance(feature, LogisticModel))
            if isinstance(feature, Scores):
                self._calibration.value = feature.method
            elif type(feature) in _KINDS:
                name, _, adds = _KINDS[type(feature)]
                self._kind.setCurrentText(name)
                self._add.setText(f"+ {adds}")

    def _show_tabs(self, labels: list[str]) -> None:
        with QSignalBlocker(self._tabs):
            if labels != [self._tabs.tabText(i) for i in range(self._tabs.count())]:
                while self._tabs.count():
                    self._tabs.removeTab(0)
                for text in labels:
                    self._tabs.addTab(text)
            self._tabs.setCurrentIndex(self._position)
        self._tabs.setVisible(len(labels) > 1)

    def _start_over(self) -> None:
        self._position = 0

    def select(self, position: int) -> None:
        self.table.setFocus()  # finishes an open editor while its table is still there
        self._position = position
        self.table.cells.refresh()
        self.table.visited.emit()
        self.refresh()

    def _list_shortcuts(self) -> None:
        self._shortcuts.clear()
        for command in self.table.cells.sheet.extras(self.table.current[0]):
            self._shortcuts.addAction(menu_text(command.name), partial(self.table.run, command))

    def _add_feature(self, kind: type[Feature]) -> None:
        self._change("Add feature", lambda scenario: features.add_feature(scenario, kind), self._drop)
        self.select(len(self.controller.scenario.features) - 1)

    def _remove_feature(self) -> None:
        self._change("Remove feature", lambda scenario: features.remove_feature(scenario, self._position), self._drop)

    def _rename(self, name: str) -> None:
        renamed = features.name_variables(self.controller.scenario, self._position, (name,))
        self.controller.apply("Rename feature", renamed)

    def _switch_kind(self, choice: int) -> None:
        kind = list(_KINDS)[choice]
        self._change("Change the kind of feature", lambda s: features.with_kind(s, self._position, kind), self._kind)

    def _recalibrate(self) -> None:
        from bayesdec_gui.core.fitting.refitting import recalibrated

        def work(scenario: Scenario) -> Scenario:
            return wait_for(
                self,
                "Calibrating…",
                partial(recalibrated, scenario, self.controller.analysis.data, self._position, self._calibration.value),
            )

        self._change("Calibrate the scores", work, self._calibration)
