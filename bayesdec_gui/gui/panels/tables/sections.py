"""Holds the sections for the priors, the losses and the reject option: each a table with controls above it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QCheckBox, QLabel, QLayout, QMenu, QToolButton, QWidget

from bayesdec_gui.display.formats import count_text
from bayesdec_gui.display.vocabulary import worded
from bayesdec_gui.editing.cell_input import SheetOf
from bayesdec_gui.editing.edits import limits, losses
from bayesdec_gui.editing.edits.priors import origin_of_priors
from bayesdec_gui.editing.sheets.decision import LossSheet, PriorSheet, RejectSheet
from bayesdec_gui.gui.panels.dialogs.counts import CountsDialog
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.panels.tables.view import SheetView
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.views import View
from bayesdec_gui.gui.widgets.controls import Chooser, button, column, label, menu_button, row, tip
from bayesdec_gui.gui.widgets.entry import attempt
from bayesdec_gui.model.rule_options import ConfidenceRule, CostRule
from bayesdec_gui.model.scenario import Scenario, only_scores
from bayesdec_gui.util.checks import ScenarioError


class Section(View):
    """Shows one input table, with buttons that add and remove its rows or columns."""

    ignored_fields = frozenset({"priors", "loss", "observation", "trial_threshold"})

    def __init__(self, controller: Controller, name: str, sheet_of: SheetOf) -> None:
        super().__init__(controller)
        self.table = SheetView(name, controller, sheet_of)
        self._add = button("+", "Add", self._add_item)
        self._remove = button("−", "Remove", self._remove_item)
        spare = QWidget(self)  # owns any button that a section does not lay out, which would else outlive the window
        spare.hide()
        for each in (self._add, self._remove):
            each.setParent(spare)
        self.table.visited.connect(self._update_buttons)
        self.table.cells.relabelled.connect(self._update_buttons)
        self._update_buttons()

    def refresh(self) -> None:
        """Update the controls around the table. The table itself follows the controller without help."""
        pass

    def event(self, event: QEvent) -> bool:
        """Limit the section's height on each layout, so that it takes spare height only to show more rows."""
        if event.type() == QEvent.Type.LayoutRequest:
            hidden_height = (
                self.table.maximumHeight() - self.table.minimumHeight() if self.table.isVisibleTo(self) else 0
            )
            self.setMaximumHeight(min(self.sizeHint().height() + hidden_height, 10_000))
        return super().event(event)

    def _lay_out(self, title: list[QWidget], item_noun: str, *lines: QLayout | QWidget) -> None:
        """Stack a title row with the add and remove buttons, any further `lines`, and the table."""
        self._add.setText(f"+ {item_noun}")
        self.setLayout(column(row(*title, None, self._add, self._remove, spacing=2), *lines, self.table))

    def _change(self, name: str, make: Callable[[Scenario], Scenario], control: QWidget) -> None:
        """Apply `make` to the scenario as an undo step called `name`.

        If the change is refused, the reason is shown at `control`, and the controls go back to what they showed.
        """
        if not attempt(lambda: self.controller.apply(name, make(self.controller.scenario)), control):
            self.refresh()

    def _add_item(self) -> None:
        self.table.setFocus()  # finishes an open editor first
        add, _ = self.table.cells.sheet.add_and_remove_commands(*self.table.current)
        if add is not None:
            self.table.run(add)

    def _remove_item(self) -> None:
        self.table.setFocus()  # finishes an open editor first
        _, remove = self.table.cells.sheet.add_and_remove_commands(*self.table.current)
        if remove is not None:
            self.table.run(remove)

    def _update_buttons(self) -> None:
        """Enable and describe the add and remove buttons by what they would do at the current cell."""
        sheet = self.table.cells.sheet
        commands = sheet.add_and_remove_commands(*self.table.current) if sheet.rows else (None, None)
        for each, command in zip((self._add, self._remove), commands, strict=True):
            each.setEnabled(command is not None)
            each.setToolTip(tip(command.name if command else ""))
            each.setAccessibleName(command.name if command else "Remove")


