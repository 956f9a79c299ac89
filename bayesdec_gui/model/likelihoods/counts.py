"""The families of distributions of counts. For these, a "density" is the probability P(X = x)."""

import math
from typing import Annotated, ClassVar, Self

import numpy as np

from bayesdec_gui.model.likelihoods.density import Density, FitDomain, FitSettings, Probability, Tails
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Bools, Floats
from bayesdec_gui.util.checks import Domain, ScenarioError
from bayesdec_gui.util.numerals import round_significant, rounded
from bayesdec_gui.util.optimize import minimize_between
from bayesdec_gui.util.remembering import remembered

_MAX_COUNT = 1e9
_STIRLING_FROM = 50  # from this count up, three terms of Stirling's series are accurate to rounding
_FEW_QUANTILES = 1000  # for more, a table of the tails is cheaper than bisecting each from the start
_MOST_KNOTS = 16_000  # the rows of that table; a wider count is bisected between two of them
_EVERY_COUNT_TO = 256  # beyond this, quantiles are guessed from counts that are 1% apart
_GUESSED_COUNTS: Floats = np.append(range(_EVERY_COUNT_TO), np.round(_EVERY_COUNT_TO * 1.01 ** np.arange(1200)))
_GUESSED_WIDTHS = np.gradient(_GUESSED_COUNTS)
_GUESSED_TOTAL = 1e-3
_MOST_GUESSED_MASS = 0.3  # at one of the counts that lie apart; with more, a total of 1 may be mere chance


def _log_poisson(x: Floats, rate: Floats | float) -> Floats:
    """Return log(rate^x exp(−rate) / x!), for any x ≥ 0, whole or not.

    Large x go through Stirling's series, because x log(rate) and log x! would cancel each other's digits.
    """
    direct = x * np.log(rate) - rate - special.gammaln(x + 1)
    if np.all(x < _STIRLING_FROM):
        return direct
    log_ratio = np.where(x > rate / 2, np.log1p((x - rate) / rate), np.log(x / rate))
    series = (1 / 12 - (1 / 360 - 1 / (1260 * x * x)) / (x * x)) / x
    stirling = (x - rate) - x * log_ratio - 0.5 * np.log(2 * math.pi * x) - series
    return np.where(x < _STIRLING_FROM, direct, stirling)


