"""Linear and logistic regression: the likelihood, the priors, and the peaks of both."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import special

from bayesdec_gui.core.fitting.conjugate import IMPROPER, NO_CASES
from bayesdec_gui.core.model.learning_setup import NamedPrior, Prior
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Unavailable
from bayesdec_gui.core.util.optimize import Quadratic, minimize_by_newton

_MOST_STEPS = 200
_USUAL_STEPS = 20  # Newton's method takes more only if the weights are very large, or have no limit
_AT_ONCE = 2**18


def regression_priors(is_a_line: bool) -> tuple[NamedPrior, ...]:
    """With the default first."""
    return ("ridge", "gaussian", "flat", "angle") if is_a_line else ("ridge", "gaussian", "flat")


def regression_prior(prior: Prior | None, is_a_line: bool) -> NamedPrior:
    choices = regression_priors(is_a_line)
    for each in choices:
        if prior in (None, each):
            return each
    raise ScenarioError(f"the prior of this regression must be one of {', '.join(choices)}")


@dataclass(frozen=True, eq=False)
class Regression:
    """Weights are the intercept and then a slope for each input. Several sets of them are rows."""

    inputs: Floats
    """Cases × inputs."""
    y: Floats
    noise: float | None
    """A line's known sd, or None for logistic regression, where y is 0 or 1."""
    prior: NamedPrior
    width: float

    @cached_property
    def basis(self) -> Floats:
        """Gives the weights from those of centred and scaled inputs, in which everything is solved."""
        basis = np.eye(self.inputs.shape[1] + 1)
        if len(self.y):
            distances = np.abs(self.inputs - self._centre)
            usual = np.median(distances, axis=0)
            spread = np.where(usual > 0, usual, distances.max(axis=0))
            spread[spread == 0] = 1.0
            basis[1:] /= spread[:, None]
            basis[0, 1:] = -self._centre / spread
        return basis

    @cached_property
    def _centre(self) -> Floats:
        return np.median(self.inputs, axis=0)

    @cached_property
    def _design(self) -> Floats:
        centred = self.inputs - self._centre if len(self.y) else self.inputs
        return np.column_stack([np.ones(len(self.y)), centred * np.diagonal(self.basis)[1:]])

    @cached_property
    def _penalty(self) -> Floats:
        """The prior's precision for each weight."""
        precision = np.full(len(self.basis), self.width**-2 * (self.prior in ("ridge", "gaussian")))
        precision[0] *= self.prior == "gaussian"
        return precision

    @property
    def strength(self) -> float:
        """The λ of a penalty of λ‖w‖² on the squared error, or of λ‖w‖²/2 on the log loss."""
        return ((self.noise or 1.0) / self.width) ** 2

    def log_prior(self, weights: Floats) -> Floats:
        """Like the likelihood, up to a constant."""
        return -np.log1p(weights[..., 1] ** 2) if self.prior == "angle" else -(weights**2 @ self._penalty) / 2

    def log_likelihood(self, weights: Floats) -> Floats:
        return self._log_likelihood(self._scaled(weights.T))

    def _scaled(self, weights: Floats) -> Floats:
        return np.asarray(np.linalg.solve(self.basis, weights), float)

    def log_posterior(self, weights: Floats) -> Floats:
        return self.log_likelihood(weights) + self.log_prior(weights)

    def _log_likelihood(self, scaled: Floats) -> Floats:
        """Here sets of weights are columns."""
        total, step = np.zeros(scaled.shape[1]), max(_AT_ONCE // scaled.shape[1], 1)
        for start in range(0, len(self.y), step):
            fitted, y = self._design[start : start + step] @ scaled, self.y[start : start + step, None]
            if self.noise is None:
                total += special.log_expit((2 * y - 1) * fitted).sum(axis=0)
            else:
                total -= (((y - fitted) / self.noise) ** 2).sum(axis=0) / 2
        return total

    def _objective(self, scaled: Floats, penalty: Floats) -> Quadratic:
        """Return minus the log posterior with its derivatives, for weights on the centred and scaled inputs."""
        fitted, precision = self._design @ scaled, self.basis.T * penalty @ self.basis
        if self.noise is None:
            sign = 2 * self.y - 1
            misfit, curvature = sign * special.expit(-sign * fitted), special.expit(fitted) * special.expit(-fitted)
        else:
            misfit, curvature = (self.y - fitted) / self.noise**2, np.full(len(fitted), self.noise**-2)
        value = (self.basis @ scaled) ** 2 @ penalty / 2 - self._log_likelihood(scaled[:, None])[0]
        gradient = precision @ scaled - misfit @ self._design
        return Quadratic(float(value), gradient, self._design.T * curvature @ self._design + precision)

    def _peak(self, penalty: Floats, most_steps: int = _MOST_STEPS) -> tuple[Floats, int]:
        """Return the weights of greatest posterior under this penalty, and the Newton steps that it took."""

        def is_last_step(scaled: Floats, step: Floats, _: Quadratic) -> bool:
            weights_settled = np.abs(step).max() <= 1e-9 * max(np.abs(scaled).max(), 1e-3)
            fits_settled = (np.abs(self._design @ step) <= 1e-6 * (1 + np.abs(self._design @ scaled))).all()
            return bool(weights_settled and fits_settled)

        if self.noise is not None:
            most_steps = 2  # one step solves a linear regression, and a second removes the rounding error
        start = np.zeros(len(self.basis))
        scaled, _, steps = minimize_by_newton(
            partial(self._objective, penalty=penalty), start, is_last_step, most_steps
        )
        return self.basis @ scaled, steps

    def _is_separable(self) -> bool:
        """Whether some boundary has no case on its wrong side."""
        from scipy.optimize import linprog  # slow to import

        signed = self._design * (2 * self.y - 1)[:, None]
        signed /= np.abs(signed).max(axis=1, keepdims=True)
        found = linprog(-signed.sum(axis=0), -signed, np.zeros(len(signed)), bounds=(-1, 1))
        return bool(found.success and found.fun < -1e-6)

    @cached_property
    def ml(self) -> Floats | Unavailable:
        """The weights, or why there are none."""
        if not len(self.y):
            return Unavailable(NO_CASES)
        endless = "so ML has no finite answer: ever larger weights fit ever better."
        if self.noise is None and np.ptp(self.y) == 0:
            return Unavailable(f"Every case is of one class, {endless}")
        if np.linalg.matrix_rank(self._design / np.abs(self._design).max(axis=1, keepdims=True), rtol=1e-7) < len(
            self.basis
        ):
            return Unavailable(
                "ML has no single answer: the cases are too few, or an input is constant or follows from the others."
            )
        weights, steps = self._peak(free := np.zeros(len(self.basis)), _USUAL_STEPS + 1)
        if steps <= _USUAL_STEPS:
            return weights
        return Unavailable(f"The classes are separable, {endless}") if self._is_separable() else self._peak(free)[0]

    @cached_property
    def map(self) -> Floats | Unavailable:
        """There is a peak exactly when the posterior is proper."""
        if self.prior == "flat":
            return Unavailable(IMPROPER) if isinstance(self.ml, Unavailable) else self.ml
        if self.prior != "gaussian" and (not len(self.y) or (self.noise is None and np.ptp(self.y) == 0)):
            needed = "a case of each class" if self.noise is None else "a case"
            return Unavailable(f"The posterior is improper: a free intercept needs {needed}.")
        if self.prior != "angle":
            return self._peak(self._penalty)[0]
        precision, pull = self.slope_evidence
        roots = np.roots([precision, -pull, precision + 2, -pull]).real
        slope = max(roots, key=lambda w: pull * w - precision * w * w / 2 - math.log1p(w * w))
        return np.array([self.y.mean() - slope * self.inputs.mean(), slope])

    @property
    def slope_evidence(self) -> tuple[float, float]:
        """With a line's intercept integrated out, its slope w has log-likelihood pull·w − precision·w²/2."""
        assert self.noise is not None
        x = self.inputs[:, 0] - self._centre[0]
        x = (x - x.mean()) / self.noise
        return float(x @ x), float(x @ (self.y - self.y.mean())) / self.noise

    @property
    def is_conjugate(self) -> bool:
        return self.noise is not None and self.prior != "angle"

    @cached_property
    def root(self) -> Floats:
        """R, where R Rᵀ is the covariance of the normal that fits the posterior's peak. Exact if `is_conjugate`."""
        assert not isinstance(self.map, Unavailable)
        penalty = np.array([0.0, 1 / (1 + self.map[1] ** 2)]) if self.prior == "angle" else self._penalty
        curvature = self._objective(self._scaled(self.map), penalty).hessian
        unit = np.sqrt(np.diagonal(curvature)) + 1e-150
        sizes, directions = np.linalg.eigh(curvature / np.outer(unit, unit))
        return self.basis @ (directions / np.sqrt(np.maximum(sizes, 1e-16)) / unit[:, None])

    def exact_draws(self, seed: int, size: int) -> Floats:
        assert self.is_conjugate and not isinstance(self.map, Unavailable)
        return self.map + np.random.default_rng(seed).standard_normal((size, len(self.basis))) @ self.root.T
