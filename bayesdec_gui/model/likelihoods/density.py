"""The base class of the one-dimensional distributions, and helpers that work for every family."""

import functools
import math
from collections.abc import Callable
from typing import Annotated, ClassVar, NamedTuple, Self, get_args, get_type_hints

import msgspec
import numpy as np

from bayesdec_gui.model.expressions import build, cases
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.util import checks, special
from bayesdec_gui.util.arrays import Bools, Floats
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import round_significant, rounded
from bayesdec_gui.util.remembering import remembered

Real = Annotated[float, checks.REAL]
Positive = Annotated[float, checks.POSITIVE]
Probability = Annotated[float, checks.PROBABILITY]

Tails = tuple[Floats, Floats]
"""The two tail probabilities at each x: P(X ≤ x), then P(X > x)."""
LOG_DENSITY_FLOOR = -1e300
"""Stands in for a log density that is too low to represent, so that −∞ always means "impossible"."""
_MAX_QUANTILE = 1e300  # keeps the quantiles of a heavy tail finite

_NAMED_AFTER_PEOPLE = ("cauchy", "laplace", "poisson", "rayleigh", "student t", "weibull")


class FitDomain(NamedTuple):
    """Describes the values that a family can be fitted to."""

    wording: str
    """Completes "needs values…" in an error message."""
    test: Callable[[Floats], Bools]


FINITE_VALUES = FitDomain("that are finite", np.isfinite)


class FitSettings(NamedTuple):
    """Holds the numbers that some families take as given, and do not estimate."""

    components: int = 2
    """The number of normals in a mixture."""
    trials: float | None = None
    """A binomial's n. By default it is the largest count."""


DEFAULT_SETTINGS = FitSettings()


