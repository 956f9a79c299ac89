"""A rule whose losses differ from case to case, at several values of what they depend on, such as an amount."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.rules.adjustment import Cuts
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.bayes import Belief
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.checks import Row
from bayesdec_gui.util.round_values import round_values_about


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
    held: Mapping[str, Value]
    """The values of whatever else the stretches depend on."""
    rows: list[RuleAtValue]


def rules_by_value(rule: Rule, positive: int, spans: Mapping[str, Row] | None = None) -> list[RuleByValue]:
    """Return the rule over the range of each name that its losses depend on, if it lies along one quantity.

    That is the model's only variable, or else the posterior of the `positive` one of two classes. `spans` holds the
    values to take for each name, which by default are those that the rule keeps of its training rows.
    """
    losses = rule.policy.losses
    if isinstance(rule.policy.adjustment, Cuts):  # these are the same for every case
        return []
    if spans is None:
        spans = {} if rule.saved.training is None else rule.saved.training.loss_spans
    typical, tables = dict(losses.typical_values), []
    for name in losses.column_names:
        others = {each: typical[each] for each in losses.column_names if each != name}
        values = spans.get(name) or round_values_about(typical[name])
        rows = [row for value in values if (row := _at(rule, {**others, name: value}, name, positive)) is not None]
        if rows:
            along = f"P({rule.model.classes[positive]}|x)" if rows[0].axis is None else rows[0].axis.name
            tables.append(RuleByValue(name, along, others, rows))
    return tables


def _at(rule: Rule, values: Mapping[str, float], name: str, positive: int) -> RuleAtValue | None:
    """Return the rule for the cases with these values, or None if they have no losses or it has no such form."""
    if (losses := rule.policy.losses.at(values)) is None:
        return None
    rule = replace(rule, policy=replace(rule.policy, losses=losses))
    if (axis := rule.axis) is not None and axis.name not in values:
        return RuleAtValue(values[name], [Stretch(each.low, each.high, each.action) for each in axis.regions], axis)
    if len(rule.model.classes) != 2:
        return None
    cuts = rule.odds_cuts  # in the order of the first class's posterior
    actions = [cuts[0].below, *(each.above for each in cuts)] if cuts else [_action_at_even_odds(rule)]
    edges = [-math.inf, *sorted(each.posteriors[positive] for each in cuts), math.inf]
    pairs = zip(pairwise(edges), actions[:: -1 if positive else 1], strict=True)
    return RuleAtValue(values[name], [Stretch(*ends, action) for ends, action in pairs], None)


def _action_at_even_odds(rule: Rule) -> int:
    return int(rule.policy.choose(Belief(np.log([[0.5], [0.5]]), np.zeros(1)))[0])
