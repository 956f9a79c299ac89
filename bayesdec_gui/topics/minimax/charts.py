"""Plots of the risk of each cut, of minimax, and of the value of information."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure, choice_or_first
from bayesdec_gui.display.charts.marks import Bars, Chart, Curve, Dot, Drag, Guide, Mark, Point, Range
from bayesdec_gui.display.charts.standalone import empty_chart, padded_range, paired, pending_chart
from bayesdec_gui.display.colours import HIGHLIGHT, MUTED
from bayesdec_gui.display.formats import as_sentence, number
from bayesdec_gui.model.scenario import Scenario, observable_groups
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.decide.charts.axis_choice import default_range
from bayesdec_gui.topics.evaluate.result import Metrics
from bayesdec_gui.topics.evaluate.text import trial_label
from bayesdec_gui.topics.information.text import information_values
from bayesdec_gui.topics.minimax.result import minimax, risk_by_prior
from bayesdec_gui.topics.sensitivity.inputs import positive_first
from bayesdec_gui.topics.threshold.implied_costs import risk_by_cut
from bayesdec_gui.util.deferred import Pending, Unavailable
from bayesdec_gui.util.numerals import rounded

_MOST_FEATURES = 7
_BAR_GROUP_WIDTH = 0.7


def _risk_chart(
    analysis: Analysis,
    title: str,
    x_label: str,
    x_range: Range,
    risks: Sequence[float],
    marks: list[Mark],
    **options: Any,
) -> Chart:
    """Return a chart of risk or expected utility, whose y axis covers 0 and all of `risks`, which are losses."""
    words = terms(analysis.scenario)
    y_range = padded_range([0.0, *(1.1 * words.sign * np.array(risks))], 0)
    return paired(title, (x_label, f"{words.risk} per case"), (x_range, y_range), marks, paired=False, **options)


def cut_chart(analysis: Analysis, _: Figure) -> Chart:
    """Plot the risk of every single cut beside the best rule's, with the cut in use as a handle to drag."""
    metrics, title, sign = Metrics.of(analysis), "What each cut costs", terms(analysis.scenario).sign
    assert metrics is not None and not isinstance(metrics.roc, Unavailable)
    if isinstance(metrics.roc, Pending):
        return pending_chart(title, metrics.roc)
    if isinstance(best := metrics.rule_metrics, Pending):
        return pending_chart(title, best)

    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        return replace(analysis.scenario, trial_threshold=rounded(end.x, pixel.x))

    x, risks = risk_by_cut(metrics, metrics.roc)
    drag = Drag("the cut in use", move)
    # Without a single variable, the cut is on the log likelihood ratio, of which only the middle is worth showing.
    view = padded_range(x.clip(-10, 10)) if analysis.line is None else default_range(analysis, analysis.line)
    marks: list[Mark] = [
        Curve(x, sign * risks, colour_id=0, key="one cut"),
        Curve(np.array(view), np.full(2, sign * best.risk), 1.4, "dashed", key="the best rule"),
    ]
    shown = [best.risk, float(risks.min(initial=best.risk))]
    if len(x):
        shown.append(min(risks[0], risks[-1]))  # the better of the two rules that treat every case alike
    if (at := analysis.scenario.trial_threshold) is not None:
        marks.append(Guide(at, trial_label(metrics), handle=True, colour_id=HIGHLIGHT, drag=drag))
        shown += [float(np.interp(at, x, risks))] if len(x) else []
    hint = "Drag the cut, or double-click to place it."
    return _risk_chart(analysis, title, metrics.threshold_variable, view, shown, marks, pick=drag, hint=hint)


def minimax_chart(analysis: Analysis, figure: Figure) -> Chart:
    """Plot the Bayes risk and the present rule's risk against one class's prior, and mark the least favourable one."""
    scenario, words, title = analysis.scenario, terms(analysis.scenario), "If the priors are wrong"
    if isinstance(solution := analysis.ask(minimax(analysis)), Unavailable):
        return empty_chart(title, as_sentence(solution.reason))
    k = scenario.classes.index(choice_or_first(figure.subject, positive_first(scenario)))
    if isinstance(solution, Pending):
        return pending_chart(title, solution)
    if isinstance(curves := analysis.ask(risk_by_prior(analysis, solution, k)), Pending):
        return pending_chart(title, curves)
    x, bayes_risks, present_risks = curves
    marks: list[Mark] = [
        Curve(x, words.sign * bayes_risks, colour_id=0, key=words.heading),
        Curve(x, words.sign * present_risks, 1.6, colour_id=HIGHLIGHT, key="the present rule"),
        Curve(x, np.full_like(x, words.sign * solution.risk), 1.2, "dashed", key="minimax"),
    ]
    if len(scenario.classes) == 2:
        marks.append(Guide(scenario.priors[k], "your prior", dash="dotted", colour_id=MUTED))
    marks.append(Dot(Point(solution.priors[k], words.sign * solution.risk), "centre", "least favourable"))
    caption = ["The other classes keep their least favourable proportions."] if len(scenario.classes) > 2 else []
    # The present rule's line may leave the chart, or it would flatten the curve of the Bayes risk.
    shown = [*bayes_risks, *present_risks.clip(max=solution.risk + 1.5 * np.ptp(bayes_risks))]
    return _risk_chart(analysis, title, f"prior of {scenario.classes[k]}", (-0.01, 1.01), shown, marks, caption=caption)


def information_chart(analysis: Analysis, _: Figure) -> Chart:
    """Plot bars for the value of perfect information and of the most valuable features, beside any prices."""
    scenario, title = analysis.scenario, "Value of information"
    if isinstance(by_heading := information_values(analysis), Pending):
        return pending_chart(title, by_heading)
    stages = list(by_heading.values())
    names = sorted(stages[0].features, key=lambda name: -stages[-1].features.get(name, -1))[:_MOST_FEATURES]
    series = [
        (heading, colour, [stage.perfect, *(stage.features.get(name, np.nan) for name in names)])
        for colour, (heading, stage) in enumerate(by_heading.items())
    ]
    if scenario.prices:
        groups = observable_groups(scenario)
        series.append(("price", MUTED, [np.nan, *(scenario.prices.get(groups[name][0], 0.0) for name in names)]))
    x, bar_width = np.arange(len(names) + 1.0), _BAR_GROUP_WIDTH / len(series)
    marks: list[Mark] = []
    for i, (key, colour, values) in enumerate(series):
        labels = [number(value, 3) for value in values]
        offset = (i + 0.5) * bar_width - _BAR_GROUP_WIDTH / 2
        marks.append(Bars(x, np.array(values), offset, bar_width, labels, colour_id=colour, key=key))
    ranges = (
        (-0.5, len(x) - 0.5),
        padded_range([0.0, *(1.15 * value for _, _, values in series for value in values)], 0),
    )
    return paired(
        title, ("", "value per case"), ranges, marks, x_names=["perfect", *names], integer_x=True, paired=False
    )
