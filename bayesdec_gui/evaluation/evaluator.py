"""The curves, forecasts and resampled figures of one rule, each deferred until it is needed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from bayesdec_gui.evaluation import case_metrics, curves, population, resampling
from bayesdec_gui.evaluation.cases import Cases, DataCases, HeldOutCases, ModelCases
from bayesdec_gui.evaluation.evaluate import evaluate, is_quick_to_evaluate
from bayesdec_gui.evaluation.folds import unavailable_in_a_fold
from bayesdec_gui.evaluation.guessing import likeliest_class, losses_of_guesses, with_scores_as_given
from bayesdec_gui.evaluation.intervals import not_below_zero, risk_interval
from bayesdec_gui.evaluation.on_new_cases import OnNewCases
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.population import Population
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.slices import line_under
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.deferred import Cache, Deferred, Unavailable
from bayesdec_gui.util.effort import Effort
from bayesdec_gui.util.progress import Progress, ignore_progress, part_of
from bayesdec_gui.util.ranking import AucEstimate, Ranking

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Evaluator:
    """Computes what the Evaluate workspace shows for a rule: on its data if it has any, else under its model."""

    rule: Rule
    line: Rule1D | None
    """The rule along the model's one number, if it has one."""
    cases: Cases
    positive: int | None
    """The positive one of two classes, or None if there are more."""
    model_cache: Cache
    """Cache of results that depend only on the likelihoods and the data."""
    rule_cache: Cache
    """Cache of results that also depend on the priors and the losses."""
    effort: Effort
    cross_validate: Callable[[AlignedData, Progress, bool], Performance] | None = None
    """Cross-validates a rule that each fold must solve or decide anew. None if counting held-out posteriors will do."""

    @property
    def data(self) -> AlignedData | None:
        """The rows that the figures are counted on, or None if they come from the model."""
        return self.cases.data if isinstance(self.cases, DataCases) else None

    @cached_property
    def priors(self) -> Floats:
        """The prior of each class."""
        return np.array(self.rule.model.priors)

    @property
    def prevalence(self) -> float:
        """The prior of the positive class, or of the first class if none is positive."""
        return float(self.priors[self.positive or 0])

    @property
    def prevalence_on_curve(self) -> float:
        """The same among the cases on the ROC curve, which leaves out any that lack its one number."""
        if self.on_ranked_rows is None:
            return self.prevalence
        assert self.data is not None
        masses = self.priors * self.data.complete.dataset.counts / np.maximum(self.data.dataset.counts, 1e-300)
        return float(masses[self.positive or 0] / masses.sum())

    @property
    def threshold_variable(self) -> str:
        """The name of the quantity that the curves' thresholds are on."""
        return "log likelihood ratio" if self.line is None else self.line.name

    @property
    def has_curves(self) -> bool:
        """Whether there is a ROC curve, which needs two classes that both occur."""
        both_in_data = self.data is None or bool(self.data.dataset.counts.all())
        return self.positive is not None and bool(self.priors.all()) and both_in_data

    @property
    def sampled(self) -> bool:
        """Whether the curves come from random draws of the model, and so are approximate."""
        return isinstance(self.cases, ModelCases) and self.cases.are_sampled(self.rule)

    @property
    def _can_visit_every_case(self) -> bool:
        """Whether a pass over single cases, ungrouped, is fast enough for the window's thread."""
        return self.cases.has_few_rows if isinstance(self.cases, DataCases) else not self.sampled

    def _over_population(self, name: str, work: Callable[[Population, Progress], T]) -> Deferred[T]:
        """Return `work` on the population of cases as a deferred result, which is cached under `name`."""

        def run(progress: Progress) -> T:
            return work(self.cases.population(self.rule, part_of(progress, 0, 0.5)), part_of(progress, 0.5, 1))

        return self.rule_cache.deferred((name, self.positive), run, self.cases.are_few(self.rule))

    @property
    def forecasts(self) -> Deferred[case_metrics.ForecastQuality]:
        """The Brier score and the reliability of the rule's posteriors."""
        return self._over_population(
            "forecasts",
            lambda cases, progress: case_metrics.forecasts(cases, self.priors, self.priors, self.positive, progress),
        )

    @property
    def error_reject(self) -> Deferred[case_metrics.ErrorReject]:
        """The error rate and the reject rate at each confidence level."""
        return self._over_population(
            "error-reject",
            lambda cases, progress: case_metrics.error_reject(cases, self.priors, self.rule.policy, progress),
        )

    @property
    def raw_score_forecasts(self) -> Deferred[case_metrics.ForecastQuality] | None:
        """The forecasts of a classifier's raw scores at the data's own mix of classes, if they state probabilities."""
        scores, data, classes = self.rule.model.only_scores, self.data, len(self.priors)
        if scores is None or data is None or scores.scale == "any":
            return None
        equal, dataset = np.full(classes, 1 / classes), data.dataset
        (raw,) = with_scores_as_given(self.rule.model).features

        def work(progress: Progress) -> case_metrics.ForecastQuality:
            logs = population.row_log_likelihoods([raw], data.columns, dataset, part_of(progress, 0, 0.5))
            cases, mix = population.of_rows(logs, dataset), dataset.class_shares
            return case_metrics.forecasts(cases, equal, mix, self.positive, part_of(progress, 0.5, 1))

        return dataset.cache.deferred(("as given", raw, self.positive), work, self._can_visit_every_case)

    def _guessing(self, name: str, rule: Rule, cases: Cases) -> Deferred[Performance]:
        """Return the performance of acting on a rule's guesses at the class."""
        losses = losses_of_guesses(self.rule.policy.losses)
        return self.rule_cache.deferred(
            name,
            lambda progress: evaluate(rule, cases, losses, progress=progress),
            is_quick_to_evaluate(rule, cases, losses),
        )

    @property
    def likeliest(self) -> Deferred[Performance]:
        """The performance of acting as if the likeliest class were certain."""
        return self._guessing("likeliest", likeliest_class(self.rule.model), self.cases)

    @property
    def likeliest_as_given(self) -> Deferred[Performance]:
        """The same for the class that a classifier's raw scores favour, with the classes equally common."""
        cases = replace(self.cases, cache=self.rule_cache.computed("as given", Cache))
        return self._guessing("as given", likeliest_class(with_scores_as_given(self.rule.model)), cases)

    @property
    def ranking_by_odds(self) -> Deferred[Ranking]:
        """The cases of two classes, sorted by the positive class's likelihood ratio."""
        return self.model_cache.deferred(
            ("by odds", self.positive),
            lambda progress: curves.rank_by_odds(self.cases.population(self.rule, progress), self.positive or 0),
            self.cases.are_few(self.rule),
        )

    @property
    def roc(self) -> Deferred[curves.Roc]:
        """The ROC curve of cuts on the model's one number, or else of cuts on the log-likelihood ratio."""
        line, positive = self.line, self.positive or 0
        sign = -1.0 if line is not None and line.left_to_right[0] == positive else 1.0

        def work(progress: Progress) -> curves.Roc:
            best = self.ranking_by_odds.get(progress) if self.data is None else None
            ranking = self.ranking_by_odds.get(progress) if line is None else self._ranking_along(line, positive, sign)
            return curves.Roc.of(ranking, sign, best)

        return self.model_cache.deferred(("roc", positive), work, self._can_visit_every_case)

    @property
    def on_ranked_rows(self) -> Deferred[Performance] | None:
        """The rule's figures on only the rows of the ROC curve, or None unless some row lacks its one number."""
        if self.line is None or self.data is None or not self.data.dataset.has_gaps:
            return None
        cases = DataCases(self.model_cache.computed("ranked rows", Cache), self.data.complete, self.cases.basis)
        work = partial(evaluate, self.rule, cases, None, "full")
        return self.rule_cache.deferred("ranked rows", work, is_quick_to_evaluate(self.rule, cases))

    def _ranking_along(self, line: Rule1D, positive: int, sign: float) -> Ranking:
        """Sort the cases by `sign` times their number, which puts the positive class at the upper end."""
        if (ranking := line.ranking_for(positive)) is not None:
            return ranking
        if self.data is not None:
            negatives, positives = (self.data.sorted_values(line.name)[k] for k in (1 - positive, positive))
            order = [1 - positive, positive][:: int(sign)]
            by_class = (negatives, positives)[:: int(sign)]
            ranking = Ranking(*by_class, discount=self.data.complete.dataset.discount_in(order))
            return ranking if sign > 0 else ranking.reversed
        assert isinstance(self.cases, ModelCases) and isinstance(line, DensityRule)
        ends, shares = self.cases.cells(line)
        return curves.rank_cells(ends, shares[[1 - positive, positive]], sign, line.is_discrete)

    @property
    def was_fitted(self) -> bool:
        """Whether the likelihoods came from a fit or a calibration, which could be repeated on these rows."""
        return self.data is not None and resampling.was_fitted(self.data)

    @property
    def is_as_fitted(self) -> Deferred[bool]:
        """Whether repeating that fit on these rows gives the likelihoods that the rule has now."""
        data = self.data
        if data is not None and resampling.was_sampled(data):  # too slow to check, and its draws cannot be edited
            return Deferred(lambda _: data.is_training_data, quick=True)
        return self.model_cache.deferred(
            "as fitted", lambda progress: data is not None and resampling.is_as_fitted(data, progress)
        )

    def _check_refits(self, progress: Progress) -> None:
        """Raise Unavailable if refitting would say nothing about this rule."""
        if self.data is not None and resampling.was_sampled(self.data):
            raise Unavailable("a posterior that was sampled is too slow to refit")
        if not self.is_as_fitted.get(progress):
            raise Unavailable("the likelihoods or the data have changed since the fit")

    @property
    def _unseen(self) -> Deferred[DataCases]:
        """The same rows, each with the likelihoods of a fit to the other folds."""

        def work(progress: Progress) -> DataCases:
            assert self.data is not None
            if not self.was_fitted:
                return DataCases(Cache(), self.data)
            self._check_refits(part_of(progress, 0, 0.1))
            data = replace(self.data, dataset=self.data.dataset.in_content_order)  # so that sorting changes no fold
            cases = HeldOutCases(Cache(), data)
            with unavailable_in_a_fold():
                cases.population(self.rule, part_of(progress, 0.1, 1))
            return cases

        return self.model_cache.deferred("unseen", work)

    @property
    def needs_no_folds(self) -> bool:
        """Whether the user's own cuts decide every row, so that the plain count is what to expect of new cases."""
        return self.rule.policy.has_fixed_cuts and self.cross_validate is None

    @property
    def on_new_cases(self) -> Deferred[OnNewCases]:
        """The cross-validated figures of the rule. They are unavailable if the fit cannot be repeated."""

        def work(progress: Progress) -> OnNewCases:
            if self.needs_no_folds:
                performance = evaluate(self.rule, self.cases, progress=progress)
                return OnNewCases(performance, risk_interval(performance, self.effort.recounts))
            cases = self._unseen.get(part_of(progress, 0, 0.5))
            with unavailable_in_a_fold():
                if self.cross_validate is None:
                    performance = evaluate(self.rule, cases, progress=part_of(progress, 0.5, 1))
                else:
                    data = replace(cases.data, dataset=cases.data.dataset.in_content_order)
                    performance = self.cross_validate(data, part_of(progress, 0.5, 1), self.was_fitted)
            return OnNewCases(performance, risk_interval(performance, self.effort.recounts))

        # The folds' fits do not depend on the priors or the losses, so an edit of those only counts the rows again.
        is_quick = self.cross_validate is None and self._can_visit_every_case
        is_quick = is_quick and (self.needs_no_folds or self._unseen.ready)
        return self.rule_cache.deferred("on new cases", work, is_quick)

    def held_out_rows(self, progress: Progress) -> Population:
        """Return the rows one by one, each with the likelihoods of a fit to the other folds."""
        return self._unseen.get(progress).row_population(self.rule, ignore_progress)

    @property
    def auc_on_new_cases(self) -> Deferred[AucEstimate]:
        """The AUC of the held-out likelihood ratios. That of the model's one number needs no fit, and so is its own."""

        def work(progress: Progress) -> AucEstimate:
            if self.line is not None:
                return self.roc.get(progress).auc
            held_out = self._unseen.get(progress).population(self.rule, ignore_progress)
            return curves.rank_by_odds(held_out, self.positive or 0).auc

        return self.model_cache.deferred(
            ("held-out AUC", self.positive), work, self.line is not None and self.roc.ready
        )

    @property
    def forecasts_on_new_cases(self) -> Deferred[case_metrics.ForecastQuality]:
        """The Brier score and the reliability of the held-out posteriors."""

        def work(progress: Progress) -> case_metrics.ForecastQuality:
            held_out = self._unseen.get(part_of(progress, 0, 0.8)).population(self.rule, ignore_progress)
            return case_metrics.forecasts(held_out, self.priors, self.priors, self.positive, part_of(progress, 0.8, 1))

        is_quick = self._can_visit_every_case and self._unseen.ready
        return self.rule_cache.deferred(("held-out forecasts", self.positive), work, is_quick)

    @property
    def has_cut_intervals(self) -> bool:
        """Whether the rule has thresholds that came from a fit, and so have a sampling error.

        Thresholds that limits have moved get no intervals, since a refit alone would not move them as new data would.
        """
        line, is_adjusted = self.line, self.rule.policy.adjustment is not None
        return self.was_fitted and line is not None and bool(line.thresholds) and not is_adjusted

    @property
    def cut_intervals(self) -> Deferred[list[Interval]]:
        """A 95% bootstrap interval for each threshold. They are unavailable if the fit cannot be repeated."""

        def work(progress: Progress) -> list[Interval]:
            line, data = self.line, self.data
            assert line is not None and data is not None
            self._check_refits(part_of(progress, 0, 0.1))
            if data.dataset.independent_sizes.min() < resampling.FEWEST_CASES:
                raise Unavailable(f"a class has fewer than {resampling.FEWEST_CASES} cases")
            if not line.is_counted and len(data.dataset) > resampling.MOST_ROWS_REFITTED:
                raise Unavailable(f"class models are refitted to at most {resampling.MOST_ROWS_REFITTED:,} rows")
            features = resampling.bootstrap_fits(data, self.effort.refits, part_of(progress, 0.1, 0.6))
            if len(features) < 0.9 * self.effort.refits:
                raise Unavailable("too many resamples could not be fitted")
            intervals = resampling.cut_intervals(
                line, [line_under(line, each) for each in features], part_of(progress, 0.6, 1)
            )
            return not_below_zero(intervals, [each.at for each in line.thresholds], line.positions_of(data.columns))

        return self.rule_cache.deferred("cut intervals", work)
