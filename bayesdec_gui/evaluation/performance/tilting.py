"""Finds densities that are tilted from a class towards a rival, so that draws from them meet rare errors.

The tilt of class k towards class j is proportional to p(x|k)^(1 − t) p(x|j)^t. Its cases are those by which k most
often passes for j, and a t above 1 goes on past j.
Each class gets several tilts, at set distances, so that one of them lies near any rule's boundary.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.likelihoods.gaussian import MultivariateNormal
from bayesdec_gui.util.arrays import Floats, Ints

_DISTANCES = (1.6, 3.0, 4.3, 5.6)  # √(2 KL) from the class, in standard deviations if it is normal; 6 is 1e-9
_MOST_RIVALS = 3
_MOST_TILTS = 160  # each needs draws of its own, and each draw is weighed by all of them
_MOST_WORK = 2500  # tilts × variables, beyond which weighting each draw would take too long
_LARGEST_TILT = 200.0
_BISECTIONS = 11
_LEAST_VARIANCE = 1e-9  # as a share of the greatest, for an eigenvalue to keep its digits

Divergences = Callable[[Floats], Floats]
"""Takes how far each of some tilts goes, and returns its Kullback-Leibler divergence from its own class."""


class Tilts(NamedTuple):
    """Says for each tilt which class is tilted towards which, and how far."""

    own: Ints
    rival: Ints
    t: Floats


NO_TILTS = Tilts(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))


def rival_count(classes: int, variables: int) -> int:
    """Return how many rivals each class is tilted towards. A very large model has none, and misses rare errors."""
    most_tilts = min(_MOST_TILTS, _MOST_WORK // variables)
    # Two classes always get their tilts, and more get as many rivals as the time allows.
    return max(min(classes - 1, _MOST_RIVALS, most_tilts // (classes * len(_DISTANCES))), int(classes == 2))


def tilts_towards(rivals: Ints, features: Sequence[Callable[[Ints, Ints], Divergences]]) -> Tilts:
    """Find the tilts that lie at the set distances from their classes, or the furthest where none does.

    `rivals` is classes × rivals. Each of `features` gives one feature's divergences, from the own and rival classes.
    """
    own, rival = np.repeat(np.arange(len(rivals)), rivals.shape[1] * len(_DISTANCES)), rivals.repeat(len(_DISTANCES))
    divergences = [each(own, rival) for each in features]
    wanted = np.tile(_DISTANCES, rivals.size) ** 2 / 2
    low, high = np.full(len(own), math.log(1e-9)), np.full(len(own), math.log(_LARGEST_TILT))
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        is_short = np.sum([each(np.exp(middle)) for each in divergences], axis=0) < wanted
        low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    return Tilts(own, rival, np.exp(low))


class NormalPair(NamedTuple):
    """Holds two normals in coordinates in which the first is standard and the second has independent axes."""

    origin: Floats
    axes: Floats
    means: Floats
    precisions: Floats

    @classmethod
    def of(cls, own: MultivariateNormal, rival: MultivariateNormal) -> "NormalPair":
        factor = own.sds[:, None] * np.linalg.cholesky(own.correlations)
        whitened = np.linalg.solve(factor, np.linalg.solve(factor, np.array(rival.covariance)).T)
        variances, rotation = np.linalg.eigh(whitened)
        if variances[0] < _LEAST_VARIANCE * variances[-1]:  # it is lost in rounding, but its square root is not
            rival_factor = rival.sds[:, None] * np.linalg.cholesky(rival.correlations)
            _, roots, turned = np.linalg.svd(np.linalg.solve(rival_factor, factor))
            variances, rotation = roots.clip(1e-100) ** -2, turned.T
        means = rotation.T @ np.linalg.solve(factor, np.subtract(rival.mean, own.mean))
        return cls(np.array(own.mean), factor @ rotation, means, 1 / variances)
