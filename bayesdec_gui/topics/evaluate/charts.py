"""The charts of the Evaluate workspace, with the rule's operating points and the user's own threshold marked."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of, known_cut_intervals, performance_on
from bayesdec_gui.display.charts.axis_choice import is_extreme
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Area, Chart, Curve, Dot, Drag, Guide, Mark, Point, Range
from bayesdec_gui.display.charts.scales import Scale, ScaleChoice, chosen_scale
from bayesdec_gui.display.charts.standalone import paired
from bayesdec_gui.display.estimates import auc_cell
from bayesdec_gui.display.formats import number, percent, probability
from bayesdec_gui.display.rule_words import actions_if_certain, cases_name, trial_label
from bayesdec_gui.editing.edits.losses import with_confidence_level
from bayesdec_gui.editing.sheets.colours import HIGHLIGHT, MUTED, TEXT, ColourId, colours_of_actions
from bayesdec_gui.evaluation import curves
from bayesdec_gui.evaluation.curves import Roc
from bayesdec_gui.evaluation.evaluator import Evaluator
from bayesdec_gui.evaluation.rule_metrics import OperatingPoint
from bayesdec_gui.model.rule_options import CostRule
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import shown_class
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.topics.evaluate.new_cases import leading_forecasts
from bayesdec_gui.topics.evaluate.result import (
    Curves,
    curves_of,
    known_roc,
    known_trial,
    operating_points,
    pinned_points,
)
from bayesdec_gui.util.arrays import Counts, Floats
from bayesdec_gui.util.numerals import round_significant
from bayesdec_gui.util.ranking import Ranking

PADDED_UNIT_RANGE = (-0.02, 1.02)
_ZERO_AND_ONE = np.array([0.0, 1.0])
_THRESHOLD_PROBABILITIES = np.round(np.concatenate([np.arange(1, 100) / 1000, np.arange(20, 200) / 200]), 3)
_HINT = "Drag along a curve, or double-click, to try a threshold of your own."
_EPSILON = 1e-9

RatesToPosition = Callable[[Floats], Floats]
"""Maps the false positive rate and the true positive rate to a chart's x and y, all along the first array axis."""


def square(chart: Chart) -> Chart:
    """Return a chart of one share against another, with both axes from 0 to 1 and equally long."""
    return replace(chart, x_range=PADDED_UNIT_RANGE, y_range=PADDED_UNIT_RANGE, equal_units=True)


def threshold_axis(choice: ScaleChoice, landmarks: Sequence[float]) -> tuple[Scale, Range, Floats]:
    """Return the scale, the range and the points of a decision curve's x axis, which must show some probabilities."""
    scale = chosen_scale(choice, Scale.LOG_ODDS, is_extreme(landmarks))
    if scale is Scale.LINEAR:
        return scale, PADDED_UNIT_RANGE, _THRESHOLD_PROBABILITIES
    at = scale.positions([each for each in landmarks if 0 < each < 1])
    ends = scale.range_of_values((at.min(initial=-1) - 1.1, min(at.max(initial=-0.5) + 1.1, 15)))
    return scale, ends, scale.spaced(ends, 250)


def _evaluator(analysis: Analysis) -> Evaluator:
    evaluator = evaluator_of(analysis)
    assert evaluator is not None
    return evaluator


def _chart(
    evaluator: Evaluator,
    title: str,
    labels: tuple[str, str],
    marks: Sequence[Mark],
    pick: Drag | None,
    ranges: tuple[Range, Range] = (PADDED_UNIT_RANGE, (0.0, 1.0)),
    caption: Sequence[str] = (),
) -> Chart:
    """Build a chart of the Evaluate workspace, whose caption names the cases that it is on."""
    cases = f"On {cases_name(evaluator)}{', by sampling' if evaluator.sampled else ''}."
    return paired(
        title,
        labels,
        ranges,
        marks,
        hint=_HINT if evaluator.has_curves else "",
        caption=[" ".join([*caption, cases])],
        read_out=lambda at: f"{labels[0]} {number(at.x, 3)}   ·   {labels[1]} {number(at.y, 3)}",
        pick=pick,
    )


