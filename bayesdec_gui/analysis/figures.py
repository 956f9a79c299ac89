"""An analysis's overall figures, each on one of its sets of cases."""

from functools import partial

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.evaluation.cases import Cases, DataCases, ModelCases
from bayesdec_gui.evaluation.evaluate import evaluate, is_quick_to_evaluate
from bayesdec_gui.evaluation.evaluator import Evaluator
from bayesdec_gui.evaluation.guessing import likeliest_class
from bayesdec_gui.evaluation.on_new_cases import OnNewCases
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.trial import TrialFigures, TrialThreshold
from bayesdec_gui.model.saved_rule import SavedRule
from bayesdec_gui.model.scenario import stated_positive
from bayesdec_gui.rules.gaussian_pair import GaussianPair
from bayesdec_gui.util.deferred import Cache, Deferred
from bayesdec_gui.util.progress import Progress
from bayesdec_gui.util.ranking import AucEstimate


def performance_on(analysis: Analysis, cases: Cases) -> Deferred[Performance]:
    """Return the performance of the analysis's rule on some cases."""
    key = "performance", cases.basis, type(cases)
    is_quick = analysis.rule_cache.computed(key, partial(is_quick_to_evaluate, analysis.rule, cases))
    return analysis.rule_cache.deferred(
        key, lambda progress: evaluate(analysis.rule, cases, progress=progress), is_quick
    )


def headline(analysis: Analysis) -> Deferred[Performance] | None:
    """Return the overall figures that the answer leads with, or None if the rule has none."""
    if (cases := analysis.cases.headline) is not None:
        return performance_on(analysis, cases)
    return None if (saved := analysis.cases.saved) is None else Deferred.of(saved)


def has_quick_headline(analysis: Analysis) -> bool:
    """Return whether there are cases for the overall figures, which are fast enough for the window's thread."""
    cases = analysis.cases.headline
    return cases is not None and is_quick_to_evaluate(analysis.rule, cases)


def least_error(analysis: Analysis) -> Deferred[Performance]:
    """Return the performance of always naming the likeliest class, under the model. Its risk is the Bayes error."""
    rule, cases = likeliest_class(analysis.rule.model), ModelCases(analysis.model_cache)

    def work(progress: Progress) -> Performance:
        losses = analysis.losses
        if np.array_equal(losses.matrix, rule.policy.losses.matrix) and not (
            losses.rejects or analysis.rule.is_limited
        ):
            return performance_on(analysis, cases).get(progress)
        return evaluate(rule, cases, progress=progress)

    return analysis.prior_cache.deferred("least error", work, is_quick_to_evaluate(rule, cases))


def positive_class(analysis: Analysis) -> int | None:
    """Return the positive one of two classes: the one stated, else the one with the higher values, else the first."""
    if len(analysis.scenario.classes) != 2:
        return None
    if (stated := stated_positive(analysis.scenario)) is not None:
        return stated
    return 0 if analysis.line is None else int(analysis.line.left_to_right[1])


def evaluator_on(analysis: Analysis, cases: Cases) -> Evaluator:
    """Return the source of curves and intervals for the analysis's rule on some cases."""
    # Each kind of cases has caches of its own, since the same names serve for results on any of them.
    model_cache, rule_cache = (
        each.computed(type(cases), Cache) for each in (analysis.model_cache, analysis.rule_cache)
    )
    cross_validation = None
    # No fold chooses the user's cuts again, but the action for a row that lacks the number does come from the fit.
    has_gaps = isinstance(cases, DataCases) and cases.data.dataset.has_gaps
    if has_gaps if analysis.policy.has_fixed_cuts else analysis.scenario.limits:
        from bayesdec_gui.solving.cross_validation import cross_validate  # loaded only where it is needed

        solution = None if analysis.limits is None else analysis.limits.solution
        cross_validation = partial(cross_validate, analysis.rule, analysis.scenario.limits, solution=solution)
    return Evaluator(
        analysis.rule,
        analysis.line,
        cases,
        positive_class(analysis),
        model_cache,
        rule_cache,
        analysis.effort,
        cross_validation,
    )


def evaluator_of(analysis: Analysis) -> Evaluator | None:
    """Return the evaluator on the cases that Evaluate examines, or None if there are none."""
    cases = analysis.cases.examined
    return None if cases is None else analysis.cache.computed("evaluator", partial(evaluator_on, analysis, cases))


