"""Edits the loss matrix and the reject option."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bayesdec_gui.editing.edits.names import without_abandoned_names
from bayesdec_gui.editing.edits.saved_rule import keeping_rule
from bayesdec_gui.model.action_class_map import action_class_map
from bayesdec_gui.model.formulas import Entries, Entry, negated
from bayesdec_gui.model.rule_options import REJECT, ConfidenceRule, CostRule
from bayesdec_gui.model.scenario import CLASS_PRIOR, Scenario, payoffs, stated_payoffs
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import round_significant

_DEFAULT_CONFIDENCE_LEVEL = 0.8
_ERROR_AS_A_RATE = f"1 / {CLASS_PRIOR}"
"""The loss of an error at which the risk is the sum of the classes' error rates, whatever the priors are."""
_COIN_TOSSES = (f"0.5 / {CLASS_PRIOR}",) * 2
"""The loss, on that scale, of leaving a case of each class undecided: half an error, as if a coin settled it."""


def with_payoffs(scenario: Scenario, matrix: Entries, **changes: Any) -> Scenario:
    """Return the scenario with this matrix as its loss, or as its utility if that is what it uses.

    `changes` are other fields to replace in the same step, so that sizes agree when the scenario is checked.
    """
    changes["loss" if scenario.utility is None else "utility"] = matrix
    return _changed(scenario, **changes)


def _changed(scenario: Scenario, **changes: Any) -> Scenario:
    """Return the scenario with these fields replaced, less any limit or name that then has nothing to apply to."""
    if scenario.limits:
        reject = changes.get("reject", scenario.reject)
        actions = (*changes.get("actions", scenario.actions), *(() if reject is None else (reject.name,)))
        classes = changes.get("classes", scenario.classes)
        changes["limits"] = tuple(each for each in scenario.limits if each.applies_to(classes, actions))
    return without_abandoned_names(scenario, replace(scenario, **changes))


def with_reject(scenario: Scenario, reject: CostRule | ConfidenceRule | None) -> Scenario:
    """Return the scenario with this reject option, or with none."""
    return _changed(scenario, reject=reject)


def name_reject(scenario: Scenario, names: Sequence[str]) -> Scenario:
    """Return the scenario with its reject option called by the one name in `names`. Limits and cuts follow."""
    assert scenario.reject is not None
    old = (scenario.reject.name,)
    limits = tuple(each.renamed(old, names, actions=True) for each in scenario.limits)
    reject, cuts = scenario.reject.changed(name=names[0]), scenario.fixed_cuts
    renamed = replace(scenario, reject=reject, limits=limits, fixed_cuts=cuts and cuts.renamed(old, names))
    return keeping_rule(scenario, renamed)


def _reject_name(scenario: Scenario) -> str:
    return REJECT if scenario.reject is None else scenario.reject.name


def _negated(matrix: Entries) -> Entries:
    return tuple(tuple(map(negated, row)) for row in matrix)


def in_terms_of(scenario: Scenario, utility: bool) -> Scenario:
    """Return the same problem stated in utilities if `utility` is true, or else in losses. One is minus the other."""
    if utility == (scenario.utility is not None):
        return scenario
    opposite = _negated(stated_payoffs(scenario))
    if utility:
        return replace(scenario, loss=None, utility=opposite)
    return replace(scenario, loss=opposite, utility=None)


def with_mistake_costs(scenario: Scenario, costs: tuple[float, ...]) -> Scenario:
    """Return the scenario with only guesses as actions: a right one costs 0, and missing class k costs `costs[k]`.

    The present actions are kept if they are all guesses and cover every class. Otherwise each class gets a new one.
    """
    class_map = action_class_map(scenario)
    if class_map.complete and set(class_map.class_of) == set(range(len(scenario.classes))):
        actions, guesses = scenario.actions, class_map.class_of
    else:
        actions = tuple(map(class_map.action_for, scenario.classes))
        guesses = tuple(range(len(scenario.classes)))
    loss = tuple(tuple(0.0 if guess == k else cost for guess in guesses) for k, cost in enumerate(costs))
    reject = scenario.reject
    if reject is not None and reject.costs == _COIN_TOSSES:  # they would be in other units than the new table
        reject = reject.changed(costs=tuple(cost / 2 for cost in costs))
    return with_payoffs(scenario, loss if scenario.utility is None else _negated(loss), actions=actions, reject=reject)


def mistake_costs(scenario: Scenario) -> list[float]:
    """Return, for each class, how much more its worst action costs than its best, or 1 if they cost the same."""
    return [round_significant(max(row) - min(row)) or 1.0 for row in payoffs(scenario)]


