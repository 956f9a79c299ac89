"""Finds the standard errors of a logistic model's weights, from the curvature of the fit at its best."""

from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.likelihoods.logistic import ErrorMethod, WeightErrors
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.numerals import round_significant

_MOST_WEIGHTS = 200  # the work grows with their square, and nobody reads a longer table
_DIGITS = 7


class Penalty(NamedTuple):
    """Describes a ridge penalty on every class's own slopes, as `SoftmaxRegression` has it."""

    slopes: Floats
    """The precision matrix of a class's own slopes."""
    intercept: float = 0.0
    """The precision of the one intercept of two classes."""


def weight_errors(
    weights: Floats,
    terms: Floats,
    labels: Ints,
    repeats: Floats | None,
    units: Ints | None = None,
    penalty: Penalty | None = None,
) -> WeightErrors:
    """Return the standard errors of fitted weights, or only their method if they cannot be found.

    Parameters
    ----------
    weights : ndarray
        An intercept and the slopes, for each class but the last.
    terms : ndarray
        Terms × rows.
    labels, repeats : ndarray
        Each row's class, and how many cases it stands for.
    units : ndarray, optional
        A code for each row's independent unit, if the counted cases are not independent. The errors are then those of
        the sandwich estimator, times √(units / (units − 1)).
    penalty : Penalty, optional
        What the fit added to its log loss. The errors are then the Laplace posterior's sds.
    """
    method: ErrorMethod = "penalised" if penalty is not None else "wald" if units is None else "robust"
    count = 0 if units is None else np.count_nonzero(np.bincount(units))
    if weights.size > _MOST_WEIGHTS or (method == "robust" and count <= weights.size):
        return WeightErrors(method)
    repeats, classes = np.ones(len(labels)) if repeats is None else repeats, range(len(weights))
    log_odds = np.vstack([weights[:, :1] + weights[:, 1:] @ terms, np.zeros(len(labels))])
    p = special.softmax(log_odds, axis=0)
    # On centred and scaled terms the Hessian stays invertible, whatever the units.
    centre, spread = terms.mean(axis=1), np.where(np.ptp(terms, axis=1) > 0, terms.std(axis=1), 1.0)
    design = np.vstack([np.ones(len(labels)), (terms - centre[:, None]) / spread[:, None]])
    one_class = np.diag(np.append(1.0, 1 / spread))
    one_class[0, 1:] = -centre / spread
    unscaling = np.kron(np.eye(len(weights)), one_class)
    hessian = np.block([[design * (repeats * p[j] * ((j == k) - p[k])) @ design.T for k in classes] for j in classes])
    if penalty is not None:
        precision = np.kron(np.eye(len(weights)) - 1 / len(p), np.pad(penalty.slopes, (1, 0)))
        precision[0, 0] = penalty.intercept
        hessian += unscaling.T @ precision @ unscaling
    try:
        covariance = np.linalg.inv(hessian)
    except np.linalg.LinAlgError:
        return WeightErrors(method)
    if method == "robust" and units is not None:
        scores = np.array([np.bincount(units, x * repeats * ((labels == k) - p[k])) for k in classes for x in design])
        covariance = covariance @ (scores @ scores.T) @ covariance * count / (count - 1)
    variances = np.diagonal(unscaling @ covariance @ unscaling.T).reshape(weights.shape)
    if not np.all((variances > 1e-200) & (variances < 1e200)):
        return WeightErrors(method)
    return WeightErrors(
        method, tuple(tuple(round_significant(x, _DIGITS) for x in row) for row in np.sqrt(variances).tolist())
    )
