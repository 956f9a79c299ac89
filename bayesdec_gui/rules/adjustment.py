"""The ways in which limits, or the user's own cuts, make a rule depart from the action of least risk.

Each kind applies itself to cases, writes itself as an expression for exported code, and saves itself.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple

import numpy as np

from bayesdec_gui.model.expressions import all_of, build, dot, operation, total
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.model.program import Departure, Program
from bayesdec_gui.model.saved_rule import Count, SavedActions, SavedAdjustment, SavedCuts, SavedGroupPrices, SavedPrices
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.util.arrays import Bools, Floats, Ints
from bayesdec_gui.util.checks import Matrix
from bayesdec_gui.util.group_codes import group_code, group_key

SAME_POSTERIOR = 1e-9
"""Cases whose log posteriors agree this closely are tied, and get the same action."""


class Adjustment(ABC):
    """Serves as the base of the departures from least risk. It may add to the risks, or overrule their choice."""

    follows_risks: ClassVar[bool] = False
    """Whether every choice is still the action of least risk, once `added_risks` are added."""

    @property
    def added_losses(self) -> Floats | None:
        """What it adds to every case's losses for choosing, as classes × actions, or None for nothing."""
        return None

    @property
    def groups(self) -> tuple["GroupPrices", ...]:
        """What it adds on top of that in some groups of cases."""
        return ()

    @property
    def named_groups(self) -> tuple["NamedGroup", ...]:
        """The groups that it treats in a way of their own, for limits that hold in each."""
        return ()

    def in_groups(self, names: Mapping[str, str]) -> "Adjustment":
        """Return it for the cases that are in these groups, given by their columns, and in no other that it knows."""
        return self

    def added_risks(self, posteriors: Floats, columns: Columns) -> Floats | None:
        """Return what it adds to each risk, as actions × cases, or None. A group with no column has no cases."""
        if self.added_losses is None:
            return None
        # Not a matrix product: threaded BLAS is far slower on so few rows when the machine is busy.
        added = np.einsum("ka,kn->an", self.added_losses, posteriors)
        for group, table in self.groups:
            if group.name in columns:
                added += np.einsum("ka,kn->an", table, posteriors * group.holds(columns))
        return added

    @abstractmethod
    def apply(self, chosen: np.ndarray, log_posteriors: Floats, columns: Columns) -> None:
        """Overwrite the action of each case that it overrules. A case that has no action keeps none."""

    @abstractmethod
    def expression(self, program: Program, weights: Sequence[Tree]) -> Departure:
        """Return the same work as trees, given each class's posterior up to a shared factor."""

    @abstractmethod
    def saved(self, model: ProbabilityModel) -> SavedAdjustment:
        """Return it as a file holds it."""

    @abstractmethod
    def carried_to(self, model: ProbabilityModel, losses: Losses) -> "Adjustment | None":
        """Return it for a rule that has been edited since it was solved, or None if it means nothing there."""


class NamedGroup(NamedTuple):
    """Picks out the cases that have one value in a column that a limit holds in each group of."""

    column: str
    name: str

    @property
    def key(self) -> str:
        return group_key(self.column)

    @property
    def code(self) -> float:
        return group_code(self.name)

    def holds(self, columns: Columns) -> Bools:
        """Mark the cases that are in the group."""
        return np.equal(columns[self.key], self.code)

    def is_among(self, names: Mapping[str, str]) -> bool:
        """Return whether it is one of these groups, which are given by their columns."""
        return self.column in names and group_code(names[self.column]) == self.code


class Group(NamedTuple):
    """Picks out the cases that have one column from `low` to just below `high`. An outcome counts by its position."""

    name: str
    low: float = -math.inf
    high: float = math.inf

    def holds(self, columns: Columns) -> Bools:
        """Mark the cases that are in the group. One whose value is missing is not."""
        x = columns[self.name]
        return (x >= self.low) & ((x < self.high) | (self.high == math.inf))

    def expression(self, program: Program) -> Tree:
        """Return the condition that a case is in the group."""
        x = program.inputs[self.name]
        ends = [operation(">=", x, self.low), operation("<", x, self.high)]
        bounded = (each for each, end in zip(ends, (self.low, self.high), strict=True) if math.isfinite(end))
        return all_of([build("not missing(x)", x=x), *bounded])


