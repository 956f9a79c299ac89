"""Draws cases so that rare errors are seen, by importance sampling from densities that are tilted towards a rival.

The tilt of class k towards class j is proportional to p(x|k)^(1 − t) p(x|j)^t. Its cases are those by which k most
often passes for j, and a t above 1 goes on past j.
Each class gets several tilts, at set distances, so that one of them lies near any rule's boundary.
A draw is weighted by its class's density over that of all the sources together (Veach's balance heuristic).
"""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.model.likelihoods.features import Columns, Distribution, Feature, Table, draw_categories
from bayesdec_gui.model.likelihoods.gaussian import Gaussian, MultivariateNormal
from bayesdec_gui.rules.case import log_likelihoods
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import SEED, Floats, log, log_sum, product
from bayesdec_gui.util.quasi_random import ShiftedSobol

_DISTANCES = (1.6, 3.0, 4.3, 5.6)  # √(2 KL) from the class, in standard deviations if it is normal; 6 is 1e-9
_MOST_RIVALS = 3
_MOST_TILTS = 160  # each needs draws of its own, and each draw is weighed by all of them
_MOST_WORK = 2500  # tilts × variables, beyond which weighting each draw would take too long
_MOST_SAMPLING_WORK = 3e8  # points × variables × densities
_WORK_OF_A_DRAW = 6  # in evaluations of a density
_LARGEST_TILT = 200.0
_BISECTIONS = 11
_CELL_SCORES = np.linspace(-8, 8, 129)
_CHUNK = 4096
_LEAST_LOG = -600.0  # a density this far below the greatest counts as 0, since exp is slow where it underflows


class Tilt(NamedTuple):
    """Says which class is tilted towards which, and how far."""

    own: int
    rival: int
    t: float


class _Tilter(Protocol):
    """Tilts one feature."""

    def divergence(self, tilt: Tilt) -> float:
        """Return the Kullback-Leibler divergence of the tilt from its own class."""

    def draw(self, tilt: Tilt, uniforms: Floats) -> Columns:
        """Return cases from the tilt, given (variables + 1) × cases uniform numbers."""

    def log_densities(self, tilts: tuple[Tilt, ...], columns: Columns) -> Floats:
        """Return the log density of each tilt (rows) at each case."""


class _Histogram:
    """Tilts a table, a count or a number as a histogram, which is flat within each of its cells."""

    def __init__(self, name: str, edges: Floats, masses: Floats, is_discrete: bool) -> None:
        self._name, self._edges, self._logs, self._is_discrete = name, edges, log(masses), is_discrete
        self._tables: dict[tuple[Tilt, ...], Floats] = {}
        self._cumulative: dict[Tilt, Floats] = {}

    @classmethod
    def of(cls, name: str, densities: Sequence[Density]) -> "_Histogram":
        stride = 1 + len(densities) // 6
        points = np.concatenate(
            [part.quantiles(_CELL_SCORES[::stride]) for each in densities for _, part in each.parts]
        )
        edges = np.unique(
            np.concatenate([points - 0.5, points + 0.5]) if densities[0].counts else points.clip(-1e99, 1e99)
        )
        return cls(name, edges, np.array([each.mass(edges[:-1], edges[1:]) for each in densities]), densities[0].counts)

    def _shares(self, tilt: Tilt) -> Floats:
        own, rival = self._logs[tilt.own], self._logs[tilt.rival]
        is_shared = (own > -np.inf) & (rival > -np.inf)
        if not is_shared.any():  # the two are never confused
            return special.softmax(own)
        logs = np.full(len(own), -np.inf)
        logs[is_shared] = own[is_shared] + tilt.t * (rival[is_shared] - own[is_shared])
        return special.softmax(logs)

    def divergence(self, tilt: Tilt) -> float:
        shares = self._shares(tilt)
        return float(shares[shares > 0] @ (np.log(shares[shares > 0]) - self._logs[tilt.own, shares > 0]))

    def draw(self, tilt: Tilt, uniforms: Floats) -> Columns:
        if tilt not in self._cumulative:
            self._cumulative[tilt] = np.append(0, np.cumsum(self._shares(tilt)))
        x = np.interp(uniforms[0], self._cumulative[tilt], self._edges)
        return {self._name: np.floor(x + 0.5) if self._is_discrete else x}

    def log_densities(self, tilts: tuple[Tilt, ...], columns: Columns) -> Floats:
        if tilts not in self._tables:
            logs = log(np.array(list(map(self._shares, tilts)))) - np.log(np.diff(self._edges))
            self._tables[tilts] = np.pad(logs, ((0, 0), (1, 1)), constant_values=-np.inf)
        return self._tables[tilts].take(np.searchsorted(self._edges, columns[self._name], "right"), axis=1)


