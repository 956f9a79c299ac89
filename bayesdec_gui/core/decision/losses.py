"""What each action costs for each true class, with the reject option as one more action."""

import functools
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesdec_gui.core.model.action_class_map import ActionClassMap, action_class_map
from bayesdec_gui.core.model.likelihoods.features import Columns
from bayesdec_gui.core.model.rule_options import REJECT, ConfidenceRule, CostRule, RateLimit
from bayesdec_gui.core.model.scenario import Scenario, payoffs
from bayesdec_gui.core.util.arrays import Bools, Floats, Ints
from bayesdec_gui.core.util.checks import Matrix, ScenarioError


@dataclass(frozen=True, eq=False)
class Losses:
    """Holds the losses that are really incurred. The price of a rate limit is never part of them."""

    matrix: Floats
    """The loss of each action (columns) for each true class (rows). A utility is negated."""
    actions: tuple[str, ...]
    class_map: ActionClassMap
    """Says which actions are guesses at the class, such as "say cancer"."""
    rejects: bool = False
    """Whether the last action is the reject option."""
    confidence_level: float | None = None
    """If set, a case is rejected when no posterior exceeds this, whatever rejecting costs."""

    @staticmethod
    def of(scenario: Scenario) -> "Losses":
        """Return a scenario's losses. Equal tables give the same object, so results can be cached by it."""
        is_utility = scenario.utility is not None
        return _losses(payoffs(scenario), is_utility, scenario.actions, scenario.reject, action_class_map(scenario))

    @staticmethod
    def of_matrix(matrix: Floats) -> "Losses":
        """Return the losses of a bare matrix, whose actions are named by their positions."""
        actions = tuple(map(str, range(matrix.shape[1])))
        return Losses(matrix, actions, ActionClassMap("", "", (None,) * len(actions)))

    @property
    def competing(self) -> Floats:
        """The columns of the actions that are chosen by their risk: all but a rejection by confidence."""
        return self.matrix if self.confidence_level is None else self.matrix[:, :-1]

    def without_reject(self) -> "Losses":
        """Return the losses of the user's own actions alone."""
        if not self.rejects:
            return self
        return replace(
            self, matrix=self.matrix[:, :-1], actions=self.actions[:-1], rejects=False, confidence_level=None
        )

    def of_cases(self, actions: Ints, extras: Columns) -> Floats:
        """Return the loss of each case's action under each true class, as classes × cases.

        `extras` holds the cases' own columns that are not evidence. A table of fixed numbers has no use for them.
        """
        return self.matrix[:, actions]

    @cached_property
    def action_for_class(self) -> list[int]:
        """For each class, the action that names it, or else the best action if that class were certain."""
        class_of, best = self.class_map.class_of, self.without_reject().matrix.argmin(axis=1).tolist()
        return [class_of.index(k) if k in class_of else action for k, action in enumerate(best)]

    def limited_cells(self, limit: RateLimit, classes: tuple[str, ...]) -> Bools:
        """Mark the pairs of true class (rows) and action (columns) that count towards a limit's rate.

        A rejection, or an action that is no class's own, is neither a miss nor a false positive.
        Raises ScenarioError if the class or the action that the limit names does not exist.
        """
        names = self.actions if limit.on == "action" else classes
        if limit.of not in names:
            raise ScenarioError(f"the cap is on “{limit.of}”, which is not one of {', '.join(names)}")
        cells, position, own_actions = np.zeros(self.matrix.shape, bool), names.index(limit.of), self.action_for_class
        if limit.on == "action":
            cells[:, position] = True
        elif limit.on == "misses":
            cells[position, [action for action in own_actions if action != own_actions[position]]] = True
        else:
            cells[np.not_equal(own_actions, own_actions[position]), own_actions[position]] = True
        return cells


@functools.lru_cache(maxsize=16)
def _losses(
    table: Matrix,
    is_utility: bool,
    actions: tuple[str, ...],
    reject: CostRule | ConfidenceRule | None,
    class_map: ActionClassMap,
) -> Losses:
    matrix = 0.0 - np.array(table) if is_utility else np.array(table)  # subtracted from 0.0 to avoid −0.0
    if reject is None:
        return Losses(matrix, actions, class_map)
    costs = np.zeros(len(matrix)) if reject.costs is None else np.array(reject.costs)
    level = reject.level if isinstance(reject, ConfidenceRule) else None
    return Losses(np.column_stack([matrix, costs]), (*actions, REJECT), class_map, True, level)
