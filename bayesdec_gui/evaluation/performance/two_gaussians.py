"""Computes the confusion matrix of two normal classes in the plane, whose log odds are a quadratic.

In a class's own standard scores, turned to suit the quadratic, the log odds are a sum of one part in u and one in v.
The boundaries in v then have a closed form, and u is integrated between the places where they appear or vanish.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from bayesdec_gui.evaluation.performance.result import Estimate
from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.rules.bayes import Belief
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.odds import odds_cuts
from bayesdec_gui.rules.rule_2d import Rule2D, Term
from bayesdec_gui.util.arrays import Floats, distinct

_EDGES = np.array([-8.0, -4.0, -2.0, 0.0, 2.0, 4.0, 8.0])  # of the stretches of u
_OUTSIDE = 1e-14  # the share of a class that may lie beyond them
_ROUNDING = 1e-9  # of a probability, from that of the largest coefficients
_TOLERANCE, _RELATIVE_TOLERANCE = 1e-8, 1e-5  # of an action's share of a class
_RAREST = 1e-10  # share of a class; anything rarer is held to the tolerance of this
_SIZES = 1e-6, 1e6  # of the quadratic's coefficients. Beyond these, rounding could move a boundary.
_COARSE_NODES, _FINE_NODES = 20, 31
_PROBES = Belief(-np.logaddexp(0, np.outer([-1, 1], [-600, 0.3, 600])), np.zeros(3))  # at these log odds
_STANDARD = Normal(0.0, 1.0)


@cache
def _quadrature() -> tuple[Floats, Floats]:
    """Return the nodes and weights on 0 to 1 of Gauss's coarse rule, and then those of the fine one.

    They are crowded to the ends, so that a square root there becomes smooth.
    """
    nodes, weights = np.hstack([np.polynomial.legendre.leggauss(each) for each in (_COARSE_NODES, _FINE_NODES)])
    return (1 + np.sin(np.pi / 2 * nodes)) / 2, weights * np.pi / 4 * np.cos(np.pi / 2 * nodes)


class _LogOdds(NamedTuple):
    """Holds the log odds as a·u² + b·u + c·v² + d·v + constant, for u and v that are standard normal."""

    a: float
    b: float
    c: float
    d: float
    constant: float


def of_two_gaussians(plane: Rule2D, losses: Losses) -> Estimate | None:
    """Return the confusion matrix, or None if the classes are not two normals or this method is not sure of it."""
    terms = [term for each in plane.terms for term in each]
    are_normal = all(type(each.x_density) is Normal and type(each.y_density) is Normal for each in terms)
    if not (len(terms) == len(plane.terms) == 2 and are_normal and np.isfinite(plane.log_priors).all()):
        return None
    if plane.policy.adjustment is not None:
        return None
    cuts = odds_cuts(plane.policy)
    lowest, between, highest = plane.policy.choose(_PROBES).tolist()
    actions = [cuts[0].below, *(each.above for each in cuts)] if cuts else [between]
    if (lowest, highest) != (actions[0], actions[-1]):  # at long odds, two risks can be near enough to count as a tie
        return None
    levels = np.array([each.log_odds for each in cuts]) - (plane.log_priors[0] - plane.log_priors[1])
    confusion, errors = np.zeros((2, *losses.matrix.shape))
    for k, sign in enumerate((1, -1)):
        with np.errstate(all="ignore"):
            odds = _log_odds_under(terms[k], terms[1 - k])
        if odds is None:
            return None
        coarse, fine = (each[::sign] for each in _shares_between(odds, (sign * levels)[::sign]))
        error = np.abs(fine - coarse)
        if not (error <= np.minimum(_TOLERANCE, _RELATIVE_TOLERANCE * np.maximum(fine, _RAREST))).all():
            return None
        prior = math.exp(plane.log_priors[k])
        np.add.at(confusion[k], actions, prior * fine)
        np.add.at(errors[k], actions, prior * (error + _ROUNDING * fine + _OUTSIDE))
    risk_error = float((errors * np.abs(losses.matrix)).sum())
    return Estimate(confusion, "integration", float(errors.sum()), risk_error, errors)


def _log_odds_under(own: Term, other: Term) -> _LogOdds | None:
    """Return the log likelihood ratio of one class to the other in its own standard scores, if that is safe."""
    x, y, other_x, other_y = own.x_density, own.y_density, other.x_density, other.y_density
    assert isinstance(x, Normal) and isinstance(y, Normal)
    assert isinstance(other_x, Normal) and isinstance(other_y, Normal)
    # Where this class's standard scores are z, those of the other are `stretch` @ z + `shift`.
    stretch = np.array([[x.sd / other_x.sd, 0], [(own.shear - other.shear) * x.sd / other_y.sd, y.sd / other_y.sd]])
    rise = y.mean + own.shear * (x.mean - own.pivot) - other_y.mean - other.shear * (x.mean - other.pivot)
    shift = np.array([(x.mean - other_x.mean) / other_x.sd, rise / other_y.sd])
    square, linear = (stretch.T @ stretch - np.eye(2)) / 2, stretch.T @ shift
    constant = float(shift @ shift / 2 - np.log(stretch.diagonal()).sum())
    if not _SIZES[0] < np.abs([*square.flat, *linear, constant]).max() < _SIZES[1]:
        return None
    squares, axes = np.linalg.eigh(square)
    # The part that varies more goes to v, which leaves a gentle function of u.
    u, v = sorted(zip(squares.tolist(), (linear @ axes).tolist(), strict=True), key=lambda p: 2 * p[0] ** 2 + p[1] ** 2)
    return _LogOdds(*u, *v, constant)


def _roots(square: float, linear: float, constants: Floats) -> tuple[Floats, Floats]:
    """Return the lesser and the greater root of each quadratic. They are NaN if it has none, and one may be ±∞."""
    with np.errstate(all="ignore"):
        # This form of the formula never subtracts nearly equal numbers.
        q = -(linear + np.copysign(np.sqrt(linear * linear - 4 * square * constants), linear)) / 2
        one, other = constants / q, q / square
    return np.minimum(one, other), np.maximum(one, other)


def _shares_between(odds: _LogOdds, levels: Floats) -> tuple[Floats, Floats]:
    """Return the chances that the log odds lie below, between and above rising levels, by a coarse and a fine rule."""
    if math.copysign(1, odds.c) < 0:
        coarse, fine = _shares_between(_LogOdds(*(-each for each in odds)), -levels[::-1])
        return coarse[::-1], fine[::-1]
    a, b, c, d, constant = odds
    edges = list(_EDGES)
    if c:  # each level's two roots in v meet where the discriminant is 0, and come nearest where it turns
        edges += [*np.ravel(_roots(a, b, constant - levels - d * d / (4 * c))), -b / (2 * a) if a else 0.0]
    ends = distinct(np.array([each for each in edges if abs(each) <= _EDGES[-1]]))
    widths, (nodes, weights) = np.diff(ends)[:, None], _quadrature()
    u = ends[:-1, None] + widths * nodes
    # The odds are below a level between its roots, so these intervals lie one within the next.
    low, high = _roots(c, d, (a * u + b) * u + constant - levels[:, None, None])
    middle = -d / (2 * c) if c else 0.0
    low, high = (np.where(np.isnan(each), middle, each) for each in (low, high))
    far = np.full((1, *u.shape), np.inf)
    cuts = np.concatenate([-far, low[::-1], high, far])
    masses, count = _STANDARD.mass(cuts[:-1], cuts[1:]), len(levels)
    shares = masses[count:].copy()
    shares[1:] += masses[:count][::-1]
    by_node = (shares * (widths * np.exp(-u * u / 2))).sum(axis=1) * (weights / math.sqrt(2 * math.pi))
    return by_node[:, :_COARSE_NODES].sum(axis=1), by_node[:, _COARSE_NODES:].sum(axis=1)
