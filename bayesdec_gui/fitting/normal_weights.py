"""The exact posterior of a linear regression's weights, whether its noise is known or is learnt with them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats

_GRID_POINTS = 400
_NEGLIGIBLE = 32  # a fall in the log posterior beyond which a value of the noise no longer counts
_BISECTIONS = 70


@dataclass(frozen=True, eq=False)
class NormalMixture:
    """Holds a normal posterior of the weights for each value of the noise's sd, and the probability of each value.

    Known noise has one value. Learnt noise has a grid, even in log σ, over which the trapezoid rule is exact to
    rounding. Under a flat prior the mixture is the Student t of ordinary least squares.
    """

    noises: Floats
    shares: Floats
    means: Floats
    """Noises × weights."""
    roots: Floats
    """For each noise, a matrix R for which R Rᵀ is the covariance of the weights."""

    @classmethod
    def with_learnt_noise(cls, design: Floats, y: Floats, penalty_root: Floats, unscaling: Floats) -> Self:
        """Return the posterior under the prior p(σ) ∝ 1/σ. The least-squares fit must leave some residual.

        The prior on the weights w of `design` has the log density −‖penalty_root w‖²/2. The result is for the weights
        `unscaling` w.
        """
        q, r = np.linalg.qr(design)
        projected, count = q.T @ y, design.shape[1]
        residual = float(np.linalg.norm(y - q @ projected))
        data, prior = np.column_stack([r, projected]), np.column_stack([penalty_root, np.zeros(count)])
        ends = np.log(residual / np.sqrt(len(y))) - 3, np.log(np.linalg.norm(y)) + _NEGLIGIBLE / 2
        for _ in range(3):  # each pass narrows the grid to where the posterior is
            log_noises = np.linspace(*ends, _GRID_POINTS)
            noises = np.exp(log_noises)
            # One triangular factor holds the posterior's precision, its mean and the penalised squared error.
            rows = np.concatenate([data / noises[:, None, None], np.tile(prior, (len(noises), 1, 1))], axis=1)
            factors = np.asarray(np.linalg.qr(rows, mode="r"))
            diagonals = np.abs(np.diagonal(factors, axis1=1, axis2=2))
            logs = -len(y) * log_noises - np.log(diagonals[:, :-1]).sum(axis=1)
            logs -= (diagonals[:, -1] ** 2 + (residual / noises) ** 2) / 2
            kept = np.flatnonzero(logs > logs.max() - _NEGLIGIBLE)
            ends = log_noises[max(kept[0] - 1, 0)], log_noises[min(kept[-1] + 1, _GRID_POINTS - 1)]
        roots = unscaling @ np.linalg.inv(factors[:, :-1, :-1])
        return cls(noises, special.softmax(logs), (roots @ factors[:, :-1, -1:])[..., 0], roots)

    @property
    def mean(self) -> Floats:
        """The posterior mean of each weight."""
        return self.shares @ self.means

    def probability_below(self, values: Floats) -> Floats:
        """Return the probability that each weight is below its entry in `values`, whose last axis is the weights."""
        sds = np.linalg.norm(self.roots, axis=2)
        return self.shares @ special.ndtr((values[..., None, :] - self.means) / sds)

    def quantiles(self, probabilities: Floats) -> Floats:
        """Return the quantiles of each weight, as probabilities × weights."""
        of_parts = self.means + special.ndtri(probabilities)[:, None, None] * np.linalg.norm(self.roots, axis=2)
        low, high = of_parts.min(axis=1), of_parts.max(axis=1)
        for _ in range(_BISECTIONS if len(self.noises) > 1 else 0):
            middle = (low + high) / 2
            is_above = self.probability_below(middle) > probabilities[:, None]
            low, high = np.where(is_above, low, middle), np.where(is_above, middle, high)
        return low

    def noise_quantiles(self, probabilities: Floats) -> Floats:
        """Return quantiles of the noise's sd, good to about three digits."""
        below = special.ndtri((np.cumsum(self.shares) - self.shares / 2).clip(1e-300, 1 - 1e-16))
        return np.exp(np.interp(special.ndtri(probabilities), below, np.log(self.noises)))

    def draws(self, seed: int, size: int) -> Floats:
        """Return `size` × weights independent draws."""
        random = np.random.default_rng(seed)
        standard = random.standard_normal((size, self.means.shape[1]))
        parts = random.choice(len(self.shares), size, p=self.shares)
        for part in np.unique(parts):
            standard[parts == part] = self.means[part] + standard[parts == part] @ self.roots[part].T
        return standard
