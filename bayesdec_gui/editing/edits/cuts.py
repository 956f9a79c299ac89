"""Makes the user's own cuts the rule, changes them, and goes back to the best rule."""

from collections.abc import Sequence
from dataclasses import replace

from bayesdec_gui.editing.edits.losses import judged_by_rates, states_no_costs, with_reject
from bayesdec_gui.editing.edits.shares import with_item, without
from bayesdec_gui.model.fixed_cuts import FixedCuts
from bayesdec_gui.model.rule_options import CostRule
from bayesdec_gui.model.scenario import Scenario, all_actions
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.rule import unlimited_rule
from bayesdec_gui.util.checks import ScenarioError

UNDECIDED = "undecided"
"""The name of the reject option that a grey zone brings, if there is no action for it yet."""


def _grey_zone_option(scenario: Scenario) -> CostRule | None:
    """Return the reject option for a grey zone, which costs what tossing a coin between the two actions would."""
    if states_no_costs(scenario) and len(scenario.actions) == 2:
        reject = judged_by_rates(scenario, UNDECIDED).reject
        return reject if isinstance(reject, CostRule) else None
    return CostRule(tuple(Losses.of(scenario).without_reject().matrix.mean(axis=1).tolist()), UNDECIDED)


def _outer_actions(scenario: Scenario) -> tuple[str, str]:
    """Return the action for the lowest values and that for the highest: the own action of the class that lies there."""
    if scenario.fixed_cuts is not None and scenario.fixed_cuts.actions[0] != scenario.fixed_cuts.actions[-1]:
        return scenario.fixed_cuts.actions[0], scenario.fixed_cuts.actions[-1]
    rule = unlimited_rule(scenario)
    if rule.line is None:
        raise ScenarioError("a cut needs the evidence to be one number")
    own = rule.policy.losses.action_for_class
    low, high = (rule.policy.actions[own[k]] for k in rule.line.left_to_right[[0, -1]])
    if low == high:
        raise ScenarioError(f"“{low}” is the best action for either class, so a cut has nothing to choose between")
    return low, high


def with_cuts_at(scenario: Scenario, cuts: Sequence[float]) -> Scenario:
    """Return the scenario with these cuts as its rule, or with the best rule if there are none.

    As many cuts as before keep their actions. Otherwise the stretches between cuts get the actions that are no class's
    own, in their order, and a grey zone that has none gets a reject option.
    """
    at, before = tuple(sorted(map(float, cuts))), scenario.fixed_cuts
    if before is not None and len(before.at) == len(at):
        return replace(scenario, fixed_cuts=FixedCuts(at, before.actions))
    if not at:
        return _without_idle_option(scenario, replace(scenario, fixed_cuts=None))
    low, high = _outer_actions(scenario)
    changed = scenario
    if len(at) == len(all_actions(scenario)) == 2 and scenario.reject is None:
        changed = with_reject(scenario, _grey_zone_option(scenario))
    between = [name for name in all_actions(changed) if name not in (low, high)][: len(at) - 1]
    if len(between) < len(at) - 1:
        raise ScenarioError(f"{len(at)} cuts need {len(at) + 1} actions; name one for each stretch (actions=)")
    if all_actions(changed).index(low) > all_actions(changed).index(high):
        between.reverse()
    return _without_idle_option(scenario, replace(changed, fixed_cuts=FixedCuts(at, (low, *between, high))))


def _without_idle_option(before: Scenario, after: Scenario) -> Scenario:
    """Return `after` without the reject option that a grey zone brought, if the zone has gone and it is as it came."""
    was_used, is_used = (
        each.fixed_cuts is not None and UNDECIDED in each.fixed_cuts.actions for each in (before, after)
    )
    is_idle = was_used and not is_used and not after.limits and after.reject == _grey_zone_option(after)
    return with_reject(after, None) if is_idle else after


def with_cut_moved(scenario: Scenario, position: int, at: float | None) -> Scenario:
    """Return the scenario with one of its fixed cuts moved, or removed if `at` is None. One past the last is added."""
    cuts = () if scenario.fixed_cuts is None else scenario.fixed_cuts.at
    if at is None:
        return with_cuts_at(scenario, without(cuts, position))
    return with_cuts_at(scenario, with_item(cuts, position, at) if position < len(cuts) else (*cuts, at))


def with_trial_in_use(scenario: Scenario) -> Scenario:
    """Return the scenario with the threshold that is being tried as its cut, in place of the nearest fixed one."""
    at, cuts = scenario.trial_threshold, () if scenario.fixed_cuts is None else scenario.fixed_cuts.at
    if at is None:
        raise ScenarioError("type a cut-off first")
    nearest = min(range(len(cuts)), key=lambda j: abs(cuts[j] - at), default=0)
    return with_cut_moved(replace(scenario, trial_threshold=None), nearest, at)
