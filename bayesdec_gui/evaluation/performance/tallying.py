"""Adds up a repeat's weighted cases by class and action.

Actions are chosen in single precision. A case that rounding could have swayed is decided again by the policy itself,
so each gets the action that it would get alone.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_gui.evaluation.performance.sampler import LEAST_LOG_DENSITY, Repeat
from bayesdec_gui.evaluation.performance.sources import Weighed
from bayesdec_gui.evaluation.performance.stakes import stakes_of
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.policy import TIE, Policy
from bayesdec_gui.util.arrays import Bools, Floats, Ints, Singles, log, rows_times

NEGLIGIBLE = 1e-20
"""The share of a class below which a total is lost in the floor under the densities."""
_DOUBTS_AT_ONCE = 4096
_MANY_CLASSES = 32  # with fewer, a product with the losses is as quick as a search for the likeliest


class Tally:
    """Applies one policy, at some priors, to the cases of any repeat."""

    def __init__(self, policy: Policy, priors: Floats) -> None:
        self._policy, self._log_priors, self._priors = policy, log(priors)[:, None], priors.astype(np.float32)
        regret, ties = policy.regret * priors[:, None], 2 * TIE * np.abs(policy.priced_losses.min(axis=1)) * priors
        self._is_plain = policy.follows_risks and not policy.has_prices_by_case and regret.any()
        unit = regret.max() or 1
        self._regret, self._ties = (regret / unit).astype(np.float32), (ties / unit).clip(0, 1e9).astype(np.float32)
        stakes = stakes_of(policy) if len(priors) >= _MANY_CLASSES else None
        self._stakes = None if stakes is None else (stakes * priors / unit).astype(np.float32)

    def _choices(self, weighed: Weighed, densities: Singles) -> tuple[Bools, Bools]:
        """Mark the actions that may be each case's (actions × cases), and the cases that have only one."""
        if not self._is_plain:
            return np.zeros((len(self._policy.actions), len(densities)), bool), np.zeros(len(densities), bool)
        if self._stakes is None:
            regrets = rows_times(densities, self._regret, transposed=True)
        else:
            regrets = (densities * -self._stakes).T
        least, rounding = regrets.min(axis=0), weighed.rounding + len(self._priors) * 2.0**-23
        slack = densities @ self._ties + 2 * len(self._priors) * math.exp(LEAST_LOG_DENSITY)
        with np.errstate(over="ignore"):  # which leaves the case in doubt
            near = regrets <= least + np.abs(least) * rounding + slack
        is_sure = near.sum(axis=0, dtype=np.uint16) == 1
        if (level := self._policy.confidence_level) is not None:
            top, needed = (densities * self._priors).max(axis=1), level * (densities @ self._priors)
            near = np.vstack([near & (top > needed), top <= needed])
            is_sure = (is_sure | near[-1]) & (np.abs(top - needed) > needed * rounding + slack)
        return near, is_sure

    def _exact_actions(self, repeat: Repeat, cases: Ints) -> Ints:
        return self._policy.choose(bayes_update(self._log_priors, repeat.log_likelihoods(cases)))

    def actions(self, repeat: Repeat, weighed: Weighed) -> Ints:
        """Return the action of each of some cases."""
        near, is_sure = self._choices(weighed, weighed.densities[:, : len(self._priors)])
        actions = near.argmax(axis=0)
        if len(doubts := np.flatnonzero(~is_sure)):
            actions[doubts] = self._exact_actions(repeat, weighed.cases.start + doubts)
        return actions

    def of_sure_cases(self, weighed: Weighed, weights: Singles) -> "_Part":
        """Add up those of some cases whose actions are beyond doubt, and set the others aside."""
        densities = weighed.densities[:, : len(self._priors)]
        near, is_sure = self._choices(weighed, densities)
        unsure = np.flatnonzero(~is_sure)
        unsure = unsure[densities[unsure].max(axis=1) > NEGLIGIBLE]
        doubted = densities[unsure] * weights[unsure, None]
        return _Part(_sums(near, weights * is_sure, densities), weighed.cases.start + unsure, doubted)

    def of_doubts(self, repeat: Repeat, cases: Ints, weights: Singles) -> Floats:
        """Add up the cases that were set aside, given their weights as cases × classes."""
        totals = np.zeros(self._policy.losses.matrix.shape)
        for start in range(0, len(cases), _DOUBTS_AT_ONCE):
            part = slice(start, start + _DOUBTS_AT_ONCE)
            totals += self._policy.tally(self._exact_actions(repeat, cases[part]), weights[part].T.astype(float))
        return totals


class _Part(NamedTuple):
    """Holds the totals of some cases, with the positions and the weights of those that are left out of them."""

    totals: Floats
    doubts: Ints
    weights: Singles


def tallied(repeat: Repeat, tallies: Sequence[Tally]) -> list[Floats]:
    """Return for each tally the weight of each class (rows) that gets each action. A row sums to about 1."""
    parts: list[list[_Part]] = [[] for _ in tallies]
    for weighed in repeat.weighed():
        weights = np.reciprocal(repeat.expected(weighed))
        for tally, own in zip(tallies, parts, strict=True):
            own.append(tally.of_sure_cases(weighed, weights))
    return [
        sum(totals, tally.of_doubts(repeat, np.concatenate(doubts), np.concatenate(weights)))
        for tally, (totals, doubts, weights) in zip(tallies, (zip(*own, strict=True) for own in parts), strict=True)
    ]


def _sums(near: Bools, weights: Singles, densities: Singles) -> Floats:
    """Return the weighted sum of the densities over the cases of each action, as classes × actions."""
    classes, (actions, cases) = densities.shape[1], near.shape
    if min(classes, actions) >= _MANY_CLASSES:  # most of a product would be with zeros
        chosen = near.argmax(axis=0)
        order = np.argsort(chosen.astype(np.uint16), kind="stable")
        taken, starts = np.unique(chosen[order], return_index=True)
        sums = np.zeros((actions, classes))
        sums[taken] = np.add.reduceat((densities * weights[:, None])[order], starts)
        return sums.T
    # Short runs keep the rounding of a sum small, and BLAS to one thread.
    run, marks = math.gcd(cases, 64), near * weights
    by_run = marks.reshape(actions, -1, run).swapaxes(0, 1) @ densities.reshape(-1, run, classes)
    return by_run.sum(axis=0, dtype=float).T
