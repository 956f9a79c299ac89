"""Plots of how the decision depends on the inputs: the tornado, the sweeps and the probability triangle."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.inputs import ScenarioInput, scenario_inputs, swept_inputs
from bayesdec_gui.display.charts.figure import Figure, choice_or_first, other_variables_caption
from bayesdec_gui.display.charts.marks import Chart, Curve, Dot, Drag, Guide, Mark, Note, Patch, Point, Range, Shape
from bayesdec_gui.display.charts.plot import axis_names
from bayesdec_gui.display.charts.standalone import empty_chart, padded_range, paired
from bayesdec_gui.display.document import ColouredName
from bayesdec_gui.display.formats import as_sentence, entered_text, number
from bayesdec_gui.display.rule_words import coloured_actions
from bayesdec_gui.display.variant_words import method_note
from bayesdec_gui.editing.sheets.colours import HIGHLIGHT, MUTED
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.decide.charts.axis_builder import AxisChartBuilder
from bayesdec_gui.topics.sensitivity.flips import Sensitivity
from bayesdec_gui.topics.sensitivity.result import sensitivities
from bayesdec_gui.topics.sensitivity.ribbons import Ribbon
from bayesdec_gui.topics.sensitivity.sweeps import action_map, risk_sweep, rule_sweep, triangle_regions, with_two_values
from bayesdec_gui.topics.sensitivity.text import actions_by_name, flip_condition, flip_inequality, value_text
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.numerals import rounded

_MOST_ROWS = 9
_ROW_HEIGHTS = 38, 52  # the least and the greatest, in pixels
_ROW_MM = 12
_TORNADO_MARGINS_MM = 22
_BAR = -0.49, -0.02  # its bottom and its top, in rows from the middle of its own
_FURTHEST = 0.56  # of the way from the middle to an edge, which leaves room to name the action beyond a flip


def tornado_height(analysis: Analysis) -> float:
    """Return the tornado's height on paper in millimetres, or 0 if it has no bars to show."""
    found = None if analysis.case.impossible else analysis.peek(sensitivities(analysis))
    rows = 0 if found is None else min(len(found.sensitive), _MOST_ROWS)
    return max(_TORNADO_MARGINS_MM + _ROW_MM * rows, 40) if rows else 0


def tornado(analysis: Analysis, _: Figure) -> Chart:
    """Plot a row for each of the most sensitive inputs: its value, and how far it can move before the action changes.

    Row i is at y = −i, and every present value at x = 0. A smaller relative change is always nearer to that.
    """
    title = "The nearest changes of action"
    shown = analysis.need(sensitivities(analysis)).sensitive[:_MOST_ROWS]
    if not shown:
        return replace(empty_chart(title, "No change that was tried in one input alters the decision."), has_axes=False)
    actions, present = actions_by_name(analysis), coloured_actions(analysis)[analysis.case.action]
    typical = float(np.median([each.distance for each in shown])) or 1.0
    marks = [mark for row, each in enumerate(shown) for mark in _tornado_row(each, actions, present, -row, typical)]

    def input_at(point: Point) -> Sensitivity:
        return shown[min(max(round(-point.y), 0), len(shown) - 1)]

    def read_out(point: Point) -> str:
        each = input_at(point)
        return as_sentence("it changes if " + ", or if ".join(flip_condition(each, flip) for flip in each.flips))

    return paired(
        title,
        ("", ""),
        ((-1.0, 1.0), (0.5 - len(shown), 0.5)),
        marks,
        paired=False,
        has_axes=False,
        row_heights=_ROW_HEIGHTS,
        to_scale=_tornado_to_scale(title, shown, analysis.policy.actions[analysis.case.action]),
        read_out=read_out,
        link=lambda point: input_at(point).scenario_input.key,
        hint="Click a row to go to its cell.",
    )


