"""The plot of what each single cut costs."""

from dataclasses import replace

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of, performance_on
from bayesdec_gui.display.charts.axis_choice import default_range
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Chart, Curve, Drag, Guide, Mark, Point
from bayesdec_gui.display.charts.standalone import padded_range, risk_chart
from bayesdec_gui.display.rule_words import BASES, trial_label
from bayesdec_gui.editing.sheets.colours import HIGHLIGHT
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.threshold.result import risk_by_cut
from bayesdec_gui.util.numerals import rounded


def cut_chart(analysis: Analysis, _: Figure) -> Chart:
    """Plot the risk of every single cut beside the best rule's, with the user's threshold as a handle to drag."""
    evaluator, words = evaluator_of(analysis), terms(analysis.scenario)
    assert evaluator is not None
    roc, best = analysis.need(evaluator.roc), analysis.need(performance_on(analysis, evaluator.cases))

    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        return replace(analysis.scenario, trial_threshold=rounded(end.x, pixel.x))

    x, risks = risk_by_cut(roc, analysis.losses, evaluator.positive or 0, evaluator.prevalence)
    drag = Drag("your threshold", move)
    # Without a single variable, the cut is on the log likelihood ratio, of which only the middle is worth showing.
    view = padded_range(x.clip(-10, 10)) if analysis.line is None else default_range(analysis, analysis.line)
    marks: list[Mark] = [
        Curve(x, words.sign * risks, colour_id=0, key="one cut"),
        Curve(
            np.array(view),
            np.full(2, words.sign * best.risk),
            1.4,
            "dashed",
            key="your cuts" if analysis.policy.has_fixed_cuts else "the best rule",
        ),
    ]
    shown = [best.risk, float(risks.min(initial=best.risk))]
    if len(x):
        shown.append(min(risks[0], risks[-1]))  # the better of the two rules that treat every case alike
    if (at := analysis.scenario.trial_threshold) is not None:
        marks.append(Guide(at, trial_label(at, analysis.line), handle=True, colour_id=HIGHLIGHT, drag=drag))
        shown += [float(np.interp(at, x, risks))] if len(x) else []
    return risk_chart(
        words,
        "What each cut costs",
        evaluator.threshold_variable,
        view,
        shown,
        marks,
        pick=drag,
        hint="Drag the cut, or double-click to place it.",
        caption=[f"On {BASES[best.basis]}."],
    )
