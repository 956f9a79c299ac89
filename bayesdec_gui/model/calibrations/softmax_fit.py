"""Fits the posteriors softmax(slope × logits + biases) by weighted maximum likelihood."""

import math
from typing import NamedTuple

import numpy as np

from bayesdec_gui.util.arrays import Floats, Ints, log_sum
from bayesdec_gui.util.optimize import Quadratic, minimize_by_newton
from bayesdec_gui.util.progress import Progress

_MOST_STEPS = 100
_CHUNK = 65_536


class SoftmaxFit(NamedTuple):
    """Holds one slope on the logits, and a bias for each class."""

    slope: float
    biases: Floats
    is_finite: bool
    """False if they would grow without limit, because the logits get every case right."""


def fit_softmax(logits: Floats, labels: Ints, weights: Floats | None, progress: Progress) -> SoftmaxFit:
    """Fit the slope and the biases to logits, as classes × cases. Without `weights`, each case counts once."""
    # Centred and scaled, so that neither the score's origin nor its unit matters.
    z = logits - logits[0]
    centre = z.mean(axis=1)
    z -= centre[:, None]
    unit = float(np.abs(z).mean()) or 1.0
    z /= unit
    case_weights = np.ones(len(labels)) if weights is None else weights
    totals = np.bincount(labels, case_weights, len(z))

    def is_last_step(_: Floats, step: Floats, objective: Quadratic) -> bool:
        return bool(-objective.gradient @ step < 1e-16 * totals.sum() or objective.value < 1e-9)

    start = np.log(totals / totals[0])  # its first entry is a, in place of b[0]
    theta, loss, _ = minimize_by_newton(
        lambda theta: _cross_entropy(theta, z, labels, case_weights), start, is_last_step, _MOST_STEPS, progress
    )
    slope = float(theta[0]) / unit
    return SoftmaxFit(slope, np.append(0.0, theta[1:]) - slope * centre, loss > 1e-6)


def _cross_entropy(theta: Floats, z: Floats, labels: Ints, weights: Floats) -> Quadratic:
    """Return the weighted log loss of softmax(a·z + b), with its gradient and Hessian in theta = (a, b[1], b[2], …)."""
    losses, gradient, hessian = [], np.zeros(len(z)), np.zeros((len(z), len(z)))
    for start in range(0, len(labels), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        x, w, chunk_labels = z[:, chunk], weights[chunk], labels[chunk]
        true_cells = chunk_labels, np.arange(len(chunk_labels))
        log_p = theta[0] * x + np.append(0.0, theta[1:])[:, None]
        log_p -= log_sum(log_p)
        p = np.exp(log_p)
        centred_x, weighted_p = x - (p * x).sum(axis=0), p * w
        losses.append(-(w * log_p[true_cells]).sum())
        # The derivatives are first taken in every bias. Those in a then replace those in b[0], which is fixed.
        slopes = weighted_p.sum(axis=1) - np.bincount(chunk_labels, w, len(z))
        curvature = -np.einsum("in,jn", weighted_p, p)
        curvature += np.diag(weighted_p.sum(axis=1))
        slopes[0] = -(w * centred_x[true_cells]).sum()
        curvature[0] = curvature[:, 0] = (weighted_p * centred_x).sum(axis=1)
        curvature[0, 0] = (weighted_p * centred_x * centred_x).sum()
        gradient, hessian = gradient + slopes, hessian + curvature
    return Quadratic(math.fsum(losses), gradient, hessian)
