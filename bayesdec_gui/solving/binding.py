"""Finds which limits some cuts or listed actions are there to meet, since these have no prices to tell."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bayesdec_gui.evaluation.cases import Cases, DataCases
from bayesdec_gui.rules.adjustment import Cuts, ListedActions
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.in_groups import CutsInGroups, OwnCuts
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.solving.solution import LimitSolution
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.progress import Progress


def with_binding_limits(solution: LimitSolution, rule: Rule, cases: Cases, progress: Progress) -> LimitSolution:
    """Return the solution with a record of the limits that bind it. `rule` is the rule without limits.

    A limit binds if the cases that were moved from some action to another would break it by moving back.
    """
    adjustment = solution.adjustment
    if not isinstance(adjustment, Cuts | ListedActions) or len(solution.constraints) < 2:
        return solution
    overall = dict(enumerate(solution.constraints))
    if not isinstance(adjustment, CutsInGroups):
        binding = _broken(rule, overall, *_actions(rule, adjustment, cases, progress))
        return replace(solution, adjustment=replace(adjustment, binding=binding))
    assert isinstance(cases, DataCases)
    best, chosen, joint = _actions(rule, adjustment, cases, progress)
    shared = _broken(rule, {j: each for j, each in overall.items() if each.limit.in_each is None}, best, chosen, joint)
    grouped = {j: each for j, each in overall.items() if each.limit.in_each is not None}
    for_new_groups = _broken(rule, grouped, *_actions(rule, adjustment.in_groups({}), cases, progress))
    own = []
    for group, cuts in adjustment.own:
        rows, standings = group.holds(cases.data.dataset.extras), [x for x in solution.groups if x.name == group.name]
        constraints = {each.limit: replace(overall[each.limit], allowed=each.allowed) for each in standings}
        # A group with few cases is also held to its limits on all of the rows.
        binding = _broken(rule, constraints, best[rows], chosen[rows], joint[:, rows]) or for_new_groups * any(
            each.stands_alone for each in standings
        )
        own.append(OwnCuts(group, replace(cuts, binding=tuple(sorted(shared + binding)))))
    binding = tuple(sorted(shared + for_new_groups))
    return replace(solution, adjustment=replace(adjustment, own=tuple(own), binding=binding))


def _broken(
    rule: Rule, constraints: Mapping[int, Constraint], best: Ints, chosen: Ints, joint: Floats
) -> tuple[int, ...]:
    """Return the keys of the constraints that break if the cases with some pair of actions get the `best` one."""
    broken, moves = set[int](), len(rule.policy.actions) * best + chosen
    for move in np.unique(moves[best != chosen]):
        confusion = rule.policy.tally(np.where(moves == move, best, chosen), joint)
        broken.update(j for j, each in constraints.items() if each.excess(confusion) > 0)
    return tuple(sorted(broken))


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
