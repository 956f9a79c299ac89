"""Finds which limits some cuts or listed actions are there to meet, since these have no prices to tell."""

from dataclasses import replace

import numpy as np

from bayesdec_gui.evaluation.cases import Cases, DataCases
from bayesdec_gui.rules.adjustment import Cuts, ListedActions
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving.solving import LimitSolution
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.progress import Progress


def with_binding_limits(solution: LimitSolution, rule: Rule, cases: Cases, progress: Progress) -> LimitSolution:
    """Return the solution with a record of the limits that bind it. `rule` is the rule without limits.

    A limit binds if the cases that were moved from some action to another would break it by moving back.
    """
    adjustment = solution.adjustment
    if not isinstance(adjustment, Cuts | ListedActions) or len(solution.constraints) < 2:
        return solution
    best, chosen, joint = _actions(rule, adjustment, cases, progress)
    binding, moves = set[int](), len(rule.policy.actions) * best + chosen
    for move in np.unique(moves[best != chosen]):
        confusion = rule.policy.tally(np.where(moves == move, best, chosen), joint)
        binding.update(j for j, each in enumerate(solution.constraints) if each.excess(confusion) > 0)
    return replace(solution, adjustment=replace(adjustment, binding=tuple(sorted(binding))))


def _actions(
    rule: Rule, adjustment: Cuts | ListedActions, cases: Cases, progress: Progress
) -> tuple[Ints, Ints, Floats]:
    """Return some cases' actions without and with the adjustment, and P(class, case) as classes × cases."""
    if isinstance(cases, DataCases):
        population = cases.row_population(rule, progress)
        columns = {**population.extras, **cases.data.columns}
    elif isinstance(adjustment, Cuts):
        line = rule.line
        assert line is not None
        edges = np.union1d(adjustment.cuts, [-np.inf, *(each.at for each in line.thresholds), np.inf])
        starts = [each.low for each in line.regions[1:]]
        best = np.array([each.action for each in line.regions])[np.searchsorted(starts, edges[:-1], "right")]
        return best, adjustment.at(edges[:-1]), line.joint_mass(edges[:-1], edges[1:])
    else:
        population, columns = cases.population(rule, progress), {}
    belief = bayes_update(rule.model.log_priors[:, None], population.log_likelihoods)
    best, chosen = (each.policy.choose(belief, columns).clip(-1) for each in (rule, rule.adjusted(adjustment)))
    return best, chosen, population.joint(rule.model.priors)
