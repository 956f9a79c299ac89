"""Cross-validates a rule that has limits, by fitting the model and solving the limits again in each fold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdec_gui.evaluation import folds
from bayesdec_gui.evaluation.cases import DataCases
from bayesdec_gui.evaluation.evaluate import performance_of_rows
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.population import Population
from bayesdec_gui.evaluation.row_queues import row_queues
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.rule_options import Limit, group_columns
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.policy import IMPOSSIBLE, Policy
from bayesdec_gui.rules.queues import Claims, Places, risks_with_room
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving.counts import counts_of
from bayesdec_gui.solving.fold_search import FoldSearch
from bayesdec_gui.solving.obstacles import TooFewCases
from bayesdec_gui.solving.solution import LimitSolution
from bayesdec_gui.solving.solving import LimitSolver
from bayesdec_gui.util.arrays import Ints
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Cache, Deferred
from bayesdec_gui.util.progress import Progress, part_of


def cross_validate(
    rule: Rule,
    limits: Sequence[Limit],
    data: AlignedData,
    progress: Progress,
    refit: bool = True,
    share_of_cases: float = 1.0,
    solution: Deferred[LimitSolution] | None = None,
) -> Performance:
    """Return how the rules that the other folds give do on each fold's rows. Without `refit`, the model stays.

    The rows may be a sample, with `share_of_cases` of each group. `solution` is that of the limits on all of the rows,
    if it is at hand. Raises ScenarioError if a fold cannot be fitted, or cannot meet the limits.
    """
    actions, held_out = held_out_actions(rule, limits, data, progress, refit, share_of_cases, solution)
    return performance_of_rows(actions, held_out, rule, rule.policy.losses, "held-out data")


def held_out_actions(
    rule: Rule,
    limits: Sequence[Limit],
    data: AlignedData,
    progress: Progress,
    refit: bool,
    share_of_cases: float = 1.0,
    solution: Deferred[LimitSolution] | None = None,
) -> tuple[Ints | Places, Population]:
    """Return the action of each row under the rule that the other folds give, and those rows.

    A fold holds only a part of each group, so the rows of all the folds compete for a count's places together.
    """
    if any(name not in data.dataset.group_names for name in group_columns(limits)):
        raise ScenarioError("the limits cannot be solved")
    held_out = folds.held_out(data, part_of(progress, 0, 0.2), refit)
    actions, data_spec = np.empty(held_out.shares.shape[1], np.intp), data.data_spec.changed(names=())
    losses, counts = rule.policy.losses, counts_of(limits, rule, share_of_cases)
    risks = np.empty((losses.competing.shape[1], len(actions) if counts else 0))
    search = None
    if limits and not rule.policy.has_fixed_cuts:  # no data chose such cuts, so no fold chooses them again
        unlimited, solving = Rule(rule.model, Policy(losses)), part_of(progress, 0.2, 0.3)
        solver = LimitSolver(unlimited, DataCases(Cache(), data), refit, share_of_cases)
        solved = solver.solve(limits, solving) if solution is None else solution.get(solving)
        if isinstance(solved.obstacle, TooFewCases):
            raise ScenarioError("there are too few cases to show a limit with its confidence")
        if solved.obstacle is not None:
            raise ScenarioError("the limits cannot all be met")
        search = FoldSearch(unlimited, limits, solved, held_out, refit)
    for number, fold in enumerate(folds.fitted_folds(data, part_of(progress, 0.3, 1), refit)):
        model = replace(rule.model, features=fold.features)
        unlimited = Rule(model, Policy(losses))
        adjustment = rule.policy.adjustment if rule.policy.has_fixed_cuts else None
        if search is not None:
            training = AlignedData(model, data_spec, fold.training, fold.training)
            share = share_of_cases * float(fold.training.counts.sum() / data.dataset.counts.sum())
            adjustment = search.adjustment(number, fold, unlimited, training, share)
        belief = bayes_update(model.log_priors[:, None], held_out.log_likelihoods[:, fold.is_held_out])
        policy, columns = unlimited.adjusted(adjustment).policy, {**fold.test.columns, **fold.test.extras}
        actions[fold.is_held_out] = policy.with_room.choose(belief, columns)
        if counts:
            risks[:, fold.is_held_out] = risks_with_room(policy, belief.posteriors, columns)
    actions[held_out.ruled_out] = IMPOSSIBLE
    if counts:
        return row_queues(rule, counts, held_out).places(Claims.of(counts, risks, actions)), held_out
    return actions, held_out
