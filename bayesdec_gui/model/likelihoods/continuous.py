"""The families of distributions on the whole real line, with the helpers that all continuous families share."""

import math
from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

import numpy as np

from bayesdec_gui.model.likelihoods.density import (
    FINITE_VALUES,
    LOG_DENSITY_FLOOR,
    Density,
    FitDomain,
    FitSettings,
    Positive,
    Real,
    Tails,
)
from bayesdec_gui.model.likelihoods.estimation import (
    likeliest_parameters,
    standardised,
)
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats, blocks, weighted_mean_and_sd, weighted_median
from bayesdec_gui.util.checks import Domain, ScenarioError
from bayesdec_gui.util.numerals import round_significant, rounded

LOG_ROOT_2PI = 0.5 * math.log(2 * math.pi)
_FEW_VALUES = 16  # are left to `math`, so that the first frame need not import SciPy
# Beyond this, rounding in the density's own terms would reach the ninth digit of a posterior.
LARGEST_SHAPE = 1e6
Shape = Annotated[float, Domain("greater than 0 and at most 1e6", 0, LARGEST_SHAPE, above_low=True)]

# A spread is half the distance between the 15.9% and 84.1% quantiles. These convert it to each family's own width.
_LAPLACE_SPREAD_PER_SCALE = 1.148
_CAUCHY_SPREAD_PER_SCALE = 1.837
_T4_SPREAD_PER_SCALE = 1.142  # Student's t with 4 degrees of freedom


def normal_scores(below: Floats, above: Floats) -> Floats:
    """Return the standard normal quantile z = Φ⁻¹(below), computed from the smaller of the two tails."""
    return np.where(below < above, special.ndtri(below), -special.ndtri(above))


def _normal_cdf(z: Floats, may_load: bool = True) -> Floats:
    """Return Φ(z). A few values do without SciPy, whose loading would take a sixth of the window's start."""
    if z.size > _FEW_VALUES and may_load:
        return special.ndtr(z)
    return np.array([0.5 * math.erfc(-each * math.sqrt(0.5)) for each in z.ravel().tolist()]).reshape(z.shape)


def to_four_digits(*values: float) -> list[float]:
    """Return the values rounded to four significant digits, for parameters that a user will read."""
    return [round_significant(value, 4) for value in values]


class Normal(Density, frozen=True, tag="normal"):
    """Models a normal distribution: p(x) = exp(−z² / 2) / (sd √(2π)), where z = (x − mean) / sd."""

    mean: Real
    sd: Positive

    accepts: ClassVar[FitDomain] = FINITE_VALUES
    log_formula: ClassVar[str] = "-ln(sd * sqrt(2 * pi)) - ((x - mean) / sd) ** 2 / 2"

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        return cls(*weighted_mean_and_sd(x, weights))

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        return cls(rounded(centre, spread / 100), round_significant(spread, 3))

    def moved(self, start: float, end: float, step: float) -> Self:
        return self._shifted(end - start, step, "mean")

    def _log_density(self, x: Floats) -> Floats:
        z = (x - self.mean) / self.sd
        return -0.5 * z * z - (math.log(self.sd) + LOG_ROOT_2PI)

    def _tails(self, x: Floats) -> Tails:
        z = (x - self.mean) / self.sd
        return _normal_cdf(z), _normal_cdf(-z)

    def quantiles(self, scores: Floats) -> Floats:
        return self.mean + self.sd * scores


def normal_log_densities(normals: Sequence[Normal], x: Floats) -> Floats:
    """Return the same numbers as each normal's `log_density`, as normals × cases, in one pass."""
    mean, sd, log_sd = np.array([(each.mean, each.sd, math.log(each.sd)) for each in normals]).T[:, :, None]
    with np.errstate(all="ignore"):
        logs = np.empty((len(normals), len(x)))
        for rows in blocks(len(logs), len(x)):
            z = np.subtract(x, mean[rows], out=logs[rows])
            z /= sd[rows]
            z *= -0.5 * z
            z -= log_sd[rows] + LOG_ROOT_2PI
            np.maximum(z, LOG_DENSITY_FLOOR, out=z)
    return logs


def normal_masses(normals: Sequence[Normal], low: Floats, high: Floats) -> Floats:
    """Return each normal's `mass` in each interval, as normals × intervals, in one pass."""
    mean, sd = np.array([(each.mean, each.sd) for each in normals]).T[:, :, None]
    with np.errstate(all="ignore"):
        start, end = (low - mean) / sd, (high - mean) / sd
    # An interval above the mean is mirrored, so that its mass is a difference in the smaller tail.
    is_below = start < 0
    upper, lower = _normal_cdf(np.where(is_below, [end, start], [-start, -end]), may_load=2 * len(low) > _FEW_VALUES)
    return np.maximum(upper - lower, 0.0)


class _WithLocation(Density, frozen=True):
    """Serves as the base of the families on the whole line that have a `location` and a `scale`."""

    accepts: ClassVar[FitDomain] = FINITE_VALUES

    def moved(self, start: float, end: float, step: float) -> Self:
        return self._shifted(end - start, step, "location")

    @classmethod
    def _check_spread(cls, scale: float) -> None:
        """Refuse a fit whose scale, in units of the values' own spread, has collapsed onto one repeated value."""
        if scale < 1e-6:
            raise ScenarioError(f"so many values are equal that the best {cls.family_name()} has no spread")


class Laplace(_WithLocation, frozen=True, tag="laplace"):
    """Models a Laplace, or double exponential, distribution: p(x) = exp(−|x − location| / scale) / (2 scale)."""

    location: Real
    scale: Positive

    log_formula: ClassVar[str] = "-ln(2 * scale) - abs(x - location) / scale"

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        median = weighted_median(x, weights)
        return cls(median, float(np.average(np.abs(x - median), weights=weights)))

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        return cls(rounded(centre, spread / 100), round_significant(spread / _LAPLACE_SPREAD_PER_SCALE, 3))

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

    log_formula: ClassVar[str] = "-ln(pi * scale) - ln(1 + ((x - location) / scale) ** 2)"

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        z, centre, unit = standardised(x, weights)
        location, scale = likeliest_parameters(cls, [0.0, 1.0], z, weights)
        cls._check_spread(scale)
        return cls(centre + unit * location, unit * scale)

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        return cls(rounded(centre, spread / 100), round_significant(spread / _CAUCHY_SPREAD_PER_SCALE, 3))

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

    log_formula: ClassVar[str] = (
        "-ln(scale * sqrt(df)) - betaln(df / 2, 0.5) - (df + 1) / 2 * log1p(((x - location) / scale) ** 2 / df)"
    )

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        z, centre, unit = standardised(x, weights)
        df, location, scale = likeliest_parameters(cls, [4.0, 0.0, 1.0], z, weights)
        cls._check_spread(scale)
        # For values that look normal, the likelihood keeps rising with the degrees of freedom.
        return cls(min(df, LARGEST_SHAPE), centre + unit * location, unit * scale)

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        return cls(4.0, rounded(centre, spread / 100), round_significant(spread / _T4_SPREAD_PER_SCALE, 3))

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
