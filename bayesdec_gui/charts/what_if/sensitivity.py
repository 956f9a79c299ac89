"""The tornado, the sweeps and the probability triangle."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bayesdec_gui.charts.figure import Figure, about_the_others, first_fitting
from bayesdec_gui.charts.marks import Chart, Curve, Dot, Drag, Guide, Mark, Note, Patch, Point, Range, Shape
from bayesdec_gui.charts.plot import every_axis
from bayesdec_gui.charts.simple import around, empty, paired, waiting
from bayesdec_gui.charts.stage import Stage
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.tables.inks import ADDED, QUIET
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.deferred import Pending
from bayesdec_gui.core.util.numerals import rounded
from bayesdec_gui.core.what_if.inputs import ScenarioInput, scenario_inputs, swept
from bayesdec_gui.core.what_if.ribbons import Ribbon
from bayesdec_gui.core.what_if.sensitivity import sensitivities
from bayesdec_gui.core.what_if.sweeps import action_map, both_turned, risk_sweep, rule_sweep, triangle
from bayesdec_gui.text.formats import entered, sentence
from bayesdec_gui.text.rule import keyed_actions
from bayesdec_gui.text.what_if.criteria import basis
from bayesdec_gui.text.what_if.sensitivity import flip_text, unless

_MOST_BARS = 9


def tornado(analysis: Analysis, _: Figure) -> Chart:
    title = "How far each input can move"
    if isinstance(found := analysis.ask(sensitivities(analysis)), Pending):
        return waiting(title, found)
    if not (shown := [each for each in found if each.flips][:_MOST_BARS][::-1]):
        return empty(title, "No one input can change the decision.")
    actions, marks = keyed_actions(analysis), list[Mark]()
    reach = 100 * min(max(1.35 * shown[0].distance, 0.01), max(1.6, 3 * shown[-1].distance))
    for lane, each in enumerate(shown):
        ends = [-reach, reach]
        for side, flip in enumerate((each.below, each.above)):
            if flip is not None:
                at, then = 100 * each.change_to(flip), actions[flip.action]
                ends[side] = edge = min(max(at, -reach), reach)
                beyond = (-reach, edge) if side == 0 else (edge, reach)
                marks += [Patch(beyond, (lane - 0.36, lane + 0.36), ink=then.ink, key=then.text)] * (edge == at)
                text = flip_text(each, flip) if edge == at else ("◂ {}", "{} ▸")[side].format(flip_text(each, flip))
                marks.append(Note(Point(edge, lane), text, 1 - side if abs(at) < 0.75 * reach else side, middle=True))
        now = actions[analysis.case.action]
        marks.append(Patch((ends[0], ends[1]), (lane - 0.36, lane + 0.36), opacity=0.5, ink=now.ink, key=now.text))
    keys = {scenario_input.place: key for key, scenario_input in scenario_inputs(analysis).items()}
    names = [keys[each.scenario_input.place] for each in shown]

    def lane_at(point: Point) -> int:
        return min(max(round(point.y), 0), len(shown) - 1)

    def read_out(point: Point) -> str:
        each = shown[lane_at(point)]
        return sentence("it changes if " + ", or if ".join(unless(each, flip) for flip in each.flips))

    return paired(
        title,
        ("change, in % of the input's own size (for a mean, of its sd)", ""),
        ((-reach, reach), (-0.5, len(shown) - 0.5)),
        [*marks, Guide(0.0, ink=QUIET)],
        y_names=[f"{name} = {entered(each.scenario_input.value)}" for name, each in zip(names, shown, strict=True)],
        paired=False,
        read_out=read_out,
        link=lambda point: names[lane_at(point)],
        hint="Click a bar to go to its cell. The least firm input is at the top.",
    )


def _regions(analysis: Analysis, found: Sequence[Ribbon], edges: Range | None) -> list[Mark]:
    """With the thresholds between them, unless there are no `edges` for them to lie inside."""
    actions, rings, lines = keyed_actions(analysis), dict[int, list[Floats]](), list[Mark]()
    for action, x, low, high in found:
        ring = np.column_stack([[*x, *x[::-1], x[0]], [*low, *high[::-1], low[0]]])
        rings.setdefault(action, []).append(ring)
        if edges is not None and (low > edges[0]).any():
            lines.append(Curve(x, low, 1.4, key="threshold"))
    return [*(Shape(its, True, ink=actions[a].ink, key=actions[a].text) for a, its in rings.items()), *lines]


def _along_an_input(
    scenario_input: ScenarioInput, name: str, title: str, y_label: str, y_range: Range, marks: list[Mark], **more: Any
) -> Chart:
    pick = Drag(f"the {scenario_input.name}", lambda _, end, pixel: scenario_input.turned(rounded(end.x, pixel.x)))
    marks = [*marks, Guide(scenario_input.value, f"now {entered(scenario_input.value)}", dash="dashed")]
    hint = "Double-click to set the input there."
    return paired(
        title, (name, y_label), (scenario_input.reach, y_range), marks, paired=False, pick=pick, hint=hint, **more
    )


def rule_by_input(analysis: Analysis, figure: Figure) -> Chart:
    key, title, offered = swept(analysis, figure.x, None)[0], "The rule", every_axis(analysis.scenario)
    scenario_input, name = scenario_inputs(analysis)[key], first_fitting(figure.subject, offered) if offered else None
    outcomes: tuple[str, ...] = ("at the observation",)
    view, y_label, over, caption = (-0.5, 0.5), "", list[Mark](), []
    if name is not None:
        slicer = analysis.rule.showing([name], analysis.scenario.observation)
        stage = Stage(analysis, slicer.along(name), None, bool(slicer.held))
        view, y_label, outcomes, caption = (
            stage.x_range,
            stage.rule.name,
            stage.outcomes,
            about_the_others(analysis, slicer, [name]),
        )
        if stage.observed is not None:
            over.append(Guide(stage.observed, "observed", level=True, dash="dotted"))
    if isinstance(found := analysis.ask(rule_sweep(analysis, scenario_input, name, view)), Pending):
        return waiting(title, found)
    marks = [*_regions(analysis, found, None if outcomes else view), *over]
    return _along_an_input(
        scenario_input, key, title, y_label, view, marks, y_names=outcomes, caption=caption, flat=True
    )


def risk_by_input(analysis: Analysis, figure: Figure) -> Chart:
    key, words = swept(analysis, figure.x, None)[0], terms(analysis.scenario)
    scenario_input, title = scenario_inputs(analysis)[key], f"{words.risk.capitalize()} per case"
    if isinstance(found := analysis.ask(risk_sweep(analysis, scenario_input)), Pending):
        return waiting(title, found)
    marks: list[Mark] = [Curve(found.values, words.sign * found.best, key="if the rule follows")]
    if found.kept is not None:
        marks.append(Curve(found.values, words.sign * found.kept, 1.4, "dashed", ink=ADDED, key="if it stays as it is"))
    caption = ("With every feature observed. " * (analysis.rule.axis is None) + basis(found.evaluator)).strip()
    heights = around([0.0, *(1.25 * words.sign * found.best)], 0)
    return _along_an_input(scenario_input, key, title, words.risk, heights, marks, caption=[caption] * bool(caption))


def best_action(analysis: Analysis, figure: Figure) -> Chart:
    names, title = (
        swept(analysis, figure.x, figure.y),
        "The best action" + " at the observation" * bool(analysis.case.observed),
    )
    across, up = map(scenario_inputs(analysis).__getitem__, names)
    if isinstance(found := analysis.ask(action_map(analysis, across, up)), Pending):
        return waiting(title, found)

    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        return both_turned(across, rounded(end.x, pixel.x), up, rounded(end.y, pixel.y))

    marks = [*_regions(analysis, found, up.reach), Dot(Point(across.value, up.value), "observation", "now")]
    more = {"pick": Drag("two inputs", move), "hint": "Double-click to set both inputs there."}
    return paired(title, names, (across.reach, up.reach), marks, paired=False, flat=True, **more)


def probability_triangle(analysis: Analysis, _: Figure) -> Chart:
    scenario, case = analysis.scenario, analysis.case
    marks = _regions(analysis, triangle(analysis), None)
    marks.append(Shape([np.array([(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (0.0, 0.0)])]))
    corners = (Point(1, 0), Point(0, 1), Point(0, 0))
    marks += [
        Dot(at, "centre", name, ink=k) for k, (at, name) in enumerate(zip(corners, scenario.classes, strict=True))
    ]
    marks.append(Dot(Point(*scenario.priors[:2]), "marker", "prior"))
    if case.observed and not case.impossible:
        marks.append(Dot(Point(*case.posteriors[:2]), "observation", "posterior"))
    labels = f"P({scenario.classes[0]})", f"P({scenario.classes[1]})"
    return paired("The action at each belief", labels, ((-0.03, 1.03),) * 2, marks, flat=True, paired=False)
