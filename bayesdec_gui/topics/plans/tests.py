"""Turns the features that are still unobserved into tests with a few results each, for a plan to choose among."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import special

from bayesdec_gui.model.likelihoods.density import Density, centre_and_spread
from bayesdec_gui.model.likelihoods.features import Table, Value, Variable, draw_categories
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.model.scenario import Scenario, variables
from bayesdec_gui.util.arrays import SEED, Floats
from bayesdec_gui.util.numerals import rounded
from bayesdec_gui.util.quasi_random import sobol_uniforms

_WIDEST_SCORE = 6.0
_DRAWS = 2**16


@dataclass(frozen=True, eq=False)
class Test:
    """Describes one variable that can be observed. A number's results are the cells between `edges`."""

    variable: Variable
    price: float
    masses: Floats
    """P(result|C), as classes × results."""
    edges: Floats
    """A value that equals an edge is in the cell above it."""
    group: str = ""
    """Names the Gaussian that it shares with other tests, if they are not independent."""
    drawn_results: np.ndarray | None = None
    """In such a group, the result of each draw of the whole Gaussian, as classes × draws."""


def available(model: ProbabilityModel, observed: Mapping[str, Value]) -> list[Variable]:
    """Return the unobserved variables whose features say how often each result occurs."""
    return [each for each in model.variables if each.name not in observed and model.feature_of(each.name).is_generative]


def _edges(densities: Sequence[Density], cells: int) -> Floats:
    """Return round numbers that cut a line into about this many cells, which follow every class far into its tails."""
    parts = [part for density in densities for _, part in density.parts]
    # Three cells in four go to the bulk of a class, where a plan's ranges usually end.
    scores = np.sinh(np.linspace(-2, 2, 2 * cells)) / np.sinh(2) * min(_WIDEST_SCORE, 1.5 + cells / 12)
    points = np.unique(np.concatenate([part.quantiles(scores) for part in parts]).clip(-1e99, 1e99))
    if densities[0].counts:
        points = np.unique(np.concatenate([points - 0.5, points + 0.5]))
    points = points[np.unique(np.linspace(0, len(points) - 1, cells - 1).round().astype(int))]
    if densities[0].counts:
        return points
    gaps = np.gradient(points) if len(points) > 1 else [centre_and_spread(parts[0])[1]]
    return np.unique([rounded(x, gap / 2) for x, gap in zip(points.tolist(), gaps, strict=True)])


def _gaussian_draws(feature: Gaussian, names: Sequence[str], held: Mapping[str, float], seed: int) -> Floats:
    """Return quasi-random values of some of a Gaussian's variables, given others, as variables × classes × draws."""
    uniforms = sobol_uniforms(len(names) + 1, _DRAWS, np.random.default_rng([SEED, seed]))
    scores, by_class = special.ndtri(uniforms[:-1]), []
    for parts in feature.conditionals(names, held):
        chosen, x = draw_categories([each.weight for each in parts], uniforms[-1]), np.empty_like(scores)
        for i, part in enumerate(parts):
            x[:, chosen == i] = part.mean[:, None] + np.linalg.cholesky(part.covariance) @ scores[:, chosen == i]
        by_class.append(x)
    return np.stack(by_class, axis=1)


def tests_of(
    model: ProbabilityModel, observed: Mapping[str, Value], prices: Mapping[str, float], cells: int, may_combine: bool
) -> list[Test]:
    """Return a test for each available variable, with a number cut into about `cells` results.

    Variables of one Gaussian are drawn together only if a plan `may_combine` tests.
    """
    held = {name: model.variable(name).code(value) for name, value in observed.items()}
    offered, tests, drawn = available(model, observed), [], dict[str, Floats]()
    for feature in model.features:
        names = [each.name for each in feature.variables if each in offered] if isinstance(feature, Gaussian) else []
        if may_combine and isinstance(feature, Gaussian) and len(names) > 1:
            drawn |= dict(zip(names, _gaussian_draws(feature, names, held, seed=cells), strict=True))
    for each in offered:
        feature, price = model.feature_of(each.name), prices.get(each.name, 0.0)
        if isinstance(feature, Table):
            tests.append(Test(each, price, np.array(feature.likelihoods), np.empty(0)))
            continue
        densities = feature.densities(each.name, held)
        edges = _edges(densities, cells)
        low, high = np.array(list(pairwise([-np.inf, *edges, np.inf]))).T
        masses = np.array([density.mass(low, high) for density in densities])
        if each.name in drawn:
            tests.append(
                Test(each, price, masses, edges, feature.label, np.searchsorted(edges, drawn[each.name], "right"))
            )
        else:
            tests.append(Test(each, price, masses, edges))
    return tests


def joint_masses(tests: Sequence[Test], known: Mapping[Test, slice], priors: Floats) -> Floats:
    """Return P(C, the `known` ranges of results, each result of these tests), as classes × results × results…"""
    joint, axes = priors.reshape(-1, *[1] * len(tests)), {test: 1 + i for i, test in enumerate(tests)}

    def spread(masses: Floats, own: Sequence[Test]) -> Floats:
        shape = [len(priors), *[1] * len(tests)]
        for test in own:
            shape[axes[test]] = test.masses.shape[1]
        return masses.reshape(shape)

    for test, results in known.items():
        if not test.group:
            joint = joint * spread(test.masses[:, results].sum(axis=1), ())
    for test in tests:
        if not test.group:
            joint = joint * spread(test.masses, [test])
    for group in {test.group for test in (*tests, *known) if test.group}:
        own = [test for test in tests if test.group == group]
        joint = joint * spread(_counted(own, {t: r for t, r in known.items() if t.group == group}, len(priors)), own)
    return joint


def _counted(tests: Sequence[Test], known: Mapping[Test, slice], classes: int) -> Floats:
    """Return the share of each class's draws that lies in the known ranges and in each cell of these tests."""
    cells, is_kept, size = np.arange(classes)[:, None] + np.zeros(_DRAWS, np.intp), np.ones((classes, _DRAWS), bool), 1
    for test in tests:
        cells, size = cells * test.masses.shape[1] + test.drawn_results, size * test.masses.shape[1]
    for test, results in known.items():
        is_kept &= (test.drawn_results >= results.start) & (test.drawn_results < results.stop)
    return np.bincount(cells[is_kept], minlength=classes * size) / _DRAWS


def known_values(scenario: Scenario) -> dict[str, Value]:
    """Return the observation, with any feature that also sets a loss at its per-case value, since that is known."""
    own = {each.name: scenario.per_case[each.name] for each in variables(scenario) if each.name in scenario.per_case}
    return {**own, **scenario.observation}
