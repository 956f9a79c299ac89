"""The charts of the Evaluate workspace. The rule's operating points and the user's own threshold are on each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from bayesdec_gui.charts.marks import Chart, Curve, Dot, Drag, Guide, Mark, Point, Range, Whisker
from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.appraisal import curves
from bayesdec_gui.core.appraisal.curves import Roc
from bayesdec_gui.core.appraisal.operating import OperatingPoint
from bayesdec_gui.core.appraisal.resampling import Interval
from bayesdec_gui.core.arrays import Floats
from bayesdec_gui.core.edits import losses
from bayesdec_gui.core.figures import Figures
from bayesdec_gui.core.inks import ADDED, QUIET, TEXT, Ink, action_inks
from bayesdec_gui.core.line import Line
from bayesdec_gui.core.numerals import tidy
from bayesdec_gui.core.overall.performance import Estimate, Performance
from bayesdec_gui.core.scenario import CostRule, Scenario
from bayesdec_gui.words.appraisal import trial_label
from bayesdec_gui.words.formats import number, percent, probability

_UNIT = (-0.02, 1.02)
_ENDS = np.array([0.0, 1.0])
_THRESHOLDS = np.round(np.concatenate([np.arange(1, 100) / 1000, np.arange(20, 200) / 200]), 3)
_HINT = "Drag along a curve, or double-click, to try a threshold of your own."
_NEAR = 1e-9

Place = Callable[[Floats], Floats]
"""From rates to x and y."""


def _figures(analysis: Analysis) -> Figures:
    figures = Figures.of(analysis)
    assert figures is not None
    return figures


def _chart(
    figures: Figures,
    title: str,
    labels: tuple[str, str],
    marks: Sequence[Mark] | None,
    pick: Drag | None = None,
    ranges: tuple[Range, Range] = (_UNIT, (0.0, 1.0)),
    caption: Sequence[str] = (),
) -> Chart:
    """Without `marks`, they are still being worked out."""
    basis = {"training data": "On the data that chose the rule.", "other data": "On the data."}.get(figures.basis)
    notes = [*caption, basis or ("Estimated by sampling." if figures.appraisal.sampled else "")]
    return Chart(
        title=title,
        x_label=labels[0],
        y_label=labels[1],
        x_range=ranges[0],
        y_range=ranges[1],
        marks=marks or [],
        zooms=False,
        paired=True,
        hint=_HINT if figures.appraisal.has_curves else "",
        caption=[" ".join(notes).strip()] * any(notes) if marks is not None else [figures.analysis.pending],
        read_out=lambda at: f"{labels[0]} {number(at.x, 3)}   ·   {labels[1]} {number(at.y, 3)}",
        pick=pick,
        stale=marks is None,
    )


def _trying(figures: Figures, threshold_at: Callable[[Point, Point], float]) -> Drag:
    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        return replace(figures.analysis.scenario, trial_threshold=threshold_at(end, pixel))

    return Drag("your threshold", move)


def _along(figures: Figures, roc: Roc, place: Place) -> Drag:
    def nearest(end: Point, pixel: Point) -> float:
        x, y = place(roc.at_cuts)
        return roc.trial_at(
            int(np.nan_to_num(np.hypot((x - end.x) / pixel.x, (y - end.y) / pixel.y), nan=np.inf).argmin())
        )

    return _trying(figures, nearest)


def _by_risk(figures: Figures, roc: Roc) -> Drag:
    """For charts whose x is the positive class's posterior."""
    return _trying(
        figures,
        lambda end, _: roc.trial_for(curves.probability_cost(min(max(end.x, 1e-6), 1 - 1e-6), figures.prevalence)),
    )


def _positive(figures: Figures) -> tuple[Ink, str]:
    k = figures.appraisal.positive or 0
    return k, figures.analysis.scenario.classes[k]


def _point(figures: Figures, point: OperatingPoint, at: Point) -> Dot:
    analysis = figures.analysis
    return Dot(at, "marker", analysis.policy.actions[point.above], ink=action_inks(analysis)[point.above])


def _yours(figures: Figures, at: Point, drag: Drag | None) -> Dot:
    return Dot(at, "observation", trial_label(figures), ink=ADDED, drag=drag)


def _on_curve(figures: Figures, roc: Roc, place: Place, drag: Drag) -> Iterator[Mark]:
    if isinstance(figures.cut_intervals, list):
        for interval in figures.cut_intervals:
            x, y = place(roc.rates_between(*interval))
            yield Curve(x, y, 9, opacity=0.28, ink=TEXT, key="95% interval of a cut")
    for point in figures.points:
        yield _point(figures, point, Point(*place(point.rates)))
    if figures.tried is not None:
        yield _yours(figures, Point(*place(figures.tried.rates)), drag)


