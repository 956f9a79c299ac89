"""Each table with the controls above it."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QCheckBox, QLayout, QMenu, QWidget

from bayesdec_gui.core.edits import losses
from bayesdec_gui.core.model.scenario import ConfidenceRule, CostRule, Scenario
from bayesdec_gui.core.tables.decision import LossSheet, PriorSheet, RejectSheet
from bayesdec_gui.gui.panels.dialogs.mistakes import MistakeCostsDialog
from bayesdec_gui.gui.panels.tables.view import SheetView
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.views import View
from bayesdec_gui.gui.widgets.controls import Chooser, button, column, label, menu_button, row, tip
from bayesdec_gui.gui.widgets.entry import attempt
from bayesdec_gui.io.cell_input import SheetOf


class Section(View):
    def __init__(self, controller: Controller, name: str, sheet_of: SheetOf) -> None:
        super().__init__(controller)
        self.table = SheetView(name, controller, sheet_of)
        self._add = button("+", "Add", lambda: self._resize(0))
        self._remove = button("−", "Remove", lambda: self._resize(1))
        self.table.visited.connect(self._describe_buttons)
        self.table.cells.relabelled.connect(self._describe_buttons)
        self._describe_buttons()

    def refresh(self) -> None:
        pass

    def event(self, event: QEvent) -> bool:
        """It takes spare height only to show more rows."""
        if event.type() == QEvent.Type.LayoutRequest:
            hidden = self.table.maximumHeight() - self.table.minimumHeight() if self.table.isVisibleTo(self) else 0
            self.setMaximumHeight(min(self.sizeHint().height() + hidden, 10_000))
        return super().event(event)

    def _lay_out(self, title: list[QWidget], adds: str, *lines: QLayout | QWidget) -> None:
        self._add.setText(f"+ {adds}")
        self.setLayout(column(row(*title, None, self._add, self._remove, spacing=2), *lines, self.table))

    def _change(self, name: str, make: Callable[[Scenario], Scenario], at: QWidget) -> None:
        if not attempt(lambda: self.controller.apply(name, make(self.controller.scenario)), at):
            self.refresh()

    def _resize(self, which: int) -> None:
        self.table.setFocus()  # finishes an open editor first
        if command := self.table.cells.sheet.resizers(*self.table.current)[which]:
            self.table.run(command)

    def _describe_buttons(self) -> None:
        sheet = self.table.cells.sheet
        commands = sheet.resizers(*self.table.current) if sheet.rows else (None, None)
        for each, command in zip((self._add, self._remove), commands, strict=True):
            each.setEnabled(command is not None)
            each.setToolTip(tip(command.name if command else ""))
            each.setAccessibleName(command.name if command else "Remove")


def heading(text: str, explanation: str) -> QWidget:
    made = label(text, "heading")
    made.setToolTip(tip(explanation))
    return made


class PriorSection(Section):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "priors", PriorSheet)
        self.table.horizontalHeader().hide()
        self._lay_out([heading("Priors P(C)", "How common each class is, before anything is observed")], "class")


class LossSection(Section):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "loss", LossSheet)
        self._terms = Chooser("Loss or utility", ["Loss", "Utility"])
        self._terms.setToolTip(tip("State what you lose or what you gain. Switching keeps every decision."))
        self._terms.setStyleSheet("font-weight: 600")
        self._terms.activated.connect(self._switch_terms)
        menu = QMenu(self)
        presets = menu_button("Presets", "Fill the table with a common pattern", menu)
        menu.addAction(
            "Zero-one: every mistake costs 1", lambda: self._change("Zero-one loss", losses.zero_one, presets)
        )
        self._two_costs = menu.addAction("False positive and false negative…", self._ask_for_two_costs)
        self._lay_out([self._terms, presets], "action", label("true class ↓     action →", "quiet"))

    def refresh(self) -> None:
        self._terms.setCurrentIndex(self.controller.scenario.utility is not None)
        self._two_costs.setEnabled(len(self.controller.scenario.classes) == 2)

    def _switch_terms(self, utility: int) -> None:
        self._change("Switch loss and utility", lambda s: losses.in_terms_of(s, bool(utility)), self._terms)

    def _ask_for_two_costs(self) -> None:
        MistakeCostsDialog(self.controller, self).open()


_RULES = {None: "never", "cost": "at a cost", "confidence": "when not confident"}


def _rule_index(scenario: Scenario) -> int:
    return 0 if scenario.reject is None else 2 if isinstance(scenario.reject, ConfidenceRule) else 1


class RejectSection(Section):
    _wants_per_class = False

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "reject", lambda scenario: RejectSheet(scenario, self._wants_per_class))
        self.table.horizontalHeader().hide()
        self._rule = Chooser("Reject rule", list(_RULES.values()))
        self._rule.activated.connect(self._switch_rule)
        self._per_class = QCheckBox("per class")
        self._per_class.setToolTip(tip("A cost of rejecting for each true class"))
        self._per_class.clicked.connect(self._split_costs)
        title = heading("Reject", "Decline to decide, and pass the case on, where deciding is too risky")
        self.setLayout(column(row(title, self._rule, None, self._per_class), self.table))
        self._last_used: dict[tuple[int, tuple[str, ...]], CostRule | ConfidenceRule | None] = {}
        controller.opened.connect(self._start_over)

    def refresh(self) -> None:
        rule = self.controller.scenario.reject
        self._rule.setCurrentIndex(_rule_index(self.controller.scenario))
        self._per_class.setChecked(RejectSheet(self.controller.scenario, self._wants_per_class).per_class)
        self._per_class.setVisible(rule is not None)
        self.table.setVisible(rule is not None)

    def _start_over(self) -> None:
        self._wants_per_class, self._last_used = False, {}

    def _switch_rule(self, choice: int) -> None:
        """A rule comes back as it was left, so that the two can be compared."""
        scenario = self.controller.scenario
        self._last_used[_rule_index(scenario), scenario.classes] = scenario.reject
        earlier = self._last_used.get((choice, scenario.classes))
        changed = (
            replace(scenario, reject=earlier) if earlier else losses.with_reject_rule(scenario, list(_RULES)[choice])
        )
        self.controller.apply("Change the reject rule", changed)

    def _split_costs(self, per_class: bool) -> None:
        self._wants_per_class = per_class
        if not per_class:
            first = losses.reject_costs(self.controller.scenario)[0]
            self._change("Use one reject cost", lambda s: losses.with_reject_cost(s, first), self._per_class)
        self.table.cells.refresh()
        self.table.visited.emit()
