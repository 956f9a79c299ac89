"""Draws a sheet of exercises whose answers differ, and of which none is degenerate or a near tie."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bayesdec_gui.editing.edits.repeats import without_repeats
from bayesdec_gui.model.learning_setup import SEEDS
from bayesdec_gui.model.scenario import Scenario, model_of
from bayesdec_gui.rules.case import Case
from bayesdec_gui.rules.rule import Rule, unlimited_rule
from bayesdec_gui.topics.exercises.exercise import TOPICS, Exercise, Topic, why_not_asked
from bayesdec_gui.topics.exercises.round_numbers import BadDraw, RoundNumbers
from bayesdec_gui.topics.exercises.varying import is_workable, simplified, varied, varied_lesson, with_reject_option
from bayesdec_gui.topics.steps.by_hand import line_by_hand
from bayesdec_gui.topics.steps.error_terms import few_cases
from bayesdec_gui.topics.steps.family_formulas import corners
from bayesdec_gui.util.checks import Domain, ScenarioError
from bayesdec_gui.util.numerals import round_significant
from bayesdec_gui.util.progress import Progress, ignore_progress

COUNT = Domain("a whole number from 1 to 10,000", 1, 10_000, whole=True)
_TRIES_BY_REACH = {2: 500, 3: 250, 4: 250, 5: 250, 7: 250, 9: 250, 12: 250}  # the roundest numbers get the most tries
_CLEAR_LEAD = 0.1  # of the best action over the next, as a share of the larger risk
_CLEAR_OF_LEVEL = 0.02
_LEAST_DOUBT = 0.02
_LEAST_WEIGHT = 0.05  # a smaller one is lost in a student's rounding


class ExerciseSheet(NamedTuple):
    """Holds some exercises, with the title and the seed that they were made from."""

    title: str
    seed: int
    exercises: list[Exercise]
    remarks: list[str]
    """Sentences that say what of the scenario had to be left out."""


def obstacles(scenario: Scenario) -> dict[Topic, str]:
    """Return for each topic why it cannot be asked of a scenario, or "" if it can."""
    rule = unlimited_rule(simplified(scenario))
    return {topic: why_not_asked(rule, topic) for topic in TOPICS}


def usual_topics(scenario: Scenario) -> tuple[Topic, ...]:
    """Return the topics that suit a scenario as it is: the reject band and ML against MAP only if it has them."""
    if scenario.learning is not None and not scenario.learning.is_stated and not scenario.features:
        return ("estimates",)
    lacking = {"reject": scenario.reject is None, "estimates": not (scenario.learning and scenario.learning.cases)}
    return tuple(topic for topic, obstacle in obstacles(scenario).items() if not obstacle and not lacking.get(topic))


def draw_sheet(
    scenario: Scenario, count: int, seed: int, topics: Sequence[str] | None = None, progress: Progress = ignore_progress
) -> ExerciseSheet:
    """Draw `count` variants of a scenario. With the same seed, a longer sheet starts with a shorter one's exercises.

    Raises ScenarioError if a topic does not apply, or if the scenario does not have that many good variants.
    """
    COUNT.check(count, "the number of exercises")
    SEEDS.check(seed, "the seed")
    asked, template = _checked_topics(scenario, topics), simplified(scenario)
    if "reject" in asked and template.reject is None:
        template = with_reject_option(template)
    random, exercises, used = np.random.default_rng(int(seed)), list[Exercise](), _UsedAnswers()
    actions_in_use = _actions_in_use(unlimited_rule(template))

    def good_variants() -> Iterator[Exercise]:
        """Yield the draws that make good exercises, from the nearest to the scenario to the furthest."""
        for reach, tries in _TRIES_BY_REACH.items():
            numbers = RoundNumbers(random, reach)
            for _ in range(tries):
                try:
                    lesson = varied_lesson(scenario, numbers) if "estimates" in asked else None
                    exercise = Exercise(replace(varied(template, numbers), learning=lesson), asked)
                    if asked != ("estimates",):  # that sheet does not show the decision problem
                        _check_problem(exercise, actions_in_use)
                    _check_answers(exercise)
                except (BadDraw, ScenarioError):
                    continue
                yield exercise

    while len(exercises) < count:
        progress(len(exercises) / count)
        if (exercise := used.first_new(good_variants())) is None:
            raise ScenarioError(_shortage_text(len(exercises)))
        exercises.append(exercise)
    return ExerciseSheet(scenario.title, int(seed), exercises, _remarks(scenario))


class _UsedAnswers:
    """Keeps the answers of a sheet so far, so that each new exercise can be made to differ."""

    def __init__(self) -> None:
        self._by_exercise: set[tuple[object, ...]] = set()
        self._by_topic: set[object] = set()
        self._tries_for_all_to_differ = 40

    def first_new(self, candidates: Iterable[Exercise]) -> Exercise | None:
        """Return the first exercise whose every answer is new, or after some tries one that is new as a whole."""
        for tries, exercise in enumerate(candidates):
            answers = tuple(_printed_answers(exercise))
            if answers in self._by_exercise:
                continue
            if not self._by_topic.isdisjoint(answers):
                if tries < self._tries_for_all_to_differ:
                    continue
                # Some topic is running out of answers, so later exercises need not try as long.
                self._tries_for_all_to_differ = max(self._tries_for_all_to_differ // 2, 2)
            self._by_exercise.add(answers)
            self._by_topic.update(answers)
            return exercise
        return None


def _checked_topics(scenario: Scenario, topics: Sequence[str] | None) -> tuple[Topic, ...]:
    if topics is None:
        return usual_topics(scenario)
    if not topics or not set(topics) <= set(TOPICS):
        wrong = next((f"“{each}” is not a question" for each in topics if each not in TOPICS), "no question is chosen")
        raise ScenarioError(f"{wrong}; choose from {', '.join(TOPICS)}")
    for topic, obstacle in obstacles(scenario).items():
        if topic in topics and obstacle:
            raise ScenarioError(f"the question “{topic}” cannot be asked here: {obstacle}")
    return tuple(topic for topic in TOPICS if topic in topics)


def _shortage_text(found: int) -> str:
    if found:
        return f"only {found:,} variants with different answers were found; ask for fewer, or for more questions"
    return (
        "no variant near this scenario has a clear answer to each question; ask fewer questions, or make the classes "
        "overlap and each action the best somewhere"
    )


def _remarks(scenario: Scenario) -> list[str]:
    remarks = []
    if not is_workable(model_of(scenario).features) and is_workable(model_of(without_repeats(scenario)).features):
        remarks.append("These repeated observations are too much to work by hand, so each exercise has only one.")
    elif not is_workable(model_of(scenario).features):
        remarks.append("These features are too much to work by hand, so each exercise states its case's likelihoods.")
    if scenario.limits:
        remarks.append("The exercises leave out the limits.")
    if scenario.fixed_cuts is not None:
        remarks.append("The exercises ask for the best rule, and leave out your own cuts.")
    return remarks


def _printed_answers(exercise: Exercise) -> list[tuple[object, ...]]:
    """Return each topic's answers, rounded as a student would give them."""
    by_topic = exercise.answers.items()
    return [(topic, *(round_significant(each.value, each.digits) for each in answers)) for topic, answers in by_topic]


