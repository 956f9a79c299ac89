"""Counts some cases under one table of prices after another, and looks only at those whose action can still change.

A search soon tries only tables that differ little. Within a few per cent of one table, most cases keep their action,
so those are added up once. The same is then done among the rest, for a tenth of that distance. The counts are exact.
"""

from typing import NamedTuple

import numpy as np

from bayesdec_gui.rules.policy import first_least
from bayesdec_gui.util.arrays import Bools, Floats, Ints

_FIRST_REACH, _NARROWING = 0.15, 10  # a reach is a share of each price
_FEWEST_TO_NARROW = 2000  # fewer cases are counted in less time than it takes to sort them out
_CLEAR_OF_TIES = 1e-9  # far more than a tie's tolerance, or any rounding


class PricedCases(NamedTuple):
    """Holds all that it takes to decide and count some cases. Each table has a column for each case."""

    posteriors: Floats
    risks: Floats
    """The risk of each action that is chosen by its risk, before any prices."""
    masses: Floats
    """The case's joint probability with each class."""
    incurred: Floats
    """What giving it each action adds to the rule's risk."""

    def take(self, cases: Ints) -> "PricedCases":
        """Return only these cases."""
        # Unlike indexing, `take` keeps each row's values together, which makes counting twice as fast.
        return PricedCases(*(each.take(cases, axis=1) for each in self))

    def risks_at(self, table: Floats) -> Floats:
        """Return the risks with a table of prices, classes × actions, added to the losses."""
        # Not a matrix product: threaded BLAS is far slower on so few rows when the machine is busy.
        added = np.einsum("ka,kn->an", table[:, : len(self.risks)], self.posteriors)
        return np.add(added, self.risks, out=added)

    def totals(self, shares: Floats | Bools) -> tuple[float, Floats]:
        """Return the risk and the confusion, from the share of each case (columns) that gets each action (rows)."""
        shares = shares.astype(float, copy=False)
        return float(np.einsum("an,an->", self.incurred, shares)), np.einsum("kn,an->ka", self.masses, shares)


class OpenCases:
    """Counts cases under any table of prices. It is quickest if each table is near to the last."""

    def __init__(self, cases: PricedCases, reach: float = _FIRST_REACH) -> None:
        self._cases, self._reach = cases, reach
        self._last: Floats | None = None
        self._narrowed: _Narrowed | None = None

    def count(self, table: Floats) -> tuple[float, Floats]:
        """Return the risk, and the joint probability of each class and of each action that is chosen by its risk."""
        cases, last, self._last = self._cases, self._last, table
        if self._narrowed is None or not self._is_near(table, self._narrowed.centre):
            if last is None or cases.risks.shape[1] < _FEWEST_TO_NARROW or not self._is_near(table, last):
                return cases.totals(first_least(cases.risks_at(table)) == np.arange(len(cases.risks))[:, None])
            self._narrowed = self._around(table)
        risk, confusion = self._narrowed.rest.count(table)
        return self._narrowed.risk + risk, self._narrowed.confusion + confusion

    def _is_near(self, table: Floats, centre: Floats) -> bool:
        return bool((np.abs(table - centre) <= self._reach * np.abs(centre)).all())

    def _around(self, centre: Floats) -> "_Narrowed":
        """Add up the cases for which one action, at its dearest near to a table, beats all others at their cheapest."""
        cases, change = self._cases, (self._reach + _CLEAR_OF_TIES) * np.abs(centre)
        dearest = cases.risks_at(centre + change).min(axis=0)
        may_win = cases.risks_at(centre - change) <= dearest + _CLEAR_OF_TIES * np.abs(dearest)
        is_settled = may_win.sum(axis=0, dtype=np.int32) == 1
        rest = OpenCases(cases.take(np.flatnonzero(~is_settled)), self._reach / _NARROWING)
        return _Narrowed(centre, *cases.totals(may_win & is_settled), rest)


class _Narrowed(NamedTuple):
    """Holds the totals of the cases that have one action under every table near to `centre`, and the other cases."""

    centre: Floats
    risk: float
    confusion: Floats
    rest: OpenCases