@remembered(64)
def _tails_at_knots(density: Density, highest: float) -> tuple[Floats, Floats, Floats]:
    """Return rising counts with both tails at each, which settle most quantiles at once and bracket the rest."""
    start, end = density.quantiles(np.array([-4.0, 4.0]))
    counts = np.arange(start, min(end, start + _MOST_KNOTS / 2))
    spread = np.round(np.linspace(start, end, _MOST_KNOTS // 2))
    knots = np.unique([density.support[0] - 1, *counts, *spread, highest])
    return knots, *density.tails(knots)


class _Counts(Density, frozen=True):
    """Serves as the base of the families on 0, 1, 2, …, which give any other value a probability of 0."""

    counts: ClassVar[bool] = True
    accepts: ClassVar[FitDomain] = FitDomain("that are whole and 0 or more", lambda x: (x >= 0) & (x == np.round(x)))

    def log_density(self, x: Floats) -> Floats:
        return np.where(x == np.floor(x), super().log_density(x), -np.inf)

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        """Return the smallest count x with P(X ≤ x) ≥ `below`, found by bisection."""
        low = np.full_like(below, self.support[0] - 1)
        high = np.full_like(below, self._highest)
        if below.size > _FEW_QUANTILES:
            knots, lower_tails, upper_tails = _tails_at_knots(self, float(high.max()))
            after = np.where(below < above, lower_tails.searchsorted(below), (-upper_tails).searchsorted(-above))
            after = after.clip(1, len(knots) - 1)
            low, high = knots[after - 1], knots[after]
        elif (guesses := self._guessed_brackets(below, above)) is not None:
            is_high_enough = self._reaches(guesses, below, above)
            low, high = np.where(is_high_enough[0], low, guesses[0]), np.where(is_high_enough[1], guesses[1], high)
        while (is_open := high - low > 1).any():
            middle = np.ceil((low + high) / 2)[is_open]
            is_high_enough = self._reaches(middle, below[is_open], above[is_open])
            low[is_open] = np.where(is_high_enough, low[is_open], middle)
            high[is_open] = np.where(is_high_enough, middle, high[is_open])
        return high

    def _reaches(self, x: Floats, below: Floats, above: Floats) -> Bools:
        lower_tail, upper_tail = self.tails(x)
        return np.where(below < above, lower_tail >= below, upper_tail <= above)

    def _guessed_brackets(self, below: Floats, above: Floats) -> Floats | None:
        """Return a count that is probably just under each quantile, and one that probably reaches it.

        They come from adding up probabilities, which is far quicker than the tails. It is None if the count is too
        narrow for its size to be added up from a few values.
        """
        x = _GUESSED_COUNTS[: _GUESSED_COUNTS.searchsorted(self._highest) + 1]
        masses = np.exp(self.log_density(x)) * _GUESSED_WIDTHS[: len(x)]
        if not abs(masses.sum() - 1) < _GUESSED_TOTAL or masses[_EVERY_COUNT_TO:].max(initial=0) > _MOST_GUESSED_MASS:
            return None
        beyond = np.append(masses[:0:-1].cumsum()[::-1], 0.0)
        after = np.where(below < above, masses.cumsum().searchsorted(below), (-beyond).searchsorted(-above))
        is_sparse = after >= _EVERY_COUNT_TO  # a sum then reaches halfway to the next of these counts
        return np.append(-1.0, x.clip(None, self._highest)).take([after, after + 1 + is_sparse], mode="clip")

    def rough_quantiles(self, scores: Floats) -> Floats:
        guesses = self._guessed_brackets(special.ndtr(scores), special.ndtr(-scores))
        return self.quantiles(scores) if guesses is None else guesses[1]

    @property
    def _highest(self) -> float:
        return float(min(self.support[1], math.ceil(2 * self._search_scale() + 200)))

    def _search_scale(self) -> float:
        """Return the mean, or more for a long tail. Quantiles are sought up to twice this, plus 200."""
        raise NotImplementedError


class Poisson(_Counts, frozen=True, tag="poisson"):
    """Models a Poisson count: P(x) = rate^x exp(−rate) / x!. Its mean and its variance both equal the rate."""

    rate: Annotated[float, Domain("greater than 0 and at most 1e9", 0, _MAX_COUNT, above_low=True)]

    fits_equal_values: ClassVar[bool] = True
    log_formula: ClassVar[str] = "x * ln(rate) - rate - lgamma(x + 1)"

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        return cls(float(np.average(x, weights=weights)))

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        return cls(round_significant(min(max(centre, spread), _MAX_COUNT), 3))

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, math.inf

    def moved(self, start: float, end: float, step: float) -> Self:
        return type(self)(max(rounded(self.rate + end - start, step), 0.01))

    def _search_scale(self) -> float:
        return self.rate

    def _log_density(self, x: Floats) -> Floats:
        return _log_poisson(x, self.rate)

    def _tails(self, x: Floats) -> Tails:
        return special.gammaincc(np.floor(x) + 1, self.rate), special.gammainc(np.floor(x) + 1, self.rate)


class Binomial(_Counts, frozen=True, tag="binomial"):
    """Models the number of successes in n trials of probability p: P(x) = C(n, x) p^x (1 − p)^(n − x)."""

    n: Annotated[float, Domain("a whole number from 1 to 1e9", 1, _MAX_COUNT, whole=True)]
    p: Probability

    fits_equal_values: ClassVar[bool] = True
    log_formula: ClassVar[str] = "lgamma(n + 1) - lgamma(x + 1) - lgamma(n + 1 - x) + x * ln(p) + (n - x) * log1p(-p)"

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        trials = settings.trials or max(float(x.max()), 1.0)
        return cls(trials, float(np.average(x, weights=weights)) / trials)

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        mean = min(max(centre, spread), _MAX_COUNT / 2)
        n = max(10, math.ceil(2 * mean))
        return cls(float(n), round_significant(mean / n, 3))

    @property
    def support(self) -> tuple[float, float]:
        low = self.n if self.p == 1 else 0.0
        high = 0.0 if self.p == 0 else self.n
        return low, high

    def moved(self, start: float, end: float, step: float) -> Self:
        p = rounded(self.p + (end - start) / self.n, step / self.n)
        return type(self)(self.n, min(max(p, 0.0), 1.0))

    def _search_scale(self) -> float:
        return self.n * self.p

    def _log_density(self, x: Floats) -> Floats:
        if self.p in (0, 1):
            return np.zeros_like(x)
        # Poisson(x; np) Poisson(n − x; n(1 − p)) / Poisson(n; n) is the binomial, and keeps its digits for large n.
        log_product = _log_poisson(x, self.n * self.p) + _log_poisson(self.n - x, self.n * (1 - self.p))
        return log_product - _log_poisson(np.array(self.n), self.n)

    def _tails(self, x: Floats) -> Tails:
        k = np.floor(x)
        return special.betaincc(k + 1, self.n - k, self.p), special.betainc(k + 1, self.n - k, self.p)


class NegativeBinomial(_Counts, frozen=True, tag="negative_binomial"):
    """Models a Poisson count whose rate has a gamma distribution with this mean and shape.

    P(x) = Γ(x + shape) / (Γ(shape) x!) p^shape (1 − p)^x, where p = shape / (mean + shape). The variance is mean +
    mean² / shape.
    """

    mean: Annotated[float, Domain("greater than 0 and at most 1e9", 0, _MAX_COUNT, above_low=True)]
    shape: Annotated[float, Domain("from 0.001 to 1e9", 0.001, _MAX_COUNT)]

    log_formula: ClassVar[str] = (
        "lgamma(x + shape) - lgamma(x + 1) - lgamma(shape) - shape * log1p(mean / shape) - x * log1p(shape / mean)"
    )

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        mean = float(np.average(x, weights=weights))
        if np.average((x - mean) ** 2, weights=weights) <= mean:
            raise ScenarioError(
                "the counts vary no more than a Poisson's, so no negative binomial is best; fit a poisson"
            )
        values, positions = np.unique(x, return_inverse=True)
        totals = np.bincount(positions, weights)

        def negative_log_likelihood(log10_shape: float) -> float:
            return -float(cls(mean, 10**log10_shape).log_density(values) @ totals)

        log10_shape = minimize_between(negative_log_likelihood, -3, 9)  # the whole domain of the shape
        return cls(mean, 10**log10_shape)

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        return cls(Poisson.resembling(centre, spread).rate, 10.0)

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, math.inf

    def moved(self, start: float, end: float, step: float) -> Self:
        return type(self)(Poisson(self.mean).moved(start, end, step).rate, self.shape)

    def _search_scale(self) -> float:
        return self.mean + 50 * self.mean / self.shape

    def _log_density(self, x: Floats) -> Floats:
        # This is shape / trials times a binomial probability, written as Poisson terms as `Binomial` does.
        trials, total = x + self.shape, self.mean + self.shape
        log_product = _log_poisson(x, trials * (self.mean / total))
        log_product += _log_poisson(np.array(self.shape, float), trials * (self.shape / total))
        return np.log(self.shape / trials) + log_product - _log_poisson(trials, trials)

    def _tails(self, x: Floats) -> Tails:
        """Return P(X ≤ x) and P(X > x), computed from the smaller of p and 1 − p, which keeps its digits."""
        k, total = np.floor(x) + 1, self.mean + self.shape
        if self.mean < self.shape:
            return special.betaincc(k, self.shape, self.mean / total), special.betainc(k, self.shape, self.mean / total)
        return special.betainc(self.shape, k, self.shape / total), special.betaincc(self.shape, k, self.shape / total)
