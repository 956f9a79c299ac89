"""The results for one scenario and its data, each computed when it is first asked for."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from bayesdec_gui.core.analysis.check_setup import NO_CHECKS, Checks
from bayesdec_gui.core.analysis.unused import unused_actions
from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.decision.case import Case
from bayesdec_gui.core.decision.gaussian_pair import GaussianPair
from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.decision.odds import OddsCut, odds_cuts
from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.decision.rule import DecisionRule, solve, unlimited_rule
from bayesdec_gui.core.decision.unused_actions import UnusedAction
from bayesdec_gui.core.evaluation.assessment import assess, is_quick_to_assess
from bayesdec_gui.core.evaluation.cases import Cases, DataCases, ModelCases
from bayesdec_gui.core.evaluation.evaluator import Evaluator
from bayesdec_gui.core.evaluation.performance.result import Performance
from bayesdec_gui.core.evaluation.rule_metrics import RuleMetrics
from bayesdec_gui.core.evaluation.trial import TrialThreshold
from bayesdec_gui.core.model.action_class_map import ActionClassMap
from bayesdec_gui.core.model.aligned_data import AlignedData
from bayesdec_gui.core.model.dependencies import Affects, first_stage_changed
from bayesdec_gui.core.model.rule_options import Limit
from bayesdec_gui.core.model.scenario import Scenario, held_rows, model_of, stated_positive
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Cache, Deferred, Pending, Unavailable
from bayesdec_gui.core.util.effort import USUAL_EFFORT, Effort
from bayesdec_gui.core.util.progress import Progress, part_of, report_progress

if TYPE_CHECKING:
    from bayesdec_gui.core.analysis.limits import LimitResults

T = TypeVar("T")

Schedule = Callable[[Deferred[Any]], Pending]
"""Queues a slow result to be computed on another thread, and returns what to show meanwhile."""


def _with_known_losses(data: AlignedData, scenario: Scenario) -> AlignedData:
    """Return the data without the rows whose own losses cannot be worked out. Raises ScenarioError if that is all."""
    losses = Losses.of(scenario)
    if not losses.per_case:
        return data
    data = replace(data, dataset=data.dataset.with_extras_spelled(losses.column_names))
    extras = data.dataset.extras
    for name in losses.column_names:
        if name not in extras:
            raise ScenarioError(f"the data have no column of numbers called “{name}”, which the losses depend on")
    names = " or ".join(f"“{name}”" for name in losses.column_names)
    if not (known := losses.are_known(extras)).any():
        raise ScenarioError(f"no row has a value of {names} that gives finite losses")
    return replace(data, dataset=data.dataset.only(known, f"no usable {names}"))


class Analysis:
    """Gives every result that follows from a scenario and its rows of data.

    Parameters
    ----------
    scenario : Scenario
        The decision problem.
    rows : Dataset, Unavailable or Pending, optional
        The rows that `scenario.data` describes, or why they are not at hand. By default, those that the scenario holds.
    previous : Analysis, optional
        The analysis before an edit. Its cached results are reused where the edit cannot have changed them.
    schedule : callable, optional
        Queues each slow result that is passed to `ask`. Without it, `ask` computes the result and waits.
    effort : Effort, optional
        How much work goes into slow results. By default, as much as in `previous`.
    progress : callable, optional
        Is told how far the solving of any limits has got, if the analysis waits for that.
    checks : Checks, optional
        Other cases and rules to hold this rule against.
    """

    def __init__(
        self,
        scenario: Scenario,
        rows: Dataset | Unavailable | Pending | None = None,
        *,
        previous: "Analysis | None" = None,
        schedule: Schedule | None = None,
        effort: Effort | None = None,
        progress: Progress = report_progress,
        checks: Checks = NO_CHECKS,
    ) -> None:
        self.checks = checks
        self.scenario, self._schedule = scenario, schedule
        self.rows = held_rows(scenario) if rows is None else rows
        self.effort: Effort = effort or (USUAL_EFFORT if previous is None else previous.effort)
        self.data: AlignedData | None = None
        """The rows, matched to the scenario's classes and variables, or None if there are none to use."""
        self.data_problem = self.rows if isinstance(self.rows, Unavailable) else None
        """Why the rows could not be read or matched, if that is so."""
        if isinstance(self.rows, Dataset) and scenario.data is not None:
            try:
                self.data = _with_known_losses(AlignedData.of(model_of(scenario), scenario.data, self.rows), scenario)
            except ScenarioError as error:
                self.data_problem = Unavailable(str(error))
        self._caches: dict[Affects, Cache] = self._caches_after(previous)
        self.model_cache = self._caches[Affects.MODEL]
        """Cache of results that depend only on the likelihoods and the data."""

        self.rule = unlimited_rule(scenario, self.data)
        """The best rule. While there is a `pending_rule` it is provisional, and may have no limits at all."""
        self.limits: LimitResults | None = None
        """The results of the scenario's limits, or None if it has none."""
        self.pending_rule: Pending | None = None
        """What to show in place of every result while the limits are being solved, and otherwise None."""
        if scenario.limits:
            self._solve_limits(previous, progress)
            # A solution can arrive from the background when no field has changed.
            if previous is None or previous.policy.adjustment is not self.rule.policy.adjustment:
                self._caches |= {Affects.RULE: Cache(), Affects.DISPLAY: Cache()}
        self.policy: Policy = self.rule.policy
        self.losses = self.policy.losses
        self.rule_cache = self._caches[Affects.RULE]
        """Cache of results that also depend on the priors, the losses and the limits."""
        self.cache = self._caches[Affects.DISPLAY]
        """Cache of results that may depend on anything in the scenario."""

    def _solve_limits(self, previous: "Analysis | None", progress: Progress) -> None:
        """Adjust the rule to its limits. If that is slow, schedule it, and keep the previous adjustment meanwhile."""
        from bayesdec_gui.core.analysis.limits import LimitResults, still_usable  # loaded only where there are limits

        self.limits = LimitResults(self.scenario, self.rule, self._cases_for_limits())
        solution = self.limits.solution
        if isinstance(self.rows, Pending):
            self.pending_rule = self.rows
        elif self._schedule is None or solution.ready:
            self.rule = self.rule.adjusted(solution.get(progress).adjustment)
        else:
            pending = self._schedule(solution)
            self.pending_rule = Pending("Solving the limits…") if pending == Pending() else pending
            self.rule = self.rule.adjusted(
                still_usable(None if previous is None else previous.policy.adjustment, self.rule)
            )

    def _cases_for_limits(self) -> Cases | Unavailable:
        """Return the cases that limits are solved on: the data if the scenario has any, and otherwise the model's."""
        if self.data is not None:
            if self.data_cover_priors:
                return DataCases(self.model_cache, self.data)
            lacking = next(
                name
                for name, prior, count in zip(
                    self.scenario.classes, self.scenario.priors, self.data.dataset.counts, strict=True
                )
                if prior and not count
            )
            causes = " or ".join(self.data.dataset.left_out)
            cure = f"rows with {causes} are left out, so fill those in" if causes else "add some"
            return Unavailable(f"the data have no cases of “{lacking}”; {cure}")
        if self.scenario.data is not None:
            cause = "they are not at hand" if self.data_problem is None else self.data_problem.reason
            return Unavailable(f"they are solved on the scenario's data, but {cause}")
        if self.is_generative or (self.rule.line is not None and self.rule.line.has_masses):
            return ModelCases(self.model_cache)
        return Unavailable("these features do not say how often each case occurs, and there are no data to count")

    def rule_for(self, variant: Scenario) -> DecisionRule:
        """Return the rule of a scenario in which some input differs. Raises ScenarioError if its limits clash."""
        if self.limits is None or isinstance(cases := self.limits.cases, Unavailable):
            return unlimited_rule(variant)
        if variant.features != self.scenario.features:
            cases = replace(cases, cache=Cache())
        return self.limits.rule_for(variant, cases)

    def _caches_after(self, previous: "Analysis | None") -> dict[Affects, Cache]:
        """Keep the previous cache of each stage before the first that changed, and start the others anew."""
        if previous is None or previous.effort != self.effort or not self._has_the_data_of(previous):
            return {stage: Cache() for stage in Affects}
        if previous.checks.on_model != self.checks.on_model:
            return {stage: Cache() for stage in Affects}
        changed = first_stage_changed(previous.scenario, self.scenario)
        return {
            stage: cache if changed is None or stage < changed else Cache() for stage, cache in previous._caches.items()
        }

    def _has_the_data_of(self, other: "Analysis") -> bool:
        """Return whether both analyses have the very same rows, and agree on whether those cover the priors."""
        if self.data is None or other.data is None:
            return self.data is other.data
        return self.data.dataset is other.data.dataset and self.data_cover_priors == other.data_cover_priors

    def variant(self, scenario: Scenario) -> "Analysis":
        """Return an analysis of another scenario on the same rows, which waits for its results."""
        return Analysis(scenario, self.rows, previous=self, checks=self.checks)

    @property
    def blocking(self) -> "Analysis":
        """The same analysis, but one whose `ask` waits for every result."""
        return self.variant(self.scenario)

    def ask(self, deferred: Deferred[T]) -> T | Pending:
        """Return a result if it is ready or this analysis waits. Otherwise schedule it, and return Pending."""
        if self.pending_rule is not None:
            return self.pending_rule
        if self._schedule is None or deferred.ready:
            return deferred.get()
        return self._schedule(deferred)

    def precompute(self, reader: Callable[["Analysis"], object], progress: Progress) -> None:
        """Compute every slow result that `reader` asks an analysis for, while reporting progress.

        One result may lead `reader` to ask for another, so it is called until it asks for nothing new.
        """
        requests: list[Deferred[Any]] = []

        def collect(deferred: Deferred[Any]) -> Pending:
            requests.append(deferred)
            return Pending()

        done = 0.0
        while True:
            reader(Analysis(self.scenario, self.rows, previous=self, schedule=collect, checks=self.checks))
            if not requests:
                return
            step = 0.8 * (1 - done) / len(requests)  # leaves room for further rounds
            for deferred in requests:
                deferred.get(part_of(progress, done, done + step))
                done += step
            requests.clear()

    @property
    def log_priors(self) -> Floats:
        """The logarithm of each class's prior."""
        return self.rule.model.log_priors

    @property
    def class_map(self) -> ActionClassMap:
        """Says which actions are guesses at the class."""
        return self.losses.class_map

    @cached_property
    def case(self) -> Case:
        """The decision at the scenario's observation."""
        return self.rule.case(self.scenario.observation)

    @cached_property
    def odds_cuts(self) -> tuple[OddsCut, ...]:
        """For two classes, the posterior odds at which the action changes. More classes have none."""
        return odds_cuts(self.policy) if len(self.scenario.classes) == 2 else ()

    @cached_property
    def gaussian_pair(self) -> GaussianPair | None:
        """The two classes as multivariate normals, or None unless the scenario is of that kind."""
        return GaussianPair.of_scenario(self.scenario, self.log_priors)

    @property
    def is_generative(self) -> bool:
        """Whether the model says how often each case occurs. Bare likelihood values and classifiers do not."""
        return self.rule.model.is_generative

    @property
    def data_cover_priors(self) -> bool:
        """Whether there are rows of data, with at least one for every class whose prior is above 0."""
        return self.data is not None and self.data.covers(self.scenario.priors)

    @cached_property
    def evaluator(self) -> Evaluator | None:
        """The source of curves and intervals: on the data if they cover the priors, else under a generative model."""
        cases: Cases
        if self.data is not None and self.data_cover_priors and (self.is_counted or not self.checks.on_model):
            cases = DataCases(self.model_cache, self.data)
        elif self.is_generative:
            cases = ModelCases(self.model_cache)
        else:
            return None
        positive = stated_positive(self.scenario)
        caches = self.model_cache, self.rule_cache
        return Evaluator(self.rule, cases, positive, *caches, self.effort, self._cross_validation_of_limits())

    @property
    def limits_in_force(self) -> list[Limit]:
        """The scenario's limits, and its version 1 cap as one more if that has a price."""
        limits, cap = list(self.scenario.limits), self.scenario.cap
        if cap is not None and self.policy.cap_prices is not None:
            limits.append(Limit(on=cap.on, of=cap.of, rate=cap.rate))
        return limits

    def _cross_validation_of_limits(self) -> Callable[[AlignedData, Progress], Performance] | None:
        """Return the function that cross-validates the limits in force, or None if there are none."""
        if not self.limits_in_force:
            return None
        from bayesdec_gui.core.limits.cross_validation import cross_validate

        return partial(cross_validate, self.rule, self.limits_in_force)

    @property
    def sums_losses_by_row(self) -> bool:
        """Whether each row of the data has losses of its own, which every figure on them adds up."""
        return bool(self.losses.per_case) and self.data_cover_priors

    @property
    def is_counted(self) -> bool:
        """Whether the overall figures are counted on cases, and do not follow from the model alone.

        They are counted even for a generative model if limits or per-case losses tie its rule to the rows.
        """
        is_tied_to_rows = self.data_cover_priors and bool(self.losses.per_case or self.scenario.limits)
        return is_tied_to_rows or not self.is_generative

    @cached_property
    def cases(self) -> Cases | None:
        """The cases behind the overall figures: the data's if it `is_counted`, else the model's, or else None."""
        if not self.is_counted:
            return ModelCases(self.model_cache)
        if self.evaluator is not None:
            return self.evaluator.cases
        # An isotonic calibration keeps the counts of the cases that it was fitted to.
        line = self.rule.line
        return ModelCases(self.model_cache) if line is not None and line.has_masses else None

    @property
    def has_performance(self) -> bool:
        """Whether there are cases to compute overall figures on."""
        return self.cases is not None

    @cached_property
    def is_quick(self) -> bool:
        """Whether the overall figures exist, and are fast enough to compute on the window's thread."""
        return self.cases is not None and is_quick_to_assess(self.rule, self.cases)

    def _performance_on(self, cases: Cases) -> Deferred[Performance]:
        quick = self.is_quick if type(cases) is type(self.cases) else is_quick_to_assess(self.rule, cases)
        work = partial(assess, self.rule, self.losses, cases, "full")
        return self.rule_cache.deferred(("performance", type(cases)), work, quick)

    @cached_property
    def overall(self) -> Deferred[Performance]:
        """The rule's performance on `cases`. It exists only if the analysis `has_performance`."""
        assert self.cases is not None
        return self._performance_on(self.cases)

    @property
    def performance(self) -> Performance | None:
        """The result of `overall`, waiting for it if need be, or None if there are no cases."""
        return self.overall.get() if self.has_performance else None

    @property
    def least_error(self) -> Deferred[Performance]:
        """The performance of always naming the likeliest class, under the model. Its risk is the Bayes error."""
        zero_one = Losses.of_matrix(1 - np.eye(len(self.scenario.classes)))

        def work(progress: Progress) -> Performance:
            has_zero_one_loss = np.array_equal(self.losses.matrix, zero_one.matrix)
            if has_zero_one_loss and not (self.losses.rejects or self.rule.is_limited or self.is_counted):
                return self.overall.get(progress)
            return assess(solve(self.rule.model, zero_one), zero_one, ModelCases(self.model_cache), "full", progress)

        quick = is_quick_to_assess(self.rule, ModelCases(self.model_cache))
        return self._caches[Affects.PRIORS].deferred("least error", work, quick)

    @property
    def rule_metrics(self) -> Deferred[RuleMetrics]:
        """The rule's rates and their intervals on the evaluator's cases. They exist only if there is an evaluator."""
        assert self.evaluator is not None
        performance = self._performance_on(self.evaluator.cases)
        # The key holds whether the performance is ready, because from then on the rest is quick.
        return self.rule_cache.deferred(
            ("rule metrics", performance.ready),
            lambda progress: RuleMetrics(performance.get(progress), self.effort.recounts),
            performance.ready,
        )

    @property
    def offers_trial(self) -> bool:
        """Whether a threshold of the user's own can be scored, which needs two classes along one number."""
        line = self.rule.line
        if line is None or not line.has_masses or len(self.scenario.classes) != 2:
            return False
        return self.data is not None or not line.is_counted

    @cached_property
    def trial(self) -> TrialThreshold | None:
        """The user's own threshold with its error and risk, or None if there is none to score."""
        at, line = self.scenario.trial_threshold, self.rule.line
        if at is None or line is None or not self.offers_trial:
            return None
        return TrialThreshold(line, at, self.losses, self.data if self.sums_losses_by_row else None)

    @cached_property
    def unused_actions(self) -> tuple[UnusedAction, ...]:
        """The actions that the rule never takes, each with the reason."""
        return unused_actions(self)
