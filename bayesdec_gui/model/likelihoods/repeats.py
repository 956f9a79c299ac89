"""Turns n independent observations of one number into ordinary features, which the rest of the program works with.

If one number holds all that a sample says about the class, the feature is that sufficient statistic with its exact
distribution. Otherwise each observation is a feature of its own.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np

from bayesdec_gui.model.expressions import build
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.model.likelihoods.counts import Binomial, NegativeBinomial, Poisson
from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.model.likelihoods.features import Distribution, Feature, Variable, log_densities
from bayesdec_gui.model.likelihoods.positive import Gamma
from bayesdec_gui.model.likelihoods.sampling_distributions import LargestOfUniforms, NoncentralChiSquare
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import Row, ScenarioError
from bayesdec_gui.util.remembering import remembered

_LARGEST_NONCENTRALITY = 1e5  # beyond it, SciPy's distribution is slow and loses digits
_SUMMARIES: dict[str, Callable[..., Any]] = {"mean": np.mean, "sum": np.sum, "largest": np.max}


class Term(NamedTuple):
    """Describes a function of one observation: |x − centre|^power, of x or of its logarithm."""

    centre: float = 0.0
    power: float = 1.0
    is_absolute: bool = False
    of_logarithm: bool = False

    def of(self, x: Floats) -> Floats:
        """Return the function's values."""
        offsets = (np.log(x) if self.of_logarithm else x) - self.centre
        return (np.abs(offsets) if self.is_absolute else offsets) ** self.power

    def tree(self, x: Tree) -> Tree:
        """Return the function as a formula in `x`."""
        x = build("ln(x)", x=x) if self.of_logarithm else x
        if self.centre:
            x = build("x - c" if self.centre > 0 else "x + c", x=x, c=abs(self.centre))
        x = build("abs(x)", x=x) if self.is_absolute else x
        return x if self.power == 1 else build("x ** power", x=x, power=self.power)

    def text(self, name: str) -> str:
        """Return the function as it is written in a name, such as "(x − 3)²"."""
        text = f"ln {name}" if self.of_logarithm else name
        text += f" {'−' if self.centre > 0 else '+'} {abs(self.centre):.6g}" if self.centre else ""
        if self.is_absolute:
            return f"|{text}|"
        text = f"({text})" if self.power != 1 and (self.centre or self.of_logarithm) else text
        return text + {1: "", 2: "²"}.get(self.power, f"^{self.power:.6g}")  # type: ignore[call-overload]


class Statistic(NamedTuple):
    """Holds a sufficient statistic of a sample: some summary of a function of each observation."""

    per_class: tuple[Density, ...]
    """Its distribution in each class."""
    summary: Literal["mean", "sum", "largest"] = "mean"
    term: Term = Term()

    def name(self, of: str) -> str:
        """Return its name as a variable, such as "mean of x"."""
        return f"{self.summary} of {self.term.text(of)}"

    def of(self, samples: Floats) -> Floats:
        """Return its value for each sample, whose observations run along the last axis."""
        return _SUMMARIES[self.summary](self.term.of(samples), axis=-1)


def _shared(values: Sequence[float]) -> float | None:
    return values[0] if len(set(values)) == 1 else None


def _of_normals(means: Row, sds: Row, n: int, of_logarithm: bool = False) -> Statistic | None:
    """Return the mean if the variances are equal, and otherwise the mean square about the likelihood ratio's vertex."""
    if _shared(sds) is not None:
        densities = tuple(Normal(mean, sds[0] / math.sqrt(n)) for mean in means)
        return Statistic(densities, term=Term(of_logarithm=of_logarithm))
    if (centre := _shared(means)) is not None:
        return Statistic(tuple(Gamma(n / 2, 2 * sd**2 / n) for sd in sds), term=Term(centre, 2, False, of_logarithm))
    if len(means) > 2:
        return None
    centre = (means[0] * sds[1] ** 2 - means[1] * sds[0] ** 2) / (sds[1] ** 2 - sds[0] ** 2)
    shifts = [n * ((mean - centre) / sd) ** 2 for mean, sd in zip(means, sds, strict=True)]
    if max(shifts) > _LARGEST_NONCENTRALITY:
        return None
    squares = tuple(NoncentralChiSquare(float(n), shift, sd**2 / n) for shift, sd in zip(shifts, sds, strict=True))
    return Statistic(squares, term=Term(centre, 2, False, of_logarithm))


def _as_gamma(density: Any) -> tuple[Term, float, float] | None:
    """Return the function of an observation that is gamma distributed, with its shape and scale, if there is one."""
    match density.family():
        case "exponential":
            return Term(), 1.0, 1 / density.rate
        case "gamma":
            return Term(), density.shape, density.scale
        case "weibull":
            return Term(power=density.shape), 1.0, density.scale**density.shape
        case "rayleigh":
            return Term(power=2), 1.0, 2 * density.sigma**2
        case "laplace":
            return Term(density.location, is_absolute=True), 1.0, density.scale
    return None


