"""Says which limits overrule the action of least risk, and at what price. It needs the rule alone, and no rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.model.rate_names import short_rate_name
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.model.saved_rule import Count
from bayesdec_gui.rules.adjustment import Cuts, GroupPrices, ListedActions, Prices
from bayesdec_gui.rules.policy import TIE, Policy, first_least
from bayesdec_gui.util.arrays import Bools, Floats

_RATIOS = ("errors_among_decided",)  # the cases that these are counted among depend on the rule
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
        names = list(map(short_rate_name, self.limits))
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
            np.ones_like(cells) * cells.any(axis=0) * (limit.on in _RATIOS)
            for limit, cells in zip(self.limits, self.counted, strict=True)
        ]

    @cached_property
    def usage(self) -> list[Floats]:
        """For each limit, how much of it one case uses up, as classes × actions."""
        return [
            counted - limit.rate * among if among.any() else counted
            for limit, counted, among in zip(self.limits, self.counted, self.among, strict=True)
        ]

    @property
    def binding(self) -> list[int]:
        """The positions of the limits that cuts or listed actions are there to meet: all, unless it is known which."""
        adjustment, every = self.policy.adjustment, range(len(self.limits))
        known = adjustment.binding if isinstance(adjustment, Cuts | ListedActions) else ()
        return [j for j in every if j in known] or list(every)

    @cached_property
    def prices(self) -> list[Prices]:
        """Each limit's own part of the prices, or nothing if the policy has none. The parts add up to the whole."""
        if not isinstance(prices := self.policy.adjustment, Prices):
            return []
        shared = self._parted(prices.table, prices.by_limit)
        for each in prices.counts:
            shared[self._position_of(each), :, each.action] = each.usual_gain
        in_groups = [(group, self._parted_by_shape(table, prices.by_limit)) for group, table in prices.by_group]
        return [
            Prices(
                prices.by_limit[j : j + 1],
                shared[j],
                tuple(GroupPrices(group, parts[j]) for group, parts in in_groups if parts[j].any()),
            )
            for j in range(len(self.limits))
        ]

    def _position_of(self, count: Count) -> int:
        action = self.policy.actions[count.action]
        return next(j for j, each in enumerate(self.limits) if each.count is not None and each.of == action)

    def _parted(self, table: Floats, by_limit: Floats) -> Floats:
        """Part a table among the limits, given what each charges in the cells that it counts. The rest is rebates."""
        charges = by_limit[:, None, None] * np.array(self.counted)
        rebates = _multiples(np.array(self.among) * (by_limit > 0)[:, None, None], table - charges.sum(axis=0))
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
                charges[self._position_of(each)] = np.where(is_overruled, forgone, nothing)
        if self.prices:
            by = charges > 0
        else:
            binds = np.isin(np.arange(len(self.limits)), self.binding)[:, None]
            spared = [more_for_best(np.einsum("ka,kn->an", each, posteriors)) > 0 for each in self.usage]
            by = binds & np.array(spared, bool).reshape(len(binds), len(cases))
            # Cuts that ignore each case's own losses move some cases that spare no limit.
            by |= binds & is_overruled & ~by.any(axis=0)
        extra = np.where(is_overruled, extra, nothing)
        return Overruled(np.where(is_overruled, best, chosen), extra, by, charges.reshape(len(self.prices), len(cases)))


def _multiples(shapes: Floats, table: Floats) -> Floats:
    """Return the multiple of each of some tables such that together they come nearest to `table`."""
    factors = np.linalg.lstsq(shapes.reshape(len(shapes), -1).T, table.ravel(), rcond=None)[0]
    return np.asarray(factors[:, None, None] * shapes)


def _without_rounding(parts: Floats, table: Floats) -> Floats:
    return np.where(np.abs(parts) > _ROUNDING * np.abs(table).max(), parts, 0.0)
