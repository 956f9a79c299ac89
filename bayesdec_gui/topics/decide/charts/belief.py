"""The chart of how each observed feature in turn moves the belief, from the priors to the posteriors."""

from itertools import groupby

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.marks import Band, Chart, Curve, Dot, Mark, Point
from bayesdec_gui.display.formats import entered_text, probability
from bayesdec_gui.display.rule_words import coloured_actions
from bayesdec_gui.model.scenario import feature_of
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.case import loses_precision
from bayesdec_gui.rules.policy import IMPOSSIBLE

_MOST_NAMED_STEPS = 30  # with more, the steps are numbered and get no dots


def belief_chart(analysis: Analysis) -> Chart:
    """Return the chart of each class's posterior after each observed feature, over bands that show the action."""
    steps, classes, actions = analysis.case.steps, analysis.scenario.classes, coloured_actions(analysis)
    logs = np.array([np.zeros(len(classes)), *(logs for _, logs in steps)]).T
    belief, has_few_steps = bayes_update(analysis.rule.model.log_priors[:, None], logs), len(steps) <= _MOST_NAMED_STEPS
    chosen = np.where(loses_precision(belief), IMPOSSIBLE, analysis.policy.choose(belief))
    chosen[-1] = analysis.case.action  # which limits may decide by a score
    x, posteriors = np.arange(len(chosen), dtype=float), np.where(chosen == IMPOSSIBLE, np.nan, belief.posteriors)

    def name(position: int) -> str:
        if not position:
            return "prior"
        (variable, value), *others = steps[position - 1][0]
        return feature_of(analysis.scenario, variable).label if others else f"{variable} = {entered_text(value)}"

    marks: list[Mark] = []
    for action, run in groupby(range(len(chosen)), chosen.tolist().__getitem__):
        if action != IMPOSSIBLE:
            positions, (text, colour_id) = list(run), (actions[action].text, actions[action].colour_id)
            marks.append(Band(positions[0] - 0.5, positions[-1] + 0.5, text, colour_id=colour_id, is_answer=True))
    marks += [Curve(x, posteriors[k], colour_id=k, key=each) for k, each in enumerate(classes)]
    if has_few_steps:
        points = ((i, k, p) for (i, k), p in np.ndenumerate(posteriors.T) if not np.isnan(p))
        marks += [Dot(Point(i, p), label=probability(p), colour_id=k) for i, k, p in points]

    def read_out(point: Point) -> str:
        i = min(max(round(point.x), 0), len(steps))
        pairs = zip(classes, posteriors[:, i], strict=True)
        values = [f"{each} {probability(p, 4)}" for each, p in pairs if not np.isnan(p)]
        return "   ·   ".join([f"{name(i)}  →  {actions[chosen[i]]}", *values])

    return Chart(
        title="Belief after each observation",
        x_label="observed so far",
        y_label="P(C|x)",
        x_range=(-0.5, len(steps) + 0.5),
        y_range=(0.0, 1.0),
        marks=marks,
        x_names=list(map(name, range(len(chosen)))) if has_few_steps else (),
        integer_x=True,
        zooms=False,
        caption=[] if steps else ["Nothing is observed yet."],
        read_out=read_out,
    )
