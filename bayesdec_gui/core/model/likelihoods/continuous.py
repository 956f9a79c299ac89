"""The families of continuous distributions. Each formula is the density inside the family's support."""

import math
from typing import Annotated, ClassVar, Self

import numpy as np
from scipy import special

from bayesdec_gui.core.model.likelihoods.density import (
    FINITE_VALUES,
    Density,
    FitDomain,
    FitSettings,
    Positive,
    Real,
    Tails,
    stretch_factor,
)
from bayesdec_gui.core.model.likelihoods.estimation import (
    beta_parameters,
    gamma_parameters,
    likeliest_parameters,
    standardised,
    weibull_parameters,
)
from bayesdec_gui.core.util.arrays import Floats, weighted_mean_and_sd, weighted_median
from bayesdec_gui.core.util.checks import Domain, ScenarioError
from bayesdec_gui.core.util.numerals import rounded, tidy

LOG_ROOT_2PI = 0.5 * math.log(2 * math.pi)
# Beyond this, rounding in the density's own terms would reach the ninth digit of a posterior.
_LARGEST_SHAPE = 1e6
Shape = Annotated[float, Domain("greater than 0 and at most 1e6", 0, _LARGEST_SHAPE, above_low=True)]

# A spread is half the distance between the 15.9% and 84.1% quantiles. These convert it to each family's own width.
_LAPLACE_SPREAD_PER_SCALE = 1.148
_CAUCHY_SPREAD_PER_SCALE = 1.837
_T4_SPREAD_PER_SCALE = 1.142  # Student's t with 4 degrees of freedom
_UNIFORM_HALF_WIDTH_PER_SPREAD = 1.465
_TRIANGULAR_HALF_WIDTH_PER_SPREAD = 2.29


def _normal_scores(below: Floats, above: Floats) -> Floats:
    """Return the standard normal quantile z = Φ⁻¹(below), computed from the smaller of the two tails."""
    return np.where(below < above, special.ndtri(below), -special.ndtri(above))


def _cumulative_hazard(below: Floats, above: Floats) -> Floats:
    """Return −log P(X > x), computed from the smaller of the two tails."""
    return np.where(below < above, -np.log1p(-below), -np.log(above))


def _to_four_digits(*values: float) -> list[float]:
    return [tidy(value, 4) for value in values]


def _check_order(low: float, high: float) -> None:
    if not low < high:
        raise ScenarioError(f"low ({low:.15g}) must be less than high ({high:.15g})")


class Normal(Density, frozen=True, tag="normal"):
    """Models a normal distribution: p(x) = exp(−z² / 2) / (sd √(2π)), where z = (x − mean) / sd."""

    mean: Real
    sd: Positive

    accepts: ClassVar[FitDomain] = FINITE_VALUES

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        return cls(*weighted_mean_and_sd(x, weights))

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        return cls(rounded(centre, spread / 100), tidy(spread, 3))

    def moved(self, start: float, end: float, step: float) -> Self:
        return self._shifted(end - start, step, "mean")

    def _log_density(self, x: Floats) -> Floats:
        z = (x - self.mean) / self.sd
        return -0.5 * z * z - (math.log(self.sd) + LOG_ROOT_2PI)

    def _tails(self, x: Floats) -> Tails:
        z = (x - self.mean) / self.sd
        return special.ndtr(z), special.ndtr(-z)

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        return self.mean + self.sd * _normal_scores(below, above)


class _WithLocation(Density, frozen=True):
    """Serves as the base of the families on the whole line that have a `location` and a `scale`."""

    accepts: ClassVar[FitDomain] = FINITE_VALUES

    def moved(self, start: float, end: float, step: float) -> Self:
        return self._shifted(end - start, step, "location")

    @classmethod
    def _check_spread(cls, scale: float) -> None:
        """Refuse a fit whose scale, in units of the values' own spread, has collapsed onto one repeated value."""
        if scale < 1e-6:
            raise ScenarioError(f"so many values are equal that the best {cls.family()} has no spread")


