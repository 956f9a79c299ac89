"""The adjustments that differ from group to group, for limits that hold in each region, team or the like.

Each is an ordinary adjustment, which serves any group that was never seen, with one more for each group that was.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.expressions import all_of, dot, operation, total
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.model.program import Departure, Program
from bayesdec_gui.model.saved_rule import SavedCuts, SavedGroup, SavedPrices
from bayesdec_gui.rules.adjustment import Cuts, NamedGroup, Prices
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.util.arrays import Floats, Ints


class OwnPrices(NamedTuple):
    """Holds what one group's cases pay on top of the prices for all cases. That may be less than nothing."""

    group: NamedGroup
    prices: Prices


class OwnCuts(NamedTuple):
    """Holds the cuts that one group has in place of those for all cases."""

    group: NamedGroup
    cuts: Cuts


def _members(groups: Sequence[NamedGroup], columns: Columns) -> Iterator[tuple[int, Ints]]:
    """Yield the position of each group that some of these cases are in, with those cases."""
    for j, group in enumerate(groups):
        if group.key in columns and len(rows := np.flatnonzero(group.holds(columns))):
            yield j, rows


def _is_in(group: NamedGroup, groups: Sequence[NamedGroup], program: Program) -> Tree:
    """Return the condition that a case is in a group. Code reads a group as its position among those of its column."""
    position = [each for each in groups if each.column == group.column].index(group)
    x = program.inputs[group.key]
    return all_of([operation("not", operation("missing", x)), operation("=", x, float(position))])


@dataclass(frozen=True, eq=False)
class PricesInGroups(Prices):
    """Adds prices of its own to each group's losses. A case in groups of several columns pays those of each."""

    own: tuple[OwnPrices, ...] = ()

    @property
    def named_groups(self) -> tuple[NamedGroup, ...]:
        return tuple(each.group for each in self.own)

    def in_groups(self, names: Mapping[str, str]) -> Prices:
        added = [prices for group, prices in self.own if group.is_among(names)]
        return Prices(
            sum((each.by_limit for each in added), self.by_limit),
            sum((each.table for each in added), self.table),
            counts=self.counts,
        )

    def added_risks(self, posteriors: Floats, columns: Columns) -> Floats:
        added = np.einsum("ka,kn->an", self.table, posteriors)
        for j, rows in _members(self.named_groups, columns):
            table = self.table + self.own[j].prices.table
            # As a difference of sums, so that a high price for all cases cancels exactly where a group pays none.
            before = np.einsum("ka,kn->an", self.table, posteriors[:, rows])
            added[:, rows] = (added[:, rows] - before) + np.einsum("ka,kn->an", table, posteriors[:, rows])
        return added + self.usual_gains[:, None] if self.counts else added

    def expression(self, program: Program, weights: Sequence[Tree]) -> Departure:
        added_risks = []
        for column in range(self.table.shape[1]):
            prices: list[Tree] = []
            for k, shared in enumerate(self.table[:, column].tolist()):
                own = [
                    operation("if", _is_in(group, self.named_groups, program), float(each.table[k, column]), 0.0)
                    for group, each in self.own
                    if each.table[k, column]
                ]
                prices.append(program.let("price", total([shared, *own])) if own else shared)
            added_risks.append(dot(prices, weights))
        return Departure(added_risks=added_risks)

    def saved(self, model: ProbabilityModel) -> SavedPrices:
        own = (SavedGroup(*group, prices.saved(model)) for group, prices in self.own)
        return super().saved(model).changed(in_groups=tuple(own))


@dataclass(frozen=True, eq=False)
class CutsInGroups(Cuts):
    """Gives each group of one column its own cuts."""

    own: tuple[OwnCuts, ...] = ()

    @property
    def named_groups(self) -> tuple[NamedGroup, ...]:
        return tuple(each.group for each in self.own)

    def in_groups(self, names: Mapping[str, str]) -> Cuts:
        own = (cuts for group, cuts in self.own if group.is_among(names))
        return next(own, Cuts(self.feature, self.cuts, self.actions, self.if_missing))

    def apply(self, chosen: np.ndarray, log_posteriors: Floats, columns: Columns) -> None:
        before = chosen.copy()
        super().apply(chosen, log_posteriors, columns)
        scores = [name for name in self.feature.names if name in columns]
        for j, rows in _members(self.named_groups, columns):
            own = before[rows]
            self.own[j].cuts.apply(own, log_posteriors[:, rows], {name: columns[name][rows] for name in scores})
            chosen[rows] = own

    def expression(self, program: Program, weights: Sequence[Tree]) -> Departure:
        branches = [
            (all_of([_is_in(group, self.named_groups, program), condition]), action)
            for group, cuts in self.own
            for condition, action in cuts.expression(program, weights).branches
        ]
        others = super().expression(program, weights)
        return others._replace(branches=[*branches, *others.branches])

    def saved(self, model: ProbabilityModel) -> SavedCuts:
        own = (SavedGroup(*group, cuts.saved(model)) for group, cuts in self.own)
        return super().saved(model).changed(in_groups=tuple(own))

    def carried_to(self, model: ProbabilityModel, losses: Losses) -> Cuts | None:
        kept = tuple(each for each in self.own if each.cuts.carried_to(model, losses))
        return super().carried_to(model, losses) and (self if len(kept) == len(self.own) else replace(self, own=kept))
