"""Gives the places of an action that has a count to the cases that gain most by them.

A count belongs to a batch and not to a case, so this is a step after the risks. With one count, the greatest gains in
each group give the least total risk. Several counts compete for the same cases, so each first gets a price in each of
its groups, at which about as many cases want it as it has places. Exported code takes the very same steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.model.saved_rule import Count
from bayesdec_gui.rules.policy import TIE, Policy, first_least
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.arrays import Bools, Floats, Ints
from bayesdec_gui.util.group_codes import group_key

GAIN_STEPS = 1e9
"""Gains are compared as whole steps of their logarithm, so many to a unit, so that rounding cannot part equal ones."""
FIRST_IN_LINE = 1e100
"""The gain of a case for which the user has named the action, whatever its risks are."""
PRICE_ROUNDS = 3
"""How often the prices of several counts are set in turn."""
_ROUNDING = 1e-6  # of a place


class Claims(NamedTuple):
    """Holds what some cases would gain by a place, and what they get without one."""

    gains: Floats
    """How much less risk each counted action has than the best that has no count, or 0. It is counts × cases."""
    otherwise: Ints
    """The action of each case if it wins no place, or the code for none."""

    @classmethod
    def of(cls, counts: Sequence[Count], risks: Floats, chosen: np.ndarray) -> Self:
        """Find the claims from the cases' priced `risks`, and the actions that they get if there is room."""
        counted, others = [each.action for each in counts], risks.copy()
        others[counted] = np.inf
        with np.errstate(invalid="ignore"):
            least = others.min(axis=0)
            gains = least - risks[counted]
            # A case that gets no action, or that the confidence rule rejects, is not decided by its risks.
            gains[~(gains > TIE * np.abs(least)) | (chosen < 0) | (chosen >= len(risks))] = 0.0
            is_counted = np.equal.outer(counted, chosen).any(axis=0)
            return cls(gains, np.where(is_counted, first_least(others), chosen))

    @classmethod
    def under(cls, policy: Policy, posteriors: Floats, columns: Columns, chosen: np.ndarray) -> Self:
        """Find the claims from the cases' posteriors, as classes × cases."""
        return cls.of(policy.counts, risks_with_room(policy, posteriors, columns), chosen)

    def dictated(self, counts: Sequence[Count], cases: Bools, chosen: np.ndarray) -> "Claims":
        """Return the claims with these cases first in line for their `chosen` action, and in line for no other."""
        is_own = np.array([chosen == each.action for each in counts])
        return self._replace(gains=np.where(cases, FIRST_IN_LINE * is_own, self.gains))

    @classmethod
    def joined(cls, parts: Sequence["Claims"]) -> Self:
        """Return the claims of several batches, one after another."""
        return cls(np.hstack([each.gains for each in parts]), np.concatenate([each.otherwise for each in parts]))


class Places(NamedTuple):
    """Holds the outcome of the queues. A row that stands for several cases may find room for only some."""

    actions: Ints
    """The action of each row that has room for any of its cases, and otherwise that which it gets without a place."""
    shares: Floats
    """The share of each row's cases that get that action."""
    otherwise: Ints

    @property
    def of_whole_rows(self) -> Ints:
        """One action for each row, which keeps its place if there is room for half of its cases."""
        return np.where(self.shares >= 0.5, self.actions, self.otherwise)


