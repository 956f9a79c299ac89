"""The Gaussian feature: several numbers that, in each class, are jointly normal or a mixture of normals."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Self

import msgspec
import numpy as np

from bayesdec_gui.model.expressions import build, operation
from bayesdec_gui.model.formulas import Operation, Tree
from bayesdec_gui.model.likelihoods.continuous import LOG_ROOT_2PI, Normal
from bayesdec_gui.model.likelihoods.density import LOG_DENSITY_FLOOR, Density
from bayesdec_gui.model.likelihoods.families import Mixture, mixture_weights
from bayesdec_gui.model.likelihoods.features import (
    Columns,
    Feature,
    Variable,
    check_resolvable,
    draw_categories,
    is_resolvable,
    measurement,
)
from bayesdec_gui.model.program import Program
from bayesdec_gui.util import checks, special
from bayesdec_gui.util.arrays import Floats, log_sum, product
from bayesdec_gui.util.checks import Matrix, Row, ScenarioError
from bayesdec_gui.util.numerals import round_significant, rounded
from bayesdec_gui.util.remembering import remembered

_MIN_EIGENVALUE = 1e-12  # a correlation matrix with an eigenvalue no greater than this counts as singular
_MAX_ASYMMETRY = 1e-6  # between mirrored correlations; any less is put down to rounding, and averaged away


class MultivariateNormal(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Models a normal in d dimensions, with mean μ and covariance Σ.

    p(x) = exp(−½ (x − μ)ᵀ Σ⁻¹ (x − μ)) / √((2π)^d det Σ). An "axis" is the position of one variable.
    """

    mean: Row
    covariance: Matrix

    @classmethod
    def of(cls, mean: Floats, sds: Floats, correlations: Floats) -> Self:
        """Return the normal with this mean, these standard deviations and this correlation matrix."""
        covariance = correlations * np.outer(sds, sds)
        return cls(tuple(map(float, mean)), tuple(tuple(map(round_significant, row)) for row in covariance))

    @property
    def sds(self) -> Floats:
        """The standard deviation of each variable, as a new array."""
        return np.sqrt([row[i] for i, row in enumerate(self.covariance)])

    @property
    def correlations(self) -> Floats:
        """The correlation matrix, as a new array."""
        return np.array(self.covariance) / np.outer(self.sds, self.sds)

    def log_density(self, axes: tuple[int, ...], x: Floats) -> Floats:
        """Return each case's log density under the marginal over these axes. `x` is axes × cases."""
        mean, whitening, constant = _marginal(self, axes)
        z = product(whitening, x - mean[:, None])
        with np.errstate(over="ignore"):
            return np.maximum(constant - 0.5 * np.einsum("ij,ij->j", z, z), LOG_DENSITY_FLOOR)

    def expression(self, values: Sequence[Tree]) -> Tree:
        """Return the log density of whichever values are there as a tree, but for a term that all normals share.

        It is "log_normal" of the values, the mean and the rows of the covariance, each as a "list".
        """
        rows = (Operation("list", tuple(row)) for row in (values, self.mean, *self.covariance))
        return Operation("log_normal", tuple(rows))

    def conditional(self, free: list[int], held: list[int], values: Floats) -> tuple[Floats, Floats]:
        """Return the mean and the covariance of the `free` axes, given that the `held` axes have these values."""
        sds, correlations, mean = self.sds, self.correlations, np.array(self.mean)
        cross = correlations[np.ix_(held, free)]
        slopes = np.linalg.solve(correlations[np.ix_(held, held)], cross).T  # of free on held, both standardised
        centre = mean[free] + sds[free] * (slopes @ ((values - mean[held]) / sds[held]))
        return centre, (correlations[np.ix_(free, free)] - slopes @ cross) * np.outer(sds[free], sds[free])

    def checked(self, names: Sequence[str], owner: str) -> Self:
        """Return the normal with its covariance made exactly symmetric, or raise ScenarioError if it is invalid.

        `names` are those of the variables, and `owner` says in an error message whose normal this is.
        """
        checks.check_count(self.mean, names, f"the mean of {owner}", "name")
        checks.check_count(self.covariance, names, f"rows of the covariance of {owner}", "name")
        for name, value, row in zip(names, self.mean, self.covariance, strict=True):
            checks.REAL.check(value, f"the mean of “{name}” in {owner}")
            checks.check_count(row, names, f"row “{name}” of the covariance of {owner}", "name")
            checks.REAL.check_all(row, f"row “{name}” of the covariance of {owner}")
        for i, name in enumerate(names):
            checks.POSITIVE.check(self.covariance[i][i], f"the variance of “{name}” in the covariance of {owner}")
            if not is_resolvable(self.mean[i], sd := math.sqrt(self.covariance[i][i])):
                check_resolvable(Normal(self.mean[i], sd), f"“{name}” in {owner}")
        # Judged on correlations, so that units never decide whether a covariance is acceptable.
        matrix = np.array(self.covariance)
        correlations = matrix / np.outer(self.sds, self.sds)
        asymmetry = np.abs(correlations - correlations.T)
        if asymmetry.max() > _MAX_ASYMMETRY:
            pair = " and ".join(f"“{names[int(i)]}”" for i in np.unravel_index(asymmetry.argmax(), asymmetry.shape))
            raise ScenarioError(f"the covariance of {owner} is not symmetric: its entries for {pair} differ")
        if not is_definite(correlations):
            # Blame the first variable that makes the matrix so far indefinite.
            size = next(n for n in range(2, len(names) + 1) if not is_definite(correlations[:n, :n]))
            raise ScenarioError(
                f"the covariance of {owner} is singular or impossible: “{names[size - 1]}” is correlated "
                f"perfectly, or more than perfectly, with {', '.join(f'“{name}”' for name in names[: size - 1])}"
            )
        if (matrix == matrix.T).all():
            return self
        return type(self)(self.mean, tuple(map(tuple, ((matrix + matrix.T) / 2).tolist())))


