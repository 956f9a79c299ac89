"""The likelihood table of a classifier's scores: the priors that they assume, and their calibration."""

from collections.abc import Mapping

import msgspec

from bayesdec_gui.editing.edits import features
from bayesdec_gui.editing.edits.shares import with_shares
from bayesdec_gui.editing.sheets.sheet import Cell, Command, Header, Sheet, Span
from bayesdec_gui.model.calibrations.calibration import Parameters
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.checks import ScenarioError

_PRIOR, _CASES, _MISSING = "assumed prior", "cases calibrated on", "with no score"


class ScoresSheet(Sheet):
    """Shows each class's assumed prior and the calibration's parameters, or else its number of cases."""

    def __init__(self, scenario: Scenario, position: int, feature: Scores) -> None:
        super().__init__(scenario)
        self._position, self._feature = position, feature
        if (sizes := feature.calibration.sizes) is not None:
            self._columns: Parameters = {_CASES: list(sizes)}
            if feature.coverage is not None and feature.has_met_gaps:
                self._columns[_MISSING] = list(feature.coverage.missing)
        else:
            self._columns = {_PRIOR: list(feature.priors), **feature.calibration.parameters(feature.score_scale)}
        self.columns = [Header(name) for name in self._columns]
        self.contents = list(zip(*self._columns.values(), strict=True))

    def name(self, row: int, column: int) -> str:
        name = self.columns[column].text
        if name == _CASES:
            return f"number of cases of “{self.scenario.classes[row]}”"
        if name == _MISSING:
            return f"number of cases of “{self.scenario.classes[row]}” with no score"
        if name in (_PRIOR, "bias"):
            return f"{name} of “{self.scenario.classes[row]}”"
        return name

    def explanation(self, row: int, column: int) -> str:
        text = super().explanation(row, column)
        if self.columns[column].text == _PRIOR:
            text += " It is the class's share in what the scores were trained or calibrated on."
        return text

    def is_fixed(self, row: int, column: int) -> bool:
        return _CASES in self._columns

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        if _CASES in self._columns:
            raise ScenarioError("these are counted from the data; change the prevalence above, or refit")
        feature = self._feature
        entered_priors = {row: value for (row, column), value in entries.items() if column == 0}
        priors = with_shares(feature.priors, entered_priors, "an assumed prior") if entered_priors else feature.priors
        numbers_by_column = [
            [entries.get((row, column), value) for row, value in enumerate(cells) if isinstance(value, float)]
            for column, cells in enumerate(self._columns.values())
        ]
        calibration = feature.calibration.with_parameters(*numbers_by_column[1:])
        changed = msgspec.structs.replace(feature, priors=priors, calibration=calibration)
        return features.with_feature(self.scenario, self._position, changed)

    def span(self, row: int, column: int) -> Span:
        name, value = self.columns[column].text, self.number(row, column)
        if name == _PRIOR:
            return Span.of_probability(value)
        if name == "temperature":
            return Span(value / 10, value * 10, logarithmic=True)
        return Span.among([value]) if name == "slope" else Span.around(value, 1.0)

    def cells_summing_to_one(self, row: int, column: int) -> list[Cell]:
        return [(each, 0) for each in range(len(self.rows))] if column == 0 else []

    def add_and_remove_commands(self, row: int, column: int) -> tuple[Command | None, Command | None]:
        return None, None
