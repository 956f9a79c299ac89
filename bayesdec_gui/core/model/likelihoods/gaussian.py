"""Several numbers that are jointly normal in each class, or a mixture of such."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Self

import msgspec
import numpy as np
from scipy import special

from bayesdec_gui.core.model.likelihoods.continuous import LOG_ROOT_2PI, Normal
from bayesdec_gui.core.model.likelihoods.density import Density
from bayesdec_gui.core.model.likelihoods.families import Mixture, mixture_weights
from bayesdec_gui.core.model.likelihoods.features import Columns, Feature, Variable, check_resolvable, pick
from bayesdec_gui.core.util import checks
from bayesdec_gui.core.util.arrays import Floats, log_sum
from bayesdec_gui.core.util.checks import Matrix, Row, ScenarioError
from bayesdec_gui.core.util.numerals import rounded, tidy

_SINGULAR = 1e-12


class MultivariateNormal(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One multivariate normal."""

    mean: Row
    covariance: Matrix

    @classmethod
    def of(cls, mean: Floats, sds: Floats, correlations: Floats) -> Self:
        covariance = correlations * np.outer(sds, sds)
        return cls(tuple(map(float, mean)), tuple(tuple(map(tidy, row)) for row in covariance))

    @property
    def sds(self) -> Floats:
        return np.sqrt(np.diagonal(self.covariance))

    @property
    def correlations(self) -> Floats:
        return np.array(self.covariance) / np.outer(self.sds, self.sds)

    def log_density(self, axes: tuple[int, ...], x: Floats) -> Floats:
        """Of the marginal over these axes, at x (axes × cases)."""
        mean, whitening, constant = _marginal(self, axes)
        z = whitening @ (x - mean[:, None])
        with np.errstate(over="ignore"):
            return np.maximum(constant - 0.5 * np.einsum("ij,ij->j", z, z), -1e300)

    def given(self, free: list[int], held: list[int], values: Floats) -> tuple[Floats, Floats]:
        """The mean and covariance of the free axes, once the held ones are known."""
        sds, correlations, mean = self.sds, self.correlations, np.array(self.mean)
        across = correlations[np.ix_(held, free)]
        pull = np.linalg.solve(correlations[np.ix_(held, held)], across).T
        centre = mean[free] + sds[free] * (pull @ ((values - mean[held]) / sds[held]))
        return centre, (correlations[np.ix_(free, free)] - pull @ across) * np.outer(sds[free], sds[free])

    def checked(self, names: Sequence[str], owner: str) -> Self:
        checks.check_count(self.mean, names, f"the mean of {owner}", "name")
        checks.check_count(self.covariance, names, f"rows of the covariance of {owner}", "name")
        for name, value, row in zip(names, self.mean, self.covariance, strict=True):
            checks.REAL.check(value, f"the mean of “{name}” in {owner}")
            checks.check_count(row, names, f"row “{name}” of the covariance of {owner}", "name")
            for entry in row:
                checks.REAL.check(entry, f"row “{name}” of the covariance of {owner}")
        for i, name in enumerate(names):
            checks.POSITIVE.check(self.covariance[i][i], f"the variance of “{name}” in the covariance of {owner}")
            check_resolvable(Normal(self.mean[i], math.sqrt(self.covariance[i][i])), f"“{name}” in {owner}")
        # Judged on correlations, so that units never decide whether a covariance is acceptable.
        correlations = self.correlations
        skew = np.abs(correlations - correlations.T)
        if skew.max() > 1e-6:
            pair = " and ".join(f"“{names[int(i)]}”" for i in np.unravel_index(skew.argmax(), skew.shape))
            raise ScenarioError(f"the covariance of {owner} is not symmetric: its entries for {pair} differ")
        if not is_definite(correlations):
            size = next(n for n in range(2, len(names) + 1) if not is_definite(correlations[:n, :n]))
            raise ScenarioError(
                f"the covariance of {owner} is singular or impossible: “{names[size - 1]}” is correlated "
                f"perfectly, or more than perfectly, with {', '.join(f'“{name}”' for name in names[: size - 1])}"
            )
        matrix = np.array(self.covariance)
        return type(self)(self.mean, tuple(map(tuple, ((matrix + matrix.T) / 2).tolist())))


def is_definite(correlations: Floats) -> bool:
    return bool(np.linalg.eigvalsh(correlations)[0] > _SINGULAR)


@functools.lru_cache(maxsize=1024)
def _marginal(normal: MultivariateNormal, axes: tuple[int, ...]) -> tuple[Floats, Floats, float]:
    index = list(axes)
    root, sds = np.linalg.cholesky(normal.correlations[np.ix_(index, index)]), normal.sds[index]
    constant = -np.log(np.diagonal(root) * sds).sum() - len(axes) * LOG_ROOT_2PI
    return np.array(normal.mean)[index], np.linalg.inv(root) / sds, float(constant)


class ClassModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A class's entry as the file has it: a bell's own keys, or those of a mixture of bells."""

    family: Literal["mixture"] | None = None
    mean: Row = ()
    covariance: Matrix = ()
    weights: Row = ()
    components: tuple[MultivariateNormal, ...] = ()

    def __post_init__(self) -> None:
        mixed = bool(self.family or self.weights or self.components)
        if mixed == bool(self.mean or self.covariance):
            raise ScenarioError("give either mean and covariance, or a mixture's weights and components")
        if mixed:
            msgspec.structs.force_setattr(self, "weights", mixture_weights(self.weights, self.components))

    @classmethod
    def of(cls, normals: Sequence[MultivariateNormal], shares: Row = (1.0,)) -> Self:
        if len(normals) == 1:
            return cls(mean=normals[0].mean, covariance=normals[0].covariance)
        return cls("mixture", weights=shares, components=tuple(normals))

    @property
    def normals(self) -> tuple[MultivariateNormal, ...]:
        return self.components or (MultivariateNormal(self.mean, self.covariance),)

    @property
    def shares(self) -> Row:
        return self.weights or (1.0,)

    def log_terms(self, axes: tuple[int, ...], x: Floats) -> Floats:
        """log(weight × density) for each bell and case."""
        pairs = zip(self.shares, self.normals, strict=True)
        return np.array([normal.log_density(axes, x) + (math.log(w) if w else -math.inf) for w, normal in pairs])


class Conditional(NamedTuple):
    """One bell over the variables on show, with its weight given the held ones."""

    part: int
    weight: float
    mean: Floats
    covariance: Floats


class Gaussian(Feature, frozen=True, tag="gaussian"):
    names: tuple[str, ...]
    per_class: tuple[ClassModel, ...]

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(map(Variable, self.names))

    def checked(self, classes: Sequence[str]) -> Self:
        checks.check_limit(len(self.names), "variables in one Gaussian")
        checks.check_names(self.names, "names of a gaussian feature")
        checks.check_count(self.per_class, classes, f"per_class of “{self.label}”", "class")
        return type(self)(self.names, tuple(map(_checked, self.per_class, [self.names] * len(classes), classes)))

    def log_likelihood(self, columns: Columns) -> Floats:
        x = np.array([columns[name] for name in self.names])
        seen = ~np.isnan(x)
        if seen.all():
            return self._log_marginal(tuple(range(len(x))), x)
        values = np.zeros((len(self.per_class), x.shape[1]))
        patterns, group = np.unique(seen, axis=1, return_inverse=True)
        for position, pattern in enumerate(patterns.T):
            if pattern.any():
                cases = group.ravel() == position
                values[:, cases] = self._log_marginal(tuple(np.flatnonzero(pattern).tolist()), x[pattern][:, cases])
        return values

    def _log_marginal(self, axes: tuple[int, ...], x: Floats) -> Floats:
        terms = (model.log_terms(axes, x) for model in self.per_class)
        return np.array([each[0] if len(each) == 1 else log_sum(each) for each in terms])

    def given(self, free: Sequence[str], held: Mapping[str, float]) -> list[list[Conditional]]:
        """For each class, its bells over the free variables. Those neither free nor held are marginalised."""
        known = [i for i, name in enumerate(self.names) if name in held]
        values, axes = np.array([held[self.names[i]] for i in known]), [self.names.index(name) for name in free]
        found = []
        for model in self.per_class:
            weights = special.softmax(model.log_terms(tuple(known), values[:, None])[:, 0]) if known else model.shares
            parts = enumerate(zip(weights, model.normals, strict=True))
            found.append(
                [Conditional(i, float(w), *normal.given(axes, known, values)) for i, (w, normal) in parts if w]
            )
        return found

    def densities(self, name: str, held: Mapping[str, float]) -> tuple[Density, ...]:
        def density(parts: list[Conditional]) -> Density:
            normals = tuple(Normal(float(part.mean[0]), math.sqrt(part.covariance[0, 0])) for part in parts)
            return Mixture(tuple(part.weight for part in parts), normals) if parts[1:] else normals[0]

        return tuple(map(density, self.given([name], held)))

    def drawn(self, k: int, uniforms: Floats) -> Columns:
        model, scores = self.per_class[k], special.ndtri(uniforms[:-1])
        chosen, x = pick(model.shares, uniforms[-1]), np.empty_like(scores)
        for part, normal in enumerate(model.normals):
            root = normal.sds[:, None] * np.linalg.cholesky(normal.correlations)
            x[:, chosen == part] = np.array(normal.mean)[:, None] + root @ scores[:, chosen == part]
        return dict(zip(self.names, x, strict=True))

    def named(self, names: tuple[str, ...]) -> Self:
        return type(self)(names, self.per_class)

    def moved(self, k: int, name: str, start: float, end: float, step: float, part: int | None = None) -> Self:
        model, shift = self.per_class[k], rounded(end - start, step) * (np.array(self.names) == name)
        normals = [shifted(normal, shift) if part in (None, i) else normal for i, normal in enumerate(model.normals)]
        return self.with_class(k, ClassModel.of(normals, model.shares))

    def with_class(self, k: int, model: ClassModel) -> Self:
        return type(self)(self.names, (*self.per_class[:k], model, *self.per_class[k + 1 :]))

    def with_new_class(self) -> Self:
        rightmost = max(
            (normal for model in self.per_class for normal in model.normals), key=lambda normal: normal.mean[0]
        )
        return self.with_class(len(self.per_class), ClassModel.of([beside(rightmost)]))


@functools.lru_cache(maxsize=1024)
def _checked(model: ClassModel, names: tuple[str, ...], class_name: str) -> ClassModel:
    owners = [f"part {i + 1} of " * bool(model.components) + f"class “{class_name}”" for i in range(len(model.normals))]
    return ClassModel.of(
        [normal.checked(names, owner) for normal, owner in zip(model.normals, owners, strict=True)], model.shares
    )


def shifted(normal: MultivariateNormal, shift: Floats) -> MultivariateNormal:
    return MultivariateNormal(
        tuple(tidy(m + by) if by else m for m, by in zip(normal.mean, shift, strict=True)), normal.covariance
    )


def beside(normal: MultivariateNormal) -> MultivariateNormal:
    """A like bell a little to the right, for a new class or part to start from."""
    return shifted(normal, np.eye(len(normal.mean))[0] * tidy(3 * normal.sds[0], 2))
