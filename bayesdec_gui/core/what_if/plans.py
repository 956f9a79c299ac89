"""Finds the best plan of tests by backward induction: which to order first, what next, and when to stop and act."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.policy import first_least
from bayesdec_gui.core.decision.rule import unlimited_rule
from bayesdec_gui.core.model.likelihoods.features import Variable
from bayesdec_gui.core.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.core.util.arrays import Floats, Ints
from bayesdec_gui.core.util.deferred import Deferred
from bayesdec_gui.core.util.progress import Progress, staying_at
from bayesdec_gui.core.what_if.plan_tests import Test, available, joint_masses, tests_of
from bayesdec_gui.core.what_if.variants import by_risk_alone, for_one_case

MOST_SETS = 1100
"""The most sets of tests that are searched. Ten tests make 1,024."""
MOST_CELLS = 1_500_000
"""The most combinations of a class and some tests' results that are searched."""

_MOST_SETS_IF_DRAWN = 32
_CELLS_OF_A_NUMBER = (600, 240, 100, 48, 24)
_MOST_CELLS_IF_DRAWN = 100
_RANGES_BEFORE_A_NUMBER = (3, 6, 12, 24)
_MOST_RANGE_PATHS = 150
_COST_OF_RANGES = 0.02  # the share by which a plan with fewer ranges may fall short
_ROUNDING = 1e-12


class Branch(NamedTuple):
    """Holds what follows from one result of a test: a named outcome, or a range from `low` up to but not `high`."""

    outcome: str | None
    low: float
    high: float
    step: "Step"


class Step(NamedTuple):
    """Holds one step of a plan, and all that follows it. It observes `variable` if it has one, or else acts."""

    share: float
    """The share of the cases that get here."""
    regret: float
    """What those cases add to the plan's regret, with the prices from here on."""
    action: int
    variable: Variable | None = None
    branches: tuple[Branch, ...] = ()

    @property
    def shape(self) -> object:
        """The plan without its shares, which is equal for two steps that do the same."""
        if self.variable is None:
            return self.action
        return self.variable, tuple((*each[:3], each.step.shape) for each in self.branches)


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
    error: float
    """About how far the risk may be from that of the best plan on exact values. It is 0 for outcome tables."""


class _Search:
    """Finds the least risk from any state of knowledge, for every combination of results at once."""

    def __init__(self, tests: Sequence[Test], priors: Floats, regrets: Floats, progress: Progress) -> None:
        self._tests, self._priors, self._regrets, self._progress = tests, priors, regrets, progress
        self._range_count = _RANGES_BEFORE_A_NUMBER[0]

    def simplest_good_plan(self, depth: int) -> Step:
        """Return the plan with the fewest ranges before a further number that comes close to the best on all cells."""
        numbers = min(sum(not each.variable.outcomes for each in self._tests), depth)
        plan = self.plan({}, depth)
        for count in _RANGES_BEFORE_A_NUMBER[1:] if numbers > 1 else ():
            is_good = plan.regret <= (1 + _COST_OF_RANGES) * self.solve({}, depth)[()][0]
            if is_good or count ** (numbers - 1) > _MOST_RANGE_PATHS:
                break
            self._range_count = count
            plan = min(plan, self.plan({}, depth), key=lambda each: each.regret)
        return plan

    def acting(self, taken: Sequence[Test], known: Mapping[Test, slice]) -> tuple[Floats, Floats, Ints]:
        """Return the share of the cases, the regret of acting now and the best action, for each cell of `taken`."""
        joint = joint_masses(taken, known, self._priors)
        regrets = self._regrets.T @ joint.reshape(len(joint), -1)
        shape = joint.shape[1:]
        return joint.sum(axis=0), regrets.min(axis=0).reshape(shape), first_least(regrets).reshape(shape)

    def solve(self, known: Mapping[Test, slice], depth: int) -> dict[tuple[int, ...], tuple[Floats, Ints]]:
        """Return the least regret and the best next step after each set of further tests, for each of their results.

        A set is a rising tuple of positions among the tests. A step is such a position, or −1 less an action.
        """
        solved: dict[tuple[int, ...], tuple[Floats, Ints]] = {}
        free = [j for j, test in enumerate(self._tests) if test not in known]

        def least(taken: tuple[int, ...]) -> Floats:
            if taken not in solved:
                self._progress(0.5)
                shares, best, actions = self.acting([self._tests[j] for j in taken], known)
                steps = -1 - actions
                for j in free if len(taken) < depth else ():
                    price = self._tests[j].price * shares
                    # Even perfect information could save no more than the regret of acting now.
                    if j not in taken and (price < best).any():
                        more = tuple(sorted((*taken, j)))
                        cost = price + least(more).sum(axis=more.index(j))
                        is_better = cost < best * (1 - _ROUNDING)
                        best, steps = np.where(is_better, cost, best), np.where(is_better, j, steps)
                solved[taken] = best, steps
            return solved[taken][0]

        least(())
        return solved

    def plan(self, known: Mapping[Test, slice], depth: int, fallback: int = 0) -> Step:
        """Return the plan for the cases with these results. `fallback` is the action if there are no such cases."""
        shares, regrets, actions = self.acting((), known)
        share, regret, action = float(shares), float(regrets), int(actions)
        if not share:
            return Step(0.0, 0.0, fallback)
        solved = self.solve(known, depth)
        if (j := int(solved[()][1])) < 0:
            return Step(share, regret, action)
        test, branches = self._tests[j], list[tuple[slice, Step]]()
        for results in self._ranges(j, known, solved):
            stops = (solved[j,][1][results] < 0).all()
            step = self.plan({**known, test: results}, 0 if stops else depth - 1, action)
            if branches and not test.variable.outcomes and branches[-1][1].shape == step.shape:
                results = slice(branches.pop()[0].start, results.stop)
                step = self.plan({**known, test: results}, 0 if stops else depth - 1, action)
            branches.append((results, step))
        risk = test.price * share + sum(step.regret for _, step in branches)
        if risk >= regret:  # it would pay only on a number's exact value, and not on a few ranges
            return Step(share, regret, action)
        return Step(share, risk, action, test.variable, tuple(_branch(test, *each) for each in branches))

    def _ranges(
        self, j: int, known: Mapping[Test, slice], solved: Mapping[tuple[int, ...], tuple[Floats, Ints]]
    ) -> list[slice]:
        """Part a test's results into those that lead on alike: each outcome alone, or runs of a number's cells."""
        test, steps = self._tests[j], solved[j,][1]
        if test.variable.outcomes:
            return [slice(i, i + 1) for i in range(len(steps))]
        shares, keys = self.acting([test], known)[0], list[object]()
        for i, step in enumerate(steps.tolist()):
            key: object = step
            if step >= 0 and self._tests[step].variable.outcomes:
                key = step, solved[min(j, step), max(j, step)][1].take(i, axis=int(j > step)).tobytes()
            elif step >= 0:  # the next number's cuts would move with this one, so a few ranges stand for them all
                before = shares[:i][steps[:i] == step].sum() / shares[steps == step].sum()
                key = step, int(self._range_count * before)
            keys.append(key if shares[i] else None)
        # A cell that no case falls in joins a neighbour.
        filled = [next((each for each in reversed(keys[: i + 1]) if each is not None), None) for i in range(len(keys))]
        first = next(each for each in filled if each is not None)
        runs = groupby(range(len(keys)), lambda i: first if filled[i] is None else filled[i])
        return [slice(cells[0], cells[-1] + 1) for cells in (list(run) for _, run in runs)]