class Laplace(_WithLocation, frozen=True, tag="laplace"):
    """Models a Laplace, or double exponential, distribution: p(x) = exp(−|x − location| / scale) / (2 scale)."""

    location: Real
    scale: Positive

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        median = weighted_median(x, weights)
        return cls(median, float(np.average(np.abs(x - median), weights=weights)))

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        return cls(rounded(centre, spread / 100), tidy(spread / _LAPLACE_SPREAD_PER_SCALE, 3))

    @property
    def kinks(self) -> tuple[float, ...]:
        return (self.location,)

    def _log_density(self, x: Floats) -> Floats:
        return -np.abs(x - self.location) / self.scale - math.log(2 * self.scale)

    def _tails(self, x: Floats) -> Tails:
        tail = 0.5 * np.exp(-np.abs(x - self.location) / self.scale)
        return np.where(x < self.location, tail, 1 - tail), np.where(x < self.location, 1 - tail, tail)

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        return self.location + self.scale * np.where(below < above, np.log(2 * below), -np.log(2 * above))


class Cauchy(_WithLocation, frozen=True, tag="cauchy"):
    """Models a Cauchy distribution: p(x) = 1 / (π scale (1 + z²)), where z = (x − location) / scale."""

    location: Real
    scale: Positive

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        z, centre, unit = standardised(x, weights)
        location, scale = likeliest_parameters(cls, [0.0, 1.0], z, weights)
        cls._check_spread(scale)
        return cls(centre + unit * location, unit * scale)

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        return cls(rounded(centre, spread / 100), tidy(spread / _CAUCHY_SPREAD_PER_SCALE, 3))

    def _log_density(self, x: Floats) -> Floats:
        return -2 * np.log(np.hypot(1, (x - self.location) / self.scale)) - math.log(math.pi * self.scale)

    def _tails(self, x: Floats) -> Tails:
        z = (x - self.location) / self.scale
        return np.arctan2(1, -z) / math.pi, np.arctan2(1, z) / math.pi

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        distance = 1 / np.tan(math.pi * np.minimum(below, above))
        return self.location + self.scale * np.sign(below - above) * distance


class StudentT(_WithLocation, frozen=True, tag="student_t"):
    """Models Student's t with `df` degrees of freedom, shifted and scaled.

    p(x) = (1 + z² / df)^(−(df + 1) / 2) / (scale √df B(df / 2, ½)), where z = (x − location) / scale.
    """

    df: Positive
    location: Real
    scale: Positive

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        z, centre, unit = standardised(x, weights)
        df, location, scale = likeliest_parameters(cls, [4.0, 0.0, 1.0], z, weights)
        cls._check_spread(scale)
        # For values that look normal, the likelihood keeps rising with the degrees of freedom.
        return cls(min(df, _LARGEST_SHAPE), centre + unit * location, unit * scale)

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        return cls(4.0, rounded(centre, spread / 100), tidy(spread / _T4_SPREAD_PER_SCALE, 3))

    def _log_density(self, x: Floats) -> Floats:
        t = np.abs(x - self.location) / (self.scale * math.sqrt(self.df))
        log_base = np.where(t < 1e100, np.log1p(t * t), 2 * np.log(t))  # log(1 + t²), though t² may overflow
        constant = special.betaln(self.df / 2, 0.5) + 0.5 * math.log(self.df) + math.log(self.scale)
        return -(self.df + 1) / 2 * log_base - constant

    def _tails(self, x: Floats) -> Tails:
        z = (x - self.location) / self.scale
        return special.stdtr(self.df, z), special.stdtr(self.df, -z)

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        distance = np.abs(special.stdtrit(self.df, np.minimum(below, above)))
        return self.location + self.scale * np.sign(below - above) * distance


class _OnPositives(Density, frozen=True):
    """Serves as the base of the families whose support runs from 0 to ∞."""

    accepts: ClassVar[FitDomain] = FitDomain("above 0", lambda x: x > 0)

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, math.inf


class LogNormal(_OnPositives, frozen=True, tag="lognormal"):
    """Models a positive number whose natural logarithm is normal, with mean `mu` and standard deviation `sigma`.

    p(x) = exp(−z² / 2) / (x sigma √(2π)), where z = (log x − mu) / sigma.
    """

    mu: Real
    sigma: Positive

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        return cls(*weighted_mean_and_sd(np.log(x), weights))

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        centre = max(centre, spread)
        return cls(*_to_four_digits(math.log(centre), math.asinh(spread / centre)))

    def moved(self, start: float, end: float, step: float) -> Self:
        return self._shifted(math.log(stretch_factor(start, end)), self.sigma / 100, "mu")

    def _log_density(self, x: Floats) -> Floats:
        z = (np.log(x) - self.mu) / self.sigma
        return np.where(x > 0, -0.5 * z * z - np.log(x) - (math.log(self.sigma) + LOG_ROOT_2PI), -np.inf)

    def _tails(self, x: Floats) -> Tails:
        z = (np.log(x) - self.mu) / self.sigma
        return special.ndtr(z), special.ndtr(-z)

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        return np.exp(self.mu + self.sigma * _normal_scores(below, above))


