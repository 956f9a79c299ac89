"""Keeps one scenario's rule and its cached results, and schedules those that are slow."""

import copy
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from bayesdec_gui.analysis.check_setup import NO_CHECKS, Checks
from bayesdec_gui.analysis.preparing import aligned_data, rule_without_limits
from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.evaluation.case_sets import CaseSets
from bayesdec_gui.evaluation.cases import DataCases
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.dependencies import Affects, first_stage_changed
from bayesdec_gui.model.page_sections import PageSection
from bayesdec_gui.model.rule_digest import current_rule
from bayesdec_gui.model.scenario import Scenario, held_rows
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.case import Case
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.rules.rule import Rule, fixed_cuts_of, unlimited_rule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import WORKING, Cache, Deferred, NoResult, Pending, Unavailable
from bayesdec_gui.util.effort import USUAL_EFFORT, Effort
from bayesdec_gui.util.progress import Progress, part_of, report_progress

if TYPE_CHECKING:
    from bayesdec_gui.analysis.limits import LimitResults

T = TypeVar("T")

Schedule = Callable[[Deferred[Any]], Pending]
"""Queues a slow result to be computed on another thread, and returns what to show meanwhile."""


class Analysis:
    """Holds a scenario with its rows and its rule, and the caches in which each topic keeps its results.

    Parameters
    ----------
    scenario : Scenario
        The decision problem.
    rows : Dataset, Unavailable or Pending, optional
        The rows that `scenario.data` describes, or why they are not at hand. By default, those that the scenario holds.
    previous : Analysis, optional
        The analysis before an edit. Its cached results are reused where the edit cannot have changed them.
    schedule : callable, optional
        Queues each slow result that is needed. Without it, the analysis computes the result and waits.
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
        self.scenario, self.checks, self._schedule = scenario, checks, schedule
        self.rows = held_rows(scenario) if rows is None else rows
        self.effort: Effort = effort or (USUAL_EFFORT if previous is None else previous.effort)
        self.data: AlignedData | None = None
        """The rows, matched to the scenario's classes and variables, or None if there are none to use."""
        self.data_problem = self.rows if isinstance(self.rows, Unavailable) else None
        """Why the rows could not be read or matched, if that is so."""
        if isinstance(self.rows, Dataset) and scenario.data is not None:
            try:
                self.data = aligned_data(scenario, self.rows)
            except ScenarioError as error:
                self.data_problem = Unavailable(str(error))

        self._caches: dict[Affects, Cache] = self._caches_after(previous)
        self.model_cache = self._caches[Affects.MODEL]
        """Cache of results that depend only on the likelihoods and the data."""
        self.prior_cache = self._caches[Affects.PRIORS]
        """Cache of results that also depend on the priors."""
        # The digest is worth checking only where the rows would otherwise have a say.
        was_made_from_rows = scenario.rule is not None and scenario.rule.training is not None
        needs_rows = scenario.limits or scenario.per_case or (self.data is None and was_made_from_rows)
        self._saved = current_rule(scenario) if needs_rows else None
        is_same = previous is not None and previous.scenario is scenario and previous._setting == self._setting
        kept = previous.rule if previous is not None and is_same and not scenario.limits else None  # with its regions
        self.rule: Rule = kept or rule_without_limits(scenario, self.data, self._saved)
        """The best rule. While there is a `pending_rule` it is provisional, and may have no limits at all."""
        self.limits: LimitResults | None = None
        """The results of the scenario's limits, or None if it has none."""
        self.pending_rule: Pending | None = None
        """What to show in place of every result while the limits are being solved, and otherwise None."""
        if scenario.limits:
            self._meet_limits(previous, progress)
            # A solution can arrive from the background when no field has changed.
            is_new = previous is None or previous.rule.policy.adjustment is not self.rule.policy.adjustment
            if is_new and scenario.fixed_cuts is None:
                self._caches |= {Affects.RULE: Cache(), Affects.DISPLAY: Cache()}
        self.policy: Policy = self.rule.shown_policy
        """The policy for the scenario's own case, which may be that of its group."""
        self.losses = self.policy.losses
        self.rule_cache = self._caches[Affects.RULE]
        """Cache of results that also depend on the losses and the limits."""
        self.cache = self._caches[Affects.DISPLAY]
        """Cache of results that may depend on anything in the scenario."""

    def _meet_limits(self, previous: "Analysis | None", progress: Progress) -> None:
        """Adjust the rule to its limits. If that is slow, schedule it, and keep the previous adjustment meanwhile."""
        from bayesdec_gui.analysis.limits import LimitResults, cases_to_solve_on

        cases = cases_to_solve_on(self.scenario, self.rule, self.data or self.data_problem, self.model_cache)
        self.limits = LimitResults(self.scenario, self.rule, cases, self._saved, self._caches[Affects.RULE])
        if self.scenario.fixed_cuts is not None:
            return
        solution = self.limits.solution
        if isinstance(self.rows, Pending) and self._saved is None:
            self.pending_rule = self.rows
        elif self._schedule is None or solution.ready:
            self.rule = self.rule.adjusted(solution.get(progress).adjustment)
        else:
            pending = self._schedule(solution)
            self.pending_rule = Pending("Solving the limits…") if pending.message == WORKING else pending
            if previous is not None and (last := previous.rule.policy.adjustment) is not None:
                self.rule = self.rule.adjusted(last.carried_to(self.rule.model, self.rule.policy.losses))

    def _caches_after(self, previous: "Analysis | None") -> dict[Affects, Cache]:
        """Keep the previous cache of each stage before the first that changed, and start the others anew."""
        if previous is None or previous._setting != self._setting:
            return {stage: Cache() for stage in Affects}
        changed = first_stage_changed(previous.scenario, self.scenario)
        return {
            stage: cache if changed is None or stage < changed else Cache() for stage, cache in previous._caches.items()
        }

    @cached_property
    def _setting(self) -> tuple[object, ...]:
        """What every result depends on besides the scenario. The rows count by identity, which is quick."""
        rows = type(self.rows) if self.data is None else (id(self.data.dataset), self.data.covers(self.scenario.priors))
        return rows, self.effort, self.checks.on_model

    @cached_property
    def cases(self) -> CaseSets:
        """The sets of cases that the rule can be evaluated on."""
        return CaseSets.of(self.scenario, self.rule, self.data, self._saved, self.model_cache, self.checks.on_model)

    @cached_property
    def axis(self) -> AxisRule | None:
        """The rule along the model's only variable, if it has one. Along a score, it counts the scenario's rows."""
        if self.data is None:
            return self.rule.axis
        return DataCases(self.model_cache, self.data.in_groups(self.rule.shown_groups)).axis_of(self.rule)

    @property
    def line(self) -> Rule1D | None:
        """The `axis`, if that is a number."""
        return self.axis if isinstance(self.axis, Rule1D) else None

    @cached_property
    def case(self) -> Case:
        """The decision at the scenario's observation."""
        return self.rule.case(self.scenario.observation)

    def rule_for(self, variant: Scenario) -> Rule:
        """Return the rule of a scenario in which some input differs. Raises ScenarioError if its limits clash."""
        if self.limits is None or variant.fixed_cuts is not None:
            return unlimited_rule(variant).adjusted(fixed_cuts_of(variant))
        return self.limits.rule_for(variant)

    def variant(self, scenario: Scenario) -> "Analysis":
        """Return an analysis of another scenario on the same rows, which waits for its results."""
        return Analysis(scenario, self.rows, previous=self, checks=self.checks)

    @property
    def sections(self) -> tuple[PageSection, ...]:
        """The scenario's validations, subgroups and comparisons, if this analysis's results are to include them."""
        return () if self.checks.of_section is None else self.scenario.sections

    def of_section(self, position: int | None) -> "Analysis":
        """Return the analysis of one of the `sections`, which shares this one's rule and caches; or else this one."""
        if position is None or self.checks.of_section is None or position >= len(self.sections):
            return self
        section = copy.copy(self)
        section.checks = self.checks.of_section(self.sections[position], self.checks)
        return section

    @property
    def blocking(self) -> "Analysis":
        """The same analysis, but one that waits for every result."""
        return self.variant(self.scenario)

    def need(self, deferred: Deferred[T]) -> T:
        """Return a result if it is ready or this analysis waits. Otherwise schedule it, and raise Pending.

        Raises Unavailable if there is no such result. Each chart and each group of blocks catches both, once.
        """
        if self.pending_rule is not None:
            raise Pending(self.pending_rule.message)
        if self._schedule is None or deferred.ready:
            return deferred.get()
        raise self._schedule(deferred)

    def peek(self, deferred: Deferred[T]) -> T | None:
        """Return what `need` does, or None where that would raise. It is for a detail that can be shown later."""
        try:
            return self.need(deferred)
        except NoResult:
            return None

    def precompute(self, reader: Callable[["Analysis"], object], progress: Progress) -> None:
        """Compute every slow result that `reader` needs of an analysis, while reporting progress.

        One result may lead `reader` to need another, so it is called until it needs nothing new.
        """
        requests: list[Deferred[Any]] = []

        def collect(deferred: Deferred[Any]) -> Pending:
            requests.append(deferred)
            return Pending()

        done = 0.0
        while True:
            with suppress(Pending):
                reader(Analysis(self.scenario, self.rows, previous=self, schedule=collect, checks=self.checks))
            if not requests:
                return
            step = 0.8 * (1 - done) / len(requests)  # leaves room for further rounds
            for deferred in requests:
                deferred.compute(part_of(progress, done, done + step))
                done += step
            requests.clear()
