"""Fits linear and logistic regression, by maximum likelihood (ML) and by the posterior's mode (MAP)."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from bayesdec_gui.fitting.conjugate import IMPROPER, NO_CASES
from bayesdec_gui.fitting.normal_weights import NormalMixture
from bayesdec_gui.model.learning_setup import Estimator, NamedPrior, Prior
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Unavailable
from bayesdec_gui.util.optimize import Quadratic, minimize_by_newton

_MOST_STEPS = 200
_USUAL_STEPS = 20  # Newton's method takes more only if the weights are very large, or have no limit
_ENTRIES_AT_ONCE = 2**18  # cases × sets of weights


def regression_priors(is_linear: bool) -> tuple[NamedPrior, ...]:
    """Return the priors that a linear or a logistic regression can have, with the default first."""
    return ("ridge", "gaussian", "flat", "angle") if is_linear else ("ridge", "gaussian", "flat")


def regression_prior(prior: Prior | None, is_linear: bool) -> NamedPrior:
    """Return `prior`, or the default if it is None. Raises ScenarioError if this regression cannot have it."""
    choices = regression_priors(is_linear)
    for each in choices:
        if prior in (None, each):
            return each
    raise ScenarioError(f"the prior of this regression must be one of {', '.join(choices)}")


@dataclass(frozen=True, eq=False)
class Regression:
    """Holds a regression's cases and its prior, and finds its weights.

    A set of weights is the intercept and then a slope for each input. Several sets are the rows of an array.
    """

    inputs: Floats
    """Cases × inputs."""
    y: Floats
    noise: float | None
    """The sd of a linear regression's noise, or None for logistic regression, where y is 0 or 1."""
    prior: NamedPrior
    """"gaussian" is normal on every weight, and "ridge" on the slopes only. "angle" is uniform on a line's angle."""
    width: float
    """The sd of a normal prior."""
    repeats: Floats | None = None
    """How many cases each row of a logistic regression stands for, or None for one each."""
    learns_noise: bool = False
    """Whether `noise` is only the MAP estimate of an unknown sd, which the posterior of the weights averages over."""

    def with_learnt_noise(self) -> "Regression | None":
        """Return this linear regression with its noise unknown, or None if the cases cannot show the noise.

        The prior is flat in log σ. The weights and σ take turns to move to their peaks, both from the least-squares fit
        and from no fit at all, because a prior that contradicts the cases can make two peaks.
        """
        cases = len(self.y)
        if cases < self.inputs.shape[1] + 3 or (least_squares := self.ml) is None:
            return None
        if not self.residual_sd(least_squares) > 1e-12 * np.abs(self.y).max():
            return None
        peaks = []
        for noise in (self.residual_sd(least_squares), float(np.sqrt(np.mean(self.y**2)))):
            for _ in range(_MOST_STEPS):
                fitted = replace(self, noise=noise, learns_noise=True)
                noise, last = fitted.residual_sd(fitted.weights("map")), noise
                if math.isclose(noise, last, rel_tol=1e-11):
                    break
            peaks.append(fitted)
        return max(peaks, key=lambda each: each.log_posterior(each.weights("map")[None])[0])

    def residual_sd(self, weights: Floats) -> float:
        """Return the root mean square of a linear regression's residuals under some weights."""
        return float(np.sqrt(np.mean((self.y - self._design @ self._scaled(weights)) ** 2)))

    @cached_property
    def _unscaling(self) -> Floats:
        """The matrix that turns weights on the centred and scaled inputs, where all is solved, into true weights."""
        matrix = np.eye(self.inputs.shape[1] + 1)
        if len(self.y):
            distances = np.abs(self.inputs - self._centre)
            median_distance = np.median(distances, axis=0)
            spread = np.where(median_distance > 0, median_distance, distances.max(axis=0))
            spread[spread == 0] = 1.0
            matrix[1:] /= spread[:, None]
            matrix[0, 1:] = -self._centre / spread
        return matrix

    @cached_property
    def _centre(self) -> Floats:
        return np.median(self.inputs, axis=0)

    @cached_property
    def _design(self) -> Floats:
        """The design matrix, as cases × weights: a column of ones, and then the centred and scaled inputs."""
        centred = self.inputs - self._centre if len(self.y) else self.inputs
        return np.column_stack([np.ones(len(self.y)), centred * np.diagonal(self._unscaling)[1:]])

    @cached_property
    def _prior_precision(self) -> Floats:
        """One over the prior's variance for each weight, or 0 for a weight whose prior is not normal."""
        precision = np.zeros(len(self._unscaling))
        if self.prior == "gaussian":
            precision[:] = self.width**-2
        elif self.prior == "ridge":
            precision[1:] = self.width**-2
        return precision

    @property
    def penalty_strength(self) -> float:
        """The λ of a penalty of λ‖w‖² on the squared error, or of λ‖w‖²/2 on the log loss."""
        return ((self.noise or 1.0) / self.width) ** 2

    def log_prior(self, weights: Floats) -> Floats:
        """Return the log prior of each set of weights, up to a constant."""
        return -np.log1p(weights[..., 1] ** 2) if self.prior == "angle" else -(weights**2 @ self._prior_precision) / 2

    def log_likelihood(self, weights: Floats) -> Floats:
        """Return the log-likelihood of each set of weights, up to a constant, and with learnt noise integrated out."""
        logs = self._log_likelihood(self._scaled(weights.T))
        return -len(self.y) / 2 * np.log(-logs) if self.learns_noise else logs

    def _scaled(self, weights: Floats) -> Floats:
        """Convert true weights, with each set as a column, into weights on the centred and scaled inputs."""
        return np.asarray(np.linalg.solve(self._unscaling, weights), float)

    def log_posterior(self, weights: Floats) -> Floats:
        """Return the log posterior of each set of weights, up to a constant."""
        return self.log_likelihood(weights) + self.log_prior(weights)

    def _log_likelihood(self, scaled: Floats) -> Floats:
        """Return the log-likelihood of each column of weights on the centred and scaled inputs."""
        total, chunk = np.zeros(scaled.shape[1]), max(_ENTRIES_AT_ONCE // scaled.shape[1], 1)
        for start in range(0, len(self.y), chunk):
            predictor, y = self._design[start : start + chunk] @ scaled, self.y[start : start + chunk, None]
            if self.noise is None:
                logs = special.log_expit((2 * y - 1) * predictor)
                total += logs.sum(axis=0) if self.repeats is None else self.repeats[start : start + chunk] @ logs
            else:
                total -= (((y - predictor) / self.noise) ** 2).sum(axis=0) / 2
        return total

    def _objective(self, scaled: Floats, penalty: Floats) -> Quadratic:
        """Return minus the log posterior with its derivatives, for weights on the centred and scaled inputs."""
        predictor, precision = self._design @ scaled, self._unscaling.T * penalty @ self._unscaling
        if self.noise is None:
            sign = 2 * self.y - 1
            residuals, curvature = (
                sign * special.expit(-sign * predictor),
                special.expit(predictor) * special.expit(-predictor),
            )
            if self.repeats is not None:
                residuals, curvature = residuals * self.repeats, curvature * self.repeats
        else:
            residuals, curvature = (self.y - predictor) / self.noise**2, np.full(len(predictor), self.noise**-2)
        value = (self._unscaling @ scaled) ** 2 @ penalty / 2 - self._log_likelihood(scaled[:, None])[0]
        gradient = precision @ scaled - residuals @ self._design
        return Quadratic(float(value), gradient, self._design.T * curvature @ self._design + precision)

    def _maximize(self, penalty: Floats, most_steps: int = _MOST_STEPS) -> tuple[Floats, int]:
        """Return the weights of greatest posterior under this penalty, and the Newton steps that it took."""

        def is_last_step(scaled: Floats, step: Floats, _: Quadratic) -> bool:
            weights_settled = np.abs(step).max() <= 1e-9 * max(np.abs(scaled).max(), 1e-3)
            fits_settled = (np.abs(self._design @ step) <= 1e-6 * (1 + np.abs(self._design @ scaled))).all()
            return bool(weights_settled and fits_settled)

        if self.noise is not None:
            most_steps = 2  # one step solves a linear regression, and a second removes the rounding error
        start = np.zeros(len(self._unscaling))
        scaled, _, steps = minimize_by_newton(
            partial(self._objective, penalty=penalty), start, is_last_step, most_steps
        )
        return self._unscaling @ scaled, steps

    def _is_separable(self) -> bool:
        """Return whether some linear boundary has no case on its wrong side, by linear programming."""
        from scipy.optimize import linprog  # slow to import

        signed = self._design * (2 * self.y - 1)[:, None]
        signed /= np.abs(signed).max(axis=1, keepdims=True)
        solution = linprog(-signed.sum(axis=0), -signed, np.zeros(len(signed)), bounds=(-1, 1))
        return bool(solution.success and solution.fun < -1e-6)

    @cached_property
    def _is_of_one_class(self) -> bool:
        return self.noise is None and np.ptp(self.y) == 0

    @cached_property
    def _has_full_rank(self) -> bool:
        unit_rows = self._design / np.abs(self._design).max(axis=1, keepdims=True)
        return bool(np.linalg.matrix_rank(unit_rows, rtol=1e-7) == len(self._unscaling))

    def weights(self, estimator: Estimator) -> Floats:
        """Return the ML weights for "ml", and otherwise the MAP weights. Raises Unavailable if there are none."""
        if (weights := self.ml if estimator == "ml" else self.map) is None:
            raise Unavailable(self.why_no_ml if estimator == "ml" else self.why_no_map)
        return weights

    @cached_property
    def ml(self) -> Floats | None:
        """The weights of greatest likelihood, or None if no one set of weights has that."""
        if not len(self.y) or self._is_of_one_class or not self._has_full_rank:
            return None
        no_penalty = np.zeros(len(self._unscaling))
        weights, steps = self._maximize(no_penalty, _USUAL_STEPS + 1)
        if steps <= _USUAL_STEPS:
            return weights
        return None if self._is_separable() else self._maximize(no_penalty)[0]

    @property
    def why_no_ml(self) -> str:
        """The sentence to give if `ml` is None."""
        if not len(self.y):
            return NO_CASES
        if self._is_of_one_class or self._has_full_rank:
            cause = "Every case is of one class" if self._is_of_one_class else "The classes are separable"
            return f"{cause}, so ML has no finite answer: ever larger weights fit ever better."
        return "ML has no single answer: the cases are too few, or an input is constant or follows from the others."

    @property
    def why_no_map(self) -> str:
        """The sentence to give if `map` is None."""
        if self.prior == "flat":
            return IMPROPER
        needed = "a case of each class" if self.noise is None else "a case"
        return f"The posterior is improper: a free intercept needs {needed}."

    @cached_property
    def map(self) -> Floats | None:
        """The weights at the posterior's mode, or None if the posterior is improper."""
        if self.prior == "flat":
            return self.ml
        if self.prior != "gaussian" and (not len(self.y) or self._is_of_one_class):
            return None
        if self.prior != "angle":
            return self._maximize(self._prior_precision)[0]
        precision, linear_term = self.slope_likelihood_terms
        # The angle prior is Cauchy in the slope, so the log posterior is level at the roots of a cubic.
        roots = np.roots([precision, -linear_term, precision + 2, -linear_term]).real
        slope = max(roots, key=lambda w: linear_term * w - precision * w * w / 2 - math.log1p(w * w))
        return np.array([self.y.mean() - slope * self.inputs.mean(), slope])

    @property
    def slope_likelihood_terms(self) -> tuple[float, float]:
        """The pair (a, b) for which a line's slope w has log-likelihood b·w − a·w²/2, its intercept integrated out."""
        assert self.noise is not None
        x = self.inputs[:, 0] - self._centre[0]
        x = (x - x.mean()) / self.noise
        return float(x @ x), float(x @ (self.y - self.y.mean())) / self.noise

    @property
    def is_conjugate(self) -> bool:
        """Whether the posterior needs no sampling, as for a linear regression with a normal or flat prior."""
        return self.noise is not None and self.prior != "angle"

    @cached_property
    def covariance_root(self) -> Floats:
        """A matrix R for which R Rᵀ is the covariance of the Laplace approximation."""
        assert self.map is not None
        penalty = np.array([0.0, 1 / (1 + self.map[1] ** 2)]) if self.prior == "angle" else self._prior_precision
        hessian = self._objective(self._scaled(self.map), penalty).hessian
        # Scaling to a unit diagonal keeps weights of very different sizes from hiding each other.
        scale = np.sqrt(np.diagonal(hessian)) + 1e-150
        eigenvalues, eigenvectors = np.linalg.eigh(hessian / np.outer(scale, scale))
        return self._unscaling @ (eigenvectors / np.sqrt(np.maximum(eigenvalues, 1e-16)) / scale[:, None])

    @cached_property
    def exact_posterior(self) -> NormalMixture:
        """The posterior of the weights, if it is proper and `is_conjugate`."""
        assert self.is_conjugate and self.map is not None
        if self.learns_noise:
            penalty_root = np.sqrt(self._prior_precision)[:, None] * self._unscaling
            return NormalMixture.with_learnt_noise(self._design, self.y, penalty_root, self._unscaling)
        return NormalMixture(np.array([self.noise]), np.ones(1), self.map[None], self.covariance_root[None])