class GroupPrices(NamedTuple):
    """Holds what is added to the losses of one group's cases, as classes × actions."""

    group: Group
    table: Floats


@dataclass(frozen=True, eq=False)
class Prices(Adjustment):
    """Adds the limits' Lagrange multipliers to the losses, only for choosing. No reported risk includes them."""

    by_limit: Floats
    """Each limit's Lagrange multiplier."""
    table: Floats
    """What they add together to each loss, as classes × actions."""
    by_group: tuple[GroupPrices, ...] = ()
    """Prices that part the cases which one step of a calibration leaves tied."""
    counts: tuple[Count, ...] = field(default=(), kw_only=True)
    """The counts that a batch must keep to. For a case by itself, each one's usual gain stands in as a price."""

    follows_risks: ClassVar[bool] = True

    @property
    def added_losses(self) -> Floats:
        return self.table + self.usual_gains if self.counts else self.table

    @property
    def usual_gains(self) -> Floats:
        """The gain that usually wins a place for each action, which is 0 if it has no count."""
        gains = np.zeros(self.table.shape[1])
        gains[[each.action for each in self.counts]] = [each.usual_gain for each in self.counts]
        return gains

    @property
    def groups(self) -> tuple[GroupPrices, ...]:
        return self.by_group

    def apply(self, chosen: np.ndarray, log_posteriors: Floats, columns: Columns) -> None:
        """Overrule nothing, since prices work through the risks."""

    def expression(self, program: Program, weights: Sequence[Tree]) -> Departure:
        terms = [[dot(column, weights)] for column in self.table.T.tolist()]
        for group, table in self.by_group:
            for own, column in zip(terms, table.T.tolist(), strict=True):
                if any(column):
                    own.append(operation("if", group.expression(program), dot(column, weights), 0.0))
        return Departure(added_risks=list(map(total, terms)))

    def saved(self, model: ProbabilityModel) -> SavedPrices:
        groups = (
            SavedGroupPrices(
                model.variables.index(model.variable(name)),
                _as_matrix(table),
                *(float(end) if math.isfinite(end) else None for end in ends),
            )
            for (name, *ends), table in self.by_group
        )
        return SavedPrices(tuple(self.by_limit.tolist()), _as_matrix(self.table), tuple(groups), self.counts)

    def carried_to(self, model: ProbabilityModel, losses: Losses) -> "Prices | None":
        if self.table.shape != losses.matrix.shape:
            return None
        if self.counts:  # the edit may have changed their groups
            return replace(self, table=self.added_losses, counts=()).carried_to(model, losses)
        return replace(self, by_group=()) if model.only_scores is None and self.by_group else self


