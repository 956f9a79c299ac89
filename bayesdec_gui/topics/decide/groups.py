"""Gathers the thresholds of each group, for a rule whose limits hold in each."""

from typing import NamedTuple

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.rules.rule_1d import Rule1D


class GroupLine(NamedTuple):
    """Holds the rule along the model's one number in one group."""

    name: str | None
    """None stands for any group that was never seen."""
    line: Rule1D


def group_lines(analysis: Analysis) -> dict[str, list[GroupLine]]:
    """Return the rule in each group of each column, if it lies along one number. Other columns stay as chosen."""
    rule = analysis.rule

    def lines_of(column: str, names: tuple[str, ...]) -> list[GroupLine]:
        others = {key: name for key, name in rule.shown_groups.items() if key != column}
        lines = ((name, rule.in_groups(others | ({column: name} if name else {})).line) for name in (*names, None))
        return [GroupLine(name, line) for name, line in lines if line is not None]

    if rule.line is None:
        return {}
    return analysis.rule_cache.computed(
        "group lines", lambda: {each.name: lines_of(each.name, each.outcomes) for each in rule.group_variables}
    )
