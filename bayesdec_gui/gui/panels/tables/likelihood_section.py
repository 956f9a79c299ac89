"""Holds the section that edits the likelihoods."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QMenu, QSizePolicy, QTabBar, QWidget

from bayesdec_gui.display.vocabulary import worded
from bayesdec_gui.editing.edits import features, gaussians
from bayesdec_gui.editing.edits.repeats import observed_again, with_repeats
from bayesdec_gui.editing.sheets.likelihood import DistributionSheet, constant_notes, likelihood_sheet
from bayesdec_gui.editing.sheets.sheet import Sheet
from bayesdec_gui.editing.sheets.spreads import Spread, shares_covariance, simplest_spread
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.panels.tables.sections import Section, counts_button, heading, show_counts
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import (
    Chooser,
    ValueChooser,
    button,
    column,
    label,
    menu_button,
    menu_text,
    row,
    tip,
)
from bayesdec_gui.gui.widgets.entry import Field, read_number
from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.model.likelihoods.features import Distribution, Feature, Table, Values
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.inputs.text import CALIBRATIONS
from bayesdec_gui.util.checks import ScenarioError


class _Kind(NamedTuple):
    """Describes a kind of feature that the user can add and edit."""

    name: str
    purpose: str
    item_noun: str
    """What the add button of its table adds."""


_KINDS: dict[type[Feature], _Kind] = {
    Distribution: _Kind("Distribution", "one measured number or count", "component"),
    Gaussian: _Kind("Gaussian", "several correlated numbers", "variable"),
    Table: _Kind("Outcome table", "the probabilities of a few outcomes", "outcome"),
    Values: _Kind("Likelihood values", "bare numbers, which need not sum to 1", "outcome"),
}

_SPREADS = {Spread.SD: "standard deviation", Spread.VARIANCE: "variance"}
_MATRICES = {Spread.SD: "sd and correlation", Spread.VARIANCE: "Σ for each class", Spread.SHARED: "one shared Σ"}


_REPEATS_WIDTH = 70


class LikelihoodSection(Section):
    """Shows the likelihood table of one feature at a time, with controls that choose, add and change features."""

    _tabbed: tuple[Feature, ...] = ()  # the features that the tabs stand for
    _position = 0
    """The position of the feature on show among the scenario's features."""

    def __init__(self, controller: Controller) -> None:
        self._spreads: dict[int, Spread] = {}  # how each feature's normals are shown, by its position
        super().__init__(controller, "likelihood", self._sheet_of)
        self.table.fewest_rows = 2  # it gives way, so that the losses below it stay in view
        self._tabs = QTabBar(drawBase=False, expanding=False)
        self._tabs.setObjectName("features")
        self._tabs.setAccessibleName("Features")
        self._tabs.currentChanged.connect(self.select)
        self._name = Field("Name of the feature", self._rename)
        self._name.setToolTip(tip("The name of the feature"))
        self._kind = Chooser("Kind of feature", [kind.name for kind in _KINDS.values()])
        self._kind.setToolTip(tip("; ".join(f"{kind.name}: {kind.purpose}" for kind in _KINDS.values())))
        self._kind.activated.connect(self._switch_kind)
        self._covariance_menu, kinds_menu = QMenu(self), QMenu(self)
        self._covariance_menu.aboutToShow.connect(self._fill_covariance_menu)
        self._covariance = menu_button("Covariance", "Shared, diagonal, spherical, or a mixture", self._covariance_menu)
        for feature_type, kind in _KINDS.items():
            kinds_menu.addAction(f"{kind.name}: {kind.purpose}", partial(self._add_feature, feature_type))
        self._remove_feature_button = button("−", "Remove this feature", self._remove_feature)
        self._calibration = ValueChooser("Calibration of the scores", CALIBRATIONS)
        self._calibration.setToolTip(tip("How the scores become probabilities. Changing it refits them to the data."))
        self._calibration.activated.connect(self._recalibrate)
        self._spread, self._matrix = ValueChooser("Spread", _SPREADS), ValueChooser("Form of the covariance", _MATRICES)
        self._spread.setToolTip(tip("Type each normal's standard deviation σ, or its variance σ²"))
        self._matrix.setToolTip(tip("Type sds and correlations, or the covariance matrix Σ, as your book gives it"))
        self._spread.activated.connect(lambda: self._show_spread(self._spread.value))
        self._matrix.activated.connect(lambda: self._show_spread(self._matrix.value))
        self._spread.hide()
        self.table.visited.connect(self._offer_variance)
        self._notes = label(role="quiet")
        self._notes.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._editor = QWidget()
        self._logistic = label("logistic model", "quiet")
        controls = row(
            self._name,
            self._logistic,
            self._calibration,
            self._kind,
            self._add,
            self._remove,
            spacing=2,
        )
        self._cases = counts_button(controller, self)
        self._repeats = Field("Number of observations", self._set_repeats)
        self._repeats.setToolTip(tip("How many independent observations of this number each case has"))
        self._repeats.setMaximumWidth(_REPEATS_WIDTH)
        self._repeats_row = QWidget()
        self._repeats_row.setLayout(row(label("Observations per case", "quiet"), self._repeats, None))
        below = row(self._spread, self._matrix, self._covariance, None, self._cases)
        self._editor.setLayout(column(controls, self.table, self._notes, self._repeats_row, below))
        self._repeat_action = kinds_menu.addAction("Repeat this one: n independent observations", self._start_repeats)
        self._title = heading("", "What each class makes you likely to observe")
        add_feature_button = menu_button(
            "+ feature", "Add a feature, independent of the others given the class", kinds_menu
        )
        self.setLayout(
            column(
                row(self._title, None, add_feature_button, self._remove_feature_button, spacing=2),
                self._tabs,
                self._editor,
            )
        )
        controller.opened.connect(self._reset)

    def _sheet_of(self, scenario: Scenario) -> Sheet:
        return likelihood_sheet(scenario, self._position_in(scenario), self._spread_in(scenario))

    def _spread_in(self, scenario: Scenario) -> Spread:
        """Return how to show the normals. It is settled at first sight, so that no edit changes what a cell means."""
        position = self._position_in(scenario)
        if position not in self._spreads and scenario.features:
            self._spreads[position] = simplest_spread(scenario.features[position])
        return self._spreads.get(position, Spread.SD)

    def _show_spread(self, spread: Spread) -> None:
        scenario = self.controller.scenario
        feature = scenario.features[self._position]
        self._spreads[self._position] = spread
        if spread == Spread.SHARED and isinstance(feature, Gaussian) and not shares_covariance(feature):
            pooled = gaussians.with_pooled_covariance(feature, scenario.priors)
            self._change(
                "Share one covariance", lambda s: features.with_feature(s, self._position, pooled), self._matrix
            )
        self.select(self._position)

    def _offer_variance(self) -> None:
        """Show the choice between sd and variance once the user has come to a normal's spread."""
        sheet, (row, column) = self.table.cells.sheet, self.table.current
        is_cell = row < len(sheet.rows) and column < len(sheet.columns)
        if isinstance(sheet, DistributionSheet) and is_cell and sheet.holds_spread(row, column):
            self._spread.show()

    def _position_in(self, scenario: Scenario) -> int:
        """Return the position of the feature to show, moved back if the scenario now has fewer features."""
        return max(min(self._position, len(scenario.features) - 1), 0)

    def refresh(self) -> None:
        self._title.setText(worded(self.controller.scenario, "Likelihood p(x|C)"))
        all_features = self.controller.scenario.features
        self._position = self._position_in(self.controller.scenario)
        self._show_tabs(all_features)
        self._remove_feature_button.setEnabled(len(all_features) > 1)
        self._editor.setVisible(bool(all_features))
        if all_features:
            self._show_controls_for(all_features[self._position])
        else:
            self._repeat_action.setEnabled(False)

    def _show_controls_for(self, feature: Feature) -> None:
        self._name.display(feature.label)
        self._name.setVisible(not isinstance(feature, Gaussian))  # its variables are named in its header
        self._name.setEnabled(len(feature.variables) == 1)
        is_single = isinstance(feature, Distribution) and feature.repeats == 1
        self._repeat_action.setEnabled(is_single or isinstance(feature, Table))
        self._repeats_row.setVisible(isinstance(feature, Distribution) and feature.repeats > 1)
        if isinstance(feature, Distribution) and feature.repeats > 1:
            self._repeats.display(str(feature.repeats))
        self._covariance.setVisible(isinstance(feature, Gaussian))
        self._matrix.setVisible(isinstance(feature, Gaussian))
        spread = self._spread_in(self.controller.scenario)
        self._spread.value = Spread.SD if spread == Spread.SD else Spread.VARIANCE
        self._matrix.value = (
            spread if isinstance(feature, Gaussian) and shares_covariance(feature) else self._spread.value
        )
        densities = feature.per_class if isinstance(feature, Distribution) else ()
        has_normal = any(isinstance(part, Normal) for each in densities for _, part in each.parts)
        self._spread.setVisible(has_normal and (spread != Spread.SD or not self._spread.isHidden()))
        notes = constant_notes(self.controller.scenario.classes, densities)
        self._notes.setText("\n".join(notes))
        self._notes.setVisible(bool(notes))
        self._calibration.setVisible(isinstance(feature, Scores))
        show_counts(self._cases, sum(feature.cases) if isinstance(feature, Table) and feature.cases else None)
        kind = _KINDS.get(type(feature))
        for control in (self._kind, self._add, self._remove):
            control.setVisible(kind is not None)
        self._logistic.setVisible(isinstance(feature, LogisticModel))
        if isinstance(feature, Scores):
            self._calibration.value = feature.method
        elif kind is not None:
            self._kind.setCurrentText(kind.name)
            self._add.setText(f"+ {kind.item_noun}")

    def _show_tabs(self, all_features: tuple[Feature, ...]) -> None:
        """Give each feature a tab. Only the tabs of new features are touched, since there may be a thousand."""
        with QSignalBlocker(self._tabs):
            if all_features != self._tabbed:
                while self._tabs.count() > len(all_features):
                    self._tabs.removeTab(self._tabs.count() - 1)
                for position, feature in enumerate(all_features):
                    if position == self._tabs.count():
                        self._tabs.addTab(self._tab_text(feature))
                    elif feature is not self._tabbed[position] and feature.label != self._tabbed[position].label:
                        self._tabs.setTabText(position, self._tab_text(feature))
                self._tabbed = all_features
            self._tabs.setCurrentIndex(self._position)
        self._tabs.setVisible(len(all_features) > 1)

    def _tab_text(self, feature: Feature) -> str:
        return menu_text(self.fontMetrics().elidedText(feature.label, Qt.TextElideMode.ElideRight, 130))

    def _reset(self) -> None:
        self._position = 0
        self._spreads.clear()
        self._spread.hide()
        self.table.cells.refresh()
        self.refresh()

    def select(self, position: int) -> None:
        """Show the feature at this position among the scenario's features."""
        self.table.setFocus()  # finishes an open editor while its table is still there
        self._position = position
        self.table.cells.end_run()
        self.table.cells.refresh()
        self.table.visited.emit()
        self.refresh()

    def _fill_covariance_menu(self) -> None:
        self._covariance_menu.clear()
        for command in self.table.cells.sheet.extra_commands(self.table.current[0]):
            self._covariance_menu.addAction(menu_text(command.name), partial(self.table.run, command))

    def _add_feature(self, kind: type[Feature]) -> None:
        self._change("Add feature", lambda scenario: features.add_feature(scenario, kind), self._remove_feature_button)
        self.select(len(self.controller.scenario.features) - 1)

    def _remove_feature(self) -> None:
        self._spreads = {position: each for position, each in self._spreads.items() if position < self._position}
        self._change(
            "Remove feature",
            lambda scenario: features.remove_feature(scenario, self._position),
            self._remove_feature_button,
        )

    def _rename(self, name: str) -> None:
        renamed = features.name_variables(self.controller.scenario, self._position, (name,))
        self.controller.apply("Rename feature", renamed)

    def _start_repeats(self) -> None:
        self._change("Repeat the observation", lambda s: observed_again(s, self._position), self._name)
        self._repeats.setFocus()
        self._repeats.selectAll()

    def _set_repeats(self, text: str) -> None:
        if not (repeats := read_number(text)).is_integer():
            raise ScenarioError("the number of observations must be whole")
        changed = with_repeats(self.controller.scenario, self._position, int(repeats))
        self.controller.apply("Change the number of observations", changed)

    def _switch_kind(self, choice: int) -> None:
        kind = list(_KINDS)[choice]
        self._change("Change the kind of feature", lambda s: features.with_kind(s, self._position, kind), self._kind)

    def _recalibrate(self) -> None:
        """Fit the chosen calibration of the scores to the data, while showing progress."""
        from bayesdec_gui.fitting.refitting import recalibrated

        def work(scenario: Scenario) -> Scenario:
            return wait_for(
                self,
                "Calibrating…",
                partial(recalibrated, scenario, self.controller.analysis.data, self._position, self._calibration.value),
            )

        self._change("Calibrate the scores", work, self._calibration)
