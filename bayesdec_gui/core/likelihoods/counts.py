"""The families of whole-number observations."""

import math
from typing import Annotated, ClassVar, Self

import numpy as np
from scipy import special

from bayesdec_gui.core.arrays import Floats
from bayesdec_gui.core.checks import Domain
from bayesdec_gui.core.likelihoods.density import Density, Probability, Tails
from bayesdec_gui.core.numerals import rounded, tidy

# Beyond this, rounding in log n! would reach the sixth digit of a posterior.
_MOST = 1e9


class _Counts(Density, frozen=True):
    counts: ClassVar[bool] = True

    def log_density(self, x: Floats) -> Floats:
        return np.where(x == np.floor(x), super().log_density(x), -np.inf)

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        """By bisection on the counts, up to a bound that every tail probability used falls short of."""
        low = np.full_like(below, self.support[0] - 1)
        high = np.full_like(below, min(self.support[1], math.ceil(2 * self._mean() + 200)))
        while (high - low > 1).any():
            middle = np.ceil((low + high) / 2)
            reached, left = self.tails(middle)
            enough = np.where(below < above, reached >= below, left <= above)
            low, high = np.where(enough, low, np.minimum(middle, high - 1)), np.where(enough, middle, high)
        return high

    def _mean(self) -> float:
        raise NotImplementedError


class Poisson(_Counts, frozen=True, tag="poisson"):
    rate: Annotated[float, Domain("greater than 0 and at most 1e9", 0, _MOST, above_low=True)]

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        return cls(tidy(min(max(centre, spread), _MOST), 3))

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, math.inf

    def moved(self, start: float, end: float, step: float) -> Self:
        return type(self)(max(rounded(self.rate + end - start, step), 0.01))

    def _mean(self) -> float:
        return self.rate

    def _log_density(self, x: Floats) -> Floats:
        return x * math.log(self.rate) - self.rate - special.gammaln(x + 1)

    def _tails(self, x: Floats) -> Tails:
        return special.gammaincc(np.floor(x) + 1, self.rate), special.gammainc(np.floor(x) + 1, self.rate)


class Binomial(_Counts, frozen=True, tag="binomial"):
    n: Annotated[float, Domain("a whole number from 1 to 1e9", 1, _MOST, whole=True)]
    p: Probability

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        mean = min(max(centre, spread), _MOST / 2)
        n = max(10, math.ceil(2 * mean))
        return cls(float(n), tidy(mean / n, 3))

    @property
    def support(self) -> tuple[float, float]:
        return (self.n if self.p == 1 else 0.0), (0.0 if self.p == 0 else self.n)

    def moved(self, start: float, end: float, step: float) -> Self:
        return type(self)(self.n, min(max(rounded(self.p + (end - start) / self.n, step / self.n), 0.0), 1.0))

    def _mean(self) -> float:
        return self.n * self.p

    def _log_density(self, x: Floats) -> Floats:
        ways = -math.log1p(self.n) - special.betaln(x + 1, self.n - x + 1)
        return ways + special.xlogy(x, self.p) + special.xlog1py(self.n - x, -self.p)

    def _tails(self, x: Floats) -> Tails:
        k = np.floor(x)
        return special.betaincc(k + 1, self.n - k, self.p), special.betainc(k + 1, self.n - k, self.p)
