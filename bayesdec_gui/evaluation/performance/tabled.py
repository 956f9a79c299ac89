"""Draws a table, a count or a number as a table of cells, so that weighing a case under every class is one look-up.

A number's table is made afresh for each repeat, from a random point in each of its cells. So it has no bias, and the
spread of the repeats includes whatever error the cells make.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.evaluation.performance.cells import Cells
from bayesdec_gui.evaluation.performance.sources import LEAST_LOG, Layout
from bayesdec_gui.evaluation.performance.tilting import Divergences, Tilts
from bayesdec_gui.model.likelihoods.features import Distribution, Table
from bayesdec_gui.util.arrays import Floats, Ints, Singles, log, log_sum

_LEAST_TILTED_LOG = -1e6  # keeps the digits of a difference of two logs
_NEGLIGIBLE_LOG = -80.0  # exp is slow where it underflows
_POWER_STEPS = 8


class Tabled:
    """Holds each class's log probability of each cell of one feature."""

    dimensions = 1

    def __init__(self, feature: Table | Distribution, wanted: int, most: int) -> None:
        self.cells = Cells(feature, wanted, most) if isinstance(feature, Distribution) else None
        if self.cells is not None:
            self.logs = self.cells.middles
        else:
            assert isinstance(feature, Table)
            self.logs = log(_in_order(np.array(feature.likelihoods)))

    def divergences(self, own: Ints, rival: Ints) -> Divergences:
        """Return the divergences of the tilts between some classes and their rivals, from coarser cells."""
        coarse = self.logs if self.cells is None else np.logaddexp.reduceat(self.logs, self.cells.groups, axis=1)
        starts, steps = (np.maximum(each, LEAST_LOG).astype(np.float32) for each in _line(coarse, own, rival))

        def at(t: Floats) -> Floats:
            logs = starts + t.astype(np.float32)[:, None] * steps
            tops = logs.max(axis=1)
            masses = np.exp(np.maximum(logs - tops[:, None], _NEGLIGIBLE_LOG))
            totals = masses.sum(axis=1)
            return t * np.einsum("tc,tc->t", masses, steps) / totals - tops - np.log(totals)

        return at

    def sources(self, tilts: Tilts) -> "_Sources":
        """Return the classes and these tilts, ready to be drawn from."""
        starts, steps = _line(self.logs, tilts.own, tilts.rival)
        tilted = starts + tilts.t[:, None] * steps
        return _Sources(self, tilted - log_sum(tilted.T)[:, None])


def _in_order(table: Floats) -> Floats:
    """Sort a table's outcomes along its first principal axis, since Sobol points gain from like neighbours."""
    shares = table / table.sum(axis=0).clip(1e-300)
    shares -= shares.mean(axis=1, keepdims=True)
    scores = shares[np.square(shares).sum(axis=1).argmax()]
    for _ in range(_POWER_STEPS):
        scores = (shares @ scores) @ shares
        scores /= np.abs(scores).max() or 1
    return table[:, np.argsort(scores, kind="stable")]


def _line(logs: Floats, own: Ints, rival: Ints) -> tuple[Floats, Floats]:
    """Return the start and the step of each tilt's logs in each cell, which are start + t × step up to a constant.

    A tilt keeps to the cells that both classes have. Classes that share none are never confused, and are not tilted.
    """
    ours, theirs = logs[own], logs[rival]
    is_shared = (ours > _LEAST_TILTED_LOG) & (theirs > _LEAST_TILTED_LOG)
    steps = np.subtract(theirs, ours, out=np.zeros(ours.shape), where=is_shared)
    return np.where(is_shared | ~is_shared.any(axis=1, keepdims=True), ours, -np.inf), steps


def _running(logs: Floats, first: int) -> tuple[Floats, Floats]:
    """Return each row's running share plus its number from `first` on, all in one rising list, and the rows' totals."""
    running = np.exp(np.maximum(logs, _NEGLIGIBLE_LOG).astype(np.float32)).astype(float)
    np.cumsum(running, axis=1, out=running)
    totals = running[:, -1].copy()
    running /= totals[:, None]
    running += np.arange(first, first + len(logs))[:, None]
    return running.ravel(), totals