@dataclass(frozen=True, eq=False)
class Queues:
    """Holds all that ranks some cases apart from their gains."""

    counts: tuple[Count, ...]
    groups: tuple[Ints, ...]
    """For each count, the group of each case, numbered from 0."""
    ties: Sequence[Floats]
    """Among equal gains, the greater value of each of these goes first, in turn, and then the earlier case."""
    sizes: Floats
    """How many places each row takes."""

    @classmethod
    def of(cls, counts: Sequence[Count], columns: Columns, ties: Sequence[Floats], sizes: Floats) -> Self:
        """Find the cases' groups in their columns. Those that are in no group share one count among them."""
        codes = (np.zeros(len(sizes)) if each.in_each is None else columns[group_key(each.in_each)] for each in counts)
        return cls(tuple(counts), tuple(np.unique(each, return_inverse=True)[1] for each in codes), ties, sizes)

    def places(self, claims: Claims) -> Places:
        """Fill each count in turn. A case holds out for a later one that is worth more to it after its price."""
        gains, size = claims.gains, len(self.sizes)
        prices = self._prices(gains) if len(gains) > 1 else np.zeros((1, 1))
        actions, shares, is_waiting = claims.otherwise.copy(), np.ones(size), np.ones(size, bool)
        for j, count in enumerate(self.counts):
            later = (gains[j + 1 :] - prices[j + 1 :]).max(axis=0, initial=0.0)
            rows, ahead = self._in_line(j, (gains[j] - later) * is_waiting)
            rows, room = rows[ahead < count.most - _ROUNDING], count.most - ahead[ahead < count.most - _ROUNDING]
            actions[rows], is_waiting[rows] = count.action, False
            last = room < self.sizes[rows] - _ROUNDING
            shares[rows[last]] = room[last] / self.sizes[rows[last]]
        return Places(actions, shares, claims.otherwise)

    def _in_line(self, j: int, gains: Floats) -> tuple[Ints, Floats]:
        """Return the rows that gain, by group and then in order of merit, with how many cases are ahead of each."""
        rows = np.flatnonzero(gains > 0)
        steps = np.floor(np.log(gains[rows]) * GAIN_STEPS + 0.5)
        # One sort by all the keys is several times as slow, and a search for prices fills the queues at every trial.
        order = np.argsort(-steps)
        rows, steps = rows[order], steps[order]
        if len(equal := np.flatnonzero(steps[1:] == steps[:-1])):
            is_tied = np.zeros(len(rows), bool)
            is_tied[equal] = is_tied[equal + 1] = True
            tied = rows[is_tied]
            rows[is_tied] = tied[np.lexsort([tied, *(-each[tied] for each in reversed(self.ties)), -steps[is_tied]])]
        lengths = np.bincount(groups := self.groups[j][rows])
        rows = rows[np.argsort(groups.astype(np.min_scalar_type(len(lengths))), kind="stable")]
        ahead = np.cumsum(sizes := self.sizes[rows]) - sizes
        return rows, ahead - ahead[np.repeat(np.cumsum(lengths) - lengths, lengths)]

    def _price(self, j: int, gains: Floats, most: float) -> Floats:
        """Return for each case the gain midway between its group's last winner and first loser, or 0 if none loses."""
        rows, ahead = self._in_line(j, gains)
        losers, groups = np.flatnonzero(ahead >= most - _ROUNDING), self.groups[j]
        full, first = np.unique(groups[rows[losers]], return_index=True)
        prices = np.zeros(groups.max(initial=0) + 1)
        prices[full] = (gains[rows[losers[first]]] + gains[rows[losers[first] - (most > _ROUNDING)]]) / 2
        return prices[groups]

    def _prices(self, gains: Floats) -> Floats:
        """Return each count's price for each case, starting from that at which the best gains fill all the places."""
        total = sum(each.most for each in self.counts)
        prices = np.array([self._price(j, gains.max(axis=0), total) for j in range(len(gains))])
        for _ in range(PRICE_ROUNDS):
            for j, count in enumerate(self.counts):
                rival = np.delete(gains - prices, j, axis=0).max(axis=0, initial=0.0)
                prices[j] = self._price(j, gains[j] - rival, count.most)
        return prices

    def use(self, places: Places) -> list[Floats]:
        """Return, for each count, how many cases got its action in each group."""
        taken = self.sizes * places.shares
        pairs = zip(self.counts, self.groups, strict=True)
        return [np.bincount(groups, taken * (places.actions == each.action)).astype(float) for each, groups in pairs]

    def as_measured(self, claims: Claims) -> tuple[Count, ...]:
        """Return the counts with how these cases filled them, and the one gain that would let as many cases in."""
        use = self.use(self.places(claims))
        totals = tuple(each.changed(most=float(used.sum())) for each, used in zip(self.counts, use, strict=True))
        together = replace(self, counts=totals, groups=(np.zeros(len(self.sizes), np.intp),) * len(use))
        return tuple(
            each.changed(
                usual_gain=float(price), groups=len(used), full=times_full(used, each.most), fullest=most_used(used)
            )
            for each, used, price in zip(self.counts, use, together._prices(claims.gains)[:, 0], strict=True)
        )


def most_used(use: Floats) -> float:
    """Return the most places that one group took."""
    return round(float(use.max(initial=0.0)), 6)


def times_full(use: Floats, most: float) -> int:
    """Count the groups in which no whole place is left."""
    return int(np.count_nonzero(use > most - 1 + _ROUNDING))


def risks_with_room(policy: Policy, posteriors: Floats, columns: Columns) -> Floats:
    """Return each action's risk at the prices of the limits on rates, as actions × cases."""
    with np.errstate(all="ignore"):
        return policy.with_room.priced_risks(policy.risks(posteriors, columns), posteriors, columns)


def tie_names(rule: Rule) -> list[str]:
    """Return the inputs whose values order the cases with equal gains: the first, and any that the losses read."""
    return list(dict.fromkeys([*(each.name for each in rule.inputs[:1]), *rule.policy.losses.column_names]))


def queue_keys(rule: Rule) -> list[str]:
    """Return the keys of the columns that `queues_of` reads."""
    return [*tie_names(rule), *(group_key(each.in_each) for each in rule.policy.counts if each.in_each is not None)]


def queues_of(rule: Rule, columns: Columns, cases: int, weights: Floats | None = None) -> Queues:
    """Return the queues of some new cases."""
    ties = [columns[name] for name in tie_names(rule) if name in columns]
    return Queues.of(rule.policy.counts, columns, ties, np.ones(cases) if weights is None else weights)


def gains_of(policy: Policy, actions: Sequence[int], posteriors: Floats, columns: Columns) -> dict[str, Floats]:
    """Return how much less risk each of some actions has than the best other, by its name.

    The prices of other limits count, but not that of its own share, which is what the gain has to exceed.
    """
    if not actions:
        return {}
    risks = risks_with_room(policy, posteriors, columns)
    gains = {a: np.delete(risks, a, axis=0).min(axis=0) - risks[a] for a in actions}
    if (prices := policy.with_room.adjustment) is not None and prices.follows_risks:
        # The price of a share is the part that a case of every class pays.
        certain = (np.broadcast_to(each[:, None], posteriors.shape) for each in np.eye(len(posteriors)))
        shared = np.min([added for each in certain if (added := prices.added_risks(each, columns)) is not None], axis=0)
        gains = {a: each + shared[a].clip(0) for a, each in gains.items()}
    return {policy.actions[a]: each for a, each in gains.items()}