class Exponential(_OnPositives, frozen=True, tag="exponential"):
    """Models an exponential distribution: p(x) = rate exp(−rate x) for x ≥ 0. Its mean is 1 / rate."""

    rate: Positive

    accepts: ClassVar[FitDomain] = FitDomain("of 0 or more", lambda x: x >= 0)
    fits_equal_values: ClassVar[bool] = True

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        return cls(1 / float(np.average(x, weights=weights)) if x.any() else math.inf)

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        return cls(tidy(1 / max(centre, spread), 3))

    def moved(self, start: float, end: float, step: float) -> Self:
        return type(self)(tidy(self.rate / stretch_factor(start, end), 4))

    def _log_density(self, x: Floats) -> Floats:
        return math.log(self.rate) - self.rate * x

    def _tails(self, x: Floats) -> Tails:
        return -np.expm1(-self.rate * x), np.exp(-self.rate * x)

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        return _cumulative_hazard(below, above) / self.rate


class _ShapeScale(_OnPositives, frozen=True):
    """Serves as the base of the gamma and the Weibull, which both have a `shape` and a `scale`."""

    shape: Shape
    scale: Positive

    def moved(self, start: float, end: float, step: float) -> Self:
        return type(self)(self.shape, tidy(self.scale * stretch_factor(start, end), 4))

    def _log_power(self, x: Floats) -> Floats:
        """Return log(x^(shape − 1) / scale^shape), without forming x / scale, which can underflow."""
        return special.xlogy(self.shape - 1, x) - self.shape * math.log(self.scale)


class Gamma(_ShapeScale, frozen=True, tag="gamma"):
    """Models a gamma distribution, whose mean is shape × scale.

    p(x) = x^(shape − 1) exp(−x / scale) / (Γ(shape) scale^shape) for x ≥ 0.
    """

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        return cls(*gamma_parameters(x, weights))

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        centre = max(centre, spread)
        shape = min(centre / spread, math.sqrt(_LARGEST_SHAPE)) ** 2
        return cls(*_to_four_digits(shape, centre / shape))

    def _log_density(self, x: Floats) -> Floats:
        return self._log_power(x) - x / self.scale - special.gammaln(self.shape)

    def _tails(self, x: Floats) -> Tails:
        return special.gammainc(self.shape, x / self.scale), special.gammaincc(self.shape, x / self.scale)

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        left, right = special.gammaincinv(self.shape, below), special.gammainccinv(self.shape, above)
        return self.scale * np.where(below < above, left, right)


class Weibull(_ShapeScale, frozen=True, tag="weibull"):
    """Models a Weibull distribution, for which P(X > x) = exp(−(x / scale)^shape).

    p(x) = shape x^(shape − 1) exp(−(x / scale)^shape) / scale^shape for x ≥ 0.
    """

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        return cls(*weibull_parameters(x, weights))

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        centre = max(centre, spread)
        shape = min((centre / spread) ** 1.086, _LARGEST_SHAPE)  # the usual approximation to the moment estimate
        return cls(*_to_four_digits(shape, centre / math.gamma(1 + 1 / shape)))

    def _log_density(self, x: Floats) -> Floats:
        return self._log_power(x) - (x / self.scale) ** self.shape + math.log(self.shape)

    def _tails(self, x: Floats) -> Tails:
        hazard = (x / self.scale) ** self.shape
        return -np.expm1(-hazard), np.exp(-hazard)

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        return self.scale * _cumulative_hazard(below, above) ** (1 / self.shape)