def _statistic(densities: Sequence[Any], n: int) -> Statistic | None:
    gammas = list(filter(None, map(_as_gamma, densities)))
    if len(gammas) == len(densities) and len({each[:2] for each in gammas}) == 1:
        return Statistic(tuple(Gamma(n * shape, scale / n) for _, shape, scale in gammas), term=gammas[0][0])
    if len({each.family() for each in densities}) > 1:
        return None

    def column(name: str) -> Row:
        return tuple(getattr(each, name) for each in densities)

    match densities[0].family():
        case "normal":
            return _of_normals(column("mean"), column("sd"), n)
        case "lognormal":
            return _of_normals(column("mu"), column("sigma"), n, of_logarithm=True)
        case "uniform" if _shared(column("low")) is not None:
            return Statistic(tuple(LargestOfUniforms(each.low, each.high, float(n)) for each in densities), "largest")
        case "poisson":
            return Statistic(tuple(Poisson(n * each.rate) for each in densities), "sum")
        case "binomial" if _shared(column("n")) is not None:
            return Statistic(tuple(Binomial(n * each.n, each.p) for each in densities), "sum")
        case "negative_binomial" if _shared(column("shape")) is not None:
            return Statistic(tuple(NegativeBinomial(n * each.mean, n * each.shape) for each in densities), "sum")
    return None


@remembered(256)
def statistic_of(feature: Distribution) -> Statistic | None:
    """Return the one number that is sufficient for a feature's repeated observations, or None if there is none."""
    with suppress(ScenarioError, OverflowError):  # its parameters may lie beyond those that a family allows
        return _statistic(feature.per_class, feature.repeats)
    return None


def repeated(features: Sequence[Feature]) -> list[Distribution]:
    """Return the features that are observed more than once."""
    return [each for each in features if isinstance(each, Distribution) and each.repeats > 1]


def as_single_observations(feature: Feature) -> tuple[Feature, ...]:
    """Return the features that stand for this one in a model, none of which has repeats."""
    if not isinstance(feature, Distribution) or feature.repeats == 1:
        return (feature,)
    if (statistic := statistic_of(feature)) is not None:
        return (Distribution(statistic.name(feature.name), statistic.per_class),)
    return tuple(Distribution(f"{feature.name} {j + 1}", feature.per_class) for j in range(feature.repeats))


def model_names(feature: Feature) -> list[str]:
    """Return the names of the variables that stand for a feature in a model."""
    return [variable.name for each in as_single_observations(feature) for variable in each.variables]


def reduced(feature: Distribution, samples: Floats) -> dict[str, Floats]:
    """Return the values of the variables that stand for some samples, whose observations run along the last axis.

    Raises ScenarioError if a sample has the wrong length, or a value that no class can give.
    """
    if samples.shape[-1:] != (feature.repeats,):
        raise ScenarioError(
            f"“{feature.name}” is observed {feature.repeats:,} times, so it needs a list of that many values; "
            "give those, or change the number of repeats"
        )
    values = samples[~np.isnan(samples)]
    if len(impossible := values[log_densities(feature.per_class, values).max(axis=0) == -np.inf]):
        raise ScenarioError(f"no class can give the value {impossible[0]:.15g} of “{feature.name}”")
    names = model_names(feature)
    if (statistic := statistic_of(feature)) is None:
        return dict(zip(names, np.moveaxis(samples, -1, 0), strict=True))
    if np.isnan(samples).any(axis=-1).sum() > np.isnan(samples).all(axis=-1).sum():
        raise ScenarioError(
            f"a sample of “{feature.name}” lacks a value; give them all, or lower the number of repeats"
        )
    return {names[0]: statistic.of(samples)}


def with_samples_reduced(features: Sequence[Feature], columns: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return some cases' columns, with the variables that stand for it in place of each column of samples."""
    for feature in (each for each in repeated(features) if each.name in columns):
        try:
            samples = np.atleast_2d(np.array(list(columns[feature.name]), float))
        except (TypeError, ValueError):
            raise ScenarioError(f"each case needs a list of {feature.repeats:,} numbers for “{feature.name}”") from None
        columns = {name: x for name, x in columns.items() if name != feature.name} | reduced(feature, samples)
    return columns


def is_possible(feature: Distribution, sample: Row) -> bool:
    """Return whether these could be a feature's observations."""
    with suppress(ScenarioError):
        return bool(reduced(feature, np.array(sample)))
    return False


def read_sample(feature: Distribution, given: object) -> Row:
    """Return a list of observations, which may be typed with commas, semicolons or spaces between them."""
    if isinstance(given, str):
        # A comma is a decimal mark if there are semicolons, or spaces that follow no comma, to part the values.
        text = given.strip().strip("[]").strip()
        separator = next((each for each in (";", r",\s", r"\s") if re.search(each, text)), ",")
        given = [
            each.replace(",", ".") for each in re.split("," if "," in separator else separator, text) if each.strip()
        ]
    variable = Variable(feature.name, counts=feature.per_class[0].counts)
    return tuple(float(variable.read(each)) for each in np.atleast_1d(np.array(given, object)).ravel().tolist())