class Number(NamedTuple):
    """Reads one measured number as a classifier's scores are read, so that cuts can lie on either."""

    name: str

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the columns that it takes."""
        return (self.name,)

    def score(self, columns: Columns) -> Floats:
        """Return the number for each case."""
        return columns[self.name]

    def score_expression(self, program: Program) -> Tree:
        """Return the number as a tree."""
        return program.inputs[self.name]

    def is_incomplete(self, program: Program) -> Tree:
        """Return the condition that the number is missing."""
        return build("missing(x)", x=program.inputs[self.name])


def only_number(model: ProbabilityModel) -> Scores | Number:
    """Return what cuts lie on, in a model that has one axis."""
    return model.only_scores or Number(model.axes[0].name)


@dataclass(frozen=True, eq=False)
class Cuts(Adjustment):
    """Gives the action by where a number lies among some cuts, whatever the posteriors are."""

    feature: Scores | Number
    cuts: Floats
    """The cuts in rising order. A value that equals one gets the action above it."""
    actions: Ints
    """The action in each interval, from left to right."""
    if_missing: int | None = None
    """The action for a case that lacks the number, or None for that of least risk."""
    binding: tuple[int, ...] = field(default=(), kw_only=True)
    """The positions of the limits that the cuts are there to meet, or nothing if any may be."""
    are_fixed: bool = field(default=False, kw_only=True)
    """Whether the user specified them, so that no data chose them and no limit moves them."""

    def at(self, values: Floats) -> Ints:
        """Return the action at each value of the number."""
        return self.actions[np.searchsorted(self.cuts, values, "right")]

    def apply(self, chosen: np.ndarray, log_posteriors: Floats, columns: Columns) -> None:
        if all(name in columns for name in self.feature.names):
            score = self.feature.score(columns)
            np.copyto(chosen, self.at(score), where=~np.isnan(score) & (chosen >= 0), casting="same_kind")
            if self.if_missing is not None:
                chosen[np.isnan(score) & (chosen >= 0)] = self.if_missing

    def expression(self, program: Program, weights: Sequence[Tree]) -> Departure:
        score, has_score = self.feature.score_expression(program), operation("not", self.feature.is_incomplete(program))
        conditions = [all_of([has_score, operation("<", score, cut)]) for cut in self.cuts.tolist()]
        branches = list(zip([*conditions, has_score], self.actions.tolist(), strict=True))
        if self.if_missing is not None:
            branches.append((self.feature.is_incomplete(program), self.if_missing))
        return Departure(branches=branches, ignores_posteriors=True)

    def saved(self, model: ProbabilityModel) -> SavedCuts:
        return SavedCuts(tuple(self.cuts.tolist()), tuple(self.actions.tolist()), self.if_missing, self.binding)

    def carried_to(self, model: ProbabilityModel, losses: Losses) -> "Cuts | None":
        has_actions = max(self.actions.max(), self.if_missing or 0) < len(losses.actions)
        return self if self.feature == model.only_scores and has_actions and not self.are_fixed else None


@dataclass(frozen=True, eq=False)
class ListedActions(Adjustment):
    """Gives the action for each of a few posteriors, such as those of a table's outcomes."""

    log_posteriors: Floats
    """The posteriors that are listed, as classes × entries."""
    actions: Ints
    binding: tuple[int, ...] = ()
    """The positions of the limits that the list is there to meet, or nothing if any may be."""

    def apply(self, chosen: np.ndarray, log_posteriors: Floats, columns: Columns) -> None:
        for listed, action in zip(self.log_posteriors.T, self.actions, strict=True):
            chosen[are_tied(log_posteriors, listed) & (chosen >= 0)] = action

    def expression(self, program: Program, weights: Sequence[Tree]) -> Departure:
        evidence, template = program.let("total", total(weights)), "abs(weight / total - p) <= tolerance * p"
        conditions = [
            all_of(
                build(template, weight=weight, total=evidence, p=p, tolerance=SAME_POSTERIOR)
                for weight, p in zip(weights, posteriors, strict=True)
            )
            for posteriors in np.exp(self.log_posteriors).T.tolist()
        ]
        return Departure(branches=list(zip(conditions, self.actions.tolist(), strict=True))[::-1])  # the last one wins

    def saved(self, model: ProbabilityModel) -> SavedActions:
        rows = (tuple(None if x == -np.inf else x for x in row) for row in self.log_posteriors.T.tolist())
        return SavedActions(tuple(rows), tuple(self.actions.tolist()), self.binding)

    def carried_to(self, model: ProbabilityModel, losses: Losses) -> None:
        """Return None, since any edit changes the posteriors that are listed, or what is best for them."""


def _as_matrix(table: Floats) -> Matrix:
    return tuple(map(tuple, table.tolist()))


def are_tied(log_posteriors: Floats, other: Floats) -> np.ndarray:
    """Mark the cases (columns) whose log posteriors are those of one other case."""
    return np.logical_and.reduce(np.isclose(log_posteriors, other[:, None], rtol=0.0, atol=SAME_POSTERIOR))
