"""Finds the best plan of tests that a search of bounded size allows, and sets simpler ways to test beside it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.variants import by_risk_alone, for_one_case
from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.rules.rule import unlimited_rule
from bayesdec_gui.topics.plans.search import PlanSearch, Step
from bayesdec_gui.topics.plans.tests import Test, available, known_values, tests_of
from bayesdec_gui.util.deferred import Deferred
from bayesdec_gui.util.progress import Progress, staying_at

MOST_SETS = 1100
"""The most sets of tests that are searched. Ten tests make 1,024."""
MOST_CELLS = 1_500_000
"""The most combinations of a class and some tests' results that are searched."""

_MOST_STEPS = 12
_TOKEN_PRICE = 0.05  # added to every price, as a share of the regret of acting now, so that free tests can be ranked
_MOST_SETS_IF_DRAWN = 32
_CELLS_OF_A_NUMBER = (600, 240, 100, 48, 24)
_MOST_CELLS_IF_DRAWN = 100


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Holds the best plan for the cases that share the observation, and simpler ones. Risks include prices."""

    first: Step
    risk: float
    without_tests: float
    each_alone: dict[str, float]
    with_all: float | None
    """None if they are too many to combine."""
    most_tests: int | None
    """How many tests a case may get, if the search had to look fewer steps ahead than there are tests."""
    left_out: tuple[str, ...]
    """The tests that such a search did without, in order to look further ahead with the others."""
    error: float
    """About how far the risk may be from that of the best plan on exact values. It is 0 for outcome tables."""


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


def _most_telling(tests: Sequence[Test], at_stake: float) -> list[Variable]:
    """Return the tests' variables, from the one that parts the classes best for its price, by Hellinger distance."""

    def merit(test: Test) -> float:
        overlap = float((np.sqrt(test.masses) @ np.sqrt(test.masses).T).mean())
        return (1 - overlap) / (test.price + _TOKEN_PRICE * at_stake or 1.0)

    return [each.variable for each in sorted(tests, key=merit, reverse=True)]


class _Planner:
    """Makes plans for one case, from any of its tests and to any depth."""

    def __init__(self, analysis: Analysis, progress: Progress) -> None:
        scenario = for_one_case(by_risk_alone(analysis.scenario))
        self._rule, self._observed = unlimited_rule(scenario), known_values(analysis.scenario)
        self._prices, self._progress = scenario.prices, staying_at(progress, 0.5)
        self._priors = self._rule.case(self._observed).posteriors
        self.variables = available(self._rule.model, self._observed)
        self.risk_if_class_known = float(self._priors @ self._rule.policy.typical_losses.min(axis=1))

    def sizes(self, variables: Sequence[Variable], most_steps: int = _MOST_STEPS) -> tuple[int, int]:
        """Return how many steps to look ahead with these variables, and how many cells a number gets."""
        gaussians = (each for each in self._rule.model.features if isinstance(each, Gaussian))
        are_drawn = any(sum(v in variables for v in each.variables) > 1 for each in gaussians)
        return _sizes(variables, len(self._priors), are_drawn, most_steps)

    def search(self, variables: Sequence[Variable], depth: int, cells: int) -> PlanSearch:
        """Return a search among these variables alone."""
        tests = tests_of(self._rule.model, self._observed, self._prices, cells, may_combine=depth > 1)
        tests = [each for each in tests if each.variable in variables]
        return PlanSearch(tests, self._priors, self._rule.policy.regret, self._progress)


def _best_plan(analysis: Analysis, progress: Progress) -> Plan:
    planner = _Planner(analysis, progress)
    variables = planner.variables
    depth, cells = planner.sizes(variables)
    search, alone = planner.search(variables, depth, cells), planner.search(variables, *planner.sizes(variables, 1))
    first, least, error = search.simplest_good_plan(depth), search.least_regret(depth), 0.0
    most_tests, left_out = (None if depth == len(variables) else depth), tuple[str, ...]()

    # A shorter plan can afford finer cells and more ranges, which may be worth more than its last steps.
    for steps in range(1, min(depth, 3)) if any(not each.outcomes for each in variables) else ():
        shorter = alone if steps == 1 else planner.search(variables, *planner.sizes(variables, steps))
        if shorter.least_regret(steps) < first.regret:
            first = min(first, shorter.simplest_good_plan(steps), key=lambda each: each.regret)
    # Too many tests cut the search short, where fewer could be followed to the end.
    ranked = _most_telling(alone.tests, alone.least_regret(0)) if most_tests is not None else []
    for count in range(min(len(ranked), _MOST_STEPS), depth, -1):
        if (sizes := planner.sizes(ranked[:count]))[0] == count:
            fewer = planner.search(ranked[:count], *sizes)
            if (longer := fewer.simplest_good_plan(count)).regret < first.regret:
                first, least, most_tests = longer, fewer.least_regret(count), count
                variables, depth, cells = ranked[:count], *sizes
                left_out = tuple(each.name for each in ranked[count:])
            break
    if any(not each.outcomes for each in variables):
        # The ranges cost a little beside the cells, and the cells less than the change from halving their number.
        on_half = planner.search(variables, depth, cells // 2).least_regret(depth)
        error = min(max(first.regret - least, 0.0) + abs(on_half - least), first.regret)
    floor = planner.risk_if_class_known
    return Plan(
        first=first,
        risk=floor + first.regret,
        without_tests=floor + alone.regret_after(()),
        each_alone={each.variable.name: floor + alone.regret_after([each]) for each in alone.tests},
        with_all=floor + search.regret_after(search.tests) if most_tests is None else None,
        most_tests=most_tests,
        left_out=left_out,
        error=error,
    )


def best_plan(analysis: Analysis) -> Deferred[Plan]:
    """Find the plan of least risk, prices included, for the cases that share the observation. It must be possible."""
    scenario = analysis.scenario
    return analysis.rule_cache.deferred(("plan", scenario.observation, scenario.prices), partial(_best_plan, analysis))
