"""Cross-validates a rule that has limits, by fitting the model and solving the limits again in each fold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdec_gui.evaluation import folds
from bayesdec_gui.evaluation.cases import DataCases
from bayesdec_gui.evaluation.evaluate import performance_of_rows
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.population import Population
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.policy import IMPOSSIBLE, Policy
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving.obstacles import TooFewCases
from bayesdec_gui.solving.solving import LimitSolution, LimitSolver
from bayesdec_gui.util.arrays import Ints
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Cache
from bayesdec_gui.util.progress import Progress, part_of


def cross_validate(
    rule: Rule, limits: Sequence[Limit], data: AlignedData, progress: Progress, refit: bool = True
) -> Performance:
    """Return how the rules that the other folds give do on each fold's rows. Without `refit`, the model stays.

    Raises ScenarioError if a fold cannot be fitted, or cannot meet the limits.
    """
    actions, held_out = held_out_actions(rule, limits, data, progress, refit)
    return performance_of_rows(actions, held_out, rule, rule.policy.losses, "held-out data")


def held_out_actions(
    rule: Rule, limits: Sequence[Limit], data: AlignedData, progress: Progress, refit: bool
) -> tuple[Ints, Population]:
    """Return the action of each row under the rule that the other folds give, and those rows."""
    held_out = folds.held_out(data, part_of(progress, 0, 0.2), refit)
    actions, data_spec = np.empty(held_out.shares.shape[1], np.intp), data.data_spec.changed(names=())
    losses = rule.policy.losses
    for fold in folds.fitted_folds(data, part_of(progress, 0.2, 1), refit):
        model = replace(rule.model, features=fold.features)
        training = AlignedData(model, data_spec, fold.training, fold.training)
        unlimited = Rule(model, Policy(losses))
        solver = LimitSolver(unlimited, DataCases(Cache(), training), is_fitted_to_cases=refit)
        solution = solver.solve(limits, fold.progress) if limits else LimitSolution()
        if isinstance(solution.obstacle, TooFewCases):
            raise ScenarioError("there are too few cases to show a limit with its confidence")
        if solution.obstacle is not None:
            raise ScenarioError("the limits cannot all be met")
        belief = bayes_update(model.log_priors[:, None], held_out.log_likelihoods[:, fold.is_held_out])
        policy = unlimited.adjusted(solution.adjustment).policy
        actions[fold.is_held_out] = policy.choose(belief, {**fold.test.columns, **fold.test.extras})
    actions[held_out.ruled_out] = IMPOSSIBLE
    return actions, held_out