def _tornado_to_scale(title: str, shown: Sequence[Sensitivity], present: str) -> Chart:
    """Return each input's range of changes for each action, in per cent. The rows count from the bottom."""
    marks, names = list[Mark](), list[str]()
    for row, each in enumerate(reversed(shown)):
        scenario_input, possible = each.scenario_input, [100 * end for end in each.possible_changes]
        is_own_unit = scenario_input.scale == abs(scenario_input.value)
        unit = "" if is_own_unit else f" (in % of {number(scenario_input.scale, 3)})"
        names.append(f"{scenario_input.key} = {entered_text(scenario_input.value)}{unit}")
        ends = list(possible)
        for side, flip in enumerate((each.below, each.above)):
            if flip is not None:
                ends[side] = end = 100 * each.relative_change(flip)
                marks.append(Patch((end, possible[1]) if side else (possible[0], end), (row, row), key=flip.action))
        marks.append(Patch((ends[0], ends[1]), (row, row), key=present))
    labels = "change, in % of the input's value or of the amount in brackets", ""
    return paired(title, labels, ((-100, 100), (-0.5, len(shown) - 0.5)), marks, y_names=names)


def _tornado_row(
    sensitivity: Sensitivity, actions: Mapping[str, ColouredName], present: ColouredName, y: float, typical: float
) -> list[Mark]:
    """Return one input's name and value, over a bar with the present action between its flips and the new one beyond.

    A flip at the `typical` relative change lies half as far out as any can.
    """
    scenario_input, height = sensitivity.scenario_input, (y + _BAR[0], y + _BAR[1])
    name = f"{scenario_input.name} = {value_text(scenario_input)}"
    kept: list[Mark] = []
    beyond: list[Mark] = []
    for side, flip in ((-1.0, sensitivity.below), (1.0, sensitivity.above)):
        end = side
        if flip is not None:
            change, condition = abs(sensitivity.relative_change(flip)), flip_inequality(sensitivity, flip)
            end, colour_id = side * _FURTHEST * change / (change + typical), actions[flip.action].colour_id
            span, label = (min(end, side), max(end, side)), f"{actions[flip.action]} if {condition}"
            beyond.append(Patch(span, height, label, 0.3, condition, colour_id=colour_id, key=flip.action))
        span, label = (min(end, 0), max(end, 0)), "" if flip else present.text
        kept.append(Patch(span, height, label, 0.12, colour_id=present.colour_id, key=present.text))
    now = Dot(Point(0, sum(height) / 2), "marker", size=0.9)
    return [*kept, *beyond, Note(Point(0, height[1]), name, may_shift=False), now]


def _region_marks(actions: Sequence[ColouredName], ribbons: Sequence[Ribbon], y_range: Range | None) -> list[Mark]:
    """Return a filled shape for each action and, if `y_range` is given, a line for each threshold inside it."""
    outlines: dict[int, list[Floats]] = {}
    thresholds: list[Mark] = []
    for action, x, low, high in ribbons:
        outline = np.column_stack([[*x, *x[::-1], x[0]], [*low, *high[::-1], low[0]]])
        outlines.setdefault(action, []).append(outline)
        if y_range is not None and (low > y_range[0]).any():
            thresholds.append(Curve(x, low, 1.4, key="threshold"))
    shapes = [Shape(rings, True, colour_id=actions[a].colour_id, key=actions[a].text) for a, rings in outlines.items()]
    return [*shapes, *thresholds]


def _sweep_chart(
    scenario_input: ScenarioInput, title: str, y_label: str, y_range: Range, marks: list[Mark], **options: Any
) -> Chart:
    """Return a chart with an input along x, where its present value is marked and a double click sets it."""
    pick = Drag(f"the {scenario_input.name}", lambda _, end, pixel: scenario_input.with_value(rounded(end.x, pixel.x)))
    marks = [*marks, Guide(scenario_input.value, f"now {value_text(scenario_input)}", dash="dashed")]
    hint = "Double-click to set the input there."
    return paired(
        title,
        (scenario_input.name, y_label),
        (scenario_input.sweep_range, y_range),
        marks,
        paired=False,
        pick=pick,
        hint=hint,
        **options,
    )


