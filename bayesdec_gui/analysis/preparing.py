"""Matches a scenario's rows to its model and its losses, and gives the rule that limits start from."""

from dataclasses import replace

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.evaluation.outcomes import averaged_over
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.rule_options import group_columns
from bayesdec_gui.model.saved_rule import SavedRule
from bayesdec_gui.model.scenario import Scenario, model_of
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.rules.rule import Rule, fixed_cuts_of, unlimited_rule
from bayesdec_gui.util.checks import ScenarioError


def aligned_data(scenario: Scenario, rows: Dataset) -> AlignedData:
    """Return the rows that have usable evidence and known losses. Raises ScenarioError if they do not fit."""
    assert scenario.data is not None
    data, losses = AlignedData.of(model_of(scenario), scenario.data, rows), Losses.of(scenario)
    if groups := group_columns(scenario.limits):
        data = replace(data, dataset=data.dataset.with_groups(groups))
    if not losses.per_case:
        return data
    data = replace(data, dataset=data.dataset.with_extras_spelled(losses.column_names))
    extras = data.dataset.extras
    for name in losses.column_names:
        if name not in extras:
            raise ScenarioError(f"the data have no column of numbers called “{name}”, which the losses depend on")
    names = " or ".join(f"“{name}”" for name in losses.column_names)
    if not (known := losses.are_known(extras)).any():
        raise ScenarioError(f"no row has a value of {names} that gives finite losses")
    return replace(data, dataset=data.dataset.only(known, f"no usable {names}"))


def rule_without_limits(scenario: Scenario, data: AlignedData | None, saved: SavedRule | None = None) -> Rule:
    """Return the rule of least risk, or that of the user's own cuts.

    With per-case losses, the rows or the saved rule say which action is a class's.
    """
    rule = unlimited_rule(scenario).adjusted(fixed_cuts_of(scenario))
    if not (losses := rule.policy.losses).per_case:
        return rule
    losses = losses if data is None else averaged_over(losses, data.dataset)
    losses = replace(losses, own_actions=() if saved is None else saved.own_actions)
    return replace(rule, policy=Policy(losses, rule.policy.adjustment))
