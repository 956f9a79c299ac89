"""The choice of an action from the posteriors: the one of least risk, unless the case is rejected."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.model.saved_rule import Count
from bayesdec_gui.rules.adjustment import Adjustment, Cuts, GroupPrices, NamedGroup, Prices
from bayesdec_gui.rules.bayes import Belief
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import NEARLY_INFINITE, Bools, Floats, Ints, blocks, log, log_sum, product, rows_above

TIE = 1e-12
"""The relative difference within which two risks count as equal."""
IMPOSSIBLE = -1
"""The action index of an observation that every class rules out."""
UNKNOWN_LOSS = -2
"""The action index of a case whose own losses cannot be worked out, as when its amount is missing."""
_TYPICAL: Columns = MappingProxyType({})

_LEAST_LOG_POSTERIOR = -680.0  # a smaller posterior counts as 0, until regrets are compared in log space
_UNDERFLOW = 1e-275  # about e^-633: a larger regret loses no digit to the posteriors that count as 0
_UNLIKELY = -80.0  # a log posterior that is lost in the rounding of all but the smallest regrets
_MANY_CLASSES = 24
_LARGEST_GAP = 1e6  # keeps gaps finite, so that they can be subtracted


class _Expected(NamedTuple):
    """Holds some cases' posteriors, and each action's expected regret (actions × cases) with the least of them."""

    classes: Ints | slice
    """The classes whose `posteriors` are held. Those of the rest are 0."""
    posteriors: Floats
    regrets: Floats
    least: Floats
    underflows: Bools
    """Marks the cases in which several actions' regrets are too small to compare as plain floats."""
    actions: Ints | None = None
    """The actions whose `regrets` are held, or None for all. Each of the rest has the same as an earlier one."""
    rows: Ints | None = None
    """For every action, the row that has its regrets, or None if each has its own."""


