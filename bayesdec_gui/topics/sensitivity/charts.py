"""Plots of how the decision depends on the inputs: the tornado, the sweeps and the probability triangle."""

from collections.abc import Mapping, Sequence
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
from bayesdec_gui.topics.sensitivity.text import actions_by_name, flip_condition, flip_text
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.numerals import rounded

_MOST_BARS = 9
_BAR_HALF_HEIGHT = 0.36
_BAR_MM = 6
_TORNADO_MARGINS_MM = 36


def tornado_height(analysis: Analysis) -> float:
    """Return the tornado's height on paper in millimetres, or 0 if it has no bars to show."""
    found = None if analysis.case.impossible else analysis.peek(sensitivities(analysis))
    bars = 0 if found is None else min(len(found.sensitive), _MOST_BARS)
    return _TORNADO_MARGINS_MM + _BAR_MM * bars if bars else 0


def tornado(analysis: Analysis, _: Figure) -> Chart:
    """Plot a bar for each of the most sensitive inputs, over the changes that leave the action as it is."""
    title = "How far each input can move"
    shown = analysis.need(sensitivities(analysis)).sensitive[:_MOST_BARS]
    if not shown:
        return empty_chart(title, "No change that was tried in one input alters the decision.")
    # The axis reaches past the furthest flip, unless that would dwarf the nearest one.
    x_limit = 100 * min(max(1.35 * shown[-1].distance, 0.01), max(1.6, 3 * shown[0].distance))
    shown.reverse()  # rows count from the bottom
    actions, present = actions_by_name(analysis), coloured_actions(analysis)[analysis.case.action]
    marks = [mark for row, each in enumerate(shown) for mark in _tornado_bar(each, actions, present, row, x_limit)]

    def row_at(point: Point) -> int:
        return min(max(round(point.y), 0), len(shown) - 1)

    def read_out(point: Point) -> str:
        each = shown[row_at(point)]
        return as_sentence("it changes if " + ", or if ".join(flip_condition(each, flip) for flip in each.flips))

    return paired(
        title,
        ("change, in % of the input's value or of the amount in brackets", ""),
        ((-x_limit, x_limit), (-0.5, len(shown) - 0.5)),
        [*marks, Guide(0.0, colour_id=MUTED)],
        y_names=[_row_label(each.scenario_input) for each in shown],
        paired=False,
        read_out=read_out,
        link=lambda point: shown[row_at(point)].scenario_input.key,
        hint="Click a bar to go to its cell. The input that matters most is at the top.",
    )


def _row_label(scenario_input: ScenarioInput) -> str:
    """Return an input's name and value, and what counts as 100% if that is another amount, such as a mean's sd."""
    text = f"{scenario_input.key} = {entered_text(scenario_input.value)}"
    if scenario_input.scale != abs(scenario_input.value):
        text += f" (in % of {number(scenario_input.scale, 3)})"
    return text


def _tornado_bar(
    sensitivity: Sensitivity, actions: Mapping[str, ColouredName], present: ColouredName, row: int, x_limit: float
) -> list[Mark]:
    """Return one input's row: the present action between its flips, and the new action beyond each.

    x is the change in per cent. A flip beyond ±`x_limit` is shown by a label with an arrow.
    """
    height = row - _BAR_HALF_HEIGHT, row + _BAR_HALF_HEIGHT
    marks: list[Mark] = []
    possible = np.clip(100 * np.array(sensitivity.possible_changes), -x_limit, x_limit).tolist()
    ends = list(possible)
    for side, flip in enumerate((sensitivity.below, sensitivity.above)):
        if flip is None:
            continue
        change, text = 100 * sensitivity.relative_change(flip), flip_text(sensitivity, flip)
        ends[side] = end = min(max(change, -x_limit), x_limit)
        if end == change:
            beyond = (possible[0], end) if side == 0 else (end, possible[1])
            marks.append(Patch(beyond, height, colour_id=actions[flip.action].colour_id, key=flip.action))
        else:
            text = f"◂ {text}" if side == 0 else f"{text} ▸"
        align = 1 - side if abs(change) < 0.75 * x_limit else side  # outside the bar, if there is room
        marks.append(Note(Point(end, row), text, align, middle=True))
    return [*marks, Patch((ends[0], ends[1]), height, opacity=0.5, colour_id=present.colour_id, key=present.text)]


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
    marks = [*marks, Guide(scenario_input.value, f"now {entered_text(scenario_input.value)}", dash="dashed")]
    hint = "Double-click to set the input there."
    return paired(
        title,
        (scenario_input.key, y_label),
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
    return paired(title, names, ranges, marks, paired=False, is_plane=True, pick=Drag("two inputs", move), hint=hint)


def probability_triangle(analysis: Analysis, _: Figure) -> Chart:
    """Plot the best action at every belief about three classes, and mark the prior and the posterior."""
    scenario, case = analysis.scenario, analysis.case
    marks = _region_marks(coloured_actions(analysis), triangle_regions(analysis), None)
    marks.append(Shape([np.array([(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (0.0, 0.0)])]))
    corners = (Point(1, 0), Point(0, 1), Point(0, 0))
    marks += [
        Dot(at, "centre", name, colour_id=k) for k, (at, name) in enumerate(zip(corners, scenario.classes, strict=True))
    ]
    marks.append(Dot(Point(*scenario.priors[:2]), "marker", "prior"))
    if case.observed and not case.impossible:
        marks.append(Dot(Point(*case.posteriors[:2]), "observation", "posterior"))
    labels = f"P({scenario.classes[0]})", f"P({scenario.classes[1]})"
    return paired(
        "The action at each belief", labels, ((-0.03, 1.03),) * 2, marks, is_plane=True, equal_units=True, paired=False
    )
