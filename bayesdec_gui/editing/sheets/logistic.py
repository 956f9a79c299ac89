"""The likelihood table of a logistic model: the priors that it assumes, and its weights."""

from collections.abc import Mapping

import msgspec

from bayesdec_gui.editing.edits import features
from bayesdec_gui.editing.edits.shares import with_shares
from bayesdec_gui.editing.sheets.sheet import Cell, Command, Header, Sheet, Span
from bayesdec_gui.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.checks import ScenarioError


class LogisticSheet(Sheet):
    """Shows one column: the first class's assumed prior, its intercept, and a slope for each input."""

    def __init__(self, scenario: Scenario, position: int, model: LogisticModel) -> None:
        super().__init__(scenario)
        self._position, self._model, self._is_sampled = position, model, len(model.weights) > 1
        self.row_axis = None
        slopes = [f"slope of {term}" if term in model.names else term for term in model.terms]
        self.rows = [Header(text) for text in ("assumed prior", "intercept", *slopes)]
        suffix = ", posterior means" if self._is_sampled else ""
        self.columns = [Header(f"for {scenario.classes[0]}{suffix}", 0)]
        self.contents = [(value,) for value in (model.priors[0], *model.draws.mean(axis=0).tolist())]

    def name(self, row: int, column: int) -> str:
        return f"{self.rows[row].text} for “{self.scenario.classes[0]}”"

    def explanation(self, row: int, column: int) -> str:
        if row == 0:
            explanation = "It is the class's share of the cases that were fitted."
        else:
            explanation = "It is a weight of the log odds."
        return f"{super().explanation(row, column)} {explanation}"

    def is_fixed(self, row: int, column: int) -> bool:
        return self._is_sampled and row > 0

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        model, value_of_row = self._model, {row: value for (row, _), value in entries.items()}
        if 0 in value_of_row:
            priors = with_shares(model.priors, {0: value_of_row.pop(0)}, "an assumed prior")
            model = msgspec.structs.replace(model, priors=priors)
        if value_of_row and self._is_sampled:
            raise ScenarioError("these are means of posterior draws; to edit the weights, use ML or MAP under Learn")
        if value_of_row:
            weights = tuple(value_of_row.get(row, value) for row, value in enumerate(model.weights[0], start=1))
            model = msgspec.structs.replace(model, weights=(weights,))
        return features.with_feature(self.scenario, self._position, model)

    def span(self, row: int, column: int) -> Span:
        value = self.number(row, column)
        if row == 0:
            return Span.of_probability(value)
        return Span.around(value, 1.0) if row == 1 else Span.among([value])

    def add_and_remove_commands(self, row: int, column: int) -> tuple[Command | None, Command | None]:
        return None, None
