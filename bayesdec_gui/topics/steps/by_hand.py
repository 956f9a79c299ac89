"""Which models a student can work by hand, and the numbers that lie between a case and its likelihoods."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.likelihoods.logistic import LogisticModel, with_indicators
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.rule import Rule

FAMILIES_BY_HAND = ("normal", "exponential", "poisson")
"""The families whose densities, thresholds and tails a student can work out."""


def line_by_hand(rule: Rule) -> DensityRule | None:
    """Return the rule along the only number if its classes are all normal, all exponential or all Poisson."""
    line = rule.line
    if isinstance(line, DensityRule) and len(families := {each.family() for each in line.densities}) == 1:
        return line if families.pop() in FAMILIES_BY_HAND else None
    return None


class NormalTerms(NamedTuple):
    """Holds the two numbers that a multivariate normal's density at one point follows from."""

    squared_distance: float
    """(x − μ)ᵀ Σ⁻¹ (x − μ)."""
    log_determinant: float


def normal_terms(feature: Gaussian, observed: Mapping[str, Value]) -> list[NormalTerms]:
    """Return each class's terms, over the variables that are observed. There are none if any class is a mixture."""
    if any(each.components for each in feature.per_class):
        return []
    axes = [i for i, name in enumerate(feature.names) if name in observed]
    x, terms = np.array([observed[feature.names[i]] for i in axes], float), []
    for (normal,) in (each.normals for each in feature.per_class):
        # Standard scores and correlations stay well conditioned whatever the units are.
        sds, correlations = normal.sds[axes], normal.correlations[np.ix_(axes, axes)]
        z = (x - np.array(normal.mean)[axes]) / sds
        with np.errstate(over="ignore"):
            distance = np.square(np.linalg.solve(np.linalg.cholesky(correlations), z)).sum()
        terms.append(NormalTerms(float(distance), float(np.linalg.slogdet(correlations)[1] + 2 * np.log(sds).sum())))
    return terms


class LogOddsSum(NamedTuple):
    """Holds the terms of a logistic model's log odds for one case, and their total."""

    intercept: float
    slopes: list[float]
    inputs: list[float]
    """What each slope multiplies: a number, or the indicator of a category."""
    total: float


def log_odds_sums(model: LogisticModel, observed: Mapping[str, Value]) -> tuple[list[LogOddsSum], list[float]]:
    """Add up the log odds under each row of a model's weights, with any missing input at its mean given the rest.

    Also returns the variance that the missing inputs leave in each class's log odds, or nothing if none is missing.
    """
    codes = np.array(
        [[each.code(observed[each.name]) if each.name in observed else np.nan] for each in model.variables]
    )
    terms, variances = with_indicators(codes, model.outcomes), []
    if np.isnan(terms).any():
        terms, by_pair = model.completed(terms)
        variances = by_pair[:-1, -1, 0].tolist()
    inputs = terms[:, 0].tolist()
    return [LogOddsSum(w0, w, inputs, w0 + float(np.dot(w, inputs))) for w0, *w in model.weights], variances
