"""Adds and removes a scenario's limits."""

from dataclasses import replace

from bayesdec_gui.editing.edits.losses import judged_by_rates, with_payoffs, zero_one
from bayesdec_gui.editing.edits.shares import without
from bayesdec_gui.editing.edits.structure import fresh_name
from bayesdec_gui.model.rule_options import CostRule, Limit, Rate
from bayesdec_gui.model.scenario import Scenario, all_actions, stated_positive
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.util.checks import ScenarioError

_FIRST_RATE = 0.1
_FIRST_FALSE_ALARM_RATE = 0.05
_RATES_OF_A_CLASS: tuple[Rate, ...] = "misses", "false_positives", "false_discoveries"
GREY_ZONE = "grey zone"


def possible_limits(scenario: Scenario) -> list[Limit]:
    """List a limit on each rate that can have one, with those of the positive class first."""
    classes = dict.fromkeys([scenario.classes[stated_positive(scenario) or 0], *scenario.classes])
    return [
        *(Limit(on=on, of=name, stated_rate=_FIRST_RATE) for name in classes for on in _RATES_OF_A_CLASS),
        *(Limit(on="action", of=name, stated_rate=_FIRST_RATE) for name in all_actions(scenario)),
        Limit(on="errors_among_decided", stated_rate=_FIRST_RATE),
    ]


def with_limit(scenario: Scenario, limit: Limit) -> Scenario:
    """Return the scenario with one more limit."""
    return replace(scenario, limits=(*scenario.limits, limit))


def without_limit(scenario: Scenario, position: int) -> Scenario:
    """Return the scenario without the limit at this position."""
    return replace(scenario, limits=without(scenario.limits, position))


def with_neyman_pearson(scenario: Scenario) -> Scenario:
    """Return a two-class scenario whose rule detects the most cases that a limit on false alarms allows.

    Only a miss costs anything, so the whole limit is used. The first limit on either error is kept as that on false
    alarms. If there is none, they may be 5%, and the class to detect is the positive one, or else the second.
    """
    if len(scenario.classes) != 2:
        raise ScenarioError(f"a Neyman-Pearson test is between two classes, and there are {len(scenario.classes)}")
    stated = stated_positive(scenario)
    positive = scenario.classes[1 if stated is None else stated]
    limit = next(
        (each for each in scenario.limits if each.on in ("misses", "false_positives")),
        Limit(on="false_positives", of=positive, stated_rate=_FIRST_FALSE_ALARM_RATE),
    )
    named = scenario.classes.index(limit.of or "")
    null = named if limit.on == "misses" else 1 - named
    scenario = zero_one(replace(scenario, limits=(), reject=None, fixed_cuts=None))
    miss = 1.0 if scenario.utility is None else -1.0
    payoffs = tuple(tuple(miss if k != null and action == null else 0.0 for action in (0, 1)) for k in (0, 1))
    return with_limit(with_payoffs(scenario, payoffs), limit)


def with_grey_zone(scenario: Scenario) -> Scenario:
    """Return a two-class scenario with a limit on each error, in which the cases between the cuts are undecided.

    An error that has no limit yet gets one of 10%. A third action or a reject cost is the grey zone, at the user's own
    losses. If there is neither, nothing says what an undecided case costs, so the rule is judged by its rates as
    Youden's is. An undecided case then counts as half an error, which is what tossing a coin for it would give.
    """
    if len(scenario.classes) != 2:
        raise ScenarioError(f"a grey zone lies between two classes, and there are {len(scenario.classes)}")
    if len(scenario.actions) == 2 and not isinstance(scenario.reject, CostRule):
        name = fresh_name(GREY_ZONE, scenario.actions) if GREY_ZONE in scenario.actions else GREY_ZONE
        scenario = judged_by_rates(scenario, name if scenario.reject is None else scenario.reject.name)
    losses = Losses.of(scenario)
    limited = [losses.limited_cells(each, scenario.classes).tolist() for each in scenario.limits]
    errors = possible_limits(scenario)[:2]
    added = [each for each in errors if losses.limited_cells(each, scenario.classes).tolist() not in limited]
    return replace(scenario, limits=(*scenario.limits, *added), fixed_cuts=None)
