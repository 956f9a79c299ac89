"""Editing one class's distribution: its family, its parameters and its mixture components."""

from collections.abc import Iterator

import msgspec

from bayesdec_gui.core.edits.shares import swapped, with_new_share, without, without_share
from bayesdec_gui.core.model.likelihoods.density import Density, centre_and_spread
from bayesdec_gui.core.model.likelihoods.families import FAMILIES, Mixture
from bayesdec_gui.core.model.likelihoods.features import Distribution

Path = tuple[int, ...]
"""A class, then the position within each mixture on the way down."""


def walk(densities: tuple[Density, ...], above: Path = ()) -> Iterator[tuple[Path, Density]]:
    for position, density in enumerate(densities):
        yield (*above, position), density
        if isinstance(density, Mixture):
            yield from walk(density.components, (*above, position))


def density_at(feature: Distribution, path: Path) -> Density:
    return dict(walk(feature.per_class))[path]


def with_density(feature: Distribution, path: Path, density: Density) -> Distribution:
    if len(path) == 1:
        return Distribution(feature.name, swapped(feature.per_class, path[0], density))
    parent = mixture_above(feature, path)
    return with_density(feature, path[:-1], Mixture(parent.weights, swapped(parent.components, path[-1], density)))


def mixture_above(feature: Distribution, path: Path) -> Mixture:
    parent = density_at(feature, path[:-1])
    assert isinstance(parent, Mixture)
    return parent


def with_parameters(feature: Distribution, path: Path, values: dict[str, float]) -> Distribution:
    return with_density(feature, path, msgspec.structs.replace(density_at(feature, path), **values))


def with_family(feature: Distribution, path: Path, name: str) -> Distribution:
    """A like distribution from another family. A change to or from counts takes every class with it."""
    old, family = density_at(feature, path), FAMILIES[name]
    if type(old) is family:
        return feature
    centre, spread = centre_and_spread(old)
    if family is Mixture:
        return with_density(feature, path, Mixture((0.5, 0.5), (old, old.beside())))
    if family.counts == old.counts:
        return with_density(feature, path, family.resembling(centre, spread))
    places = [centre_and_spread(density) for density in feature.per_class]
    lift = max(0.0, *(spread - centre for centre, spread in places)) if family.counts else 0.0
    return Distribution(feature.name, tuple(family.resembling(centre + lift, s) for centre, s in places))


def add_component(feature: Distribution, path: Path) -> Distribution:
    density = density_at(feature, path)
    if not isinstance(density, Mixture):
        return add_component(feature, path[:-1]) if path[1:] else with_family(feature, path, Mixture.family())
    components = (*density.components, density.components[-1].beside())
    return with_density(feature, path, Mixture(with_new_share(density.weights), components))


def remove_component(feature: Distribution, path: Path) -> Distribution:
    parent = mixture_above(feature, path)
    left = without(parent.components, path[-1]) or parent.components
    smaller = Mixture(without_share(parent.weights, path[-1]), left) if left[1:] else left[0]
    return with_density(feature, path[:-1], smaller)
