"""What each action costs for each true class, with the reject option as one more action."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayesdec_gui.model import formulas
from bayesdec_gui.model.action_class_map import ActionClassMap, action_class_map
from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.model.rule_options import ConfidenceRule, Limit
from bayesdec_gui.model.scenario import (
    Scenario,
    all_actions,
    payoffs,
    per_case_names,
    stated_payoffs,
    values_in_row,
)
from bayesdec_gui.util.arrays import Bools, Floats, Ints, product
from bayesdec_gui.util.checks import LARGEST, Matrix, Row, ScenarioError
from bayesdec_gui.util.remembering import remembered


class PerCaseLoss(NamedTuple):
    """Holds one loss that differs from case to case, as a formula in which only per-case names are left."""

    true_class: int
    action: int
    formula: formulas.Tree


@dataclass(frozen=True, eq=False)
class Losses:
    """Holds the losses that are really incurred. The price of a limit is never part of them."""

    matrix: Floats
    """The loss of each action (columns) for each true class (rows), for the typical case. A utility is negated."""
    actions: tuple[str, ...]
    class_map: ActionClassMap
    """Says which actions are guesses at the class, such as "say cancer"."""
    rejects: bool = False
    """Whether the last action is the reject option."""
    confidence_level: float | None = None
    """If set, a case is rejected when no posterior exceeds this, whatever rejecting costs."""
    per_case: tuple[PerCaseLoss, ...] = ()
    """The cells of the table in which each case has a loss of its own."""
    mean_over_rows: Floats | None = None
    """With per-case losses and data, the mean of each cell over the rows of its class."""
    own_actions: tuple[int, ...] = ()
    """Each class's own action, if it was settled on other rows than those of `mean_over_rows`."""
    typical_values: tuple[tuple[str, float], ...] = ()
    """Each per-case name, with its value in the typical case."""

    @staticmethod
    def of(scenario: Scenario) -> "Losses":
        """Return a scenario's losses. Equal tables give the same object, so results can be cached by it."""
        reject, costs = scenario.reject, None
        if reject is not None:
            stated = enumerate(reject.costs or (0.0,) * len(scenario.classes))
            costs = tuple(formulas.value_of(each, values_in_row(scenario, k)) for k, each in stated)
        return _losses(
            payoffs(scenario),
            scenario.utility is not None,
            all_actions(scenario),
            costs,
            reject.level if isinstance(reject, ConfidenceRule) else None,
            action_class_map(scenario),
            tuple(_per_case_losses(scenario)) if per_case_names(scenario) else (),
            tuple(scenario.per_case.items()),
        )

    @staticmethod
    def of_matrix(matrix: Floats) -> "Losses":
        """Return the losses of a bare matrix, whose actions are named by their positions."""
        actions = tuple(map(str, range(matrix.shape[1])))
        return Losses(matrix, actions, ActionClassMap("", "", (None,) * len(actions)))

    @property
    def competing(self) -> Floats:
        """The columns of the actions that are chosen by their risk: all but a rejection by confidence."""
        return self.matrix if self.confidence_level is None else self.matrix[:, :-1]

    @property
    def average(self) -> Floats:
        """The mean loss of each action over the cases of each class, as classes × actions."""
        return self.matrix if self.mean_over_rows is None else self.mean_over_rows

    def without_reject(self) -> "Losses":
        """Return the losses of the user's own actions alone."""
        if not self.rejects:
            return self
        return Losses(
            self.matrix[:, :-1],
            self.actions[:-1],
            self.class_map,
            per_case=tuple(each for each in self.per_case if each.action < len(self.actions) - 1),
            mean_over_rows=None if self.mean_over_rows is None else self.mean_over_rows[:, :-1],
            typical_values=self.typical_values,
        )

    def at(self, values: Mapping[str, float]) -> "Losses | None":
        """Return the losses with the case that has these values as the typical one, or None if it has none."""
        columns, matrix = {name: np.array([x]) for name, x in values.items()}, self.matrix.copy()
        if not self.are_known(columns).all():
            return None
        for k, action, losses in self.cells_of(columns):
            matrix[k, action] = losses.item()
        return replace(self, matrix=matrix, typical_values=tuple(values.items()))

    @cached_property
    def column_names(self) -> tuple[str, ...]:
        """The names of the columns that a case needs for its own losses."""
        return tuple(dict.fromkeys(name for each in self.per_case for name in formulas.names_in(each.formula)))

    def vary_with(self, columns: Columns) -> bool:
        """Return whether these cases have losses of their own. Cases without those columns have the typical ones."""
        return bool(self.per_case) and all(name in columns for name in self.column_names)

    def cells_of(self, columns: Columns) -> Iterator[tuple[int, int, Floats]]:
        """Yield the class, the action and every case's loss, for each cell that varies among these cases."""
        if self.vary_with(columns):
            for k, action, formula in self.per_case:
                yield k, action, formulas.evaluate(formula, columns)

    def are_known(self, columns: Columns) -> Bools:
        """Mark the cases whose own losses can all be worked out, which takes every value that they depend on."""
        known = np.asarray(True)
        for _, _, losses in self.cells_of(columns):
            known = known & (np.abs(losses) < LARGEST)
        for name in self.column_names if self.vary_with(columns) else ():
            known = known & (np.abs(columns[name]) < LARGEST)
        return known

    def risks(self, posteriors: Floats, columns: Columns) -> Floats:
        """Return the expected loss of every action, as actions × cases, from posteriors as classes × cases."""
        if not self.vary_with(columns):
            return product(self.matrix.T, posteriors)
        risks = product(self._fixed_part.T, posteriors)
        with np.errstate(all="ignore"):
            for k, action, losses in self.cells_of(columns):
                risks[action] += np.where(np.abs(losses) < LARGEST, losses, np.nan) * posteriors[k]
        return risks

    @cached_property
    def _fixed_part(self) -> Floats:
        """The table with 0 in each cell that varies."""
        matrix = self.matrix.copy()
        for each in self.per_case:
            matrix[each.true_class, each.action] = 0.0
        return matrix

    def of_cases(self, actions: Ints, columns: Columns) -> Floats:
        """Return the loss of each case's action under each true class, as classes × cases."""
        incurred = self.matrix[:, actions]
        for k, action, losses in self.cells_of(columns):
            np.copyto(incurred[k], losses, where=actions == action)
        return incurred

    def incurred(self, labels: np.ndarray, actions: np.ndarray, columns: Columns) -> Floats:
        """Return the loss of each case, given its true class and its action."""
        incurred = self.matrix[labels, actions]
        for k, action, losses in self.cells_of(columns):
            np.copyto(incurred, losses, where=(labels == k) & (actions == action))
        return incurred

    @cached_property
    def action_for_class(self) -> list[int]:
        """For each class, the action that names it, or else the best action if that class were certain."""
        if self.own_actions:
            return list(self.own_actions)
        class_of, best = self.class_map.class_of, self.without_reject().average.argmin(axis=1).tolist()
        return [class_of.index(k) if k in class_of else action for k, action in enumerate(best)]

    def limited_cells(self, limit: Limit, classes: tuple[str, ...]) -> Bools:
        """Mark the pairs of true class (rows) and action (columns) that count towards a limit's rate.

        A rejection, or an action that is no class's own, is no error of any kind.
        Raises ScenarioError if the class or the action that the limit names does not exist.
        """
        cells, own_actions = np.zeros(self.matrix.shape, bool), self.action_for_class
        if limit.of is None:
            cells[:, own_actions] = True
            cells[range(len(classes)), own_actions] = False
            return cells
        names = self.actions if limit.on == "action" else classes
        if limit.of not in names:
            raise ScenarioError(f"the limit is on “{limit.of}”, which is not one of {', '.join(names)}")
        position = names.index(limit.of)
        if limit.on == "action":
            cells[:, position] = True
        elif limit.on == "misses":
            cells[position, [action for action in own_actions if action != own_actions[position]]] = True
        else:  # false positives and false discoveries are the same cases, as shares of different wholes
            cells[np.not_equal(own_actions, own_actions[position]), own_actions[position]] = True
        return cells


