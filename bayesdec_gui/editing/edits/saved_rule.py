"""Carries a scenario's solved rule through the edits that do not change it, and parts it from its data."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bayesdec_gui.model.data_spec import DataSpec
from bayesdec_gui.model.rule_digest import current_rule, signed
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.losses import Losses


def keeping_rule(before: Scenario, renamed: Scenario) -> Scenario:
    """Return a scenario in which only names have changed, with the solved rule that it had before."""
    if current_rule(before) is None or renamed.rule is None:
        return renamed
    # An action's name can make it some class's own action, and so change what a limit counts.
    if Losses.of(before).action_for_class != Losses.of(renamed).action_for_class:
        return renamed
    return replace(renamed, rule=signed(renamed, renamed.rule))


def table_changes(scenario: Scenario, change: Callable[[DataSpec], DataSpec]) -> dict[str, Any]:
    """Return the fields that describe the training table, which are `data` and `rule`, after a change to it."""
    saved = scenario.rule
    if saved is not None and saved.table is not None:
        saved = saved.changed(table=change(saved.table))
    return {"data": scenario.data and change(scenario.data), "rule": saved}
