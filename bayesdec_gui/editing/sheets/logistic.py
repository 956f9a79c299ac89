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
    """Shows a column for each class but the last: its assumed prior, its intercept, and a slope for each input."""

    def __init__(self, scenario: Scenario, position: int, model: LogisticModel) -> None:
        super().__init__(scenario)
        self._position, self._model = position, model
        self.row_axis = None
        slopes = [f"slope of {term}" if term in model.names else term for term in model.terms]
        self.rows = [Header(text) for text in ("assumed prior", "intercept", *slopes)]
        *classes, last = scenario.classes
        if len(classes) > 1:
            self.columns = [Header(f"{name} : {last}", k) for k, name in enumerate(classes)]
        else:
            self.columns = [Header(f"for {classes[0]}{', posterior means' if model.is_sampled else ''}", 0)]
        weights = model.draws.mean(axis=0, keepdims=True) if model.is_sampled else model.draws
        self.contents = [model.priors[:-1], *map(tuple, weights.T.tolist())]

    def name(self, row: int, column: int) -> str:
        return f"{self.rows[row].text} for “{self.scenario.classes[column]}”"

    def explanation(self, row: int, column: int) -> str:
        if row == 0:
            explanation = "It is the class's share of the cases that were fitted."
        else:
            explanation = f"It is a weight of the log odds against “{self.scenario.classes[-1]}”."
        return f"{super().explanation(row, column)} {explanation}"

    def is_fixed(self, row: int, column: int) -> bool:
        return self._model.is_sampled and row > 0

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        model = self._model
        if shares := {column: value for (row, column), value in entries.items() if row == 0}:
            model = msgspec.structs.replace(model, priors=with_shares(model.priors, shares, "an assumed prior"))
        if len(entries) > len(shares):
            if model.is_sampled:
                raise ScenarioError(
                    "these are means of posterior draws; to edit the weights, use ML or MAP under Learn"
                )
            weights = tuple(
                tuple(entries.get((row, column), value) for row, value in enumerate(own, start=1))
                for column, own in enumerate(model.weights)
            )
            model = msgspec.structs.replace(model, weights=weights)
        return features.with_feature(self.scenario, self._position, model)

    def span(self, row: int, column: int) -> Span:
        value = self.number(row, column)
        if row == 0:
            return Span.of_probability(value)
        return Span.around(value, 1.0) if row == 1 else Span.among([value])

    def add_and_remove_commands(self, row: int, column: int) -> tuple[Command | None, Command | None]:
        return None, None
