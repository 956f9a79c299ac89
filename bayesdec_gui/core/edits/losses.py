"""Editing the loss matrix and the reject option."""

from dataclasses import replace
from typing import Any

from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.model.action_class_map import action_class_map
from bayesdec_gui.core.model.scenario import ConfidenceRule, CostRule, Scenario, payoffs
from bayesdec_gui.core.util.checks import Matrix, ScenarioError
from bayesdec_gui.core.util.numerals import tidy


def with_payoffs(scenario: Scenario, matrix: Matrix, **changes: Any) -> Scenario:
    """The scenario with this matrix as its loss, or as its utility if that is what it uses."""
    changes["loss" if scenario.utility is None else "utility"] = matrix
    return replace(scenario, **changes)


def _negated(matrix: Matrix) -> Matrix:
    return tuple(tuple(0.0 - value for value in row) for row in matrix)


def in_terms_of(scenario: Scenario, utility: bool) -> Scenario:
    """The same decisions, stated as utilities or as losses."""
    if utility == (scenario.utility is not None):
        return scenario
    other = _negated(payoffs(scenario))
    return replace(scenario, loss=None if utility else other, utility=other if utility else None)


def with_mistake_costs(scenario: Scenario, costs: tuple[float, ...]) -> Scenario:
    """One action per class, where getting a class wrong costs that class's entry."""
    named = action_class_map(scenario)
    if named.complete and set(named.class_of) == set(range(len(scenario.classes))):
        actions, guesses = scenario.actions, named.class_of
    else:
        actions, guesses = tuple(map(named.action_for, scenario.classes)), tuple(range(len(scenario.classes)))
    loss = tuple(tuple(0.0 if guess == k else cost for guess in guesses) for k, cost in enumerate(costs))
    return with_payoffs(scenario, loss if scenario.utility is None else _negated(loss), actions=actions)


def mistake_costs(scenario: Scenario) -> list[float]:
    """For each class, what its worst action costs beyond its best; or 1 where they are all alike."""
    return [tidy(max(row) - min(row)) or 1.0 for row in payoffs(scenario)]


def zero_one(scenario: Scenario) -> Scenario:
    return with_mistake_costs(scenario, (1.0,) * len(scenario.classes))


def false_positive_negative(scenario: Scenario, positive: int, false_alarm: float, miss: float) -> Scenario:
    if false_alarm <= 0 or miss <= 0:
        raise ScenarioError("a false positive and a false negative must each cost more than 0")
    return with_mistake_costs(scenario, (miss, false_alarm) if positive == 0 else (false_alarm, miss))


def with_reject_rule(scenario: Scenario, rule: str | None) -> Scenario:
    """The scenario under another reject rule, starting from values at which the rule has an effect."""
    if rule is None:
        return replace(scenario, reject=None)
    if isinstance(scenario.reject, ConfidenceRule if rule == "confidence" else CostRule):
        return scenario
    if rule == "confidence":
        return replace(scenario, reject=ConfidenceRule(0.8))
    return with_reject_cost(replace(scenario, reject=None), middling_reject_cost(scenario))


def middling_reject_cost(scenario: Scenario) -> float:
    """Halfway between the loss of knowing the class and that of guessing among equally likely ones."""
    loss = Losses.of(scenario).without_reject().matrix
    return tidy(float(loss.min(axis=1).mean() + loss.mean(axis=0).min()) / 2, 2)


def with_reject_costs(scenario: Scenario, costs: tuple[float, ...]) -> Scenario:
    if isinstance(scenario.reject, ConfidenceRule):
        return replace(scenario, reject=ConfidenceRule(scenario.reject.level, costs if any(costs) else None))
    return replace(scenario, reject=CostRule(costs))


def with_reject_cost(scenario: Scenario, cost: float) -> Scenario:
    return with_reject_costs(scenario, (cost,) * len(scenario.classes))


def with_confidence_level(scenario: Scenario, level: float) -> Scenario:
    costs = scenario.reject.costs if isinstance(scenario.reject, ConfidenceRule) else None
    return replace(scenario, reject=ConfidenceRule(level, costs))


def reject_costs(scenario: Scenario) -> tuple[float, ...]:
    return (scenario.reject and scenario.reject.costs) or (0.0,) * len(scenario.classes)