def _branch(test: Test, results: slice, step: Step) -> Branch:
    if test.variable.outcomes:
        return Branch(test.variable.outcomes[results.start], -math.inf, math.inf, step)
    ends = [-math.inf, *test.edges.tolist(), math.inf]
    return Branch(None, ends[results.start], ends[results.stop], step)


def _sizes(variables: Sequence[Variable], classes: int, are_drawn: bool) -> tuple[int, int]:
    """Return how many steps to look ahead and how many cells a number gets: the most steps, and then the most cells."""

    def fits(depth: int, cells: int) -> bool:
        by_size = np.append(1.0, np.zeros(depth))  # the combinations of results in all sets of each size
        for each in variables:
            by_size[1:] += (len(each.outcomes) or cells) * by_size[:-1]
        sets = sum(math.comb(len(variables), size) for size in range(depth + 1))
        is_small = sets <= (_MOST_SETS_IF_DRAWN if are_drawn else MOST_SETS) and classes * by_size.sum() <= MOST_CELLS
        return is_small and not (are_drawn and cells > _MOST_CELLS_IF_DRAWN)

    for depth in range(min(len(variables), 12), 1, -1):
        for cells in _CELLS_OF_A_NUMBER:
            if fits(depth, cells):
                return depth, cells
    return min(len(variables), 1), _CELLS_OF_A_NUMBER[0]


def _best_plan(analysis: Analysis, progress: Progress) -> Plan:
    scenario = for_one_case(by_risk_alone(analysis.scenario))
    rule, observed = unlimited_rule(scenario), scenario.observation
    priors, variables = rule.case(observed).posteriors, available(rule.model, observed)
    floor = float(priors @ rule.policy.typical_losses.min(axis=1))  # the risk of knowing the class
    are_drawn = any(
        isinstance(f, Gaussian) and sum(v in variables for v in f.variables) > 1 for f in rule.model.features
    )
    depth, cells = _sizes(variables, len(priors), are_drawn)

    def search_at(cells: int) -> tuple[list[Test], _Search]:
        tests = tests_of(rule.model, observed, scenario.prices, cells, may_combine=depth > 1)
        return tests, _Search(tests, priors, rule.policy.regret, staying_at(progress, 0.5))

    tests, search = search_at(cells)
    first, error = search.simplest_good_plan(depth), 0.0

    def risk_of(taken: Sequence[Test]) -> float:
        return floor + sum(each.price for each in taken) + float(search.acting(taken, {})[1].sum())

    if any(not each.outcomes for each in variables):
        # The ranges cost a little beside the cells, and the cells less than the change from halving their number.
        on_cells, on_half = (float(each.solve({}, depth)[()][0]) for each in (search, search_at(cells // 2)[1]))
        error = abs(first.regret - on_cells) + abs(on_half - on_cells)
    return Plan(
        first=first,
        risk=floor + first.regret,
        without_tests=risk_of(()),
        each_alone={each.variable.name: risk_of([each]) for each in tests},
        with_all=risk_of(tests) if depth == len(tests) else None,
        most_tests=None if depth == len(tests) else depth,
        error=error,
    )


def best_plan(analysis: Analysis) -> Deferred[Plan]:
    """Find the plan of least risk, prices included, for the cases that share the observation. It must be possible."""
    scenario = analysis.scenario
    return analysis.rule_cache.deferred(("plan", scenario.observation, scenario.prices), partial(_best_plan, analysis))