def _whisker(figures: Figures, point: OperatingPoint, x: float, value: Callable[[Floats], Floats]) -> list[Mark]:
    operation = figures.operation
    rates = operation.resampled_rates(point, figures.appraisal.positive or 0) if operation else None
    return [] if rates is None else [Whisker(x, Interval.of(value(rates)), key="95% interval")]


def _iso_cost(point: OperatingPoint, prevalence: float) -> Curve:
    """Cut to the unit square."""
    weight, (x, y) = curves.probability_cost(point.threshold, prevalence), point.rates
    slope = min(max((1 - weight) / max(weight, _NEAR), _NEAR), 1 / _NEAR)
    across = np.clip([x - y / slope, x + (1 - y) / slope], 0, 1)
    return Curve(across, (y + slope * (across - x)).clip(0, 1), 1.0, "dotted", ink=TEXT, key="iso-cost")


def roc(analysis: Analysis) -> Chart:
    figures, labels = _figures(analysis), ("false positive rate", "true positive rate")
    if (found := figures.roc) is None:
        return _chart(figures, "ROC", labels, None)
    drag, hull = _along(figures, found, np.asarray), "hull" if figures.appraisal.data else "hull (best rules)"
    marks = [
        Curve(_ENDS, _ENDS, 1.0, opacity=0.4, ink=QUIET),
        Curve(*found.curve, ink=_positive(figures)[0], key="ROC", drag=drag),
        Curve(found.hull[0], found.hull[1], 1.2, "dashed", ink=QUIET, key=hull),
        *(_iso_cost(point, figures.prevalence) for point in figures.points),
        *_on_curve(figures, found, np.asarray, drag),
    ]
    area = probability(found.auc.value, 3)
    return _chart(figures, f"ROC for “{_positive(figures)[1]}”", labels, marks, drag, caption=[f"AUC {area}."])


def precision_recall(analysis: Analysis) -> Chart:
    figures, title, labels = _figures(analysis), "Precision and recall", ("recall (sensitivity)", "precision (PPV)")
    if (found := figures.roc) is None:
        return _chart(figures, title, labels, None)

    def place(rates: Floats) -> Floats:
        return np.array([rates[1], curves.precision(rates, figures.prevalence)])

    drag, (ink, name) = _along(figures, found, place), _positive(figures)
    marks = [
        Curve(*curves.precision_recall(found.curve, figures.prevalence), ink=ink, key=name, drag=drag),
        Curve(_ENDS, np.full(2, figures.prevalence), 1.2, "dashed", ink=QUIET, key="prevalence"),
        *_on_curve(figures, found, place, drag),
    ]
    return _chart(figures, title, labels, marks, drag, caption=[f"Prevalence {percent(figures.prevalence)}."])


def cost(analysis: Analysis) -> Chart:
    figures, title = _figures(analysis), "Cost curve"
    labels = (f"probability cost of “{_positive(figures)[1]}”", "normalised cost")
    if (found := figures.roc) is None:
        return _chart(figures, title, labels, None)
    drag = _trying(figures, lambda end, _: found.trial_for(min(max(end.x, _NEAR), 1 - _NEAR)))
    x, y = found.cost_envelope
    marks: list[Mark] = [
        Curve(np.array([0, 0.5, 1]), np.array([0, 0.5, 0]), 1.2, "dashed", ink=QUIET, key="best constant"),
        Curve(x, y, ink=_positive(figures)[0], key="best threshold", drag=drag),
    ]
    for point in figures.points:
        at, ink = curves.probability_cost(point.threshold, figures.prevalence), action_inks(analysis)[point.above]
        marks.append(Curve(_ENDS, curves.normalised_cost(point.rates, _ENDS), 1.0, "dotted", ink=ink))
        marks += _whisker(figures, point, at, partial(curves.normalised_cost, probability_cost=at))
        marks.append(_point(figures, point, Point(at, float(curves.normalised_cost(point.rates, at)))))
    if (tried := figures.tried) is not None:
        line = curves.normalised_cost(tried.rates, x)
        nearest = int((line - y).argmin())
        marks += [
            Curve(x, line, 1.4, ink=ADDED, key="your threshold"),
            _yours(figures, Point(x[nearest], line[nearest]), drag),
        ]
    return _chart(figures, title, labels, marks, drag, (_UNIT, (0.0, 0.55)))