def is_definite(correlations: Floats) -> bool:
    """Return whether a correlation matrix is positive definite, by more than rounding error."""
    return bool(np.linalg.eigvalsh(correlations)[0] > _MIN_EIGENVALUE)


@remembered(1024)
def _marginal(normal: MultivariateNormal, axes: tuple[int, ...]) -> tuple[Floats, Floats, float]:
    """Return the marginal over these axes as its mean μ, a whitening matrix W and a constant c.

    Its log density is c − ½ |W (x − μ)|².
    """
    index = list(axes)
    cholesky = np.linalg.cholesky(normal.correlations[np.ix_(index, index)])
    sds = normal.sds[index]
    constant = -np.log(np.diagonal(cholesky) * sds).sum() - len(axes) * LOG_ROOT_2PI
    return np.array(normal.mean)[index], np.linalg.inv(cholesky) / sds, float(constant)


class ClassModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Holds one class's distribution as a file states it: a mean and a covariance, or a mixture of normals.

    A mixture has `weights` and `components` instead. `normals` and `shares` read both forms in the same way.
    """

    family: Literal["mixture"] | None = None
    mean: Row = ()
    covariance: Matrix = ()
    weights: Row = ()
    components: tuple[MultivariateNormal, ...] = ()

    def __post_init__(self) -> None:
        is_mixture = bool(self.family or self.weights or self.components)
        if is_mixture == bool(self.mean or self.covariance):
            raise ScenarioError("give either mean and covariance, or a mixture's weights and components")
        if is_mixture:
            msgspec.structs.force_setattr(self, "weights", mixture_weights(self.weights, self.components))

    @classmethod
    def of(cls, normals: Sequence[MultivariateNormal], shares: Row = (1.0,)) -> Self:
        """Return the model of one normal, or of a mixture of several with the weights `shares`."""
        if len(normals) == 1:
            return cls(mean=normals[0].mean, covariance=normals[0].covariance)
        return cls("mixture", weights=shares, components=tuple(normals))

    @property
    def normals(self) -> tuple[MultivariateNormal, ...]:
        """The mixture's components, or the one normal."""
        return self.components or (MultivariateNormal(self.mean, self.covariance),)

    @property
    def shares(self) -> Row:
        """The weight of each of `normals`. They sum to 1."""
        return self.weights or (1.0,)

    def log_terms(self, axes: tuple[int, ...], x: Floats) -> Floats:
        """Return log(weight × marginal density over these axes), as components × cases. `x` is axes × cases."""
        pairs = zip(self.shares, self.normals, strict=True)
        return np.array([normal.log_density(axes, x) + (math.log(w) if w else -math.inf) for w, normal in pairs])

    def expression(self, values: Sequence[Tree]) -> Tree:
        """Return the log density of whichever values are there, as a tree."""
        pairs = zip(self.shares, self.normals, strict=True)
        terms = (build("ln(w) + log", w=w, log=normal.expression(values)) for w, normal in pairs if w)
        return operation("log_sum", *terms)


class Conditional(NamedTuple):
    """Holds one component's normal over some of the variables, given the values of others."""

    part: int
    """The component's position in its class's mixture."""
    weight: float
    """The component's probability within its class, given those values."""
    mean: Floats
    covariance: Floats


