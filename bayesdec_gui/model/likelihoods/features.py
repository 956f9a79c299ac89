"""The base class of the features, and the simple kinds: a table of outcomes, and the distribution of one number.

A feature gives the log-likelihood of whichever of its variables were observed. Throughout, `k` is a class's position.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import msgspec
import numpy as np

from bayesdec_gui.model.expressions import build, by_step, cases, operation
from bayesdec_gui.model.formulas import Tree, typed_number
from bayesdec_gui.model.likelihoods.continuous import Normal, normal_log_densities, normal_masses
from bayesdec_gui.model.likelihoods.density import Density, centre_and_spread
from bayesdec_gui.model.likelihoods.families import AnyFamily, check_all_counts_or_none
from bayesdec_gui.model.likelihoods.quick_quantiles import many_quantiles
from bayesdec_gui.model.program import Program
from bayesdec_gui.util import checks, special
from bayesdec_gui.util.arrays import NEARLY_INFINITE, Floats, Ints, log, smallest_step
from bayesdec_gui.util.checks import Matrix, Row, ScenarioError
from bayesdec_gui.util.numerals import exact_text

MOST_REPEATS = checks.SIZE_LIMITS["features"]
_REPEATS = checks.Domain(f"a whole number from 1 to {MOST_REPEATS:,}", 1, MOST_REPEATS, whole=True)
_FEW_COUNTS = 64
_FEW_DENSITIES = 6  # are quicker to evaluate one by one

Value = float | str
"""One observed value: a number, or the name of an outcome."""
Columns = Mapping[str, Floats]
"""Many cases, as an array for each variable's name. An outcome is coded by its position, and NaN is "not observed"."""


_MAX_OUTCOMES_LISTED = 12  # in an error message


@dataclass(frozen=True)
class Variable:
    """Describes one thing that can be observed: a number, a count, or one of some named outcomes."""

    name: str
    outcomes: tuple[str, ...] = ()
    """The names of the outcomes, or empty for a number or a count."""
    counts: bool = False
    """Whether the variable takes only whole numbers."""
    new_is_missing: bool = False
    """Whether a case with none of the outcomes is taken to lack the variable. Otherwise it is impossible."""
    new_is_average: bool = False
    """Whether such a case is instead taken to be an average one, because lacking the variable is evidence itself."""

    @property
    def allows_new(self) -> bool:
        """Whether a case with none of the outcomes can be decided."""
        return self.new_is_missing or self.new_is_average

    def read(self, value: object) -> Value:
        """Return a given value as an outcome's name or as a float, or raise ScenarioError if it is not valid."""
        if self.outcomes:
            text = exact_text(value) if isinstance(value, float) else str(value)
            if text not in self.outcomes:
                known = ", ".join(f"“{outcome}”" for outcome in self.outcomes[:_MAX_OUTCOMES_LISTED])
                raise ScenarioError(f"“{text}” is not an outcome of “{self.name}”, which has {known}")
            return text
        try:
            number = float(value) if type(value) in (int, float) else typed_number(str(value))  # type: ignore[arg-type]
        except (ScenarioError, OverflowError) as error:
            raise ScenarioError(f"the observed “{self.name}”: {error}") from None
        domain = checks.WHOLE if self.counts else checks.REAL
        domain.check(number, f"the observed “{self.name}”")
        return number

    def code(self, value: Value) -> float:
        """Return a value as it is stored in `Columns`: an outcome's position, or the number itself."""
        return float(self.outcomes.index(value) if isinstance(value, str) else value)


