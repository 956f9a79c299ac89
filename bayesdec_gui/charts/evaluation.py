"""The charts of the Evaluate workspace. The rule's operating points and the user's own threshold are on each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from bayesdec_gui.charts.marks import Chart, Curve, Dot, Drag, Guide, Mark, Point, Range, Whisker
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.edits import losses
from bayesdec_gui.core.evaluation import curves
from bayesdec_gui.core.evaluation.case_metrics import Forecasts
from bayesdec_gui.core.evaluation.curves import Roc
from bayesdec_gui.core.evaluation.resampling import Interval
from bayesdec_gui.core.evaluation.rule_metrics import OperatingPoint, RuleMetrics
from bayesdec_gui.core.model.scenario import CostRule, Scenario
from bayesdec_gui.core.tables.inks import ADDED, QUIET, TEXT, Ink, action_inks
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.deferred import Pending, Unavailable
from bayesdec_gui.core.util.numerals import tidy
from bayesdec_gui.text.evaluation import trial_label
from bayesdec_gui.text.formats import number, percent, probability, sentence

_UNIT = (-0.02, 1.02)
_ENDS = np.array([0.0, 1.0])
_THRESHOLDS = np.round(np.concatenate([np.arange(1, 100) / 1000, np.arange(20, 200) / 200]), 3)
_HINT = "Drag along a curve, or double-click, to try a threshold of your own."
_NEAR = 1e-9

Place = Callable[[Floats], Floats]
"""From rates to x and y."""


def _metrics(analysis: Analysis) -> Metrics:
    metrics = Metrics.of(analysis)
    assert metrics is not None
    return metrics


def _chart(
    metrics: Metrics,
    title: str,
    labels: tuple[str, str],
    marks: Sequence[Mark] | Pending | Unavailable,
    pick: Drag | None = None,
    ranges: tuple[Range, Range] = (_UNIT, (0.0, 1.0)),
    caption: Sequence[str] = (),
) -> Chart:
    """Build a chart of the Evaluate workspace, or an empty one that says why it has no marks."""
    basis = {"training data": "On the data that chose the rule.", "other data": "On the data."}.get(metrics.basis)
    notes = [*caption, basis or ("Estimated by sampling." if metrics.evaluator.sampled else "")]
    if isinstance(marks, Pending):
        notes = [marks.message]
    elif isinstance(marks, Unavailable):
        notes = [sentence(marks.reason)]
    return Chart(
        title=title,
        x_label=labels[0],
        y_label=labels[1],
        x_range=ranges[0],
        y_range=ranges[1],
        marks=[] if isinstance(marks, Pending | Unavailable) else marks,
        zooms=False,
        paired=True,
        hint=_HINT if metrics.evaluator.has_curves else "",
        caption=[" ".join(notes).strip()] * any(notes),
        read_out=lambda at: f"{labels[0]} {number(at.x, 3)}   ·   {labels[1]} {number(at.y, 3)}",
        pick=pick,
        stale=isinstance(marks, Pending),
    )


def _trying(metrics: Metrics, threshold_at: Callable[[Point, Point], float]) -> Drag:
    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        return replace(metrics.analysis.scenario, trial_threshold=threshold_at(end, pixel))

    return Drag("your threshold", move)


def _along(metrics: Metrics, roc: Roc, place: Place) -> Drag:
    def nearest(end: Point, pixel: Point) -> float:
        x, y = place(roc.at_cuts)
        return roc.trial_at(
            int(np.nan_to_num(np.hypot((x - end.x) / pixel.x, (y - end.y) / pixel.y), nan=np.inf).argmin())
        )

    return _trying(metrics, nearest)


def _by_risk(metrics: Metrics, roc: Roc) -> Drag:
    """For charts whose x is the positive class's posterior."""
    return _trying(
        metrics,
        lambda end, _: roc.trial_for(curves.probability_cost(min(max(end.x, 1e-6), 1 - 1e-6), metrics.prevalence)),
    )


def _positive(metrics: Metrics) -> tuple[Ink, str]:
    k = metrics.evaluator.positive or 0
    return k, metrics.analysis.scenario.classes[k]


def _point(metrics: Metrics, point: OperatingPoint, at: Point) -> Dot:
    analysis = metrics.analysis
    return Dot(at, "marker", analysis.policy.actions[point.above], ink=action_inks(analysis)[point.above])


def _yours(metrics: Metrics, at: Point, drag: Drag | None) -> Dot:
    return Dot(at, "observation", trial_label(metrics), ink=ADDED, drag=drag)


def _on_curve(metrics: Metrics, roc: Roc, place: Place, drag: Drag) -> Iterator[Mark]:
    if isinstance(metrics.cut_intervals, list):
        for interval in metrics.cut_intervals:
            x, y = place(roc.rates_between(*interval))
            yield Curve(x, y, 9, opacity=0.28, ink=TEXT, key="95% interval of a cut")
    for point in metrics.points:
        yield _point(metrics, point, Point(*place(point.rates)))
    if metrics.tried is not None:
        yield _yours(metrics, Point(*place(metrics.tried.rates)), drag)


