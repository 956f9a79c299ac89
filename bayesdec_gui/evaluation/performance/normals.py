"""Draws a Gaussian feature from its classes and their tilts, and weighs each case under all of them in one product.

Every source is a mixture of components. A component is one of the classes' normals, or the tilt of one towards
another, whose log density is a weighted sum of those two normals' own.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.evaluation.performance.sources import LEAST_LOG, Layout
from bayesdec_gui.evaluation.performance.tilting import Divergences, NormalPair, Tilts
from bayesdec_gui.model.likelihoods.features import draw_categories
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats, Ints, Singles, rows_times
from bayesdec_gui.util.quasi_random import SOBOL_BITS

_LEAST_PRECISION = 1e-3  # a tilt that would have no density stays this wide
_FARTHEST_RIVAL = 1e13  # in its own standard deviations; the square of much more is beyond `LEAST_LOG`
_LARGEST_TERM = 1e10  # of a tilt's log density, whose terms cancel and must leave it some digits
_REACH = 3.0  # in standard deviations, for the size of a polynomial's terms
_MOST_ROUNDING = 1e-4  # of a log density in single precision, as a root mean square
_ROUNDING_MARGIN = 10
_ENTRIES_AT_ONCE = 400_000
_MANY_VARIABLES = 16  # with as many, no two cases tie, and double precision is slow
_OUTER_CELLS = 256  # of a normal, in each tail; within any other, its density changes by under 0.4%


class _Pairs(NamedTuple):
    """Holds the components of some tilts, as the fields of each one's `NormalPair`, in the order of the tilts."""

    tilt: Ints
    own: Ints
    rival: Ints
    means: Floats
    precisions: Floats

    def tilted(self, t: Floats) -> tuple[Floats, Floats, Floats]:
        """Return how far each component is tilted, and its mean and its precision along each axis."""
        t = np.minimum(t, (1 - _LEAST_PRECISION) / (1 - self.precisions.min(axis=1)).clip(1e-9))
        apart = (np.abs(self.means) * np.sqrt(self.precisions)).max(axis=1).clip(1, _FARTHEST_RIVAL)
        t = np.where(apart < _FARTHEST_RIVAL, np.minimum(t, _LARGEST_TERM / apart**2), 0.0)
        precisions = 1 + t[:, None] * (self.precisions - 1)
        return t, t[:, None] * self.precisions * self.means / precisions, precisions

    def divergences(self, t: Floats) -> Floats:
        _, means, precisions = self.tilted(t)
        return (1 / precisions + means**2 - 1 + np.log(precisions)).sum(axis=1) / 2


