"""The figures of an appraisal, gathered once for both the window and the JSON. What is not ready is None."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.appraisal.appraisal import Appraisal, Decided, Unavailable
from bayesdec_gui.core.appraisal.curves import Rates, Roc
from bayesdec_gui.core.appraisal.operating import OperatingPoint, Operation, best_constant, risk_of_guessing
from bayesdec_gui.core.appraisal.resampling import Interval
from bayesdec_gui.core.appraisal.survey import Forecasts
from bayesdec_gui.core.arrays import Floats
from bayesdec_gui.core.later import Later
from bayesdec_gui.core.line import Line

Basis = Literal["model", "training data", "other data"]


class Tried(NamedTuple):
    """The user's own threshold."""

    at: float
    rates: Floats
    figures: Rates
    risk: float
    error: float


@dataclass(frozen=True, eq=False)
class Figures:
    analysis: Analysis
    appraisal: Appraisal

    @classmethod
    def of(cls, analysis: Analysis) -> "Figures | None":
        return None if analysis.appraisal is None else cls(analysis, analysis.appraisal)

    @property
    def basis(self) -> Basis:
        """Even a file of another name counts as the rule's own training data until a fresh fit shows otherwise."""
        if (data := self.appraisal.data) is None:
            return "model"
        fitted = self.appraisal.was_fitted and (
            data.source.chose_the_rule or self.analysis.ask(self.appraisal.is_as_fitted) is not False
        )
        return "training data" if fitted else "other data"

    @property
    def prevalence(self) -> float:
        return float(self.appraisal.priors[self.appraisal.positive or 0])

    @cached_property
    def operation(self) -> Operation | None:
        return self.analysis.ask(self.analysis.operation)

    @cached_property
    def held_out(self) -> Operation | Unavailable | None:
        found, data = self.analysis.ask(self.appraisal.held_out), self.appraisal.data
        if not isinstance(found, Decided) or data is None:
            return None if isinstance(found, Decided) else found
        return self.appraisal.of_problem.now(
            "held-out operation",
            lambda: Operation(found.conditional, self.appraisal.priors, self.analysis.policy, data.sample.counts),
        )

    @property
    def impossible(self) -> int:
        """The most rows that the model, or a fit to other rows, rules out."""
        slow: list[Later[Any]] = [self.appraisal.decided, self.appraisal.held_out] if self.appraisal.data else []
        found = [each.get() for each in slow if each.ready]
        return max((each.impossible for each in found if isinstance(each, Decided)), default=0)

    @cached_property
    def cut_intervals(self) -> list[Interval] | Unavailable | None:
        return self.analysis.ask(self.appraisal.cut_intervals) if self.appraisal.has_cut_intervals else []

    @cached_property
    def points(self) -> list[OperatingPoint]:
        if self.operation is None or not self.appraisal.has_curves:
            return []
        return self.operation.points(self.analysis.odds_cuts, self.appraisal.positive or 0)

    @cached_property
    def roc(self) -> Roc | None:
        return self.analysis.ask(self.appraisal.roc) if self.appraisal.has_curves else None

    @property
    def forecasts(self) -> Forecasts | None:
        return self.analysis.ask(self.appraisal.forecasts)

    @property
    def as_given(self) -> Forecasts | None:
        later = self.appraisal.as_given
        return None if later is None else self.analysis.ask(later)

    def risk_of_guessing(self, guessed: Floats) -> float:
        return risk_of_guessing(guessed, self.appraisal.priors, self.analysis.policy, self.analysis.naming)

    @property
    def likeliest_risk(self) -> float | None:
        if self.appraisal.data is not None:
            return None if self.forecasts is None else self.risk_of_guessing(self.forecasts.likeliest)
        least, priors = self.analysis.ask(self.analysis.least_error), self.appraisal.priors
        return (
            None if least is None else self.risk_of_guessing(least.confusion / np.where(priors > 0, priors, 1)[:, None])
        )

    @property
    def constant(self) -> tuple[int, float]:
        return best_constant(self.appraisal.priors, self.analysis.policy)

    @property
    def number(self) -> str:
        """What the curves' thresholds are on."""
        return self.analysis.rule.name if isinstance(self.analysis.rule, Line) else "log likelihood ratio"

    @cached_property
    def tried(self) -> Tried | None:
        at, positive = self.analysis.scenario.trial_threshold, self.appraisal.positive or 0
        if at is None or self.roc is None:
            return None
        rates = self.roc.rates_of_trial(at).clip(0, 1)
        table, order = np.column_stack([1 - rates, rates]), [1 - positive, positive]
        error = float(self.appraisal.priors[order] @ [table[0, 1], table[1, 0]])
        return Tried(at, rates, Rates.of(table, self.prevalence), self.risk_of_guessing(table[order][:, order]), error)
