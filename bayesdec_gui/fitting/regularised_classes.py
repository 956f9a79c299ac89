"""Fits the default's class models: Gaussians whose covariances are shrunk, and tables in which no count is zero."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_gui.fitting.distinct_rows import DistinctRows
from bayesdec_gui.fitting.normal_estimates import moments_by_em
from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.model.likelihoods.features import Distribution, Feature
from bayesdec_gui.model.likelihoods.gaussian import ClassModel, Gaussian, MultivariateNormal
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import SIZE_LIMITS
from bayesdec_gui.util.progress import Progress

_MOST_PATTERNS = 40  # of gaps, each of which needs its own factorisation of every covariance
_MOST_ENTRIES = 200_000  # classes × numbers², beyond which each class's own covariance takes too long to try
_LEAST_SHRINKAGE = 1e-4


class Covariances(NamedTuple):
    """Says how far the classes' covariances are regularised, as in Friedman's regularised discriminant analysis."""

    pooled_cases: float
    """How many cases' worth of the pooled covariance is added to each class's own. It is infinite for LDA."""
    shrinkage: float
    """The share by which every correlation is cut. It is 1 for naive Bayes."""

    def of(self, scatters: Floats, counts: Floats) -> Floats:
        """Return the covariances, from scatters that are … × classes × numbers × numbers, and counts to match."""
        sizes = counts[..., None, None]
        pooled = scatters.sum(axis=-3, keepdims=True) / sizes.sum(axis=-3, keepdims=True)
        is_pooled = math.isinf(self.pooled_cases)
        own = pooled if is_pooled else (scatters + self.pooled_cases * pooled) / (sizes + self.pooled_cases)
        return own * np.where(np.eye(own.shape[-1]), 1.0, 1 - self.shrinkage)


class ClassMoments(NamedTuple):
    """Holds each class's moments under several weightings of the rows. The first two axes are fits × classes."""

    counts: Floats
    means: Floats
    scatters: Floats

    @property
    def vary(self) -> bool:
        """Whether every number varies within some class, in every fit."""
        return bool((np.diagonal(self.scatters.sum(axis=1), axis1=1, axis2=2) > 0).all())


def class_moments(numbers: DistinctRows, weights: Floats) -> ClassMoments:
    """Return the moments for each row of `weights`, from the values that are there.

    A class with no value of a number is taken to be like all the rows together.
    """

    def moments(x: Floats, w: Floats) -> tuple[Floats, Floats, Floats]:
        seen = w @ ~np.isnan(x).T
        # Measured from one of its own values, a constant has a scatter of exactly 0.
        origin = np.nan_to_num(np.array([np.fmin.reduce(x[:, each > 0], axis=1) for each in w]))
        offsets = np.nan_to_num(x - origin[:, :, None])
        shift = (offsets @ w[:, :, None])[:, :, 0] / np.maximum(seen, 1e-300)
        offsets = np.where(np.isnan(x), 0.0, offsets - shift[:, :, None])
        offsets *= np.sqrt(w[:, None, :] / np.where(seen > 0, seen, 1)[:, :, None])
        return seen, origin + shift, offsets @ offsets.mT

    by_class = [moments(numbers.values[:, rows], weights[:, rows]) for rows in numbers.by_class]
    seen, means, covariances = (np.stack(each, axis=1) for each in zip(*by_class, strict=True))
    if not seen.all():
        _, mean, covariance = moments(numbers.values, weights)
        means = np.where(seen > 0, means, mean[:, None])
        covariances += (seen == 0)[..., None] * np.eye(means.shape[-1]) * covariance[:, None]
    counts = np.column_stack([weights[:, rows].sum(axis=1) for rows in numbers.by_class])
    return ClassMoments(counts, means, covariances * counts[..., None, None])


def covariances_to_try(numbers: DistinctRows) -> list[Covariances]:
    """Return the ways to regularise that suit these rows, from the simplest."""
    size = len(numbers.values)
    shrinkages = [max(min(1 / numbers.weights.sum(), 0.05), _LEAST_SHRINKAGE), 0.1, 0.3, 1.0]
    if not 1 < size <= SIZE_LIMITS["variables in one Gaussian"] or len(_patterns(numbers.values)) > _MOST_PATTERNS:
        shrinkages = [1.0]
    return [
        Covariances(pooled_cases, shrinkage)
        for pooled_cases in (math.inf, 8.0 * (size + 1), size + 1.0)
        for shrinkage in shrinkages
        if math.isinf(pooled_cases) or shrinkage == 1 or numbers.classes * size**2 <= _MOST_ENTRIES
    ]


