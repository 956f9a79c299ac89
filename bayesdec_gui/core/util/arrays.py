"""Array types. Classes and actions run along the first axis, cases along the last."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

SEED = 1763
"""Of every random draw, so that a figure comes out the same each time."""


def log(values: Floats) -> Floats:
    """The logarithm, with log 0 = −∞ and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(values)


def log_sum(terms: Floats) -> Floats:
    """log Σ exp(terms) over the first axis; SciPy's is several times slower on small arrays."""
    top = terms.max(axis=0)
    top = np.where(np.isfinite(top), top, 0.0)
    with np.errstate(over="ignore"):
        return log(np.exp(terms - top).sum(axis=0)) + top


def smallest_step(x: Floats) -> Floats:
    """The smallest step from x that is worth taking: one unit in its last place, and 1e-300 at zero."""
    return np.maximum(np.abs(np.spacing(x)), 1e-300)
