"""Finds which of the present cases get another action than the pinned rule gives them."""

from functools import partial
from typing import NamedTuple

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.check_setup import Pin
from bayesdec_gui.analysis.figures import headline, performance_on, positive_class
from bayesdec_gui.evaluation.performance.sampling import draws
from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.rules.batch import decide_columns
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.case import belief_given
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.deferred import Deferred, Unavailable
from bayesdec_gui.util.progress import Progress

_DRAWS = 2**14
_FEW_ROWS = 20_000


class Moves(NamedTuple):
    """Holds how the cases move from the pinned rule's actions to the present rule's."""

    shares: Floats
    """The share of all cases for each action before (rows) and now (columns), at the present priors."""
    is_sampled: bool = False


def pin(analysis: Analysis) -> Pin:
    """Return an analysis's rule and its figures, to be kept as "before"."""
    examined = None if analysis.cases.examined is None else performance_on(analysis, analysis.cases.examined)
    return Pin(analysis.scenario, analysis.rule, positive_class(analysis), headline(analysis), examined)


def moves(analysis: Analysis) -> Deferred[Moves | Unavailable]:
    """Decide the present cases by both rules: the rows of the data, or else the cases of the model."""
    line, data = analysis.axis, analysis.data
    is_quick = line is not None and (data is None or (line.is_counted and len(data.dataset) <= _FEW_ROWS))
    return analysis.rule_cache.deferred(("moves", analysis.checks.pinned), partial(_moves, analysis), is_quick)


def _moves(analysis: Analysis, progress: Progress) -> Moves | Unavailable:
    assert analysis.checks.pinned is not None
    before, now, priors = analysis.checks.pinned.rule, analysis.rule, np.array(analysis.scenario.priors)
    shape = len(before.policy.actions), len(now.policy.actions)

    def tally(old: Ints, new: Ints, masses: Floats) -> Floats:
        has_both = (old >= 0) & (new >= 0)
        cells = np.ravel_multi_index((old[has_both], new[has_both]), shape)
        return np.bincount(cells, masses[has_both], shape[0] * shape[1]).reshape(shape).astype(float)

    def on_columns(columns: Columns, masses: Floats) -> Floats:
        return tally(_actions(before, columns, len(masses)), _actions(now, columns, len(masses)), masses)

    if not set(before.model.variables) <= set(now.model.variables):
        return Unavailable("the pinned rule needs other evidence; choose it under Evaluate's “vs”")
    if (rows := analysis.cases.rows) is not None:
        data, dataset = rows.data, rows.data.dataset
        if not set(before.policy.losses.column_names) <= set(dataset.extras):
            return Unavailable("the pinned rule's losses need another column; choose it under Evaluate's “vs”")
        masses = (priors / np.where(dataset.counts > 0, dataset.counts, 1))[dataset.labels]
        masses = masses if dataset.weights is None else masses * dataset.weights
        return Moves(on_columns({**dataset.extras, **data.columns}, masses))
    if before.line is not None and now.line is not None and now.line.has_masses and analysis.cases.headline:
        return Moves(tally(*_along_line(before.line, now.line)))
    if (cases := analysis.cases.model) is None:
        return Unavailable("these features do not say how often each case occurs")
    if before.model.features == now.model.features:
        population = cases.population(now, progress)
        old, new = (
            each.policy.choose(bayes_update(each.model.log_priors[:, None], population.log_likelihoods))
            for each in (before, now)
        )
        return Moves(tally(old, new, priors @ population.shares), cases.are_sampled(now))
    by_class = zip(draws(now.model, _DRAWS, 0), priors, strict=True)
    return Moves(np.sum([on_columns(each, np.full(_DRAWS, p / _DRAWS)) for each, p in by_class], axis=0), True)


def _actions(rule: Rule, columns: Columns, cases: int) -> Ints:
    """Return each case's action. A per-case name that has no column takes its typical value."""
    if rule.policy.losses.per_case and not rule.policy.losses.vary_with(columns):
        return rule.policy.choose(belief_given(rule.model, columns, cases))
    return decide_columns(rule, columns, cases)._chosen.astype(np.intp)


def _along_line(before: Rule1D, now: Rule1D) -> tuple[Ints, Ints, Floats]:
    """Return both rules' actions and the share of the cases, in each interval between the cuts of either."""
    highs = np.unique([np.inf, *(region.high for line in (before, now) for region in line.regions)])
    old, new = (
        np.array([*(each.action for each in line.regions), -1])[np.searchsorted([r.high for r in line.regions], highs)]
        for line in (before, now)
    )
    return old, new, now.joint_mass(np.append(-np.inf, highs[:-1]), highs).sum(axis=0)
