"""Two Gaussian classes: their boundary as an equation, their distance, and bounds on their error."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from bayesdec_gui.core.decision.rule_2d import Rule2D
from bayesdec_gui.core.model.likelihoods.continuous import Normal
from bayesdec_gui.core.model.likelihoods.features import Distribution
from bayesdec_gui.core.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.core.model.scenario import Scenario, variables
from bayesdec_gui.core.util.arrays import Floats

_NIL = 1e-9  # in units of the classes' own spread


class Boundary(NamedTuple):
    """xᵀ quadratic x + linear · x + constant = 0, and positive on the first class's side."""

    kind: str
    quadratic: Floats
    linear: Floats
    constant: float


@dataclass(frozen=True, eq=False)
class GaussianPair:
    names: tuple[str, ...]
    log_priors: Floats
    means: Floats
    covariances: Floats

    @classmethod
    def of_scenario(cls, scenario: Scenario, log_priors: Floats) -> Self | None:
        """None unless there are two classes, each one normal over all of several variables."""
        names = tuple(each.name for each in variables(scenario))
        if len(scenario.classes) != 2 or len(names) < 2 or not all(scenario.priors):
            return None
        means, covariances, start = np.zeros((2, len(names))), np.zeros((2, len(names), len(names))), 0
        for feature in scenario.features:
            own = slice(start, start := start + len(feature.variables))
            for k in range(2):
                if isinstance(feature, Gaussian) and not (model := feature.per_class[k]).components:
                    means[k, own], covariances[k, own, own] = model.mean, model.covariance
                elif isinstance(feature, Distribution) and isinstance(normal := feature.per_class[k], Normal):
                    means[k, own], covariances[k, own, own] = normal.mean, normal.sd**2
                else:
                    return None
        return cls(names, log_priors, means, covariances)

    @classmethod
    def of_plane(cls, plane: Rule2D) -> Self | None:
        normals = [(each[0].mean, each[0].covariance) for each in plane.normals if len(each) == 1]
        for x, y in plane.independent:
            if isinstance(x, Normal) and isinstance(y, Normal):
                normals.append((np.array([x.mean, y.mean]), np.diag([x.sd**2, y.sd**2])))
        if len(plane.log_priors) != 2 or len(normals) != 2 or not np.isfinite(plane.log_priors).all():
            return None
        return cls(plane.names, plane.log_priors, *map(np.array, zip(*normals, strict=True)))

    @cached_property
    def _scale(self) -> Floats:
        return np.sqrt(np.diagonal(self.covariances.mean(axis=0)))

    @cached_property
    def _canonical(self) -> tuple[Floats, Floats]:
        """In coordinates where the mean covariance is I and both are diagonal: the variances, and the means' gap."""
        scaled = self.covariances / np.outer(self._scale, self._scale)
        whitening = np.linalg.inv(np.linalg.cholesky(scaled.mean(axis=0)))
        white = whitening @ scaled @ whitening.T
        turn = np.linalg.eigh(white[0])[1]
        variances = np.array([np.diagonal(turn.T @ each @ turn) for each in white])
        return np.maximum(variances, 1e-300), turn.T @ whitening @ ((self.means[0] - self.means[1]) / self._scale)

    @property
    def mahalanobis(self) -> float:
        """Between the means, under the average of the two covariances."""
        return float(np.linalg.norm(self._canonical[1]))

    @property
    def digits_lost(self) -> int:
        """How many leading digits cancel among the equation's terms, for thin classes or ones far from zero."""
        thinnest = np.linalg.eigvalsh(self.covariances / np.outer(self._scale, self._scale)).min()
        distance = max((np.abs(self.means) / self._scale).max() / 4, 1)
        return int(math.log10(distance**2 * max(0.3 / max(thinnest, 1e-16), 1)))

    def _log_bound(self, s: Floats) -> Floats:
        """log ∫ (P₁p₁)^s (P₂p₂)^(1−s), which is convex in s."""
        (first, second), gap = self._canonical
        s = s[:, None]
        blend = (1 - s) * first + s * second
        exponent = s * (1 - s) * gap**2 / blend + np.log(blend) - (1 - s) * np.log(first) - s * np.log(second)
        return (s * self.log_priors[0] + (1 - s) * self.log_priors[1])[:, 0] - exponent.sum(axis=1) / 2

    @property
    def bhattacharyya_bound(self) -> float:
        return math.exp(self._log_bound(np.array([0.5]))[0])

    @cached_property
    def chernoff_bound(self) -> float:
        low, high = 0.0, 1.0
        for _ in range(5):
            s = np.linspace(low, high, 65)
            best = int((values := self._log_bound(s)).argmin())
            low, high = s[max(best - 1, 0)], s[min(best + 1, 64)]
        return math.exp(values[best])

    def boundary(self, log_odds: float) -> Boundary:
        """Where the log posterior odds of the first class equal `log_odds`."""
        offset = float(self.log_priors[0] - self.log_priors[1]) - log_odds
        scaled, means = self.covariances / np.outer(self._scale, self._scale), self.means / self._scale
        precisions, log_determinants = np.linalg.inv(scaled), np.linalg.slogdet(scaled)[1]
        pulls = np.einsum("kij,kj->ki", precisions, means)
        heights = (pulls * means).sum(axis=1) + log_determinants
        quadratic = _difference(precisions[1], precisions[0]) / 2 / np.outer(self._scale, self._scale)
        constant = float(_difference(heights[1:] / 2 + offset, heights[:1] / 2)[0])
        return Boundary(self._kind(offset), quadratic, _difference(pulls[0], pulls[1]) / self._scale, constant)

    def _kind(self, offset: float) -> str:
        (first, second), gap = self._canonical
        square, linear = (1 / second - 1 / first) / 2, gap / first  # with the second mean at the origin
        constant = offset - (gap**2 / first + np.log(first / second)).sum() / 2
        curved, flat = np.abs(square) > _NIL, len(self.names) == 2
        slopes = (np.abs(linear[~curved]) > _NIL).any()
        if not curved.any():
            return ("line" if flat else "hyperplane") if slopes else "none"
        if slopes:
            return "parabola" if flat else "paraboloid"
        extreme = constant - (linear[curved] ** 2 / (4 * square[curved])).sum()
        signs = set(np.sign(square[curved]))
        if len(signs) == 2:
            return "hyperboloid" if not flat else "hyperbola" if abs(extreme) > _NIL else "pair of lines"
        if extreme * signs.pop() >= 0:
            return "none"
        if curved.all():
            return "ellipse" if flat else "ellipsoid"
        return "pair of lines" if flat else "cylinder"


def _difference(one: Floats, other: Floats) -> Floats:
    """With rounding error removed, so that a term which cancels is exactly absent."""
    size = np.maximum(np.maximum(np.abs(one), np.abs(other)), 1.0)
    return np.where(np.abs(one - other) > 1e-13 * size, one - other, 0.0)