def training_evaluator(analysis: Analysis) -> Evaluator | None:
    """Return the evaluator on the rows that chose the rule, or None if there are none at hand."""
    rows = analysis.cases.rows
    return evaluator_on(analysis, rows) if rows is not None and rows.basis == "training data" else None


def on_new_cases(analysis: Analysis) -> Deferred[OnNewCases] | None:
    """Return what to expect on new cases, from the rows or as it was saved; or None unless rows chose the rule."""
    if (evaluator := training_evaluator(analysis)) is not None:
        return evaluator.on_new_cases
    saved = analysis.cases.saved_rule
    if analysis.cases.rows is not None or saved is None or saved.on_new_cases is None:
        return None
    return Deferred.of(OnNewCases.restored(saved.on_new_cases, analysis.losses))


def known_on_new_cases(analysis: Analysis) -> OnNewCases | None:
    """Return what to expect on new cases, or None if there is no such estimate or it is still to come."""
    return None if (deferred := on_new_cases(analysis)) is None else analysis.peek(deferred)


def auc_on_new_cases(analysis: Analysis) -> Deferred[AucEstimate] | None:
    """Return the AUC that goes with `on_new_cases`, or None unless there are two classes."""
    if (evaluator := training_evaluator(analysis)) is not None:
        return evaluator.auc_on_new_cases if evaluator.has_curves else None
    saved = (analysis.cases.saved_rule or SavedRule()).on_new_cases
    return None if saved is None or saved.auc is None else Deferred.of(AucEstimate(saved.auc, saved.auc_interval))


def has_curves(analysis: Analysis) -> bool:
    """Return whether there is a ROC curve, which needs cases of two classes."""
    return (evaluator := evaluator_of(analysis)) is not None and evaluator.has_curves


def cut_intervals(analysis: Analysis) -> Deferred[list[Interval]] | None:
    """Return a bootstrap interval for each threshold, or None if the thresholds were not fitted to the rows."""
    evaluator = None if analysis.data is None else evaluator_of(analysis)
    return evaluator.cut_intervals if evaluator is not None and evaluator.has_cut_intervals else None


def known_cut_intervals(analysis: Analysis) -> list[Interval]:
    """Return the thresholds' intervals, or an empty list if there are none or they are still to come."""
    return [] if (intervals := cut_intervals(analysis)) is None else analysis.peek(intervals) or []


def offers_trial(analysis: Analysis) -> bool:
    """Return whether a threshold of the user's own can be drawn, which needs two classes along one number."""
    line = analysis.line
    has_cases = analysis.cases.examined is not None
    return has_cases and line is not None and line.has_masses and len(analysis.scenario.classes) == 2


def offers_cuts(analysis: Analysis) -> bool:
    """Return whether a cut-off can be scored, which needs cases of two classes along one number."""
    return analysis.line is not None and has_curves(analysis)


def trial_of(analysis: Analysis) -> TrialThreshold | None:
    """Return the user's own threshold, or None if there is none or it cannot be scored."""
    at, cases, positive = analysis.scenario.trial_threshold, analysis.cases.examined, positive_class(analysis)
    if at is None or cases is None or positive is None or (analysis.line is None and not all(analysis.scenario.priors)):
        return None
    return analysis.cache.computed("trial", lambda: TrialThreshold(analysis.rule, cases, at, positive))


def trial_on_line(analysis: Analysis) -> TrialThreshold | None:
    """Return the user's own threshold if it can be drawn along the model's one number."""
    return trial_of(analysis) if analysis.scenario.trial_threshold is not None and offers_trial(analysis) else None


def trial_figures(analysis: Analysis, trial: TrialThreshold) -> Deferred[TrialFigures]:
    """Return how the user's own threshold does."""
    return analysis.cache.deferred("trial", trial.figures, trial.is_quick)


def normal_pair(analysis: Analysis) -> GaussianPair | None:
    """Return the two classes as normals over one variable or several, or None unless the scenario is of that kind."""
    return analysis.prior_cache.computed("normal pair", lambda: GaussianPair.of_model(analysis.rule.model))


def gaussian_pair(analysis: Analysis) -> GaussianPair | None:
    """Return the `normal_pair` if it is over several variables, and so has a boundary in place of thresholds."""
    return normal_pair(analysis) if GaussianPair.describes(analysis.scenario) else None