def _threshold_drag(scenario: Scenario, threshold_at: Callable[[Point, Point], float]) -> Drag:
    """Return a drag that sets the user's own threshold to `threshold_at(pointer, size of a pixel)`."""

    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        return replace(scenario, trial_threshold=threshold_at(end, pixel))

    return Drag("your threshold", move)


def _drag_along_curve(scenario: Scenario, roc: Roc, position: RatesToPosition) -> Drag:
    """Return a drag that moves the user's threshold to the point of the curve nearest to the pointer."""

    def nearest(end: Point, pixel: Point) -> float:
        x, y = position(roc.rates_at_cuts)
        distances = np.hypot((x - end.x) / pixel.x, (y - end.y) / pixel.y)
        return roc.threshold_for_cut(int(np.nan_to_num(distances, nan=np.inf).argmin()))

    return _threshold_drag(scenario, nearest)


def _drag_by_posterior(scenario: Scenario, roc: Roc, prevalence: float) -> Drag:
    """Return a drag that sets the user's threshold, on a chart whose x is the positive class's posterior."""

    def threshold_at(end: Point, _: Point) -> float:
        posterior = min(max(end.x, 1e-6), 1 - 1e-6)  # keeps its log odds finite
        return roc.best_threshold(curves.probability_cost(posterior, prevalence))

    return _threshold_drag(scenario, threshold_at)


def _positive_class(evaluator: Evaluator) -> tuple[ColourId, str]:
    """Return the colour and the name of the positive class."""
    k = evaluator.positive or 0
    return k, evaluator.rule.model.classes[k]


def _operating_point_dot(losses: Losses, point: OperatingPoint, at: Point) -> Dot:
    colour_id = colours_of_actions(losses)[point.above]
    return Dot(at, "marker", losses.actions[point.above], colour_id=colour_id, is_answer=True)


def _trial_dot(scenario: Scenario, line: Rule1D | None, at: Point, drag: Drag | None) -> Dot:
    """Return the dot that marks the user's own threshold."""
    return Dot(at, "observation", trial_label(scenario.trial_threshold or 0.0, line), colour_id=HIGHLIGHT, drag=drag)


def _marks_on_curve(analysis: Analysis, found: Curves, position: RatesToPosition, drag: Drag) -> Iterator[Mark]:
    """Yield the marks for the thresholds' intervals, the operating points now and as pinned, and the user's own."""
    for interval in known_cut_intervals(analysis):
        x, y = position(found.roc.rates_between(*interval))
        yield Curve(x, y, 9, opacity=0.28, colour_id=TEXT, key="95% interval of a cut", is_band=True)
    for point in pinned_points(analysis):
        yield Dot(Point(*position(point.rates)), "marker", "before", 0.8, colour_id=MUTED)
    for point in found.points:
        yield _operating_point_dot(analysis.losses, point, Point(*position(point.rates)))
    if found.trial is not None:
        yield _trial_dot(analysis.scenario, analysis.line, Point(*position(found.trial)), drag)


def _band(
    evaluator: Evaluator, ranking: Ranking, ends: Callable[[Counts], tuple[Floats, Floats, Floats]]
) -> list[Mark]:
    """Return a curve's 95% band, or nothing under a model. `ends` gives it from the sizes of the two classes."""
    if evaluator.data is None:
        return []
    colour_id = evaluator.positive or 0
    return [Area(*ends(ranking.independent_sizes), 0.14, colour_id=colour_id, key="95% band", is_band=True)]


def _unranked_notes(evaluator: Evaluator) -> list[str]:
    """Return a caption if some rows lack the one number that a curve's cuts are on."""
    return [] if evaluator.on_ranked_rows is None else [f"Only cases that have “{evaluator.threshold_variable}”."]


