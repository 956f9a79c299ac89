"""The questions that the Learn workspace answers, one at a time, each with its plots and its text."""

from collections.abc import Callable
from typing import NamedTuple

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.lesson import is_only_a_lesson
from bayesdec_gui.display.document import Block, Paragraph, numbered
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.topics.learn.adopting import Adoption
from bayesdec_gui.topics.learn.candidates import adoption_in
from bayesdec_gui.topics.learn.charts.catalogue import lesson_plots
from bayesdec_gui.topics.learn.estimates import learnt_in, lesson_in, setup_in
from bayesdec_gui.topics.learn.targets import target_named, targets_in
from bayesdec_gui.topics.learn.text import decisions, losses, results
from bayesdec_gui.topics.learn.text.steps import lesson_steps
from bayesdec_gui.util.deferred import Unavailable

LOSS = "Which estimate costs least?"
DECISIONS = "What would each estimate decide?"
STEPS = "How are ML and MAP worked out?"
SAMPLER = "Can the sampler be trusted?"


class Question(NamedTuple):
    """Holds the plots and the text that answer one question."""

    plots: tuple[str, ...]
    blocks: Callable[[Analysis, int], list[Block]]
    """Takes the position of the chosen subject too. The first block is the answer in one sentence."""


def _step_blocks(analysis: Analysis, position: int) -> list[Block]:
    answer = "ML is where the log-likelihood peaks, and MAP is where it peaks once the log of the prior is added."
    return [Paragraph(answer, strong=True), *numbered(lesson_steps(lesson_in(analysis), position))]


def _prior_blocks(analysis: Analysis, _: int) -> list[Block]:
    return results.prior_blocks(learnt_in(analysis))


def _loss_blocks(analysis: Analysis, position: int) -> list[Block]:
    return losses.loss_blocks(analysis, targets_in(analysis)[position].name)


_QUESTIONS = {
    LOSS: Question(("loss", "losses"), _loss_blocks),
    "What do the cases say?": Question(
        ("parameter", "data"), lambda each, i: results.estimate_blocks(learnt_in(each), i)
    ),
    DECISIONS: Question(("thresholds",), lambda each, _: decisions.decision_blocks(each)),
    "What will the next case be?": Question(
        ("prediction",), lambda each, _: results.prediction_blocks(lesson_in(each))
    ),
    "How much does the prior matter?": Question(("fading", "weights", "ridge"), _prior_blocks),
    "Which prior is “uninformative”?": Question(("slopes", "fans"), _prior_blocks),
    STEPS: Question((), _step_blocks),
    SAMPLER: Question(("traces",), lambda each, _: results.sampler_blocks(learnt_in(each))),
}


def lesson_questions(analysis: Analysis) -> dict[str, Question]:
    """Return the questions that suit the lesson, if there is one, in order and each with its plots that apply."""
    if not (available := lesson_plots(analysis)):
        return {}
    setup, offered = setup_in(analysis), {}
    for text, question in _QUESTIONS.items():
        plots = tuple(f"learn-{name}" for name in question.plots if f"learn-{name}" in available)
        if plots or (text == STEPS and not setup.is_stated) or (text == DECISIONS and _adoption(analysis)):
            offered[text] = question._replace(plots=plots)
    asides = {LOSS: not setup.loss, DECISIONS: is_only_a_lesson(analysis.scenario)}
    return dict(sorted(offered.items(), key=lambda pair: asides.get(pair[0], False)))


def _adoption(analysis: Analysis) -> Adoption | None:
    try:
        return adoption_in(analysis)
    except Unavailable:
        return None


def feeds_the_decision(analysis: Analysis, question: str) -> bool:
    """Return whether what is learnt goes into the scenario's own tables, so that they belong beside this question."""
    if question != DECISIONS and is_only_a_lesson(analysis.scenario):
        return False
    if not question:  # the cases do not suit the model, which the user is about to mend
        return setup_in(analysis).label is not None
    return (adoption := _adoption(analysis)) is not None and not adoption.starts_afresh


@when_ready(if_none=results.UNSUITABLE)
def answer_blocks(analysis: Analysis, question: str, subject: str) -> list[Block]:
    """Return the answer to a question about one parameter, followed by any warnings and then the details."""
    if question == LOSS:
        position = targets_in(analysis).index(target_named(analysis, subject))
    else:
        lesson = lesson_in(analysis)
        position = lesson.names.index(subject) if subject in lesson.names else lesson.main_parameter
    answer, *details = _QUESTIONS[question].blocks(analysis, position)
    return [answer, *results.warning_blocks(analysis), *details]