class NormalPair(NamedTuple):
    """Holds two normals in coordinates in which the first is standard and the second has independent axes."""

    origin: Floats
    axes: Floats
    means: Floats
    precisions: Floats

    @classmethod
    def of(cls, own: MultivariateNormal, rival: MultivariateNormal) -> "NormalPair":
        factor = own.sds[:, None] * np.linalg.cholesky(own.correlations)
        whitened = np.linalg.solve(factor, np.linalg.solve(factor, np.array(rival.covariance)).T)
        variances, rotation = np.linalg.eigh(whitened)
        means = rotation.T @ np.linalg.solve(factor, np.subtract(rival.mean, own.mean))
        return cls(np.array(own.mean), factor @ rotation, means, 1 / variances.clip(1e-12))

    def tilted(self, t: float) -> tuple[Floats, Floats]:
        """Return the tilt's mean and precision along each axis. One that would have no density stays very wide."""
        precisions = (1 + t * (self.precisions - 1)).clip(1e-3)
        return t * self.precisions * self.means / precisions, precisions

    def log_densities(self, amounts: Floats, x: Floats) -> Floats:
        """Return the log density of the tilt by each amount (rows) at each case of `x`, which is variables × cases."""
        scores = product(np.linalg.inv(self.axes).astype(float), x - self.origin[:, None])
        means, precisions = map(np.array, zip(*map(self.tilted, amounts), strict=True))
        constants = np.log(precisions / (2 * math.pi)).sum(axis=1) / 2 - np.linalg.slogdet(self.axes)[1]
        return constants[:, None] - np.einsum("ti,tin->tn", precisions / 2, (scores - means[:, :, None]) ** 2)

    def divergence(self, t: float) -> float:
        means, precisions = self.tilted(t)
        return float((1 / precisions + means**2 - 1 + np.log(precisions)).sum() / 2)


class _Normals:
    """Tilts a Gaussian feature. Between mixtures, each component is tilted towards its nearest rivals."""

    def __init__(self, feature: Gaussian) -> None:
        self._feature = feature
        self._pairs = functools.cache(self._find_pairs)

    def _find_pairs(self, own: int, rival: int) -> list[NormalPair]:
        ours, theirs = (self._feature.per_class[k].normals for k in (own, rival))
        by_part = (sorted((NormalPair.of(a, b) for b in theirs), key=lambda pair: pair.divergence(0.5)) for a in ours)
        return [pair for pairs in by_part for pair in pairs[:2]]

    def divergence(self, tilt: Tilt) -> float:
        return min(pair.divergence(tilt.t) for pair in self._pairs(tilt.own, tilt.rival))

    def draw(self, tilt: Tilt, uniforms: Floats) -> Columns:
        pairs, x = self._pairs(tilt.own, tilt.rival), special.ndtri(uniforms[:-1])
        chosen = draw_categories([1 / len(pairs)] * len(pairs), uniforms[-1])
        for i, pair in enumerate(pairs):
            means, precisions = pair.tilted(tilt.t)
            scores = means[:, None] + x[:, chosen == i] / np.sqrt(precisions)[:, None]
            x[:, chosen == i] = pair.origin[:, None] + pair.axes @ scores
        return dict(zip(self._feature.names, x, strict=True))

    def log_densities(self, tilts: tuple[Tilt, ...], columns: Columns) -> Floats:
        x = np.array([columns[name] for name in self._feature.names])
        rows: list[Floats] = []
        for (own, rival), alike in itertools.groupby(tilts, key=lambda tilt: (tilt.own, tilt.rival)):
            amounts = np.array([tilt.t for tilt in alike])
            terms = [pair.log_densities(amounts, x) for pair in self._pairs(own, rival)]
            rows.append(terms[0] if len(terms) == 1 else log_sum(np.array(terms)) - math.log(len(terms)))
        return np.vstack(rows)


def _tilter(feature: Feature) -> _Tilter:
    if isinstance(feature, Gaussian):
        return _Normals(feature)
    if isinstance(feature, Distribution):
        return _Histogram.of(feature.name, feature.per_class)
    assert isinstance(feature, Table)
    return _Histogram(
        feature.name, np.arange(-0.5, len(feature.outcomes), dtype=float), np.array(feature.likelihoods), True
    )


