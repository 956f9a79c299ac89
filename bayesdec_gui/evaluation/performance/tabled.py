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
from bayesdec_gui.evaluation.performance.tilting import Tilts
from bayesdec_gui.model.likelihoods.features import Distribution, Table
from bayesdec_gui.util.arrays import Floats, Ints, Singles, log, log_sum

_LEAST_TILTED_LOG = -1e6  # keeps the digits of a difference of two logs
_NEGLIGIBLE_LOG = -100.0  # exp is slow where it underflows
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

    @functools.cached_property
    def _coarse(self) -> Floats:
        return self.logs if self.cells is None else np.logaddexp.reduceat(self.logs, self.cells.groups, axis=1)

    def divergences(self, tilts: Tilts) -> Floats:
        """Return the Kullback-Leibler divergence of each tilt from its own class."""
        logs = np.maximum(_tilted(self._coarse, tilts), _NEGLIGIBLE_LOG)
        return (np.exp(logs) * (logs - np.maximum(self._coarse[tilts.own], _LEAST_TILTED_LOG))).sum(axis=1)

    def sources(self, tilts: Tilts) -> "_Sources":
        """Return the classes and these tilts, ready to be drawn from."""
        return _Sources(self, _tilted(self.logs, tilts))


def _in_order(table: Floats) -> Floats:
    """Sort a table's outcomes along its first principal axis, since Sobol points gain from like neighbours."""
    shares = table / table.sum(axis=0).clip(1e-300)
    shares -= shares.mean(axis=1, keepdims=True)
    scores = shares[np.square(shares).sum(axis=1).argmax()]
    for _ in range(_POWER_STEPS):
        scores = (shares @ scores) @ shares
        scores /= np.abs(scores).max() or 1
    return table[:, np.argsort(scores, kind="stable")]


def _tilted(logs: Floats, tilts: Tilts) -> Floats:
    """Return each tilt's log probability of each cell. Classes that share no cell are never confused, or tilted."""
    own, rival = logs[tilts.own], logs[tilts.rival]
    is_shared = (own > _LEAST_TILTED_LOG) & (rival > _LEAST_TILTED_LOG)
    with np.errstate(invalid="ignore"):
        tilted = np.where(is_shared, own + tilts.t[:, None] * (rival - own), -np.inf)
    tilted = np.where(is_shared.any(axis=1, keepdims=True), tilted, own)
    return tilted - log_sum(tilted.T)[:, None]


def _running(logs: Floats, first: int) -> tuple[Floats, Floats]:
    """Return each row's running share plus its number from `first` on, all in one rising list, and the rows' totals."""
    running = np.exp(np.maximum(logs, _NEGLIGIBLE_LOG)).cumsum(axis=1)
    totals = running[:, -1].copy()
    return (running / totals[:, None] + np.arange(first, first + len(logs))[:, None]).ravel(), totals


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
        return _Table(exact, rough, tops, np.concatenate([running, self._tilts_running]), np.log(totals))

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
        found = table.running.searchsorted(keys)
        return _Draws(table, self._cells, (found - layout.source * len(table.tops))[order], keys[order])


class _Draws(NamedTuple):
    """Holds each case's cell, and the place in the table's running shares that chose it."""

    table: _Table
    cells: Cells | None
    chosen: Ints
    keys: Floats

    @property
    def log_totals(self) -> Floats:
        return self.table.log_totals

    def rough(self, cases: slice) -> Singles:
        return self.table.rough.take(self.chosen[cases], axis=0)

    def exact(self, cases: Ints) -> Floats:
        return self.table.exact.take(self.chosen[cases], axis=1).T

    def distinct(self) -> Floats:
        logs = self.table.exact.take(self.chosen, axis=1)
        if self.cells is not None:
            cases = np.flatnonzero(np.isin(self.chosen, self.cells.wide))
            chosen, keys, running = self.chosen[cases], self.keys[cases], np.append(0.0, self.table.running)
            place = chosen + keys.astype(np.intp) * len(self.table.tops)
            shares = (keys - running[place]) / (running[place + 1] - running[place])
            logs[:, cases] = self.cells.at(chosen, shares) - self.table.tops[chosen]
        return logs.T
