"""Finds the shares in which some classes mix, by maximum likelihood, and how precisely the cases fix them."""

from typing import NamedTuple

import numpy as np
from scipy import optimize

from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import Progress
from bayesdec_gui.util.wilson import Z_95

_EDGE = 1e-12  # keeps the likelihood finite where a prior is 0
_EM_STEPS = 20
_WORST_CONDITION = 1e12


class Mixture(NamedTuple):
    """Holds each case's likelihood under each class (classes × cases), and gives the likelihood of any priors."""

    likelihoods: Floats
    weights: Floats

    def _evidence(self, priors: Floats) -> Floats:
        return (priors.clip(_EDGE) @ self.likelihoods).clip(1e-300)

    def log_likelihood(self, priors: Floats) -> float:
        return float(self.weights @ np.log(self._evidence(priors)))

    def gradient(self, priors: Floats) -> Floats:
        return self.likelihoods @ (self.weights / self._evidence(priors))

    @property
    def tells_classes_apart(self) -> bool:
        """Whether only one set of priors can be the best."""
        contrasts = self.likelihoods[:-1] - self.likelihoods[-1]
        return bool(contrasts.size) and np.linalg.matrix_rank(contrasts @ contrasts.T) == len(contrasts)

    def _two_class_estimate(self) -> Floats:
        """Return the priors at which the log-likelihood, which is concave, stops rising."""

        def slope(p: float) -> float:
            return -float(np.diff(self.gradient(np.array([p, 1 - p])))[0])

        if slope(0) <= 0 or slope(1) >= 0:
            return np.array([0.0, 1.0] if slope(0) <= 0 else [1.0, 0.0])
        p = optimize.brentq(slope, 0, 1, xtol=1e-15)
        return np.array([p, 1 - p])

    def estimate(self, progress: Progress) -> Floats:
        """Return the best priors. For more than two classes, steps of EM come near them, and SLSQP settles them."""
        if len(self.likelihoods) == 2:
            return self._two_class_estimate()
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

    def intervals(self, priors: Floats, training_sizes: np.ndarray | None) -> tuple[list[tuple[float, float]], float]:
        """Return the 95% interval of each best prior, and the mean factor by which fitting has widened the variances.

        They come from the profile likelihood for two classes, and are Wald's for more.
        """
        variances, inflations = self._variances(priors, training_sizes)
        if len(priors) == 2:
            low, high = self._profile_interval(priors[0], inflations[0])
            return [(low, high), (1 - high, 1 - low)], float(inflations[0])
        errors = Z_95 * np.sqrt(variances * inflations)
        ends = zip((priors - errors).clip(0).tolist(), (priors + errors).clip(max=1).tolist(), strict=True)
        return list(ends), float(inflations.mean())

    def _variances(self, priors: Floats, training_sizes: np.ndarray | None) -> tuple[Floats, Floats]:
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

    def _profile_interval(self, estimate: float, inflation: float) -> tuple[float, float]:
        """Return the first of two priors at each end of the range that a likelihood-ratio test does not reject."""
        floor = self.log_likelihood(np.array([estimate, 1 - estimate])) - inflation * Z_95**2 / 2

        def excess(p: float) -> float:
            return self.log_likelihood(np.array([p, 1 - p])) - floor

        low, high = (end if excess(end) >= 0 else optimize.brentq(excess, end, estimate) for end in (0.0, 1.0))
        return float(low), float(high)
