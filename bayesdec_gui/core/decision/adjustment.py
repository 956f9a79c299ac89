"""The ways in which limits make a rule depart from the action of least risk."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.model.likelihoods.features import Columns
from bayesdec_gui.core.model.likelihoods.scores import Scores
from bayesdec_gui.core.model.probability_model import ProbabilityModel
from bayesdec_gui.core.model.saved_rule import SavedActions, SavedAdjustment, SavedCuts, SavedGroupPrices, SavedPrices
from bayesdec_gui.core.util.arrays import Bools, Floats, Ints
from bayesdec_gui.core.util.checks import Matrix

SAME_POSTERIOR = 1e-9
"""Cases whose log posteriors agree this closely are tied, and get the same action."""


@dataclass(frozen=True, eq=False)
class TieBreak:
    """Lowers a price slightly on one side of a score, which parts the cases that one isotonic step leaves tied."""

    name: str
    """The name of the score."""
    cut: float
    is_above: bool
    """Whether it is the scores at or above the cut, and not those below it, that get the lower price."""
    table: Floats
    """What that adds to each loss, as classes × actions."""

    def applies_to(self, scores: Floats) -> Bools:
        """Mark the scores that get the lower price."""
        return scores >= self.cut if self.is_above else scores < self.cut


@dataclass(frozen=True, eq=False)
class Prices:
    """Adds the limits' Lagrange multipliers to the losses, only for choosing. No reported risk includes them."""

    by_limit: Floats
    """Each limit's Lagrange multiplier."""
    table: Floats
    """What they add together to each loss, as classes × actions."""
    tie_breaks: tuple[TieBreak, ...] = ()

    def saved(self, model: ProbabilityModel) -> SavedPrices:
        """Return the prices as a file holds them."""
        groups = (
            SavedGroupPrices(
                model.variables.index(model.variable(each.name)),
                _as_matrix(each.table),
                *((each.cut, None) if each.is_above else (None, each.cut)),
            )
            for each in self.tie_breaks
        )
        return SavedPrices(tuple(self.by_limit.tolist()), _as_matrix(self.table), tuple(groups))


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


@dataclass(frozen=True, eq=False)
class ScoreCuts:
    """Gives the action by where a score lies among some cuts, whatever its posteriors are."""

    feature: Scores | Number
    cuts: Floats
    """The cuts in rising order. A score that equals one gets the action above it."""
    actions: Ints
    """The action in each interval, from left to right."""

    def saved(self, _: ProbabilityModel) -> SavedCuts:
        """Return the cuts as a file holds them."""
        return SavedCuts(tuple(self.cuts.tolist()), tuple(self.actions.tolist()))

    def at(self, scores: Floats) -> Ints:
        """Return the action at each score."""
        return self.actions[np.searchsorted(self.cuts, scores, "right")]

    def apply(self, chosen: np.ndarray, columns: Columns) -> None:
        """Overwrite the action of each case that has a score and an action."""
        if all(name in columns for name in self.feature.names):
            score = self.feature.score(columns)
            np.copyto(chosen, self.at(score), where=~np.isnan(score) & (chosen >= 0), casting="same_kind")


@dataclass(frozen=True, eq=False)
class ListedActions:
    """Gives the action for each of a few posteriors, such as those of a table's outcomes."""

    log_posteriors: Floats
    """The posteriors that are listed, as classes × entries."""
    actions: Ints

    def saved(self, _: ProbabilityModel) -> SavedActions:
        """Return the list as a file holds it."""
        rows = (tuple(None if x == -np.inf else x for x in row) for row in self.log_posteriors.T.tolist())
        return SavedActions(tuple(rows), tuple(self.actions.tolist()))

    def apply(self, chosen: Ints, log_posteriors: Floats) -> None:
        """Overwrite the action of each case whose posteriors are listed."""
        for listed, action in zip(self.log_posteriors.T, self.actions, strict=True):
            chosen[are_tied(log_posteriors, listed)] = action


Adjustment = Prices | ScoreCuts | ListedActions


def _as_matrix(table: Floats) -> Matrix:
    return tuple(map(tuple, table.tolist()))


def restored_adjustment(saved: SavedAdjustment | None, model: ProbabilityModel) -> Adjustment | None:
    """Return the adjustment that a file holds, for the model that it was solved with."""
    match saved:
        case SavedPrices(by_limit, table, groups):
            tie_breaks = (
                TieBreak(
                    model.variables[each.variable].name,
                    (each.low if each.high is None else each.high) or 0.0,
                    each.high is None,
                    np.array(each.table),
                )
                for each in groups
            )
            return Prices(np.array(by_limit), np.array(table), tuple(tie_breaks))
        case SavedCuts(at, actions):
            assert model.only_scores is not None
            return ScoreCuts(model.only_scores, np.array(at), np.array(actions, np.intp))
        case SavedActions(rows, actions):
            logs = np.array([[-np.inf if x is None else x for x in row] for row in rows])
            return ListedActions(logs.reshape(-1, len(model.classes)).T, np.array(actions, np.intp))
    return None


def are_tied(log_posteriors: Floats, other: Floats) -> np.ndarray:
    """Mark the cases (columns) whose log posteriors are those of one other case."""
    return np.logical_and.reduce(np.isclose(log_posteriors, other[:, None], rtol=0.0, atol=SAME_POSTERIOR))