def _iso_cost_lines(points: Sequence[OperatingPoint], losses: Losses, evaluator: Evaluator) -> Iterator[Curve]:
    """Yield the line of equal expected cost through each operating point, clipped to the ROC chart's unit square."""
    for point in points:
        if (posterior := point.break_even(losses, evaluator.positive or 0)) is not None:
            weight, (x, y) = curves.probability_cost(posterior, evaluator.prevalence_on_curve), point.rates
            slope = min(max((1 - weight) / max(weight, _EPSILON), _EPSILON), 1 / _EPSILON)
            x_ends = np.clip([x - y / slope, x + (1 - y) / slope], 0, 1)
            yield Curve(x_ends, (y + slope * (x_ends - x)).clip(0, 1), 1.0, "dotted", colour_id=TEXT, key="equal loss")


def roc(analysis: Analysis) -> Chart:
    """Return the chart of the ROC curve, with its convex hull and an iso-cost line through each operating point."""
    evaluator, labels = _evaluator(analysis), ("1 − specificity", "sensitivity")
    found = curves_of(analysis, evaluator)
    drag = _drag_along_curve(analysis.scenario, found.roc, np.asarray)  # here the rates are themselves x and y
    area = auc_cell(found.roc.auc.value, found.roc.auc.interval)
    marks = [
        *_band(evaluator, found.roc.ranking, partial(curves.roc_band, found.roc.curve)),
        Curve(_ZERO_AND_ONE, _ZERO_AND_ONE, 1.0, opacity=0.4, colour_id=MUTED),
        Curve(
            found.roc.curve[0],
            found.roc.curve[1],
            auc=area,
            colour_id=_positive_class(evaluator)[0],
            key="ROC",
            drag=drag,
        ),
        Curve(found.roc.hull[0], found.roc.hull[1], 1.2, "dashed", colour_id=MUTED, key="best rules"),
        *_iso_cost_lines(found.points, analysis.losses, evaluator),
        *_marks_on_curve(analysis, found, np.asarray, drag),
    ]
    auc = auc_cell(found.roc.auc.value)
    title = f"ROC for “{shown_class(analysis.scenario, _positive_class(evaluator)[1])}”"
    return square(_chart(evaluator, title, labels, marks, drag, caption=[f"AUC {auc}.", *_unranked_notes(evaluator)]))


def precision_recall(analysis: Analysis) -> Chart:
    """Return the chart of precision against recall, at the prevalence that the priors give."""
    evaluator, title, labels = _evaluator(analysis), "Precision and recall", ("recall (sensitivity)", "precision (PPV)")
    found = curves_of(analysis, evaluator)

    def position(rates: Floats) -> Floats:
        return np.array([rates[1], curves.precision(rates, evaluator.prevalence)])

    drag = _drag_along_curve(analysis.scenario, found.roc, position)
    colour_id, name = _positive_class(evaluator)
    marks = [
        *_band(
            evaluator,
            found.roc.ranking,
            partial(curves.precision_band, found.roc.curve, prevalence=evaluator.prevalence),
        ),
        Curve(
            *curves.precision_recall(found.roc.curve, evaluator.prevalence), colour_id=colour_id, key=name, drag=drag
        ),
        Curve(_ZERO_AND_ONE, np.full(2, evaluator.prevalence), 1.2, "dashed", colour_id=MUTED, key="prevalence"),
        *_marks_on_curve(analysis, found, position, drag),
    ]
    caption = [f"Prevalence {percent(evaluator.prevalence)}.", *_unranked_notes(evaluator)]
    return _chart(evaluator, title, labels, marks, drag, caption=caption)


