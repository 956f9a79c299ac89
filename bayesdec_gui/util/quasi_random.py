"""Draws scrambled Sobol points, and bounds the error of an estimate from its independent repeats."""

import numpy as np

from bayesdec_gui.util.arrays import Floats

MOST_DIMENSIONS = 21201
"""The most dimensions for which SciPy has Sobol numbers."""
_GRID = 2**30  # SciPy's Sobol numbers are whole multiples of 1 over this
_STUDENT_99 = {8: 3.499, 16: 2.947}  # the two-sided 99% point, by the number of repeats


def sobol_uniforms(dimensions: int, points: int, random: "np.random.Generator") -> Floats:
    """Return a scrambled Sobol set as dimensions × points, none of them 0. `points` must be a power of 2."""
    from scipy.stats import qmc  # slow to import

    return qmc.Sobol(dimensions, seed=random).random(points).T + 0.5 / _GRID


class ShiftedSobol:
    """Makes many Sobol sets from one scrambling, which is slow, by flipping some binary digits at random for each.

    Such a digital shift keeps a set evenly spread, and leaves the errors of any two sets uncorrelated.
    """

    def __init__(self, dimensions: int, seed: list[int]) -> None:
        self._dimensions, self._seed = dimensions, seed
        self._digits: dict[int, np.ndarray] = {}

    def uniforms(self, number: int, points: int) -> Floats:
        """Return the set with this number, in the form that `sobol_uniforms` gives."""
        if points not in self._digits:
            scrambled = sobol_uniforms(self._dimensions, points, np.random.default_rng([*self._seed, 0]))
            self._digits[points] = (scrambled * _GRID).astype(np.int32)
        shift = np.random.default_rng([*self._seed, 1 + number]).integers(_GRID, size=(self._dimensions, 1))
        return ((self._digits[points] ^ shift) + 0.5) / _GRID


def half_width(estimates: Floats) -> Floats:
    """Return half the width of the 99% Student t interval for the mean of 8 or 16 repeats, which lie along axis 0."""
    return _STUDENT_99[len(estimates)] * estimates.std(axis=0, ddof=1) / np.sqrt(len(estimates))
