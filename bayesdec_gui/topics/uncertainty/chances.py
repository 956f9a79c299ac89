"""Finds how often each action is the best, over draws of the unknown inputs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.quasi_random import half_width

REPEATS = 8
TARGET_ERROR = 0.005
_FEW_DRAWS = 3
_SIZES = 2**11, 2**13, 2**15


class Chances(NamedTuple):
    """Holds each action's probability of being the best one."""

    probabilities: Floats
    error: float
    """How far any of them may be off through sampling, with 99% confidence."""
    best_on_average: tuple[int, ...] = ()
    """The action of least mean risk over the draws, and any that tie with it, if that was worked out."""


def chances_of_best(best_actions: Callable[[int, int], Ints], actions: int) -> Chances:
    """Count the best actions of ever more draws, until the shares are within `TARGET_ERROR`.

    `best_actions(size, repeat)` returns the best action under each of `size` draws, which differ with `repeat`.
    """
    for size in _SIZES:
        chosen = (best_actions(size, repeat) for repeat in range(REPEATS))
        counts = np.array([np.bincount(each[each != IMPOSSIBLE], minlength=actions) for each in chosen])
        shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
        # Repeats whose counts happen to agree show no spread, though each may still be off by a few draws.
        if (error := max(float(half_width(shares).max()), _FEW_DRAWS / size)) <= TARGET_ERROR:
            break
    return Chances(shares.mean(axis=0), error)
