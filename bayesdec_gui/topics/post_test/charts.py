"""The chart of the post-test against the pre-test probability, with the test and treat thresholds."""

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.marks import Area, Band, Chart, Curve, Dash, Dot, Guide, Mark, Point
from bayesdec_gui.display.estimates import rate_cell
from bayesdec_gui.display.formats import percent
from bayesdec_gui.display.rule_words import colour_of_testing, coloured_actions
from bayesdec_gui.editing.sheets.colours import MUTED, TEXT
from bayesdec_gui.topics.post_test.result import PostTest, after, class_order, post_test, switches

_MOST_MARKED_RESULTS = 6  # with more, the curves get no bands, dots or names
# Even steps in the log odds follow the sharp bend that a strong result has near 0 or 1.
_PRETESTS = np.unique([*np.linspace(0, 1, 101), *(1 / (1 + np.exp(np.linspace(-12, 12, 241))))])


def post_test_chart(analysis: Analysis) -> Chart:
    """Return the chart of the probability after each result, over bands that say where to test."""
    found = post_test(analysis)
    marks = [*_threshold_marks(analysis, found), *_result_marks(analysis, found)]

    def read_out(point: Point) -> str:
        p = min(max(point.x, 0.0), 1.0)
        shown = found.results[:_MOST_MARKED_RESULTS]
        texts = (f"{each.outcome} {percent(float(after(p, each.likelihood_ratio)))}" for each in shown)
        return "   ·   ".join([f"pre-test {percent(p)}", *texts])

    return Chart(
        title=f"The probability of “{found.of}” after the test",
        x_label="pre-test probability",
        y_label="post-test probability",
        x_range=(0.0, 1.0),
        y_range=(0.0, 1.0),
        marks=marks,
        zooms=False,
        read_out=read_out,
    )


def _threshold_marks(analysis: Analysis, found: PostTest) -> list[Mark]:
    if not (thresholds := found.thresholds):
        return []
    actions = coloured_actions(analysis)[:-1]
    colours = {name: each.colour_id for name, each in zip(analysis.policy.actions, actions, strict=True)}
    marks: list[Mark] = [
        Band(
            each.low,
            each.high,
            each.action or "test first",
            colour_id=colours[each.action] if each.action else colour_of_testing(actions),
            is_answer=True,
        )
        for each in thresholds.stretches
    ]
    for name, at in (("test", thresholds.test_threshold), ("treat", thresholds.treat_threshold)):
        if at is not None:
            marks.append(Guide(at, f"{name} threshold {percent(at)}", dash="dashed", is_answer=True))
    for each in switches(analysis):
        text = f"{actions[each.above]} above {percent(each.at)}"
        marks.append(Guide(each.at, text, horizontal=True, dash="dotted", is_answer=True))
    return marks


def _result_marks(analysis: Analysis, found: PostTest) -> list[Mark]:
    """Return a curve for each result, in the colour of the class that it favours."""
    marks: list[Mark] = [Curve(np.array([0.0, 1.0]), np.array([0.0, 1.0]), width=1, colour_id=MUTED)]
    order, is_few = class_order(analysis), len(found.results) <= _MOST_MARKED_RESULTS
    dashes: tuple[Dash, ...] = ("solid", "dashed", "dotted")
    for i, each in enumerate(found.results):
        ratio = each.likelihood_ratio
        colour = TEXT if ratio == 1 else order[ratio < 1]
        if is_few and (ends := each.likelihood_ratio_interval):
            marks.append(
                Area(_PRETESTS, after(_PRETESTS, ends.low), after(_PRETESTS, ends.high), 0.2, colour_id=colour)
            )
        key = each.outcome if is_few else ""
        marks.append(Curve(_PRETESTS, after(_PRETESTS, ratio), dash=dashes[i % 3], colour_id=colour, key=key))
        if is_few:
            at = Point(found.pretest, each.probability)
            marks.append(Dot(at, label=rate_cell(each.probability), colour_id=colour))
    return marks
