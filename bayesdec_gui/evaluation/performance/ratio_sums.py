"""Adds up independent log-likelihood ratios of two classes, either exactly or on a lattice by FFT."""

import math
from typing import NamedTuple

import numpy as np

from bayesdec_gui.util.arrays import Floats, log
from bayesdec_gui.util.progress import Progress

DECISIVE = 90.0  # a sum beyond this is as good as infinite: the rest undoes it with a probability below e^-40
_MOST_EXACT_VALUES = 4096  # with more, each addition would take milliseconds, and there may be a thousand
_NEGLIGIBLE = 1e-20


class RatioValues(NamedTuple):
    """Holds some values of log p(x|first) / p(x|second), and their probabilities in each class as 2 × values."""

    ratios: Floats
    shares: Floats

    @classmethod
    def of(cls, shares: Floats) -> "RatioValues":
        """Return the ratios of some cells, given P(cell|C), without those that one class rules out."""
        shares = shares[:, shares.all(axis=0)]
        return cls(np.log(shares[0]) - np.log(shares[1]), shares)

    def plus(self, other: "RatioValues") -> "RatioValues":
        """Return the exact distribution of the sum with an independent ratio."""
        sums = (self.ratios[:, None] + other.ratios).ravel()
        _, first, position = np.unique(sums.round(9), return_index=True, return_inverse=True)
        products = (self.shares[:, :, None] * other.shares[:, None]).reshape(2, -1)
        shares = np.array([np.bincount(position, row, len(first)) for row in products], float)
        is_kept = shares.max(axis=0) > _NEGLIGIBLE
        return RatioValues(sums[first][is_kept], shares[:, is_kept])

    def with_decisive_cases(self) -> tuple[Floats, Floats]:
        """Return log-likelihoods and shares (2 × cases), with each class's missing share as a case that proves it."""
        missing = np.diag((1 - self.shares.sum(axis=1)).clip(0))
        logs = np.array([self.ratios / 2, -self.ratios / 2])
        return np.hstack([logs, log(np.eye(2))]), np.hstack([self.shares, missing])


def exact_sums(tables: list[Floats]) -> list[RatioValues]:
    """Add up the ratios of some tables of P(outcome|C), and start a new sum whenever one takes too many values."""
    sums: list[RatioValues] = []
    tables = sorted(tables, key=lambda table: table.tolist())
    for i, part in enumerate(map(RatioValues.of, tables)):
        if not sums:
            sums.append(part)
            continue
        # Two like tables' sums mostly coincide, so they make hardly more values than there were.
        growth = 1 if np.array_equal(tables[i - 1], tables[i]) else len(part.ratios)
        if len(sums[-1].ratios) * growth <= _MOST_EXACT_VALUES:
            sums[-1] = sums[-1].plus(part)
        else:
            sums.append(part)
    return sums


class _Lattice(NamedTuple):
    """Holds the probabilities in each class (2 × points) of the multiples of a step, from `first` on."""

    first: int
    shares: Floats

    @classmethod
    def of(cls, values: RatioValues, step: float) -> "_Lattice":
        """Share each value between the two nearest points, so that the mean stays as it is."""
        is_kept = np.abs(values.ratios) < DECISIVE
        below, excess = np.divmod(values.ratios[is_kept] / step, 1)
        first = int(below.min(initial=0))
        positions = np.concatenate([below, below + 1]).astype(np.intp) - first
        weights = np.hstack([values.shares[:, is_kept] * (1 - excess), values.shares[:, is_kept] * excess])
        return cls(first, np.array([np.bincount(positions, row, 1) for row in weights]))

    def plus(self, other: "_Lattice", step: float) -> "_Lattice":
        """Return the distribution of the sum, without the ends that hold only rounding or that are decisive."""
        size = self.shares.shape[1] + other.shares.shape[1] - 1
        padded, first = 2 ** math.ceil(math.log2(size + 1)), self.first + other.first
        shares = np.fft.irfft(np.fft.rfft(self.shares, padded) * np.fft.rfft(other.shares, padded))[:, :size]
        shares[shares < 1e-15 * shares.max(axis=1, keepdims=True)] = 0.0
        kept = np.flatnonzero(shares.any(axis=0) & (np.abs(first + np.arange(size)) * step < DECISIVE))
        return (
            _Lattice(first + kept[0], shares[:, kept[0] : kept[-1] + 1]) if len(kept) else _Lattice(0, np.zeros((2, 1)))
        )


def lattice_sum(parts: list[RatioValues], step: float, progress: Progress) -> RatioValues:
    """Return the distribution of the sum of some ratios, on the multiples of a step. They are added in pairs."""
    lattices = [_Lattice.of(each, step) for each in parts]
    while len(lattices) > 1:
        progress(0.5)
        pairs = zip(lattices[::2], lattices[1::2], strict=False)
        lattices = [*(one.plus(other, step) for one, other in pairs), *lattices[len(lattices) // 2 * 2 :]]
    ((first, shares),) = lattices
    return RatioValues(np.arange(first, first + shares.shape[1], dtype=float) * step, shares)
