"""The kinds of feature. Each gives the log-likelihood of whatever part of it was observed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import msgspec
import numpy as np
from scipy import special

from bayesdec_gui.core.model.likelihoods.density import Density, centre_and_spread
from bayesdec_gui.core.model.likelihoods.families import AnyFamily, check_same_scale
from bayesdec_gui.core.util import checks
from bayesdec_gui.core.util.arrays import Floats, Ints, log, smallest_step
from bayesdec_gui.core.util.checks import Matrix, Row, ScenarioError
from bayesdec_gui.core.util.numerals import exact_text, parse_number

Value = float | str
Columns = Mapping[str, Floats]
"""Cases by variable name: a number or an outcome's position each, and NaN where not observed."""


@dataclass(frozen=True)
class Variable:
    """One thing that can be observed: a number, a count, or one of some named outcomes."""

    name: str
    outcomes: tuple[str, ...] = ()
    counts: bool = False

    def read(self, value: object) -> Value:
        """The observed value, checked."""
        if self.outcomes:
            text = exact_text(value) if isinstance(value, float) else str(value)
            if text not in self.outcomes:
                known = ", ".join(f"“{outcome}”" for outcome in self.outcomes[:12])
                raise ScenarioError(f"“{text}” is not an outcome of “{self.name}”, which has {known}")
            return text
        try:
            number = float(value) if type(value) in (int, float) else parse_number(str(value))  # type: ignore[arg-type]
        except (ScenarioError, OverflowError) as error:
            raise ScenarioError(f"the observed “{self.name}”: {error}") from None
        (checks.WHOLE if self.counts else checks.REAL).check(number, f"the observed “{self.name}”")
        return number

    def code(self, value: Value) -> float:
        return float(self.outcomes.index(value) if isinstance(value, str) else value)


