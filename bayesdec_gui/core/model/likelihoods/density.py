"""What every family of one-dimensional distributions provides."""

import functools
import math
from collections.abc import Callable
from typing import Annotated, ClassVar, NamedTuple, Self, get_args, get_type_hints

import msgspec
import numpy as np
from scipy import special

from bayesdec_gui.core.util import checks
from bayesdec_gui.core.util.arrays import Bools, Floats
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.numerals import rounded, tidy

Real = Annotated[float, checks.REAL]
Positive = Annotated[float, checks.POSITIVE]
Probability = Annotated[float, checks.PROBABILITY]

Tails = tuple[Floats, Floats]
_FAINTEST = -1e300


class Accepted(NamedTuple):
    """Describes the values that a family can be fitted to."""

    wording: str
    """Completes "needs values…" in an error message."""
    test: Callable[[Floats], Bools]


FINITE_VALUES = Accepted("that are finite", np.isfinite)


class FitSettings(NamedTuple):
    """Holds the numbers that some families take as given, and do not estimate."""

    components: int = 2
    """The number of normals in a mixture."""
    trials: float | None = None
    """A binomial's n. By default it is the largest count."""


USUAL_SETTINGS = FitSettings()


class Density(msgspec.Struct, frozen=True, tag_field="family", forbid_unknown_fields=True):
    """A distribution on the line or on the counts.

    A family declares each parameter as a field annotated with its domain. The file format, the checks
    and the table columns follow from that.
    """

    counts: ClassVar[bool] = False
    """Whether the family is for whole numbers."""
    accepts: ClassVar[Accepted]
    """The values that the family can be fitted to. Every family must say."""
    fits_equal_values: ClassVar[bool] = False
    """Whether a fit exists when every value is the same, as it does for a family with no parameter of spread."""

    def __post_init__(self) -> None:
        for name, domain in parameters(type(self)).items():
            domain.check(getattr(self, name), name)

    @classmethod
    def family(cls) -> str:
        return str(cls.__struct_config__.tag)

    @classmethod
    def resembling(cls, centre: float, spread: float) -> Self:
        """A member of this family with about this centre and standard deviation."""
        raise NotImplementedError

    @classmethod
    def fit(cls, x: Floats, weights: Floats | None = None, settings: FitSettings = USUAL_SETTINGS) -> Self:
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
            raise ScenarioError(f"there are no values to fit a {cls.family()} to")
        if len(refused := x[~cls.accepts.test(x)]):
            raise ScenarioError(f"a {cls.family()} needs values {cls.accepts.wording}, and one is {refused[0]:.15g}")
        if not cls.fits_equal_values and x.min() == x.max():
            raise ScenarioError(f"every value is {x[0]:.15g}, so a {cls.family()} has no spread")
        with np.errstate(all="ignore"):
            return cls._fit(x, weights, settings)

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        """Do the work of `fit`, on values that the family accepts and weights above 0. Every family must define it."""
        raise NotImplementedError

    @property
    def support(self) -> tuple[float, float]:
        return -math.inf, math.inf

    @property
    def kinks(self) -> tuple[float, ...]:
        """Points inside the support where the density is not smooth."""
        return ()

    @property
    def parts(self) -> tuple[tuple[float, "Density"], ...]:
        """The weights and densities of the unmixed components."""
        return ((1.0, self),)

    def moved(self, start: float, end: float, step: float) -> Self:
        """The distribution dragged from `start` to `end`, with numbers about as fine as `step`."""
        raise NotImplementedError

    def beside(self) -> Self:
        """A like distribution a little to the right, for a new class or component to start from."""
        centre, spread = centre_and_spread(self)
        return self.moved(centre, centre + 2 * spread, spread / 2)

    def _log_density(self, x: Floats) -> Floats:
        """Called with x inside the support only, as `_tails` is."""
        raise NotImplementedError

    def _tails(self, x: Floats) -> Tails:
        raise NotImplementedError

    def _quantiles(self, below: Floats, above: Floats) -> Floats:
        """The x with these tail probabilities; the smaller of the two is the accurate one."""
        raise NotImplementedError

    def log_density(self, x: Floats) -> Floats:
        """log p(x). It is −∞ only where x cannot occur, and never through underflow."""
        low, high = self.support
        with np.errstate(all="ignore"):
            if low == -math.inf and high == math.inf:
                return np.maximum(self._log_density(x), _FAINTEST)
            inside = np.minimum(np.maximum(x, low), high)
            values = self._log_density(inside)
        values = np.where((x > low) & (x < high), np.maximum(values, _FAINTEST), values)
        return np.where(inside == x, values, -np.inf)

    def tails(self, x: Floats) -> Tails:
        """P(X ≤ x) and P(X > x), each accurate when it is tiny."""
        low, high = self.support
        with np.errstate(all="ignore"):
            below, above = self._tails(np.minimum(np.maximum(x, low), high))
        before, after = (x < low) | (x == -np.inf), x >= high
        return np.where(before, 0.0, np.where(after, 1.0, below)), np.where(before, 1.0, np.where(after, 0.0, above))

    def mass(self, low: Floats, high: Floats) -> Floats:
        """P(low < X ≤ high), from whichever tail loses no digits."""
        below, above = self.tails(np.stack([low, high]))
        return np.maximum(np.where(below[0] < 0.5, below[1] - below[0], above[0] - above[1]), 0.0)

    def quantiles(self, scores: Floats) -> Floats:
        """The quantiles that match these standard normal scores."""
        with np.errstate(all="ignore"):
            return np.clip(self._quantiles(special.ndtr(scores), special.ndtr(-scores)), -1e300, 1e300)

    def _shifted(self, by: float, step: float, *names: str) -> Self:
        by = rounded(by, step)
        return msgspec.structs.replace(self, **{name: tidy(getattr(self, name) + by) for name in names})


def stretch(start: float, end: float) -> float:
    """The factor by which a drag stretches a distribution that is pinned at zero."""
    return max(end / start, 0.01) if start > 0 else 1.0


@functools.cache
def parameters(family: type[Density]) -> dict[str, checks.Domain]:
    """A family's numeric parameters in order, with their domains."""
    hints = get_type_hints(family, include_extras=True)
    found = {name: get_args(hints[name])[-1] for name in family.__struct_fields__}
    return {name: domain for name, domain in found.items() if isinstance(domain, checks.Domain)}


@functools.lru_cache(maxsize=4096)
def centre_and_spread(density: Density) -> tuple[float, float]:
    """A robust centre and standard deviation, which exist for heavy tails too."""
    weights = np.array([weight for weight, _ in density.parts])
    low, centres, high = np.array([part.quantiles(np.array([-1.0, 0.0, 1.0])) for _, part in density.parts]).T
    centre = float(weights @ centres)
    spread = math.hypot(*(np.sqrt(weights) * np.hypot((high - low) / 2, centres - centre)))
    return centre, max(spread, 0.5) if density.counts else spread
