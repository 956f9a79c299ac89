"""Draws cases from a model's classes and their tilts, and weighs each case under every one of these sources.

A case is weighted by its class's density over that of all the sources together (Veach's balance heuristic).
"""

import functools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from bayesdec_gui.evaluation.performance.normals import Normals
from bayesdec_gui.evaluation.performance.sources import Draws, Layout, Sources, Tiltable, Weighed
from bayesdec_gui.evaluation.performance.tabled import Tabled
from bayesdec_gui.evaluation.performance.tilting import NO_TILTS, Tilts, rival_count, tilts_towards
from bayesdec_gui.model.likelihoods.features import Distribution, Feature, Table
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.util.arrays import SEED, Floats, Ints, Singles, rows_times
from bayesdec_gui.util.remembering import remembered

LEAST_LOG_DENSITY = -60.0
"""A density further below its source's is raised to this, so that products of it do not underflow."""
_MOST_SAMPLING_WORK = 3e8  # points × variables × densities
_WORK_OF_A_DRAW = 6  # in evaluations of a density
_LEAST_POINTS = 128  # of a source
_SLOW_NORMALS = 200_000  # classes × the entries of their covariances, beyond which a class gets a quarter of those
_CELLS = (512, 4096)  # the range of a number's cells, unless its classes lie far apart
_ALONE = 6  # times as many for the only number, since no other then spreads its thresholds over many cells
_WANTED_ENTRIES = 30_000  # cells × densities, over all the numbers
_MOST_ENTRIES = 2_000_000  # the same, where the classes lie far apart
_ENTRIES_AT_ONCE = 160_000  # cases × sources, which fit in a processor's cache
_CASES_AT_ONCE = (512, 8192)
_SINGLE_ROUNDING = 2.0**-23


