"""Sentences and tables about the post-test probabilities, and the test and treat thresholds."""

from functools import partial

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import (
    Band,
    Block,
    ColouredName,
    Figures,
    Fold,
    Grid,
    Heading,
    KeyFigure,
    Paragraph,
    Span,
    Strip,
    folded_if,
    footnote,
)
from bayesdec_gui.display.estimates import number_cell, rate_cell
from bayesdec_gui.display.formats import count_text, entered_text, percent
from bayesdec_gui.display.rule_words import colour_of_testing, coloured_actions, plainly, typical_text
from bayesdec_gui.topics.post_test.result import PostTest, Stretch, Thresholds, patients, post_test

_MOST_FIGURES = 3
_MOST_UNFOLDED_RESULTS = 8


def post_test_blocks(analysis: Analysis) -> list[Block]:
    """Say whether to test, what each result would mean, and between which pre-test probabilities testing pays."""
    is_long = len(analysis.rule.model.variables[0].outcomes) > _MOST_UNFOLDED_RESULTS
    return [
        Heading("Before and after the test"),
        *folded_if(is_long, "The probability after each result", partial(_blocks, analysis)),
    ]


def brief_blocks(analysis: Analysis) -> list[Block]:
    """Say at a glance whether to test, between which pre-test probabilities that pays, and what each result means."""
    found, actions = post_test(analysis), _actions_by_name(analysis)
    blocks: list[Block] = []
    if thresholds := found.thresholds:
        testing = ColouredName("test first", colour_of_testing(actions.values()))
        spans = [
            Span(testing if each.action is None else plainly(actions[each.action]), _stretch_text(each))
            for each in thresholds.stretches
        ]
        band = Band(spans, [percent(each.low) for each in thresholds.stretches[1:]])
        blocks += [
            Heading("The rule, by pre-test probability"),
            Strip("pre-test probability", [band], _threshold_blocks(found, actions)[1:]),
            *([] if analysis.scenario.observation else [Paragraph(_advice(found), strong=True)]),
        ]
    cells = [rate_cell(each.probability, each.probability_interval or None) for each in found.results]
    names = [f"if {each.outcome}" + (f": {each.action}" if each.action else "") for each in found.results]
    blocks.append(Heading(f"Probability of {found.of}" + ", with 95% intervals" * bool(patients(analysis))))
    if len(cells) <= _MOST_FIGURES:
        return [*blocks, Figures(list(map(KeyFigure.of_cell, names, cells)))]
    if len(cells) <= _MOST_UNFOLDED_RESULTS:
        return [*blocks, Grid(list(zip(names, cells, strict=True)))]
    return blocks[:-1]


def _actions_by_name(analysis: Analysis) -> dict[str, ColouredName]:
    return dict(zip(analysis.losses.actions, coloured_actions(analysis), strict=False))


def _blocks(analysis: Analysis) -> list[Block]:
    found, actions = post_test(analysis), _actions_by_name(analysis)
    rows: list[list[str | ColouredName]] = []
    for each in found.results:
        action = [actions[each.action]] if each.action else []
        rows.append([each.outcome, *action, rate_cell(each.probability, each.probability_interval or None)])
    texts = ("Result", "then") if all(each.action for each in found.results) else ("Result",)
    return [
        Paragraph(_advice(found), strong=True),
        Grid(rows, (*texts, "post-test probability"), len(texts), name="post-test"),
        *footnote(_interval_note(analysis)),
        *_threshold_blocks(found, actions),
        *footnote(f"This is for a case with {typical_text(analysis.scenario)}." if analysis.losses.per_case else ""),
        Fold("The test's accuracy", partial(_accuracy_blocks, found)),
    ]


def _advice(found: PostTest) -> str:
    opening = f"At a pre-test probability of {percent(found.pretest)} for “{found.of}”"
    if not (thresholds := found.thresholds):
        return f"{opening}:"
    action, price = thresholds.action_without_test, entered_text(thresholds.price)
    if thresholds.worth_testing:
        worth = f", and is worth its price of {price}" if thresholds.price else ""
        return f"{opening}, test first: the result decides what to do{worth}."
    if all(each.action == action for each in found.results):
        return f"{opening}, no result would change the action: {action}."
    worth = f"is not worth its price of {price}" if thresholds.price else "gains nothing"
    return f"{opening}, the test {worth}. Without it: {action}."


def _interval_note(analysis: Analysis) -> str:
    if not (cases := patients(analysis)):
        return "There are no intervals, since the numbers of cases behind the test are not given."
    return (
        f"Brackets hold 95% intervals, from {count_text(sum(cases))} cases. The pre-test probability is taken as known."
    )


def _threshold_blocks(found: PostTest, actions: dict[str, ColouredName]) -> list[Block]:
    if not (thresholds := found.thresholds):
        return footnote(f"There are no test and treat thresholds: {found.why_no_thresholds}.")
    rows: list[list[str | ColouredName]] = [
        [_stretch_text(each), "test first" if each.action is None else actions[each.action]]
        for each in thresholds.stretches
    ]
    return [Paragraph(_threshold_sentence(thresholds)), Grid(rows, ("Pre-test probability", "then"), text_columns=2)]


def _threshold_sentence(thresholds: Thresholds) -> str:
    low, high, price = thresholds.test_threshold, thresholds.treat_threshold, entered_text(thresholds.price)
    if low is None or high is None:
        gain = f"is the test worth its price of {price}" if thresholds.price else "does a result change the action"
        return f"At no pre-test probability {gain}."
    allowing = ", allowing for the price" if thresholds.price else ""
    return f"The test threshold is {percent(low)}, and the treat threshold is {percent(high)}{allowing}."


def _stretch_text(stretch: Stretch) -> str:
    if stretch.low == 0:
        return "any" if stretch.high == 1 else f"below {percent(stretch.high)}"
    return (
        f"above {percent(stretch.low)}" if stretch.high == 1 else f"{percent(stretch.low)} to {percent(stretch.high)}"
    )


def _accuracy_blocks(found: PostTest) -> list[Block]:
    rows = []
    if rates := found.accuracy:
        rows.append(("Sensitivity", rate_cell(rates.sensitivity, rates.sensitivity_interval or None)))
        rows.append(("Specificity", rate_cell(rates.specificity, rates.specificity_interval or None)))
    for each in found.results:
        rows.append(
            (f"LR of {each.outcome}", number_cell(each.likelihood_ratio, each.likelihood_ratio_interval or None))
        )
    return [Grid(rows, ("The test", ""))]
