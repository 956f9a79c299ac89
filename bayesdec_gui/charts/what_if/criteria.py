"""The cut in use, minimax, a cap's trade-off, and the value of information."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bayesdec_gui.charts.figure import Figure, first_fitting
from bayesdec_gui.charts.marks import Bars, Chart, Curve, Dot, Drag, Guide, Mark, Point, Range
from bayesdec_gui.charts.samples import home_range
from bayesdec_gui.charts.simple import around, empty, paired, waiting
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.model.scenario import Scenario, observable_groups
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.tables.inks import ADDED, QUIET
from bayesdec_gui.core.util.deferred import Pending, Unavailable
from bayesdec_gui.core.util.numerals import rounded, tidy
from bayesdec_gui.core.what_if.implied_costs import risk_by_cut
from bayesdec_gui.core.what_if.inputs import positive_first
from bayesdec_gui.core.what_if.minimax import minimax, risk_by_prior
from bayesdec_gui.core.what_if.rate_limits import LimitSolution, cap_of, solve_rate_limit, trade_off
from bayesdec_gui.text.evaluation import trial_label
from bayesdec_gui.text.formats import entered, number, sentence
from bayesdec_gui.text.performance import cap_name
from bayesdec_gui.text.what_if.information import information_values

_MOST_FEATURES = 7


def _risk_chart(
    analysis: Analysis, title: str, x_label: str, x_range: Range, risks: Sequence[float], marks: list[Mark], **more: Any
) -> Chart:
    words = terms(analysis.scenario)
    heights = around([0.0, *(1.1 * words.sign * np.array(risks))], 0)
    return paired(title, (x_label, f"{words.risk} per case"), (x_range, heights), marks, paired=False, **more)


def cut(analysis: Analysis, _: Figure) -> Chart:
    metrics, title, sign = Metrics.of(analysis), "What each cut costs", terms(analysis.scenario).sign
    assert metrics is not None and not isinstance(metrics.roc, Unavailable)
    if isinstance(metrics.roc, Pending):
        return waiting(title, metrics.roc)
    if isinstance(best := metrics.rule_metrics, Pending):
        return waiting(title, best)

    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        return replace(analysis.scenario, trial_threshold=rounded(end.x, pixel.x))

    (x, risks), drag = risk_by_cut(metrics, metrics.roc), Drag("the cut in use", move)
    view = around(x.clip(-10, 10)) if analysis.rule.line is None else home_range(analysis, analysis.rule.line)
    marks: list[Mark] = [
        Curve(x, sign * risks, ink=0, key="one cut"),
        Curve(np.array(view), np.full(2, sign * best.risk), 1.4, "dashed", key="the best rule"),
    ]
    shown = [best.risk, float(risks.min(initial=best.risk)), *sorted(risks[[0, -1]] if len(x) else ())[:1]]
    if (tried := metrics.tried) is not None:
        marks.append(Guide(tried.at, trial_label(metrics), handle=True, ink=ADDED, drag=drag))
        shown.append(tried.risk)
    hint = "Drag the cut, or double-click to place it."
    return _risk_chart(analysis, title, metrics.number, view, shown, marks, pick=drag, hint=hint)


def least_favourable(analysis: Analysis, figure: Figure) -> Chart:
    scenario, words, title = analysis.scenario, terms(analysis.scenario), "If the priors are wrong"
    if isinstance(found := analysis.ask(minimax(analysis)), Unavailable):
        return empty(title, sentence(found.reason))
    k = scenario.classes.index(first_fitting(figure.subject, positive_first(scenario)))
    if isinstance(found, Pending):
        return waiting(title, found)
    if isinstance(curves := analysis.ask(risk_by_prior(analysis, found, k)), Pending):
        return waiting(title, curves)
    x, best, today = curves
    marks: list[Mark] = [
        Curve(x, words.sign * best, ink=0, key=words.overall),
        Curve(x, words.sign * today, 1.6, ink=ADDED, key="the present rule"),
        Curve(x, np.full_like(x, words.sign * found.risk), 1.2, "dashed", key="minimax"),
        *[Guide(scenario.priors[k], "your prior", dash="dotted", ink=QUIET)] * (len(scenario.classes) == 2),
        Dot(Point(found.priors[k], words.sign * found.risk), "centre", "least favourable"),
    ]
    caption = ["The other classes keep their least favourable proportions."] * (len(scenario.classes) > 2)
    shown = [*best, *today.clip(max=found.risk + 1.5 * np.ptp(best))]
    return _risk_chart(analysis, title, f"prior of {scenario.classes[k]}", (-0.01, 1.01), shown, marks, caption=caption)


def price_of_a_cap(analysis: Analysis, _: Figure) -> Chart:
    cap, title, sign = cap_of(analysis), "The price of a cap", terms(analysis.scenario).sign
    found = analysis.ask(solve_rate_limit(analysis, cap))
    if isinstance(curve := analysis.ask(trade_off(analysis, cap)), Unavailable):
        return empty(title, sentence(curve.reason))
    if isinstance(curve, Pending):
        return waiting(title, curve)

    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        return replace(
            analysis.scenario, cap=cap.changed(rate=tidy(min(max(rounded(end.x, 3 * pixel.x), 0), 100) / 100))
        )

    (rates, risks), drag = curve, Drag("the cap", move)
    marks: list[Mark] = [
        Curve(100 * rates, sign * risks, ink=0, key="the best rule at each rate"),
        Guide(100 * cap.rate, f"cap {entered(tidy(100 * cap.rate))}%", handle=True, drag=drag),
        Dot(Point(100 * rates[-1], sign * risks[-1]), "marker", "no cap"),
    ]
    shown = list(risks[rates >= min(cap.rate, rates[-1] / 2) / 2])
    if isinstance(found, LimitSolution) and found.best is not None and found.best is not found.unlimited:
        marks.append(Dot(Point(100 * found.best.rate, sign * found.best.risk), "centre", "capped", ink=ADDED))
        shown.append(found.best.risk)
    view = 0.0, 115 * max(float(rates[-1]), cap.rate, 1e-6)
    chart = _risk_chart(analysis, title, f"{cap_name(cap)}, in %", view, shown, marks, pick=drag, hint="Drag the cap.")
    return replace(chart, y_range=around(sign * np.array(shown), 0.25))


def information(analysis: Analysis, _: Figure) -> Chart:
    scenario, title = analysis.scenario, "Value of information"
    if isinstance(found := information_values(analysis), Pending):
        return waiting(title, found)
    stages, marks = list(found.values()), list[Mark]()
    names = sorted(stages[0].features, key=lambda name: -stages[-1].features.get(name, -1))[:_MOST_FEATURES]
    series = [
        (key, i, [each.perfect, *(each.features.get(n, np.nan) for n in names)])
        for i, (key, each) in enumerate(found.items())
    ]
    if scenario.prices:
        series.append(
            ("price", QUIET, [np.nan, *(scenario.prices.get(observable_groups(scenario)[n][0], 0.0) for n in names)])
        )
    x, slot = np.arange(len(names) + 1.0), 0.7 / len(series)
    for i, (key, ink, values) in enumerate(series):
        labels = [number(value, 3) for value in values]
        marks.append(Bars(x, np.array(values), (i + 0.5) * slot - 0.35, slot, labels, ink=ink, key=key))
    ranges = (-0.5, len(x) - 0.5), around([0.0, *(1.15 * value for _, _, values in series for value in values)], 0)
    return paired(title, ("", "value per case"), ranges, marks, x_names=["perfect", *names], whole_x=True, paired=False)
