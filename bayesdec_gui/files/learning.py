"""What is learnt, as JSON."""

from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.converting import as_builtins
from bayesdec_gui.core.learning.consequences import Candidate, Learnt, learnt_or_why_not
from bayesdec_gui.core.learning.lessons import ConjugateLesson
from bayesdec_gui.core.learning.setup import ESTIMATORS
from bayesdec_gui.core.line import Line
from bayesdec_gui.files.encoding import Json, finite, named, threshold_entries
from bayesdec_gui.words.learning import convergence_warning


def learning_results(analysis: Analysis) -> Json:
    if analysis.scenario.learning is None:
        return {}
    if isinstance(learnt := learnt_or_why_not(analysis), str):
        return {"learning": {"unavailable": learnt}}
    lesson, remarks = learnt.lesson, " ".join([*learnt.lesson.remarks, *convergence_warning(learnt)])
    about: Json = {
        "model": learnt.setup.model,
        "cases": learnt.setup.used,
        "exact": learnt.is_exact,
        "remarks": remarks,
    }
    if lesson.sds:
        about["known_sd"] = named(lesson.classes or [lesson.column], lesson.sds)
    if learnt.setup.model == "logistic":
        about["log_odds_of"] = lesson.classes[0]
    found = {"learning": about, "estimates": _estimates(learnt)}
    if isinstance(lesson, ConjugateLesson):
        about["log_evidence"], found["predictions"] = lesson.log_evidence, _predictions(lesson)
    elif learnt.chains is not None:
        about["converged"] = learnt.chains.converged
    return found | (_decisions(learnt) if learnt.adoption else {})


def _estimates(learnt: Learnt) -> list[Json]:
    rows: list[Json] = [
        {
            "parameter": each.name,
            **named(("ml", "map"), (each.ml, each.map)),
            "mean": None if each.mean is None else finite(each.mean),
            "interval": each.interval and named(("low", "high"), each.interval),
        }
        for each in learnt.estimates
    ]
    if (chains := learnt.chains) is not None:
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


def _decisions(learnt: Learnt) -> Json:
    decisions, thresholds, chances = list[Json](), list[Json](), learnt.chances
    for how in ESTIMATORS:
        if not isinstance(found := learnt.candidate(how), Candidate):
            decisions.append({"estimate": how, "unavailable": found})
            continue
        case, actions = found.case, found.policy.actions
        decisions.append({"estimate": how, "action": None if case.impossible else actions[case.action]})
        if chances is not None and not case.impossible:
            decisions[-1] |= named(("probability_best", "standard_error"), (chances[case.action], learnt.chance_error))
        cuts = threshold_entries(found.rule) if isinstance(found.rule, Line) else []
        own: list[Json] = [{"estimate": how, **cut} for cut in cuts]
        for entry in own:
            if how == "predictive" and (band := (learnt.bands or {}).get(entry["at"])):
                entry["interval"] = named(("low", "high"), band)
        thresholds += own
    return {"learnt_decisions": decisions, "learnt_thresholds": thresholds}
