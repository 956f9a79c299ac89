"""Solves limits in a fold as strictly as they were solved on all of the rows, so that its rule can stand for theirs.

A fold that found its own margin would have fewer cases to show it with, and so make a stricter rule than the one that
is to be judged. Even the same rate would, since 1 in 41 allows none in 37.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesdec_gui.evaluation.cases import DataCases, HeldOutCases
from bayesdec_gui.evaluation.folds import FOLDS, Fold
from bayesdec_gui.evaluation.population import Population, of_rows
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.rules.adjustment import Adjustment, Prices
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving import blind_spots, groups
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.solving.counts import counts_of
from bayesdec_gui.solving.fixed_rates import FixedRateSearch
from bayesdec_gui.solving.solution import LimitSolution
from bayesdec_gui.util.arrays import Bools, Ints
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Cache
from bayesdec_gui.util.progress import Progress, staying_at

_SAME = 1e-9
_MARGINS_GIVEN_UP = (0.0, 0.25, 0.5)  # in turn, by a fold in which the limits clash, before it gives up the whole


def rate_in_fold(allowed: float, cases: int, in_fold: int, lot: float) -> float:
    """Return the rate that is as strict on a fold's cases as the `allowed` one is on all, where they weigh the same.

    A cut that lets k of n cases pass lets (k + 1) / (n + 1) of new ones pass, on average. The count that does so in
    the fold is seldom whole. The folds' lots are spread from 0 to 1, so that the right share of them round it up.
    """
    if allowed in (0, 1) or not in_fold:
        return allowed
    count = (math.floor(allowed * cases * (1 + _SAME)) + 1) * (in_fold + 1) / (cases + 1) - 1
    return min(max(count + lot, 0.0) / in_fold, 1.0)


@dataclass(frozen=True, eq=False, kw_only=True)
class _OtherFolds(HeldOutCases):
    """Stands for a fold's training rows, each with the likelihoods of the fit that left its own fold out.

    Those fits are there already, and have as many rows as this fold's, which fits within the fold would not.
    """

    held_out: Population
    is_training: Bools

    def row_population(self, rule: Rule, progress: Progress) -> Population:
        def gather() -> Population:
            assert self.held_out.rows is not None
            # A fold that estimates missing labels again has other copies of those rows.
            is_same = self.held_out.rows.label_shares is None
            rows = self.data.dataset if is_same else self.held_out.rows.take(self.is_training)
            return of_rows(self.held_out.log_likelihoods.compress(self.is_training, axis=1), rows)

        return self.cache.computed("the other folds", gather)


@dataclass(frozen=True, eq=False)
class FoldSearch:
    """Finds how each fold's rule must change to meet some limits."""

    rule: Rule
    """The rule of all the rows, without limits."""
    limits: Sequence[Limit]
    solution: LimitSolution
    """The solution on all the rows."""
    held_out: Population
    is_refitted: bool

    def adjustment(
        self, number: int, fold: Fold, rule: Rule, data: AlignedData, share_of_cases: float
    ) -> Adjustment | None:
        """Return the change to a fold's `rule`, apart from counts. Raises ScenarioError if none meets the limits.

        `data` holds the fold's training rows, which have `share_of_cases` of each group.
        """
        if all(each.rate == 1 for each in self.limits):
            return None
        start, cases = self.solution.adjustment, DataCases(Cache(), data)
        counts = counts_of(self.limits, rule, share_of_cases)
        rates = FixedRateSearch(rule, cases, counts, prefers_prices=isinstance(start, Prices))
        unseen = cases
        if self.is_refitted and rates.score_line is None:  # a calibration keeps the scores' order
            unseen = _OtherFolds(Cache(), data, held_out=self.held_out, is_training=~fold.is_held_out)
        lot = (number + 0.5) / FOLDS
        wanted = [self._as_strict(each, ~fold.is_held_out, lot) for each in self._constraints(rule, data)]
        for constraints, is_last in _ever_looser(wanted):
            found = rates.search(constraints, unseen, fold.progress, None if is_last else start)
            if blind_spots.can_be_dodged(constraints, rule):
                found = rates.checked(found, staying_at(fold.progress, 1))
            if found.obstacle is None:
                return found.adjustment
        raise ScenarioError("the limits cannot all be met")

    def _constraints(self, rule: Rule, data: AlignedData) -> list[Constraint]:
        """Return the constraints of the limits and then of their groups, with the margins of the solution."""
        shared = [Constraint.of(each if each.count is None else each.lifted, rule) for each in self.limits]
        pairs = zip(shared, self.solution.constraints, strict=True)
        found = [replace(each, allowed=solved.allowed, confidence=solved.confidence) for each, solved in pairs]
        standings = {(each.limit, each.name): each for each in self.solution.groups}
        for each in groups.in_each_group(shared, data, np.array(rule.model.priors)):
            assert each.group is not None
            if (own := standings.get((each.position, each.group.name))) is not None:
                each = replace(
                    each, allowed=own.allowed, confidence=own.confidence.level, stands_alone=own.stands_alone
                )
            found.append(each)
        return found

    @cached_property
    def _actions(self) -> Ints:
        """About the action that each row gets under the solution, for a rate among the cases that the rule picks."""
        rows = self.held_out.rows
        assert rows is not None
        belief = bayes_update(self.rule.model.log_priors[:, None], self.held_out.log_likelihoods)
        return self.rule.adjusted(self.solution.adjustment).policy.choose(belief, {**rows.columns, **rows.extras})

    def _as_strict(self, constraint: Constraint, is_training: Bools, lot: float) -> Constraint:
        """Return a constraint with its rate for a fold. It stays if the cases weigh unequally, and so have no count."""
        rows = self.held_out.rows
        assert rows is not None
        if constraint.limit.is_among_chosen:
            is_among = constraint.among[rows.labels, self._actions] & (self._actions >= 0)
        else:
            is_among = np.isin(rows.labels, np.flatnonzero(constraint.among.any(axis=1)))
        if constraint.group is not None:
            is_among &= constraint.group.holds(rows.extras)
        masses = np.einsum("k,kn->n", self.rule.model.priors, self.held_out.shares)[is_among]
        if not len(masses) or np.ptp(masses) > _SAME * masses.max():
            return constraint
        rate = rate_in_fold(constraint.allowed, len(masses), int(np.sum(is_among & is_training)), lot)
        limit = constraint.limit
        return replace(constraint, allowed=rate, limit=limit.changed(stated_rate=max(rate, limit.rate)))


def _ever_looser(constraints: Sequence[Constraint]) -> Iterator[tuple[tuple[Constraint, ...], bool]]:
    """Yield the constraints with less and less of their margins, each time with whether that is the last."""
    has_margins = any(each.confidence for each in constraints)
    for share in _MARGINS_GIVEN_UP[: None if has_margins else 1]:
        yield tuple(replace(c, allowed=c.allowed + share * (c.limit.rate - c.allowed)) for c in constraints), False
    yield tuple(replace(each, allowed=each.limit.rate, confidence=0.0) for each in constraints), True