@dataclass(frozen=True, eq=False)
class Policy:
    """Picks an action for each case from its posteriors. It does not depend on the features."""

    losses: Losses
    adjustment: Adjustment | None = None
    """How limits or fixed cuts change the choice, or None if it is simply that of least risk."""

    @property
    def has_fixed_cuts(self) -> bool:
        """Whether the user's own cuts choose the action."""
        return isinstance(self.adjustment, Cuts) and self.adjustment.are_fixed

    @property
    def group_prices(self) -> tuple[GroupPrices, ...]:
        """The prices that only some groups of cases pay."""
        return () if self.adjustment is None else self.adjustment.groups

    @property
    def named_groups(self) -> tuple[NamedGroup, ...]:
        """The groups that have prices or cuts of their own."""
        return () if self.adjustment is None else self.adjustment.named_groups

    @property
    def has_prices_by_case(self) -> bool:
        """Whether some cases pay other prices than those in `priced_losses`."""
        return bool(self.group_prices or (self.named_groups and self.follows_risks))

    @property
    def counts(self) -> tuple[Count, ...]:
        """The counts that a batch must keep to. `choose` knows no batch, and charges the usual gain for a place."""
        return self.adjustment.counts if isinstance(self.adjustment, Prices) else ()

    @property
    def group_columns(self) -> tuple[str, ...]:
        """The names of the columns whose groups have a rule or a count of their own."""
        counted = (each.in_each for each in self.counts if each.in_each is not None)
        return tuple(dict.fromkeys([*(each.column for each in self.named_groups), *counted]))

    @cached_property
    def with_room(self) -> "Policy":
        """The same policy if there is a place for every case."""
        if not isinstance(self.adjustment, Prices) or not self.counts:
            return self
        return Policy(self.losses, replace(self.adjustment, counts=()))

    @property
    def goes_beyond_evidence(self) -> bool:
        """Whether cases with the same evidence can get different actions, by their losses, groups or rivals."""
        return bool(self.losses.per_case or self.named_groups or self.counts)

    @property
    def follows_risks(self) -> bool:
        """Whether every choice is the action of least risk under `priced_losses`."""
        return self.adjustment is None or self.adjustment.follows_risks

    @property
    def actions(self) -> tuple[str, ...]:
        """The names of the actions, with the reject option last if there is one."""
        return self.losses.actions

    @property
    def reject(self) -> int | None:
        """The position of the reject option among the actions, or None if there is none."""
        return len(self.actions) - 1 if self.losses.rejects else None

    @property
    def confidence_level(self) -> float | None:
        """The posterior that some class must exceed for a case not to be rejected, under the confidence rule."""
        return self.losses.confidence_level

    def without_reject(self) -> "Policy":
        """Return the policy that chooses among the user's own actions alone."""
        if not self.losses.rejects:
            return self
        return Policy(self.losses.without_reject())

    @property
    def typical_losses(self) -> Floats:
        """The typical case's losses, for the actions that are chosen by their risk."""
        return self.losses.competing

    @cached_property
    def priced_losses(self) -> Floats:
        """The typical case's losses with the prices of any limits added. Use them only to choose."""
        if self.adjustment is None or (added := self.adjustment.added_losses) is None:
            return self.typical_losses
        return self.typical_losses + added[:, : self.typical_losses.shape[1]]

    def risks(self, posteriors: Floats, columns: Columns = _TYPICAL) -> Floats:
        """Return R(α|x) = Σ loss(C, α) P(C|x), as actions × cases, from posteriors as classes × cases.

        `columns` holds the cases' own values, for losses that depend on them. A rejection by confidence is not chosen
        by its risk, and has no row.
        """
        if not self.losses.vary_with(columns):
            return product(self.typical_losses.T, posteriors)
        return self.losses.risks(posteriors, columns)[: self.typical_losses.shape[1]]

    def priced_risks(self, risks: Floats, posteriors: Floats, columns: Columns) -> Floats:
        """Return some cases' `risks` with the prices of any limits added."""
        if self.adjustment is None or (added := self.adjustment.added_risks(posteriors, columns)) is None:
            return risks
        return np.add(added[: len(risks)], risks, out=added[: len(risks)])

    def choose_by_risks(self, risks: Floats, posteriors: Floats, columns: Columns = _TYPICAL) -> Ints:
        """Return each case's action from its `risks`, after any prices and the confidence rule.

        It is for searches that weigh the same cases many times. `choose` also knows of cases that get no action.
        """
        return self._unless_rejected(first_least(self.priced_risks(risks, posteriors, columns)), posteriors)

    def _unless_rejected(self, chosen: Ints, posteriors: Floats) -> Ints:
        if self.confidence_level is not None:
            chosen[self.lacks_confidence(posteriors)] = len(self.actions) - 1
        return chosen

    def choices_and_gaps(self, belief: Belief) -> tuple[Ints, Floats]:
        """Return the results of `choose` and `gaps` at the typical losses, for little more than the cost of one."""
        classes, cases = belief.log_posteriors.shape
        chosen, gaps = np.empty(cases, np.intp), np.empty((len(self.actions), cases))
        for block in blocks(cases, max(classes, len(gaps))):
            part = Belief(belief.log_posteriors[:, block], belief.log_evidence[block])
            expected = (classes > _MANY_CLASSES and self._expected_among_likely(part)) or self._expected(part)
            chosen[block], gaps[:, block] = self._choices(part, _TYPICAL, expected), self._gaps(part, expected)
        return chosen, gaps

    def _expected_among_likely(self, belief: Belief) -> _Expected | None:
        """Return what `_expected` would, from the likely classes alone, or None if the others may matter.

        Along a short stretch of x few classes are likely, and most actions cost the same for all of those.
        """
        if isinstance(classes := rows_above(belief.log_posteriors, _UNLIKELY), slice):
            return None
        regret, actions, rows = self._distinct_actions(classes)
        posteriors = np.exp(np.maximum(belief.log_posteriors[classes], 2 * _UNLIKELY))
        regrets = product(regret, posteriors)
        least = regrets.min(axis=0)
        if not least.min() > self._swamps_the_unlikely:
            return None
        return _Expected(classes, posteriors, regrets, least, np.zeros(len(least), bool), actions, rows)

    def _distinct_actions(self, classes: Ints) -> tuple[Floats, Ints, Ints]:
        """Return the distinct rows of regrets for some classes, the first action with each, and each action's row."""
        regret, first_with = self.regret[classes].T.copy(), dict[bytes, int]()
        keys = regret.view(f"V{regret[0].nbytes}").ravel().tolist()
        firsts = np.array([first_with.setdefault(key, action) for action, key in enumerate(keys)])
        actions = np.array(list(first_with.values()))
        return regret[actions], actions, actions.searchsorted(firsts)

    @cached_property
    def _swamps_the_unlikely(self) -> float:
        """The expected regret to whose digits all the unlikely classes together add nothing."""
        largest = 2 * float(np.abs(self.priced_losses).max())
        return max(1e17 * len(self.regret) * largest * math.exp(_UNLIKELY), self._underflow)

    def _expected(self, belief: Belief) -> _Expected:
        # Products with a posterior this small would be denormal numbers, which are a hundred times as slow.
        classes = rows_above(belief.log_posteriors, _LEAST_LOG_POSTERIOR)
        logs = np.maximum(belief.log_posteriors[classes], _LEAST_LOG_POSTERIOR)
        posteriors = np.exp(logs, out=logs) - math.exp(_LEAST_LOG_POSTERIOR)
        regrets = product(self.regret[classes].T, posteriors)
        least = regrets.min(axis=0)
        underflows = least < self._underflow
        if underflows.any():
            underflows[underflows] = np.count_nonzero(regrets[:, underflows] < self._underflow, axis=0) > 1
        return _Expected(classes, posteriors, regrets, least, underflows)

    def choose(self, belief: Belief, columns: Columns = _TYPICAL) -> Ints:
        """Return the position of each case's action, or IMPOSSIBLE or UNKNOWN_LOSS.

        `columns` holds the cases' own values: those that the losses depend on, and the score if limits cut it.
        Among equal risks, the earliest action wins.
        """
        return self._choices(belief, columns, None)

    def _choices(self, belief: Belief, columns: Columns, expected: _Expected | None) -> Ints:
        if self.losses.vary_with(columns) or self.has_prices_by_case:
            posteriors = belief.posteriors
            chosen = self.choose_by_risks(self.risks(posteriors, columns), posteriors, columns)
        else:
            expected = expected or self._expected(belief)
            chosen = self._unless_rejected(self._least_regret(belief, expected), expected.posteriors)
        if self.losses.vary_with(columns):
            chosen[~self.losses.are_known(columns)] = UNKNOWN_LOSS
        chosen[belief.log_evidence == -np.inf] = IMPOSSIBLE
        if self.adjustment is not None:
            self.adjustment.apply(chosen, belief.log_posteriors, columns)
        return chosen

    def lacks_confidence(self, posteriors: Floats) -> np.ndarray:
        """Mark the cases that the confidence rule rejects, if there is one."""
        return posteriors.max(axis=0) <= (-1.0 if self.confidence_level is None else self.confidence_level * (1 + TIE))

    def _least_regret(self, belief: Belief, expected: _Expected) -> Ints:
        """Return each case's action of least risk under the typical losses, even where the risks underflow."""
        classes, posteriors, regrets, least, underflows, actions, _ = expected
        # The second term covers rounding when gains and losses cancel to a risk of zero.
        tolerance = TIE * np.abs(product(self._least_losses[None, classes], posteriors)[0] + least) + 1e-14 * least
        chosen = (regrets <= least + tolerance).argmax(axis=0)
        underflows = underflows & (tolerance < self._underflow)
        if underflows.any():
            logs = self._log_regrets(belief.log_posteriors[:, underflows])
            chosen[underflows] = (logs <= logs.min(axis=0) + TIE).argmax(axis=0)
        return chosen if actions is None else actions[chosen]

    def tally(self, actions: Ints, masses: Floats) -> Floats:
        """Add up masses (classes × cases) into classes × actions, leaving out the impossible cases."""
        # Adding 1 moves IMPOSSIBLE to bin 0, which is dropped.
        return np.array([np.bincount(actions + 1, row, len(self.actions) + 1)[1:] for row in masses])

    def gaps(self, belief: Belief) -> Floats:
        """Return how far each action is from being chosen, as actions × cases.

        An action's gap is the log of its expected regret over the least one, so the best action has 0. Under the
        confidence rule, the distance from the level in log odds is the gap of rejecting, or else is added to the other
        gaps. Differences of gaps are smooth in x, and cross zero at the thresholds.
        """
        return self._gaps(belief, self._expected(belief))

    def leads(self, belief: Belief, actions: Ints, rivals: Ints) -> Floats:
        """Return how far an action leads a rival in each case, as a difference of their `gaps`."""
        if len(self.regret) > _MANY_CLASSES and self.confidence_level is None:  # the other actions need not be weighed
            posteriors = np.exp(np.maximum(belief.log_posteriors, 2 * _UNLIKELY))
            own, other = (
                np.einsum("kc,kc->c", self.regret.take(each, axis=1), posteriors) for each in (actions, rivals)
            )
            if np.minimum(own, other).min() > self._swamps_the_unlikely:
                return np.log(other / own)
        gaps, cases = self.gaps(belief), np.arange(len(actions))
        return gaps[rivals, cases] - gaps[actions, cases]

    def _gaps(self, belief: Belief, expected: _Expected) -> Floats:
        logs, underflows = np.maximum(expected.regrets, 1e-300), expected.underflows
        np.log(logs, out=logs)
        if underflows.any():
            logs[:, underflows] = np.maximum(self._log_regrets(belief.log_posteriors[:, underflows]), -NEARLY_INFINITE)
        logs -= logs.min(axis=0)
        gaps = np.minimum(logs, _LARGEST_GAP, out=logs)
        if expected.rows is not None:
            gaps = gaps.take(expected.rows, axis=0)
        if self.confidence_level is None:
            return gaps
        surplus = np.clip(_top_log_odds(belief) - special.logit(self.confidence_level), -_LARGEST_GAP, _LARGEST_GAP)
        return np.vstack([gaps, surplus]) - np.minimum(surplus, 0.0)

    @cached_property
    def _least_losses(self) -> Floats:
        return self.priced_losses.min(axis=1)

    @cached_property
    def regret(self) -> Floats:
        """Each loss minus the least for its class, as classes × actions. Unlike losses, these never cancel in sums."""
        return self.priced_losses - self._least_losses[:, None]

    @cached_property
    def _underflow(self) -> float:
        """The size below which an expected regret may have lost digits, and is computed again in log space."""
        return _UNDERFLOW * max(float(self.regret.max()), 1.0)

    def _log_regrets(self, log_posteriors: Floats) -> Floats:
        """Return the log of each action's expected regret, as actions × cases."""
        return np.array([log_sum(log(column)[:, None] + log_posteriors) for column in self.regret.T])


def first_least(risks: Floats) -> Ints:
    """Return the position of the first action (rows) whose risk ties with the least, for each case (columns)."""
    least = risks.min(axis=0)
    bound = least + TIE * np.abs(least)
    chosen, is_later = np.zeros(len(least), np.intp), np.ones(len(least), bool)
    for row in risks[:-1]:  # far faster than argmax down a short axis
        is_later &= row > bound
        chosen += is_later
    return chosen


def _top_log_odds(belief: Belief) -> Floats:
    """Return the log odds of each case's likeliest class against the rest, even if its posterior rounds to 1."""
    others = np.maximum(belief.log_posteriors, -NEARLY_INFINITE)
    top = others.argmax(axis=0), np.arange(others.shape[1])
    best = others[top]
    others[top] = -NEARLY_INFINITE
    return best - log_sum(others)
