"""The families of whole-number observations."""

import math
from typing import Annotated, ClassVar, Self

import numpy as np
from scipy import special

from bayesdec_gui.core.model.likelihoods.density import Accepted, Density, FitSettings, Probability, Tails
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.checks import Domain, ScenarioError
from bayesdec_gui.core.util.numerals import rounded, tidy
from bayesdec_gui.core.util.optimize import minimize_between

_MOST = 1e9


def _log_poisson(x: Floats, rate: Floats | float) -> Floats:
    """For large x by Stirling's series, where x log(rate) and log x! would cancel each other's digits."""
    direct = x * np.log(rate) - rate - special.gammaln(x + 1)
    log_ratio = np.where(x > rate / 2, np.log1p((x - rate) / rate), np.log(x / rate))
    series = (1 / 12 - (1 / 360 - 1 / (1260 * x * x)) / (x * x)) / x
    return np.where(x < 50, direct, (x - rate) - x * log_ratio - 0.5 * np.log(2 * math.pi * x) - series)


class _Counts(Density, frozen=True):
    counts: ClassVar[bool] = True
    accepts: ClassVar[Accepted] = Accepted("that are whole and 0 or more", lambda x: (x >= 0) & (x == np.round(x)))

    def log_density(self, x: Floats) -> Floats:
        return np.where(x == np.floor(x), super().log_density(x), -np.inf)

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        """By bisection on the counts, up to a bound that every tail probability used falls short of."""
        low = np.full_like(below, self.support[0] - 1)
        high = np.full_like(below, min(self.support[1], math.ceil(2 * self._reach() + 200)))
        while (high - low > 1).any():
            middle = np.ceil((low + high) / 2)
            reached, left = self.tails(middle)
            enough = np.where(below < above, reached >= below, left <= above)
            low, high = np.where(enough, low, np.minimum(middle, high - 1)), np.where(enough, middle, high)
        return high

    def _reach(self) -> float:
        """The mean, or more for a long tail."""
        raise NotImplementedError


class Poisson(_Counts, frozen=True, tag="poisson"):
    rate: Annotated[float, Domain("greater than 0 and at most 1e9", 0, _MOST, above_low=True)]

    fits_equal_values: ClassVar[bool] = True

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        return cls(float(np.average(x, weights=weights)))

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        return cls(tidy(min(max(centre, spread), _MOST), 3))

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, math.inf

    def moved(self, start: float, end: float, step: float) -> Self:
        return type(self)(max(rounded(self.rate + end - start, step), 0.01))

    def _reach(self) -> float:
        return self.rate

    def _log_density(self, x: Floats) -> Floats:
        return _log_poisson(x, self.rate)

    def _tails(self, x: Floats) -> Tails:
        return special.gammaincc(np.floor(x) + 1, self.rate), special.gammainc(np.floor(x) + 1, self.rate)


class Binomial(_Counts, frozen=True, tag="binomial"):
    n: Annotated[float, Domain("a whole number from 1 to 1e9", 1, _MOST, whole=True)]
    p: Probability

    fits_equal_values: ClassVar[bool] = True

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        trials = settings.trials or max(float(x.max()), 1.0)
        return cls(trials, float(np.average(x, weights=weights)) / trials)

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

    def _reach(self) -> float:
        return self.n * self.p

    def _log_density(self, x: Floats) -> Floats:
        if self.p in (0, 1):
            return np.zeros_like(x)
        both = _log_poisson(x, self.n * self.p) + _log_poisson(self.n - x, self.n * (1 - self.p))
        return both - _log_poisson(np.array(self.n), self.n)

    def _tails(self, x: Floats) -> Tails:
        k = np.floor(x)
        return special.betaincc(k + 1, self.n - k, self.p), special.betainc(k + 1, self.n - k, self.p)


class NegativeBinomial(_Counts, frozen=True, tag="negative_binomial"):
    """A Poisson whose rate has a Gamma distribution of this mean and shape."""

    mean: Annotated[float, Domain("greater than 0 and at most 1e9", 0, _MOST, above_low=True)]
    shape: Annotated[float, Domain("from 0.001 to 1e9", 0.001, _MOST)]

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        mean = float(np.average(x, weights=weights))
        if np.average((x - mean) ** 2, weights=weights) <= mean:
            raise ScenarioError(
                "the counts vary no more than a Poisson's, so no negative binomial is best; fit a poisson"
            )
        values, positions = np.unique(x, return_inverse=True)
        totals = np.bincount(positions, weights)
        power = minimize_between(lambda power: -float(cls(mean, 10**power).log_density(values) @ totals), -3, 9)
        return cls(mean, 10**power)

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        return cls(Poisson.resembling(centre, spread).rate, 10.0)

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, math.inf

    def moved(self, start: float, end: float, step: float) -> Self:
        return type(self)(Poisson(self.mean).moved(start, end, step).rate, self.shape)

    def _reach(self) -> float:
        return self.mean + 50 * self.mean / self.shape

    def _log_density(self, x: Floats) -> Floats:
        trials, total = x + self.shape, self.mean + self.shape
        both = _log_poisson(x, trials * (self.mean / total))
        both += _log_poisson(np.full_like(x, self.shape), trials * (self.shape / total))
        return np.log(self.shape / trials) + both - _log_poisson(trials, trials)

    def _tails(self, x: Floats) -> Tails:
        """In terms of whichever of p and 1 − p is the smaller, and so keeps its digits."""
        k, total = np.floor(x) + 1, self.mean + self.shape
        if self.mean < self.shape:
            return special.betaincc(k, self.shape, self.mean / total), special.betainc(k, self.shape, self.mean / total)
        return special.betainc(self.shape, k, self.shape / total), special.betaincc(self.shape, k, self.shape / total)
