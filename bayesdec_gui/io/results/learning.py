"""What is learnt, as JSON."""

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.learn.adopting import Adoption
from bayesdec_gui.core.learn.compare_estimates import Candidate, EstimateComparison, compare_estimates
from bayesdec_gui.core.learn.lessons import ConjugateLesson
from bayesdec_gui.core.model.converting import as_builtins
from bayesdec_gui.core.model.learning_setup import ESTIMATORS
from bayesdec_gui.core.util.deferred import Pending, Unavailable
from bayesdec_gui.io.encoding import Json, finite, named, threshold_entries
from bayesdec_gui.text.learning import convergence_warning


def learning_results(analysis: Analysis) -> Json:
    if isinstance(comparison := compare_estimates(analysis), Unavailable):
        return {"learning": {"unavailable": comparison.reason}}
    lesson, remarks = comparison.lesson, " ".join([*comparison.lesson.remarks, *convergence_warning(comparison)])
    about: Json = {
        "model": comparison.setup.model,
        "cases": comparison.setup.used,
        "exact": comparison.is_exact,
        "remarks": remarks,
    }
    if lesson.sds:
        about["known_sd"] = named(lesson.classes or [lesson.column], lesson.sds)
    if comparison.setup.model == "logistic":
        about["log_odds_of"] = lesson.classes[0]
    found = {"learning": about, "estimates": _estimates(comparison)}
    if isinstance(lesson, ConjugateLesson):
        about["log_evidence"], found["predictions"] = lesson.log_evidence, _predictions(lesson)
    elif comparison.chains is not None:
        about["converged"] = comparison.chains.converged
    return found | (_decisions(comparison) if isinstance(comparison.adoption, Adoption) else {})


def _estimates(comparison: EstimateComparison) -> list[Json]:
    rows: list[Json] = [
        {
            "parameter": each.name,
            **named(("ml", "map"), (each.ml, each.map)),
            "mean": None if isinstance(each.mean, Pending) else finite(each.mean),
            "interval": each.interval and named(("low", "high"), each.interval),
        }
        for each in comparison.estimates
    ]
    if (chains := comparison.chains) is not None:
        for row, *values in zip(rows, chains.mean, chains.error, chains.effective_size, chains.r_hat, strict=True):
            row["sampling"] = named(("mean", "monte_carlo_error", "effective_sample_size", "r_hat"), values)
    return rows


def _predictions(lesson: ConjugateLesson) -> list[Json]:
    return [
        {"estimate": how, **({"class": name} if name else {})}
        | ({"probabilities": named(lesson.outcomes, found)} if isinstance(found, list) else as_builtins(found))
        for k, name in enumerate(lesson.groups)
        for how in ESTIMATORS
        if (found := lesson.prediction(k, how)) is not None
    ]


def _decisions(comparison: EstimateComparison) -> Json:
    decisions, thresholds, chances = list[Json](), list[Json](), comparison.chances
    for how in ESTIMATORS:
        if not isinstance(found := comparison.candidate(how), Candidate):
            decisions.append(
                {"estimate": how, "unavailable": found.message if isinstance(found, Pending) else found.reason}
            )
            continue
        case, actions = found.case, found.policy.actions
        decisions.append({"estimate": how, "action": None if case.impossible else actions[case.action]})
        if chances is not None and not case.impossible:
            decisions[-1] |= named(
                ("probability_best", "standard_error"), (chances[case.action], comparison.chance_error)
            )
        cuts = [] if found.line is None else threshold_entries(found.line)
        own: list[Json] = [{"estimate": how, **cut} for cut in cuts]
        for entry in own:
            if how == "predictive" and isinstance(bands := comparison.bands, dict) and (band := bands.get(entry["at"])):
                entry["interval"] = named(("low", "high"), band)
        thresholds += own
    return {"learnt_decisions": decisions, "learnt_thresholds": thresholds}