class Repeat:
    """Holds one independently scrambled set of cases from every source."""

    def __init__(self, features: Sequence[tuple[int, Sources]], layout: Layout, classes: int, number: int) -> None:
        random = np.random.default_rng([SEED, number])
        digits = np.split(layout.digits(random), np.cumsum([size for size, _ in features])[:-1])
        self._draws: list[Draws] = [
            each.draw(layout, own, random) for (_, each), own in zip(features, digits, strict=True)
        ]
        self._layout, self._rounding = layout, sum(each.rounding for _, each in features)
        self._counts = layout.sizes.astype(np.float32)
        self._counts[:classes] *= np.exp(-sum(each.log_totals for each in self._draws))

    def weighed(self) -> Iterator[Weighed]:
        """Yield the densities of all the cases in single precision, some cases at a time."""
        source = self._layout.source
        step = _power_of_2(np.clip(_ENTRIES_AT_ONCE // len(self._counts), *_CASES_AT_ONCE))
        for start in range(0, len(source), step):
            cases = slice(start, start + step)
            logs = self._draws[0].rough(cases)
            for each in self._draws[1:]:
                logs += each.rough(cases)
            # No source is vastly likelier than the one that drew a case, so this spares a search for the greatest.
            units = logs[np.arange(len(logs)), source[cases]]
            logs -= units[:, None]
            np.exp(logs.clip(LEAST_LOG_DENSITY, -LEAST_LOG_DENSITY, out=logs), out=logs)
            rounding = (np.abs(units) - LEAST_LOG_DENSITY) * ((len(self._draws) + 2) * _SINGLE_ROUNDING)
            yield Weighed(cases, logs, units, np.asarray(rounding + 2 * self._rounding, np.float32))

    def expected(self, weighed: Weighed) -> Singles:
        """Return the density of all the repeat's cases at some of them, in the units of their `densities`."""
        return rows_times(weighed.densities, self._counts[:, None])[:, 0]

    def log_likelihoods(self, cases: Ints) -> Floats:
        """Return some cases' log-likelihoods in double precision, as classes × cases, less a term that all share."""
        return functools.reduce(np.add, (each.exact(cases) for each in self._draws)).T

    def distinct_log_likelihoods(self) -> Floats:
        """Return the same for all the cases, with each at a value of its own and not at its cell's."""
        return np.ascontiguousarray(functools.reduce(np.add, (each.distinct() for each in self._draws)).T)


class Sampler:
    """Draws weighted cases from some features' classes and from their tilts. Priors and losses play no part."""

    def __init__(self, features: tuple[Feature, ...], classes: int) -> None:
        features = tuple(filter(_tells_classes_apart, features)) or features[:1]
        self.classes, self._variables = classes, sum(len(each.variables) for each in features)
        cells = _cell_counts(features)
        self._features = [_tiltable(each, *cells) for each in features]
        covariances = sum(len(each.names) ** 2 for each in features if isinstance(each, Gaussian))
        self._least_points = _LEAST_POINTS // (4 if classes * covariances > _SLOW_NORMALS else 1)
        tilts = self._find_tilts()
        self.tilts, self._sources = len(tilts.t), self._sources_with(tilts)

    def _sources_with(self, tilts: Tilts) -> list[tuple[int, Sources]]:
        return [(each.dimensions, each.sources(tilts)) for each in self._features]

    def _find_tilts(self) -> Tilts:
        """Tilt each class towards the rivals that its cases resemble most."""
        if not (count := rival_count(self.classes, self._variables)):
            return NO_TILTS
        layout, own = self.layout(np.full(self.classes, _LEAST_POINTS)), np.arange(self.classes)
        repeat = Repeat(self._sources_with(NO_TILTS), layout, self.classes, 0)
        logs = repeat.log_likelihoods(np.arange(len(layout.source))).clip(-1e200).reshape(len(own), len(own), -1)
        likeness = np.sort(logs - logs[own, own], axis=2)[:, :, _LEAST_POINTS * 9 // 10].T
        likeness[own, own] = -np.inf
        rivals = np.argsort(-likeness, axis=1, kind="stable")[:, :count]
        return tilts_towards(rivals, [each.divergences for each in self._features])

    def even_sizes(self, points: int, repeats: int) -> Ints:
        """Share about `points` cases among the classes, and as many among the tilts.

        There are fewer if so many repeats of them would take more than a few seconds.
        """
        per_point = (self._variables + len(self._features)) * (self.classes + self.tilts / 2 + _WORK_OF_A_DRAW)
        points = min(points, _power_of_2(_MOST_SAMPLING_WORK / (repeats * per_point)))
        counts = self.classes, self.tilts
        return np.repeat([max(_power_of_2(points / max(each, 1)), self._least_points) for each in counts], counts)

    def layout(self, sizes: Ints) -> Layout:
        """Return the layout of repeats that have so many cases from each source."""
        return Layout(sizes, sum(each.dimensions for each in self._features))

    def repeat(self, layout: Layout, number: int) -> Repeat:
        """Draw a set of cases. Each `number` scrambles it differently."""
        return Repeat(self._sources, layout, self.classes, number)

    def weighted_cases(self, sizes: Ints) -> tuple[Floats, Floats]:
        """Return some cases' log-likelihoods, and their weights in each class, both as classes × cases.

        A class's weights sum to about 1.
        """
        repeat = self.repeat(self.layout(sizes), 0)
        logs = repeat.distinct_log_likelihoods()
        log_counts = [np.log(repeat.expected(each), dtype=float) + each.log_units for each in repeat.weighed()]
        weights, is_possible = logs - np.concatenate(log_counts), logs.max(axis=0) > -np.inf
        np.exp(weights, out=weights, where=(is_seen := weights > -600))  # exp is slow where it underflows
        weights[~is_seen] = 0.0
        return (logs, weights) if is_possible.all() else (logs[:, is_possible], weights[:, is_possible])


def _tells_classes_apart(feature: Feature) -> bool:
    first, *others = getattr(feature, feature.per_class_field)
    return any(each != first for each in others)


def _cell_counts(features: Sequence[Feature]) -> tuple[int, int]:
    """Return how many cells to give each number or count, and the most that it may take."""
    numbers = [each for each in features if isinstance(each, Distribution)]
    densities = max(sum(len(density.parts) for each in numbers for density in each.per_class), 1)
    wanted, most = int(np.clip(_WANTED_ENTRIES // densities, *_CELLS)), max(_MOST_ENTRIES // densities, _CELLS[0] // 2)
    if sum(not (each.outcomes or each.counts) for feature in features for each in feature.variables) == 1:
        wanted *= _ALONE
    return min(wanted, most), most


def _tiltable(feature: Feature, wanted_cells: int, most_cells: int) -> Tiltable:
    if isinstance(feature, Gaussian):
        return Normals(feature)
    assert isinstance(feature, Table | Distribution)
    return Tabled(feature, wanted_cells, most_cells)


def _power_of_2(size: float) -> int:
    """Return the greatest power of 2 up to `size`, as a Sobol set needs."""
    return 2 ** int(math.log2(max(size, 1)))


@remembered(2)
def sampler_of(features: tuple[Feature, ...], classes: int) -> Sampler:
    """Return the sampler of these features, which is kept for the next rule that has the same."""
    return Sampler(features, classes)
