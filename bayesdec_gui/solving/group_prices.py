"""Extends the search for prices to limits that hold in each group, where every group has a price of its own."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bayesdec_gui.rules.adjustment import NamedGroup, Prices
from bayesdec_gui.rules.in_groups import OwnPrices, PricesInGroups
from bayesdec_gui.solving.price_search import PriceSearch
from bayesdec_gui.util.arrays import Floats, Ints

_PRECISION = 2e-3  # of a price. Few of one group's rows lie that near to a boundary.
_PATIENCE, _LEAST_PROGRESS = 4, 0.9  # limits clash if so many sweeps leave more than this share of their excess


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

    def starting_from(self, earlier: Prices | None) -> Prices | None:
        """Return the best prices that are found from earlier ones. A group that had none starts from those for all."""
        by_limit = np.zeros(self._limit_count) if earlier is None else earlier.by_limit
        own = dict(earlier.own) if isinstance(earlier, PricesInGroups) else {}
        by_group = [
            (by_limit + own[each.group].by_limit if each.group in own else by_limit)[each.position]
            for each in self._constraints[self._limit_count :]
        ]
        return self._one_at_a_time(self._in_search_units(np.append(by_limit, by_group)), _PRECISION)
