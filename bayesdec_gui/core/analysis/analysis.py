"""Everything that follows from a scenario, computed when first asked for."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from bayesdec_gui.core.decision.case import Case
from bayesdec_gui.core.decision.gaussian_pair import GaussianPair
from bayesdec_gui.core.decision.odds import OddsCut, odds_cuts
from bayesdec_gui.core.decision.policy import Policy, actions_of_guesses
from bayesdec_gui.core.decision.rule_1d import DiscreteRule, Rule1D
from bayesdec_gui.core.decision.scan import unresolved
from bayesdec_gui.core.decision.score_rule import ScoreRule
from bayesdec_gui.core.decision.slices import Slicer
from bayesdec_gui.core.decision.unused_actions import Cause, UnusedAction, explain
from bayesdec_gui.core.evaluation.evaluator import Evaluator
from bayesdec_gui.core.evaluation.performance.methods import Method, method_for
from bayesdec_gui.core.evaluation.performance.result import Estimate, Performance
from bayesdec_gui.core.evaluation.rule_metrics import RuleMetrics
from bayesdec_gui.core.evaluation.trial import Trial
from bayesdec_gui.core.model.action_class_map import ActionClassMap, action_class_map
from bayesdec_gui.core.model.aligned_data import AlignedData
from bayesdec_gui.core.model.likelihoods.features import Distribution
from bayesdec_gui.core.model.scenario import Scenario, axes, same_problem
from bayesdec_gui.core.util.arrays import log
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Cache, Deferred
from bayesdec_gui.core.util.progress import Progress, part_of

T = TypeVar("T")


class Analysis:
    """With `schedule`, slow results are not waited for: `ask` passes them to it, to be worked out on another thread."""

    pending = "Working it out…"
    """What stands in for a result that is not ready."""

    def __init__(
        self,
        scenario: Scenario,
        previous: "Analysis | None" = None,
        schedule: Callable[[Deferred[Any]], None] | None = None,
    ) -> None:
        self.scenario, self._schedule = scenario, schedule
        self.policy = Policy.of(scenario)
        self.log_priors = log(np.array(scenario.priors))
        try:
            self.data, self.without_data = AlignedData.of(scenario), ""
        except ScenarioError as error:
            self.data, self.without_data = None, str(error)
        self.of_model, self._of_belief, self.of_problem = Cache(), Cache(), Cache()
        self.cache = Cache()
        """For what rests on the whole scenario."""
        if previous is not None and previous._has_the_model_of(self):
            self.of_model = previous.of_model
            self._of_belief = previous._of_belief if scenario.priors == previous.scenario.priors else Cache()
            self.of_problem = previous.of_problem if same_problem(scenario, previous.scenario) else Cache()
            self.cache = previous.cache if scenario == previous.scenario else Cache()

    def _has_the_model_of(self, other: "Analysis") -> bool:
        def basis(each: Analysis) -> object:
            scenario, data = each.scenario, each.data
            return scenario.classes, scenario.features, scenario.data, data and (data.dataset, data.covers_priors)

        return basis(self) == basis(other)

    def ask(self, deferred: Deferred[T]) -> T | None:
        if self._schedule is None or deferred.ready:
            return deferred.get()
        self._schedule(deferred)
        return None

    def work_out(self, ask: Callable[["Analysis"], object], progress: Progress) -> None:
        """Every slow result that `ask` wants, with progress, so that a `blocking` analysis then has no need to wait."""
        done, wishes = 0.0, list[Deferred[Any]]()
        while True:
            ask(Analysis(self.scenario, self, wishes.append))
            if not wishes:
                return
            step = 0.8 * (1 - done) / len(wishes)
            for deferred in wishes:
                deferred.get(part_of(progress, done, done := done + step))
            wishes.clear()

    @property
    def blocking(self) -> "Analysis":
        """The same, but waiting for every result."""
        twin = Analysis(self.scenario, self)
        twin.without_data = self.without_data
        return twin

    @cached_property
    def class_map(self) -> ActionClassMap:
        return action_class_map(self.scenario)

    @cached_property
    def case(self) -> Case:
        return Case(self.scenario, self.policy, self.scenario.observation)

    @cached_property
    def rule(self) -> Rule1D | DiscreteRule | None:
        """The whole rule, when the scenario has a single variable."""
        found = axes(self.scenario)
        if len(found) != 1 or len(self.scenario.features) > 1:
            return None
        return Slicer(self.scenario, self.policy, {}).along(found[0].name, self.data)

    @cached_property
    def odds_cuts(self) -> tuple[OddsCut, ...]:
        return odds_cuts(self.policy) if len(self.scenario.classes) == 2 else ()

    @cached_property
    def gaussian_pair(self) -> GaussianPair | None:
        return GaussianPair.of_scenario(self.scenario, self.log_priors)

    @property
    def is_modelled(self) -> bool:
        """Bare likelihood values and scores say nothing of how often each case occurs."""
        return all(feature.exhaustive for feature in self.scenario.features)

    @cached_property
    def evaluator(self) -> Evaluator | None:
        data = self.data if self.data is not None and self.data.covers_priors else None
        if data is None and not self.is_modelled:
            return None
        return Evaluator(self.scenario, self.policy, self.class_map, self.rule, data, self.of_model, self.of_problem)

    @property
    def has_performance(self) -> bool:
        return self.evaluator is not None or (isinstance(self.rule, ScoreRule) and self.rule.has_masses)

    @property
    def is_quick(self) -> bool:
        """Whether the overall figures fit in a frame."""
        return self._method.quick

    @property
    def overall(self) -> Deferred[Performance]:
        """Under the model or, for scores, on the data. Only if it `has_performance`."""

        def work(progress: Progress) -> Performance:
            return Performance(self._with_unresolved(self._method.run(progress)), self.policy, self.class_map)

        return self.of_problem.deferred("overall", work, self._method.quick)

    @property
    def performance(self) -> Performance | None:
        return self.overall.get() if self.has_performance else None

    @property
    def least_error(self) -> Deferred[Performance]:
        """Of naming the likeliest class, under the model. Edits to the losses leave it alone."""
        guesses = tuple(f"say {name}" for name in self.scenario.classes)
        loss = tuple(map(tuple, 1 - np.eye(len(guesses))))

        def work(progress: Progress) -> Performance:
            if np.array_equal(self.policy.loss, loss) and not (self.policy.rejects or self.policy.uncapped):
                return self.overall.get(progress)
            plain = replace(self.scenario, actions=guesses, loss=loss, utility=None, reject=None, data=None, cap=None)
            return Analysis(plain).overall.get(progress)

        return self._of_belief.deferred("least error", work, self._method.quick)

    @property
    def rule_metrics(self) -> Deferred[RuleMetrics]:
        """How the rule treats each class: in the data if there are any, and otherwise under the model."""
        evaluator, priors = self.evaluator, np.array(self.scenario.priors)
        assert evaluator is not None

        def work(progress: Progress) -> RuleMetrics:
            if evaluator.data is not None:
                decided = evaluator.decided.get(progress)
                return RuleMetrics(decided.conditional, priors, self.policy, evaluator.data.dataset.counts)
            joint = self.overall.get(progress).confusion
            return RuleMetrics(joint / np.where(priors > 0, priors, 1)[:, None], priors, self.policy)

        ready = self.overall.ready if evaluator.data is None else evaluator.decided.ready
        return self.of_problem.deferred(("operation", ready), work, ready)

    def _with_unresolved(self, estimate: Estimate) -> Estimate:
        lines = [each.per_class for each in self.scenario.features if isinstance(each, Distribution)]
        doubt = sum(unresolved(densities, np.array(self.scenario.priors)) for densities in lines)
        stakes = float(np.ptp(self.policy.loss, axis=1).max())
        return estimate._replace(error=estimate.error + doubt, risk_error=estimate.risk_error + doubt * stakes)

    @cached_property
    def _method(self) -> Method:
        if isinstance(line := self.rule, ScoreRule):
            return Method(lambda _: Estimate(line.priors[:, None] * line.conditional, "data"), quick=True)
        if not self.is_modelled and self.evaluator is not None:
            decided, priors = self.evaluator.decided, self.evaluator.priors[:, None]
            return Method(lambda watch: Estimate(priors * decided.get(watch).conditional, "data"), decided.ready)
        if (rule := self.rule) is None:
            return method_for(self.scenario, self.policy)
        return Method(lambda _: Estimate(rule.confusion), quick=True)

    @property
    def offers_trial(self) -> bool:
        if isinstance(self.rule, ScoreRule):
            return self.rule.ranking is not None and self.rule.has_masses
        return isinstance(self.rule, Rule1D) and self.rule.has_masses and len(self.scenario.classes) == 2

    @cached_property
    def trial(self) -> Trial | None:
        at = self.scenario.trial_threshold
        if at is None or not self.offers_trial or not isinstance(self.rule, Rule1D):
            return None
        return Trial(self.rule, at, np.array(actions_of_guesses(self.policy, self.class_map)))

    @cached_property
    def unused_actions(self) -> tuple[UnusedAction, ...]:
        used = self._actions_used()
        found = [
            explain(action, self.policy, np.array(self.scenario.priors), self._least_risk_somewhere)
            for action in range(len(self.policy.actions))
            if action not in (used or ())
        ]
        # Without a full list of the actions used, only what the losses alone rule out is certain.
        return tuple(each for each in found if used is not None or each.cause != Cause.OUT_OF_REACH)

    def _least_risk_somewhere(self, action: int) -> bool:
        return action in (self._without_reject._actions_used() or ())

    @cached_property
    def _without_reject(self) -> "Analysis":
        return Analysis(replace(self.scenario, reject=None))

    def _actions_used(self) -> set[int] | None:
        if (self.rule is None and not self.is_modelled) or not self._method.quick:
            return None
        if self.performance is not None and self.performance.estimate.error > 1e-6:
            return None
        # The observation may lie exactly on a threshold, or beyond the scan.
        used = {self.case.action} if self.case.observed else set()
        if self.rule is not None:
            return used.union(
                (r.action for r in self.rule.regions) if isinstance(self.rule, Rule1D) else self.rule.actions
            )
        assert self.performance is not None
        return used.union(np.flatnonzero(self.performance.confusion.any(axis=0)))
