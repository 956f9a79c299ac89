"""Finds the margin that makes a limit hold on new cases, from the binomial distribution's tail.

For the rate of one class along a score this picks the order statistic of Tong, Feng and Li (2018).
"""

import bisect
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.evaluation.performance.result import needs_labels
from bayesdec_gui.model.rule_options import DEFAULT_CONFIDENCE
from bayesdec_gui.rules.adjustment import NamedGroup
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.solving.obstacles import TooFewCases
from bayesdec_gui.util.arrays import Floats

# A search can trade one kind of error for another until errors among decided cases pass by luck. In the simulations of
# benchmarks/confidence.py, the plain bound then breaks over twice as often as it should, and this makes up for that.
_SEARCH_PENALTY = 4


def _parts(constraint: Constraint, constraints: Sequence[Constraint]) -> int:
    """Return what a limit's chance of failure is divided by. Limits share it, so that they all hold together."""
    is_alone = constraint.stands_alone or constraint.is_for_new_groups
    sharing = 1 if is_alone else sum(each.shares_confidence for each in constraints)
    return sharing * _SEARCH_PENALTY if constraint.limit.on == "errors_among_decided" else sharing


def chance_of_failure(constraint: Constraint, constraints: Sequence[Constraint]) -> float:
    """Return the probability with which one of some limits may break."""
    return (1 - constraint.confidence) / _parts(constraint, constraints)


def highest(constraint: Constraint, cases: int, constraints: Sequence[Constraint]) -> float:
    """Return the most confidence that some cases can give a limit, by none of them counting, to three decimals."""
    failure = (1 - constraint.limit.rate) ** cases * _parts(constraint, constraints)
    return math.floor(1000 * (1 - failure) - 1e-6) / 1000


def on_its_own(constraint: Constraint, cases: int) -> Constraint:
    """Return a group's constraint with the confidence that its few cases can give it apart from the others."""
    alone = replace(constraint, stands_alone=True, shortfall="few cases")
    return replace(
        alone, confidence=min(max(highest(alone, cases, ()), 0.0), DEFAULT_CONFIDENCE, constraint.confidence)
    )


def cases_needed(rate: float, failure: float) -> float:
    """Return the fewest cases that can show a rate to be within a limit, which they do if none of them counts."""
    if rate in (0, 1):
        return 0 if rate else math.inf
    return math.ceil(math.log(failure) / math.log1p(-rate) - 1e-9)


def allowed_rate(cases: int, rate: float, failure: float) -> float | None:
    """Return the highest share of some cases that may be counted, or None if they are too few for any to do.

    Were the true rate at its limit, so low a share would be seen with a probability of at most `failure`.
    """
    if rate == 1:
        return 1.0

    def chance_of_at_most(count: int) -> float:
        return float(special.betainc(cases - count, count + 1, 1 - rate))

    count = bisect.bisect_right(range(cases), failure, key=chance_of_at_most) - 1
    return count / cases if count >= 0 else None


def with_margin(constraint: Constraint, cases: int, constraints: Sequence[Constraint]) -> Constraint | TooFewCases:
    """Return a constraint with its rate lowered by the margin for so many cases, if they are enough for any.

    A group with the default confidence always has enough, since it takes as much as it can have on its own.
    """
    rate, group = constraint.limit.rate, constraint.group
    allowed = allowed_rate(cases, rate, failure := chance_of_failure(constraint, constraints))
    if allowed is None and group is not None and constraint.limit.has_default:
        return replace(on_its_own(constraint, cases), allowed=0.0)
    if allowed is None:
        return TooFewCases(constraint.limit, cases, cases_needed(rate, failure), group and group.name)
    return replace(constraint, allowed=min(allowed, constraint.allowed))


def rows_and_masses(group: NamedGroup, rows: Dataset, priors: Floats) -> tuple[Dataset, Floats]:
    """Return one group's rows, and the share of all cases that is in that group and in each class."""
    own = rows.cache.computed(group, lambda: rows.take(group.holds(rows.extras)))
    return own, priors * own.counts / np.where(rows.counts > 0, rows.counts, 1)


def effective_cases(constraint: Constraint, rows: Dataset, priors: Floats) -> float:
    """Return how many independent cases the rate is counted among, in the classes that it concerns.

    If the priors weigh those classes otherwise than the data do, some cases weigh more than others. The result is then
    the number of cases that would each weigh as much as the heaviest, which errs on the safe side.
    """
    if constraint.group is not None:
        if not constraint.cases:
            return 0.0
        rows, priors = rows_and_masses(constraint.group, rows, priors)
    classes, counts = constraint.among.any(axis=1) & (priors > 0), rows.independent_sizes
    if rows.discount is not None and not (needs_labels(constraint.counted) or needs_labels(constraint.among)):
        counts = rows.counts * rows.discount.any_row
    return float(np.min(counts[classes] / priors[classes], initial=1e15) * constraint.population_share) * (1 + 1e-12)
