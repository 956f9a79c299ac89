"""The plot of what a limit costs at each of its rates."""

from dataclasses import replace

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure, choice_or_first
from bayesdec_gui.display.charts.marks import Chart, Curve, Dot, Drag, Guide, Mark, Point
from bayesdec_gui.display.charts.standalone import empty_chart, padded_range, paired
from bayesdec_gui.display.formats import number
from bayesdec_gui.display.rule_words import BASES
from bayesdec_gui.editing.edits.shares import with_item
from bayesdec_gui.editing.sheets.colours import HIGHLIGHT
from bayesdec_gui.evaluation.cases import Cases
from bayesdec_gui.model.rate_names import bound_text, rate_name, short_rate_name
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.numerals import round_significant, rounded

_TITLE = "What the limit costs"


def limit_names(analysis: Analysis) -> list[str]:
    """Return a label for each limit. A second one on the same rate is numbered."""
    names = list(map(short_rate_name, analysis.scenario.limits))
    return [f"{name} ({names[: j + 1].count(name)})" if name in names[:j] else name for j, name in enumerate(names)]


def limit_cost_chart(analysis: Analysis, figure: Figure) -> Chart:
    """Plot the risk that one limit adds against its rate in per cent, with the limit as a handle to drag."""
    assert analysis.limits is not None
    scenario, names = analysis.scenario, limit_names(analysis)
    position = names.index(choice_or_first(figure.subject, names))
    limit = scenario.limits[position]
    rates, costs = analysis.need(analysis.limits.cost_curve(position, analysis.effort.limit_rates))
    if np.isnan(costs).all():
        return empty_chart(_TITLE, "At none of these rates can the limits all be met.")

    scale, unit = (100, ", in %") if limit.count is None else (1, "")

    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        bound = max(rounded(end.x, 3 * pixel.x), 0) / scale
        bound = round_significant(min(bound, 1)) if limit.count is None else bound
        return replace(scenario, limits=with_item(scenario.limits, position, limit.with_bound(bound)))

    drag, present = Drag("the limit", move), float(np.interp(limit.bound, rates, costs))
    marks: list[Mark] = [
        Curve(scale * rates, costs, colour_id=0, key=f"the best rule at each {'rate' if unit else 'count'}"),
        Guide(scale * limit.bound, f"limit {bound_text(limit)}", handle=True, drag=drag),
    ]
    if not np.isnan(present):
        marks.append(Dot(Point(scale * limit.bound, present), "centre", number(present, 3), colour_id=HIGHLIGHT))
    # The cost can soar as the rate nears 0, so the lowest rates may at most double the y axis.
    usual_costs = costs[(rates >= min(limit.bound, rates[-1] / 2) / 2) & ~np.isnan(costs)]
    costs_in_view = costs[costs <= 2 * usual_costs.max(initial=0)]
    cases = analysis.limits.cases
    assert isinstance(cases, Cases)  # without any, there would have been no curve
    caption = [f"On {BASES[cases.basis]}." + (" The other limits stay as they are." if len(names) > 1 else "")]
    if np.isnan(costs[0]):
        caption.append("To the left of the curve, the limits cannot all be met.")
    return paired(
        _TITLE,
        (f"limit on {rate_name(limit)}{unit}", "added cost per case"),
        ((0.0, 1.02 * scale * float(rates[-1])), padded_range([0.0, *costs_in_view])),
        marks,
        paired=False,
        pick=drag,
        hint="Drag the limit.",
        caption=caption,
    )
