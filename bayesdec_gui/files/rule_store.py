"""Gives a scenario's fixed rule: the one that it holds, or else one that is solved now, on its own unchanged rows."""

from dataclasses import replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.check_setup import Checks
from bayesdec_gui.analysis.fixing import described_rule, fixed_rule, with_fixed_rule
from bayesdec_gui.files.data import analysis_with_data, deferred_rows
from bayesdec_gui.model.data_spec import DataSpec
from bayesdec_gui.model.rule_digest import current_rule, signed
from bayesdec_gui.model.saved_rule import SavedRule
from bayesdec_gui.model.scenario import Scenario, holding_rows
from bayesdec_gui.rules.rule import Rule, restored_rule
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Unavailable
from bayesdec_gui.util.progress import Progress, part_of, report_progress

LOST_RULE = "The limits have no solution since the last edit, so the saved file will decide no cases."


def has_lost_its_rule(scenario: Scenario) -> bool:
    """Return whether a scenario from `solved` once had a solution of its limits, and now has none."""
    return scenario.rule is not None and scenario.rule.solved_on is not None and current_rule(scenario) is None


def _is_whole(scenario: Scenario) -> bool:
    """Return whether the scenario holds its solved rule, to which its rows could add nothing."""
    saved = current_rule(scenario)
    return saved is not None and (scenario.data is None or saved.training is not None)


def solved(scenario: Scenario, progress: Progress = report_progress) -> Scenario:
    """Return the scenario with its solved rule. If its limits cannot be met, it keeps whatever rule it had."""
    if _is_whole(scenario):
        return scenario
    return with_fixed_rule(analysis_with_data(scenario, part_of(progress, 0, 0.8)), part_of(progress, 0.8, 1))


def rule_of(scenario: Scenario, progress: Progress = report_progress, with_figures: bool = True) -> Rule:
    """Return the rule for new cases. A scenario that holds its solved rule gives that, and no file is read.

    Raises ScenarioError if the limits cannot all be met, or must be solved on rows that have changed or gone.
    """
    if scenario.rule is not None and _is_whole(scenario):
        return restored_rule(scenario, scenario.rule)
    return fixed_rule(analysis_with_data(scenario, part_of(progress, 0, 0.8)), part_of(progress, 0.8, 1), with_figures)


def analysis_of_rule(scenario: Scenario, checks: Checks) -> Analysis:
    """Return an analysis that holds the scenario's fixed rule against other cases, and has no rows of its own.

    Raises ScenarioError if there is no such rule.
    """
    if not _is_whole(scenario):
        scenario = replace(scenario, rule=rule_of(scenario).saved)
    return Analysis(scenario, Unavailable("they are not needed here"), checks=checks)


def rule_to_decide_by(scenario: Scenario, progress: Progress = report_progress) -> Rule:
    """Return what `rule_of` does, but spare a new rule the passes over its rows for its figures."""
    if scenario.limits or _is_whole(scenario):
        return rule_of(scenario, progress, with_figures=False)
    if (saved := scenario.rule) is None or saved.training is None:
        saved = SavedRule() if scenario.data is None else described_rule(analysis_with_data(scenario, progress))
    return restored_rule(scenario, signed(scenario, saved.unsolved()))


def detached(scenario: Scenario, progress: Progress = report_progress) -> Scenario:
    """Return the scenario without its data, and with the very rule that it has now."""
    scenario = solved(scenario, progress)
    if (saved := scenario.rule) is not None and saved.table is not None and scenario.data is not None:
        saved = saved.changed(table=saved.table.changed(remarks=scenario.data.remarks))  # for a refit to replace
    return replace(scenario, data=None, rule=saved)


def with_other_rows(scenario: Scenario, data_spec: DataSpec, progress: Progress) -> Scenario:
    """Return the scenario with this table as its data, and with its rule as it is.

    Raises ScenarioError if the file cannot be read so.
    """
    scenario = solved(scenario, part_of(progress, 0, 0.5))
    assert scenario.data is not None
    if data_spec.missing != scenario.data.missing:
        raise ScenarioError("what counts as missing is part of the rule; refit it to change that")
    moved = holding_rows(replace(scenario, data=data_spec), None)
    if isinstance(rows := deferred_rows(moved).get(part_of(progress, 0.5, 1)), Unavailable):
        raise ScenarioError(rows.reason)
    return holding_rows(moved, rows)
