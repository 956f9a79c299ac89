"""Estimates each class's mean and covariance, by expectation-maximisation (EM) if some values are missing.

EM takes the values to be missing at random: whether one is missing may depend on the other values, but not on itself.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.likelihoods.gaussian import is_definite
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.progress import Progress

_TOLERANCE = 1e-11  # EM stops when no estimate moves by more than this many standard deviations
_ROUNDING = 1e-14  # the noise in a step is about this, times the condition number of the covariance
_MOST_STEPS = 5000
_STEPS_PER_CHECK = 100  # after so many, the search gives up if at its pace it would not settle in time
_MOST_VARIANCE = 1e40
_ENTRIES_AT_ONCE = 1 << 22  # bounds the memory for the small matrices of one group of rows


class Moments(NamedTuple):
    """Holds a mean, and the sum over the rows of (x − mean)(x − mean)ᵀ."""

    mean: Floats
    scatter: Floats


def moments(x: Floats, weights: Floats | None = None) -> Moments:
    """Return the moments of complete rows, given as variables × rows, each of which counts as its weight says."""
    offsets = x - x[:, :1]  # a constant then has a scatter of exactly 0, however far from the origin
    shift = np.average(offsets, axis=1, weights=weights)
    offsets -= shift[:, None]
    if weights is not None:
        offsets *= np.sqrt(weights)
    return Moments(x[:, 0] + shift, offsets @ offsets.T)


class _RowsWithGaps(NamedTuple):
    """Holds rows that all lack the same number of values."""

    values: Floats
    """Rows × variables, with NaN in the gaps."""
    patterns: Ints
    """The positions of the missing variables, with a row for each distinct set of them."""
    pattern_of_row: Ints
    weights: Floats


class _Sample:
    """Holds one class's rows (rows × variables), grouped so that the E step needs no loop over them."""

    def __init__(self, rows: Floats, weights: Floats | None) -> None:
        weights = np.ones(len(rows)) if weights is None else weights
        self.size, gaps = weights.sum(), np.isnan(rows).sum(axis=1)
        self._complete_count = weights[gaps == 0].sum()
        self._complete_moments = moments(rows[gaps == 0].T, weights[gaps == 0]) if self._complete_count else None
        self._groups = [
            group
            for count in np.unique(gaps[gaps > 0])
            for group in _groups(rows[gaps == count], weights[gaps == count], count)
        ]

    def expected_moments(self, mean: Floats, covariance: Floats) -> Moments:
        """Return the moments that the rows would have on average, were their gaps drawn from this normal.

        With Λ the inverse of the covariance, the missing part m of a row has the covariance Λₘₘ⁻¹, and lies
        −Λₘₘ⁻¹ Λₘₒ (xₒ − μₒ) from its mean, given the observed part o.
        """
        precision = np.linalg.inv(covariance)
        total, scatter = np.zeros_like(mean), np.zeros_like(covariance)
        count, complete = self._complete_count, self._complete_moments
        if complete is not None:
            total += count * (complete.mean - mean)
            scatter += complete.scatter + count * np.outer(complete.mean - mean, complete.mean - mean)
        for values, patterns, pattern_of_row, weights in self._groups:
            blocks = patterns[:, :, None], patterns[:, None, :]
            uncertainty, missing = np.linalg.inv(precision[blocks]), patterns[pattern_of_row]
            offsets = values - mean
            np.put_along_axis(offsets, missing, 0.0, axis=1)
            pull = np.take_along_axis(offsets @ precision, missing, axis=1)  # Λₘₒ (xₒ − μₒ)
            np.put_along_axis(offsets, missing, -np.einsum("rij,rj->ri", uncertainty[pattern_of_row], pull), axis=1)
            total += weights @ offsets
            scatter += offsets.T * weights @ offsets
            np.add.at(scatter, blocks, np.bincount(pattern_of_row, weights)[:, None, None] * uncertainty)
        shift = total / self.size
        return Moments(mean + shift, (scatter + scatter.T) / 2 - self.size * np.outer(shift, shift))


