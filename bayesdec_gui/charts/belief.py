"""The chart of how each observed feature in turn moves the belief, from the priors to the posteriors."""

from itertools import pairwise

import numpy as np

from bayesdec_gui.charts.marks import Band, Chart, Curve, Dot, Mark, Point
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.model.scenario import feature_of
from bayesdec_gui.core.tables.colours import action_colours
from bayesdec_gui.text.formats import entered_text, probability
from bayesdec_gui.text.rule import coloured_actions


def belief_chart(analysis: Analysis) -> Chart:
    """Return the chart of each class's posterior after each observed feature, over bands that show the action."""
    stages, classes = analysis.case.stages, analysis.scenario.classes
    names = ["prior"]
    for before, after in pairwise(stages):
        added = [name for name in after.observed if name not in before.observed]
        if len(added) > 1:
            names.append(feature_of(analysis.scenario, added[0]).label)
        else:
            names.append(f"{added[0]} = {entered_text(stages[-1].observed[added[0]])}")
    actions, colour_ids = coloured_actions(analysis), action_colours(analysis)
    x = np.arange(len(stages), dtype=float)
    beliefs = np.array([np.full(len(classes), np.nan) if each.impossible else each.posteriors for each in stages])
    marks: list[Mark] = [
        Band(i - 0.5, i + 0.5, actions[each.action].text, colour_id=colour_ids[each.action])
        for i, each in enumerate(stages)
        if not each.impossible
    ]
    marks += [Curve(x, beliefs[:, k], colour_id=k, key=name) for k, name in enumerate(classes)]
    marks += [
        Dot(Point(i, p), label=probability(p), colour_id=k) for (i, k), p in np.ndenumerate(beliefs) if not np.isnan(p)
    ]

    def read_out(point: Point) -> str:
        i = min(max(round(point.x), 0), len(stages) - 1)
        values = [f"{name} {probability(p, 4)}" for name, p in zip(classes, beliefs[i], strict=True) if not np.isnan(p)]
        return "   ·   ".join([f"{names[i]}  →  {actions[stages[i].action]}", *values])

    return Chart(
        title="Belief after each observation",
        x_label="observed so far",
        y_label="P(C|x)",
        x_range=(-0.5, len(stages) - 0.5),
        y_range=(0.0, 1.0),
        marks=marks,
        x_names=names,
        integer_x=True,
        zooms=False,
        caption=[] if len(stages) > 1 else ["Nothing is observed yet."],
        read_out=read_out,
    )