def cost_curve(analysis: Analysis) -> Chart:
    """Return Drummond and Holte's cost curve: the least normalised expected cost at each probability cost."""
    evaluator, title = _evaluator(analysis), "Cost curve"
    labels = (f"probability cost of “{_positive_class(evaluator)[1]}”", "normalised cost")
    found = curves_of(analysis, evaluator)
    drag = _threshold_drag(
        analysis.scenario, lambda end, _: found.roc.best_threshold(min(max(end.x, _EPSILON), 1 - _EPSILON))
    )
    x, y = found.roc.cost_envelope
    grid = np.union1d(x, np.linspace(0, 1, 101))
    marks: list[Mark] = [
        *_band(evaluator, found.roc.ranking, lambda sizes: (grid, *curves.cost_band(found.roc, sizes, grid))),
        Curve(np.array([0, 0.5, 1]), np.array([0, 0.5, 0]), 1.2, "dashed", colour_id=MUTED, key="best constant"),
        Curve(x, y, colour_id=_positive_class(evaluator)[0], key="best threshold", drag=drag),
    ]
    top = 0.55
    for point in found.points:
        # Every cut gets its dot. Where the losses give it no place, it stands at the costs for which it would be best.
        posterior = point.break_even(analysis.losses, evaluator.positive or 0) or point.threshold
        at = curves.probability_cost(posterior, evaluator.prevalence_on_curve)
        cost = float(curves.normalised_cost(point.rates, at))
        top = max(top, cost + 0.05)
        colour_id = colours_of_actions(analysis.losses)[point.above]
        marks.append(
            Curve(_ZERO_AND_ONE, curves.normalised_cost(point.rates, _ZERO_AND_ONE), 1.0, "dotted", colour_id=colour_id)
        )
        marks.append(_operating_point_dot(analysis.losses, point, Point(at, cost)))
    if (trial_rates := found.trial) is not None:
        trial_cost = curves.normalised_cost(trial_rates, x)
        nearest = int((trial_cost - y).argmin())
        marks += [
            Curve(x, trial_cost, 1.4, colour_id=HIGHLIGHT, key="your threshold"),
            _trial_dot(analysis.scenario, analysis.line, Point(x[nearest], trial_cost[nearest]), drag),
        ]
    return _chart(evaluator, title, labels, marks, drag, (PADDED_UNIT_RANGE, (0.0, top)), _unranked_notes(evaluator))


def decision_curve(analysis: Analysis, figure: Figure) -> Chart:
    """Return Vickers and Elkin's decision curve: the net benefit of acting at each threshold probability."""
    evaluator, title, labels = _evaluator(analysis), "Decision curve", ("threshold probability", "net benefit")
    found, ranking = curves_of(analysis, evaluator), analysis.need(evaluator.ranking_by_odds)
    prevalence = evaluator.prevalence
    scale, x_range, thresholds = threshold_axis(figure.scale, [prevalence, *(each.threshold for each in found.points)])
    drag = _drag_by_posterior(analysis.scenario, found.roc, prevalence)
    colour_id, _ = _positive_class(evaluator)
    act, leave = actions_if_certain(analysis, evaluator.positive or 0)
    rates = curves.rates_at_risk(ranking, prevalence, thresholds)
    benefit_of = partial(curves.net_benefit, prevalence=prevalence, thresholds=thresholds)
    benefit = benefit_of(rates)
    marks: list[Mark] = [
        *_band(evaluator, ranking, lambda sizes: (thresholds, *curves.linear_band(rates, sizes, benefit_of))),
        Curve(
            thresholds,
            curves.net_benefit(np.ones(2), prevalence, thresholds),
            1.2,
            "dashed",
            colour_id=MUTED,
            key=f"always {act}",
        ),
        Curve(thresholds, np.zeros_like(thresholds), 1.0, colour_id=MUTED, key=f"always {leave}"),
        Curve(thresholds, benefit, colour_id=colour_id, key=f"{act} above the threshold", drag=drag),
    ]
    for point in (each for each in operating_points(analysis, evaluator) if each.threshold < 1):
        value = partial(curves.net_benefit, prevalence=prevalence, thresholds=point.threshold)
        marks.append(
            Guide(point.threshold, probability(point.threshold, 2), dash="dotted", colour_id=MUTED, is_answer=True)
        )
        marks.append(_operating_point_dot(analysis.losses, point, Point(point.threshold, float(value(point.rates)))))
    if (trial_rates := found.trial) is not None:
        trial_benefit = curves.net_benefit(trial_rates, prevalence, thresholds)
        nearest = int((benefit - trial_benefit).argmin())
        marks += [
            Curve(thresholds, trial_benefit, 1.4, colour_id=HIGHLIGHT, key="your threshold"),
            _trial_dot(analysis.scenario, analysis.line, Point(thresholds[nearest], trial_benefit[nearest]), drag),
        ]
    ranges = x_range, (-0.25 * prevalence, 1.05 * prevalence)
    caption = [f"Prevalence {percent(prevalence)}."]
    if analysis.losses.per_case:
        caption.append("The curve has one threshold for all. A dot has each case's own, so it can lie off the curve.")
    return replace(_chart(evaluator, title, labels, marks, drag, ranges, caption), x_scale=scale)