def _patterns(values: Floats) -> Floats:
    """Return each distinct set of the columns that a row has, as patterns × columns."""
    is_seen = ~np.isnan(values.T)
    return is_seen[:1] if is_seen.all() else np.unique(is_seen, axis=0)


def normal_log_likelihoods(moments: ClassMoments, how: Covariances, x: Floats) -> Floats:
    """Return log p(x|C) as fits × classes × rows, less a term that the classes share.

    `x` holds the rows to score under each fit, as fits × numbers × rows.
    """
    covariances, offsets = how.of(moments.scatters, moments.counts), x[:, None] - moments.means[..., None]
    sds = np.sqrt(np.diagonal(covariances, axis1=2, axis2=3))[..., None]
    scores = offsets / sds
    logs = -np.nansum(np.log(sds) + scores**2 / 2, axis=2)
    if how.shrinkage == 1:
        return logs
    correlations, is_seen = covariances / sds / sds.mT, ~np.isnan(x)
    for pattern in _patterns(np.hstack(list(x))):
        if len(axes := np.flatnonzero(pattern)) > 1:
            has_it = (is_seen == pattern[:, None]).all(axis=1)
            root = np.linalg.cholesky(correlations[:, :, axes[:, None], axes])
            own = np.nan_to_num(scores[:, :, axes])
            log_root = np.log(np.diagonal(root, axis1=2, axis2=3)).sum(axis=2, keepdims=True)
            logs += has_it[:, None] * ((own**2 - (np.linalg.inv(root) @ own) ** 2).sum(axis=2) / 2 - log_root)
    return logs


def normal_features(names: Sequence[str], numbers: DistinctRows, how: Covariances, progress: Progress) -> list[Feature]:
    """Return one Gaussian for all the numbers, or a normal for each if they are taken to be independent."""
    counts, means, scatters = (each[0] for each in class_moments(numbers, numbers.weights[None]))

    def covariances_of(own: Sequence[Floats]) -> list[Floats]:
        return list(np.broadcast_to(how.of(np.array(own), counts), scatters.shape))

    covariances = covariances_of(list(scatters))
    if how.shrinkage == 1:
        return [
            Distribution(
                name, tuple(Normal(float(m[j]), math.sqrt(c[j, j])) for m, c in zip(means, covariances, strict=True))
            )
            for j, name in enumerate(names)
        ]
    by_class = [numbers.values[:, rows] for rows in numbers.by_class]
    if np.isnan(numbers.values).any() and not any(np.isnan(x).all(axis=1).any() for x in by_class):
        weights = [numbers.weights[rows] for rows in numbers.by_class]
        if (by_em := moments_by_em(by_class, weights, covariances_of, progress)) is not None:
            means, covariances = np.array([each.mean for each in by_em]), covariances_of([e.scatter for e in by_em])
    pairs = zip(means, covariances, strict=True)
    normals = [MultivariateNormal(tuple(mean.tolist()), tuple(map(tuple, cov.tolist()))) for mean, cov in pairs]
    return [Gaussian(tuple(names), tuple(ClassModel.of([normal]) for normal in normals))]


def smoothed_shares(codes: Floats, size: int, rows: DistinctRows, weights: Floats, added: float) -> Floats:
    """Return each class's shares of `size` outcomes for each row of `weights`, as fits × classes × outcomes.

    Each class gets `added` more cases for each outcome, spread as all the rows are. An outcome that no row has gets the
    same small share in every class, and so favours none.
    """
    is_seen = ~np.isnan(codes)
    cells = rows.labels[is_seen] * size + codes[is_seen].astype(np.intp)
    counts = np.array([np.bincount(cells, each[is_seen], rows.classes * size) for each in weights], float)
    counts = counts.reshape(len(weights), rows.classes, size)
    totals = counts.sum(axis=1, keepdims=True)
    pooled = (totals + 0.5) / (totals + 0.5).sum(axis=2, keepdims=True)
    padded = (counts + added * size * pooled) * (totals > 0)
    shares = padded / np.maximum(padded.sum(axis=2, keepdims=True), 1e-300)
    return np.where(totals > 0, shares * (pooled * (totals > 0)).sum(axis=2, keepdims=True), pooled)