def _whisker(metrics: Metrics, point: OperatingPoint, x: float, value: Callable[[Floats], Floats]) -> list[Mark]:
    rule_metrics = metrics.rule_metrics
    rates = (
        rule_metrics.resampled_rates(point, metrics.evaluator.positive or 0)
        if isinstance(rule_metrics, RuleMetrics)
        else None
    )
    return [] if rates is None else [Whisker(x, Interval.of(value(rates)), key="95% interval")]


def _iso_cost(point: OperatingPoint, prevalence: float) -> Curve:
    """Cut to the unit square."""
    weight, (x, y) = curves.probability_cost(point.threshold, prevalence), point.rates
    slope = min(max((1 - weight) / max(weight, _NEAR), _NEAR), 1 / _NEAR)
    across = np.clip([x - y / slope, x + (1 - y) / slope], 0, 1)
    return Curve(across, (y + slope * (across - x)).clip(0, 1), 1.0, "dotted", ink=TEXT, key="iso-cost")


def roc(analysis: Analysis) -> Chart:
    metrics, labels = _metrics(analysis), ("false positive rate", "true positive rate")
    if not isinstance(found := metrics.roc, Roc):
        return _chart(metrics, "ROC", labels, found)
    drag, hull = _along(metrics, found, np.asarray), "hull" if metrics.evaluator.data else "hull (best rules)"
    marks = [
        Curve(_ENDS, _ENDS, 1.0, opacity=0.4, ink=QUIET),
        Curve(*found.curve, ink=_positive(metrics)[0], key="ROC", drag=drag),
        Curve(found.hull[0], found.hull[1], 1.2, "dashed", ink=QUIET, key=hull),
        *(_iso_cost(point, metrics.prevalence) for point in metrics.points),
        *_on_curve(metrics, found, np.asarray, drag),
    ]
    area = probability(found.auc.value, 3)
    return _chart(metrics, f"ROC for “{_positive(metrics)[1]}”", labels, marks, drag, caption=[f"AUC {area}."])


def precision_recall(analysis: Analysis) -> Chart:
    metrics, title, labels = _metrics(analysis), "Precision and recall", ("recall (sensitivity)", "precision (PPV)")
    if not isinstance(found := metrics.roc, Roc):
        return _chart(metrics, title, labels, found)

    def place(rates: Floats) -> Floats:
        return np.array([rates[1], curves.precision(rates, metrics.prevalence)])

    drag, (ink, name) = _along(metrics, found, place), _positive(metrics)
    marks = [
        Curve(*curves.precision_recall(found.curve, metrics.prevalence), ink=ink, key=name, drag=drag),
        Curve(_ENDS, np.full(2, metrics.prevalence), 1.2, "dashed", ink=QUIET, key="prevalence"),
        *_on_curve(metrics, found, place, drag),
    ]
    return _chart(metrics, title, labels, marks, drag, caption=[f"Prevalence {percent(metrics.prevalence)}."])


def cost(analysis: Analysis) -> Chart:
    metrics, title = _metrics(analysis), "Cost curve"
    labels = (f"probability cost of “{_positive(metrics)[1]}”", "normalised cost")
    if not isinstance(found := metrics.roc, Roc):
        return _chart(metrics, title, labels, found)
    drag = _trying(metrics, lambda end, _: found.trial_for(min(max(end.x, _NEAR), 1 - _NEAR)))
    x, y = found.cost_envelope
    marks: list[Mark] = [
        Curve(np.array([0, 0.5, 1]), np.array([0, 0.5, 0]), 1.2, "dashed", ink=QUIET, key="best constant"),
        Curve(x, y, ink=_positive(metrics)[0], key="best threshold", drag=drag),
    ]
    for point in metrics.points:
        at, ink = curves.probability_cost(point.threshold, metrics.prevalence), action_inks(analysis)[point.above]
        marks.append(Curve(_ENDS, curves.normalised_cost(point.rates, _ENDS), 1.0, "dotted", ink=ink))
        marks += _whisker(metrics, point, at, partial(curves.normalised_cost, probability_cost=at))
        marks.append(_point(metrics, point, Point(at, float(curves.normalised_cost(point.rates, at)))))
    if (tried := metrics.tried) is not None:
        line = curves.normalised_cost(tried.rates, x)
        nearest = int((line - y).argmin())
        marks += [
            Curve(x, line, 1.4, ink=ADDED, key="your threshold"),
            _yours(metrics, Point(x[nearest], line[nearest]), drag),
        ]
    return _chart(metrics, title, labels, marks, drag, (_UNIT, (0.0, 0.55)))


