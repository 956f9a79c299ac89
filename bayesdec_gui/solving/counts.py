"""Turns the limits that are counts into a step of the rule, and says why if they cannot be one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdec_gui.evaluation.cases import Cases, DataCases
from bayesdec_gui.evaluation.row_queues import row_claims, row_queues
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.model.saved_rule import Count
from bayesdec_gui.rules.adjustment import Adjustment, Prices
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.group_codes import group_key
from bayesdec_gui.util.progress import Progress


def counts_of(limits: Sequence[Limit], rule: Rule, share_of_cases: float = 1.0) -> tuple[Count, ...]:
    """Return the counts among some limits. A share of each group's cases gets the same share of its places."""
    return tuple(
        Count(rule.policy.actions.index(each.of or ""), each.count * float(share_of_cases), each.in_each)
        for each in limits
        if each.count is not None
    )


def with_counts(prices: Adjustment | None, counts: tuple[Count, ...], rule: Rule, limits: int = 0) -> Prices:
    """Return the prices of the other limits, which may be none, with the counts that follow them."""
    prices = prices or Prices(np.zeros(limits), np.zeros(rule.policy.losses.matrix.shape))
    assert isinstance(prices, Prices)
    return replace(prices, counts=counts)


def measured(rule: Rule, cases: Cases | None, progress: Progress) -> tuple[Count, ...]:
    """Return a rule's counts with how its rows filled them, or as they are if it has no rows."""
    if not isinstance(cases, DataCases):
        return rule.policy.counts
    population = cases.row_population(rule, progress)
    claims = row_claims(rule, population, {**cases.data.columns, **population.extras})
    return row_queues(rule, rule.policy.counts, population).as_measured(claims)


def why_no_counts(limits: Sequence[Limit], rule: Rule, cases: Cases | None) -> str:
    """Return a clause that says why the counts among these limits cannot be kept, or "" if they can."""
    policy, names = rule.policy, [each.of for each in limits if each.count is not None]
    by_risk = policy.actions[: policy.typical_losses.shape[1]]
    for name in names:
        if names.count(name) > 1:
            return f"“{name}” has two counts, and an action can have one; remove the other"
        if name not in by_risk:
            return f"a count goes by risks, and the confidence rule gives “{name}” none; reject at a cost instead"
    if len(names) == len(by_risk):
        return "every action has a count, which leaves none for the other cases; remove one"
    if isinstance(cases, DataCases):
        return next(filter(None, (_why_no_groups(each, cases) for each in limits)), "")
    if any(each.count is None and each.rate < 1 for each in limits):
        return "beside a count, a rate depends on how many cases come, which only data can say; fit to data"
    return ""


def _why_no_groups(limit: Limit, cases: DataCases) -> str:
    """Refuse a column such as an identifier or a time in seconds, which would leave the count without any effect."""
    if limit.count is None or limit.in_each is None:
        return ""
    rows = cases.data.dataset
    groups = np.unique(rows.extras[group_key(limit.in_each)], return_inverse=True)[1]
    sizes = np.bincount(groups, rows.weights)
    if len(sizes) <= sizes.sum() / 2 or sizes.max() > limit.count:
        return ""
    return (
        f"most rows have a “{limit.in_each}” of their own, so {limit.count:,} in each would limit nothing; "
        "name a column that cases share, such as a date"
    )
