"""The table of what it costs to observe each feature."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bayesdec_gui.editing.sheets.sheet import Cell, Command, Header, Sheet, Span
from bayesdec_gui.model.scenario import Scenario, observable_groups, payoffs
from bayesdec_gui.model.terms import terms


class PriceSheet(Sheet):
    """Shows one row of prices, with a column for each group of variables that are observed together."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        groups = observable_groups(scenario)
        self._keys = [names[0] for names in groups.values()]  # a group's price is stored under its first variable
        self.row_axis = None
        self.rows = [Header("price")] if groups else []
        self.columns = [Header(name) for name in groups]
        self.contents = [[scenario.prices.get(name, 0.0) for name in self._keys]] if groups else []

    def name(self, row: int, column: int) -> str:
        return f"price of “{self.columns[column].text}”"

    def explanation(self, row: int, column: int) -> str:
        return f"{super().explanation(row, column)} It is in the units of the {terms(self.scenario).payoff}."

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        prices = {**self.scenario.prices, **{self._keys[column]: price for (_, column), price in entries.items()}}
        return replace(self.scenario, prices={name: price for name, price in prices.items() if price})

    def span(self, row: int, column: int) -> Span:
        return Span.among([self.number(row, column), float(np.ptp(payoffs(self.scenario))) / 20])

    def add_and_remove_commands(self, row: int, column: int) -> tuple[Command | None, Command | None]:
        return None, None
