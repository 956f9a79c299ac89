"""Says which limits overrule the action of least risk, and at what price. It needs the rule alone, and no rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.model.rate_names import rate_key
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.model.saved_rule import Count
from bayesdec_gui.rules.adjustment import Adjustment, Cuts, GroupPrices, ListedActions, NamedGroup, Prices
from bayesdec_gui.rules.in_groups import CutsInGroups, OwnPrices, PricesInGroups
from bayesdec_gui.rules.policy import TIE, Policy, first_least
from bayesdec_gui.util.arrays import Bools, Floats

NEGLIGIBLE_CHARGE = 1e-9
"""A charge below this share of a case's extra risk is only rounding."""
_ROUNDING = 1e-12  # of the largest price in a table


class Overruled(NamedTuple):
    """Holds how each of some cases' actions stands against the action of least risk."""

    best: NDArray[np.integer]
    """The position of the action of least risk, which is the case's own unless it is overruled."""
    extra_risk: Floats
    """The risk of the case's action over that of `best`. It is NaN for a case with no action."""
    by: Bools
    """Marks the limits that overrule `best`, as limits × cases."""
    charges: Floats
    """How much more each limit charges `best` than the case's action, as limits × cases. Without prices it has no rows.

    The charges of an overruled case add up to at least its extra risk.
    """


