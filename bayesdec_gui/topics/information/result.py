"""The expected value of information: what it is worth to see a feature, or the class itself, before acting."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from msgspec import UNSET, UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import headline
from bayesdec_gui.analysis.scope import refuse_if, why_no_information
from bayesdec_gui.analysis.variants import by_risk_alone, for_one_case
from bayesdec_gui.model.likelihoods.features import Classifier, Value
from bayesdec_gui.model.scenario import Scenario, feature_of, observable_groups, variables
from bayesdec_gui.rules.rule import unlimited_rule
from bayesdec_gui.util.deferred import Deferred
from bayesdec_gui.util.encoding import Json
from bayesdec_gui.util.progress import Progress, staying_at, with_progress
from bayesdec_gui.util.records import Record, as_json


class InformationValue(Record, frozen=True, kw_only=True):
    """Holds how far the risk is expected to fall if more is observed than is known so far."""

    perfect: float
    """The value of learning the true class."""
    features: dict[str, float]
    """The value of each feature alone, unless it is already observed or does not say how often its values occur."""


class Information(InformationValue, frozen=True, kw_only=True):
    """Holds the values of information from the priors, and what is worth observing now."""

    given_observation: InformationValue | UnsetType
    """The values once the observation is known, if there is a possible one."""
    net_of_price: dict[str, float] | UnsetType
    """Each feature's current value less the price of observing it, if any feature has a price."""
    observe_next: str | None
    """None if no feature is worth more than its price."""

    @property
    def current(self) -> InformationValue:
        """The values that apply now."""
        return self.given_observation or self


def information(analysis: Analysis) -> Information:
    """Gather the value of each feature and of perfect information."""
    refuse_if(why_no_information(analysis), "more evidence is not valued")
    scenario, has_observation = analysis.scenario, analysis.case.observed and not analysis.case.impossible
    from_priors = analysis.need(_values_given(analysis, {}))
    current = analysis.need(_values_given(analysis, scenario.observation)) if has_observation else from_priors
    prices = feature_prices(scenario)
    net = {name: value - prices[name] for name, value in current.features.items()}
    worthwhile = (name for name in net if net[name] > 1e-9 * current.perfect)
    return Information(
        perfect=from_priors.perfect,
        features=from_priors.features,
        given_observation=current if has_observation else UNSET,
        net_of_price=net if scenario.prices else UNSET,
        observe_next=max(worthwhile, key=net.__getitem__, default=None),
    )


def information_results(analysis: Analysis) -> Json:
    """Return the section's JSON."""
    return {"value_of_information": as_json(information(analysis))}


def feature_prices(scenario: Scenario) -> dict[str, float]:
    """Return the price of each group of variables that is observed as one, by its label."""
    return {name: scenario.prices.get(names[0], 0.0) for name, names in observable_groups(scenario).items()}


def _values_given(analysis: Analysis, known: Mapping[str, Value]) -> Deferred[InformationValue]:
    """Find the values of information where the baseline is to act on what is `known`, which must be possible."""
    quick = analysis.rule.model.is_generative and len(variables(analysis.scenario)) < 4
    return analysis.rule_cache.deferred(
        ("information value", *known.items()), partial(_information_value, analysis, known), quick
    )


def _information_value(analysis: Analysis, known: Mapping[str, Value], progress: Progress) -> InformationValue:
    scenario = for_one_case(by_risk_alone(analysis.scenario))
    rule, values = unlimited_rule(scenario), {}
    policy = rule.policy
    posteriors, slicer = rule.case(known).posteriors, rule.holding(known)
    current_regret = policy.regret[:, policy.risks(posteriors).argmin()]
    for name, names in with_progress(list(observable_groups(scenario).items()), progress):
        feature = feature_of(scenario, names[0])
        # The data cannot say what the rest of a model's inputs are worth once some of them have been counted.
        if (all if feature.needs_all else any)(each in known for each in names):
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
    return InformationValue(perfect=float(posteriors @ current_regret), features=values)