class Beta(Density, frozen=True, tag="beta"):
    """Models a beta distribution: p(x) = x^(a − 1) (1 − x)^(b − 1) / B(a, b) from 0 to 1. Its mean is a / (a + b)."""

    a: Shape
    b: Shape

    accepts: ClassVar[FitDomain] = FitDomain("strictly between 0 and 1", lambda x: (x > 0) & (x < 1))

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        return cls(*beta_parameters(x, weights))

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        # A centre outside (0, 1) is squeezed into 0.2 to 0.8. A total a + b of 6 or more keeps the shape a hump.
        mean = centre if 0 < centre < 1 else min(max(0.5 + 0.1 * centre / spread, 0.2), 0.8)
        total = min(max(mean * (1 - mean) / spread / spread - 1, 6.0), _LARGEST_SHAPE)
        return cls(*_to_four_digits(mean * total, (1 - mean) * total))

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, 1.0

    def moved(self, start: float, end: float, step: float) -> Self:
        total = self.a + self.b
        mean = min(max(self.a / total + end - start, 0.005), 0.995)  # so that a and b stay above 0
        return type(self)(*_to_four_digits(mean * total, (1 - mean) * total))

    def _log_density(self, x: Floats) -> Floats:
        return special.xlogy(self.a - 1, x) + special.xlog1py(self.b - 1, -x) - special.betaln(self.a, self.b)

    def _tails(self, x: Floats) -> Tails:
        return special.betainc(self.a, self.b, x), special.betaincc(self.a, self.b, x)

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        left, right = special.betaincinv(self.a, self.b, below), special.betainccinv(self.a, self.b, above)
        return np.where(below < above, left, right)


class Uniform(Density, frozen=True, tag="uniform"):
    """Models a uniform distribution: p(x) = 1 / (high − low) for low ≤ x ≤ high."""

    low: Real
    high: Real

    accepts: ClassVar[FitDomain] = FINITE_VALUES

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_order(self.low, self.high)

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        return cls(float(x.min()), float(x.max()))

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        half_width = _UNIFORM_HALF_WIDTH_PER_SPREAD * spread
        return cls(*(rounded(centre + side * half_width, spread / 100) for side in (-1, 1)))

    @property
    def support(self) -> tuple[float, float]:
        return self.low, self.high

    def moved(self, start: float, end: float, step: float) -> Self:
        return self._shifted(end - start, step, "low", "high")

    def _log_density(self, x: Floats) -> Floats:
        return np.full_like(x, -math.log(self.high - self.low))

    def _tails(self, x: Floats) -> Tails:
        return (x - self.low) / (self.high - self.low), (self.high - x) / (self.high - self.low)

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        return self.low + below * (self.high - self.low)


class Triangular(Density, frozen=True, tag="triangular"):
    """Models a density that rises linearly from 0 at `low` to 2 / (high − low) at `mode`, and falls to 0 at `high`."""

    low: Real
    mode: Real
    high: Real

    accepts: ClassVar[FitDomain] = FINITE_VALUES

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_order(self.low, self.high)
        if not self.low <= self.mode <= self.high:
            limits = f"low ({self.low:.15g}) and high ({self.high:.15g})"
            raise ScenarioError(f"mode ({self.mode:.15g}) must lie between {limits}")

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        def build(peak: float, low: float, width: float) -> Density:
            """Return the triangle whose mode lies the share `peak` of the way across its width."""
            return cls(low, low + peak * width, low + width)

        z, centre, unit = standardised(x, weights)
        # Start with the mode at the median, and a margin of 10% on each side so that every value is possible.
        low, width = float(z.min() - 0.1 * np.ptp(z)), float(1.2 * np.ptp(z))
        peak, low, width = likeliest_parameters(build, [-low / width, low, width], z, weights)
        return cls(*(centre + unit * (low + share * width) for share in (0, peak, 1)))

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        half_width = _TRIANGULAR_HALF_WIDTH_PER_SPREAD * spread
        return cls(*(rounded(centre + side * half_width, spread / 100) for side in (-1, 0, 1)))

    @property
    def support(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def kinks(self) -> tuple[float, ...]:
        return (self.mode,)

    def moved(self, start: float, end: float, step: float) -> Self:
        return self._shifted(end - start, step, "low", "mode", "high")

    def _height(self, x: Floats) -> Floats:
        """Return the density at x as a share of its peak."""
        rising, falling = (x - self.low) / (self.mode - self.low), (self.high - x) / (self.high - self.mode)
        return np.where(x < self.mode, rising, np.where(x > self.mode, falling, 1.0))

    def _log_density(self, x: Floats) -> Floats:
        return np.log(self._height(x)) + math.log(2 / (self.high - self.low))

    def _tails(self, x: Floats) -> Tails:
        height = self._height(x) / (self.high - self.low)
        left, right = height * (x - self.low), height * (self.high - x)
        return np.where(x < self.mode, left, 1 - right), np.where(x < self.mode, 1 - left, right)

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        width = self.high - self.low
        left = self.low + np.sqrt(below * width * (self.mode - self.low))
        right = self.high - np.sqrt(above * width * (self.high - self.mode))
        return np.where(below * width < self.mode - self.low, left, right)