def decision(analysis: Analysis) -> Chart:
    figures, title, labels = _figures(analysis), "Decision curve", ("threshold probability", "net benefit")
    odds, prevalence = analysis.ask(figures.appraisal.by_odds), figures.prevalence
    if (found := figures.roc) is None or odds is None:
        return _chart(figures, title, labels, None)
    t, drag, (ink, name) = _THRESHOLDS, _by_risk(figures, found), _positive(figures)
    benefit = curves.net_benefit(curves.rates_at_risk(odds, prevalence, t), prevalence, t)
    marks: list[Mark] = [
        Curve(t, curves.net_benefit(np.ones(2), prevalence, t), 1.2, "dashed", ink=QUIET, key="treat all"),
        Curve(t, np.zeros_like(t), 1.0, ink=QUIET, key="treat none"),
        Curve(t, benefit, ink=ink, key=f"treat by P({name}|x)", drag=drag),
    ]
    for point in (each for each in figures.points if each.threshold < 1):
        value = partial(curves.net_benefit, prevalence=prevalence, thresholds=point.threshold)
        marks += _whisker(figures, point, point.threshold, value)
        marks.append(_point(figures, point, Point(point.threshold, float(value(point.rates)))))
    if (tried := figures.tried) is not None:
        yours = curves.net_benefit(tried.rates, prevalence, t)
        nearest = int((benefit - yours).argmin())
        marks += [
            Curve(t, yours, 1.4, ink=ADDED, key="your threshold"),
            _yours(figures, Point(t[nearest], yours[nearest]), drag),
        ]
    ranges = _UNIT, (-0.25 * prevalence, 1.05 * prevalence)
    return _chart(figures, title, labels, marks, drag, ranges, [f"Prevalence {percent(prevalence)}."])


def error_reject(analysis: Analysis) -> Chart:
    figures, title, labels = _figures(analysis), "Error and reject", ("reject rate", "error rate")
    if (found := analysis.ask(figures.appraisal.error_reject)) is None:
        return _chart(figures, title, labels, None)

    def move(_: Point, end: Point, __: Point) -> Scenario:
        level = float(found.levels[np.abs(found.rejected - end.x).argmin()])
        return losses.with_confidence_level(analysis.scenario, tidy(level, 10))

    drag = None if isinstance(analysis.scenario.reject, CostRule) else Drag("the confidence level", move)
    marks: list[Mark] = [Curve(found.rejected, found.errors, key="as the confidence level rises", ink=0, drag=drag)]
    heights = [found.errors[0]]
    if figures.operation is not None:
        rule = Performance(
            Estimate(figures.appraisal.priors[:, None] * figures.operation.conditional),
            analysis.policy,
            analysis.naming,
        )
        heights.append(rule.error_rate or 0.0)
        marks.append(Dot(Point(rule.reject_rate, heights[-1]), "marker", "this rule", drag=drag))
    if figures.tried is not None:
        heights.append(figures.tried.error)
        marks.append(_yours(figures, Point(0.0, heights[-1]), None))
    chart = _chart(figures, title, labels, marks, drag, (_UNIT, (0.0, 1.1 * max(heights) or 1.0)))
    return replace(chart, hint="Drag along the curve to set the confidence level." * bool(drag))


def reliability(analysis: Analysis) -> Chart:
    figures, title, positive = _figures(analysis), "Reliability", _figures(analysis).appraisal.positive
    subject = "the best guess" if positive is None else f"“{_positive(figures)[1]}”"
    labels = (f"stated probability of {subject}", "observed share")
    if (posteriors := figures.forecasts) is None:
        return _chart(figures, title, labels, None)
    drag = _by_risk(figures, figures.roc) if figures.roc else None
    marks: list[Mark] = [Curve(_ENDS, _ENDS, 1.0, opacity=0.4, ink=QUIET)]
    given = "scores as given, at the data's mix", figures.as_given, QUIET
    for key, found, ink in (given, ("posteriors, at your priors", posteriors, positive or 0)):
        if found is not None:
            shares, x, y = found.reliability
            marks.append(Curve(x, y, 1.0, ink=ink, key=key))
            marks += [
                Dot(Point(*at), ink=ink, size=0.4 + 1.5 * share**0.5) for share, *at in zip(shares, x, y, strict=True)
            ]
    if figures.tried is not None and isinstance(line := analysis.rule, Line):
        at = float(line.belief(np.array([figures.tried.at])).posteriors[positive or 0, 0])
        marks.append(Guide(at, trial_label(figures), handle=True, ink=ADDED, drag=drag))
    return _chart(figures, title, labels, marks, drag, caption=["Larger dots hold more cases."])
