"""The expected value of information: what it is worth to see a feature, or the class itself, before acting."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import headline
from bayesdec_gui.analysis.variants import by_risk_alone, for_one_case
from bayesdec_gui.model.likelihoods.features import Classifier, Value
from bayesdec_gui.model.scenario import Scenario, feature_of, observable_groups, variables
from bayesdec_gui.rules.rule import unlimited_rule
from bayesdec_gui.util.deferred import Deferred
from bayesdec_gui.util.progress import Progress, staying_at, with_progress


@dataclass(frozen=True, eq=False)
class InformationValue:
    """Holds how far the risk is expected to fall if more is observed than is known so far."""

    perfect: float
    """The value of learning the true class."""
    features: dict[str, float]
    """The value of each feature alone, unless it is already observed or does not say how often its values occur."""

    def net(self, scenario: Scenario) -> dict[str, float]:
        """Return each feature's value less the price of observing it."""
        prices = {name: scenario.prices.get(names[0], 0.0) for name, names in observable_groups(scenario).items()}
        return {name: value - prices[name] for name, value in self.features.items()}

    def best(self, scenario: Scenario) -> str | None:
        """Return the feature to observe next, or None if none is worth more than its price."""
        net = self.net(scenario)
        return max((name for name in net if net[name] > 1e-9 * self.perfect), key=net.__getitem__, default=None)


def _information_value(analysis: Analysis, known: Mapping[str, Value], progress: Progress) -> InformationValue:
    scenario = for_one_case(by_risk_alone(analysis.scenario))
    rule, values = unlimited_rule(scenario), {}
    policy = rule.policy
    posteriors, slicer = rule.case(known).posteriors, rule.holding(known)
    current_regret = policy.regret[:, policy.risks(posteriors).argmin()]
    for name, names in with_progress(list(observable_groups(scenario).items()), progress):
        feature = feature_of(scenario, names[0])
        if all(each in known for each in names):
            continue
        if isinstance(feature, Classifier):
            classifier_only = replace(
                scenario, priors=tuple(posteriors.tolist()), features=(feature,), observation={}, prices={}
            )
            if (performance := headline(analysis.variant(classifier_only))) is None:
                continue
            confusion = performance.get(staying_at(progress, 0)).confusion
        elif feature.is_generative:
            confusion = slicer.along(name).confusion
        else:
            continue
        # As a sum over the cases whose action changes, so that evidence which changes none is worth exactly 0.
        values[name] = float((confusion * (current_regret[:, None] - policy.regret)).sum()) + 0.0
    return InformationValue(float(posteriors @ current_regret), values)


def information_value(analysis: Analysis, given_observation: bool) -> Deferred[InformationValue]:
    """Find the value of each feature and of perfect information.

    The baseline is to act on the priors or, if `given_observation`, on the observation, which must then be possible.
    """
    known = analysis.scenario.observation if given_observation else {}
    quick = analysis.rule.model.is_generative and len(variables(analysis.scenario)) < 4
    return analysis.rule_cache.deferred(
        ("information value", *known.items()), partial(_information_value, analysis, known), quick
    )
