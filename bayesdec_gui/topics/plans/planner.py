"""Chooses how far ahead and how finely to search for a plan, so that the search stays of bounded size."""

import math
from collections.abc import Sequence

import numpy as np

from bayesdec_gui.analysis.variants import by_risk_alone, for_one_case
from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.rule import unlimited_rule
from bayesdec_gui.topics.plans.search import PlanSearch
from bayesdec_gui.topics.plans.tests import Test, available, known_values, tests_of
from bayesdec_gui.util.progress import Progress, staying_at

MOST_SETS = 1100
"""The most sets of tests that are searched. Ten tests make 1,024."""
MOST_CELLS = 1_500_000
"""The most combinations of a class and some tests' results that are searched."""
MOST_STEPS = 12
"""The most tests that a plan orders for one case."""

_TOKEN_PRICE = 0.05  # added to every price, as a share of the regret of acting now, so that free tests can be ranked
_MOST_SETS_IF_DRAWN = 32
_CELLS_OF_A_NUMBER = (600, 240, 100, 48, 24)
_MOST_CELLS_IF_DRAWN = 100


def _sizes(variables: Sequence[Variable], classes: int, are_drawn: bool, most_steps: int) -> tuple[int, int]:
    """Return how many steps to look ahead and how many cells a number gets: the most steps, and then the most cells."""

    def fits(depth: int, cells: int) -> bool:
        by_size = np.append(1.0, np.zeros(depth))  # the combinations of results in all sets of each size
        for each in variables:
            by_size[1:] += (len(each.outcomes) or cells) * by_size[:-1]
        sets = sum(math.comb(len(variables), size) for size in range(depth + 1))
        is_small = sets <= (_MOST_SETS_IF_DRAWN if are_drawn else MOST_SETS) and classes * by_size.sum() <= MOST_CELLS
        return is_small and not (are_drawn and cells > _MOST_CELLS_IF_DRAWN)

    for depth in range(min(len(variables), most_steps), 1, -1):
        for cells in _CELLS_OF_A_NUMBER:
            if fits(depth, cells):
                return depth, cells
    return min(len(variables), 1), _CELLS_OF_A_NUMBER[0]


def most_telling(tests: Sequence[Test], at_stake: float) -> list[Variable]:
    """Return the tests' variables, from the one that parts the classes best for its price, by Hellinger distance."""

    def merit(test: Test) -> float:
        overlap = float((np.sqrt(test.masses) @ np.sqrt(test.masses).T).mean())
        return (1 - overlap) / (test.price + _TOKEN_PRICE * at_stake or 1.0)

    return [each.variable for each in sorted(tests, key=merit, reverse=True)]


class Planner:
    """Makes plans for one case, from any of its tests and to any depth."""

    def __init__(self, scenario: Scenario, progress: Progress) -> None:
        self._rule, self._observed = unlimited_rule(for_one_case(by_risk_alone(scenario))), known_values(scenario)
        self._prices, self._progress = scenario.prices, staying_at(progress, 0.5)
        self._priors = self._rule.case(self._observed).posteriors
        self.variables = available(self._rule.model, self._observed)
        self.risk_if_class_known = float(self._priors @ self._rule.policy.typical_losses.min(axis=1))

    def sizes(self, variables: Sequence[Variable], most_steps: int = MOST_STEPS) -> tuple[int, int]:
        """Return how many steps to look ahead with these variables, and how many cells a number gets."""
        gaussians = (each for each in self._rule.model.features if isinstance(each, Gaussian))
        are_drawn = any(sum(v in variables for v in each.variables) > 1 for each in gaussians)
        return _sizes(variables, len(self._priors), are_drawn, most_steps)

    def search(self, variables: Sequence[Variable], depth: int, cells: int) -> PlanSearch:
        """Return a search among these variables alone."""
        tests = tests_of(self._rule.model, self._observed, self._prices, cells, may_combine=depth > 1)
        tests = [each for each in tests if each.variable in variables]
        return PlanSearch(tests, self._priors, self._rule.policy.regret, self._progress)
