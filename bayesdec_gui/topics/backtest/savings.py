"""Finds what new priors or a refit would have saved on a backtest's cases."""

from dataclasses import replace
from typing import Literal

import numpy as np

from bayesdec_gui.evaluation.cases import ModelCases
from bayesdec_gui.evaluation.folds import unavailable_in_a_fold
from bayesdec_gui.evaluation.outcomes import Outcomes, averaged_over
from bayesdec_gui.evaluation.resampling import is_a_fit
from bayesdec_gui.evaluation.training import at_most
from bayesdec_gui.model.aligned_data import aligned_cases
from bayesdec_gui.rules.batch import decide_columns
from bayesdec_gui.rules.rule import Rule, solve
from bayesdec_gui.solving.cross_validation import cross_validate
from bayesdec_gui.solving.solving import LimitSolver
from bayesdec_gui.topics.backtest.backtesting import Backtest
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.deferred import Cache, Unavailable
from bayesdec_gui.util.progress import Progress, part_of

_MOST_CASES_REFITTED = 20_000  # over all classes

Remedy = Literal["priors", "refit"]


def savings(result: Backtest, progress: Progress) -> tuple[dict[Remedy, float], dict[Remedy, str]]:
    """Return what each remedy would save per case, and for any that cannot be tried, why not."""
    sample, saving_by_remedy, why_not_tried = _sample_of(result.outcomes), dict[Remedy, float](), dict[Remedy, str]()
    remedies: tuple[Remedy, ...] = ("refit",) if result.summary.at_priors else ("priors", "refit")
    for remedy in remedies:
        try:
            if result.rule.policy.has_fixed_cuts:
                raise Unavailable("your own cuts would stay where they are")
            if remedy == "priors":
                saving_by_remedy[remedy] = _saving_by_priors(result, sample, part_of(progress, 0, 0.15))
            else:
                saving_by_remedy[remedy] = _saving_by_refit(result, sample, part_of(progress, 0.15, 1))
        except Unavailable as error:
            why_not_tried[remedy] = error.reason
    return saving_by_remedy, why_not_tried


def _sample_of(outcomes: Outcomes) -> Outcomes:
    """Return the cases, with any class that is too large to refit to quickly cut down to a sample."""
    most = _MOST_CASES_REFITTED // len(outcomes.sizes)
    kept = [at_most(np.flatnonzero(outcomes.labels == k), most) for k in range(len(outcomes.sizes))]
    sample = outcomes.take(np.concatenate(kept))
    if sample.label_shares is None or sample.weights is None or len(sample.labels) == len(outcomes.labels):
        return sample
    # Labels are estimated again in each fold, which takes the classes in their true proportions.
    scales = np.bincount(outcomes.labels, minlength=len(kept)) / np.maximum(list(map(len, kept)), 1)
    return replace(sample, weights=sample.weights * scales[sample.labels], sampled=True)


def _at_mix(rule: Rule, mix: Floats) -> Rule:
    """Return the rule of least risk at other priors, with no limits."""
    return solve(rule.model.with_priors(tuple(mix.tolist())), rule.policy.losses)


def _saving_by_priors(result: Backtest, sample: Outcomes, progress: Progress) -> float:
    """Return what new priors would save. Limits that were solved on rows are solved again on these, in folds."""
    mix, limits = result.outcomes.mix, result.rule.limits
    if not mix.all():
        raise Unavailable("a class has no cases here")
    if result.rule.saved.solved_on == "data" or result.rule.policy.counts:
        return _saving_in_folds(result, sample, progress, refit=False)
    rule = _at_mix(result.rule, mix)
    if limits:
        if (solution := LimitSolver(rule, ModelCases(Cache())).solve(limits, progress)).obstacle is not None:
            raise Unavailable("at the new mix, the limits cannot all be met")
        rule = rule.adjusted(solution.adjustment)
    actions = decide_columns(rule, sample.columns, len(sample.labels))._chosen
    return _risk(sample, mix) - _risk(replace(sample, actions=actions), mix)


def _risk(outcomes: Outcomes, mix: Floats) -> float:
    return outcomes.performance(mix, "other data").risk


def _saving_by_refit(result: Backtest, sample: Outcomes, progress: Progress) -> float:
    table = result.rule.saved.table
    if table is None or not is_a_fit(table, result.rule.model) or (table.fit is not None and table.fit.is_sampled):
        raise Unavailable("this scenario has no fit that can be repeated quickly")
    return _saving_in_folds(result, sample, progress, refit=True)


def _saving_in_folds(result: Backtest, sample: Outcomes, progress: Progress, refit: bool) -> float:
    """Return what a rule that is solved on these cases at their own mix would save, under cross-validation."""
    mix, variables = result.metrics.performance.priors, result.rule.model.variables
    if not all(each.name in sample.columns for each in variables):
        raise Unavailable("a column of the fit is missing")
    if not sample.labelled.sizes.all():
        raise Unavailable("a class has no labelled rows here")
    rule = _at_mix(result.rule, mix)
    fit = None if result.rule.saved.table is None else result.rule.saved.table.fit
    data = aligned_cases(rule.model, fit, result.rule.own_columns, sample.columns, sample, result.group_names)
    rule = solve(rule.model, averaged_over(rule.policy.losses, data.dataset))
    share = float(sample.sizes.sum() / result.outcomes.sizes.sum())
    with unavailable_in_a_fold():
        return _risk(sample, mix) - cross_validate(rule, result.rule.limits, data, progress, refit, share).risk