def heading(text: str, explanation: str) -> QLabel:
    """Return a section's heading, with `explanation` as its tooltip."""
    widget = label(text, "heading")
    widget.setToolTip(tip(explanation))
    return widget


def counts_button(controller: Controller, parent: QWidget) -> QToolButton:
    """Return a hidden button that opens the dialog on how many cases the shares were counted from."""
    widget = button("", "Say how many cases these were counted from", lambda: CountsDialog(controller, parent).open())
    widget.hide()
    return widget


def show_counts(widget: QToolButton, cases: float | None) -> None:
    """Write a number of cases on such a button, or hide it if there is none."""
    widget.setVisible(cases is not None)
    if cases is not None:
        widget.setText(f"from {count_text(cases)} cases")


class PriorSection(Section):
    """Shows the prior probability of each class."""

    ignored_fields = Section.ignored_fields - {"priors"}

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "priors", PriorSheet)
        self.table.horizontalHeader().hide()
        self._cases = counts_button(controller, self)
        self._title = heading("", "How common each class is, before anything is observed")
        self._origin = label(role="quiet")
        self._origin.setAccessibleName("Origin of the priors")
        self._origin.setToolTip(
            tip("In a refit, counted or estimated prevalences follow the data, and typed ones stay.")
        )
        self._lay_out([self._title, self._origin, self._cases], "class")

    def refresh(self) -> None:
        scenario = self.controller.scenario
        self._title.setText(worded(scenario, "Priors P(C)"))
        origin = None if scenario.data is None else origin_of_priors(scenario)
        self._origin.setText(f" {origin}")
        self._origin.setVisible(origin is not None and (origin != "counted" or scenario.prior_cases is None))
        show_counts(self._cases, scenario.prior_cases)


class LossSection(Section):
    """Shows the table of losses or utilities, with a switch between the two and a menu of common patterns."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "loss", lambda scenario: LossSheet(scenario, controller.typical_values))
        self._loss_or_utility = Chooser("Loss or utility", ["Loss", "Utility"])
        self._loss_or_utility.setToolTip(tip("State what you lose or what you gain. Switching keeps every decision."))
        self._loss_or_utility.setStyleSheet("font-weight: 600")
        self._loss_or_utility.activated.connect(self._switch_loss_or_utility)
        menu = QMenu(self)
        presets = menu_button("Presets", "Fill the table with a common pattern", menu)
        menu.addAction(
            "Zero-one: every mistake costs 1", lambda: self._change("Zero-one loss", losses.zero_one, presets)
        )
        self._mistake_costs_action = menu.addAction("False positive and false negative…", self._ask_for_mistake_costs)
        self._youden_action = menu.addAction(
            "Youden's cut: most sensitivity + specificity", lambda: self._change("Youden's cut", self._youden, presets)
        )
        self._grey_zone_action = menu.addAction(
            "Grey zone: at most 10% of each error", lambda: self._change("Grey zone", limits.with_grey_zone, presets)
        )
        self._neyman_pearson_action = menu.addAction(
            "Neyman-Pearson: most detections for a rate of false alarms",
            lambda: self._change("Neyman-Pearson", limits.with_neyman_pearson, presets),
        )
        self._lay_out([self._loss_or_utility, presets], "action", label("true class ↓     action →", "quiet"))

    def refresh(self) -> None:
        self._loss_or_utility.setCurrentIndex(0 if self.controller.scenario.utility is None else 1)
        for action in (
            self._mistake_costs_action,
            self._youden_action,
            self._grey_zone_action,
            self._neyman_pearson_action,
        ):
            action.setEnabled(len(self.controller.scenario.classes) == 2)

    def _switch_loss_or_utility(self, choice: int) -> None:
        as_utility = bool(choice)
        self._change("Switch loss and utility", lambda s: losses.in_terms_of(s, as_utility), self._loss_or_utility)

    def _youden(self, scenario: Scenario) -> Scenario:
        """Return the scenario at Youden's losses. Scores become isotonic, which alone finds the best cut on data."""
        from bayesdec_gui.fitting.refitting import recalibrated

        scores, data = only_scores(scenario), self.controller.analysis.data
        if scores is not None and not scores.calibration.is_stepped and data is not None:
            scenario = wait_for(self, "Calibrating…", partial(recalibrated, scenario, data, 0, "isotonic"))
        return losses.youden(scenario)

    def _ask_for_mistake_costs(self) -> None:
        from bayesdec_gui.gui.panels.dialogs.mistake_costs import MistakeCostsDialog

        MistakeCostsDialog(self.controller, self).open()


