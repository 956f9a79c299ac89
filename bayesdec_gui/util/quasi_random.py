"""Draws scrambled Sobol points, and bounds the error of an estimate from its independent repeats."""

import functools
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.util.arrays import Floats

MOST_DIMENSIONS = 21201
"""The most dimensions for which SciPy has Sobol numbers."""
SOBOL_BITS = 16
"""How many binary digits `sobol_digits` gives, and so the most points that it can tell apart."""
_GRID = 2**30  # SciPy's Sobol numbers are whole multiples of 1 over this
_STUDENT_99 = {8: 3.499, 16: 2.947}  # the two-sided 99% point, by the number of repeats


def sobol_uniforms(dimensions: int, points: int, random: "np.random.Generator") -> Floats:
    """Return a scrambled Sobol set as dimensions × points, none of them 0. `points` must be a power of 2."""
    from scipy.stats import qmc  # slow to import

    return qmc.Sobol(dimensions, seed=random).random(points).T + 0.5 / _GRID


def sobol_digits(dimensions: int, points: int) -> NDArray[np.uint16]:
    """Return the leading binary digits of the first Sobol points, unscrambled, as dimensions × points.

    `points` must be a power of 2. Beyond `MOST_DIMENSIONS`, the dimensions repeat.
    """
    directions = _directions(min(dimensions, MOST_DIMENSIONS))[np.arange(dimensions) % MOST_DIMENSIONS]
    digits = np.zeros((dimensions, points), np.uint16)
    for bit in range(points.bit_length() - 1):
        digits[:, 2**bit : 2 ** (bit + 1)] = digits[:, : 2**bit] ^ directions[:, bit, None]
    return digits


@functools.lru_cache(maxsize=4)
def _directions(dimensions: int) -> NDArray[np.uint16]:
    """Return Joe and Kuo's direction numbers, as dimensions × bits.

    They are read from SciPy's own file, since importing `scipy.stats` takes longer than most evaluations.
    """
    try:
        with (resources.files("scipy") / "stats" / "_sobol_direction_numbers.npz").open("rb") as file:
            table = np.load(file)
            polynomials, firsts = table["poly"][1:dimensions].tolist(), table["vinit"][1:dimensions].tolist()
    except (OSError, KeyError):  # the file is no public part of SciPy
        return _directions_from_points(dimensions)
    rows = [[1] * SOBOL_BITS]
    for polynomial, first in zip(polynomials, firsts, strict=True):
        degree = polynomial.bit_length() - 1
        row = first[:degree]
        while len(row) < SOBOL_BITS:
            number = row[-degree]
            for back in range(1, degree + 1):
                number ^= (polynomial >> (degree - back) & 1) * row[-back] << back
            row.append(number)
        rows.append(row[:SOBOL_BITS])
    return (np.array(rows) << np.arange(SOBOL_BITS)[::-1]).astype(np.uint16)


def _directions_from_points(dimensions: int) -> NDArray[np.uint16]:
    """Return the same numbers from SciPy's sequence, in which they are the points just before each power of 2."""
    from scipy.stats import qmc  # slow to import

    sobol = qmc.Sobol(dimensions, scramble=False)
    points = [sobol.reset().fast_forward(2 ** (bit + 1) - 1).random(1)[0] for bit in range(SOBOL_BITS)]
    return (np.array(points).T * 2**SOBOL_BITS).astype(np.uint16)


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
