"""Turns a scenario into one that can be worked by hand, and draws variants of that with other round numbers."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from bayesdec_gui.editing.edits.losses import zero_one
from bayesdec_gui.editing.edits.repeats import without_repeats
from bayesdec_gui.model.learning_setup import Learning, LearningModel
from bayesdec_gui.model.likelihoods.density import Density, centre_and_spread, parameters
from bayesdec_gui.model.likelihoods.features import Distribution, Feature, Table, Value, Values
from bayesdec_gui.model.likelihoods.gaussian import ClassModel, Gaussian
from bayesdec_gui.model.likelihoods.repeats import as_single_observations
from bayesdec_gui.model.rule_options import ConfidenceRule, CostRule
from bayesdec_gui.model.scenario import Scenario, model_of, payoffs, stated_positive, variables
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.rule import unlimited_rule
from bayesdec_gui.topics.exercises.round_numbers import BadDraw, RoundNumbers, in_the_same_order, round_step
from bayesdec_gui.topics.steps.family_formulas import is_written
from bayesdec_gui.util.checks import PROBABILITY, ScenarioError
from bayesdec_gui.util.numerals import round_significant

_MOST_CLASSES = 6  # and actions, and outcomes
_MOST_FEATURES = 3
_MOST_KEPT_APART = 6  # distinct losses. More would seldom all round to different numbers.
_LOCATIONS_OF_LOGS = ("mu",)  # a lognormal's, which moves in small steps whatever the spread of x
_CONFIDENCE_LEVELS = (0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)


def is_workable(features: Sequence[Feature]) -> bool:
    """Return whether a student could work out these features' likelihoods by hand."""

    def is_small(feature: Feature) -> bool:
        if isinstance(feature, Gaussian):
            return len(feature.names) <= 2 and not any(each.family for each in feature.per_class)
        if isinstance(feature, Distribution):
            return all(each.family() != "mixture" and is_written(each) for each in feature.per_class)
        return isinstance(feature, Values) and len(feature.outcomes) <= _MOST_CLASSES

    return len(features) <= _MOST_FEATURES and all(map(is_small, features))


def simplified(scenario: Scenario) -> Scenario:
    """Return the part of a scenario that can be worked by hand, or raise ScenarioError if it is too large.

    Formulas become their values, and limits, cuts and data are dropped. Features that are too much work become the
    bare likelihoods of one case, set so that it leaves the classes in doubt.
    """
    scenario = replace(scenario, fixed_cuts=None, sections=(), pin=None)
    if not 2 <= len(scenario.classes) <= _MOST_CLASSES or not 2 <= len(scenario.actions) <= _MOST_CLASSES:
        raise ScenarioError(
            f"an exercise to work by hand needs 2 to {_MOST_CLASSES} classes and actions, and this scenario has "
            f"{len(scenario.classes)} and {len(scenario.actions)}; add or remove some"
        )
    if not is_workable(model_of(scenario).features):
        scenario = without_repeats(scenario)
    if scenario.limits and len(scenario.classes) == 2 and not unlimited_rule(scenario).odds_cuts:
        scenario = zero_one(replace(scenario, limits=()))  # only the limits made it a choice, as in Neyman-Pearson
    features, reject, table = scenario.features, scenario.reject, payoffs(scenario)
    if not is_workable(model_of(scenario).features):
        rarest = min(filter(None, scenario.priors))
        likelihoods = tuple((0.3 * rarest / (prior or rarest),) for prior in scenario.priors)
        features = (Values("the finding", ("present",), likelihoods),)
    if reject is not None and reject.costs is not None:
        reject = reject.changed(costs=tuple(Losses.of(scenario).matrix[:, -1].tolist()))
    positive = stated_positive(scenario)
    return Scenario(
        title=scenario.title,
        classes=scenario.classes,
        priors=scenario.priors,
        features=features,
        actions=scenario.actions,
        loss=table if scenario.utility is None else None,
        utility=None if scenario.utility is None else table,
        reject=reject,
        positive=scenario.classes[positive] if positive and len(scenario.classes) == 2 else None,
    )