def zero_one(scenario: Scenario) -> Scenario:
    """Return the scenario with zero-one loss: the actions are guesses at the class, and each mistake costs 1."""
    return with_mistake_costs(scenario, (1.0,) * len(scenario.classes))


def false_positive_negative(scenario: Scenario, positive: int, false_alarm: float, miss: float) -> Scenario:
    """Return a two-class scenario with these costs for its two errors. `positive` is that class's position."""
    if false_alarm <= 0 or miss <= 0:
        raise ScenarioError("a false positive and a false negative must each cost more than 0")
    return with_mistake_costs(scenario, (miss, false_alarm) if positive == 0 else (false_alarm, miss))


def with_reject_rule(scenario: Scenario, rule: str | None) -> Scenario:
    """Return the scenario with the reject rule "cost" or "confidence", or with none if `rule` is None.

    A new rule starts from values at which it is likely to have an effect. A rule of the same kind is kept as it is.
    """
    if rule is None:
        return with_reject(scenario, None)
    if isinstance(scenario.reject, ConfidenceRule if rule == "confidence" else CostRule):
        return scenario
    if rule == "confidence":
        return with_reject(scenario, ConfidenceRule(_DEFAULT_CONFIDENCE_LEVEL, name=_reject_name(scenario)))
    costs = (default_reject_cost(scenario),) * len(scenario.classes)
    return with_reject(scenario, CostRule(costs, _reject_name(scenario)))


def default_reject_cost(scenario: Scenario) -> float:
    """Return a reject cost halfway between the risk of knowing the class and the risk of knowing nothing.

    Both risks take the classes to be equally likely.
    """
    loss = Losses.of(scenario).without_reject().matrix
    knowing_the_class = loss.min(axis=1).mean()
    knowing_nothing = loss.mean(axis=0).min()
    return round_significant(float(knowing_the_class + knowing_nothing) / 2, 2)


def with_reject_costs(scenario: Scenario, costs: tuple[Entry, ...]) -> Scenario:
    """Return the scenario with a reject cost for each class, under its confidence rule or else under a cost rule."""
    if isinstance(scenario.reject, ConfidenceRule):
        return with_reject(scenario, scenario.reject.changed(costs=costs if any(costs) else None))
    return with_reject(scenario, CostRule(costs, _reject_name(scenario)))


def with_reject_cost(scenario: Scenario, cost: Entry) -> Scenario:
    """Return the scenario with the same reject cost for every class."""
    return with_reject_costs(scenario, (cost,) * len(scenario.classes))


def with_confidence_level(scenario: Scenario, level: float) -> Scenario:
    """Return the scenario with a confidence rule at this level. Only a confidence rule's costs are kept."""
    costs = scenario.reject.costs if isinstance(scenario.reject, ConfidenceRule) else None
    return with_reject(scenario, ConfidenceRule(level, costs, _reject_name(scenario)))


def reject_costs(scenario: Scenario) -> tuple[Entry, ...]:
    """Return the cost of rejecting a case of each class, which is 0 if the scenario states none."""
    if scenario.reject is not None and scenario.reject.costs:
        return scenario.reject.costs
    return (0.0,) * len(scenario.classes)


def youden(scenario: Scenario) -> Scenario:
    """Return a two-class scenario whose rule has the greatest sensitivity plus specificity, at any priors."""
    return judged_by_rates(zero_one(scenario), None)


def judged_by_rates(scenario: Scenario, undecided: str | None) -> Scenario:
    """Return a scenario of two actions whose risk is the rate of misses plus that of false positives.

    So no cost has to be made up. If `undecided` is given, it names a reject option that counts as half an error.
    """
    if len(scenario.classes) != 2 or not all(scenario.priors):
        raise ScenarioError("weighing the two errors' rates alike needs two classes, each with a prior above 0")
    if len(set(Losses.of(scenario).action_for_class)) < 2:
        scenario = zero_one(scenario)
    own_actions = Losses.of(scenario).action_for_class
    loss: Entries = tuple(tuple(0.0 if action == own else _ERROR_AS_A_RATE for action in (0, 1)) for own in own_actions)
    reject = None if undecided is None else CostRule(_COIN_TOSSES, undecided)
    return with_payoffs(scenario, loss if scenario.utility is None else _negated(loss), reject=reject)


def states_no_costs(scenario: Scenario) -> bool:
    """Return whether the loss table only adds up the rates of the two errors, as `judged_by_rates` leaves it."""
    wanted = {0.0, _ERROR_AS_A_RATE if scenario.utility is None else negated(_ERROR_AS_A_RATE)}
    rows = stated_payoffs(scenario)
    return all(map(wanted.issuperset, rows)) and {each for row in rows for each in row} == wanted