class TiltedSampler:
    """Draws weighted cases from some features' classes and from their tilts. Priors and losses play no part."""

    def __init__(self, features: tuple[Feature, ...], classes: int) -> None:
        self._features, self._classes = features, classes
        self._widths = [len(feature.variables) + 1 for feature in features]  # one more picks a mixture's component
        self._kept: dict[tuple[int, int], list[tuple[Floats, Floats]]] = {}

    @functools.cached_property
    def _tilters(self) -> list[_Tilter]:
        return list(map(_tilter, self._features))

    @functools.cached_property
    def tilts(self) -> tuple[Tilt, ...]:
        """The tilts of each class towards its nearest rivals. A very large model has none, and misses rare errors."""
        classes, variables = self._classes, sum(self._widths) - len(self._features)
        most_tilts = min(_MOST_TILTS, _MOST_WORK // variables)
        # Two classes always get their tilts, and more get as many rivals as the time allows.
        rivals = min(classes - 1, _MOST_RIVALS, most_tilts // (classes * len(_DISTANCES)))
        rivals = max(rivals, int(classes == 2))
        return tuple(
            self._tilt_at(k, j, distance)
            for k in range(classes if rivals else 0)
            for j in self._nearest(k)[:rivals]
            for distance in _DISTANCES
        )

    def _sobol(self, repeat: int) -> ShiftedSobol:
        return ShiftedSobol(sum(self._widths), [SEED, repeat])

    def _draws(self, source: int, points: int, sobol: ShiftedSobol) -> Columns:
        """Return cases from one source. The classes are numbered first, and then the tilts."""
        by_feature = np.split(sobol.uniforms(source, points), np.cumsum(self._widths))[:-1]
        if source < self._classes:
            parts = [each.draw_cases(source, u) for each, u in zip(self._features, by_feature, strict=True)]
        else:
            tilt = self.tilts[source - self._classes]
            parts = [each.draw(tilt, u) for each, u in zip(self._tilters, by_feature, strict=True)]
        return {name: x for part in parts for name, x in part.items()}

    def class_draws(self, k: int, points: int, repeat: int) -> Columns:
        """Return cases from one class itself. `points` must be a power of 2."""
        return self._draws(k, points, self._sobol(repeat))

    def _nearest(self, k: int) -> list[int]:
        """Return the other classes, from the one that class k's cases resemble most."""
        logs = log_likelihoods(self._features, self._classes, self.class_draws(k, 128, 0), 128)
        return [j for j in np.argsort(-np.quantile(logs.clip(-1e200) - logs[k], 0.9, axis=1)).tolist() if j != k]

    def _tilt_at(self, own: int, rival: int, distance: float) -> Tilt:
        """Find the tilt that lies at this distance from its class, or the furthest if none does."""
        low, high = math.log(1e-9), math.log(_LARGEST_TILT)
        for _ in range(_BISECTIONS):
            tilt = Tilt(own, rival, math.exp(middle := (low + high) / 2))
            is_short = sum(each.divergence(tilt) for each in self._tilters) < distance**2 / 2
            low, high = (middle, high) if is_short else (low, middle)
        return Tilt(own, rival, math.exp(low))

    def points_within_budget(self, points: int, repeats: int) -> int:
        """Return `points`, or fewer if so many repeats of them would take more than a few seconds."""
        per_point = sum(self._widths) * (self._classes + len(self.tilts) / 2 + _WORK_OF_A_DRAW)
        return min(points, _power_of_2(_MOST_SAMPLING_WORK / (repeats * per_point)))

    def weighted_cases(self, points: int, repeat: int) -> Iterator[tuple[Floats, Floats]]:
        """Yield some cases at a time: their log-likelihoods, and their weights in each class (both classes × cases).

        There are about `points` cases from the classes, and as many from the tilts. A class's weights sum to about 1.
        """
        of_class, of_tilt = (_power_of_2(points / max(count, 1)) for count in (self._classes, len(self.tilts)))
        sizes = np.array([of_class] * self._classes + [of_tilt] * len(self.tilts))
        for columns, size in self._batches(sizes.tolist(), repeat):
            for start in range(0, size, _CHUNK):
                chunk = {name: x[start : start + _CHUNK] for name, x in columns.items()}
                logs = log_likelihoods(self._features, self._classes, chunk, min(size - start, _CHUNK))
                of_tilts = [sum(each.log_densities(self.tilts, chunk) for each in self._tilters)] if self.tilts else []
                of_sources = np.vstack([logs, *of_tilts])[:, is_possible := logs.max(axis=0) > -np.inf]
                # Relative to the greatest, since at a density's pole the logs are too large to add anything to.
                densities = np.exp(np.maximum(of_sources - of_sources.max(axis=0), _LEAST_LOG))
                densities -= math.exp(_LEAST_LOG)
                yield logs[:, is_possible], densities[: self._classes] / np.einsum("s,sn->n", sizes, densities)

    def kept_cases(self, points: int, repeat: int) -> Iterator[tuple[Floats, Floats]]:
        """Yield the same as `weighted_cases`, but draw them only once, for any priors and losses."""
        if (points, repeat) not in self._kept:
            self._kept[points, repeat] = list(self.weighted_cases(points, repeat))
        yield from self._kept[points, repeat]

    def _batches(self, sizes: list[int], repeat: int) -> Iterator[tuple[Columns, int]]:
        """Yield the draws of every class and then every tilt, with their number. Small sets of draws are joined."""
        waiting, count, sobol = list[Columns](), 0, self._sobol(repeat)
        for source, size in enumerate(sizes):
            waiting.append(self._draws(source, size, sobol))
            count += size
            if count >= _CHUNK or source == len(sizes) - 1:
                yield {name: np.concatenate([each[name] for each in waiting]) for name in waiting[0]}, count
                waiting, count = [], 0


def _power_of_2(size: float) -> int:
    """Return the greatest power of 2 up to `size`, as a Sobol set needs, but at least 128."""
    return max(2 ** int(math.log2(max(size, 1))), 128)


@functools.lru_cache(maxsize=2)
def tilted_sampler(features: tuple[Feature, ...], classes: int) -> TiltedSampler:
    """Return the sampler of these features, which is kept for the next rule that has the same."""
    return TiltedSampler(features, classes)