def rule_by_input(analysis: Analysis, figure: Figure) -> Chart:
    """Plot the decision regions over one input (x) and one variable (y), or just the action if there is none."""
    title, key = "The rule", swept_inputs(analysis, figure.x, None)[0]
    scenario_input = scenario_inputs(analysis)[key]
    axes = axis_names(analysis.scenario)
    name = choice_or_first(figure.subject, axes) if axes else None
    outcomes: tuple[str, ...] = ("at the observation",)
    y_range, y_label = (-0.5, 0.5), ""
    guides: list[Mark] = []
    caption: list[str] = []
    if name is not None:
        slicer = analysis.rule.showing([name], analysis.scenario.observation)
        stage = AxisChartBuilder(analysis, slicer.along(name), Figure((), scale="linear"), name, slicer.held)
        y_range, y_label, outcomes = stage.x_range, stage.rule.name, stage.outcomes
        caption = other_variables_caption(analysis, slicer, [name])
        if stage.observed is not None:
            guides.append(Guide(stage.observed, "observed", horizontal=True, dash="dotted"))
    ribbons = analysis.need(rule_sweep(analysis, scenario_input, name, y_range))
    marks = [*_region_marks(coloured_actions(analysis), ribbons, None if outcomes else y_range), *guides]
    return _sweep_chart(
        scenario_input, title, y_label, y_range, marks, y_names=outcomes, caption=caption, is_plane=True
    )


def risk_by_input(analysis: Analysis, figure: Figure) -> Chart:
    """Plot the risk against one input, both with the best rule for each value and with the rule as it is."""
    key, words = swept_inputs(analysis, figure.x, None)[0], terms(analysis.scenario)
    scenario_input, title = scenario_inputs(analysis)[key], f"{words.risk.capitalize()} per case"
    sweep = analysis.need(risk_sweep(analysis, scenario_input))
    marks: list[Mark] = [Curve(sweep.values, words.sign * sweep.optimal_risks, key="with the best rule for each value")]
    if sweep.fixed_rule_risks is not None:
        y = words.sign * sweep.fixed_rule_risks
        marks.append(Curve(sweep.values, y, 1.4, "dashed", colour_id=HIGHLIGHT, key="if it stays as it is"))
    note = method_note(sweep.basis, sweep.sampled)
    if analysis.axis is None:
        note = f"With every feature observed. {note}".strip()
    y_range = padded_range([0.0, *(1.25 * words.sign * sweep.optimal_risks)], 0)
    return _sweep_chart(scenario_input, title, words.risk, y_range, marks, caption=[note] if note else [])


def best_action(analysis: Analysis, figure: Figure) -> Chart:
    """Plot the best action at the observation over the values of two inputs."""
    title = "The best action at the observation" if analysis.case.observed else "The best action"
    names = swept_inputs(analysis, figure.x, figure.y)
    x_input, y_input = (scenario_inputs(analysis)[name] for name in names)
    ribbons = analysis.need(action_map(analysis, x_input, y_input))

    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        return with_two_values(x_input, rounded(end.x, pixel.x), y_input, rounded(end.y, pixel.y))

    marks = _region_marks(coloured_actions(analysis), ribbons, y_input.sweep_range)
    marks.append(Dot(Point(x_input.value, y_input.value), "observation", "now"))
    ranges = x_input.sweep_range, y_input.sweep_range
    hint = "Double-click to set both inputs there."
    labels = x_input.name, y_input.name
    return paired(title, labels, ranges, marks, paired=False, is_plane=True, pick=Drag("two inputs", move), hint=hint)


def probability_triangle(analysis: Analysis, _: Figure) -> Chart:
    """Plot the best action at every belief about three classes, and mark the prior and the posterior."""
    scenario, case = analysis.scenario, analysis.case
    marks = _region_marks(coloured_actions(analysis), triangle_regions(analysis), None)
    marks += [Shape(each.rings, colour_id=MUTED) for each in marks if isinstance(each, Shape)]
    marks.append(Shape([np.array([(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (0.0, 0.0)])]))
    corners = (Point(1, 0), Point(0, 1), Point(0, 0))
    marks += [
        Dot(at, "centre", name, colour_id=k) for k, (at, name) in enumerate(zip(corners, scenario.classes, strict=True))
    ]
    marks.append(Dot(Point(*scenario.priors[:2]), "marker", terms(scenario).prior))
    if case.observed and not case.impossible:
        marks.append(Dot(Point(*case.posteriors[:2]), "observation", "posterior"))
    labels = f"P({scenario.classes[0]})", f"P({scenario.classes[1]})"
    return paired(
        "The action at each belief", labels, ((-0.03, 1.03),) * 2, marks, is_plane=True, equal_units=True, paired=False
    )
