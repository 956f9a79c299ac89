"""Estimates the priors of unlabelled cases by maximum likelihood, assuming that nothing else has changed."""

from typing import NamedTuple

import numpy as np
from scipy import optimize

from bayesdec_gui.evaluation.intervals import Z_95
from bayesdec_gui.evaluation.resampling import Interval, is_a_fit
from bayesdec_gui.evaluation.training import at_most
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.rules.case import log_likelihoods
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.backtest import reference
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Progress, ignore_progress

_EDGE = 1e-12  # keeps the likelihood finite where a prior is 0
_EM_STEPS = 20
_WORST_CONDITION = 1e12


class EstimatedPriors(NamedTuple):
    """Holds the priors that make some unlabelled cases likeliest."""

    priors: Floats
    intervals: list[Interval]
    rows: int
    """How many rows had evidence that the model allows."""
    left_out: int
    p_value: float
    """The chance of cases this unlike every mix of the known classes. It is NaN if there is nothing to test against."""
    own_data_estimate: Floats | None
    """The same estimate on the scenario's own data, if it is so far from their true mix that the model must be off."""

    @property
    def is_doubtful(self) -> bool:
        """Whether a change of priors alone cannot explain the cases."""
        return self.p_value < reference.SIGNIFICANCE


def estimate_priors(
    rule: Rule, data: AlignedData | None, columns: Columns, weights: Floats | None, progress: Progress
) -> EstimatedPriors:
    """Return the priors of greatest likelihood. Raises ScenarioError if the cases cannot tell the classes apart.

    `data` holds the rule's own labelled rows, if they are at hand to check the method on.
    """
    model, size = rule.model, len(next(iter(columns.values())))
    logs = log_likelihoods(model.features, len(model.classes), columns, size)
    weights = np.ones(size) if weights is None else weights
    is_observed = model.has_evidence({name: ~np.isnan(values) for name, values in columns.items()})
    rows = np.flatnonzero(is_observed & (logs.max(axis=0) > -np.inf) & (weights > 0))
    likelihoods = np.exp(logs[:, rows] - logs[:, rows].max(axis=0))
    contrasts = likelihoods[:-1] - likelihoods[-1]
    if not len(rows) or np.linalg.matrix_rank(contrasts @ contrasts.T) < len(contrasts):
        raise ScenarioError("these cases cannot tell the classes apart, so many priors fit them equally well")
    mixture = _Mixture(likelihoods, weights[rows])
    priors = mixture.two_class_estimate() if len(logs) == 2 else mixture.estimate(progress)
    table, training = rule.saved.table, rule.saved.training
    fitted_sizes = np.array(training.counts) if training and table and is_a_fit(table, model) else None
    variances, inflations = mixture.variances(priors, fitted_sizes)
    if len(logs) == 2:
        low, high = mixture.profile_interval(priors[0], inflations[0])
        intervals = [Interval(low, high), Interval(1 - high, 1 - low)]
    else:
        errors = Z_95 * np.sqrt(variances * inflations)
        intervals = list(map(Interval, (priors - errors).clip(0).tolist(), (priors + errors).clip(max=1).tolist()))
    measured = reference.measure(model, columns, weights, rows)
    p_value = reference.p_value(measured, reference.known_histograms(rule), priors)
    return EstimatedPriors(priors, intervals, len(rows), size - len(rows), p_value, _biased_estimate(data, intervals))


def _biased_estimate(data: AlignedData | None, intervals: list[Interval]) -> Floats | None:
    """Return the estimate for the scenario's labelled rows, if it misses their mix by over half an interval's width.

    Maximum likelihood needs calibrated posteriors, and this shows when a classifier's are not.
    """
    if data is None:
        return None
    dataset, rows = data.dataset, at_most(np.arange(len(data.dataset)))
    logs = log_likelihoods(
        data.model.features, len(intervals), {n: x[rows] for n, x in data.columns.items()}, len(rows)
    )
    logs[:, logs.max(axis=0) == -np.inf] = 0.0
    weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]
    estimate = _Mixture(np.exp(logs - logs.max(axis=0)), weights).estimate(ignore_progress)
    mix = np.bincount(dataset.labels[rows], weights, len(intervals)) / weights.sum()
    allowed = np.maximum(np.ptp(intervals, axis=1) / 2, Z_95 * np.sqrt(mix * (1 - mix) / weights.sum()))
    return estimate if (np.abs(estimate - mix) > allowed).any() else None


