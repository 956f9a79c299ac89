"""Holds the sections whose tables appear only once a scenario uses them: names in formulas, and limits."""

from functools import partial

from PySide6.QtWidgets import QMenu

from bayesdec_gui.editing.edits import limits
from bayesdec_gui.editing.sheets.limits import LimitSheet
from bayesdec_gui.editing.sheets.names import NameSheet
from bayesdec_gui.gui.panels.tables.sections import Section, heading
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import column, menu_button, menu_text, row
from bayesdec_gui.model.rate_names import rate_alias, rate_name
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.model.terms import shown_limit

_MOST_RATES_OFFERED = 30


class NameSection(Section):
    """Shows the constants and the per-case values that the formulas use."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "names", lambda scenario: NameSheet(scenario, controller.typical_values))
        self.table.horizontalHeader().hide()
        title = heading(
            "Names in the formulas", "A name in a formula is a constant, or each case's own value from a column"
        )
        self.setLayout(column(title, self.table))
        controller.changed.connect(self._appear_if_used)
        self._appear_if_used()

    def _appear_if_used(self) -> None:
        self.setHidden(not self.table.cells.sheet.rows)


class LimitSection(Section):
    """Shows the limits, under a menu that adds one."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "limits", lambda scenario: LimitSheet(scenario, controller.possible_groups))
        self.table.verticalHeader().hide()
        self._title = heading("Limits", "Rates that the rule may not exceed. It is the best rule that meets them all.")
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._list_rates)
        self._new = menu_button("+ limit", "Limit how often the rule makes an error, or takes an action", self._menu)
        self.setLayout(column(row(self._title, None, self._new, self._remove, spacing=2), self.table))

    def refresh(self) -> None:
        scenario = self.controller.scenario
        for widget in (self._title, self._remove, self.table):
            widget.setVisible(bool(scenario.limits))

    def _list_rates(self) -> None:
        self._menu.clear()
        possible = limits.possible_limits(self.controller.scenario)
        for limit in possible if len(possible) <= _MOST_RATES_OFFERED else [*possible[:3], *possible[-2:]]:
            name = rate_name(shown_limit(self.controller.scenario, limit)) + rate_alias(limit)
            self._menu.addAction(menu_text(name[0].upper() + name[1:]), partial(self._add_limit, limit))

    def _add_limit(self, limit: Limit) -> None:
        """Add a limit and go to its rate, which is what the user will type next."""
        position = len(self.controller.scenario.limits)
        self._change("Add a limit", partial(limits.with_limit, limit=limit), self._new)
        if len(self.controller.scenario.limits) > position:
            self.refresh()  # a hidden table cannot take the focus
            self.table.setCurrentIndex(self.table.cells.index(position, 1))
            self.table.setFocus()
