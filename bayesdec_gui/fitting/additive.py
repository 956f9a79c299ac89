"""Fits a logistic model that is a sum of terms, each of which has several normal priors for the data to weigh.

The rows enter only through the slope and the curvature of their log likelihood in the terms' values. Every prior is
then judged by its Laplace evidence on those small matrices, which is why many can be tried in each fold.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import Progress

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_ROUNDS, _MOST_STEPS, _MOST_HALVINGS = 4, 50, 30
_INTERCEPT_SD = 10.0
_MOST_LOG_ODDS = 30.0  # beyond which 1 − p would be lost to rounding
_SETTLED = 0.02  # twice the rise in the log posterior that a further step promises


class Term(NamedTuple):
    """Holds one term: a few unknown values, of which each row takes a weighted sum, and the priors on them."""

    basis: "csr_array"
    """Rows × values."""
    priors: Sequence[Floats]
    """Each is values × weights, and makes the values from standard normal weights. The search starts at the first."""
    log_chances: Floats
    """The logarithm of each prior's probability before the data are seen, up to a constant."""


class _Quadratic(NamedTuple):
    """Stands for the log likelihood near some values v, as pull·v − v·curvature·v / 2."""

    pull: Floats
    curvature: Floats


def fit_terms(
    terms: Sequence[Term], is_positive: Floats, weights: Floats, progress: Progress
) -> tuple[float, list[Floats]]:
    """Return the intercept, and each term's values averaged over its priors by their evidence."""
    from scipy import sparse  # slow to import

    terms = [Term(sparse.csr_array(np.ones((len(weights), 1))), [np.array([[_INTERCEPT_SD]])], np.zeros(1)), *terms]
    basis = sparse.hstack([each.basis for each in terms], format="csr")
    edges = np.cumsum([0, *(each.basis.shape[1] for each in terms)])
    parts, chosen = list(map(slice, edges[:-1], edges[1:])), [each.priors[0] for each in terms]
    values = np.zeros(edges[-1])
    values[0] = special.logit(np.average(is_positive, weights=weights))
    for done in range(_MOST_ROUNDS):
        progress(done / _MOST_ROUNDS)
        values, near = _mode(basis, _joined(chosen), is_positive, weights, values)
        averaged, is_settled = values.copy(), True
        for j, term in enumerate(terms):
            if len(term.priors) > 1:
                best, change = _weighed(
                    term, parts[j], _joined([*chosen[:j], chosen[j][:, :0], *chosen[j + 1 :]]), near
                )
                is_settled &= best is chosen[j]
                chosen[j], averaged = best, averaged + change
        if is_settled:
            break
    else:  # two priors are about as good, and either will do
        averaged, _ = _mode(basis, _joined(chosen), is_positive, weights, values)
    return float(averaged[0]), [averaged[part] for part in parts[1:]]


def _joined(priors: Sequence[Floats]) -> Floats:
    """Return the priors of independent terms as one, with each on the diagonal."""
    starts = np.cumsum([(0, 0), *(each.shape for each in priors)], axis=0)
    joint = np.zeros(starts[-1])
    for prior, (row, column) in zip(priors, starts, strict=False):
        joint[row : row + prior.shape[0], column : column + prior.shape[1]] = prior
    return joint


def _mode(
    basis: "csr_array", prior: Floats, is_positive: Floats, weights: Floats, start: Floats
) -> tuple[Floats, _Quadratic]:
    """Return the values of greatest posterior density, by Newton's method, and the log likelihood near them."""
    transposed = basis.T.tocsr()

    def height_at(w: Floats) -> tuple[Floats, float]:
        """Return each row's probability of being positive, and the log posterior density."""
        p = 1 / (1 + np.exp(-(basis @ (prior @ w)).clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS)))
        return p, float((weights * np.log(np.abs(1 - is_positive - p))).sum() - w @ w / 2)

    w = np.linalg.solve(prior.T @ prior + 1e-6 * np.eye(prior.shape[1]), prior.T @ start)
    p, height = height_at(w)
    for _ in range(_MOST_STEPS):
        scaled = transposed.copy()
        scaled.data *= (weights * p * (1 - p))[scaled.indices]
        slope, curvature = transposed @ (weights * (is_positive - p)), (scaled @ basis).toarray()
        near, gradient = _Quadratic(slope + curvature @ (prior @ w), curvature), prior.T @ slope - w
        step = np.linalg.solve(prior.T @ curvature @ prior + np.eye(len(w)), gradient)
        if step @ gradient < _SETTLED + 1e-11 * abs(height):
            return prior @ (w + step), near
        for _ in range(_MOST_HALVINGS):
            p, new_height = height_at(w + step)
            if new_height >= height:
                break
            step /= 2
        w, height = w + step, new_height
    return prior @ w, near


def _weighed(term: Term, own: slice, others: Floats, near: _Quadratic) -> tuple[Floats, Floats]:
    """Return a term's most probable prior, and how averaging over all of them moves every value from its mode.

    `others` is the joint prior of the other terms. Those are integrated out, so that a column gets no credit for what
    a correlated one explains.
    """
    linked = others.T @ near.curvature[:, own]
    precision = others.T @ near.curvature @ others + np.eye(others.shape[1])
    response = np.linalg.solve(precision, linked)
    pull = near.pull[own] - response.T @ (others.T @ near.pull)
    curvature = near.curvature[own, own] - linked.T @ response
    means, log_evidence = [], term.log_chances.copy()
    for j, prior in enumerate(term.priors):
        own_precision, own_pull = prior.T @ curvature @ prior + np.eye(prior.shape[1]), prior.T @ pull
        w = np.linalg.solve(own_precision, own_pull)
        means.append(prior @ w)
        log_evidence[j] += (own_pull @ w - np.linalg.slogdet(own_precision)[1]) / 2
    best = int(log_evidence.argmax())
    moved = np.average(means, axis=0, weights=np.exp(log_evidence - log_evidence[best])) - means[best]
    change = -others @ (response @ moved)
    change[own] += moved
    return term.priors[best], change
