"""Editing a feature as a whole, its outcomes, and what was observed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from bayesdec_gui.core.edits import gaussians
from bayesdec_gui.core.edits.shares import reshared, swapped, without, without_share
from bayesdec_gui.core.edits.structure import fresh_name
from bayesdec_gui.core.model.likelihoods.continuous import Normal
from bayesdec_gui.core.model.likelihoods.density import centre_and_spread
from bayesdec_gui.core.model.likelihoods.features import Classifier, Distribution, Feature, Table, Value, Values
from bayesdec_gui.core.model.likelihoods.gaussian import ClassModel, Gaussian, MultivariateNormal
from bayesdec_gui.core.model.scenario import Scenario, feature_of, variables
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.numerals import tidy


def observe(scenario: Scenario, values: Mapping[str, Value | None]) -> Scenario:
    return replace(scenario, observation={**scenario.observation, **values})


def entries_that_suit(
    features: Sequence[Feature], observation: Mapping[str, Value], prices: Mapping[str, float]
) -> dict[str, Any]:
    """Return the part of an observation and of the prices that makes sense for these features, as scenario fields."""
    kept: dict[str, Value] = {}
    variables_by_name = {each.name: each for feature in features for each in feature.variables}
    for name, each in variables_by_name.items():
        value = observation.get(name)
        if isinstance(value, float) and not each.outcomes:
            kept[name] = float(round(value)) if each.counts else value
        elif isinstance(value, str) and value in each.outcomes:
            kept[name] = value
    return {"observation": kept, "prices": {name: price for name, price in prices.items() if name in variables_by_name}}


def with_features(
    scenario: Scenario, features: tuple[Feature, ...], observation: Mapping[str, Value] | None = None
) -> Scenario:
    """Return the scenario with these features, keeping whatever part of the observation still makes sense."""
    observation = scenario.observation if observation is None else observation
    return replace(scenario, features=features, **entries_that_suit(features, observation, scenario.prices))


def with_feature(
    scenario: Scenario, position: int, feature: Feature, observation: Mapping[str, Value] | None = None
) -> Scenario:
    return with_features(scenario, swapped(scenario.features, position, feature), observation)


def name_variables(scenario: Scenario, position: int, names: tuple[str, ...]) -> Scenario:
    feature = scenario.features[position]
    new = {each.name: name for each, name in zip(feature.variables, names, strict=True)}
    observation = {new.get(name, name): value for name, value in scenario.observation.items()}
    prices = {new.get(name, name): price for name, price in scenario.prices.items()}
    scenario = replace(with_feature(scenario, position, feature.named(names), observation), prices=prices)
    if scenario.learning is not None:
        scenario = replace(scenario, learning=scenario.learning.with_columns_named(new))
    if scenario.data is None:
        return scenario
    return replace(scenario, data=scenario.data.changed(names=tuple(new.get(n, n) for n in scenario.data.column_of)))


def _fresh_variable(scenario: Scenario, *also_taken: str) -> str:
    return fresh_name("x", [*(each.name for each in variables(scenario)), *also_taken], separator="")


def _starter(scenario: Scenario, kind: type[Feature], name: str, like: Feature | None = None) -> Feature:
    """A feature of this kind that tells the classes apart, as something to edit."""
    classes = range(len(scenario.classes))
    if issubclass(kind, Values):
        positive = [tidy(share, 2) for share in np.linspace(0.9, 0.1, len(classes))]
        return kind(name, ("positive", "negative"), tuple((share, tidy(1 - share)) for share in positive))
    if like is None or isinstance(like, Values | Classifier):
        normals = [Normal(2.0 * k, 1.0) for k in classes]
    else:
        normals = [Normal.resembling(*centre_and_spread(each)) for each in like.densities(name, {})]
    if kind is Distribution:
        return Distribution(name, tuple(normals))
    joint = [
        MultivariateNormal.of(np.array([each.mean, k % 2]), np.array([each.sd, 1]), np.eye(2))
        for k, each in enumerate(normals)
    ]
    return Gaussian((name, _fresh_variable(scenario, name)), tuple(ClassModel.of([normal]) for normal in joint))


def add_feature(scenario: Scenario, kind: type[Feature]) -> Scenario:
    return with_features(scenario, (*scenario.features, _starter(scenario, kind, _fresh_variable(scenario))))


def remove_feature(scenario: Scenario, position: int) -> Scenario:
    return with_features(scenario, without(scenario.features, position))


def add_dimension(scenario: Scenario, position: int) -> Scenario:
    feature = scenario.features[position]
    assert isinstance(feature, Gaussian)
    return with_feature(scenario, position, gaussians.with_dimension(feature, _fresh_variable(scenario)))


def with_kind(scenario: Scenario, position: int, kind: type[Feature]) -> Scenario:
    feature = scenario.features[position]
    if type(feature) is kind:
        return scenario
    if not (isinstance(feature, Values) and issubclass(kind, Values)):
        return with_feature(scenario, position, _starter(scenario, kind, feature.variables[0].name, feature))
    outcomes, rows = feature.outcomes, feature.likelihoods
    if kind is Table and any(abs(sum(row) - 1) > 1e-9 for row in rows):
        # One common factor and an outcome for the rest keep every posterior as it was.
        scale = 10.0 ** -max(np.ceil(np.log10(max(*map(sum, rows), 1e-300))), 0)
        rows = tuple((*(tidy(v * scale) for v in row), max(round(1 - sum(row) * scale, 15), 0.0)) for row in rows)
        outcomes = (*outcomes, fresh_name("other", outcomes) if "other" in outcomes else "other")
    return with_feature(scenario, position, kind(feature.name, outcomes, rows))


def _listing(scenario: Scenario, position: int) -> Values:
    feature = scenario.features[position]
    assert isinstance(feature, Values)
    return feature


def add_outcome(scenario: Scenario, position: int) -> Scenario:
    """One more outcome, which starts at 0 so that no other number changes."""
    feature = _listing(scenario, position)
    outcomes = (*feature.outcomes, fresh_name("outcome", feature.outcomes))
    rows = tuple((*row, 0.0) for row in feature.likelihoods)
    return with_feature(scenario, position, type(feature)(feature.name, outcomes, rows))


def remove_outcome(scenario: Scenario, position: int, outcome: int) -> Scenario:
    feature = _listing(scenario, position)
    if len(feature.outcomes) == 1:
        raise ScenarioError("a feature needs at least one outcome")
    rows = tuple((without_share if isinstance(feature, Table) else without)(r, outcome) for r in feature.likelihoods)
    return with_feature(scenario, position, type(feature)(feature.name, without(feature.outcomes, outcome), rows))


def name_outcomes(scenario: Scenario, position: int, names: tuple[str, ...]) -> Scenario:
    feature, observation = _listing(scenario, position), dict(scenario.observation)
    if feature.name in observation:
        observation[feature.name] = names[feature.outcomes.index(observation[feature.name])]
    if scenario.learning is not None:
        new = dict(zip(feature.outcomes, names, strict=True))
        scenario = replace(scenario, learning=scenario.learning.with_values_named(feature.name, new))
    return with_feature(scenario, position, msgspec.structs.replace(feature, outcomes=names), observation)


def with_likelihoods(scenario: Scenario, position: int, given: Mapping[tuple[int, int], float]) -> Scenario:
    feature = _listing(scenario, position)
    rows = []
    for k, row in enumerate(feature.likelihoods):
        own = {column: value for (r, column), value in given.items() if r == k}
        if own and isinstance(feature, Table):
            rows.append(reshared(row, own, f"a probability for “{scenario.classes[k]}”"))
        else:
            rows.append(tuple(own.get(column, value) for column, value in enumerate(row)))
    return with_feature(scenario, position, msgspec.structs.replace(feature, likelihoods=tuple(rows)))


def _with_changed(scenario: Scenario, old: Feature, new: Feature) -> Scenario:
    return with_feature(scenario, scenario.features.index(old), new)


def move_class(
    scenario: Scenario, name: str, k: int, start: float, end: float, step: float, part: int | None = None
) -> Scenario:
    """One class's distribution of the variable, or one part of it, dragged from `start` to `end`."""
    feature = feature_of(scenario, name)
    return _with_changed(scenario, feature, feature.moved(k, name, start, end, step, part))


def reshape_class(scenario: Scenario, names: Sequence[str], k: int, part: int, pull: gaussians.Pull) -> Scenario:
    feature = feature_of(scenario, names[0])
    assert isinstance(feature, Gaussian)
    normal = gaussians.reshaped(feature.per_class[k].normals[part], [*map(feature.names.index, names)], pull)
    return _with_changed(scenario, feature, gaussians.with_component(feature, k, part, normal))