def _groups(rows: Floats, weights: Floats, gaps: int) -> Iterator[_RowsWithGaps]:
    """Split rows that each lack `gaps` values into groups of a bounded size."""
    step = _ENTRIES_AT_ONCE // gaps**2 + 1
    for start in range(0, len(rows), step):
        values = rows[start : start + step]
        missing = np.nonzero(np.isnan(values))[1].reshape(-1, gaps)
        patterns, pattern_of_row = np.unique(missing, axis=0, return_inverse=True)
        yield _RowsWithGaps(values, patterns, pattern_of_row.ravel(), weights[start : start + step])


def moments_by_em(
    by_class: Sequence[Floats],
    weights: Sequence[Floats | None],
    covariances_of: Callable[[Sequence[Floats]], Sequence[Floats]],
    progress: Progress,
) -> list[Moments] | None:
    """Return each class's expected moments at the maximum of the likelihood of the values that are there.

    Parameters
    ----------
    by_class : sequence of ndarray
        Each class's values as variables × rows, with NaN in the gaps. Every variable needs a value in each class.
    weights : sequence of ndarray or None
        How many cases each of those rows stands for, or None for one each.
    covariances_of : callable
        Turns the classes' scatters into their covariances, which it may pool or shrink. Units must not affect it.
    progress : callable
        Is called at each step, so that the work can be cancelled.

    Returns
    -------
    list of Moments or None
        None if the likelihood has no maximum, because too few rows have their values together, or if the search does
        not settle.
    """
    centres = [np.nanmean(x, axis=1) for x in by_class]
    variances = [np.nanvar(x, axis=1) for x in by_class]
    units = np.sqrt(np.mean(variances, axis=0))
    samples = [_Sample((x.T - centre) / units, w) for x, w, centre in zip(by_class, weights, centres, strict=True)]
    means = [np.zeros(len(units)) for _ in samples]
    scatters = [each.size * np.diag(variance / units**2) for each, variance in zip(samples, variances, strict=True)]
    covariances = covariances_of(scatters)
    excess_at_last_check = np.inf
    for step in range(1, _MOST_STEPS):
        progress(0.0)
        expected = list(map(_Sample.expected_moments, samples, means, covariances))
        new_means, new_covariances = [each.mean for each in expected], covariances_of([e.scatter for e in expected])
        if not all(map(_is_invertible, new_covariances)):
            return None
        excess = max(map(_step_over_tolerance, means, covariances, new_means, new_covariances))
        if excess < 1:
            return [
                Moments(centre + units * each.mean, each.scatter * np.outer(units, units))
                for centre, each in zip(centres, expected, strict=True)
            ]
        if step % _STEPS_PER_CHECK == 0:
            checks_left = (_MOST_STEPS - step) / _STEPS_PER_CHECK
            if np.log(excess) > checks_left * np.log(excess_at_last_check / excess):
                return None
            excess_at_last_check = excess
        means, covariances = new_means, new_covariances
    return None


def _is_invertible(covariance: Floats) -> bool:
    """Return whether a covariance in standard units has neither collapsed nor blown up."""
    variances = np.diagonal(covariance)
    if not 1 / _MOST_VARIANCE < variances.min() <= variances.max() < _MOST_VARIANCE:
        return False
    return is_definite(covariance / np.sqrt(np.outer(variances, variances)))


def _step_over_tolerance(mean: Floats, covariance: Floats, new_mean: Floats, new_covariance: Floats) -> float:
    """Return the largest move in any direction, beside the spread in that direction, as a multiple of the tolerance.

    A covariance that is collapsing shrinks by a steady factor, and so never falls below 1.
    """
    sds = np.sqrt(np.diagonal(covariance))
    eigenvalues, directions = np.linalg.eigh(covariance / np.outer(sds, sds))
    whiten = directions / np.sqrt(eigenvalues) / sds[:, None]
    step = max(
        np.abs((new_mean - mean) @ whiten).max(), np.abs(whiten.T @ (new_covariance - covariance) @ whiten).max()
    )
    return float(step / max(_TOLERANCE, _ROUNDING * eigenvalues[-1] / eigenvalues[0]))
