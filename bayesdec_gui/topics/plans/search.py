"""Finds a plan among some tests by backward induction: which to order first, what next, and when to stop and act."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.rules.policy import first_least
from bayesdec_gui.topics.plans.tests import Test, joint_masses
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.progress import Progress

_RANGES_BEFORE_A_NUMBER = (3, 6, 12, 24)
_MOST_RANGE_PATHS = 220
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


class PlanSearch:
    """Finds the least risk from any state of knowledge, for every combination of results at once."""

    def __init__(self, tests: Sequence[Test], priors: Floats, regrets: Floats, progress: Progress) -> None:
        self.tests, self._priors, self._regrets, self._progress = tests, priors, regrets, progress
        self._least: dict[int, float] = {}

    def simplest_good_plan(self, depth: int) -> Step:
        """Return the plan with the fewest ranges before a further number that comes close to the best on all cells."""
        numbers = min(sum(not each.variable.outcomes for each in self.tests), depth)
        plan = self.plan({}, depth, _RANGES_BEFORE_A_NUMBER[0])
        for count in _RANGES_BEFORE_A_NUMBER[1:] if numbers > 1 else ():
            is_good = plan.regret <= (1 + _COST_OF_RANGES) * self.least_regret(depth)
            if is_good or count ** (numbers - 1) > _MOST_RANGE_PATHS:
                break
            plan = min(plan, self.plan({}, depth, count), key=lambda each: each.regret)
        return plan

    def least_regret(self, depth: int) -> float:
        """Return the regret of the best plan of at most `depth` tests that may tell every cell apart."""
        if depth not in self._least:
            self._least[depth] = float(self.solve({}, depth)[()][0])
        return self._least[depth]

    def regret_after(self, taken: Sequence[Test]) -> float:
        """Return the regret of ordering these tests for every case, with their prices."""
        return sum(each.price for each in taken) + float(self.acting(taken, {})[1].sum())

    def acting(self, taken: Sequence[Test], known: Mapping[Test, slice]) -> tuple[Floats, Floats, Ints]:
        """Return the share of the cases, the regret of acting now and the best action, for each cell of `taken`."""
        joint = joint_masses(taken, known, self._priors)
        regrets = self._regrets.T @ joint.reshape(len(joint), -1)
        shape = joint.shape[1:]
        return joint.sum(axis=0), regrets.min(axis=0).reshape(shape), first_least(regrets).reshape(shape)

    def solve(self, known: Mapping[Test, slice], depth: int) -> dict[tuple[int, ...], tuple[Floats, Ints]]:
        """Return the least regret and the best next move after each set of further tests, for each of their results.

        A set is a rising tuple of positions among the tests. A move is the position of a test to order, or else
        `-1 - action`.
        """
        solved: dict[tuple[int, ...], tuple[Floats, Ints]] = {}
        free = [j for j, test in enumerate(self.tests) if test not in known]

        def least(taken: tuple[int, ...]) -> Floats:
            if taken not in solved:
                self._progress(0.5)
                shares, best, actions = self.acting([self.tests[j] for j in taken], known)
                steps = -1 - actions
                for j in free if len(taken) < depth else ():
                    price = self.tests[j].price * shares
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

    def plan(self, known: Mapping[Test, slice], depth: int, ranges: int, fallback: int = 0) -> Step:
        """Return the plan for the cases with these results, with at most `depth` more tests.

        A number that leads to another is parted into `ranges`. `fallback` is the action if there are no such cases.
        """
        shares, regrets, actions = self.acting((), known)
        share, regret, action = float(shares), float(regrets), int(actions)
        if not share:
            return Step(0.0, 0.0, fallback)
        solved = self.solve(known, depth)
        if (j := int(solved[()][1])) < 0:
            return Step(share, regret, action)
        test, branches = self.tests[j], list[tuple[slice, Step]]()
        for results in self._ranges(j, known, solved, ranges):
            stops = (solved[j,][1][results] < 0).all()
            step = self.plan({**known, test: results}, 0 if stops else depth - 1, ranges, action)
            if branches and not test.variable.outcomes and branches[-1][1].shape == step.shape:
                results = slice(branches.pop()[0].start, results.stop)
                step = self.plan({**known, test: results}, 0 if stops else depth - 1, ranges, action)
            branches.append((results, step))
        risk = test.price * share + sum(step.regret for _, step in branches)
        if risk >= regret:  # it would pay only on a number's exact value, and not on a few ranges
            return Step(share, regret, action)
        return Step(share, risk, action, test.variable, tuple(_branch(test, *each) for each in branches))

    def _ranges(
        self, j: int, known: Mapping[Test, slice], solved: Mapping[tuple[int, ...], tuple[Floats, Ints]], count: int
    ) -> list[slice]:
        """Part a test's results into those that lead on alike: each outcome alone, or runs of a number's cells."""
        test, steps = self.tests[j], solved[j,][1]
        if test.variable.outcomes:
            return [slice(i, i + 1) for i in range(len(steps))]
        (shares, regrets, _), keys = self.acting([test], known), list[object]()
        # Ranges are narrow where much is at stake. The cube root is the best density for a squared error.
        weights = np.cbrt(np.minimum(regrets, solved[j,][0]))
        for i, step in enumerate(steps.tolist()):
            # Two cells may be joined if their keys are equal: the next move, and for a table the moves after it too.
            key: object = step
            if step >= 0 and self.tests[step].variable.outcomes:
                key = step, solved[min(j, step), max(j, step)][1].take(i, axis=int(j > step)).tobytes()
            elif step >= 0:  # the next number's cuts would move with this one, so a few ranges stand for them all
                before = weights[:i][steps[:i] == step].sum() / (weights[steps == step].sum() or 1.0)
                key = step, int(count * before)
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