def error_reject(analysis: Analysis) -> Chart:
    """Return the chart of the error rate against the reject rate, as the confidence level rises."""
    evaluator, title, labels = _evaluator(analysis), "Error and reject", ("reject rate", "error rate")
    trade_off = analysis.need(evaluator.error_reject)

    def move(_: Point, end: Point, __: Point) -> Scenario:
        level = float(trade_off.levels[np.abs(trade_off.rejected - end.x).argmin()])
        return with_confidence_level(analysis.scenario, round_significant(level, 10))

    drag = None if isinstance(analysis.scenario.reject, CostRule) else Drag("the confidence level", move)
    marks: list[Mark] = [
        Curve(trade_off.rejected, trade_off.errors, key="as the confidence level rises", colour_id=0, drag=drag)
    ]
    heights = [trade_off.errors[0]]
    if (performance := analysis.peek(performance_on(analysis, evaluator.cases))) is not None:
        heights.append(performance.error_rate or 0.0)
        marks.append(Dot(Point(performance.reject_rate, heights[-1]), "marker", "this rule", drag=drag))
    if (trial := known_trial(analysis)) is not None:
        heights.append(trial.own.error)
        marks.append(_trial_dot(analysis.scenario, analysis.line, Point(0.0, heights[-1]), None))
    chart = _chart(evaluator, title, labels, marks, drag, (PADDED_UNIT_RANGE, (0.0, 1.1 * max(heights) or 1.0)))
    return replace(chart, hint="Drag along the curve to set the confidence level." if drag else "")


def reliability(analysis: Analysis) -> Chart:
    """Return the reliability diagram: how often a class occurs, against the probability stated for it."""
    evaluator, title = _evaluator(analysis), "Reliability"
    positive = evaluator.positive
    subject = (
        "the best guess" if positive is None else f"“{shown_class(analysis.scenario, _positive_class(evaluator)[1])}”"
    )
    labels = (f"stated probability of {subject}", "observed share")
    deferred, basis = leading_forecasts(analysis, evaluator)
    posteriors, as_given = analysis.need(deferred), evaluator.raw_score_forecasts
    roc_curve = known_roc(analysis, evaluator)
    drag = None if roc_curve is None else _drag_by_posterior(analysis.scenario, roc_curve, evaluator.prevalence)
    marks: list[Mark] = [Curve(_ZERO_AND_ONE, _ZERO_AND_ONE, 1.0, opacity=0.4, colour_id=MUTED)]
    series = [
        ("scores as given, at the data's class shares", None if as_given is None else analysis.peek(as_given), MUTED),
        (
            f"{'cross-validated ' * (basis == 'held-out data')}probabilities, at your prevalence",
            posteriors,
            positive or 0,
        ),
    ]
    for key, forecasts, colour_id in series:
        if forecasts is not None:
            shares, x, y = forecasts.reliability
            marks.append(Curve(x, y, 1.0, colour_id=colour_id, key=key))
            marks += [
                Dot(Point(*at), colour_id=colour_id, size=0.4 + 1.5 * share**0.5)
                for share, *at in zip(shares, x, y, strict=True)
            ]
    line, cut = analysis.line, analysis.scenario.trial_threshold
    if roc_curve is not None and line is not None and cut is not None:
        at = float(line.belief(np.array([cut])).posteriors[positive or 0, 0])
        marks.append(Guide(at, trial_label(cut, line), handle=True, colour_id=HIGHLIGHT, drag=drag))
    return square(_chart(evaluator, title, labels, marks, drag, caption=["Larger dots hold more cases."]))
