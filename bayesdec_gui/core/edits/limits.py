"""Adds and removes a scenario's limits."""

from dataclasses import replace

from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.edits.losses import with_reject
from bayesdec_gui.core.edits.shares import without
from bayesdec_gui.core.edits.structure import fresh_name
from bayesdec_gui.core.model.rule_options import CostRule, Limit
from bayesdec_gui.core.model.scenario import Scenario, all_actions, stated_positive
from bayesdec_gui.core.util.checks import ScenarioError

_FIRST_RATE = 0.1
GREY_ZONE = "grey zone"


def possible_limits(scenario: Scenario) -> list[Limit]:
    """List a limit on each rate that can have one, with those of the positive class first."""
    classes = dict.fromkeys([scenario.classes[stated_positive(scenario) or 0], *scenario.classes])
    return [
        *(Limit(on=on, of=name, rate=_FIRST_RATE) for name in classes for on in ("misses", "false_positives")),
        *(Limit(on="action", of=name, rate=_FIRST_RATE) for name in all_actions(scenario)),
        Limit(on="errors_among_decided", rate=_FIRST_RATE),
    ]


def with_limit(scenario: Scenario, limit: Limit) -> Scenario:
    """Return the scenario with one more limit."""
    return replace(scenario, limits=(*scenario.limits, limit))


def without_limit(scenario: Scenario, position: int) -> Scenario:
    """Return the scenario without the limit at this position."""
    return replace(scenario, limits=without(scenario.limits, position))


def with_cap_as_limit(scenario: Scenario) -> Scenario:
    """Return the scenario with its version 1 cap turned into a limit, which is then solved on every edit."""
    cap = scenario.cap
    assert cap is not None
    return with_limit(replace(scenario, cap=None), Limit(on=cap.on, of=cap.of, rate=cap.rate))


def with_grey_zone(scenario: Scenario) -> Scenario:
    """Return a two-class scenario in which each error is at most 10%, and the cases between the cuts are undecided.

    The grey zone is the reject option. For each class it costs as much as the wrong call, so the rule uses it for as
    few cases as the limits allow. A scenario that has an action between its two calls keeps that instead.
    """
    if len(scenario.classes) != 2:
        raise ScenarioError(f"a grey zone lies between two classes, and there are {len(scenario.classes)}")
    if len(scenario.actions) == 2:
        loss = Losses.of(scenario).without_reject().matrix
        name = fresh_name(GREY_ZONE, scenario.actions) if GREY_ZONE in scenario.actions else GREY_ZONE
        scenario = with_reject(scenario, CostRule(tuple(loss.max(axis=1).tolist()), name))
    others = tuple(each for each in scenario.limits if each.on not in ("misses", "false_positives"))
    return replace(scenario, limits=(*others, *possible_limits(scenario)[:2]))
