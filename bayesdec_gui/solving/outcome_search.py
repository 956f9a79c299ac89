"""Finds the best action for each outcome of a small table under limits, as an integer program.

Prices would reach only some of these rules, and could leave much of a limit unused.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_gui.evaluation.population import Population
from bayesdec_gui.rules.adjustment import ListedActions, are_tied
from bayesdec_gui.rules.bayes import Belief, bayes_update
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.util.arrays import Floats

_MOST_NODES = 5000
_UNITS = 1e7  # scales the program up, since the solver lets a constraint be broken by 1e-6


class OutcomeSearch(NamedTuple):
    """Holds the best actions that were found, or None if there were none."""

    actions: ListedActions | None
    is_complete: bool


def best_actions(rule: Rule, population: Population, constraints: Sequence[Constraint]) -> OutcomeSearch:
    """Give one action to each group of cases that have the same posteriors, so that the risk is least.

    The limits are counted on the population, but the risk comes from the posteriors. A group of one or two rows would
    otherwise get whichever action suits their labels, against all that the model has learnt.
    """
    from scipy import sparse  # slow to import
    from scipy.optimize import LinearConstraint, milp

    policy = rule.policy
    logs, joint = _tied_groups(rule, population)
    belief, actions = Belief(logs, np.zeros(logs.shape[1])), len(policy.actions)
    # The unknowns are groups × actions, each 1 if that group gets that action.
    costs, is_open = np.zeros((logs.shape[1], actions)), np.ones((logs.shape[1], actions), bool)
    regrets = (policy.regret.T @ belief.posteriors * joint.sum(axis=0)).T
    costs[:, : regrets.shape[1]] = regrets / (regrets.max() or 1)
    if policy.confidence_level is not None:
        is_open = policy.lacks_confidence(belief.posteriors)[:, None] == (np.arange(actions) == policy.reject)
    excess = [(joint.T @ each.coefficients).ravel() / each.population_share for each in constraints]
    one_action_each = sparse.kron(sparse.eye(len(costs)), np.ones((1, actions)))
    result = milp(
        _UNITS * costs.ravel(),
        integrality=1,
        bounds=(0, is_open.ravel()),
        constraints=[LinearConstraint(one_action_each, 1, 1), LinearConstraint(_UNITS * np.array(excess), ub=0)],
        options={"mip_rel_gap": 0, "node_limit": _MOST_NODES},
    )
    if result.x is None:
        return OutcomeSearch(None, is_complete=result.status == 2)  # 2 means that there is no solution
    chosen = result.x.reshape(costs.shape).argmax(axis=1)
    confusion = policy.tally(chosen, joint)
    if any(each.rate(confusion) > each.allowed * (1 + 1e-9) for each in constraints):
        return OutcomeSearch(None, is_complete=False)
    differs = chosen != policy.choose(belief)
    return OutcomeSearch(ListedActions(logs[:, differs], chosen[differs]), is_complete=result.status == 0)


def _tied_groups(rule: Rule, population: Population) -> tuple[Floats, Floats]:
    """Return the log posteriors of each group of tied cases, and P(class, group). Both are classes × groups."""
    joint = population.joint(rule.model.priors)
    belief = bayes_update(rule.model.log_priors[:, None], population.log_likelihoods)
    occurs = joint.any(axis=0) & (belief.log_evidence > -np.inf)
    logs, of_case = np.unique(belief.log_posteriors[:, occurs], axis=1, return_inverse=True)
    first_tied = [are_tied(logs, each).argmax() for each in logs.T]
    leaders, group = np.unique(first_tied, return_inverse=True)
    return logs[:, leaders], np.array([np.bincount(group[of_case.ravel()], row[occurs]) for row in joint])
