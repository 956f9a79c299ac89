"""A rule whose losses differ from case to case, at several values of what they depend on, such as an amount."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.rules.adjustment import Cuts
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.bayes import Belief
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.checks import Row
from bayesdec_gui.util.round_values import round_values_about

_MOST_COMBINATIONS, _MOST_WITH_CATEGORIES = 12, 4


class Stretch(NamedTuple):
    """Holds an interval of the evidence, and the position of the action in it."""

    low: float
    high: float
    action: int


class RuleAtValue(NamedTuple):
    """Holds the rule for the cases that have one value."""

    value: float
    stretches: list[Stretch]
    axis: AxisRule | None
    """The rule along the evidence, or None if the stretches are on a posterior."""


@dataclass(frozen=True)
class RuleByValue:
    """Holds the rule at each of some rising values of one name."""

    name: str
    along: str
    """The name of the variable that the stretches are on, or of the posterior."""
    held: Mapping[str, Value | None]
    """The values of whatever else the stretches depend on. None stands for a group that was never seen."""
    rows: list[RuleAtValue]


def rules_by_value(
    rule: Rule, positive: int, observed: Mapping[str, Value], spans: Mapping[str, Row] | None = None
) -> list[RuleByValue]:
    """Return the rule over the range of each name that its losses depend on, if it lies along one quantity.

    That is the one that `number_beside` finds, or else the posterior of the `positive` one of two classes. `spans` has
    the values to take for each name, which by default are those that the rule keeps of its training rows.
    """
    losses = rule.policy.losses
    if isinstance(rule.policy.adjustment, Cuts):  # these are the same for every case
        return []
    if spans is None:
        spans = {} if rule.saved.training is None else rule.saved.training.loss_spans
    along, outcomes = number_beside(rule, observed)
    typical, tables = dict(losses.typical_values), []
    for name in losses.column_names:
        others = {each: typical[each] for each in losses.column_names if each != name}
        values = spans.get(name) or round_values_about(typical[name])
        found = (_at(rule, {**others, name: value}, name, along, outcomes, positive) for value in values)
        if rows := [row for row in found if row is not None]:
            held = {**groups_shown(rule), **outcomes, **others}
            tables.append(RuleByValue(name, along or f"P({rule.model.classes[positive]}|x)", held, rows))
    return tables


def groups_shown(rule: Rule) -> dict[str, str | None]:
    """Return the group that the rule is shown for, in each column whose groups differ. None is a new group."""
    return {each.name: rule.shown_groups.get(each.name) for each in rule.group_variables}


def few_settings(rule: Rule) -> dict[str, tuple[str | None, ...]]:
    """Return the outcomes and groups that the cuts depend on, by name, or nothing if there are too many to show."""
    categories = {each.name: each.outcomes for each in rule.model.variables if each.outcomes}
    _, held = number_beside(rule, {name: outcomes[0] for name, outcomes in categories.items()})
    settings: dict[str, tuple[str | None, ...]] = {each.name: (*each.outcomes, None) for each in rule.group_variables}
    # Cuts on the posterior hold in every category, so cuts on the score are worth a table each only if they are few.
    if held and math.prod(map(len, (settings | categories).values())) <= _MOST_WITH_CATEGORIES:
        settings |= categories
    return settings if math.prod(map(len, settings.values())) <= _MOST_COMBINATIONS else {}


def rules_in_each_setting(rule: Rule, positive: int, spans: Mapping[str, Row] | None = None) -> list[RuleByValue]:
    """Return what `rules_by_value` does for each combination of the `few_settings`."""
    if not rule.policy.losses.per_case or not (settings := few_settings(rule)):
        return []
    tables = []
    for combination in product(*settings.values()):
        held = {name: each for name, each in zip(settings, combination, strict=True) if each is not None}
        tables += rules_by_value(replace(rule, shown_groups=held), positive, held, spans)
    return tables


def number_beside(rule: Rule, observed: Mapping[str, Value]) -> tuple[str | None, dict[str, Value]]:
    """Return the name of the one axis that the rule has beside what its losses depend on, and the outcomes held for it.

    Of several variables, it is the only such number, once every category is `observed`. Otherwise the name is None.
    """
    model, own = rule.model, rule.policy.losses.column_names
    if rule.axis is not None:
        return (None if rule.axis.name in own else rule.axis.name), {}
    numbers = [each.name for each in model.variables if not each.outcomes and each.name not in own]
    categories = [each.name for each in model.variables if each.outcomes]
    if len(numbers) != 1 or numbers[0] not in (each.name for each in model.axes) or set(categories) - set(observed):
        return None, {}
    return numbers[0], {name: observed[name] for name in categories}


def _at(
    rule: Rule, values: Mapping[str, float], name: str, along: str | None, outcomes: Mapping[str, Value], positive: int
) -> RuleAtValue | None:
    """Return the rule for the cases with these values, or None if there are none or it has no such form."""
    if (losses := rule.policy.losses.at(values)) is None:
        return None
    rule = replace(rule, policy=replace(rule.policy, losses=losses))
    if along is not None:
        held = {**outcomes, **{each.name: values[each.name] for each in rule.model.variables if each.name in values}}
        if held and rule.case(held).impossible:
            return None
        axis = rule.axis or rule.holding(held).along(along)
        return RuleAtValue(values[name], [Stretch(each.low, each.high, each.action) for each in axis.regions], axis)
    if len(rule.model.classes) != 2:
        return None
    cuts = rule.odds_cuts  # in the order of the first class's posterior
    actions = [cuts[0].below, *(each.above for each in cuts)] if cuts else [_action_at_even_odds(rule)]
    edges = [-math.inf, *sorted(each.posteriors[positive] for each in cuts), math.inf]
    pairs = zip(pairwise(edges), actions[:: -1 if positive else 1], strict=True)
    return RuleAtValue(values[name], [Stretch(*ends, action) for ends, action in pairs], None)


def _action_at_even_odds(rule: Rule) -> int:
    return int(rule.shown_policy.choose(Belief(np.log([[0.5], [0.5]]), np.zeros(1)))[0])
