"""Array types and small numerical helpers. Classes and actions run along the first axis, cases along the last."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Counts = NDArray[Any]
"""Numbers of cases. They are integers, unless rows have weights that are not whole."""

SEED = 1763
"""The default seed of every random draw, so that a figure comes out the same each time."""
NEARLY_INFINITE = 1e300
"""Stands in for an infinite logarithm, so that subtracting one from another does not give NaN."""
_ONE_THREAD_WORK = 250_000  # multiplications
_BLOCK = 40_000  # values, which are few enough to stay in the processor's cache
_FEW_ROWS = 12  # so few are quicker to work on than to choose among
_KEPT_BLOCK = 12_000_000  # bytes
_LEAST_PIECE = 24  # rows


def log(values: Floats) -> Floats:
    """Return the natural logarithm, with log 0 = −∞ and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(values)


def blocks(count: int, size_of_each: int) -> Iterator[slice]:
    """Yield slices that cut `count` rows or columns into blocks, each small enough for the processor's cache.

    The temporary arrays of a block are also reused, where the system would have to clear new pages for large ones.
    """
    step = max(_BLOCK // max(size_of_each, 1), 1)
    return (slice(first, first + step) for first in range(0, max(count, 1), step))


def rows_above(values: Floats, floor: float) -> Ints | slice:
    """Return an index for the rows in which some value is above `floor`, or is NaN. It may take in other rows too.

    Of many classes, only a few are likely anywhere along a short stretch of x.
    """
    if len(values) > _FEW_ROWS:
        rows = (~(values.max(axis=1, initial=-np.inf) <= floor)).nonzero()[0]
        if 0 < len(rows) < 0.8 * len(values):
            return rows
    return slice(None)


def log_sum(terms: Floats) -> Floats:
    """Return log Σ exp(terms) over the first axis. SciPy's `logsumexp` is several times slower on small arrays."""
    if terms.ndim == 2 and _FEW_ROWS < len(terms) < terms.shape[1] and terms.size > _BLOCK:
        return np.concatenate([log_sum(terms[:, each]) for each in blocks(terms.shape[1], len(terms))])
    largest = terms.max(axis=0)
    if terms.ndim == 2 and len(terms) > _FEW_ROWS:
        terms = terms[rows_above(terms, largest.min(initial=np.inf) - 50)]
    # A term this far below the largest adds nothing, and exp is slow where it underflows.
    shifted = np.maximum(terms - np.where(np.isfinite(largest), largest, 0.0), -100.0)
    with np.errstate(over="ignore"):
        return np.log(np.exp(shifted, out=shifted).sum(axis=0)) + largest


def smallest_step(x: Floats) -> Floats:
    """Return the distance from each x to the next float, but at least 1e-300."""
    return np.maximum(np.abs(np.spacing(x)), 1e-300)


def distinct(x: Floats) -> Floats:
    """Return the sorted distinct values, as `np.unique` does. That one loads NumPy's masked arrays, which is slow."""
    ordered = np.sort(x, axis=None)
    is_first = np.ones(len(ordered), bool)
    np.less(ordered[:-1], ordered[1:], out=is_first[1:])
    if len(ordered) and np.isnan(ordered[-1]):
        is_first[np.isnan(ordered).argmax()] = True
    return ordered[is_first]


def weighted_median(values: Floats, weights: Floats) -> float:
    """Return the median as if each value were repeated as often as its weight says. Weights must be above 0."""
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    lower, upper = (order[np.searchsorted(running, running[-1] / 2, side)] for side in ("left", "right"))
    return float(values[lower] + values[upper]) / 2


def weighted_mean_and_sd(values: Floats, weights: Floats) -> tuple[float, float]:
    """Return the weighted mean and standard deviation, with the sum of the weights as the divisor."""
    mean = float(np.average(values, weights=weights))
    return mean, float(np.sqrt(np.average((values - mean) ** 2, weights=weights)))


def as_counts(totals: Counts) -> Counts:
    """Return sums of weights as integers if they all are whole, to within rounding, and otherwise as they are."""
    whole = np.rint(totals)
    is_whole = np.allclose(totals, whole, rtol=1e-13, atol=1e-9 * min(totals.max(initial=0), 1))
    return whole.astype(np.intp) if is_whole and whole.max(initial=0) < 2**53 else totals


def product(matrix: NDArray[Any], columns: NDArray[Any], least_width: int = 4) -> NDArray[Any]:
    """Return `matrix @ columns`, in pieces small enough that BLAS keeps each to one thread.

    Its threads wait for each other, which makes one large product tens of times slower on a busy machine.
    """
    width = max(_ONE_THREAD_WORK // matrix.size, least_width)
    if columns.ndim == 1 or columns.shape[1] <= width:
        return matrix @ columns
    result = np.empty((len(matrix), columns.shape[1]), np.result_type(matrix, columns))
    whole = columns.shape[1] // width * width

    def in_pieces(array: Floats) -> Floats:
        return array[:, :whole].reshape(len(array), -1, width).swapaxes(0, 1)

    np.matmul(matrix, in_pieces(columns), out=in_pieces(result))
    result[:, whole:] = matrix @ columns[:, whole:]
    return result


def rows_times(rows: NDArray[Any], matrix: NDArray[Any], transposed: bool = False) -> NDArray[Any]:
    """Return `rows @ matrix` in their own precision, or its transpose, in pieces as `product` does.

    A large matrix is not worth that, since its pieces would be too thin to be quick.
    """
    height = _ONE_THREAD_WORK // matrix.size
    if height < _LEAST_PIECE or len(rows) <= height:
        return matrix.T @ rows.T if transposed else rows @ matrix
    result = np.empty((len(rows), matrix.shape[1]), rows.dtype, "F" if transposed else "C")
    for start in range(0, len(rows), height):
        np.matmul(rows[start : start + height], matrix, out=result[start : start + height])
    return result.T if transposed else result


def keep_freed_memory() -> None:
    """Spare work on arrays of a few megabytes from asking the system for fresh pages for each of them.

    Linux's allocator hands back every freed block that is larger than any it has handed back before, up to 32 MB. So
    this makes one such block and frees it untouched, which costs nothing.
    """
    np.empty(_KEPT_BLOCK, np.uint8)
