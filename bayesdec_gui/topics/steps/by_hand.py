"""Which models a student can work by hand, and the numbers that lie between a case and its likelihoods."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.model.likelihoods.counts import Binomial
from bayesdec_gui.model.likelihoods.features import Distribution, Feature, Table, Value
from bayesdec_gui.model.likelihoods.logistic import LogisticModel, with_indicators, with_logarithms
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.gaussian_pair import GaussianPair, NormalClasses
from bayesdec_gui.rules.rule import Rule

MOST_CLASSES = 6
MOST_VARIABLES = 4
"""A matrix over more variables is not written out."""
_MOST_REGIONS = 12
_MOST_BITS = 10


def line_by_hand(rule: Rule) -> DensityRule | None:
    """Return the rule along the only number, if each of a few classes has a density and there are few regions."""
    if len(rule.model.classes) > MOST_CLASSES or not isinstance(line := rule.line, DensityRule):
        return None
    return line if len(line.regions) <= _MOST_REGIONS else None


def log_ratio_line(rule: Rule) -> DensityRule | None:
    """Return the rule along the log likelihood ratio, for two normals over several variables that share a covariance.

    That ratio, of the first class to the second, is normal in each class, with mean ±Δ² / 2 and sd Δ.
    """
    pair = GaussianPair.of_model(rule.model) if len(rule.model.variables) > 1 and rule.policy.follows_risks else None
    if pair is None or not pair.is_shared or not 1e-6 < (distance := pair.mahalanobis) < 1e6:
        return None
    densities = tuple(Normal(sign * distance**2 / 2, distance) for sign in (1, -1))
    return DensityRule("the log likelihood ratio", rule.model.log_priors, rule.policy, densities)


def normals_by_hand(model: ProbabilityModel) -> NormalClasses | None:
    """Return the classes, if they are a few possible normals over several variables, but not too many."""
    if not (1 < len(model.variables) <= MOST_VARIABLES and len(model.classes) <= MOST_CLASSES and all(model.priors)):
        return None
    return NormalClasses.of_features(model.features, model.log_priors)


def has_zero_one_loss(rule: Rule) -> bool:
    """Return whether the rule only names the likeliest class, at a loss of 1 for each mistake."""
    losses, count = rule.policy.losses, len(rule.model.classes)
    is_plain = not (rule.is_limited or losses.rejects or losses.per_case)
    return is_plain and np.array_equal(losses.matrix, 1 - np.eye(count))


def outcomes_of(feature: Feature) -> tuple[Value, ...]:
    """Return the outcomes of a table or of one trial, or nothing for any other feature."""
    if isinstance(feature, Distribution):
        are_trials = all(isinstance(each, Binomial) and each.n == 1 for each in feature.densities(feature.name, {}))
        return (0.0, 1.0) if are_trials else ()
    return feature.outcomes if isinstance(feature, Table) else ()


class Bit(NamedTuple):
    """Holds a feature with two outcomes, of which `one` counts as 1 and the other as 0."""

    name: str
    one: Value
    chances: tuple[float, float]
    """The probability of `one` in the subject class, and in the other."""

    @property
    def weight(self) -> float:
        """How far a 1 in place of a 0 raises the subject's log odds."""
        p, q = self.chances
        return float(np.log(p * (1 - q) / (q * (1 - p))))


def bits_of(model: ProbabilityModel, subject: int) -> list[Bit]:
    """Return the features, if two possible classes have several that are all bits, and none of them is certain."""
    if not (len(model.classes) == 2 and all(model.priors) and 1 < len(model.features) <= _MOST_BITS):
        return []
    bits = []
    for feature in model.features:
        if len(outcomes := outcomes_of(feature)) != 2:
            return []
        one = next((each for each in outcomes if str(each).lower() in ("1", "1.0", "yes", "true", "+")), outcomes[0])
        (variable,) = feature.variables
        chances = np.exp(feature.log_likelihood({variable.name: np.array([variable.code(one)])})[:, 0]).round(13)
        bits.append(Bit(variable.name, one, (float(chances[subject]), float(chances[1 - subject]))))
    return bits if all(0 < p < 1 for bit in bits for p in bit.chances) else []


def bias_of(model: ProbabilityModel, bits: list[Bit], subject: int) -> float:
    """Return the subject's log odds when every bit is 0."""
    odds = np.prod([(1 - p) / (1 - q) for p, q in (bit.chances for bit in bits)])
    return round(float(np.log(odds) + model.log_priors[subject] - model.log_priors[1 - subject]), 13)


class LogOddsSum(NamedTuple):
    """Holds the terms of a logistic model's log odds for one case, and their total."""

    intercept: float
    slopes: list[float]
    inputs: list[float]
    """What each slope multiplies: a number, or the indicator of a category."""
    total: float


def log_odds_sums(
    model: LogisticModel, observed: Mapping[str, Value], for_second: bool
) -> tuple[list[LogOddsSum], list[float]]:
    """Add up the log odds under each row of a model's weights, with any missing input at its mean given the rest.

    `for_second` asks for the log odds of the second of two classes.
    Also returns the variance that the missing inputs leave in each class's log odds, or nothing if none is missing.
    """
    codes = np.array(
        [[each.code(observed[each.name]) if each.name in observed else np.nan] for each in model.variables]
    )
    terms, variances = with_indicators(with_logarithms(codes, model.log_floors), model.outcomes), []
    if np.isnan(terms).any():
        terms, by_pair = model.completed(terms)
        variances = by_pair[:-1, -1, 0].tolist()
    inputs = terms[:, 0].tolist()
    rows = (0.0 - model.draws if for_second else model.draws).tolist()
    return [LogOddsSum(w0, w, inputs, w0 + float(np.dot(w, inputs))) for w0, *w in rows], variances