def with_reject_option(scenario: Scenario) -> Scenario:
    """Return a scenario of two classes with a cost of rejecting that is low enough to be used."""
    losses = Losses.of(scenario).matrix
    beliefs = np.linspace(0, 1, 1001)
    risks = (np.column_stack([beliefs, 1 - beliefs]) @ losses).min(axis=1)
    cost = (risks.max() + max(risks[0], risks[-1])) / 2
    return replace(scenario, reject=CostRule((float(cost),) * 2))


def varied(scenario: Scenario, numbers: RoundNumbers) -> Scenario:
    """Return a variant of a simplified scenario, with an observation. Raises BadDraw or ScenarioError if it fails."""
    table, reject = payoffs(scenario), scenario.reject
    costs = [float(each) for each in (reject.costs or () if reject is not None else ())]
    entries = {each for row in table for each in row}
    # Zero-one loss is a lesson of its own, so its ones stay.
    drawn = {0.0: 0.0, 1.0: 1.0} if entries == {0, 1} else in_the_same_order(entries, numbers.magnitude)
    if len(set(drawn.values())) < len(drawn) <= _MOST_KEPT_APART:  # two different losses would become equal
        raise BadDraw
    table = tuple(tuple(drawn[each] for each in row) for row in table)
    if reject is not None and costs:
        reject = reject.changed(costs=tuple(map(in_the_same_order(costs, numbers.magnitude).__getitem__, costs)))
    if isinstance(reject, ConfidenceRule):
        reject = reject.changed(level=_CONFIDENCE_LEVELS[numbers.whole(0, len(_CONFIDENCE_LEVELS) - 1)])
    features = [_varied_feature(each, numbers) for each in scenario.features]
    singles = [one for each in features for one in as_single_observations(each)]
    return replace(
        scenario,
        priors=numbers.probabilities(scenario.priors),
        features=tuple(features),
        loss=table if scenario.utility is None else None,
        utility=None if scenario.utility is None else table,
        reject=reject,
        observation={name: x for each in singles for name, x in _observation(each, numbers).items()},
    )


def _step_for(spreads: Sequence[float]) -> float:
    """Return the step in which to place means and observations, which is about half of the least spread."""
    return round_step(min(spreads) / 2)


def _varied_feature(feature: Feature, numbers: RoundNumbers) -> Feature:
    if isinstance(feature, Table):
        return Table(feature.name, feature.outcomes, tuple(map(numbers.probabilities, feature.likelihoods)))
    if isinstance(feature, Values):
        rows = tuple(tuple(map(numbers.magnitude, row)) for row in feature.likelihoods)
        return Values(feature.name, feature.outcomes, rows)
    if isinstance(feature, Distribution):
        return Distribution(feature.name, _varied_densities(feature.per_class, numbers), feature.repeats)
    assert isinstance(feature, Gaussian)
    return _varied_gaussian(feature, numbers)