class Normals:
    """Holds the normals of a Gaussian feature, in units in which they have a mean of 0 and a spread of about 1."""

    def __init__(self, feature: Gaussian) -> None:
        parts = [
            (k, share, normal)
            for k, model in enumerate(feature.per_class)
            for share, normal in zip(model.shares, model.normals, strict=True)
            if share
        ]
        self.class_of, self.shares = np.array([each[0] for each in parts]), np.array([each[1] for each in parts])
        self._normals = [each[2] for each in parts]
        means = np.array([each.mean for each in self._normals])
        covariances = np.array([each.covariance for each in self._normals])
        sds = np.sqrt(np.diagonal(covariances, axis1=1, axis2=2))
        self._unit = np.exp(np.log(sds).mean(axis=0))
        # The narrowest normals need the most digits, so a wide one that lies far off must not move the origin.
        self.means = (means - np.average(means, axis=0, weights=(sds.min(axis=0) / sds) ** 2)) / self._unit
        roots = np.linalg.cholesky(covariances / (sds[:, :, None] * sds[:, None]))
        self.factors = roots * (sds / self._unit)[:, :, None]
        self.whitenings = np.linalg.inv(roots) / (sds / self._unit)[:, None]
        self.log_peaks = -np.log(np.diagonal(self.factors, axis1=1, axis2=2)).sum(axis=1)
        self.dimensions = len(feature.names) + (len(parts) > len(feature.per_class))  # one more picks a component
        self._pair = functools.cache(lambda a, b: NormalPair.of(self._normals[a], self._normals[b]))
        self._nearest = functools.cache(self._find_nearest)

    def _find_nearest(self, own: int, rival: int) -> list[tuple[int, int]]:
        """Pair each of a class's normals with the two nearest of a rival's."""
        ours, theirs = (np.flatnonzero(self.class_of == k).tolist() for k in (own, rival))
        return [
            (a, theirs[position])
            for a in ours
            for position in self._stacked([(0, a, b) for b in theirs]).divergences(np.array([0.5])).argsort()[:2]
        ]

    def _stacked(self, rows: list[tuple[int, int, int]]) -> _Pairs:
        pairs, shape = [self._pair(a, b) for _, a, b in rows], (len(rows), self.means.shape[1])
        tilt, own, rival = np.array(rows, np.intp).reshape(-1, 3).T
        means, precisions = [each.means for each in pairs], [each.precisions for each in pairs]
        return _Pairs(tilt, own, rival, np.reshape(means, shape), np.reshape(precisions, shape))

    def pairs(self, own: Ints, rival: Ints) -> _Pairs:
        """Return the components of the tilts between some classes and their rivals."""
        classes = zip(own.tolist(), rival.tolist(), strict=True)
        return self._stacked([(i, a, b) for i, each in enumerate(classes) for a, b in self._nearest(*each)])

    def axes(self, own: int, rival: int) -> Floats:
        """Return the axes of two normals' `NormalPair`."""
        return self._pair(own, rival).axes / self._unit[:, None]

    def divergences(self, own: Ints, rival: Ints) -> Divergences:
        """Return the divergences of the tilts between some classes and their rivals, each at its nearest component."""
        pairs = self.pairs(own, rival)
        return lambda t: np.minimum.reduceat(pairs.divergences(t[pairs.tilt]), _starts(pairs.tilt))

    def sources(self, tilts: Tilts) -> "_Sources":
        """Return the classes and these tilts, ready to be drawn from."""
        return _Sources(self, tilts)


def _starts(rising: Ints) -> Ints:
    return np.flatnonzero(np.diff(rising, prepend=-1))


def _turned(factor: Floats, direction: Floats) -> Floats:
    """Reflect a covariance's factor so that its first axis has this direction, where Sobol points are most even."""
    if not 0 < (length := np.linalg.norm(direction)) < np.inf:
        return factor
    mirror = direction / length
    mirror[0] += np.copysign(1, mirror[0])
    return factor - np.outer(factor @ mirror, mirror / abs(mirror[0]))


