"""Puts a lesson's estimates, predictions and decisions together as one record, which is its JSON."""

from contextlib import suppress

from msgspec import UNSET, UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.model.converting import as_builtins
from bayesdec_gui.model.learning_setup import ESTIMATORS, LearningModel
from bayesdec_gui.topics.learn.decisions import Decision, Threshold, decisions_in
from bayesdec_gui.topics.learn.estimates import Estimate, Learnt, learnt_in
from bayesdec_gui.topics.learn.lessons import ConjugateLesson
from bayesdec_gui.util.deferred import Unavailable
from bayesdec_gui.util.encoding import Json, by_name
from bayesdec_gui.util.records import Record, as_json, if_any


class Summary(Record, frozen=True):
    """Holds what was learnt from, and how far the estimates can be trusted."""

    model: LearningModel
    cases: int
    exact: bool
    remarks: str
    known_sd: dict[str, float] | UnsetType
    noise_sd: Estimate | UnsetType
    simulated: bool | UnsetType
    log_odds_of: str | UnsetType
    log_evidence: float | UnsetType | None
    """None if a conjugate prior is improper. A regression has none."""
    converged: bool | UnsetType


class LessonRecord(Record, frozen=True):
    """Holds the sections that a lesson adds to a scenario's results."""

    learning: Summary
    estimates: list[Estimate]
    predictions: list[Json] | UnsetType
    """The distribution of the next case, under the keys that its family has in a scenario file."""
    learnt_decisions: list[Decision] | UnsetType
    learnt_thresholds: list[Threshold] | UnsetType


def lesson_record(analysis: Analysis) -> LessonRecord:
    """Return the three estimates and what follows from each. Raises Unavailable if the cases do not suit the model."""
    learnt, decisions = learnt_in(analysis), None
    with suppress(Unavailable):  # a lesson need not have classes to decide between
        decisions = decisions_in(analysis)
    return LessonRecord(
        learning=_summary(learnt),
        estimates=learnt.estimates,
        predictions=_predictions(learnt.lesson) if isinstance(learnt.lesson, ConjugateLesson) else UNSET,
        learnt_decisions=decisions.rows if decisions else UNSET,
        learnt_thresholds=decisions.thresholds if decisions else UNSET,
    )


def learning_results(analysis: Analysis) -> Json:
    """Return the lesson's record as JSON."""
    return as_json(lesson_record(analysis))


def _summary(learnt: Learnt) -> Summary:
    lesson, setup = learnt.lesson, learnt.lesson.setup
    return Summary(
        model=setup.model,
        cases=setup.cases_used,
        exact=lesson.is_exact,
        remarks=" ".join(learnt.remarks),
        known_sd=by_name(lesson.classes or [lesson.column], lesson.sds) or UNSET,
        noise_sd=if_any(learnt.noise),
        simulated=setup.simulated or UNSET,
        log_odds_of=lesson.classes[0] if setup.model == "logistic" else UNSET,
        log_evidence=lesson.log_evidence if isinstance(lesson, ConjugateLesson) else UNSET,
        converged=learnt.chains.converged if learnt.chains else UNSET,
    )


def _predictions(lesson: ConjugateLesson) -> list[Json]:
    """Return the distribution of the next case, for each class and each estimator that gives one."""
    return [
        {"estimate": how, **({"class": name} if name else {})}
        | ({"probabilities": by_name(lesson.outcomes, found)} if isinstance(found, list) else as_builtins(found))
        for k, name in enumerate(lesson.groups)
        for how in ESTIMATORS
        if (found := lesson.prediction(k, how)) is not None
    ]
