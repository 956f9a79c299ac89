"""Everything that follows from a scenario, computed when first asked for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesdec_gui.core.arrays import log
from bayesdec_gui.core.cases import Case
from bayesdec_gui.core.edits.losses import zero_one
from bayesdec_gui.core.likelihoods.features import Distribution
from bayesdec_gui.core.line import Line, Outcomes
from bayesdec_gui.core.naming import Naming, naming
from bayesdec_gui.core.odds import OddsCut, odds_cuts
from bayesdec_gui.core.overall.methods import Method, method_for
from bayesdec_gui.core.overall.performance import Estimate, Performance
from bayesdec_gui.core.policy import Policy
from bayesdec_gui.core.progress import Progress, unwatched
from bayesdec_gui.core.quadratic import GaussianPair
from bayesdec_gui.core.scan import unresolved
from bayesdec_gui.core.scenario import Scenario, same_problem, variables
from bayesdec_gui.core.slices import Slicer
from bayesdec_gui.core.trial import Trial
from bayesdec_gui.core.unchosen import Cause, Unchosen, explain


@dataclass
class _Overall:
    """The slow results. Analyses that differ only in their observation share them."""

    performance: Performance | None = None
    least_error: Performance | None = None


class Analysis:
    def __init__(self, scenario: Scenario, previous: "Analysis | None" = None) -> None:
        self.scenario = scenario
        self.policy = Policy.of(scenario)
        self.log_priors = log(np.array(scenario.priors))
        shares = previous is not None and same_problem(scenario, previous.scenario)
        self._overall: _Overall = previous._overall if previous and shares else _Overall()

    @cached_property
    def naming(self) -> Naming:
        return naming(self.scenario)

    @cached_property
    def case(self) -> Case:
        return Case(self.scenario, self.policy, self.scenario.observation)

    @cached_property
    def rule(self) -> Line | Outcomes | None:
        """The whole rule, when the scenario has a single variable."""
        found = variables(self.scenario)
        return Slicer(self.scenario, self.policy, {}).along(found[0].name) if len(found) == 1 else None

    @cached_property
    def odds_cuts(self) -> tuple[OddsCut, ...]:
        return odds_cuts(self.policy) if len(self.scenario.classes) == 2 else ()

    @cached_property
    def gaussian_pair(self) -> GaussianPair | None:
        return GaussianPair.of_scenario(self.scenario, self.log_priors)

    @property
    def has_performance(self) -> bool:
        """Bare likelihood values say nothing of how often each case occurs."""
        return all(feature.exhaustive for feature in self.scenario.features)

    @property
    def is_ready(self) -> bool:
        """Whether `performance` and `least_error` can be had at once. If not, call `finish` on another thread."""
        return not self.has_performance or self._overall.performance is not None or self._method.quick

    def finish(self, progress: Progress = unwatched) -> None:
        if not self.has_performance or self._overall.performance is not None:
            return
        performance = Performance(self._with_unresolved(self._method.run(progress)), self.policy, self.naming)
        if self.gaussian_pair is not None:
            plain = zero_one(replace(self.scenario, reject=None))
            if plain == self.scenario:
                self._overall.least_error = performance
            else:
                policy = Policy.of(plain)
                self._overall.least_error = Performance(method_for(plain, policy).run(progress), policy, naming(plain))
        self._overall.performance = performance

    @property
    def performance(self) -> Performance | None:
        self.finish()
        return self._overall.performance

    @property
    def least_error(self) -> Performance | None:
        """For a Gaussian pair, the performance of the minimum-error rule, which the bounds are about."""
        self.finish()
        return self._overall.least_error

    def _with_unresolved(self, estimate: Estimate) -> Estimate:
        lines = [each.per_class for each in self.scenario.features if isinstance(each, Distribution)]
        doubt = sum(unresolved(densities, np.array(self.scenario.priors)) for densities in lines)
        stakes = float(np.ptp(self.policy.loss, axis=1).max())
        return estimate._replace(error=estimate.error + doubt, risk_error=estimate.risk_error + doubt * stakes)

    @cached_property
    def _method(self) -> Method:
        if (rule := self.rule) is None:
            return method_for(self.scenario, self.policy)
        return Method(lambda _: Estimate(rule.confusion), quick=True)

    @property
    def offers_trial(self) -> bool:
        return isinstance(self.rule, Line) and len(self.scenario.classes) == 2

    @cached_property
    def trial(self) -> Trial | None:
        at = self.scenario.trial_threshold
        return Trial(self.rule, at) if at is not None and self.offers_trial and isinstance(self.rule, Line) else None

    @cached_property
    def unchosen(self) -> tuple[Unchosen, ...]:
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
        if not self._method.quick or (self.rule is None and not self.has_performance):
            return None
        if self.performance is not None and self.performance.estimate.error > 1e-6:
            return None
        # The observation may lie exactly on a threshold, or beyond the scan.
        used = {self.case.action} if self.case.observed else set()
        if self.rule is not None:
            return used.union(
                (r.action for r in self.rule.regions) if isinstance(self.rule, Line) else self.rule.actions
            )
        assert self.performance is not None
        return used.union(np.flatnonzero(self.performance.confusion.any(axis=0)))
