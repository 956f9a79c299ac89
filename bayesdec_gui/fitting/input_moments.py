"""Estimates how a logistic model's terms vary together, from rows that may have gaps."""

import numpy as np

from bayesdec_gui.model.likelihoods.joint_inputs import MOST_FACTORS, JointInputs
from bayesdec_gui.util.arrays import Bools, Floats

_LEAST_OWN_SHARE = 1e-4  # keeps terms that follow from each other from making the covariance singular
_FACTOR_STEPS = 30
_GAP_STEPS = 12
_DECIMALS = 8  # of a loading


def joint_inputs(terms: Floats, weights: Floats, is_indicator: Bools) -> JointInputs:
    """Return the mean and covariance of terms × rows. Any gaps, which are NaN, are dealt with by EM."""
    gaps, shares = np.isnan(terms), weights / weights.sum()
    seen = np.maximum(~gaps @ shares, 1e-300)
    origin = np.nan_to_num(np.fmin.reduce(terms, axis=1))  # a constant then has a variance of exactly 0
    mean = origin + np.nan_to_num(terms - origin[:, None]) @ shares / seen
    scaled = np.nan_to_num(terms - mean[:, None]) * np.sqrt(shares / seen[:, None])
    inputs = _factored(mean, scaled @ scaled.T, weights.sum(), is_indicator)
    for _ in range(_GAP_STEPS if gaps.any() and len(terms) > 1 else 0):
        filled, factor_covariances = inputs.completed(terms, is_indicator)
        sd, loadings = np.array(inputs.sd), np.array(inputs.loadings)
        mean = origin + (filled - origin[:, None]) @ shares
        offsets = filled - mean[:, None]
        # What the filled values leave out: each one's own variance, and what the doubt about the factors adds.
        covariance = offsets * shares @ offsets.T + np.diag(gaps @ shares * sd**2 * (1 - (loadings**2).sum(axis=1)))
        for root in np.linalg.cholesky(factor_covariances).transpose(2, 1, 0):
            doubt = gaps * (sd[:, None] * loadings @ root)
            covariance += doubt * shares @ doubt.T
        inputs = _factored(mean, covariance, weights.sum(), is_indicator)
    return inputs


def _factored(mean: Floats, covariance: Floats, cases: float, is_indicator: Bools) -> JointInputs:
    """Return the distribution with these moments, its correlations shrunk as if one more case had shown none.

    The factors give the correlations exactly if there are enough of them, and otherwise come from factor analysis.
    """
    sd = np.sqrt(np.diagonal(covariance))
    # A term that never varied gets no loadings, so its sd only has to be above 0.
    sd = np.where(sd > 0, sd, np.where(is_indicator, 1e-3, 1.0))
    correlations = covariance / np.outer(sd, sd) * min(cases / (cases + 1), 1 - _LEAST_OWN_SHARE)
    np.fill_diagonal(correlations, 1.0)
    values, vectors = np.linalg.eigh(correlations)
    rest = max(len(mean) - MOST_FACTORS, 1)
    loadings = vectors[:, rest:] * np.sqrt(np.maximum(values[rest:] - values[:rest].mean(), 0))
    own = 1 - (loadings**2).sum(axis=1)
    for _ in range(_FACTOR_STEPS if rest > 1 else 0):  # Rubin and Thayer's EM
        factor_covariance = np.linalg.inv(np.eye(MOST_FACTORS) + loadings.T / own @ loadings)
        regression = factor_covariance @ (loadings.T / own)
        cross = correlations @ regression.T
        loadings = cross @ np.linalg.inv(factor_covariance + regression @ cross)
        own = np.maximum(1 - (loadings * cross).sum(axis=1), _LEAST_OWN_SHARE)
    loadings /= np.sqrt((loadings**2).sum(axis=1) + own)[:, None]
    rows = tuple(map(tuple, (loadings.round(_DECIMALS) + 0.0).tolist()))
    return JointInputs(tuple(mean.tolist()), tuple(sd.tolist()), rows)
