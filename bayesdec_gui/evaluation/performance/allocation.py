"""Shares the cases among the classes and their tilts, so that most fall where they narrow one rule's errors.

A small trial gives the variance that each figure would have under any shares. The shares then lower a weighted sum of
the logs of those variances: of the risk, of the cells with the widest errors, and of every cell however rare.
The trial's own cases are not counted, so the choice brings no bias.
"""

import numpy as np

from bayesdec_gui.evaluation.performance.sampler import Sampler
from bayesdec_gui.evaluation.performance.tallying import Tally
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.quasi_random import SOBOL_BITS

_TRIAL_CASES = 4096
_LEAST_TRIAL_SIZE = 32
_LEAST_SIZE = 16
_ROUNDS = 5
_STEP = 0.8  # a full step can overshoot
_RISK, _WIDEST, _EVERY_CELL, _EVERY_CLASS = 0.3, 0.35, 0.2, 0.15
_KEPT_EVEN = 0.12  # the share of the cases that stay where they were, for whatever the trial missed
_RAREST = 1e-13  # share of a class; a rarer cell is within the least error that is ever stated
_USUAL_SOURCES = 80  # with fewer, each has a larger Sobol set, which gains more from being even
_SHARE_OF_CASES = (0.25, 1.0)
_SPARED = 8  # if there is no other cell, the cases are this many times fewer


def allocated(sampler: Sampler, even: Ints, tally: Tally, priors: Floats, loss: Floats) -> Ints:
    """Return how many cases to draw from each source, given the sizes that would suit any rule."""
    sizes = np.maximum(even >> max(int(np.log2(even.sum() / _TRIAL_CASES)), 0), _LEAST_TRIAL_SIZE)
    repeat = sampler.repeat(sampler.layout(sizes), 0)
    parts = [
        (each.densities / repeat.expected(each).astype(float)[:, None], tally.actions(repeat, each).clip(0))
        for each in repeat.weighed()
    ]
    densities, actions = (np.concatenate(each) for each in zip(*parts, strict=True))
    weights = np.ascontiguousarray(densities[:, : len(priors)].T)

    def by_action(values: Floats) -> Floats:
        return np.array([np.bincount(actions, row, loss.shape[1]) for row in values])

    cells = by_action(weights)
    cells /= cells.sum(axis=1, keepdims=True)
    is_main = np.arange(loss.shape[1]) == cells.argmax(axis=1)[:, None]
    is_seen = (cells > _RAREST) & ~is_main
    if not is_seen.any():
        return np.maximum(even // _SPARED, _LEAST_SIZE)
    is_main &= is_seen.any(axis=1, keepdims=True)
    rest = _of_the_others(cells)
    excess = priors[:, None] * (loss - (cells * loss).sum(axis=1, keepdims=True))
    of_risk, squares = np.einsum("kn,kn->n", weights, excess[:, actions]) ** 2, weights**2
    shares = start = even / even.sum()
    found = []
    for number in range(_ROUNDS + 1):
        spread = 1 / np.einsum("ns,s->n", densities, shares)
        inside = by_action(squares * spread)
        variances = (inside * rest**2 + _of_the_others(inside) * cells**2).clip(1e-200)
        widest = (priors[:, None] ** 2 * variances) ** 2
        found.append((np.einsum("n,n->", of_risk, spread), np.sqrt(widest.max())))
        if number == _ROUNDS:
            break
        votes = _WIDEST * widest / (widest.sum() or 1) + _EVERY_CELL * is_seen / is_seen.sum()
        votes = (votes + _EVERY_CLASS * is_main / is_main.sum()) / variances
        per_square = votes * rest**2 + _of_the_others(votes * cells**2)
        needs = np.einsum("kn,kn->n", squares, per_square[:, actions]) + _RISK * of_risk / (found[-1][0] or 1)
        shares = shares * np.einsum("n,ns->s", needs * spread**2, densities) ** _STEP
        shares = (1 - _KEPT_EVEN / _ROUNDS) * shares / shares.sum() + _KEPT_EVEN / _ROUNDS * start
    # The variances that are left say how many of the even cases now give the same errors.
    left = np.max(np.array(found[-1]) / np.maximum(found[0], 1e-300)) * (len(even) / _USUAL_SOURCES) ** 0.25
    cases = even.sum() * np.clip(left, *_SHARE_OF_CASES)
    wanted = cases * ((1 - _KEPT_EVEN) * shares + _KEPT_EVEN * start)
    return 2 ** np.log2(wanted.clip(_LEAST_SIZE, 2**SOBOL_BITS)).round().astype(np.intp)


def _of_the_others(table: Floats) -> Floats:
    """Return for each cell the sum of the rest of its row, without the cancellation of a subtraction."""
    return np.einsum("ka,ab->kb", table, 1 - np.eye(table.shape[1]))
