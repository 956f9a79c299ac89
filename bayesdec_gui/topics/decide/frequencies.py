"""Natural frequencies: Bayes' rule told in whole numbers of cases."""

from dataclasses import dataclass

import numpy as np

from bayesdec_gui.rules.discrete_rule import DiscreteRule
from bayesdec_gui.util.arrays import Floats, Ints

_FEWEST_CASES = 3


@dataclass(frozen=True, eq=False)
class Frequencies:
    """Holds an imagined population, divided by class and by outcome."""

    population: int
    """The number of cases in all."""
    counts: Ints
    """The number of cases, as classes × outcomes, rounded so that each row and the whole add up."""


def natural_frequencies(rule: DiscreteRule, outcome: int) -> Frequencies:
    """Count the cases in a population just large enough for each class to show this outcome a few times.

    The population is a power of ten, from a thousand to a billion.
    """
    shares = rule.joint[:, outcome]
    rarest = shares[shares > 0].min(initial=1.0)
    population = 10 ** int(np.clip(np.ceil(np.log10(_FEWEST_CASES) - np.log10(rarest)), 3, 9))
    per_class = _apportioned(population, rule.priors)
    rows = [_apportioned(total, row) for total, row in zip(per_class, rule.likelihoods, strict=True)]
    return Frequencies(population, np.array(rows))


def _apportioned(total: int, shares: Floats) -> Ints:
    """Split `total` into whole numbers in these shares, by the largest remainder method."""
    exact = total * shares
    counts = np.floor(exact).astype(np.intp)
    largest_remainder_first = np.argsort(counts - exact, kind="stable")
    counts[largest_remainder_first[: total - counts.sum()]] += 1
    return counts