def _per_case_losses(scenario: Scenario) -> Iterator[PerCaseLoss]:
    """Yield each loss whose formula uses a per-case name, with the constants put in, and a utility negated."""
    costs = () if scenario.reject is None else scenario.reject.costs or ()
    for k, row in enumerate(stated_payoffs(scenario)):
        constants = {name: x for name, x in values_in_row(scenario, k).items() if name not in scenario.per_case}
        for action, entry in enumerate((*row, *costs[k : k + 1])):
            if not isinstance(entry, str):
                continue
            formula = formulas.with_values(formulas.parse(entry, values_in_row(scenario, k)), constants)
            if not isinstance(formula, float):
                is_utility = scenario.utility is not None and action < len(row)
                yield PerCaseLoss(k, action, formulas.Operation("negate", (formula,)) if is_utility else formula)


@remembered(16)
def _losses(
    table: Matrix,
    is_utility: bool,
    actions: tuple[str, ...],
    reject_costs: Row | None,
    confidence_level: float | None,
    class_map: ActionClassMap,
    per_case: tuple[PerCaseLoss, ...],
    typical_values: tuple[tuple[str, float], ...],
) -> Losses:
    matrix = 0.0 - np.array(table) if is_utility else np.array(table)  # subtracted from 0.0 to avoid −0.0
    if reject_costs is not None:
        matrix = np.column_stack([matrix, reject_costs])
    rejects = reject_costs is not None
    return Losses(matrix, actions, class_map, rejects, confidence_level, per_case, typical_values=typical_values)
