"""Finds how a backtest's cases differ from those that the rule was made for, and what mending the rule would save."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.evaluation.cases import ModelCases
from bayesdec_gui.evaluation.outcomes import Outcomes, averaged_over
from bayesdec_gui.evaluation.resampling import is_a_fit
from bayesdec_gui.evaluation.training import at_most, median_of
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.data_spec import DataSpec
from bayesdec_gui.rules.batch import decide_columns
from bayesdec_gui.rules.rule import Rule, solve
from bayesdec_gui.solving.cross_validation import cross_validate
from bayesdec_gui.solving.solving import LimitSolver
from bayesdec_gui.topics.backtest import reference
from bayesdec_gui.topics.backtest.backtesting import Backtest
from bayesdec_gui.topics.backtest.reference import SIGNIFICANCE
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Cache, Deferred, Unavailable
from bayesdec_gui.util.progress import Progress, part_of

_BINS = 10
_MOST_CASES_REFITTED = 20_000  # over all classes
_MOST_CASES_CALIBRATED = 200_000


class Calibration(NamedTuple):
    """Holds how well the posteriors, once moved to the new mix of classes, foresaw the true classes."""

    error: float
    """The mean gap between the stated and the observed probability."""
    p_value: float


@dataclass(frozen=True, kw_only=True)
class Changes:
    """Holds a test of each way in which new cases can differ. A p-value is NaN if its test cannot be made."""

    mix_p_value: float
    class_p_values: list[float]
    """For each class, whether its evidence is distributed as it was."""
    calibration: Calibration
    medians: tuple[float, float] | None = None
    """The old and the new median of the first class that has changed, if the rule reads one number."""
    saving_by_priors: float | Unavailable | None = None
    """What setting the priors to the new mix would have saved per case. None if nothing has changed."""
    saving_by_refit: float | Unavailable | None = None
    """The same for a new fit to these cases at their own mix, under cross-validation."""

    @property
    def mix_changed(self) -> bool:
        """Whether the shares of the classes differ from the priors by more than chance."""
        return self.mix_p_value < SIGNIFICANCE

    @property
    def changed_classes(self) -> list[int]:
        """The classes whose evidence differs by more than chance, given that every class is tested."""
        return [k for k, p in enumerate(self.class_p_values) if p < SIGNIFICANCE / len(self.class_p_values)]

    @property
    def calibration_changed(self) -> bool:
        """Whether the posteriors are off by more than chance and the new mix explain."""
        return self.calibration.p_value < SIGNIFICANCE


def changes(result: Backtest) -> Deferred[Changes]:
    """Test what has changed and, if anything has, find what new priors or a refit would save."""

    def work(progress: Progress) -> Changes:
        found = Changes(
            mix_p_value=_mix_p_value(result), class_p_values=_class_p_values(result), calibration=_calibration(result)
        )
        if not (found.mix_changed or found.changed_classes or found.calibration_changed):
            return found
        progress(0.3)
        sample = _sample_of(result.outcomes)
        return replace(
            found,
            medians=_medians(result, found.changed_classes[0]) if found.changed_classes else None,
            saving_by_priors=None
            if result.at_priors
            else _saving_by_priors(result, sample, part_of(progress, 0.3, 0.4)),
            saving_by_refit=_saving_by_refit(result, sample, part_of(progress, 0.4, 1)),
        )

    return result.cache.deferred("changes", work)


def _allowance_for_training(result: Backtest, cases: float) -> float:
    """Return the factor by which a test statistic's variance grows because the old cases were only a sample too."""
    training = result.rule.saved.training
    return 1.0 if training is None else 1 + cases / sum(training.counts)


def _mix_p_value(result: Backtest) -> float:
    """Compare the classes' sizes with the priors by the likelihood-ratio (G) test, unless the study chose them."""
    if result.at_priors:
        return math.nan
    sizes, priors, training = result.outcomes.sizes, np.array(result.rule.model.priors), result.rule.saved.training
    statistic = 2 * special.rel_entr(sizes, priors * sizes.sum()).sum()
    if training is not None and np.allclose(priors * sum(training.counts), training.counts):  # counted, not stated
        statistic /= _allowance_for_training(result, sizes.sum())
    return float(special.chdtrc(max(np.count_nonzero(priors) - 1, 1), max(statistic, 0)))


def _class_p_values(result: Backtest) -> list[float]:
    outcomes, known = result.outcomes, reference.known_histograms(result.rule)
    return [
        reference.p_value(
            reference.measure(
                result.rule.model, outcomes.columns, outcomes.weights, np.flatnonzero(outcomes.labels == k)
            ),
            known,
            only_this_class,
        )
        for k, only_this_class in enumerate(np.eye(len(outcomes.sizes)))
    ]


def _medians(result: Backtest, k: int) -> tuple[float, float] | None:
    """Return class k's median in the training rows and in the new cases, or None unless the rule reads one number."""
    name, outcomes = result.rule.model.variables[0].name, result.outcomes
    if not (medians := result.rule.column_summary(name).medians):
        return None
    old, new = medians[k], median_of(outcomes.columns[name], outcomes.weights, np.flatnonzero(outcomes.labels == k))
    return None if old is None or new is None else (old, new)


