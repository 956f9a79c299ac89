"""Everything that the Evaluate workspace shows. It rests on the scenario's data if they are at hand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import msgspec
import numpy as np

from bayesdec_gui.core.data.ranking import Ranking
from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.decision.rule_1d import DiscreteRule, Rule1D
from bayesdec_gui.core.decision.score_rule import ScoreRule
from bayesdec_gui.core.decision.slices import Slicer
from bayesdec_gui.core.evaluation import case_metrics, curves, population, resampling
from bayesdec_gui.core.evaluation.population import Population
from bayesdec_gui.core.evaluation.resampling import Interval
from bayesdec_gui.core.model.action_class_map import ActionClassMap
from bayesdec_gui.core.model.aligned_data import AlignedData
from bayesdec_gui.core.model.likelihoods.scores import Isotonic
from bayesdec_gui.core.model.scenario import Scenario, only_scores, stated_positive, variables
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Cache, Deferred
from bayesdec_gui.core.util.progress import Progress, part_of

T = TypeVar("T")
_FEW = 100_000  # classes × cases that fit in a frame


class Unavailable(NamedTuple):
    reason: str


_NOT_AS_FITTED = Unavailable("the likelihoods or the data have changed since the fit")
_SAMPLED = Unavailable("a posterior that was sampled is too slow to refit")


class Decided(NamedTuple):
    conditional: Floats
    """P(α|C)."""
    impossible: int


@dataclass(frozen=True, eq=False)
class Evaluator:
    scenario: Scenario
    policy: Policy
    class_map: ActionClassMap
    rule: Rule1D | DiscreteRule | None
    data: AlignedData | None
    of_model: Cache
    """For what priors and losses leave alone."""
    of_problem: Cache

    @cached_property
    def priors(self) -> Floats:
        return np.array(self.scenario.priors)

    @cached_property
    def positive(self) -> int | None:
        """With two classes: the one chosen or scored, else the one with the higher numbers, else the first."""
        if len(self.priors) != 2:
            return None
        if (stated := stated_positive(self.scenario)) is not None:
            return stated
        return int(self.rule.left_to_right[1]) if isinstance(self.rule, Rule1D) else 0

    @property
    def has_curves(self) -> bool:
        """Both of two classes must occur."""
        in_data = self.data is None or bool(self.data.dataset.counts.all())
        return self.positive is not None and bool(self.priors.all()) and in_data

    @property
    def _stepped(self) -> ScoreRule | None:
        rule = self.rule
        return rule if isinstance(rule, ScoreRule) and isinstance(rule.feature.calibration, Isotonic) else None

    @property
    def _few_rows(self) -> bool:
        return self.data is None or len(self.data.dataset) * len(self.priors) <= _FEW

    @cached_property
    def _listed(self) -> list[Rule1D | DiscreteRule] | None:
        slicer = Slicer(self.scenario, self.policy, {})
        if any(not (each.outcomes or each.counts) for each in variables(self.scenario)):
            return None
        rules = [slicer.along(each.name) for each in variables(self.scenario)]
        return rules if population.can_be_listed(rules) else None

    @property
    def sampled(self) -> bool:
        return self.data is None and self.rule is None and self._listed is None

    @property
    def _quick(self) -> bool:
        return self._stepped is not None or (self._few_rows and not self.sampled)

    def _cells(self, line: Rule1D) -> tuple[Floats, Floats]:
        return self.of_model.now("cells", lambda: population.line_cells(line))

    def _population(self, progress: Progress) -> Population:
        def gather() -> Population:
            if (line := self._stepped) is not None:
                return population.of_steps(line)
            if (data := self.data) is not None:
                logs = population.row_likelihoods(self.scenario.features, data.columns, data.dataset, progress)
                return population.of_rows(logs, data.dataset)
            if self._listed is not None:
                return population.of_combinations(self._listed, len(self.priors))
            if isinstance(self.rule, Rule1D):
                return population.of_shares(self._cells(self.rule)[1])
            return population.of_draws(self.scenario, progress)

        return self.of_model.now("population", gather)

    def _pass(self, name: str, work: Callable[[Population, Progress], T]) -> Deferred[T]:
        return self.of_problem.deferred(
            (name, self.positive),
            lambda progress: work(self._population(part_of(progress, 0, 0.5)), part_of(progress, 0.5, 1)),
            self._quick,
        )

    @property
    def decided(self) -> Deferred[Decided]:
        """P(α|C) among the data's own rows or, without data, the model's cases."""
        if isinstance(line := self.rule, ScoreRule):
            return self.of_problem.deferred("decided", lambda _: Decided(line.conditional, 0), quick=True)
        return self._pass("decided", self._decided)

    def _decided(self, cases: Population, progress: Progress) -> Decided:
        return Decided(case_metrics.conditional(cases, self.priors, self.policy, progress), cases.impossible)

    @property
    def forecasts(self) -> Deferred[case_metrics.Forecasts]:
        priors = self.priors
        return self._pass(
            "forecasts", lambda cases, watch: case_metrics.forecasts(cases, priors, priors, self.positive, watch)
        )

    @property
    def error_reject(self) -> Deferred[case_metrics.ErrorReject]:
        return self._pass(
            "error-reject",
            lambda cases, watch: case_metrics.error_reject(cases, self.priors, self.policy, self.class_map, watch),
        )

    @property
    def as_given(self) -> Deferred[case_metrics.Forecasts] | None:
        """Of scores that state probabilities, uncalibrated and uncorrected, with the data's own mix of classes."""
        scores, data, classes = only_scores(self.scenario), self.data, len(self.priors)
        if scores is None or data is None or scores.scale == "any":
            return None

        def work(progress: Progress) -> case_metrics.Forecasts:
            even, dataset = np.full(classes, 1 / classes), data.dataset
            raw = msgspec.structs.replace(scores, priors=tuple(even.tolist()), calibration=None)
            logs = population.row_likelihoods([raw], data.columns, dataset, part_of(progress, 0, 0.5))
            cases, mix = population.of_rows(logs, dataset), dataset.counts / len(dataset)
            return case_metrics.forecasts(cases, even, mix, self.positive, part_of(progress, 0.5, 1))

        return data.dataset.cache.deferred(
            ("as given", scores.scale, scores.positive, self.positive), work, self._few_rows
        )

    @property
    def by_odds(self) -> Deferred[Ranking]:
        counted = self.data is not None and self._stepped is None
        return self.of_model.deferred(
            ("by odds", self.positive),
            lambda progress: curves.by_odds(self._population(progress), self.positive or 0, counted),
            self._quick,
        )

    @property
    def roc(self) -> Deferred[curves.Roc]:
        """Of cuts on the scenario's one number, or else on the log-likelihood ratio."""
        line, data, positive = self.rule, self.data, self.positive or 0
        sign = -1.0 if isinstance(line, Rule1D) and line.left_to_right[0] == positive else 1.0

        def work(progress: Progress) -> curves.Roc:
            best = None if data is not None else self.by_odds.get(progress)
            if not isinstance(line, Rule1D):
                ranking = self.by_odds.get(progress)
            elif isinstance(line, ScoreRule) and line.ranking is not None:
                ranking = line.ranking if positive == line.feature.positive else line.ranking.reversed
            elif data is not None:
                values = data.sorted_values(line.name)
                ranking = Ranking.of(sign * values[1 - positive], sign * values[positive])
            else:
                ends, shares = self._cells(line)
                ranking = curves.by_cells(ends, shares[[1 - positive, positive]], sign, line.counts)
            return curves.Roc.of(ranking, sign, best)

        return self.of_model.deferred(("roc", positive), work, self._few_rows and not self.sampled)

    @property
    def was_fitted(self) -> bool:
        return self.data is not None and resampling.was_fitted(self.data)

    @property
    def is_as_fitted(self) -> Deferred[bool]:
        data = self.data
        if data is not None and resampling.was_sampled(data):  # too slow to check, and its draws cannot be edited
            return Deferred(lambda _: data.data_spec.chose_the_rule, quick=True)
        return self.of_model.deferred(
            "as fitted", lambda watch: data is not None and resampling.is_as_fitted(data, watch)
        )

    @property
    def held_out(self) -> Deferred[Decided | Unavailable]:
        def work(progress: Progress) -> Decided | Unavailable:
            if self.data is not None and resampling.was_sampled(self.data):
                return _SAMPLED
            if self.data is None or not self.is_as_fitted.get(part_of(progress, 0, 0.1)):
                return _NOT_AS_FITTED
            try:
                cases = resampling.held_out(self.data, part_of(progress, 0.1, 0.9))
            except ScenarioError as error:
                return Unavailable(f"with a tenth of the rows held out, {str(error).partition('. ')[0]}")
            return self._decided(cases, part_of(progress, 0.9, 1))

        return self.of_problem.deferred("held out", work)

    @property
    def has_cut_intervals(self) -> bool:
        return self.was_fitted and isinstance(self.rule, Rule1D) and bool(self.rule.thresholds)

    @property
    def cut_intervals(self) -> Deferred[list[Interval] | Unavailable]:
        def work(progress: Progress) -> list[Interval] | Unavailable:
            line, data = self.rule, self.data
            assert isinstance(line, Rule1D) and data is not None
            if resampling.was_sampled(data):
                return _SAMPLED
            if not self.is_as_fitted.get(part_of(progress, 0, 0.1)):
                return _NOT_AS_FITTED
            if data.dataset.counts.min() < resampling.FEWEST_CASES:
                return Unavailable(f"a class has fewer than {resampling.FEWEST_CASES} cases")
            if not isinstance(line, ScoreRule) and len(data.dataset) > resampling.MOST_ROWS_REFITTED:
                return Unavailable(f"class models are refitted to at most {resampling.MOST_ROWS_REFITTED:,} rows")
            features = resampling.refits(data, part_of(progress, 0.1, 0.6))
            if len(features) < 0.9 * resampling.REFITS:
                return Unavailable("too many resamples could not be fitted")
            return resampling.cut_intervals(line, list(map(line.under, features)), part_of(progress, 0.6, 1))

        return self.of_problem.deferred("cut intervals", work)