class Feature(msgspec.Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    """Serves as the base of the models of p(x|C), each for one variable or for a group that is modelled together."""

    per_class_field: ClassVar[str] = "per_class"
    """The name of the field that has one entry for each class."""
    is_generative: ClassVar[bool] = True
    """Whether the feature is a full distribution of x in each class, and so says how often each case occurs."""

    @classmethod
    def kind(cls) -> str:
        """Return the name of this kind of feature as a file spells it, such as "table"."""
        return str(cls.__struct_config__.tag)

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The variables that the feature models, in order."""
        raise NotImplementedError

    @property
    def needs_all(self) -> bool:
        """Whether the feature counts only if every one of its variables is observed."""
        return False

    @property
    def has_met_gaps(self) -> bool:
        """Whether it takes a missing value as evidence, because some of the cases that it was made from had one."""
        return False

    @property
    def label(self) -> str:
        """The feature's name for display."""
        return ", ".join(variable.name for variable in self.variables)

    def checked(self, classes: Sequence[str]) -> Self:
        """Return the feature with rounding errors corrected, such as probabilities that do not quite sum to 1.

        Raises ScenarioError if it is invalid, or does not fit these classes.
        """
        raise NotImplementedError

    def log_likelihood(self, columns: Columns) -> Floats:
        """Return log p(x|C) as classes × cases. A value that is NaN is marginalised."""
        raise NotImplementedError

    def expression(self, program: Program) -> list[Tree]:
        """Return `log_likelihood` as a tree for each class, up to a moderate term that the classes share."""
        raise NotImplementedError

    def densities(self, name: str, held: Mapping[str, float]) -> tuple[Density, ...]:
        """Return each class's distribution of the numeric variable `name`, given the values of the `held` ones."""
        raise NotImplementedError

    def moved(self, k: int, name: str, start: float, end: float, step: float, part: int | None = None) -> Self:
        """Return a copy with class `k`'s distribution of a numeric variable dragged from `start` to `end`.

        A shift is rounded to the decimal place of `step`. In a Gaussian mixture, `part` is the one component to move,
        and None moves them all.
        """
        raise NotImplementedError

    def draw_cases(self, k: int, uniforms: Floats) -> Columns:
        """Return cases sampled from class `k`, by transforming random numbers that are uniform from 0 to 1.

        `uniforms` is (variables + 1) × cases. The last row chooses the component of a mixture.
        """
        raise NotImplementedError

    def named(self, names: tuple[str, ...]) -> Self:
        """Return a copy whose variables have these names, in order."""
        return msgspec.structs.replace(self, name=names[0])

    def with_new_class(self) -> Self:
        """Return a copy with one more class at the end, whose likelihood is a starting point to edit."""
        raise NotImplementedError

    def without_class(self, position: int) -> Self:
        """Return a copy without the class at this position."""
        rows = getattr(self, self.per_class_field)
        return msgspec.structs.replace(self, **{self.per_class_field: rows[:position] + rows[position + 1 :]})


class Classifier(Feature, frozen=True):
    """Serves as the base of the features that give posteriors.

    A posterior that assumes the priors π, divided by π, is the likelihood up to a factor that all classes share. Bayes'
    rule with the scenario's own priors is then the whole of the correction from one to the other.
    """

    is_generative: ClassVar[bool] = False

    names: tuple[str, ...]
    priors: Row
    """The class priors π that the classifier's posteriors assume."""

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(map(Variable, self.names))

    @property
    def needs_all(self) -> bool:
        return True

    def _with_checked_priors(self, classes: Sequence[str], owner: str) -> Self:
        """Return the feature with its priors, each above 0, rescaled to sum to 1. An error message names `owner`."""
        checks.check_count(self.priors, classes, f"priors of {owner}", "class")
        for prior in self.priors:
            checks.POSITIVE.check(prior, f"each assumed prior of {owner}")
        priors = checks.normalized_probabilities(self.priors, f"the assumed priors of {owner}")
        return self if priors is self.priors else msgspec.structs.replace(self, priors=priors)

    def named(self, names: tuple[str, ...]) -> Self:
        return msgspec.structs.replace(self, names=names)

    def with_new_class(self) -> Self:
        raise ScenarioError(f"“{self.label}” came from a classifier of just these classes; make one for those you want")

    def without_class(self, position: int) -> Self:
        return self.with_new_class()  # raises the same error, since a classifier's classes are fixed


class Regression(Classifier, frozen=True):
    """Serves as the base of the classifiers that have several inputs, along any of which a rule can be drawn."""

    def span_of(self, name: str) -> tuple[float, float]:
        """Return the range of a numeric input to plot, as (low, high)."""
        raise NotImplementedError

    def corners_of(self, name: str) -> Row:
        """Return the values of a numeric input at which the log odds may change their slope."""
        return ()


class Values(Feature, frozen=True, tag="values"):
    """Holds the likelihood of some named outcomes in each class. Unlike a `Table`'s, they need not sum to 1."""

    per_class_field: ClassVar[str] = "likelihoods"
    is_generative: ClassVar[bool] = False

    name: str
    outcomes: tuple[str, ...]
    likelihoods: Matrix
    """The values of p(outcome|class), as classes × outcomes."""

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
        # Two columns follow the outcomes: 0 for an unknown outcome, and 1 for "not observed", which −1 selects.
        with_missing = log(np.array([(*row, 0.0, 1.0) for row in self.likelihoods]))
        return with_missing[:, np.where(np.isnan(codes), -1, codes).astype(np.intp)]

    def expression(self, program: Program) -> list[Tree]:
        x, edges = program.inputs[self.name], [position + 0.5 for position in range(len(self.outcomes))]
        with_unknown = log(np.array([(*row, 0.0) for row in self.likelihoods])).tolist()
        return [build("0 if missing(x) else log", x=x, log=by_step(x, edges, row)) for row in with_unknown]

    def with_new_class(self) -> Self:
        uniform = (1 / len(self.outcomes),) * len(self.outcomes)
        return msgspec.structs.replace(self, likelihoods=(*self.likelihoods, uniform))


class Table(Values, frozen=True, tag="table", omit_defaults=True):
    """Holds a categorical distribution for each class: the probability of every outcome, in rows that sum to 1."""

    is_generative: ClassVar[bool] = True

    cases: Row = ()
    """How many cases each class's row was counted from, or empty if the rows are taken as certain."""
    new_is_missing: bool = False
    """Whether a case with none of the outcomes is taken to lack the feature. Otherwise it is impossible."""

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (Variable(self.name, self.outcomes, new_is_missing=self.new_is_missing),)

    def with_new_class(self) -> Self:
        return msgspec.structs.replace(super().with_new_class(), cases=self.cases and (*self.cases, 0.0))

    def without_class(self, position: int) -> Self:
        cases = self.cases[:position] + self.cases[position + 1 :]
        return msgspec.structs.replace(super().without_class(position), cases=cases)

    def checked(self, classes: Sequence[str]) -> Self:
        super().checked(classes)
        if self.cases:
            checks.check_count(self.cases, classes, f"cases of “{self.name}”", "class")
        for count in self.cases:
            checks.CASES.check(count, f"each number of cases behind “{self.name}”")
        hint = " (rows are classes, columns are outcomes)"
        rows = tuple(
            checks.normalized_probabilities(row, f"the likelihoods of “{self.name}” for class “{name}”", hint)
            for name, row in zip(classes, self.likelihoods, strict=True)
        )
        return msgspec.structs.replace(self, likelihoods=rows)

    def draw_cases(self, k: int, uniforms: Floats) -> Columns:
        return {self.name: draw_categories(self.likelihoods[k], uniforms[0]).astype(float)}


class Distribution(Feature, frozen=True, tag="distribution", omit_defaults=True):
    """Models one number, with a distribution for each class. The classes may differ in family."""

    name: str
    per_class: tuple[AnyFamily, ...]
    repeats: int = 1
    """How many independent observations of it a case has. A model holds what `repeats.py` puts in its place."""

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (Variable(self.name, counts=self.per_class[0].counts),)

    def checked(self, classes: Sequence[str]) -> Self:
        checks.check_count(self.per_class, classes, f"per_class of “{self.name}”", "class")
        _REPEATS.check(self.repeats, f"the repeats of “{self.name}”")
        try:
            check_all_counts_or_none(self.per_class)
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
            poles = x[tied_poles]
            left, right = (log_densities(self.per_class, poles + side * smallest_step(poles)) for side in (-1, 1))
            values[:, tied_poles] = np.where(right.max(axis=0) > left.max(axis=0), right, left)
        return np.where(np.isnan(x), 0.0, values)

    @property
    def poles(self) -> Floats:
        """The values at which some class's density is infinite, which lie only at the ends of supports or at kinks."""
        ends = np.unique([x for each in self.per_class for _, part in each.parts for x in (*part.support, *part.kinks)])
        ends = ends[np.isfinite(ends)]
        return ends[(log_densities(self.per_class, ends) == np.inf).any(axis=0)]

    def expression(self, program: Program) -> list[Tree]:
        # What a pole gives depends on the other classes, so it is looked up.
        x, poles = measurement(program, self.name), self.poles
        at_poles = np.minimum(self.log_likelihood({self.name: poles}), NEARLY_INFINITE).tolist()
        conditions = [operation("missing", x), *(operation("=", x, pole) for pole in poles.tolist())]
        return [
            cases(list(zip(conditions, [0.0, *logs], strict=True)), density.expression(x))
            for density, logs in zip(self.per_class, at_poles, strict=True)
        ]

    def densities(self, name: str, held: Mapping[str, float]) -> tuple[Density, ...]:
        return self.per_class

    def moved(self, k: int, name: str, start: float, end: float, step: float, part: int | None = None) -> Self:
        moved = self.per_class[k].moved(start, end, step)
        return msgspec.structs.replace(self, per_class=(*self.per_class[:k], moved, *self.per_class[k + 1 :]))

    def draw_cases(self, k: int, uniforms: Floats) -> Columns:
        parts = self.per_class[k].parts
        x = special.ndtri(uniforms[0])  # normal scores, each replaced below by its component's quantile
        chosen = draw_categories([weight for weight, _ in parts], uniforms[1])
        for position, (_, part) in enumerate(parts):
            x[chosen == position] = many_quantiles(part, x[chosen == position])
        return {self.name: x}

    def with_new_class(self) -> Self:
        rightmost = max(self.per_class, key=centre_and_spread)
        return msgspec.structs.replace(self, per_class=(*self.per_class, rightmost.shifted_right()))


def measurement(program: Program, name: str) -> Tree:
    """Return the input for a number that has a density. A case in which it is infinite gets no action."""
    x = program.inputs[name]
    program.give_no_action_if(build("not missing(x) and abs(x) >= largest", x=x, largest=checks.LARGEST))
    return x


def draw_categories(shares: Sequence[float], uniforms: Floats) -> Ints:
    """Return a category's position for each uniform random number, so that category i has probability `shares[i]`."""
    return np.searchsorted(np.cumsum(shares)[:-1], uniforms, side="right")


def log_densities(densities: Sequence[Density], x: Floats) -> Floats:
    """Return the log of each density at each x, as densities × cases."""
    if densities[0].counts and x.ndim == 1 and len(x) > _FEW_COUNTS:  # they repeat, and are slow to compute
        distinct, positions = np.unique(x, return_inverse=True)
        return np.array([density.log_density(distinct) for density in densities]).take(positions, axis=1)
    normals = [each for each in densities if isinstance(each, Normal)]
    if len(normals) == len(densities) > _FEW_DENSITIES and x.ndim == 1:
        return normal_log_densities(normals, x)
    return np.array([density.log_density(x) for density in densities])


def masses(densities: Sequence[Density], low: Floats, high: Floats) -> Floats:
    """Return P(low < X ≤ high) under each density, as densities × intervals."""
    normals = [each for each in densities if isinstance(each, Normal)]
    if len(normals) == len(densities) and low.ndim == 1:
        return normal_masses(normals, low, high)
    return np.array([density.mass(low, high) for density in densities])


def is_resolvable(centre: float, spread: float) -> bool:
    """Return whether a spread spans some hundreds of floats at its centre, and is far from underflow and overflow."""
    return max(1e-13 * abs(centre), 1e-200) < spread < 1e200


def check_resolvable(density: Density, owner: str) -> None:
    """Raise a ScenarioError that names `owner` if a density is too narrow or too large for floating point."""
    for _, part in density.parts:
        centre, spread = centre_and_spread(part)
        if not is_resolvable(centre, spread):
            fault = "narrow" if max(spread, abs(centre)) < 1e200 else "large"
            raise ScenarioError(
                f"the {part.family_name()} of {owner} is too {fault} for 16-digit numbers; "
                "change its parameters, or the origin and unit of the feature"
            )
