"""The rule under each estimate, one above the other."""

import numpy as np

from bayesdec_gui.charts.figure import about_the_others
from bayesdec_gui.charts.marks import Chart, Curve, Doubt, Drag, Guide, Mark, Note, Patch, Point
from bayesdec_gui.charts.simple import around, empty, paired
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.axis_rule import AxisRule
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.edits.features import observe
from bayesdec_gui.core.learn.compare_estimates import EstimateComparison
from bayesdec_gui.core.model.scenario import Scenario, variable
from bayesdec_gui.core.tables.inks import QUIET, action_inks
from bayesdec_gui.core.util.deferred import Pending
from bayesdec_gui.core.util.numerals import rounded
from bayesdec_gui.text.formats import entered
from bayesdec_gui.text.learning import ESTIMATES
from bayesdec_gui.text.rule import edge_texts

_TITLE = "Thresholds"


def thresholds(comparison: EstimateComparison, _: int) -> Chart:
    if not (found := comparison.candidates):
        sampling = comparison.sampling
        return empty(_TITLE, sampling.message if isinstance(sampling, Pending) else "No estimate exists yet.")
    first = next(iter(found.values()))
    name, analysis = first.variables[0], Analysis(first.scenario)
    axis, observed = variable(first.scenario, name), first.scenario.observation.get(name)
    low, high = -0.5, len(axis.outcomes) - 0.5
    if not axis.outcomes:
        low, high = _range(comparison.setup.numbers[name].tolist(), [each.line for each in found.values() if each.line])
    bands, reach = [] if isinstance(known := comparison.bands, Pending) else list(known.values()), high - low
    low, high = around(
        [low, high, *(end for band in bands for end in band if low - reach < end < high + reach)], 0.02 * bool(bands)
    )
    marks: list[Mark] = []
    for lane, how in enumerate(reversed(ESTIMATES)):
        if (rule := found[how].axis if how in found else None) is None:
            why = missing.message if isinstance(missing := comparison.candidate(how), Pending) else "no estimate"
            marks.append(Note(Point((low + high) / 2, lane - 0.1), why, ink=QUIET))
        else:
            marks += _lane(rule, lane, action_inks(analysis), observed if isinstance(observed, float) else None)

    marks += [Doubt(*each, ink=ESTIMATES["predictive"].ink, key="95% credible band") for each in bands]

    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        at = min(max(end.x, low + 1e-9), high - 1e-9)
        value = axis.outcomes[round(at)] if axis.outcomes else float(round(at)) if axis.counts else rounded(at, pixel.x)
        return observe(comparison.analysis.scenario, {name: value})

    drag = Drag("the observation", move)
    if observed is not None:
        marks.append(Guide(axis.code(observed), f"x = {entered(observed)}", handle=True, drag=drag))
    return paired(
        _TITLE,
        (name, ""),
        ((low, high), (-0.65, 3.05)),
        marks,
        x_names=axis.outcomes,
        y_names=[each.text for each in reversed(ESTIMATES.values())],
        whole_x=bool(axis.outcomes) or axis.counts,
        pick=drag,
        caption=about_the_others(analysis, first.slicer, [name]),
    )


def _range(cases: list[float], lines: list[Rule1D]) -> tuple[float, float]:
    """The cases, which stay put as the prior changes, and any threshold near them."""
    low, high = around(cases if len(set(cases)) > 1 else [end for line in lines for end in line.bulk])
    near = [
        each.at for line in lines for each in line.thresholds if 1.5 * low - high / 2 < each.at < 1.5 * high - low / 2
    ]
    return around([low, high, *near], 0.04)


def _lane(rule: AxisRule, lane: int, inks: list[int], observed: float | None) -> list[Mark]:
    actions, height = rule.policy.actions, (lane - 0.25, lane + 0.2)
    stretches = [(each.low, each.high, each.action) for each in rule.regions]
    marks: list[Mark] = [
        Patch((low, high), height, actions[a], ink=inks[a], key=actions[a]) for low, high, a in stretches
    ]
    if isinstance(rule, Rule1D):
        for each in rule.thresholds:
            marks.append(Curve(np.full(2, each.at), np.array(height), 1.6))
            side = 0.5 if observed is None else float(each.at < observed)  # clear of the observation's line
            marks.append(Note(Point(each.at, height[1]), edge_texts(rule)[each.at], side))
    return marks
