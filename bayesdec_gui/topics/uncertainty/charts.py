"""The charts of uncertain inputs: each action's chance of being the best, and what each input is worth knowing."""

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.axis_choice import default_range
from bayesdec_gui.display.charts.figure import Figure, choice_or_first, other_variables_caption
from bayesdec_gui.display.charts.marks import Bars, Chart, Curve, Guide, Mark, Whisker
from bayesdec_gui.display.charts.plot import axis_names
from bayesdec_gui.display.charts.standalone import paired
from bayesdec_gui.display.formats import entered_text, number, only_some
from bayesdec_gui.editing.sheets.colours import MUTED, colours_of_actions
from bayesdec_gui.model.terms import terms
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.topics.uncertainty import result as results

_POINTS = 161
_MOST_BARS = 6
_GROUP_WIDTH = 0.8


def chance_chart(analysis: Analysis, figure: Figure) -> Chart:
    """Plot each action's chance of being the best, along one variable."""
    title, name = "Chance of being the best", choice_or_first(figure.subject, axis_names(analysis.scenario))
    slicer = figure.slicer(analysis, [name])
    rule = analysis.axis or slicer.along(name)
    if isinstance(rule, Rule1D):
        x_range = default_range(analysis, rule)
        x = np.linspace(*x_range, _POINTS).clip(*rule.domain)
        x = np.unique(np.round(x) if rule.is_discrete else x)
        found = analysis.need(results.chances_along(analysis, rule, slicer.held, x))
    else:
        x, x_range = np.arange(len(rule.outcomes), dtype=float), (-0.5, len(rule.outcomes) - 0.5)
        found = analysis.need(results.chances_by_outcome(analysis, name, slicer.held))
    marks, width = list[Mark](), _GROUP_WIDTH / len(found)
    for a, (y, action, colour_id) in enumerate(
        zip(found, analysis.policy.actions, colours_of_actions(analysis.losses), strict=True)
    ):
        if rule.outcomes:
            marks.append(Bars(x, y, (a + 0.5) * width - _GROUP_WIDTH / 2, width, colour_id=colour_id, key=action))
        else:
            marks.append(Curve(x, y, colour_id=colour_id, key=action))
    if not rule.outcomes and (at := rule.position_of(analysis.scenario.observation)) is not None:
        marks.append(Guide(at, f"x = {entered_text(at)}", dash="dotted"))
    caption = other_variables_caption(analysis, slicer, [name])
    return paired(
        title, (rule.name, "probability"), (x_range, (0.0, 1.0)), marks, x_names=rule.outcomes, caption=caption
    )


def worth_chart(analysis: Analysis, _: Figure) -> Chart:
    """Plot bars for what it is worth to know each uncertain input exactly, from the most valuable."""
    title = "The worth of knowing exactly"
    found = analysis.need(results.values(analysis))
    ranked = found.ranked[:_MOST_BARS]
    names = [*(results.input_key(name, analysis.scenario) for name, _ in ranked), "all"]
    worths, is_total = [*(worth for _, worth in ranked), found.everything], [*[False] * len(ranked), True]
    x, y = np.arange(len(names), dtype=float), np.array([each.value for each in worths])
    marks: list[Mark] = [
        Bars(x, y, 0.0, 0.6, [number(each, 2) for each in y], is_total, colour_id=0, key="value"),
        *(
            Whisker(at, (max(w.value - w.error, 0), w.value + w.error), colour_id=MUTED)
            for at, w in zip(x, worths, strict=True)
        ),
    ]
    ranges = (-0.5, len(x) - 0.5), (0.0, 1.15 * float(y.max()) or 1.0)
    labels = "", f"{terms(analysis.scenario).payoff} for this case"
    return paired(
        title, labels, ranges, marks, x_names=names, caption=only_some(len(ranked), len(found.ranked), "inputs")
    )