class _Table(NamedTuple):
    """Holds every source's probabilities in one repeat. Each cell's logs are relative to its likeliest class's."""

    exact: Floats
    """Classes × cells."""
    rough: Singles
    """Cells × sources."""
    tops: Floats
    running: Floats
    log_totals: Floats


class _Sources:
    """Draws one feature's cells from every source."""

    rounding = 0.0

    def __init__(self, feature: Tabled, tilted: Floats) -> None:
        self._logs, self._cells = feature.logs, feature.cells
        self._tilted = np.ascontiguousarray(np.maximum(tilted, LEAST_LOG).T, np.float32)
        self._tilts_running = _running(tilted, len(self._logs))[0]
        if self._cells is not None and not len(self._cells.wide):
            self._cells = None

    @functools.cached_property
    def _fixed_table(self) -> _Table:
        return self._table(self._logs)

    def _table(self, logs: Floats) -> _Table:
        running, totals = _running(logs, 0)
        tops = logs.max(axis=0).clip(_LEAST_TILTED_LOG)
        exact, rough = logs - tops, np.empty((len(tops), len(logs) + self._tilted.shape[1]), np.float32)
        rough[:, : len(logs)] = np.maximum(exact, LEAST_LOG).T
        np.subtract(self._tilted, tops.astype(np.float32)[:, None], out=rough[:, len(logs) :])
        return _Table(exact, rough, tops, np.concatenate([[0.0], running, self._tilts_running]), np.log(totals))

    def _random_table(self, cells: Cells, random: "np.random.Generator") -> _Table:
        # Neighbours take mirrored points, so that the slope of a density cancels between them.
        shares = random.random(len(cells.wide) // 2 + 1).repeat(2)
        shares[1::2] = 1 - shares[1::2]
        logs = self._logs.copy()
        logs[:, cells.wide] = cells.at(cells.wide, shares[: len(cells.wide)])
        return self._table(logs)

    def draw(self, layout: Layout, digits: NDArray[np.uint16], random: "np.random.Generator") -> "_Draws":
        """Return the cells at some points, which are 1 × cases."""
        table = self._fixed_table if self._cells is None else self._random_table(self._cells, random)
        # A set has one point in each of its equal strata, and these are several times quicker to look up in order.
        within = random.random(len(layout.source)).clip(1e-8, 1 - 1e-8)
        keys = (layout.position + within) / layout.sizes[layout.source] + layout.source
        order = layout.first + (digits[0] >> layout.spare_bits)
        places = np.interp(keys, table.running, np.arange(len(table.running), dtype=float))
        places = (places - layout.source * len(table.tops))[order]
        return _Draws(table, self._cells, places.astype(np.intp), places)


class _Draws(NamedTuple):
    """Holds each case's cell, and the same plus the share of the way across it at which the case lies."""

    table: _Table
    cells: Cells | None
    chosen: Ints
    places: Floats

    @property
    def log_totals(self) -> Floats:
        return self.table.log_totals

    def rough(self, cases: slice) -> Singles:
        return self.table.rough.take(self.chosen[cases], axis=0)

    def exact(self, cases: Ints) -> Floats:
        return self.table.exact.take(self.chosen[cases], axis=1).T

    def distinct(self) -> Floats:
        if self.cells is not None and self.chosen.max() < len(self.cells.wide) == self.cells.wide[-1] + 1:
            logs = self.cells.at(self.chosen, self.places - self.chosen)  # spares the slow filling in of columns
            return np.subtract(logs, self.table.tops[self.chosen], out=logs).T
        logs = self.table.exact.take(self.chosen, axis=1)
        if self.cells is not None:
            cases = np.flatnonzero(np.isin(self.chosen, self.cells.wide))
            chosen = self.chosen[cases]
            logs[:, cases] = self.cells.at(chosen, self.places[cases] - chosen) - self.table.tops[chosen]
        return logs.T
