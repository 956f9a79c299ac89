"""Everything that follows from a scenario, computed when first asked for."""

from functools import cached_property

import numpy as np

from bayesdec_gui.core.arrays import log
from bayesdec_gui.core.cases import Case
from bayesdec_gui.core.likelihoods.features import Distribution, Values
from bayesdec_gui.core.line import Line, Outcomes
from bayesdec_gui.core.naming import Naming, naming
from bayesdec_gui.core.odds import OddsCut, odds_cuts
from bayesdec_gui.core.performance import Performance
from bayesdec_gui.core.policy import Policy
from bayesdec_gui.core.scenario import Scenario
from bayesdec_gui.core.trial import Trial
from bayesdec_gui.core.unchosen import Unchosen, explain


class Analysis:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.policy = Policy.of(scenario)
        self.log_priors = log(np.array(scenario.priors))

    @cached_property
    def naming(self) -> Naming:
        return naming(self.scenario)

    @cached_property
    def case(self) -> Case:
        return Case(self.scenario, self.policy, self.scenario.observation)

    @cached_property
    def rule(self) -> Line | Outcomes | None:
        """The whole rule, when the scenario has a single variable."""
        match self.scenario.features:
            case [Distribution() as feature]:
                return Line(feature.name, self.log_priors, feature.per_class, self.policy)
            case [Values() as feature]:
                return Outcomes(feature, self.log_priors, self.policy)
        return None

    @cached_property
    def odds_cuts(self) -> tuple[OddsCut, ...]:
        return odds_cuts(self.policy) if len(self.scenario.classes) == 2 else ()

    @cached_property
    def performance(self) -> Performance | None:
        """None if the likelihoods are bare values, which say nothing of how often each case occurs."""
        if self.rule is None or not all(feature.exhaustive for feature in self.scenario.features):
            return None
        return Performance(self.rule.confusion, self.policy, self.naming)

    @property
    def offers_trial(self) -> bool:
        return isinstance(self.rule, Line) and len(self.scenario.classes) == 2

    @cached_property
    def trial(self) -> Trial | None:
        at = self.scenario.trial_threshold
        return (
            Trial(self.rule, at)
            if at is not None and self.offers_trial and isinstance(self.rule, Line)
            else None
        )

    @cached_property
    def unchosen(self) -> tuple[Unchosen, ...]:
        if self.rule is None:
            return ()
        used = (
            {r.action for r in self.rule.regions} if isinstance(self.rule, Line) else set(self.rule.actions)
        )
        priors = np.array(self.scenario.priors)
        return tuple(
            explain(a, self.policy, priors) for a in range(len(self.policy.actions)) if a not in used
        )