def decision(analysis: Analysis) -> Chart:
    metrics, title, labels = _metrics(analysis), "Decision curve", ("threshold probability", "net benefit")
    odds, prevalence = analysis.ask(metrics.evaluator.by_odds), metrics.prevalence
    if not isinstance(found := metrics.roc, Roc):
        return _chart(metrics, title, labels, found)
    if isinstance(odds, Pending):
        return _chart(metrics, title, labels, odds)
    t, drag, (ink, name) = _THRESHOLDS, _by_risk(metrics, found), _positive(metrics)
    benefit = curves.net_benefit(curves.rates_at_risk(odds, prevalence, t), prevalence, t)
    marks: list[Mark] = [
        Curve(t, curves.net_benefit(np.ones(2), prevalence, t), 1.2, "dashed", ink=QUIET, key="treat all"),
        Curve(t, np.zeros_like(t), 1.0, ink=QUIET, key="treat none"),
        Curve(t, benefit, ink=ink, key=f"treat by P({name}|x)", drag=drag),
    ]
    for point in (each for each in metrics.points if each.threshold < 1):
        value = partial(curves.net_benefit, prevalence=prevalence, thresholds=point.threshold)
        marks += _whisker(metrics, point, point.threshold, value)
        marks.append(_point(metrics, point, Point(point.threshold, float(value(point.rates)))))
    if (tried := metrics.tried) is not None:
        yours = curves.net_benefit(tried.rates, prevalence, t)
        nearest = int((benefit - yours).argmin())
        marks += [
            Curve(t, yours, 1.4, ink=ADDED, key="your threshold"),
            _yours(metrics, Point(t[nearest], yours[nearest]), drag),
        ]
    ranges = _UNIT, (-0.25 * prevalence, 1.05 * prevalence)
    return _chart(metrics, title, labels, marks, drag, ranges, [f"Prevalence {percent(prevalence)}."])


def error_reject(analysis: Analysis) -> Chart:
    metrics, title, labels = _metrics(analysis), "Error and reject", ("reject rate", "error rate")
    if isinstance(found := analysis.ask(metrics.evaluator.error_reject), Pending):
        return _chart(metrics, title, labels, found)

    def move(_: Point, end: Point, __: Point) -> Scenario:
        level = float(found.levels[np.abs(found.rejected - end.x).argmin()])
        return losses.with_confidence_level(analysis.scenario, tidy(level, 10))

    drag = None if isinstance(analysis.scenario.reject, CostRule) else Drag("the confidence level", move)
    marks: list[Mark] = [Curve(found.rejected, found.errors, key="as the confidence level rises", ink=0, drag=drag)]
    heights = [found.errors[0]]
    if isinstance(metrics.rule_metrics, RuleMetrics):
        rule = metrics.rule_metrics.performance
        heights.append(rule.error_rate or 0.0)
        marks.append(Dot(Point(rule.reject_rate, heights[-1]), "marker", "this rule", drag=drag))
    if metrics.tried is not None:
        heights.append(metrics.tried.error)
        marks.append(_yours(metrics, Point(0.0, heights[-1]), None))
    chart = _chart(metrics, title, labels, marks, drag, (_UNIT, (0.0, 1.1 * max(heights) or 1.0)))
    return replace(chart, hint="Drag along the curve to set the confidence level." * bool(drag))


def reliability(analysis: Analysis) -> Chart:
    metrics, title, positive = _metrics(analysis), "Reliability", _metrics(analysis).evaluator.positive
    subject = "the best guess" if positive is None else f"“{_positive(metrics)[1]}”"
    labels = (f"stated probability of {subject}", "observed share")
    if isinstance(posteriors := metrics.forecasts, Pending):
        return _chart(metrics, title, labels, posteriors)
    drag = _by_risk(metrics, metrics.roc) if isinstance(metrics.roc, Roc) else None
    marks: list[Mark] = [Curve(_ENDS, _ENDS, 1.0, opacity=0.4, ink=QUIET)]
    given = "scores as given, at the data's mix", metrics.as_given, QUIET
    for key, found, ink in (given, ("posteriors, at your priors", posteriors, positive or 0)):
        if isinstance(found, Forecasts):
            shares, x, y = found.reliability
            marks.append(Curve(x, y, 1.0, ink=ink, key=key))
            marks += [
                Dot(Point(*at), ink=ink, size=0.4 + 1.5 * share**0.5) for share, *at in zip(shares, x, y, strict=True)
            ]
    if metrics.tried is not None and (line := analysis.rule.line) is not None:
        at = float(line.belief(np.array([metrics.tried.at])).posteriors[positive or 0, 0])
        marks.append(Guide(at, trial_label(metrics), handle=True, ink=ADDED, drag=drag))
    return _chart(metrics, title, labels, marks, drag, caption=["Larger dots hold more cases."])
