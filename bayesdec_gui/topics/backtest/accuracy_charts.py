"""The charts of a validation and of subgroups: calibration, ROC curves and a forest plot."""

from dataclasses import replace

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Area, Chart, Curve, Dot, Mark, Note, Point
from bayesdec_gui.display.estimates import auc_cell
from bayesdec_gui.display.formats import number, p_value_text
from bayesdec_gui.editing.sheets.colours import MUTED, TEXT, colours_of_actions
from bayesdec_gui.evaluation import curves
from bayesdec_gui.evaluation.validity import Estimate
from bayesdec_gui.model.terms import shown_class
from bayesdec_gui.topics.backtest.accuracy_text import figure_cell, measure_name
from bayesdec_gui.topics.backtest.backtesting import Backtest
from bayesdec_gui.topics.backtest.charts import check_chart
from bayesdec_gui.topics.backtest.result import requested_backtest
from bayesdec_gui.topics.backtest.text import source_text
from bayesdec_gui.topics.backtest.validation import derived_roc, derived_validity
from bayesdec_gui.topics.evaluate.charts import square
from bayesdec_gui.util.deferred import Unavailable

_ZERO_AND_ONE = np.array([0.0, 1.0])
_NEEDS_BOTH = "this needs labelled cases of both classes"
_MOST_FOREST_ROWS = 21  # with more, each group gets one row for all of its figures


def calibration(analysis: Analysis, _: Figure) -> Chart:
    """Return the smooth curve of the observed share against the stated probability, over its band."""
    result = analysis.need(requested_backtest(analysis))
    if (curve := result.calibration) is None or (k := result.positive) is None:
        raise Unavailable(
            _NEEDS_BOTH if result.validation.odds is None else "the posteriors do not vary enough between 0 and 1"
        )
    top = min(1.1 * max(curve.stated.max(), curve.observed.max(), curve.groups.max()), 1.0)
    top = 1.0 if top > 0.5 else top  # only small risks get axes of their own
    marks: list[Mark] = [
        Area(curve.stated, curve.low, curve.high, 0.14, colour_id=k, key="95% band", is_band=True),
        Curve(top * _ZERO_AND_ONE, top * _ZERO_AND_ONE, 1.2, "dashed", colour_id=MUTED, key="perfect"),
        Curve(curve.stated, curve.observed, colour_id=k, key="observed"),
        *(Dot(Point(x, y), size=0.8, colour_id=k) for x, y in curve.groups.T),
    ]
    figures = result.validation.figures
    named = {"slope": figures.calibration_slope, "intercept": figures.calibration_intercept}
    found = ", ".join(f"{name} {figure_cell(each)}" for name, each in named.items() if each and np.isfinite(each.value))
    caption = f"On {source_text(analysis)}: {found}. Dots are groups of cases by stated probability."
    labels, ends = (
        (f"stated probability of “{shown_class(analysis.scenario, result.rule.model.classes[k])}”", "observed share"),
        (-0.02 * top, 1.02 * top),
    )
    return replace(check_chart("Calibration", labels, marks, (ends, ends), caption), equal_units=True)


def roc(analysis: Analysis, _: Figure) -> Chart:
    """Return the ROC curve of the new cases with the rule's cuts on it, beside the derivation's."""
    result = analysis.need(requested_backtest(analysis))
    if (ranking := result.validation.ranking) is None or (k := result.positive) is None:
        raise Unavailable(_NEEDS_BOTH)

    def with_auc(line: Curve, auc: Estimate | None) -> Curve:
        return replace(line, auc=auc_cell(*auc), shows_auc=True) if auc else line

    curve, colours = curves.Roc.of(ranking, 1.0, None).curve, colours_of_actions(result.rule.policy.losses)
    marks: list[Mark] = [
        Area(*curves.roc_band(curve, ranking.independent_sizes), 0.14, colour_id=k, key="95% band", is_band=True),
        Curve(_ZERO_AND_ONE, _ZERO_AND_ONE, 1.0, opacity=0.4, colour_id=MUTED),
        with_auc(Curve(curve[0], curve[1], colour_id=k, key="Validation"), result.validation.figures.auc),
    ]
    caption = f"On {source_text(analysis)}."
    if (derived := derived_roc(result.rule, k)) is not None:
        auc = derived_validity(result.rule, k).auc
        marks.append(with_auc(Curve(derived[0], derived[1], 1.4, "dashed", colour_id=TEXT, key="Derivation"), auc))
        if result.rule.line is None and result.expected_basis == "held-out data":  # one number's curve is no fit
            caption += " The derivation's is cross-validated."
    for point in result.points:
        marks.append(
            Dot(Point(*point.rates), "marker", result.rule.policy.actions[point.above], colour_id=colours[point.above])
        )
    return square(check_chart("ROC", ("1 − specificity", "sensitivity"), marks, caption=caption))


def forest(analysis: Analysis, _: Figure) -> Chart:
    """Return the forest plot of each group's sensitivity, specificity and AUC."""
    result = analysis.need(requested_backtest(analysis))
    if not result.measures:
        raise Unavailable("no group has labelled cases")
    is_roomy = sum(len(each.estimates) + 1 for each in result.measures) <= _MOST_FOREST_ROWS
    lows = [(each.interval or [each.value])[0] for measure in result.measures for each in measure.estimates.values()]
    start = 0.5 if min(lows) >= 0.5 else 0.0
    names, marks = _by_measure(result, start) if is_roomy else _by_group(result)

    def read_out(at: Point) -> str:
        return f"{names[min(max(round(at.y), 0), len(names) - 1)]}   {number(at.x, 3)}".strip()

    ranges = (start - 0.02, 1.02), (-0.6, len(names) - 0.4)
    chart = check_chart(f"Accuracy by {result.summary.by}", ("estimate and 95% interval", ""), marks, ranges)
    return replace(chart, y_names=names, has_legend=not is_roomy, read_out=read_out, caption=())


def _tree(estimate: Estimate, height: float, key: str, colour_id: int) -> list[Mark]:
    """Return the dot of an estimate, on a line that spans its interval."""
    low, high = estimate.interval or (estimate.value, estimate.value)
    x = np.sort([low, estimate.value, high])
    line = Curve(x, np.full(3, height), 1.4, colour_id=colour_id, key=key)
    return [line, Dot(Point(estimate.value, height), colour_id=colour_id)]


def _by_measure(result: Backtest, start: float) -> tuple[list[str], list[Mark]]:
    """Return the rows' names from the bottom up, and the marks, with the groups listed under each figure."""
    names, marks = list[str](), list[Mark]()
    for measure in reversed(result.measures):
        title = measure_name(result, measure)
        for group, estimate in reversed(measure.estimates.items()):
            marks += _tree(estimate, len(names), f"{title}: {group}", TEXT)
            names.append(group)
        text = f"{title}, {p_value_text(measure.difference.p_value)}" if measure.difference else title
        marks.append(Note(Point(start, len(names)), text, align=0.0, middle=True, may_shift=False))
        names.append("")
    return names, marks


def _by_group(result: Backtest) -> tuple[list[str], list[Mark]]:
    """Return the same with one row for each group, in which each figure has its own colour."""
    names, marks = list(result.summary.segments or ())[::-1], list[Mark]()
    for j, measure in enumerate(result.measures):
        shift = 0.6 * (0.5 - (j + 0.5) / len(result.measures))
        for group, estimate in measure.estimates.items():
            marks += _tree(estimate, names.index(group) + shift, measure_name(result, measure), j)
    return names, marks