@dataclass(frozen=True, eq=False)
class Overruling:
    """Explains the choices of a policy that has been adjusted to meet some limits."""

    policy: Policy
    limits: tuple[Limit, ...]
    classes: tuple[str, ...]

    @cached_property
    def names(self) -> list[str]:
        """A short name for each limit. One that would repeat another has its number added."""
        names = list(map(rate_key, self.limits))
        return [name if names.count(name) == 1 else f"{name} #{j}" for j, name in enumerate(names, start=1)]

    @property
    def column_names(self) -> list[str]:
        """The names of the columns that explain a decided row."""
        return ["overruled_by", "extra_risk", *(f"charge({name})" for name in self.names if self.prices)]

    @cached_property
    def counted(self) -> list[Floats]:
        """For each limit, 1 in the cells that it counts and 0 in the rest, as classes × actions."""
        return [self.policy.losses.limited_cells(each, self.classes).astype(float) for each in self.limits]

    @cached_property
    def among(self) -> list[Floats]:
        """For each limit on a share of some actions' cases, 1 in those actions' cells. Other limits have only 0."""
        return [
            np.ones_like(cells) * cells.any(axis=0) * limit.is_among_chosen
            for limit, cells in zip(self.limits, self.counted, strict=True)
        ]

    @cached_property
    def usage(self) -> list[Floats]:
        """For each limit, how much of it one case uses up, as classes × actions."""
        return [
            counted - limit.rate * among if among.any() else counted
            for limit, counted, among in zip(self.limits, self.counted, self.among, strict=True)
        ]

    def _binding_in(self, adjustment: Adjustment | None) -> Bools:
        """Mark the limits that some cuts or listed actions are there to meet: all, unless it is known which."""
        known = np.isin(
            range(len(self.limits)), adjustment.binding if isinstance(adjustment, Cuts | ListedActions) else ()
        )
        return known if known.any() else ~known

    @property
    def binding(self) -> list[int]:
        """The positions of the limits that are named for a case whose action spares none in particular."""
        return [j for j, binds in enumerate(self._binding_in(self.policy.adjustment)) if binds]

    @cached_property
    def pressures(self) -> list[Prices]:
        """What stands in for the prices that cuts and listed actions lack: each limit's usage, wherever it binds."""
        adjustment = self.policy.adjustment
        shared, own = (
            self._binding_in(adjustment).astype(float),
            adjustment.own if isinstance(adjustment, CutsInGroups) else (),
        )
        changes = [(group, self._binding_in(cuts) - shared) for group, cuts in own]
        return [
            _in_groups(Prices(shared[j : j + 1], shared[j] * usage), [(group, x[j] * usage) for group, x in changes])
            for j, usage in enumerate(self.usage)
        ]

    @cached_property
    def prices(self) -> list[Prices]:
        """Each limit's own part of the prices, or nothing if the policy has none. The parts add up to the whole."""
        if not isinstance(prices := self.policy.adjustment, Prices):
            return []
        shared = self._parted(prices.table, prices.by_limit)
        for each in prices.counts:
            shared[self.position_of(each), :, each.action] = each.usual_gain
        tie_breaks = [(group, self._parted_by_shape(table, prices.by_limit)) for group, table in prices.by_group]
        own = prices.own if isinstance(prices, PricesInGroups) else ()
        changes = [(group, self._parted(each.table, each.by_limit)) for group, each in own]
        return [
            _in_groups(
                Prices(
                    prices.by_limit[j : j + 1],
                    shared[j],
                    tuple(GroupPrices(group, parts[j]) for group, parts in tie_breaks if parts[j].any()),
                ),
                [(group, parts[j]) for group, parts in changes],
            )
            for j in range(len(self.limits))
        ]

    def position_of(self, count: Count) -> int:
        """Return the position of a count's limit."""
        action = self.policy.actions[count.action]
        return next(j for j, each in enumerate(self.limits) if each.count is not None and each.of == action)

    def _parted(self, table: Floats, by_limit: Floats) -> Floats:
        """Part a table among the limits, given what each charges in the cells that it counts. The rest is rebates."""
        charges = by_limit[:, None, None] * np.array(self.counted)
        rebates = _multiples(np.array(self.among) * (by_limit != 0)[:, None, None], table - charges.sum(axis=0))
        return _without_rounding(charges + rebates, table)

    def _parted_by_shape(self, table: Floats, by_limit: Floats) -> Floats:
        """Part a table among the limits that have a price, by the cells that it has entries in."""
        return _without_rounding(_multiples(np.array(self.usage) * (by_limit > 0)[:, None, None], table), table)

    def of(
        self, chosen: NDArray[np.integer], posteriors: Floats, risks: Floats, columns: Columns, in_batch: bool = False
    ) -> Overruled:
        """Explain some cases' actions, given their posteriors (classes × cases) and risks (actions × cases).

        `columns` holds any values that say which group a case is in. Cases `in_batch` have competed for any places.
        """
        cases = np.arange(len(chosen))
        # A case with no action, or one that is rejected for want of confidence, has no risk to compare.
        is_weighed = (chosen >= 0) & (chosen < len(risks))
        own, best = np.where(is_weighed, chosen, 0), first_least(risks)
        least = risks[best, cases]
        extra = risks[own, cases] - least
        is_overruled = is_weighed & (extra > TIE * np.abs(least))
        best, nothing = np.where(is_overruled, best, own), np.where(chosen >= 0, 0.0, np.nan)

        def more_for_best(by_action: Floats | None) -> Floats:
            assert by_action is not None
            return np.where(is_overruled, by_action[best, cases] - by_action[own, cases], nothing)

        charges = np.array([more_for_best(each.added_risks(posteriors, columns)) for each in self.prices])
        if self.policy.counts and in_batch:
            # A count charges a case that found no place all that it would have gained by one.
            priced = self.policy.with_room.priced_risks(risks, posteriors, columns)
            for each in self.policy.counts:
                forgone = (priced[own, cases] - priced[each.action]).clip(0)
                charges[self.position_of(each)] = np.where(is_overruled, forgone, nothing)
        if self.prices:
            by = is_overruled & (charges > NEGLIGIBLE_CHARGE * extra)
        else:
            spared = [more_for_best(each.added_risks(posteriors, columns)) > 0 for each in self.pressures]
            by = np.array(spared, bool).reshape(len(self.limits), len(cases))
            # Cuts that ignore each case's own losses move some cases that spare no limit.
            by[self.binding] |= is_overruled & ~by.any(axis=0)
        extra = np.where(is_overruled, extra, nothing)
        return Overruled(np.where(is_overruled, best, chosen), extra, by, charges.reshape(len(self.prices), len(cases)))


def _in_groups(prices: Prices, changes: Sequence[tuple[NamedGroup, Floats]]) -> Prices:
    """Return one limit's prices with what each group adds to them, if any adds something."""
    if not any(table.any() for _, table in changes):
        return prices
    own = tuple(OwnPrices(group, Prices(np.zeros(1), table)) for group, table in changes)
    return PricesInGroups(prices.by_limit, prices.table, own=own)


def _multiples(shapes: Floats, table: Floats) -> Floats:
    """Return the multiple of each of some tables such that together they come nearest to `table`."""
    factors = np.linalg.lstsq(shapes.reshape(len(shapes), -1).T, table.ravel(), rcond=None)[0]
    return np.asarray(factors[:, None, None] * shapes)


def _without_rounding(parts: Floats, table: Floats) -> Floats:
    return np.where(np.abs(parts) > _ROUNDING * np.abs(table).max(), parts, 0.0)
