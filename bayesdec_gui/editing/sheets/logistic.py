"""The likelihood table of a logistic model: the priors that it assumes, and its weights."""

from collections.abc import Mapping

import msgspec
import numpy as np

from bayesdec_gui.editing.edits import features
from bayesdec_gui.editing.edits.shares import with_shares
from bayesdec_gui.editing.sheets.sheet import Cell, Command, Header, Sheet, Span
from bayesdec_gui.model.likelihoods.logistic import LogisticModel, are_indicators
from bayesdec_gui.model.scenario import Scenario, stated_positive
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import ScenarioError


class LogisticSheet(Sheet):
    """Shows the assumed prior, the intercept and the slopes of the positive class, or of each class but the last."""

    def __init__(self, scenario: Scenario, position: int, model: LogisticModel) -> None:
        super().__init__(scenario)
        self._position, self._model = position, model
        self.row_axis = None
        self._first = stated_positive(scenario) or 0
        """The class of the first column. If it is the second of two, the weights change their signs."""
        pairs = zip(model.terms, are_indicators(model.outcomes, len(model.terms)), strict=True)
        slopes = [term if is_indicator else f"slope of {term}" for term, is_indicator in pairs]
        self.rows = [Header(text) for text in ("assumed prior", "intercept", *slopes)]
        *classes, last = scenario.classes
        if len(classes) > 1:
            self.columns = [Header(f"{name} : {last}", k) for k, name in enumerate(classes)]
        else:
            means = ", posterior means" if model.is_sampled else ""
            self.columns = [Header(f"for {scenario.classes[self._first]}{means}", self._first)]
        weights = model.draws.mean(axis=0, keepdims=True) if model.is_sampled else model.draws
        priors = model.priors[self._first : self._first + len(classes)]
        self.contents = [priors, *map(tuple, self._signed(weights.T).tolist())]

    def _signed(self, weights: Floats) -> Floats:
        """Turn the model's weights into those that are shown, or back."""
        return 0.0 - weights if self._first else weights

    def name(self, row: int, column: int) -> str:
        return f"{self.rows[row].text} for “{self.scenario.classes[self._first + column]}”"

    def explanation(self, row: int, column: int) -> str:
        if row == 0:
            explanation = "It is the class's share of the cases that were fitted."
        else:
            explanation = f"It is a weight of the log odds against “{self.scenario.classes[-1 - self._first]}”."
        return f"{super().explanation(row, column)} {explanation}"

    def is_fixed(self, row: int, column: int) -> bool:
        return self._model.is_sampled and row > 0

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        model = self._model
        if shares := {self._first + column: value for (row, column), value in entries.items() if row == 0}:
            model = msgspec.structs.replace(model, priors=with_shares(model.priors, shares, "an assumed prior"))
        if len(entries) > len(shares):
            if model.is_sampled:
                raise ScenarioError(
                    "these are means of posterior draws; to edit the weights, use ML or MAP under Learn"
                )
            shown = [
                [entries.get((row, column), self.number(row, column)) for row in range(1, len(self.rows))]
                for column in range(len(self.columns))
            ]
            if (weights := tuple(map(tuple, self._signed(np.array(shown)).tolist()))) != model.weights:
                model = msgspec.structs.replace(model, weights=weights, errors=None)
        return features.with_feature(self.scenario, self._position, model)

    def span(self, row: int, column: int) -> Span:
        value = self.number(row, column)
        if row == 0:
            return Span.of_probability(value)
        return Span.around(value, 1.0) if row == 1 else Span.among([value])

    def add_and_remove_commands(self, row: int, column: int) -> tuple[Command | None, Command | None]:
        return None, None
