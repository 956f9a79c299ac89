"""Draws scrambled Sobol points, and bounds the error of an estimate from its independent repeats."""

import numpy as np

from bayesdec_gui.core.util.arrays import Floats

MOST_DIMENSIONS = 21201
"""The most dimensions for which SciPy has Sobol numbers."""
_STUDENT_99 = {8: 3.499, 16: 2.947}  # the two-sided 99% point, by the number of repeats


def sobol_uniforms(dimensions: int, points: int, random: "np.random.Generator") -> Floats:
    """Return a scrambled Sobol set as dimensions × points, none of them 0. `points` must be a power of 2."""
    from scipy.stats import qmc  # slow to import

    return qmc.Sobol(dimensions, seed=random).random(points).T + 2**-31  # half of the grid's step


def half_width(estimates: Floats) -> Floats:
    """Return half the width of the 99% Student t interval for the mean of 8 or 16 repeats, which lie along axis 0."""
    return _STUDENT_99[len(estimates)] * estimates.std(axis=0, ddof=1) / np.sqrt(len(estimates))