class Feature(msgspec.Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    class_rows: ClassVar[str] = "per_class"  # the field that has one entry for each class
    exhaustive: ClassVar[bool] = True  # whether it describes every case that can occur

    @classmethod
    def kind(cls) -> str:
        return str(cls.__struct_config__.tag)

    @property
    def variables(self) -> tuple[Variable, ...]:
        raise NotImplementedError

    @property
    def label(self) -> str:
        return ", ".join(variable.name for variable in self.variables)

    def checked(self, classes: Sequence[str]) -> Self:
        """This feature, verified against the classes, with rounding rescaled away."""
        raise NotImplementedError

    def log_likelihood(self, columns: Columns) -> Floats:
        """log p(x|C), classes × cases, with whatever is NaN marginalised."""
        raise NotImplementedError

    def densities(self, name: str, held: Mapping[str, float]) -> tuple[Density, ...]:
        """Each class's distribution of one numeric variable, given the held ones."""
        raise NotImplementedError

    def moved(self, k: int, name: str, start: float, end: float, step: float, part: int | None = None) -> Self:
        """With one class's distribution of a numeric variable dragged from `start` to `end`."""
        raise NotImplementedError

    def drawn(self, k: int, uniforms: Floats) -> Columns:
        """Cases of one class, made from one more row of uniform numbers than there are variables."""
        raise NotImplementedError

    def named(self, names: tuple[str, ...]) -> Self:
        return msgspec.structs.replace(self, name=names[0])

    def with_new_class(self) -> Self:
        raise NotImplementedError

    def without_class(self, position: int) -> Self:
        rows = getattr(self, self.class_rows)
        return msgspec.structs.replace(self, **{self.class_rows: rows[:position] + rows[position + 1 :]})


class Classifier(Feature, frozen=True):
    """States posteriors, and only when all of its variables are observed.

    A posterior that assumes the priors π, divided by π, is the likelihood up to a factor that all classes share.
    Bayes' rule with the scenario's own priors is then the whole of the correction from one to the other.
    """

    exhaustive: ClassVar[bool] = False

    names: tuple[str, ...]
    priors: Row
    """Those that its posteriors assume."""

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(map(Variable, self.names))

    def _with_checked_priors(self, classes: Sequence[str], owner: str) -> Self:
        checks.check_count(self.priors, classes, f"priors of {owner}", "class")
        for prior in self.priors:
            checks.POSITIVE.check(prior, f"each assumed prior of {owner}")
        priors = checks.summing_to_one(self.priors, f"the assumed priors of {owner}")
        return self if priors is self.priors else msgspec.structs.replace(self, priors=priors)

    def named(self, names: tuple[str, ...]) -> Self:
        return msgspec.structs.replace(self, names=names)

    def with_new_class(self) -> Self:
        raise ScenarioError(f"“{self.label}” came from a classifier of just these classes; make one for those you want")

    def without_class(self, position: int) -> Self:
        return self.with_new_class()


class Values(Feature, frozen=True, tag="values"):
    """Likelihood values at named observations. They need not sum to anything."""

    class_rows: ClassVar[str] = "likelihoods"
    exhaustive: ClassVar[bool] = False

    name: str
    outcomes: tuple[str, ...]
    likelihoods: Matrix

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (Variable(self.name, self.outcomes),)

    def checked(self, classes: Sequence[str]) -> Self:
        checks.check_limit(len(self.outcomes), "outcomes")
        checks.check_names(self.outcomes, f"outcomes of “{self.name}”")
        what = f"the likelihoods of “{self.name}”"
        checks.check_matrix(self.likelihoods, classes, self.outcomes, what, "outcome", checks.NON_NEGATIVE)
        return self

    def log_likelihood(self, columns: Columns) -> Floats:
        codes = columns[self.name]
        # After the outcomes come one that no class has, and then "not observed".
        with_missing = log(np.array([(*row, 0.0, 1.0) for row in self.likelihoods]))
        return with_missing[:, np.where(np.isnan(codes), -1, codes).astype(np.intp)]

    def with_new_class(self) -> Self:
        even = (1 / len(self.outcomes),) * len(self.outcomes)
        return msgspec.structs.replace(self, likelihoods=(*self.likelihoods, even))


class Table(Values, frozen=True, tag="table"):
    """The probability of each outcome in each class."""

    exhaustive: ClassVar[bool] = True

    def checked(self, classes: Sequence[str]) -> Self:
        super().checked(classes)
        hint = " (rows are classes, columns are outcomes)"
        rows = tuple(
            checks.summing_to_one(row, f"the likelihoods of “{self.name}” for class “{name}”", hint)
            for name, row in zip(classes, self.likelihoods, strict=True)
        )
        return msgspec.structs.replace(self, likelihoods=rows)

    def drawn(self, k: int, uniforms: Floats) -> Columns:
        return {self.name: pick(self.likelihoods[k], uniforms[0]).astype(float)}


class Distribution(Feature, frozen=True, tag="distribution"):
    """One number, with a family of its own in each class."""

    name: str
    per_class: tuple[AnyFamily, ...]

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (Variable(self.name, counts=self.per_class[0].counts),)

    def checked(self, classes: Sequence[str]) -> Self:
        checks.check_count(self.per_class, classes, f"per_class of “{self.name}”", "class")
        try:
            check_same_scale(self.per_class)
            for name, density in zip(classes, self.per_class, strict=True):
                check_resolvable(density, f"class “{name}”")
        except ScenarioError as error:
            raise ScenarioError(f"feature “{self.name}”: {error}") from None
        return self

    def log_likelihood(self, columns: Columns) -> Floats:
        x = columns[self.name]
        values = log_densities(self.per_class, x)
        tied_poles = (values == np.inf).sum(axis=0) > 1
        if tied_poles.any():
            # ∞ / ∞ has no value, so such a point takes the posterior from just inside the support.
            at = x[tied_poles]
            left, right = (log_densities(self.per_class, at + side * smallest_step(at)) for side in (-1, 1))
            values[:, tied_poles] = np.where(right.max(axis=0) > left.max(axis=0), right, left)
        return np.where(np.isnan(x), 0.0, values)

    def densities(self, name: str, held: Mapping[str, float]) -> tuple[Density, ...]:
        return self.per_class

    def moved(self, k: int, name: str, start: float, end: float, step: float, part: int | None = None) -> Self:
        moved = self.per_class[k].moved(start, end, step)
        return type(self)(self.name, (*self.per_class[:k], moved, *self.per_class[k + 1 :]))

    def drawn(self, k: int, uniforms: Floats) -> Columns:
        parts, x = self.per_class[k].parts, special.ndtri(uniforms[0])
        chosen = pick([weight for weight, _ in parts], uniforms[1])
        for position, (_, part) in enumerate(parts):
            x[chosen == position] = part.quantiles(x[chosen == position])
        return {self.name: x}

    def with_new_class(self) -> Self:
        rightmost = max(self.per_class, key=centre_and_spread)
        return msgspec.structs.replace(self, per_class=(*self.per_class, rightmost.beside()))


def pick(shares: Sequence[float], uniforms: Floats) -> Ints:
    return np.searchsorted(np.cumsum(shares)[:-1], uniforms, side="right")


def log_densities(densities: Sequence[Density], x: Floats) -> Floats:
    return np.array([density.log_density(x) for density in densities])


def check_resolvable(density: Density, owner: str) -> None:
    for _, part in density.parts:
        centre, spread = centre_and_spread(part)
        if not (math.isfinite(spread) and max(1e-13 * abs(centre), 1e-200) < spread < 1e200):
            fault = "narrow" if max(spread, abs(centre)) < 1e200 else "large"
            raise ScenarioError(
                f"the {part.family()} of {owner} is too {fault} for 16-digit numbers; "
                "change its parameters, or the origin and unit of the feature"
            )
