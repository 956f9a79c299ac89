"""The likelihood table of a score with covariates: the factor by which each column multiplies the odds."""

import math
from collections.abc import Mapping

import numpy as np

from bayesdec_gui.editing.sheets.sheet import Cell, Command, Header, Sheet
from bayesdec_gui.model.likelihoods.covariates import Effect, ScoreAndCovariates
from bayesdec_gui.model.scenario import Scenario, stated_positive
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import exact_text, round_significant

_NEGLIGIBLE = math.log(1.05)  # an effect that stays within this takes one row


def _sampled(effect: Effect) -> dict[str, float]:
    """Return an effect at each category, or at a few numbers, and at a gap. Each is keyed by words for that value."""
    if effect.outcomes:
        values = {f"= {name}": value for name, value in zip(effect.outcomes, effect.log_odds, strict=True)}
    else:
        places = effect.quantiles or effect.knots
        values = {f"= {exact_text(x)}": y for x, y in zip(places, effect.at(np.array(places)).tolist(), strict=True)}
    if max(map(abs, values.values())) < _NEGLIGIBLE:
        values = {"has no effect": 0.0}
    return values if effect.missing is None else values | {"missing": effect.missing}


class CovariatesSheet(Sheet):
    """Shows what each covariate, and then the score, does to the odds of the positive class."""

    def __init__(self, scenario: Scenario, feature: ScoreAndCovariates) -> None:
        super().__init__(scenario)
        positive = 0 if stated_positive(scenario) == 0 else 1
        score, *covariates = zip(feature.names, feature.effects, strict=True)
        effects = [
            (f"{name} {words}", value)
            for name, effect in (*covariates, score)
            for words, value in _sampled(effect).items()
        ]
        self.row_axis, self.rows = None, [Header(text) for text, _ in effects]
        self.columns = [Header(f"odds of {scenario.classes[positive]} ×", positive)]
        self.contents = [(round_significant(math.exp(value if positive else -value), 3),) for _, value in effects]

    def name(self, row: int, column: int) -> str:
        return f"factor on the odds where {self.rows[row].text}"

    def explanation(self, row: int, column: int) -> str:
        return f"{super().explanation(row, column)} A factor of 1 is that of an average case."

    def is_fixed(self, row: int, column: int) -> bool:
        return True

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        raise ScenarioError("these are fitted to the data; change the priors above, or refit")

    def add_and_remove_commands(self, row: int, column: int) -> tuple[Command | None, Command | None]:
        return None, None
