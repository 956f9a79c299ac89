"""Turns a limit that holds in each group into a constraint for each, and counts how a rule does against those.

The limit's own constraint stays. It is on the rule for a group that was never seen, as applied to all of the rows.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayesdec_gui.evaluation.cases import Cases, DataCases
from bayesdec_gui.evaluation.evaluate import Accuracy, evaluate, outcomes_of
from bayesdec_gui.evaluation.groups import groups_among, in_group
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.saved_rule import SavedConfidence, SavedGroupLimit
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving.confidence import rows_and_masses
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import Progress, ignore_progress

MOST_GROUPS = 60
"""A limit on a rate is solved for at most so many groups."""


def why_too_many(constraints: Sequence[Constraint], data: AlignedData) -> str:
    """Return a clause that names a column with too many groups to give each a rule of its own, or ""."""
    for limit in (each.limit for each in constraints if each.is_for_new_groups):
        assert limit.in_each is not None
        if (count := len(data.dataset.group_names[limit.in_each])) > MOST_GROUPS:
            cure = "limit a count in each, such as 50, or " * (limit.on == "action")
            return (
                f"“{limit.in_each}” has {count:,} groups, and a rate can be limited in at most {MOST_GROUPS}; "
                f"{cure}choose a column with fewer"
            )
    return ""


def in_each_group(constraints: Sequence[Constraint], data: AlignedData, priors: Floats) -> tuple[Constraint, ...]:
    """Return a constraint for every group of each limit that has groups."""
    rows, found = data.dataset, []
    for position, each in enumerate(constraints):
        if not each.is_for_new_groups or each.limit.in_each is None or each.limit.rate == 1:  # 1 lifts a limit
            continue
        for group in groups_among(rows.extras, each.limit.in_each, rows.group_names):
            own, masses = rows_and_masses(group, rows, priors)
            is_among = each.among.any(axis=1)
            share, cases = float(masses @ is_among), float(own.counts @ is_among)
            found.append(
                replace(each, group=group, position=position, population_share=share or 1.0, cases=cases * (share > 0))
            )
    return tuple(found)


class Performances(NamedTuple):
    """Holds how a rule does against some constraints. Only the rates count, so rows are charged the typical losses."""

    overall: Performance
    by_constraint: list[Performance]
    """The same on the cases that each constraint is on."""


def performances(
    rule: Rule,
    cases: Cases,
    constraints: Sequence[Constraint],
    progress: Progress = ignore_progress,
    accuracy: Accuracy = "full",
) -> Performances:
    """Return how a rule does on all of some cases, and on those that each constraint is on."""
    groups = {each.group for each in constraints if each.group}
    if not isinstance(cases, DataCases) or not (groups or rule.policy.losses.per_case):
        overall = evaluate(rule, cases, None, accuracy, progress)
        return Performances(overall, [overall] * len(constraints))
    outcomes, priors = outcomes_of(rule, cases, progress), np.array(rule.model.priors)
    outcomes = replace(outcomes, losses=replace(outcomes.losses, per_case=()))
    overall = for_new_groups = outcomes.performance(priors, cases.basis)
    if rule.policy.named_groups and any(each.is_for_new_groups for each in constraints):
        for_new_groups = performances(rule.in_groups({}), cases, (), progress).overall
    by_group = {group: in_group(outcomes, group, priors, cases.basis)[1] for group in groups}
    own = [
        by_group[each.group] if each.group else for_new_groups if each.is_for_new_groups else overall
        for each in constraints
    ]
    return Performances(overall, own)


def standings(rule: Rule, cases: DataCases, constraints: Sequence[Constraint]) -> tuple[SavedGroupLimit, ...]:
    """Return how a rule stands against the solved constraints of some groups."""
    return tuple(
        SavedGroupLimit(
            each.position,
            each.group.name,
            round(each.cases, 6),
            float(each.allowed),
            each.rate(own.confusion) if each.counts_any(own.confusion) else None,
            SavedConfidence(each.confidence, each.shortfall),
            each.stands_alone,
        )
        for each, own in zip(constraints, performances(rule, cases, constraints).by_constraint, strict=True)
        if each.group is not None
    )
