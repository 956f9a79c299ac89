"""Extends the search for prices to limits that hold in each group, where every group has a price of its own."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from bayesdec_gui.evaluation.population import Population
from bayesdec_gui.rules.adjustment import NamedGroup, Prices
from bayesdec_gui.rules.in_groups import OwnPrices, PricesInGroups
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving.price_search import CaseCounter, PriceSearch
from bayesdec_gui.util.arrays import Floats, Ints

_PRECISION = 2e-3  # of a price. Few of one group's rows lie that near to a boundary.
_PATIENCE, _LEAST_PROGRESS = 4, 0.9  # limits clash if so many sweeps leave more than this share of their excess


class GroupCounter:
    """Counts as a `CaseCounter` does, but again only the rows whose prices have changed.

    A cell holds the rows that are in the same group of every column. Most steps of a search change one group's price.
    """

    def __init__(self, rule: Rule, population: Population, groups: Sequence[NamedGroup]) -> None:
        assert population.rows is not None
        columns, self._cells = population.extras, list[tuple[set[NamedGroup], CaseCounter]]()
        codes = np.nan_to_num([columns[key] for key in {each.key for each in groups}], nan=-1)
        cell_of = np.unique(codes, axis=1, return_inverse=True)[1].ravel()
        is_ruled_out = np.isin(np.arange(len(cell_of)), population.ruled_out)
        for rows in (np.flatnonzero(cell_of == cell) for cell in range(cell_of.max() + 1)):
            # Unlike indexing, `take` keeps each class's values together, which makes counting twice as fast.
            logs, shares = (each.take(rows, axis=1) for each in (population.log_likelihoods, population.shares))
            counter = CaseCounter(
                rule, Population(logs, shares, population.rows.take(rows), np.flatnonzero(is_ruled_out[rows]))
            )
            self._cells.append(({each for each in groups if columns[each.key][rows[0]] == each.code}, counter))
        self._counted: dict[tuple[int, bytes], tuple[float, Floats]] = {}

    def count(
        self, prices: Prices, groups: Iterable[NamedGroup | None]
    ) -> tuple[float, dict[NamedGroup | None, Floats]]:
        """Return the risk, and the joint probability of each class and action in each group. None is every case."""
        added = dict(prices.own) if isinstance(prices, PricesInGroups) else {}
        risk, confusions = 0.0, dict[NamedGroup | None, Floats]()
        for cell, (own, counter) in enumerate(self._cells):
            table = sum((added[each].table for each in own if each in added), prices.table)
            if (key := (cell, table.tobytes())) not in self._counted:
                cell_risk, by_group = counter.count(Prices(prices.by_limit, table), [None])
                self._counted[key] = cell_risk, by_group[None]
            cell_risk, confusion = self._counted[key]
            risk += cell_risk
            for group in (None, *own):
                confusions[group] = confusions.get(group, 0.0) + confusion
        return risk, confusions

    def without_groups(self, prices: Prices) -> tuple[float, dict[NamedGroup | None, Floats]]:
        """Count every case at the prices for a new group."""
        return self.count(Prices(prices.by_limit, prices.table), [None])


class GroupPriceSearch(PriceSearch):
    """Searches for a price for each limit, and then for each group. The constraints must come in that order."""

    @cached_property
    def _limit_count(self) -> int:
        return sum(each.group is None for each in self._constraints)

    @cached_property
    def _blocks(self) -> list[Ints]:
        owners = np.array([-1 if each.group is None else each.position for each in self._constraints])
        limits = [j for j, each in enumerate(self._constraints[: self._limit_count]) if each.limit.rate < 1]
        return [np.array([j]) for j in limits] + [np.flatnonzero(owners == j) for j in np.unique(owners[owners >= 0])]

    def _has_stalled(self, shortfalls: Sequence[float]) -> bool:
        earlier, latest = shortfalls[:-_PATIENCE], shortfalls[-_PATIENCE:]
        return bool(earlier) and min(latest) >= _LEAST_PROGRESS * min(earlier) > 0

    def _as_prices(self, prices: Floats) -> PricesInGroups:
        count, by_constraint = self._limit_count, prices * self._risk_unit / self._rate_units
        shared = [self._table(j, by_constraint[j]) for j in range(count)]
        own: dict[NamedGroup, Prices] = {}
        for j, each in enumerate(self._constraints[count:], start=count):
            assert each.group is not None
            price, price_for_all = by_constraint[j], by_constraint[each.position]
            change, table = np.zeros(count), np.zeros_like(shared[0])
            if price > price_for_all or not each.leans_on_all_rows:
                change[each.position], table = price - price_for_all, self._table(j, price) - shared[each.position]
            if (earlier := own.get(each.group)) is not None:
                change, table = change + earlier.by_limit, table + earlier.table
            own[each.group] = Prices(change, table)
        return PricesInGroups(
            by_constraint[:count], np.sum(shared, axis=0), (), tuple(map(OwnPrices._make, own.items()))
        )

    def from_shared(self, shared: Prices | None) -> Prices | None:
        """Return the best prices that are found, starting every group from those that meet the limits on all rows."""
        by_limit = np.zeros(self._limit_count) if shared is None else shared.by_limit
        start = np.append(by_limit, [by_limit[each.position] for each in self._constraints[self._limit_count :]])
        return self._one_at_a_time(self._in_search_units(start), _PRECISION)
