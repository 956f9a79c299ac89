"""Finds the distribution of two classes' log-likelihood ratio over many independent variables, by convolution.

The ratio of the whole case is the sum of each variable's own. Each is put on a common lattice, and the lattices are
convolved by FFT. That takes a second where sampling a thousand variables takes minutes, and it sees rare errors.

A lattice blurs a ratio that many cases share exactly, and so would split them between two actions. Such a value is
called a point mass, and the lattice is not used near one.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bayesdec_gui.evaluation.performance.ratio_sums import DECISIVE, RatioValues, exact_sums, lattice_sum
from bayesdec_gui.evaluation.performance.result import Estimate
from bayesdec_gui.evaluation.performance.tilting import NormalPair
from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.model.likelihoods.features import Distribution, Feature, Table
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.odds import odds_cuts
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import Progress, part_of, with_progress
from bayesdec_gui.util.remembering import remembered

_FEWEST_VARIABLES = 12  # fewer are sampled quickly enough
_CELL_SCORES = np.linspace(-8, 8, 401)
_MOST_LISTED_COUNTS = 400  # a count with more values is cut into cells, like a number
_STEPS_PER_SD = 3000
_FARTHEST_CUT = 50.0  # in log-likelihood ratio, and far enough inside DECISIVE to be unaffected by it
_ROUNDING = 1e-12  # the probability that the FFT's rounding may misplace
_LEAST_RELATIVE_ERROR = 1e-5  # in case the fine and the coarse results agree by chance
_BLUR_REACH = 3  # in standard deviations of the blur
_LEAST_POINT_MASS = 1e-4  # a lighter one is only added to the stated error

DensityPair = tuple[Density, ...]


class RatioDistribution(NamedTuple):
    """Holds the distribution of the log-likelihood ratio, and what is needed to judge its error."""

    fine: RatioValues
    coarse: RatioValues
    """The same from cells and a lattice that are twice as wide."""
    step: float = 0.0
    """The spacing of the lattice, or 0 if the distribution is exact."""
    blur: float = 0.0
    """The standard deviation that rounding to the lattice adds to the ratio."""

    def point_masses(self) -> Floats:
        """Return the ratios at which the lattice has a narrow peak, and so may be wrong."""
        if not self.step:
            return np.empty(0)
        reach, points = math.ceil(_BLUR_REACH * self.blur / self.step), np.arange(len(self.fine.ratios))
        below = np.pad(self.fine.shares.cumsum(axis=1), ((0, 0), (1, 0)))
        narrow, wide = (
            below.take(points + width + 1, axis=1, mode="clip") - below.take(points - width, axis=1, mode="clip")
            for width in (reach, 3 * reach + 1)
        )
        return self.fine.ratios[(narrow - wide / 3).max(axis=0) > _LEAST_POINT_MASS]


def applies_to(model: ProbabilityModel) -> bool:
    """Return whether a generative model has two classes and many variables, none of them in a mixture of Gaussians."""
    if len(model.classes) != 2 or len(model.variables) < _FEWEST_VARIABLES:
        return False
    return not any(isinstance(each, Gaussian) and any(m.family for m in each.per_class) for each in model.features)


def _density_pairs(feature: Feature) -> Iterator[DensityPair]:
    """Yield the two classes' densities for each variable. A Gaussian's are turned so that they are independent."""
    if isinstance(feature, Distribution):
        yield feature.per_class
    elif isinstance(feature, Gaussian):
        pair = NormalPair.of(*(each.normals[0] for each in feature.per_class))
        for mean, precision in zip(pair.means.tolist(), pair.precisions.tolist(), strict=True):
            yield Normal(0.0, 1.0), Normal(mean, max(precision**-0.5, 1e-12 * abs(mean)))  # or floats have no cells


def _as_table(densities: DensityPair) -> Floats | None:
    """Return P(value|C) for each value of a count, or None if it has too many values or is not a count."""
    if not densities[0].counts:
        return None
    ends = np.concatenate([part.quantiles(_CELL_SCORES[[0, -1]]) for each in densities for _, part in each.parts])
    if np.ptp(ends) > _MOST_LISTED_COUNTS:
        return None
    return np.exp([each.log_density(np.arange(ends.min(), ends.max() + 1, dtype=float)) for each in densities])


def _cells(densities: DensityPair) -> Floats:
    """Cut a number's range into fine cells, and return P(cell|C)."""
    points = np.concatenate([part.quantiles(_CELL_SCORES) for each in densities for _, part in each.parts])
    edges = np.unique(np.concatenate([points - 0.5, points + 0.5]) if densities[0].counts else points)
    below, above = np.swapaxes([each.tails(np.concatenate([[-np.inf], edges, [np.inf]])) for each in densities], 0, 1)
    return np.where(below[:, :-1] < 0.5, np.diff(below), -np.diff(above)).clip(0)


