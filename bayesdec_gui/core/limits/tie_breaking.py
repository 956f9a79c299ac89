"""Uses the room that prices leave in a limit, where an isotonic calibration gives many scores the same posteriors.

A price moves all the cases of one step at once. They can still be parted by their scores, so as many of them are moved
as the limits allow, in the order of their scores. Cases with equal scores stay together.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from bayesdec_gui.core.decision.adjustment import Prices, TieBreak
from bayesdec_gui.core.decision.bayes import bayes_update
from bayesdec_gui.core.decision.rule import DecisionRule
from bayesdec_gui.core.evaluation.cases import DataCases
from bayesdec_gui.core.fitting.calibration import cuts_in_gaps
from bayesdec_gui.core.limits.constraints import Constraint
from bayesdec_gui.core.limits.price_search import PRECISION_ON_DATA
from bayesdec_gui.core.model.likelihoods.scores import Isotonic
from bayesdec_gui.core.util.progress import Progress


def with_ties_broken(
    rule: DecisionRule,
    cases: DataCases,
    prices: Prices,
    constraints: Sequence[Constraint],
    is_safe: Callable[[Prices], bool],
    progress: Progress,
) -> Prices:
    """Return the prices with a tie-break for each limit that has room for some of the cases that tie at its price.

    `is_safe` says whether some prices still meet the limits that are counted on other cases than these.
    """
    scores, losses = rule.model.only_scores, rule.policy.losses
    if scores is None or not isinstance(scores.calibration, Isotonic) or len(scores.names) > 1 or not losses.per_case:
        return prices
    if (name := scores.names[0]) in losses.column_names:
        return prices
    population, score = cases.population(rule, progress), cases.data.columns[name]
    belief, columns = (
        bayes_update(rule.model.log_priors[:, None], population.log_likelihoods),
        {**population.extras, name: score},
    )
    joint = np.array(rule.model.priors)[:, None] * population.shares
    # How much each action favours the class that high scores speak for.
    leaning = scores.sign * (losses.average[1 - scores.positive] - losses.average[scores.positive])
    for price, constraint in zip(prices.by_limit, constraints, strict=True):
        progress(0.0)
        change = -4 * PRECISION_ON_DATA * price * constraint.price_table
        lowered = replace(prices, table=prices.table + change)
        before, after = (rule.adjusted(each).policy.choose(belief, columns) for each in (prices, lowered))
        if not len(tied := np.flatnonzero(before != after)) or not is_safe(lowered):
            continue
        is_above = bool((leaning[after[tied]] - leaning[before[tied]]).sum() > 0)
        tied = tied[np.argsort(-score[tied] if is_above else score[tied], kind="stable")]
        confusion, own = rule.policy.tally(before, joint), {each: x[tied] for each, x in columns.items()}
        added_risk = (joint[:, tied] * (losses.of_cases(after[tied], own) - losses.of_cases(before[tied], own))).sum(
            axis=0
        )
        may_stop = np.append(np.diff(score[tied]) != 0, False)  # moving them all is what a lower price would do
        for each in constraints:
            excess = (joint[:, tied] * (each.coefficients[:, after[tied]] - each.coefficients[:, before[tied]])).sum(
                axis=0
            )
            may_stop &= (each.coefficients * confusion).sum() + np.cumsum(excess) <= 0
        totals = np.where(may_stop, np.cumsum(added_risk), np.inf)
        if totals[last := int(totals.argmin())] < 0:
            sides = np.sort(score[tied[last : last + 2]])
            tie_break = TieBreak(name, cuts_in_gaps(sides[:1], sides[1:])[0], is_above, change)
            prices = replace(prices, tie_breaks=(*prices.tie_breaks, tie_break))
    return prices
