"""Two classes along one number, sorted once, so that any cut costs a binary search."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesdec_gui.core.util.arrays import Floats, Ints

_NORMAL_975 = 1.959963984540054


class SortedValues(NamedTuple):
    """One class's values in order. They weigh alike, unless `before` holds the share before each position."""

    values: Floats
    before: Floats | None = None
    smooth: bool = False
    """Whether each value is the upper end of a cell of a density."""

    @classmethod
    def weighted(cls, values: Floats, shares: Floats, smooth: bool = False) -> Self:
        return cls(values, np.concatenate([[0.0], np.cumsum(shares)]) / shares.sum(), smooth)

    def count_below(self, cuts: ArrayLike, inclusive: bool) -> Ints:
        return np.searchsorted(self.values, np.asarray(cuts), "right" if inclusive else "left")

    def share_below(self, cuts: ArrayLike, inclusive: bool) -> Floats:
        if self.before is None:
            return self.count_below(cuts, inclusive) / max(len(self.values), 1)
        if self.smooth:
            return np.interp(np.asarray(cuts, float), self.values, self.before[1:], left=0.0)
        return self.before[self.count_below(cuts, inclusive)]

    def landmarks(self, most: int) -> Floats:
        """Every value, or if there are more than `most`, quantiles that crowd into both tails."""
        if len(self.values) <= most:
            return self.values
        reach = -special.ndtri(0.5 / len(self.values))
        shares = special.ndtr(np.linspace(-reach, reach, most))
        places = shares * len(self.values) if self.before is None else np.searchsorted(self.before[1:], shares)
        return self.values[np.append(places.astype(np.intp).clip(0, len(self.values) - 1), [0, -1])]


class Tally(NamedTuple):
    """Cases in groups of neighbouring values. No two groups share a value."""

    counts: Ints
    """Negatives and positives × groups."""
    lowest: Floats
    highest: Floats

    @property
    def filled(self) -> "Tally":
        has = self.counts.any(axis=0)
        return Tally(self.counts[:, has], self.lowest[has], self.highest[has])


class Area(NamedTuple):
    value: float
    interval: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Ranking:
    """A higher value speaks for the positive class."""

    negatives: SortedValues
    positives: SortedValues

    @classmethod
    def of(cls, negatives: Floats, positives: Floats) -> Self:
        return cls(SortedValues(np.sort(negatives)), SortedValues(np.sort(positives)))

    @property
    def by_class(self) -> tuple[SortedValues, SortedValues]:
        return self.negatives, self.positives

    @property
    def sizes(self) -> Ints:
        return np.array([len(each.values) for each in self.by_class])

    @property
    def reversed(self) -> "Ranking":
        """With the other class as the positive one."""
        return Ranking(SortedValues(-self.positives.values[::-1]), SortedValues(-self.negatives.values[::-1]))

    def above(self, cuts: ArrayLike, inclusive: bool = True) -> Floats:
        """The false and the true positive rate at each cut."""
        return 1 - np.array([each.share_below(cuts, not inclusive) for each in self.by_class])

    def landmarks(self, most: int) -> Floats:
        return np.unique(np.concatenate([each.landmarks(most) for each in self.by_class]))

    def neighbours(self, cut: float, inclusive: bool) -> tuple[float, float]:
        """The nearest value on each side. One at the cut counts as above it if `inclusive`."""
        sides = [(each.values, int(each.count_below(cut, not inclusive))) for each in self.by_class]
        below = max(values[place - 1] if place else -math.inf for values, place in sides)
        return float(below), float(min(values[place] if place < len(values) else math.inf for values, place in sides))

    def tally(self, starts: Floats) -> Tally:
        """In groups that begin at these values, and one for whatever lies before the first."""
        return self._grouped(np.array([each.count_below(starts, False) for each in self.by_class]))

    def _grouped(self, starts: Ints) -> Tally:
        edges = np.column_stack([[0, 0], starts, self.sizes])
        counts = np.diff(edges)
        lowest, highest = np.full(counts.shape, np.inf), np.full(counts.shape, -np.inf)
        for k, each in enumerate(self.by_class):
            has = counts[k] > 0
            lowest[k, has], highest[k, has] = (
                each.values[edges[k, :-1][has]],
                each.values[edges[k, 1:][has] - 1],
            )
        return Tally(counts, lowest.min(axis=0), highest.max(axis=0)).filled

    @cached_property
    def _beaten(self) -> Ints:
        """For each positive, the negatives strictly below it."""
        return self.negatives.count_below(self.positives.values, False)

    @cached_property
    def hull(self) -> Tally:
        """The groups between the corners of the ROC curve's convex hull."""
        # A corner lies only where a positive follows a negative, so the classes need never be merged.
        beaten = self._beaten
        first = np.flatnonzero(np.diff(beaten, prepend=-1))
        edges = np.array([np.append(beaten[first], len(self.negatives.values)), np.append(first, len(beaten))])
        return rising(self._grouped(edges[:, _pooled(np.diff(edges))]))

    @cached_property
    def runs_backwards(self) -> bool:
        """Whether the AUC is below a half. Most data settle that without the AUC itself."""
        return bool(self.sizes.all() and self._beaten.mean() < self.sizes[0] / 2 and self.auc.value < 0.5)

    @cached_property
    def auc(self) -> Area:
        """P(positive > negative), with a tie as a half; and for counted cases, DeLong's 95% interval."""

        def placements(of: SortedValues, among: SortedValues) -> Floats:
            stepped = among._replace(smooth=False)
            return (stepped.share_below(of.values, False) + stepped.share_below(of.values, True)) / 2

        wins = placements(self.positives, self.negatives)
        if self.positives.before is not None:
            return Area(float(wins @ np.diff(self.positives.before)))
        value = float(wins.mean())
        if self.sizes.min() < 2:
            return Area(value)
        losses = placements(self.negatives, self.positives)
        reach = _NORMAL_975 * math.sqrt(wins.var(ddof=1) / len(wins) + losses.var(ddof=1) / len(losses))
        return Area(value, (max(value - reach, 0.0), min(value + reach, 1.0)))


def _pooled(counts: Ints | Floats) -> Ints:
    """Where each step of the isotonic regression begins."""
    from scipy.optimize import isotonic_regression  # slow to import

    totals = counts[0] + counts[1]
    return isotonic_regression(counts[1] / totals, weights=totals).blocks[:-1]


def rising(tally: Tally) -> Tally:
    """With neighbours pooled until the share of positives rises from each group to the next."""
    tally = tally.filled
    starts = _pooled(tally.counts)
    while True:
        counts = np.add.reduceat(tally.counts, starts, axis=1)
        tally = Tally(counts, tally.lowest[starts], np.maximum.reduceat(tally.highest, starts))
        # In whole numbers, since rounding can leave two equal shares apart.
        steps = counts[1, 1:] * counts[0, :-1] > counts[1, :-1] * counts[0, 1:]
        if steps.all():
            return tally
        starts = np.flatnonzero(np.append(True, steps))
