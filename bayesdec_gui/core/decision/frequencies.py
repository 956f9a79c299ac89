"""Bayes' formula in whole numbers of cases."""

from dataclasses import dataclass

import numpy as np

from bayesdec_gui.core.decision.discrete_rule import DiscreteRule
from bayesdec_gui.core.util.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Frequencies:
    population: int
    counts: Ints
    """Classes × outcomes, rounded so that the rows and the whole add up."""


def natural_frequencies(rule: DiscreteRule, outcome: int) -> Frequencies:
    """Counts in a population just large enough for each class to show this outcome a few times."""
    shares = rule.joint[:, outcome]
    rarest = shares[shares > 0].min(initial=1.0)
    population = 10 ** int(np.clip(np.ceil(np.log10(3) - np.log10(rarest)), 3, 9))
    per_class = _apportioned(population, rule.priors)
    rows = [_apportioned(total, row) for total, row in zip(per_class, rule.likelihoods, strict=True)]
    return Frequencies(population, np.array(rows))


def _apportioned(total: int, shares: Floats) -> Ints:
    """By largest remainder."""
    exact = total * shares
    counts = np.floor(exact).astype(np.intp)
    counts[np.argsort(counts - exact, kind="stable")[: total - counts.sum()]] += 1
    return counts