def _joined_in_pairs(cells: Floats) -> Floats:
    return np.add.reduceat(cells, np.arange(0, cells.shape[1], 2), axis=1)


def _find_distribution(features: tuple[Feature, ...], progress: Progress) -> RatioDistribution:
    tables, cells = [np.array(each.likelihoods) for each in features if isinstance(each, Table)], []
    informative = [pair for feature in features for pair in _density_pairs(feature) if pair[0] != pair[1]]
    for pair in with_progress(informative, part_of(progress, 0, 0.5)):
        if (table := _as_table(pair)) is None:
            cells.append(_cells(pair))
        else:
            tables.append(table)
    sums = exact_sums(tables or [np.ones((2, 1))])
    if len(sums) == 1 and not cells:
        return RatioDistribution(sums[0], sums[0])
    fine, coarse = ([*sums, *map(RatioValues.of, each)] for each in (cells, map(_joined_in_pairs, cells)))
    # Near any threshold both classes count, so the spread that matters is under their geometric mean.
    variance = sum(np.sqrt(each.shares.prod(axis=0)) @ each.ratios**2 for each in fine)
    reach = min(sum(np.abs(each.ratios).max(initial=0) for each in fine), DECISIVE)
    step = max(math.sqrt(variance) / _STEPS_PER_SD, reach / 2**16, 1e-9)
    blur = step * math.sqrt(len(fine) / 4)
    return RatioDistribution(lattice_sum(fine, step, progress), lattice_sum(coarse, 2 * step, progress), step, blur)


@remembered(2)
def _kept(features: tuple[Feature, ...]) -> list[RatioDistribution]:
    """Return the list that keeps these features' distribution, so that the callback is no part of the cache's key."""
    return []


def ratio_distribution(features: tuple[Feature, ...], progress: Progress) -> RatioDistribution:
    """Return the distribution of some features' log-likelihood ratio. It is kept for other priors and losses."""
    if not (kept := _kept(features)):
        kept.append(_find_distribution(features, progress))
    return kept[0]


def by_convolution(model: ProbabilityModel, policy: Policy, losses: Losses, progress: Progress) -> Estimate | None:
    """Compute the confusion matrix, with bounds on the error of the cells and of the lattice.

    Return None if the lattice cannot place the rule's thresholds: one is beyond its end, or is at a point mass.
    """
    prior_odds = float(model.log_priors[0]) - float(model.log_priors[1])
    cuts = [cut.log_odds - prior_odds for cut in odds_cuts(policy)]
    if not (policy.follows_risks and all(abs(cut) < _FARTHEST_CUT for cut in cuts)):
        return None
    fine, coarse, step, blur = distribution = ratio_distribution(model.features, progress)
    if (np.abs(distribution.point_masses()[:, None] - cuts) <= blur + step).any():
        return None

    def confusion(values: RatioValues, shift: float = 0.0) -> Floats:
        logs, shares = values._replace(ratios=values.ratios + shift).with_decisive_cases()
        actions = policy.choose(bayes_update(model.log_priors[:, None], logs))
        return policy.tally(actions, shares * np.array(model.priors)[:, None])

    def smoothed(values: RatioValues, spacing: float) -> Floats:
        """Return the confusion with each point of a lattice spread evenly over its step."""
        return np.mean([confusion(values, spacing * each) for each in np.linspace(-0.5, 0.5, 17)[1::2]], axis=0)

    if not step:
        return Estimate(confusion(fine))
    best = smoothed(fine, step)
    # A light point mass at a threshold shows as more probability close to it than a wider stretch would suggest.
    narrow, wide = (confusion(fine, k * blur) - confusion(fine, -k * blur) for k in (_BLUR_REACH, 3 * _BLUR_REACH))
    errors = np.abs(best - smoothed(coarse, 2 * step)) + np.abs(narrow - wide / 3) + _ROUNDING
    errors += _LEAST_RELATIVE_ERROR * np.minimum(best, best.sum(1, keepdims=True) - best)
    risk_error = float((errors * (losses.matrix - losses.matrix.min(axis=1, keepdims=True))).sum())
    return Estimate(best, "integration", float(errors.sum(axis=0).max()), risk_error, errors)