class _Sources:
    """Draws a Gaussian feature from every source."""

    def __init__(self, normals: Normals, tilts: Tilts) -> None:
        pairs, (count, size) = normals.pairs(tilts.own, tilts.rival), normals.means.shape
        t, means, precisions = pairs.tilted(tilts.t[pairs.tilt])
        self._classes, self._count = int(normals.class_of[-1]) + 1, count
        source_of = np.append(normals.class_of, self._classes + pairs.tilt)
        self._starts, self._is_mixed = _starts(source_of), len(source_of) > source_of[-1] + 1
        self._shares = np.append(normals.shares, 1 / np.bincount(pairs.tilt)[pairs.tilt])
        self._means, self._factors = list(normals.means), list(normals.factors)
        # A component's log density is its constant, less half its mix of the squared distances from the normals.
        self._mixing = np.hstack([np.eye(count), np.zeros((count, len(t)))])
        self._mixing[pairs.own, count + np.arange(len(t))] = 1 - t
        self._mixing[pairs.rival, count + np.arange(len(t))] = t
        for i, (a, b) in enumerate(zip(pairs.own.tolist(), pairs.rival.tolist(), strict=True)):
            axes, sds = normals.axes(a, b), precisions[i] ** -0.5
            slope = means[i] - pairs.precisions[i] * (means[i] - pairs.means[i])  # of the log ratio of the two
            self._means.append(normals.means[a] + axes @ means[i])
            self._factors.append(_turned(axes * sds, slope * sds))
            if a not in pairs.own[:i]:  # the nearest rival comes first
                self._factors[a] = _turned(axes, pairs.precisions[i] * pairs.means[i])
        self._whitening = np.ascontiguousarray(normals.whitenings.reshape(-1, size).T)
        self._offsets = np.einsum("cij,cj->ci", normals.whitenings, normals.means).ravel()
        # From the very distances that cases are weighed by, since those of a pair can differ in digits that matter.
        squares = self._squared_distances(np.array(self._means).T)[count:]
        at_centres = np.einsum("tc,ct->t", squares, self._mixing[:, count:])
        of_tilts = normals.log_peaks[pairs.own] + (np.log(precisions).sum(axis=1) + at_centres) / 2
        self._constants = np.append(normals.log_peaks, of_tilts) + np.log(self._shares) - normals.log_peaks.max()
        self._polynomial, self.rounding = self._as_polynomial(normals)

    def _as_polynomial(self, normals: Normals) -> tuple[Singles | None, float]:
        """Return the coefficients of `_powers` in each component's log density, and a bound on their rounding.

        There are none if squared distances are quicker, or if too many digits would cancel in single precision.
        """
        (count, size), components = normals.means.shape, len(self._constants)
        if size * (size + 3) / 2 * (1 + components / 25) > count * size * (2 + size / 10) + components:
            return None, 0.0
        precisions = normals.whitenings.swapaxes(1, 2) @ normals.whitenings
        slopes, (i, j) = np.einsum("cij,cj->ci", precisions, normals.means), np.triu_indices(size)
        squares = precisions[:, i, j] * np.where(i == j, -0.5, -1)
        terms = np.column_stack([-(slopes * normals.means).sum(axis=1) / 2, slopes, squares]).T
        coefficients = np.hstack([terms, terms @ self._mixing[:, count:]])
        coefficients[0] += self._constants
        reach = (np.abs(normals.means) + _REACH * np.linalg.norm(normals.factors, axis=2)).max(axis=0)
        with np.errstate(over="ignore", invalid="ignore"):
            sizes = coefficients * _powers(reach[:, None])
            rounding = float(np.linalg.norm(sizes, axis=0).max()) * 2.0**-24
        if not rounding < _MOST_ROUNDING:
            return None, 0.0
        return coefficients.astype(np.float32), _ROUNDING_MARGIN * rounding

    def draw(self, layout: Layout, digits: NDArray[np.uint16], random: "np.random.Generator") -> "_Draws":
        """Return the values at some points, which are dimensions × cases."""
        x = _normal_scores(digits[: len(self._whitening)], random)
        ends = np.append(self._starts[1:], len(self._shares))
        for start, size, first, end in zip(layout.starts, layout.sizes, self._starts, ends, strict=True):
            own = x[:, start : start + size]
            if end == first + 1:
                own[:] = (rows_times(own.T, self._factors[first].T) + self._means[first]).T
                continue
            uniforms = (digits[-1, start : start + size] + random.random()) / 2**SOBOL_BITS
            chosen = first + draw_categories(self._shares[first:end].tolist(), uniforms)
            for c in range(first, end):
                own[:, chosen == c] = (rows_times(own[:, chosen == c].T, self._factors[c].T) + self._means[c]).T
        return _Draws(self, x)

    def _squared_distances(self, x: Floats) -> Floats:
        """Return the squared Mahalanobis distance of each case from each normal, as cases × normals."""
        squares, step = np.empty((x.shape[1], self._count)), max(_ENTRIES_AT_ONCE // len(self._offsets), 64)
        for start in range(0, len(squares), step):
            z = rows_times(x[:, start : start + step].T, self._whitening)
            z -= self._offsets
            z = z.reshape(len(z), self._count, -1)
            with np.errstate(over="ignore"):
                np.einsum("nci,nci->nc", z, z, out=squares[start : start + step])
        return np.minimum(squares, -LEAST_LOG, out=squares)

    def _by_source(self, logs: NDArray[np.floating], sources: int) -> NDArray[np.floating]:
        """Add up the densities of each source's components."""
        if not self._is_mixed:
            return logs
        starts = self._starts[:sources]
        tops = np.maximum.reduceat(logs, starts, axis=1)
        logs -= tops.repeat(np.diff(starts, append=logs.shape[1]), axis=1)
        return tops + np.log(np.add.reduceat(np.exp(np.maximum(logs, -60)), starts, axis=1))

    def rough(self, x: Floats) -> Singles:
        """Return the log density of every source, as cases × sources."""
        if self._polynomial is not None:
            logs = rows_times(_powers(x.astype(np.float32)).T, self._polynomial)
        else:
            squares = self._squared_distances(x)
            logs = self._constants - (rows_times(squares, self._mixing) if self._has_tilts else squares) / 2
        return self._by_source(logs.astype(np.float32, copy=False), len(self._starts)).astype(np.float32, copy=False)

    @property
    def _has_tilts(self) -> bool:
        return len(self._starts) > self._classes

    def exact(self, x: Floats) -> Floats:
        """Return the log density of every class, as cases × classes."""
        logs = self._constants[: self._count] - self._squared_distances(x) / 2
        return self._by_source(logs, self._classes).astype(float, copy=False)

    def of_all(self, x: Floats) -> Floats:
        """Return the same for many cases."""
        if len(x) < _MANY_VARIABLES or self._polynomial is None:
            return self.exact(x)
        parts = np.array_split(x, x.shape[1] // 512 + 1, axis=1)
        return np.vstack([self.rough(each)[:, : self._classes] for each in parts], dtype=float)


def _normal_scores(digits: NDArray[np.uint16], random: "np.random.Generator") -> Floats:
    """Return the normal quantile at a random place in the cell that each point's digits name."""
    starts, widths = _score_cells()
    within, cells = random.uniform(1e-9, 1 - 1e-9, (len(digits), 1)), digits.astype(np.intp)
    scores = widths.take(cells)
    scores *= within
    scores += starts.take(cells)
    outer = np.nonzero(np.isnan(scores))
    scores[outer] = special.ndtri((cells[outer] + random.uniform(1e-9, 1 - 1e-9, len(outer[0]))) / 2**SOBOL_BITS)
    return scores


@functools.cache
def _score_cells() -> tuple[Floats, Floats]:
    """Return where each of many equally likely cells of a normal starts, and its width, or NaN if it is far out."""
    edges = special.ndtri(np.linspace(0, 1, 2**SOBOL_BITS + 1))
    edges[:_OUTER_CELLS] = edges[-_OUTER_CELLS:] = np.nan
    return edges[:-1], np.diff(edges)


def _powers(x: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return 1, each variable, and each product of two in the order of `np.triu_indices`, as terms × cases."""
    size = len(x)
    powers, row = np.empty((1 + size * (size + 3) // 2, x.shape[1]), x.dtype), size + 1
    powers[0], powers[1:row] = 1, x
    for i in range(size):
        np.multiply(x[i], x[i:], out=powers[row : row + size - i])
        row += size - i
    return powers


class _Draws(NamedTuple):
    """Holds each case's values, as variables × cases."""

    sources: _Sources
    x: Floats
    log_totals: float = 0.0

    def rough(self, cases: slice) -> Singles:
        return self.sources.rough(self.x[:, cases])

    def exact(self, cases: Ints) -> Floats:
        return self.sources.exact(self.x[:, cases])

    def distinct(self) -> Floats:
        return self.sources.of_all(self.x)