def _calibration(result: Backtest) -> Calibration:
    """Compare stated and observed frequencies in ten bins, as Hosmer and Lemeshow do.

    The class that is tested is the rarer of two, or each case's likeliest of more.
    """
    outcomes, priors = result.outcomes, np.array(result.rule.model.priors)
    if np.count_nonzero(outcomes.sizes) < 2:
        return Calibration(math.nan, math.nan)
    rows = at_most(np.arange(len(outcomes.labels)), _MOST_CASES_CALIBRATED)
    moved = result.posteriors[:, rows] * (outcomes.mix / np.where(priors > 0, priors, 1))[:, None]
    moved /= moved.sum(axis=0).clip(1e-300)
    tested = np.full(moved.shape[1], outcomes.mix.argmin()) if len(priors) == 2 else moved.argmax(axis=0)
    stated, weights = (
        moved[tested, np.arange(len(tested))],
        None if outcomes.weights is None else outcomes.weights[rows],
    )
    weights = np.ones(len(stated)) if weights is None else weights
    bins = (stated * _BINS).astype(np.intp).clip(max=_BINS - 1)
    sizes = np.bincount(bins, weights)
    expected = np.bincount(bins, weights * stated)[sizes > 0]
    observed = np.bincount(bins, weights * (outcomes.labels[rows] == tested))[sizes > 0]
    sizes = sizes[sizes > 0]
    # Half a case on each side keeps the variance above 0 in a bin whose posteriors claim certainty.
    share = ((expected + observed) / 2 + 0.5) / (sizes + 1)
    statistic = ((observed - expected) ** 2 / (sizes * share * (1 - share))).sum()
    p_value = special.chdtrc(len(sizes), statistic / _allowance_for_training(result, sizes.sum()))
    return Calibration(float(np.abs(observed - expected).sum() / sizes.sum()), float(p_value))


def _sample_of(outcomes: Outcomes) -> Outcomes:
    """Return the cases, with any class that is too large to refit to quickly cut down to a sample."""
    most = _MOST_CASES_REFITTED // len(outcomes.sizes)
    kept = [at_most(np.flatnonzero(outcomes.labels == k), most) for k in range(len(outcomes.sizes))]
    return outcomes.take(np.concatenate(kept))


def _at_mix(rule: Rule, mix: Floats) -> Rule:
    """Return the rule of least risk at other priors, with no limits."""
    return solve(rule.model.with_priors(tuple(mix.tolist())), rule.policy.losses)


def _saving_by_priors(result: Backtest, sample: Outcomes, progress: Progress) -> float | Unavailable:
    """Return what new priors would save. Limits that were solved on rows are solved again on these, in folds."""
    mix, limits = result.outcomes.mix, result.rule.limits
    if not mix.all():
        return Unavailable("a class has no cases here")
    if result.rule.saved.solved_on == "data":
        return _saving_in_folds(result, sample, progress, refit=False)
    rule = _at_mix(result.rule, mix)
    if limits:
        if (solution := LimitSolver(rule, ModelCases(Cache())).solve(limits, progress)).obstacle is not None:
            return Unavailable("at the new mix, the limits cannot all be met")
        rule = rule.adjusted(solution.adjustment)
    actions = decide_columns(rule, sample.columns, len(sample.labels))._chosen
    return _risk(sample, mix) - _risk(replace(sample, actions=actions), mix)


def _risk(outcomes: Outcomes, mix: Floats) -> float:
    return outcomes.performance(mix, "other data").risk


def _saving_by_refit(result: Backtest, sample: Outcomes, progress: Progress) -> float | Unavailable:
    table = result.rule.saved.table
    if table is None or not is_a_fit(table, result.rule.model) or (table.fit is not None and table.fit.is_sampled):
        return Unavailable("this scenario has no fit that can be repeated quickly")
    return _saving_in_folds(result, sample, progress, refit=True)


def _saving_in_folds(result: Backtest, sample: Outcomes, progress: Progress, refit: bool) -> float | Unavailable:
    """Return what a rule that is solved on these cases at their own mix would save, under cross-validation."""
    mix, variables = result.performance.priors, result.rule.model.variables
    if not all(each.name in sample.columns for each in variables):
        return Unavailable("a column of the fit is missing")
    sample = sample.take(np.flatnonzero(~np.isnan([sample.columns[each.name] for each in variables]).any(axis=0)))
    if not sample.sizes.all():
        return Unavailable("a class has no complete rows here")
    rule = _at_mix(result.rule, mix)
    dataset = Dataset(
        columns={each.name: sample.columns[each.name] for each in variables},
        labels=sample.labels,
        classes=rule.model.classes,
        outcomes={each.name: each.outcomes for each in variables if each.outcomes},
        weights=sample.weights,
        extras={name: sample.columns[name] for name in result.rule.per_case},
    )
    fit = None if result.rule.saved.table is None else result.rule.saved.table.fit
    table = DataSpec(label="class", labels=dataset.classes, columns=tuple(dataset.columns), fit=fit)
    data = AlignedData(rule.model, table.fitted_on(dataset), dataset, dataset)
    rule = solve(rule.model, averaged_over(rule.policy.losses, dataset))
    try:
        return _risk(sample, mix) - cross_validate(rule, result.rule.limits, data, progress, refit).risk
    except ScenarioError as error:
        return Unavailable(f"with a tenth of these rows held out, {str(error).partition('. ')[0]}")