def _varied_densities(densities: Sequence[Density], numbers: RoundNumbers) -> tuple[Density, ...]:
    """Vary each parameter by its kind. A parameter that is equal in two classes stays so."""
    if any(each.family() == "formula" for each in densities):  # it has no parameters, and the others must overlap it
        return tuple(densities)
    step = _step_for([centre_and_spread(each)[1] for each in densities])
    changes: list[dict[str, float]] = [{} for _ in densities]
    for name, domain in {name: d for each in densities for name, d in parameters(type(each)).items()}.items():
        values = {k: getattr(each, name) for k, each in enumerate(densities) if name in parameters(type(each))}
        if domain.whole:
            continue
        if (domain.low, domain.high) == (PROBABILITY.low, PROBABILITY.high):
            drawn = in_the_same_order(values.values(), lambda p: numbers.probabilities([p, 1 - p])[0])
        elif domain.low == -math.inf:
            is_log = name in _LOCATIONS_OF_LOGS
            drawn = in_the_same_order(values.values(), partial(numbers.location, step=0.1 if is_log else step))
        else:
            drawn = in_the_same_order(values.values(), replace(numbers, reach=max(numbers.reach // 2, 1)).magnitude)
        for k, value in values.items():
            changes[k][name] = drawn[value]
    return tuple(msgspec.structs.replace(each, **new) for each, new in zip(densities, changes, strict=True))


def _varied_gaussian(feature: Gaussian, numbers: RoundNumbers) -> Gaussian:
    """Move the means, and round the covariances to two digits, so that shared and diagonal ones stay so."""
    variances = np.array([np.diagonal(each.covariance) for each in feature.per_class])
    steps = [_step_for(np.sqrt(column).tolist()) for column in variances.T]
    models = (
        ClassModel(
            mean=tuple(map(numbers.location, each.mean, steps)),
            covariance=tuple(tuple(round_significant(entry, 2) for entry in row) for row in each.covariance),
        )
        for each in feature.per_class
    )
    return Gaussian(feature.names, tuple(models))


def _observation(feature: Feature, numbers: RoundNumbers) -> dict[str, Value]:
    """Return a round value for each of a feature's variables, from a spread below the classes to one above them."""
    if isinstance(feature, Values):
        return {feature.name: feature.outcomes[numbers.whole(0, len(feature.outcomes) - 1)]}
    observation: dict[str, Value] = {}
    for each in feature.variables:
        densities = feature.densities(each.name, {})
        centres, spreads = np.array(list(map(centre_and_spread, densities))).T
        step = _step_for(spreads.tolist())
        if each.counts:
            step = max(step, 1)
        low, high = math.floor((centres - spreads).min() / step), math.ceil((centres + spreads).max() / step)
        observation[each.name] = round_significant(numbers.whole(low, high) * step)
    return observation


def varied_lesson(scenario: Scenario, numbers: RoundNumbers) -> Learning:
    """Return a few round cases and a conjugate prior, of the kind that the scenario's lesson or feature suggests."""
    lesson, first = scenario.learning, next(iter(variables(scenario)), None)
    model: LearningModel = "proportion"
    if lesson is not None and not lesson.is_stated:
        model = "normal-known-sd" if lesson.model in ("normal", "logistic") else lesson.model
    elif first is not None and not first.outcomes:
        model = "poisson" if first.counts else "normal-known-sd"
    reach, size = numbers.reach, numbers.whole(4, 5)
    if model == "proportion":
        size = (5, 8, 10, 12, 20, 25, 40, 50)[numbers.whole(0, min(reach + 2, 7))]
        hits, prior = numbers.whole(1, size - 1), tuple(float(numbers.whole(2, 3 + reach)) for _ in range(2))
        return Learning(model, ("outcome",), (("1",),) * hits + (("0",),) * (size - hits), prior=(prior,))
    if model == "linear":
        rise = numbers.whole(1, reach) * (-1) ** numbers.whole(0, 1)
        cases = tuple((float(x), float(rise * x + numbers.whole(0, 4))) for x in range(-2, 3))
        noise, width = float(numbers.whole(1, 2)), numbers.whole(1, 2) / 2
        return Learning(model, ("x", "y"), cases, prior="ridge", width=width, sd=(noise,))
    if model == "poisson":
        counts = tuple((float(numbers.whole(0, 3 + reach)),) for _ in range(size))
        return Learning(model, ("x",), counts, prior=((float(numbers.whole(2, 6)), float(numbers.whole(1, 4))),))
    centre = numbers.whole(3, 6 + reach)
    values = tuple((float(centre + numbers.whole(-2, 2)),) for _ in range(size))
    prior = float(centre + numbers.whole(-3, 3)), float(numbers.whole(1, 2))
    return Learning(model, ("x",), values, prior=(prior,), sd=(float(numbers.whole(1, 3)),))
