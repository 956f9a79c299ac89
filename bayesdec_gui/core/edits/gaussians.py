"""Editing a Gaussian feature as means, standard deviations and correlations."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.edits.shares import swapped, with_new_share, without, without_share
from bayesdec_gui.core.model.likelihoods.gaussian import ClassModel, Gaussian, MultivariateNormal, beside, is_definite
from bayesdec_gui.core.util import checks
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.checks import Row, ScenarioError
from bayesdec_gui.core.util.numerals import rounded, tidy

Pair = tuple[int, int]


def with_component(feature: Gaussian, k: int, part: int, normal: MultivariateNormal) -> Gaussian:
    model = feature.per_class[k]
    return feature.with_class(k, ClassModel.of(swapped(model.normals, part, normal), model.shares))


def edited(
    normal: MultivariateNormal, means: Mapping[int, float], sds: Mapping[int, float], pairs: Mapping[Pair, float]
) -> MultivariateNormal:
    mean = tuple(means.get(i, value) for i, value in enumerate(normal.mean))
    if not (sds or pairs):
        return MultivariateNormal(mean, normal.covariance)
    spread, correlations = normal.sds, normal.correlations
    for i, sd in sds.items():
        checks.POSITIVE.check(sd, "sd")
        spread[i] = sd
    for (i, j), value in pairs.items():
        correlations[i, j] = correlations[j, i] = value
    if not is_definite(correlations):
        if len(pairs) > 1:
            raise ScenarioError("these correlations contradict each other, or one is not between −1 and 1")
        low, high = correlation_range(normal, next(iter(pairs)))
        context = "given the other correlations, " * (high - low < 2)
        raise ScenarioError(f"{context}this correlation must lie strictly between {low:.4g} and {high:.4g}")
    return MultivariateNormal.of(np.array(mean), spread, correlations)


def correlation_range(normal: MultivariateNormal, pair: Pair) -> tuple[float, float]:
    """The values of one correlation that the others leave possible."""
    correlations, both = normal.correlations, list(pair)
    rest = [i for i in range(len(normal.mean)) if i not in pair]
    across = correlations[np.ix_(rest, both)]
    explained = across.T @ np.linalg.solve(correlations[np.ix_(rest, rest)], across)
    reach = np.sqrt(np.prod(1 - np.diagonal(explained)))
    return float(explained[0, 1] - reach), float(explained[0, 1] + reach)


def _map_components(
    feature: Gaussian, names: tuple[str, ...], change: Callable[[MultivariateNormal], MultivariateNormal]
) -> Gaussian:
    return Gaussian(names, tuple(ClassModel.of([*map(change, m.normals)], m.shares) for m in feature.per_class))


def shared(feature: Gaussian, priors: Row) -> Gaussian:
    """Every bell with the pooled covariance, weighted by the priors."""
    weights = [prior * share for prior, model in zip(priors, feature.per_class, strict=True) for share in model.shares]
    pooled = np.average([normal.covariance for m in feature.per_class for normal in m.normals], axis=0, weights=weights)
    covariance = tuple(tuple(map(tidy, row)) for row in pooled)
    return _map_components(feature, feature.names, lambda normal: MultivariateNormal(normal.mean, covariance))


def _uncorrelated(normal: MultivariateNormal, variances: Floats) -> MultivariateNormal:
    return MultivariateNormal(normal.mean, tuple(map(tuple, np.diag(variances).tolist())))


def diagonal(feature: Gaussian) -> Gaussian:
    return _map_components(feature, feature.names, lambda normal: _uncorrelated(normal, np.diagonal(normal.covariance)))


def spherical(feature: Gaussian) -> Gaussian:
    """Each bell with its mean variance in every direction."""
    size = len(feature.names)
    return _map_components(
        feature, feature.names, lambda b: _uncorrelated(b, np.full(size, np.trace(b.covariance) / size))
    )


def with_dimension(feature: Gaussian, name: str) -> Gaussian:
    """One more variable, which at first is the same in every class."""

    def longer(normal: MultivariateNormal) -> MultivariateNormal:
        return MultivariateNormal(
            (*normal.mean, 0.0), (*((*row, 0.0) for row in normal.covariance), (*[0.0] * len(normal.mean), 1.0))
        )

    return _map_components(feature, (*feature.names, name), longer)


def without_dimension(feature: Gaussian, axis: int) -> Gaussian:
    if len(feature.names) == 1:
        raise ScenarioError("a Gaussian needs at least one variable; remove the whole feature instead")

    def shorter(normal: MultivariateNormal) -> MultivariateNormal:
        return MultivariateNormal(
            without(normal.mean, axis), tuple(without(row, axis) for row in without(normal.covariance, axis))
        )

    return _map_components(feature, without(feature.names, axis), shorter)


def add_part(feature: Gaussian, k: int) -> Gaussian:
    model = feature.per_class[k]
    return feature.with_class(
        k, ClassModel.of([*model.normals, beside(model.normals[-1])], with_new_share(model.shares))
    )


def remove_part(feature: Gaussian, k: int, part: int) -> Gaussian:
    model = feature.per_class[k]
    return feature.with_class(k, ClassModel.of(without(model.normals, part), without_share(model.shares, part)))


def semi_axes(covariance: Floats, units: Floats) -> Floats:
    """The one-sd ellipse's half axes as columns, at right angles when lengths are measured in `units`."""
    variances, directions = np.linalg.eigh(covariance / np.outer(units, units))
    directions = directions * np.where(directions.sum(axis=0) < 0, -1, 1)  # so that handles keep their side
    return units[:, None] * directions * np.sqrt(np.maximum(variances, 1e-14 * variances[-1]))


class Pull(NamedTuple):
    """One of an ellipse's `semi_axes`, dragged so that it ends at `tip`, measured from the centre."""

    centre: Floats
    halves: Floats
    which: int
    tip: Floats
    units: Floats


def reshaped(normal: MultivariateNormal, axes: list[int], pull: Pull) -> MultivariateNormal:
    """The other half axis turns with the pulled one, and keeps its length."""
    centre, halves, which, tip, units = pull
    pulled = tip / units
    if not pulled.any():
        raise ScenarioError("an ellipse cannot shrink to nothing")
    other = halves[:, 1 - which] / units
    side = np.sign(np.linalg.det([halves[:, which] / units, other]))
    turned = side * np.array([-pulled[1], pulled[0]]) * np.linalg.norm(other) / np.linalg.norm(pulled)
    # As a linear map of the two variables, which keeps the whole covariance possible in any dimension.
    mapping = np.eye(len(normal.mean))
    mapping[np.ix_(axes, axes)] = np.column_stack([tip, turned * units]) @ np.linalg.inv(halves[:, [which, 1 - which]])
    exact = MultivariateNormal(normal.mean, tuple(map(tuple, mapping @ np.array(normal.covariance) @ mapping.T)))
    sds, correlations = exact.sds, exact.correlations
    sds[axes] = [tidy(sd, 3) for sd in sds[axes]]
    if abs(correlations[axes[0], axes[1]]) < 0.99:
        correlations[axes, axes[::-1]] = round(correlations[axes[0], axes[1]], 3)
    mean = np.array(normal.mean)  # with others held, the centre on show is not the mean, and must stay put
    shift = (mapping[np.ix_(axes, axes)] - np.eye(2)) @ (mean[axes] - centre)
    mean[axes] = [
        rounded(m + by, sd / 1000) if by else m for m, by, sd in zip(mean[axes], shift, sds[axes], strict=True)
    ]
    return MultivariateNormal.of(mean, sds, correlations)
