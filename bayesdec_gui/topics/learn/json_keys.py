"""Converts the Learn workspace's estimates, predictions and decisions to JSON."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.model.converting import as_builtins
from bayesdec_gui.model.learning_setup import ESTIMATORS
from bayesdec_gui.topics.decide.result import threshold_entries
from bayesdec_gui.topics.learn.adopting import Adoption
from bayesdec_gui.topics.learn.compare_estimates import Candidate, EstimateComparison, Estimates, compare_estimates
from bayesdec_gui.topics.learn.lessons import ConjugateLesson
from bayesdec_gui.topics.learn.text.results import convergence_warning
from bayesdec_gui.util.deferred import Pending, Unavailable
from bayesdec_gui.util.encoding import Json, by_name, finite_or_none


def learning_results(analysis: Analysis) -> Json:
    """Return the ML, MAP and Bayesian estimates and what follows from each, or why they are unavailable."""
    if isinstance(comparison := compare_estimates(analysis), Unavailable):
        return {"learning": {"unavailable": comparison.reason}}
    lesson = comparison.lesson
    remarks = " ".join([*lesson.remarks, *convergence_warning(comparison)])
    summary: Json = {
        "model": comparison.setup.model,
        "cases": comparison.setup.cases_used,
        "exact": comparison.is_exact,
        "remarks": remarks,
    }
    if lesson.sds:
        summary["known_sd"] = by_name(lesson.classes or [lesson.column], lesson.sds)
    if (noise := comparison.noise_estimates) is not None:
        summary["noise_sd"] = _estimate(noise)
    if comparison.setup.simulated:
        summary["simulated"] = True
    if comparison.setup.model == "logistic":
        summary["log_odds_of"] = lesson.classes[0]
    document = {"learning": summary, "estimates": _estimates(comparison)}
    if isinstance(lesson, ConjugateLesson):
        summary["log_evidence"] = lesson.log_evidence
        document["predictions"] = _predictions(lesson)
    elif comparison.chains is not None:
        summary["converged"] = comparison.chains.converged
    if isinstance(comparison.adoption, Adoption):
        document |= _decisions(comparison)
    return document


def _estimate(each: Estimates) -> Json:
    return {
        "parameter": each.name,
        **by_name(("ml", "map"), (each.ml, each.map)),
        "mean": None if isinstance(each.mean, Pending) else finite_or_none(each.mean),
        "interval": by_name(("low", "high"), each.interval) if each.interval else None,
    }


def _estimates(comparison: EstimateComparison) -> list[Json]:
    """Return each parameter's estimates and credible interval, with the sampler's diagnostics if it was used."""
    rows = list(map(_estimate, comparison.estimates))
    if (chains := comparison.chains) is not None:
        for row, *values in zip(rows, chains.mean, chains.error, chains.effective_size, chains.r_hat, strict=True):
            row["sampling"] = by_name(("mean", "monte_carlo_error", "effective_sample_size", "r_hat"), values)
    return rows


def _predictions(lesson: ConjugateLesson) -> list[Json]:
    """Return the distribution of the next case, for each class and each estimator that gives one."""
    rows = []
    for k, class_name in enumerate(lesson.groups):
        for estimator in ESTIMATORS:
            prediction = lesson.prediction(k, estimator)
            if prediction is None:
                continue
            row: Json = {"estimate": estimator}
            if class_name:
                row["class"] = class_name
            if isinstance(prediction, list):
                row["probabilities"] = by_name(lesson.outcomes, prediction)
            else:
                row |= as_builtins(prediction)
            rows.append(row)
    return rows


def _decisions(comparison: EstimateComparison) -> Json:
    """Return the action and the thresholds that each estimator leads to."""
    decisions: list[Json] = []
    thresholds: list[Json] = []
    probability_best = comparison.best_action_probabilities
    for estimator in ESTIMATORS:
        candidate = comparison.candidate(estimator)
        if not isinstance(candidate, Candidate):
            reason = candidate.message if isinstance(candidate, Pending) else candidate.reason
            decisions.append({"estimate": estimator, "unavailable": reason})
            continue
        case, actions = candidate.case, candidate.policy.actions
        decision: Json = {"estimate": estimator, "action": None if case.impossible else actions[case.action]}
        if probability_best is not None and not case.impossible:
            values = probability_best[case.action], comparison.probability_standard_error
            decision |= by_name(("probability_best", "standard_error"), values)
        decisions.append(decision)
        if candidate.line is None:
            continue
        for threshold in threshold_entries(candidate.line):
            entry: Json = {"estimate": estimator, **threshold}
            intervals = comparison.bands if estimator == "predictive" else None
            if isinstance(intervals, dict) and (interval := intervals.get(entry["at"])):
                entry["interval"] = by_name(("low", "high"), interval)
            thresholds.append(entry)
    return {"learnt_decisions": decisions, "learnt_thresholds": thresholds}
