"""The questions that the Learn workspace answers, one at a time, each with its plots and its text."""

from collections.abc import Callable
from typing import NamedTuple

from bayesdec_gui.display.document import Block, Paragraph, numbered
from bayesdec_gui.topics.learn.charts.catalogue import lesson_plots
from bayesdec_gui.topics.learn.compare_estimates import EstimateComparison
from bayesdec_gui.topics.learn.text import decisions, results
from bayesdec_gui.topics.learn.text.steps import lesson_steps

DECISIONS = "What would each estimate decide?"
STEPS = "How are ML and MAP worked out?"
SAMPLER = "Can the sampler be trusted?"


class Question(NamedTuple):
    """Holds the plots and the text that answer one question."""

    plots: tuple[str, ...]
    blocks: Callable[[EstimateComparison, int], list[Block]]
    """Takes the position of the chosen parameter too. The first block is the answer in one sentence."""


def _step_blocks(comparison: EstimateComparison, position: int) -> list[Block]:
    answer = "ML is where the log-likelihood peaks, and MAP is where it peaks once the log of the prior is added."
    return [Paragraph(answer, strong=True), *numbered(lesson_steps(comparison.lesson, position))]


_QUESTIONS = {
    "What do the cases say?": Question(("parameter", "data"), results.estimate_blocks),
    DECISIONS: Question(("thresholds",), lambda each, _: decisions.decision_blocks(each)),
    "What will the next case be?": Question(("prediction",), lambda each, _: results.prediction_blocks(each)),
    "How much does the prior matter?": Question(
        ("fading", "weights", "ridge"), lambda each, _: results.prior_blocks(each)
    ),
    "Which prior is “uninformative”?": Question(("slopes", "fans"), lambda each, _: results.prior_blocks(each)),
    STEPS: Question((), _step_blocks),
    SAMPLER: Question(("traces",), lambda each, _: results.sampler_blocks(each)),
}


def lesson_questions(comparison: EstimateComparison) -> dict[str, Question]:
    """Return the questions that suit a lesson, each with those of its plots that apply, in the order to offer them."""
    available, offered = lesson_plots(comparison.analysis), {}
    for text, question in _QUESTIONS.items():
        plots = tuple(f"learn-{name}" for name in question.plots if f"learn-{name}" in available)
        if plots or text in (DECISIONS, STEPS):
            offered[text] = question._replace(plots=plots)
    return offered
