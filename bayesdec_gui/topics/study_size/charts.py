"""The plot of the width of each interval against the number of cases."""

from dataclasses import replace

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Chart, Curve, Dot, Drag, Guide, Mark, Point
from bayesdec_gui.display.charts.standalone import empty_chart, paired
from bayesdec_gui.editing.sheets.colours import TEXT
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.study_size.result import study_size
from bayesdec_gui.topics.study_size.text import rate_label
from bayesdec_gui.util.wilson import wilson_ends

_TITLE = "The size of the next study"


def study_size_chart(analysis: Analysis, _: Figure) -> Chart:
    """Plot the width of Wilson's interval on each sensitivity and specificity against the cases in all."""
    scenario, size = analysis.scenario, study_size(analysis)
    if not size.rates:
        return empty_chart(_TITLE, "The rule has no cut between two classes.")

    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        return replace(scenario, interval_width=min(max(round(end.y), 1), 99) / 100)

    most, wanted = 2.0 * max(each.cases for each in size.rates), 100 * size.width
    x, drag = most * np.linspace(0, 1, 400) ** 2, Drag("the width of the intervals", move)
    marks: list[Mark] = [Guide(wanted, "the width wanted", horizontal=True, dash="dashed", colour_id=TEXT)]
    for j, each in enumerate(size.rates):
        low, high = wilson_ends(np.full(len(x), each.rate), x * each.share)
        k, key = scenario.classes.index(each.of), rate_label(size, each)
        marks.append(Curve(x, 100 * (high - low), dash="solid" if j < 2 else "dashed", colour_id=k, key=key))
        marks.append(Dot(Point(each.cases, wanted), label=f"{each.cases:,}", colour_id=k))
    return paired(
        _TITLE,
        ("cases in all", "width of the 95% interval, in points"),
        ((0.0, most), (0.0, min(2.5 * wanted, 100.0))),
        marks,
        paired=False,
        integer_x=True,
        pick=drag,
        hint="Double-click to ask for that width.",
    )