_REJECT_RULES = {None: "never", "cost": "at a cost", "confidence": "when not confident"}


def _rule_index(scenario: Scenario) -> int:
    """Return the position of the scenario's kind of reject rule in `_REJECT_RULES`."""
    if scenario.reject is None:
        return 0
    return 2 if isinstance(scenario.reject, ConfidenceRule) else 1


class RejectSection(Section):
    """Shows the kind of reject rule, and a table of its costs or its confidence level."""

    _wants_per_class = False

    def __init__(self, controller: Controller) -> None:
        super().__init__(
            controller,
            "reject",
            lambda scenario: RejectSheet(scenario, self._wants_per_class, controller.typical_values),
        )
        self.table.horizontalHeader().hide()
        self._rule = Chooser("Reject rule", list(_REJECT_RULES.values()))
        self._rule.activated.connect(self._switch_rule)
        self._per_class = QCheckBox("per class")
        self._per_class.setToolTip(tip("A cost of rejecting for each true class"))
        self._per_class.clicked.connect(self._set_per_class)
        self._title = heading(
            "",
            "Leave a case undecided (the reject option). Double-click the row below to give it another name.",
        )
        self.setLayout(column(row(self._title, self._rule, None, self._per_class), self.table))
        # Keyed by the position in the drop-down list and by the classes, since costs may be given per class.
        self._last_used: dict[tuple[int, tuple[str, ...]], CostRule | ConfidenceRule | None] = {}
        controller.opened.connect(self._reset)

    def refresh(self) -> None:
        rule = self.controller.scenario.reject
        self._title.setText(worded(self.controller.scenario, "Reject"))
        self._rule.setCurrentIndex(_rule_index(self.controller.scenario))
        self._per_class.setChecked(RejectSheet(self.controller.scenario, self._wants_per_class).per_class)
        self._per_class.setVisible(rule is not None)
        self.table.setVisible(rule is not None)

    def _reset(self) -> None:
        self._wants_per_class, self._last_used = False, {}

    def _switch_rule(self, choice: int) -> None:
        """Switch to another kind of reject rule, with the numbers that it last had, so that kinds can be compared."""
        scenario = self.controller.scenario
        self._last_used[_rule_index(scenario), scenario.classes] = scenario.reject
        earlier = self._last_used.get((choice, scenario.classes))

        def switch(scenario: Scenario) -> Scenario:
            with suppress(ScenarioError):  # a name in its formulas may be gone
                if earlier:
                    return losses.with_reject(scenario, earlier)
            return losses.with_reject_rule(scenario, list(_REJECT_RULES)[choice])

        self._change("Change the reject rule", switch, self._rule)

    def _set_per_class(self, per_class: bool) -> None:
        """Show a reject cost for each class, or go back to one cost for all, which is that of the first class."""
        self._wants_per_class = per_class
        if not per_class:
            first = losses.reject_costs(self.controller.scenario)[0]
            self._change("Use one reject cost", lambda s: losses.with_reject_cost(s, first), self._per_class)
        self.table.cells.refresh()
        self.table.visited.emit()
