"""Finds the pre-test probabilities at which a test is worth doing (Pauker and Kassirer 1980).

With any number of results and actions, what testing saves at a pre-test probability p is a·p + b·(1 − p). The two
coefficients change only where the action changes, after some result or with no test, so the solution is exact.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_gui.util.arrays import Floats

_ROUNDING = 1e-11  # a relative difference that is only noise


class Switch(NamedTuple):
    """Marks the probability of the positive class at which the action changes from `below` to `above`."""

    at: float
    below: int
    above: int


def worthwhile_ranges(
    likelihoods: Floats, losses: Floats, switches: Sequence[Switch], price: float
) -> list[tuple[float, float]]:
    """Return each range of pre-test probabilities in which testing saves more than its price, in rising order.

    `likelihoods` is classes × results and `losses` is classes × actions, both with the positive class first.
    """
    if not switches:
        return []
    # Not testing is like one more result, which every case gets, and whose loss counts the other way.
    results = np.column_stack([likelihoods[:, likelihoods.any(axis=0)], np.ones(2)])
    signs = np.append(-np.ones(results.shape[1] - 1), 1)
    at, below, above = map(np.array, zip(*switches, strict=True))
    weights = np.outer(at, results[1]), np.outer(1 - at, results[0])
    corners = (weights[0] / (weights[0] + weights[1])).ravel()
    steps = ((losses[:, above] - losses[:, below])[:, :, None] * (signs * results)[:, None]).reshape(2, -1)
    order = corners.argsort()
    savings = steps[:, order].cumsum(axis=1)
    savings[np.abs(savings) < _ROUNDING * np.abs(steps).max(axis=1, keepdims=True)] = 0
    edges = corners[order].tolist()
    ranges: list[tuple[float, float]] = []
    for low, high, (a, b) in zip(edges, edges[1:], (savings - price).T.tolist(), strict=False):
        if max(a, b) <= 0:
            continue
        if min(a, b) < 0:
            root = b / (b - a)
            low, high = (max(low, root), high) if a > b else (low, min(high, root))
        if high - low <= _ROUNDING * high:
            continue
        if ranges and low - ranges[-1][1] <= _ROUNDING * low:
            low = ranges.pop()[0]
        ranges.append((low, high))
    return ranges
