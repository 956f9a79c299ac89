"""Gathers how the rule stands in each group of a limit that holds in each."""

import numpy as np
from msgspec import UNSET, UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.evaluation.cases import DataCases
from bayesdec_gui.model.rule_options import group_columns
from bayesdec_gui.model.saved_rule import SavedGroupLimit, Shortfall
from bayesdec_gui.solving import groups
from bayesdec_gui.solving.solution import LimitSolution
from bayesdec_gui.util.records import Record, if_any


class GroupFigures(Record, frozen=True, kw_only=True):
    """Holds what is published of one limit in one of its groups."""

    cases: float
    """How many of the group's cases are in the classes that the rate is counted among."""
    reached: float | None
    met: bool
    allowed: float | UnsetType
    confidence: float | UnsetType
    confidence_lowered_by: Shortfall | UnsetType
    stands_alone: bool | UnsetType
    """True if the confidence is the group's own, and not one with which it holds together with the others."""


def _on_other_rows(analysis: Analysis, solution: LimitSolution, rows: DataCases) -> tuple[SavedGroupLimit, ...]:
    """Count the groups of rows that the limits were not solved on, or none if they lack a column."""
    if not set(group_columns(analysis.scenario.limits)) <= set(rows.data.dataset.group_names):
        return ()
    constraints = groups.in_each_group(solution.constraints, rows.data, np.array(analysis.scenario.priors))
    return groups.standings(analysis.rule, rows, constraints)


def group_figures(
    analysis: Analysis, solution: LimitSolution, other_rows: DataCases | None
) -> dict[int, dict[str, GroupFigures]]:
    """Return the figures of each group by the position of its limit: as solved, or else on some other rows."""
    standings, is_solved = solution.groups, other_rows is None and solution.obstacle is None
    if other_rows is not None and any(each.in_each for each in analysis.scenario.limits) and solution.obstacle is None:
        standings = analysis.rule_cache.computed("groups", lambda: _on_other_rows(analysis, solution, other_rows))
    found: dict[int, dict[str, GroupFigures]] = {}
    for each in standings:
        limit = solution.constraints[each.limit].limit
        has_confidence = is_solved and limit.stated_confidence != "none"
        found.setdefault(each.limit, {})[each.name] = GroupFigures(
            cases=each.cases,
            reached=each.reached,
            met=(each.reached or 0.0) <= limit.rate * (1 + 1e-9),
            allowed=each.allowed if has_confidence else UNSET,
            confidence=each.confidence.level if has_confidence else UNSET,
            confidence_lowered_by=if_any(each.confidence.shortfall) if has_confidence else UNSET,
            stands_alone=(has_confidence and each.stands_alone) or UNSET,
        )
    return found
