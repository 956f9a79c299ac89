"""The likelihood table of a classifier's scores: the priors that they assume, and their calibration."""

from collections.abc import Mapping

import msgspec

from bayesdec_gui.core.edits import features
from bayesdec_gui.core.edits.shares import reshared
from bayesdec_gui.core.model.likelihoods.scores import Isotonic, Logistic, Scores, Temperature
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.tables.sheet import Cell, Command, Content, Header, Sheet, Span
from bayesdec_gui.core.util.checks import ScenarioError

_PRIOR, _CASES = "assumed prior", "cases calibrated on"


class ScoresSheet(Sheet):
    def __init__(self, scenario: Scenario, position: int, feature: Scores) -> None:
        super().__init__(scenario)
        self._position, self._feature = position, feature
        self._columns: dict[str, list[Content]] = {_PRIOR: list(feature.priors)}

        def once(value: float, row: int) -> list[Content]:
            return [value if k == row else None for k in range(len(scenario.classes))]

        match feature.calibration:
            case Isotonic(counts=counts):
                self._columns = {_CASES: [float(sum(row)) for row in counts]}
            case Logistic(slope, intercept):
                self._columns |= {
                    "slope": once(slope, feature.positive),
                    "intercept": once(intercept, feature.positive),
                }
            case Temperature(temperature, biases):
                self._columns |= {"bias": list(biases), "temperature": once(temperature, 0)}
        self.columns = [Header(name) for name in self._columns]
        self.contents = list(zip(*self._columns.values(), strict=True))

    def name(self, row: int, column: int) -> str:
        name = self.columns[column].text
        if name == _CASES:
            return f"number of cases of “{self.scenario.classes[row]}”"
        return name + f" of “{self.scenario.classes[row]}”" * (name in (_PRIOR, "bias"))

    def meaning(self, row: int, column: int) -> str:
        use = " It is the class's share in what the scores were trained or calibrated on."
        return super().meaning(row, column) + use * (self.columns[column].text == _PRIOR)

    def is_fixed(self, row: int, column: int) -> bool:
        return _CASES in self._columns

    def edited(self, entries: Mapping[Cell, float]) -> Scenario:
        if _CASES in self._columns:
            raise ScenarioError("these are counted from the data; change the priors above, or refit")
        feature, given = self._feature, {row: value for (row, column), value in entries.items() if column == 0}
        priors = reshared(feature.priors, given, "an assumed prior") if given else feature.priors
        values = [
            [entries.get((row, column), value) for row, value in enumerate(cells) if isinstance(value, float)]
            for column, cells in enumerate(self._columns.values())
        ]
        calibration = feature.calibration
        if isinstance(calibration, Logistic):
            calibration = Logistic(values[1][0], values[2][0])
        elif isinstance(calibration, Temperature):
            calibration = Temperature(values[2][0], tuple(values[1]))
        changed = msgspec.structs.replace(feature, priors=priors, calibration=calibration)
        return features.with_feature(self.scenario, self._position, changed)

    def span(self, row: int, column: int) -> Span:
        name, value = self.columns[column].text, self.number(row, column)
        if name == _PRIOR:
            return Span.of_probability(value)
        if name == "temperature":
            return Span(value / 10, value * 10, logarithmic=True)
        return Span.among([value]) if name == "slope" else Span.around(value, 1.0)

    def peers(self, row: int, column: int) -> list[Cell]:
        return [(each, 0) for each in range(len(self.rows)) if column == 0]

    def resizers(self, row: int, column: int) -> tuple[Command | None, Command | None]:
        return None, None