class _Mixture(NamedTuple):
    """Holds each case's likelihood under each class (classes × cases), and gives the likelihood of any priors."""

    likelihoods: Floats
    weights: Floats

    def _evidence(self, priors: Floats) -> Floats:
        return (priors.clip(_EDGE) @ self.likelihoods).clip(1e-300)

    def log_likelihood(self, priors: Floats) -> float:
        return float(self.weights @ np.log(self._evidence(priors)))

    def gradient(self, priors: Floats) -> Floats:
        return self.likelihoods @ (self.weights / self._evidence(priors))

    def two_class_estimate(self) -> Floats:
        """Return the priors at which the log-likelihood, which is concave, stops rising."""

        def slope(p: float) -> float:
            return -float(np.diff(self.gradient(np.array([p, 1 - p])))[0])

        if slope(0) <= 0 or slope(1) >= 0:
            return np.array([0.0, 1.0] if slope(0) <= 0 else [1.0, 0.0])
        p = optimize.brentq(slope, 0, 1, xtol=1e-15)
        return np.array([p, 1 - p])

    def estimate(self, progress: Progress) -> Floats:
        """Return the best priors of any number of classes. Steps of EM come near them, and SLSQP settles them."""
        priors, total = np.full(len(self.likelihoods), 1 / len(self.likelihoods)), self.weights.sum()
        for step in range(_EM_STEPS):
            progress(step / _EM_STEPS / 2)
            priors = priors * self.gradient(priors) / total
        # With the sum as a penalty, the maximum has a sum of 1 and needs no constraint but the bounds.
        result = optimize.minimize(
            lambda p: (p.sum() - self.log_likelihood(p) / total, 1 - self.gradient(p) / total),
            priors,
            method="SLSQP",
            jac=True,
            bounds=[(0, 1)] * len(priors),
            options={"ftol": 1e-15, "maxiter": 500},
            callback=lambda _: progress(0.75),
        )
        priors = np.where(result.x > 1e-10, result.x, 0.0)
        return priors / priors.sum()

    def variances(self, priors: Floats, training_sizes: np.ndarray | None) -> tuple[Floats, Floats]:
        """Return each prior's variance, and the factor by which it grows because the likelihoods were fitted.

        The estimate makes the mean gradient 0. The fit fixes that mean within each class, but only to within the
        sampling error of the class's training cases. By the delta method, class k then adds
        (its number of new cases)² × (the variance of one case's influence within it) / (its training cases).
        """
        evidence = self._evidence(priors)
        gradients = (self.likelihoods[:-1] - self.likelihoods[-1]) / evidence
        information = (gradients * self.weights) @ gradients.T
        # Each case's influence on every prior, the last of which is 1 less the others.
        influences = np.linalg.pinv(information, rcond=1 / _WORST_CONDITION) @ gradients
        influences = np.vstack([influences, -influences.sum(axis=0)])
        variances, added = influences**2 @ self.weights, np.zeros(len(priors))
        for k, size in enumerate(() if training_sizes is None else training_sizes):
            shares = self.weights * self.likelihoods[k] / evidence
            if size and shares.any():
                shares /= shares.sum()
                spread = influences**2 @ shares - (influences @ shares) ** 2
                added += (priors[k] * self.weights.sum()) ** 2 * spread / size
        return variances, 1 + added / variances.clip(1e-300)

    def profile_interval(self, estimate: float, inflation: float) -> tuple[float, float]:
        """Return the first of two priors at each end of the range that a likelihood-ratio test does not reject."""
        floor = self.log_likelihood(np.array([estimate, 1 - estimate])) - inflation * Z_95**2 / 2

        def excess(p: float) -> float:
            return self.log_likelihood(np.array([p, 1 - p])) - floor

        low, high = (end if excess(end) >= 0 else optimize.brentq(excess, end, estimate) for end in (0.0, 1.0))
        return float(low), float(high)