def _actions_in_use(rule: Rule) -> set[int]:
    """Return the actions that the rule takes, or for two classes those that some posterior calls for."""
    if rule.line is not None:
        return {region.action for region in rule.line.regions if region.probability > 1e-3}
    return {action for cut in rule.odds_cuts for action in (cut.below, cut.above)}


def _is_clear(case: Case) -> bool:
    """Return whether a case's action leads by enough that rounding cannot change it."""
    if case.impossible:
        return False
    level = case.policy.confidence_level
    if level is not None and abs(case.posteriors.max() - level) < _CLEAR_OF_LEVEL:
        return False
    risks = case.risks if level is None else case.risks[: case.policy.reject]
    best, second = np.sort(risks)[:2]
    return bool(second - best > _CLEAR_LEAD * max(abs(best), abs(second)))


def _check_problem(exercise: Exercise, actions_in_use: set[int]) -> None:
    """Raise BadDraw if an exercise's decision problem is degenerate, or has a near tie."""
    scenario, rule, case = exercise.scenario, exercise.analysis.rule, exercise.analysis.case
    if not _is_clear(case):
        raise BadDraw
    if (line := line_by_hand(rule)) is not None and not line.is_discrete:
        jumps = {x for each in line.densities if each.family() in ("formula", "uniform") for x in corners(each)}
        if scenario.observation.get(line.name) in jumps:  # the problem does not say which side such a point is on
            raise BadDraw
    doubt = min(_LEAST_DOUBT, 2 * min(filter(None, scenario.priors)))
    possible = case.posteriors[case.posteriors > 0]
    is_too_sure = possible.max() > 1 - doubt or possible.min() < doubt / 10
    is_uninformative = bool(scenario.features) and np.abs(case.posteriors - scenario.priors).max() < doubt
    if is_too_sure or is_uninformative or not _actions_in_use(rule) >= actions_in_use:
        raise BadDraw
    if (axis := rule.axis) is not None and axis.has_masses and len({each.action for each in axis.regions}) < 2:
        raise BadDraw
    if not all(each.impossible or _is_clear(each) for each in _other_cases(exercise)):
        raise BadDraw


def _check_answers(exercise: Exercise) -> None:
    """Raise BadDraw if a question has no answer, a trivial one, or two that a student could mistake for each other."""
    for topic, answers in exercise.answers.items():
        is_trivial = not answers or (topic == "error" and answers[0].value < 0.002)
        pairs = pairwise(
            each for each in answers if each.quantity not in ("posterior", "risk", "coefficient", "weight")
        )
        are_alike = any(abs(a.value - b.value) <= 3 * (a.tolerance + b.tolerance) for a, b in pairs)
        is_trivial |= any(each.quantity == "weight" and abs(each.value) < _LEAST_WEIGHT for each in answers)
        if is_trivial or are_alike or not np.isfinite([each.value for each in answers]).all():
            raise BadDraw


def _other_cases(exercise: Exercise) -> list[Case]:
    """Return the other cases that a student must decide: the counts beside a threshold, or every outcome."""
    rule, cases = exercise.analysis.rule, list[Case]()
    for each in [rule] if exercise.scenario.reject is None else [rule, exercise.without_reject.rule]:
        if (line := line_by_hand(each)) is not None and line.is_discrete:
            cases += [each.case({line.name: cut.at + side}) for cut in line.thresholds for side in (-0.5, 0.5)]
    if "error" in exercise.topics and rule.line is None:
        cases += few_cases(rule)
    return cases
