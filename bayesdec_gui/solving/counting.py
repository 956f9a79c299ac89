"""Counts how a rule does on a list of cases under the prices that a search tries, with all else worked out once.

The cases are parted into cells, each of which holds those that are in the same group of every column, and so pay the
same prices. A step of a search often changes the prices of only a few cells.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from bayesdec_gui.evaluation.population import Population
from bayesdec_gui.evaluation.row_queues import row_queues
from bayesdec_gui.rules.adjustment import NamedGroup, Prices
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.in_groups import PricesInGroups
from bayesdec_gui.rules.policy import first_least
from bayesdec_gui.rules.queues import Claims
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving.open_cases import OpenCases, PricedCases
from bayesdec_gui.util.arrays import Floats, Ints

Counted = tuple[float, dict[NamedGroup | None, Floats]]
"""The risk, and the joint probability of each class and action in each group. None stands for every case."""


def counter_of(rule: Rule, population: Population, groups: Sequence[NamedGroup] = ()) -> "Counter":
    """Return a counter of these cases that also counts each of some groups, and keeps to the rule's counts."""
    return (_QueueCounter if rule.policy.counts else _PlainCounter)(rule, population, groups)


def _cells(population: Population, groups: Sequence[NamedGroup]) -> Ints:
    """Return a number for each case, from 0 up, which it shares with those that are in the very same groups."""
    cells = np.zeros(population.shares.shape[1], np.intp)
    for key in dict.fromkeys(each.key for each in groups):
        codes, own = np.unique(population.extras[key], return_inverse=True)
        cells = np.unique(cells * len(codes) + own, return_inverse=True)[1]
    return cells


class Counter(ABC):
    """Serves as the base of the counters. It sets aside the cases that no price can move."""

    def __init__(self, rule: Rule, population: Population, groups: Sequence[NamedGroup]) -> None:
        policy, columns, masses = rule.policy, population.extras, population.joint(rule.model.priors)
        belief = bayes_update(rule.model.log_priors[:, None], population.log_likelihoods)
        posteriors, cells = belief.posteriors, _cells(population, groups)
        cases = PricedCases(posteriors, policy.risks(posteriors, columns), masses, policy.risks(masses, columns))
        is_possible, is_rejected = belief.log_evidence > -np.inf, policy.lacks_confidence(posteriors)
        size = int(cells.max(initial=0)) + 1
        self._unmoved = np.zeros((size, len(masses), len(policy.actions)))
        rejected = np.flatnonzero(is_possible & is_rejected)
        self._unmoved[..., -1] = np.transpose([np.bincount(cells[rejected], each[rejected], size) for each in masses])
        order = np.flatnonzero(is_possible & ~is_rejected)
        order = order[np.argsort(cells[order], kind="stable")]
        self._order, self._ends = order, np.searchsorted(cells[order], np.arange(size + 1))
        is_whole = size == 1 and len(order) == len(cells)
        self._cells = [cases] if is_whole else [cases.take(order[a:b]) for a, b in pairwise(self._ends)]
        self._cells_of = {each: np.unique(cells[each.holds(columns)]) for each in groups}
        self._members = np.array([np.isin(np.arange(size), each) for each in self._cells_of.values()], float)
        self._for_new_groups: dict[bytes, Counted] = {}

    @abstractmethod
    def _count_cells(self, tables: Floats) -> Sequence[tuple[float, Floats]]:
        """Return each cell's risk and confusion, given its table of prices."""

    def count(self, prices: Prices) -> Counted:
        """Count the cases under some prices. The risk leaves out a term that no price can change."""
        tables = np.repeat(prices.table[None], len(self._cells), axis=0)
        for group, own in prices.own if isinstance(prices, PricesInGroups) else ():
            tables[self._cells_of[group]] += own.table
        risks, moved = zip(*self._count_cells(tables), strict=True)
        confusions = self._unmoved.copy()
        confusions[..., : moved[0].shape[1]] += moved
        by_group = np.einsum("gc,cka->gka", self._members, confusions) if self._cells_of else ()
        return sum(risks), {None: confusions.sum(axis=0), **dict(zip(self._cells_of, by_group, strict=True))}

    def without_groups(self, prices: Prices) -> Counted:
        """Count every case at the prices for a new group, which most steps of a search leave alone."""
        if (key := prices.table.tobytes()) not in self._for_new_groups:
            self._for_new_groups[key] = self.count(Prices(prices.by_limit, prices.table))
        return self._for_new_groups[key]


class _PlainCounter(Counter):
    """Counts a rule that decides each case by itself."""

    def __init__(self, rule: Rule, population: Population, groups: Sequence[NamedGroup]) -> None:
        super().__init__(rule, population, groups)
        self._open = list(map(OpenCases, self._cells))
        self._counted: dict[tuple[int, bytes], tuple[float, Floats]] = {}

    def _count_cells(self, tables: Floats) -> list[tuple[float, Floats]]:
        keys = [(cell, table.tobytes()) for cell, table in enumerate(tables)]
        for key, cases, table in zip(keys, self._open, tables, strict=True):
            if key not in self._counted:
                self._counted[key] = cases.count(table)
        return [self._counted[key] for key in keys]


class _QueueCounter(Counter):
    """Counts a rule that has counts, under which one cell's prices can take places from the cases of another."""

    def __init__(self, rule: Rule, population: Population, groups: Sequence[NamedGroup]) -> None:
        super().__init__(rule, population, groups)
        queues, order = row_queues(rule, rule.policy.counts, population), self._order
        self._queues = replace(
            queues,
            groups=tuple(each[order] for each in queues.groups),
            ties=[each[order] for each in queues.ties],
            sizes=queues.sizes[order],
        )
        self._has_weights = population.rows is not None and population.rows.weights is not None

    def _count_cells(self, tables: Floats) -> list[tuple[float, Floats]]:
        risks = np.hstack([cases.risks_at(table) for cases, table in zip(self._cells, tables, strict=True)])
        places = self._queues.places(Claims.of(self._queues.counts, risks, first_least(risks)))
        actions = np.arange(len(risks))[:, None]
        if self._has_weights:  # a row can find room for only some of its cases
            shares = (places.actions == actions) * places.shares + (places.otherwise == actions) * (1 - places.shares)
        else:
            shares = (places.of_whole_rows == actions).astype(float)
        return [cases.totals(shares[:, a:b]) for cases, (a, b) in zip(self._cells, pairwise(self._ends), strict=True)]
