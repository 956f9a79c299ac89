"""The plot that compares the decision regions under the three estimates."""

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import other_variables_caption
from bayesdec_gui.display.charts.marks import Chart, Curve, Drag, Guide, IntervalBand, Mark, Note, Patch, Point
from bayesdec_gui.display.charts.standalone import empty_chart, padded_range, paired
from bayesdec_gui.display.formats import entered_text
from bayesdec_gui.display.rule_words import edge_texts
from bayesdec_gui.editing.edits.features import observe
from bayesdec_gui.editing.sheets.colours import MUTED, colours_of_actions
from bayesdec_gui.model.scenario import Scenario, variable
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.topics.learn.candidates import (
    candidates_in,
)
from bayesdec_gui.topics.learn.decisions import bands_in
from bayesdec_gui.topics.learn.estimates import setup_in
from bayesdec_gui.topics.learn.text.decisions import ESTIMATES
from bayesdec_gui.util.numerals import rounded

_TITLE = "Thresholds"


def thresholds(analysis: Analysis, _: int) -> Chart:
    """Plot the regions along the learnt variable in a row for each estimate, with the thresholds' credible bands."""
    found = candidates_in(analysis)
    if not (candidates := found.ready):
        return empty_chart(_TITLE, found.waiting.get("predictive", "No estimate exists yet."))
    first = next(iter(candidates.values()))
    name, colours = first.variables[0], colours_of_actions(first.policy.losses)
    axis, observed = variable(first.scenario, name), first.scenario.observation.get(name)
    low, high = -0.5, len(axis.outcomes) - 0.5
    if not axis.outcomes:
        lines = [each.line for each in candidates.values() if each.line]
        low, high = _x_range(setup_in(analysis).numbers[name].tolist(), lines)
    bands = list((bands_in(analysis, found) or {}).values())
    width = high - low
    near_band_ends = [end for band in bands for end in band if low - width < end < high + width]
    low, high = padded_range([low, high, *near_band_ends], 0.02 if bands else 0.0)
    marks: list[Mark] = []
    for row, how in enumerate(reversed(ESTIMATES)):
        rule = candidates[how].axis if how in candidates else None
        if rule is None:
            reason = found.waiting.get(how, "no estimate")
            marks.append(Note(Point((low + high) / 2, row - 0.1), reason, colour_id=MUTED))
        else:
            marks += _row_marks(rule, row, colours, observed if isinstance(observed, float) else None)

    marks += [
        IntervalBand(*each, colour_id=ESTIMATES["predictive"].colour_id, key="95% credible band") for each in bands
    ]

    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        at = min(max(end.x, low + 1e-9), high - 1e-9)  # just inside the view, so that it rounds to an outcome
        if axis.outcomes:
            return observe(analysis.scenario, {name: axis.outcomes[round(at)]})
        value = float(round(at)) if axis.counts else rounded(at, pixel.x)
        return observe(analysis.scenario, {name: value})

    drag = Drag("the observation", move)
    if observed is not None:
        marks.append(Guide(axis.code(observed), f"x = {entered_text(observed)}", handle=True, drag=drag))
    return paired(
        _TITLE,
        (name, ""),
        ((low, high), (-0.65, 3.05)),
        marks,
        x_names=axis.outcomes,
        y_names=[each.text for each in reversed(ESTIMATES.values())],
        integer_x=bool(axis.outcomes) or axis.counts,
        pick=drag,
        caption=other_variables_caption(Analysis(first.scenario), first.slicer, [name]),
    )


def _x_range(cases: list[float], lines: list[Rule1D]) -> tuple[float, float]:
    """Return a range that holds the cases, and any threshold within half that range of them.

    The cases set the range because they stay put as the prior changes.
    """
    low, high = padded_range(cases if len(set(cases)) > 1 else [end for line in lines for end in line.central_range])
    near = [
        each.at for line in lines for each in line.thresholds if 1.5 * low - high / 2 < each.at < 1.5 * high - low / 2
    ]
    return padded_range([low, high, *near], 0.04)


def _row_marks(rule: AxisRule, row: int, colours: list[int], observed: float | None) -> list[Mark]:
    """Return one rule's row: a patch for each region in its action's colour, and a label at each threshold."""
    actions, height = rule.policy.actions, (row - 0.25, row + 0.2)
    marks: list[Mark] = [
        Patch(
            (each.low, each.high),
            height,
            actions[each.action],
            colour_id=colours[each.action],
            key=actions[each.action],
        )
        for each in rule.regions
    ]
    if isinstance(rule, Rule1D):
        for each in rule.thresholds:
            marks.append(Curve(np.full(2, each.at), np.array(height), 1.6))
            align = 0.5 if observed is None else float(each.at < observed)  # clear of the observation's line
            marks.append(Note(Point(each.at, height[1]), edge_texts(rule)[each.at], align))
    return marks
