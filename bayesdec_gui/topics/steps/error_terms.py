"""Splits a rule's error rate under its model into the terms that a student adds up."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.model.likelihoods.features import Table
from bayesdec_gui.model.likelihoods.positive import Exponential
from bayesdec_gui.rules.case import Case
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.steps.by_hand import line_by_hand

_MOST_COMBINATIONS = 9
_MOST_CLASSES = 6


class RegionError(NamedTuple):
    """Holds the probability that a case is of one class and lies in a region whose action names another."""

    true_class: int
    action: int
    low: float | None
    high: float | None
    """The ends as the class's CDF takes them: a z score, rate × x or a count. An end with no mass beyond is None."""
    probability: float


class OutcomeError(NamedTuple):
    """Holds the probability that a case is of one class and has outcomes for which the action names another."""

    true_class: int
    case: Case
    probability: float


def has_error_terms(rule: Rule) -> bool:
    """Return whether a rule has an error rate that is short enough to add up by hand."""
    model, losses = rule.model, rule.policy.losses
    if not losses.class_map.complete or losses.per_case or len(model.classes) > _MOST_CLASSES:
        return False
    tables = [len(each.outcomes) for each in model.features if isinstance(each, Table)]
    has_few_outcomes = 0 < len(tables) == len(model.features) and math.prod(tables) <= _MOST_COMBINATIONS
    return has_few_outcomes or line_by_hand(rule) is not None


class ErrorSum(NamedTuple):
    """Holds the terms of an error rate. A rejection is no error."""

    terms: list[RegionError | OutcomeError]
    cases: list[Case]
    """Every possible combination of outcomes, if the features are tables."""

    @property
    def total(self) -> float:
        """The probability that a case is assigned to the wrong class."""
        return math.fsum(each.probability for each in self.terms)


def error_sum(rule: Rule) -> ErrorSum:
    """Return the error rate, term by term, of a rule that `has_error_terms`."""
    terms: list[RegionError | OutcomeError] = []
    if (line := line_by_hand(rule)) is not None:
        for region in line.regions:
            for k in _mistaken_classes(rule, region.action):
                density = line.densities[k]
                low = _for_cdf(density, region.low) if region.low > density.support[0] else None
                high = _for_cdf(density, region.high) if region.high < math.inf else None
                terms.append(RegionError(k, region.action, low, high, float(region.joint[k])))
        return ErrorSum(terms, [])
    names, outcomes = zip(*((each.name, each.outcomes) for each in rule.model.variables), strict=True)
    every_case = (rule.case(dict(zip(names, each, strict=True))) for each in product(*outcomes))
    cases = [case for case in every_case if not case.impossible]
    for case in cases:
        terms += [OutcomeError(k, case, math.exp(case.log_joint[k])) for k in _mistaken_classes(rule, case.action)]
    return ErrorSum(terms, cases)


def _mistaken_classes(rule: Rule, action: int) -> Iterator[int]:
    if action != rule.policy.reject:
        yield from (k for k in range(len(rule.model.classes)) if k != rule.policy.losses.class_map.class_of[action])


def _for_cdf(density: Density, x: float) -> float:
    if isinstance(density, Normal):
        return (x - density.mean) / density.sd
    return density.rate * x if isinstance(density, Exponential) else float(math.floor(x))