class Density(msgspec.Struct, frozen=True, tag_field="family", forbid_unknown_fields=True):
    """Serves as the base of the distributions of one number, whether continuous or a count.

    Each subclass is a family, and declares each parameter as a field annotated with its domain. The file format, the
    checks and the table columns follow from that.
    """

    counts: ClassVar[bool] = False
    """Whether the family is for whole numbers."""
    accepts: ClassVar[FitDomain]
    """The values that the family can be fitted to. Every family must say."""
    log_formula: ClassVar[str]
    """log p(x) strictly inside the support, as a template for `build` in x and the parameters."""
    fits_equal_values: ClassVar[bool] = False
    """Whether a fit exists when every value is the same, as it does for a family with no parameter of spread."""

    def __post_init__(self) -> None:
        for name, domain in parameters(type(self)).items():
            domain.check(getattr(self, name), name)

    @classmethod
    def family(cls) -> str:
        """Return the family's name as a file spells it, such as "normal"."""
        return str(cls.__struct_config__.tag)

    @classmethod
    def family_name(cls) -> str:
        """Return the family's name as people write it, such as "Student t"."""
        name = cls.family().replace("_", " ")
        return name.capitalize() if name in _NAMED_AFTER_PEOPLE else name

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        """Return a member of this family with roughly this centre and spread, and with short numbers as parameters.

        Both are as `centre_and_spread` measures them, so for a normal they are the mean and the standard deviation.
        """
        raise NotImplementedError

    @classmethod
    def fit(cls, x: Floats, weights: Floats | None = None, settings: FitSettings = DEFAULT_SETTINGS) -> Self:
        """Return the member of this family under which some values are likeliest.

        Parameters
        ----------
        x : ndarray
            The values of one number in one class.
        weights : ndarray, optional
            How many cases each value stands for, each 0 or more. By default each stands for one.
        settings : FitSettings, optional
            The numbers that are given, and not estimated.

        Raises
        ------
        ScenarioError
            If the family cannot produce one of the values, or no member of it is the best.
        """
        if weights is None:
            weights = np.ones(len(x))
        x, weights = x[weights > 0], weights[weights > 0]
        if not len(x):
            raise ScenarioError(f"there are no values to fit a {cls.family_name()} to")
        refused = x[~cls.accepts.test(x)]
        if len(refused):
            raise ScenarioError(
                f"a {cls.family_name()} needs values {cls.accepts.wording}, and one is {refused[0]:.15g}"
            )
        if not cls.fits_equal_values and x.min() == x.max():
            raise ScenarioError(f"every value is {x[0]:.15g}, so a {cls.family_name()} has no spread")
        with np.errstate(all="ignore"):
            return cls._fit(x, weights, settings)

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        """Do the work of `fit`, on values that the family accepts and weights above 0. Every family must define it."""
        raise NotImplementedError

    @property
    def support(self) -> tuple[float, float]:
        """The lowest and the highest value that can occur, either of which may be infinite."""
        return -math.inf, math.inf

    @property
    def kinks(self) -> tuple[float, ...]:
        """Points inside the support where the density is not smooth."""
        return ()

    @property
    def turning_points(self) -> tuple[float, ...]:
        """Points near the peaks and troughs, in a family that can have so many that its quantiles step over some."""
        return ()

    @property
    def parts(self) -> tuple[tuple[float, "Density"], ...]:
        """The (weight, density) of each component, with nested mixtures flattened and zero weights left out.

        A distribution that is no mixture is its own only part.
        """
        return ((1.0, self),)

    def moved(self, start: float, end: float, step: float) -> Self:
        """Return the distribution after a drag from x = `start` to x = `end`.

        A family with a location is shifted, and one that is anchored at 0 is stretched. The parameters are rounded to
        keep them short, and a shift is rounded to the decimal place of `step`.
        """
        raise NotImplementedError

    def shifted_right(self) -> Self:
        """Return a copy moved about two spreads to the right, for a new class or component to start from."""
        centre, spread = centre_and_spread(self)
        return self.moved(centre, centre + 2 * spread, spread / 2)

    def _log_density(self, x: Floats) -> Floats:
        """Return log p(x), for x that has been clipped to the support."""
        raise NotImplementedError

    def _tails(self, x: Floats) -> Tails:
        """Return P(X ≤ x) and P(X > x), for x that has been clipped to the support."""
        raise NotImplementedError

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        """Return the x at which P(X ≤ x) = `below` and P(X > x) = `above`.

        The two sum to 1. Both are given because only the smaller one keeps its digits far out in a tail.
        """
        raise NotImplementedError

    def log_density(self, x: Floats) -> Floats:
        """Return log p(x), which is −∞ only where x cannot occur, and never through underflow."""
        low, high = self.support
        with np.errstate(all="ignore"):
            if low == -math.inf and high == math.inf:
                return np.maximum(self._log_density(x), LOG_DENSITY_FLOOR)
            clipped = np.minimum(np.maximum(x, low), high)
            values = self._log_density(clipped)
        # At an end of the support the density may really be 0, so the floor applies only strictly inside.
        values = np.where((x > low) & (x < high), np.maximum(values, LOG_DENSITY_FLOOR), values)
        return np.where(clipped == x, values, -np.inf)

    def expression(self, x: Tree) -> Tree:
        """Return `log_density` as a tree, for an x that is not missing."""
        branches = [(build("x > floor(x)", x=x), -math.inf)] if self.counts else []
        for end, is_beyond in zip(self.support, ("x < end", "x > end"), strict=True):
            if math.isfinite(end):
                branches.append((build(is_beyond, x=x, end=end), -math.inf))
                branches.append((build("x == end", x=x, end=end), float(self.log_density(np.array([end]))[0])))
        if self.support[0] == self.support[1]:
            return cases(branches, -math.inf)
        return cases(branches, build(self.log_formula, x=x, **msgspec.structs.asdict(self)))

    def tails(self, x: Floats) -> Tails:
        """Return P(X ≤ x) and P(X > x), each accurate even when it is tiny."""
        low, high = self.support
        with np.errstate(all="ignore"):
            below, above = self._tails(np.minimum(np.maximum(x, low), high))
        before, after = (x < low) | (x == -np.inf), x >= high
        below = np.where(before, 0.0, np.where(after, 1.0, below))
        above = np.where(before, 1.0, np.where(after, 0.0, above))
        return below, above

    def mass(self, low: Floats, high: Floats) -> Floats:
        """Return P(low < X ≤ high), as a difference in whichever tail is smaller, so that no digits are lost."""
        below, above = self.tails(np.stack([low, high]))
        return np.maximum(np.where(below[0] < 0.5, below[1] - below[0], above[0] - above[1]), 0.0)

    def quantiles(self, scores: Floats) -> Floats:
        """Return the quantile at the probability Φ(z), for each standard normal score z.

        A mixture has no quantiles of its own, so ask each of its `parts`.
        """
        with np.errstate(all="ignore"):
            return np.clip(self._quantiles(special.ndtr(scores), special.ndtr(-scores)), -_MAX_QUANTILE, _MAX_QUANTILE)

    def rough_quantiles(self, scores: Floats) -> Floats:
        """Return values near the `quantiles`, for a family in which those are slow to find exactly."""
        return self.quantiles(scores)

    def _shifted(self, by: float, step: float, *names: str) -> Self:
        """Return a copy with `by`, rounded to the decimal place of `step`, added to each named parameter."""
        by = rounded(by, step)
        return msgspec.structs.replace(self, **{name: round_significant(getattr(self, name) + by) for name in names})


def stretch_factor(start: float, end: float) -> float:
    """Return the factor by which a drag from `start` to `end` scales a distribution that is anchored at 0.

    It is at least 0.01, so that a drag past 0 leaves the distribution valid.
    """
    return max(end / start, 0.01) if start > 0 else 1.0


@functools.cache
def parameters(family: type[Density]) -> dict[str, checks.Domain]:
    """Return the domain of each of a family's numeric parameters, by name and in order."""
    hints = get_type_hints(family, include_extras=True)
    annotations = {name: each for name in family.__struct_fields__ for each in get_args(hints[name])[-1:]}
    return {name: domain for name, domain in annotations.items() if isinstance(domain, checks.Domain)}


@remembered(4096)
def centre_and_spread(density: Density) -> tuple[float, float]:
    """Return robust stand-ins for the mean and the standard deviation, which exist for heavy tails too.

    The centre is the median, and the spread is half the distance between the 15.9% and 84.1% quantiles. A mixture
    combines those of its parts as it would their means and standard deviations.
    """
    weights = np.array([weight for weight, _ in density.parts])
    low, centres, high = np.array([part.quantiles(np.array([-1.0, 0.0, 1.0])) for _, part in density.parts]).T
    centre = float(weights @ centres)
    spread = math.hypot(*(np.sqrt(weights) * np.hypot((high - low) / 2, centres - centre)))
    if density.counts:
        spread = max(spread, 0.5)  # both quantiles may fall on the same count
    return centre, spread
