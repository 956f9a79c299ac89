"""A scenario seen along one or two of its variables, with the others held at a value or marginalised."""

from collections.abc import Mapping, Sequence

from bayesdec_gui.core.decision.case import Case
from bayesdec_gui.core.decision.logistic_rule import LogisticRule1D, LogisticRule2D
from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.decision.rule_1d import DiscreteRule, Rule1D
from bayesdec_gui.core.decision.rule_2d import Rule2D
from bayesdec_gui.core.decision.score_rule import ScoreRule
from bayesdec_gui.core.model.aligned_data import AlignedData
from bayesdec_gui.core.model.likelihoods.features import Value, Values
from bayesdec_gui.core.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.core.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.core.model.likelihoods.scores import Scores
from bayesdec_gui.core.model.scenario import Scenario, covered, feature_of


class Slicer:
    """What is held takes the place of the priors: they become the posteriors given the held values."""

    def __init__(self, scenario: Scenario, policy: Policy, held: Mapping[str, Value]) -> None:
        self._scenario, self._policy, self.held = scenario, policy, held
        self._case = Case(scenario, policy, held)
        self._numbers = {name: value for name, value in held.items() if isinstance(value, float)}

    @classmethod
    def showing(cls, scenario: Scenario, policy: Policy, shown: Sequence[str], hold: bool) -> "Slicer":
        """Holding the rest of the observation if asked to, unless that is itself impossible.

        A logistic model cannot marginalise an input, so one that is not held stays at its mean.
        """
        shown = covered(scenario, shown)
        rest = {name: value for name, value in scenario.observation.items() if hold and name not in shown}
        middles = {
            name: value
            for each in scenario.features
            if isinstance(each, LogisticModel) and set(each.names) & set(shown)
            for name, value in each.typical.items()
            if name not in shown
        }
        slicer = cls(scenario, policy, middles | rest)
        return cls(scenario, policy, middles) if rest and slicer._case.impossible else slicer

    def along(self, name: str, data: AlignedData | None = None) -> Rule1D | DiscreteRule:
        feature, log_priors = feature_of(self._scenario, name), self._case.log_posteriors
        if isinstance(feature, Values):
            return DiscreteRule(feature, log_priors, self._policy)
        if isinstance(feature, Scores):
            name = f"log odds of {self._scenario.classes[feature.positive]}" if feature.names[1:] else name
            return ScoreRule(name, log_priors, (), self._policy, feature, data.ranking(feature) if data else None)
        if isinstance(feature, LogisticModel):
            return LogisticRule1D(name, log_priors, (), self._policy, feature, self._numbers)
        return Rule1D(name, log_priors, feature.densities(name, self._numbers), self._policy)

    def plane(self, x: str, y: str) -> Rule2D:
        across, up = feature_of(self._scenario, x), feature_of(self._scenario, y)
        if across is up and isinstance(across, Gaussian):
            return Rule2D((x, y), self._case.log_posteriors, (), across.given((x, y), self._numbers), self._policy)
        if isinstance(across, LogisticModel):
            return LogisticRule2D((x, y), self._case.log_posteriors, (), (), self._policy, across, self._numbers)
        pairs = zip(across.densities(x, self._numbers), up.densities(y, self._numbers), strict=True)
        return Rule2D((x, y), self._case.log_posteriors, list(pairs), (), self._policy)