class Gaussian(Feature, frozen=True, tag="gaussian"):
    """Models several correlated numbers, with a multivariate normal or a mixture of them for each class."""

    names: tuple[str, ...]
    per_class: tuple[ClassModel, ...]

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(map(Variable, self.names))

    def checked(self, classes: Sequence[str]) -> Self:
        checks.check_limit(len(self.names), "variables in one Gaussian")
        checks.check_names(self.names, "names of a gaussian feature")
        checks.check_count(self.per_class, classes, f"per_class of “{self.label}”", "class")
        pairs = zip(self.per_class, classes, strict=True)
        return type(self)(self.names, tuple(_checked_class_model(model, self.names, name) for model, name in pairs))

    def log_likelihood(self, columns: Columns) -> Floats:
        x = np.array([columns[name] for name in self.names])
        seen = ~np.isnan(x)
        if seen.all():
            return self._log_marginal(tuple(range(len(x))), x)
        # Cases that lack the same variables share a marginal, so each such pattern is evaluated in one go.
        values = np.zeros((len(self.per_class), x.shape[1]))
        patterns, group = np.unique(seen, axis=1, return_inverse=True)
        for position, pattern in enumerate(patterns.T):
            if pattern.any():
                cases = group.ravel() == position
                values[:, cases] = self._log_marginal(tuple(np.flatnonzero(pattern).tolist()), x[pattern][:, cases])
        return values

    def expression(self, program: Program) -> list[Tree]:
        values = [measurement(program, name) for name in self.names]
        return [model.expression(values) for model in self.per_class]

    def _log_marginal(self, axes: tuple[int, ...], x: Floats) -> Floats:
        """Return the log density of the variables at these axes, as classes × cases. `x` is axes × cases."""
        terms = (model.log_terms(axes, x) for model in self.per_class)
        return np.array([each[0] if len(each) == 1 else log_sum(each) for each in terms])

    def conditionals(self, free: Sequence[str], held: Mapping[str, float]) -> list[list[Conditional]]:
        """Return, for each class, its components over the `free` variables, given the values of the `held` ones.

        Variables that are neither free nor held are marginalised, and components of weight 0 are left out.
        """
        free_axes = [self.names.index(name) for name in free]
        held_axes = [i for i, name in enumerate(self.names) if name in held]
        values = np.array([held[self.names[i]] for i in held_axes])
        by_class = []
        for model in self.per_class:
            weights = model.shares
            if held_axes:  # Bayes' rule over the components
                weights = special.softmax(model.log_terms(tuple(held_axes), values[:, None])[:, 0])
            conditionals = [
                Conditional(part, float(weight), *normal.conditional(free_axes, held_axes, values))
                for part, (weight, normal) in enumerate(zip(weights, model.normals, strict=True))
                if weight
            ]
            by_class.append(conditionals)
        return by_class

    def densities(self, name: str, held: Mapping[str, float]) -> tuple[Density, ...]:
        def density(parts: list[Conditional]) -> Density:
            normals = tuple(Normal(float(part.mean[0]), math.sqrt(part.covariance[0, 0])) for part in parts)
            return Mixture(tuple(part.weight for part in parts), normals) if len(parts) > 1 else normals[0]

        return tuple(map(density, self.conditionals([name], held)))

    def draw_cases(self, k: int, uniforms: Floats) -> Columns:
        model, scores = self.per_class[k], special.ndtri(uniforms[:-1])
        chosen, x = draw_categories(model.shares, uniforms[-1]), np.empty_like(scores)
        for part, normal in enumerate(model.normals):
            cholesky = normal.sds[:, None] * np.linalg.cholesky(normal.correlations)
            x[:, chosen == part] = np.array(normal.mean)[:, None] + cholesky @ scores[:, chosen == part]
        return dict(zip(self.names, x, strict=True))

    def named(self, names: tuple[str, ...]) -> Self:
        return type(self)(names, self.per_class)

    def moved(self, k: int, name: str, start: float, end: float, step: float, part: int | None = None) -> Self:
        model = self.per_class[k]
        shift = np.where(np.array(self.names) == name, rounded(end - start, step), 0.0)
        normals = [shifted(normal, shift) if part in (None, i) else normal for i, normal in enumerate(model.normals)]
        return self.with_class(k, ClassModel.of(normals, model.shares))

    def with_class(self, k: int, model: ClassModel) -> Self:
        """Return a copy with this model for class `k`. If `k` is the number of classes, the model is appended."""
        return type(self)(self.names, (*self.per_class[:k], model, *self.per_class[k + 1 :]))

    def with_new_class(self) -> Self:
        normals = [normal for model in self.per_class for normal in model.normals]
        rightmost = max(normals, key=lambda normal: normal.mean[0])
        return self.with_class(len(self.per_class), ClassModel.of([shifted_right(rightmost)]))


@remembered(1024)
def _checked_class_model(model: ClassModel, names: tuple[str, ...], class_name: str) -> ClassModel:
    """Return a class's model with each normal checked. It is cached, since an edit leaves most classes alone."""
    normals = []
    for number, normal in enumerate(model.normals, start=1):
        part = f"part {number} of " if model.components else ""
        normals.append(normal.checked(names, f"{part}class “{class_name}”"))
    return ClassModel.of(normals, model.shares)


def shifted(normal: MultivariateNormal, shift: Floats) -> MultivariateNormal:
    """Return the normal with a vector added to its mean."""
    mean = tuple(round_significant(value + by) if by else value for value, by in zip(normal.mean, shift, strict=True))
    return MultivariateNormal(mean, normal.covariance)


def shifted_right(normal: MultivariateNormal) -> MultivariateNormal:
    """Return a copy moved about three sds along the first axis, for a new class or component to start from."""
    shift = np.zeros(len(normal.mean))
    shift[0] = round_significant(3 * normal.sds[0], 2)
    return shifted(normal, shift)
