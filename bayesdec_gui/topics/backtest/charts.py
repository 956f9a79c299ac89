"""The charts of a backtest and of a comparison: figures by group, and several rules' curves on the same cases."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Area, Chart, Curve, Dot, Mark, Point, Range, Whisker
from bayesdec_gui.display.charts.plot import Plot
from bayesdec_gui.display.formats import number, percent
from bayesdec_gui.editing.sheets.colours import MUTED, ColourId
from bayesdec_gui.evaluation import curves
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.rate_names import short_rate_name
from bayesdec_gui.model.scenario import stated_positive
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.backtest.backtesting import Backtest
from bayesdec_gui.topics.backtest.result import requested_backtest, requested_comparison
from bayesdec_gui.topics.backtest.text import source_text
from bayesdec_gui.topics.compare.comparison import Curves
from bayesdec_gui.topics.compare.text import colour_of
from bayesdec_gui.topics.evaluate.charts import PADDED_UNIT_RANGE, square, threshold_axis
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.deferred import Unavailable

_ZERO_AND_ONE = np.array([0.0, 1.0])
_MOST_BANDS = 3  # more would hide each other


def _chart(
    title: str,
    labels: tuple[str, str],
    marks: Sequence[Mark],
    ranges: tuple[Range, Range] = (PADDED_UNIT_RANGE, (0.0, 1.0)),
    caption: str = "",
    x_names: Sequence[str] = (),
) -> Chart:
    """Build a chart that stands beside another, and reads out a group's name or else a position."""

    def read_out(at: Point) -> str:
        x = x_names[min(max(round(at.x), 0), len(x_names) - 1)] if x_names else number(at.x, 3)
        return f"{labels[0]} {x}   ·   {labels[1]} {number(at.y, 3)}"

    return Chart(
        title=title,
        x_label=labels[0],
        y_label=labels[1],
        x_range=ranges[0],
        y_range=ranges[1],
        x_names=x_names,
        marks=marks,
        zooms=False,
        paired=True,
        caption=[caption],
        read_out=read_out,
    )


def _series(
    name: str,
    values: Sequence[float | None],
    intervals: Sequence[Interval | None],
    colour_id: ColourId,
    shift: float = 0.0,
) -> list[Mark]:
    """Return a dot with its error bar for each group, joined by a faint line."""
    x, y = np.arange(len(values), dtype=float) + shift, np.array(values, float)
    return [
        Curve(x, y, 1.0, opacity=0.45, colour_id=colour_id, key=name),
        *(Whisker(at, each, colour_id=colour_id) for at, each in zip(x, intervals, strict=True) if each),
        *(Dot(Point(at, value), colour_id=colour_id) for at, value in zip(x, y, strict=True) if not np.isnan(value)),
    ]


def _by_group(result: Backtest, title: str, y_label: str, marks: list[Mark], caption: str) -> Chart:
    assert result.grouped_by is not None
    heights = np.concatenate([[0.0], *(each.y for each in marks if isinstance(each, Curve | Whisker))])
    low, high = np.nanmin(heights), np.nanmax(heights)
    ranges = (-0.5, len(result.segments) - 0.5), (1.08 * low, 1.08 * high or float(low == 0))
    # A year that every week or month shares goes in the axis's title, so that the ticks have room.
    years = {name[:5] for name in result.segments}
    year = years.pop() if len(years) == 1 and re.fullmatch(r"\d{4}-", min(years)) else ""
    labels = f"{result.grouped_by}, in {year[:4]}" if year else result.grouped_by, y_label
    return _chart(
        f"{title} by {result.grouped_by}",
        labels,
        marks,
        ranges,
        caption,
        [name.removeprefix(year) for name in result.segments],
    )


def _level(result: Backtest, height: float, key: str, colour_id: ColourId) -> Curve:
    """Return a dashed line across the chart, which the groups are judged against."""
    return Curve(
        np.array([-0.5, len(result.segments) - 0.5]), np.full(2, height), 1.2, "dashed", colour_id=colour_id, key=key
    )


def loss_by_group(analysis: Analysis, _: Figure) -> Chart:
    """Return the chart of the mean loss in each group, beside the one that was expected."""
    words = terms(analysis.scenario)
    result = analysis.need(requested_backtest(analysis))
    groups = result.segments.values()
    values = [None if each.performance is None else words.shown(each.performance.risk) for each in groups]
    intervals = [each.risk_interval and Interval(*sorted(map(words.shown, each.risk_interval))) for each in groups]
    marks = [
        _level(result, words.shown(result.expected_risk), "expected", MUTED),
        *_series("incurred", values, intervals, 0),
    ]
    return _by_group(result, f"Mean {words.payoff}", f"{words.payoff} a case", marks, "Bars are 95% intervals.")


def limits_by_group(analysis: Analysis, _: Figure) -> Chart:
    """Return the chart of each limit's rate in each group."""
    result = analysis.need(requested_backtest(analysis))
    marks, count = list[Mark](), len(result.overall.limits)
    for j, overall in enumerate(result.overall.limits):
        checks, shift = [each.limits[j] for each in result.segments.values()], 0.3 * ((j + 0.5) / count - 0.5)
        marks.append(_level(result, overall.limit.rate, "", j))
        marks += _series(
            short_rate_name(overall.limit), [c.reached for c in checks], [c.interval for c in checks], j, shift
        )
    return _by_group(result, "Limits", "rate", marks, "Dashed lines are the limits.")


def _overlaid(
    analysis: Analysis,
    line: Callable[[Curves, float], tuple[Floats, Floats]],
    band: Callable[[Curves, float], tuple[Floats, Floats, Floats]],
) -> tuple[list[Mark], float]:
    """Return each rule's curve over its band, and the prevalence, which `line` and `band` are given too."""
    result = analysis.need(requested_comparison(analysis))
    bands, lines, prevalence = (
        list[Mark](),
        list[Mark](),
        float(result.rules[0].performance.priors[result.positive or 0]),
    )
    for i, each in enumerate(result.rules):
        if each.curves is None:
            raise Unavailable("the curves need two classes that both occur")
        if len(result.rules) <= _MOST_BANDS:
            bands.append(Area(*band(each.curves, prevalence), 0.12, colour_id=colour_of(result, i)))
        lines.append(Curve(*line(each.curves, prevalence), colour_id=colour_of(result, i), key=each.name))
    return [*bands, *lines], prevalence


def _caption(analysis: Analysis) -> str:
    bands = ", with 95% bands" if len(analysis.checks.rivals) < _MOST_BANDS else ""
    result = analysis.need(requested_comparison(analysis))
    rows = "the complete rows of " if result.left_out else ""
    return f"On {rows}{source_text(analysis)}{bands}."


def roc(analysis: Analysis, _: Figure) -> Chart:
    """Return the ROC curve of each rule's score."""
    labels = "false positive rate", "true positive rate"
    found = _overlaid(
        analysis,
        lambda each, _: (each.roc.curve[0], each.roc.curve[1]),
        lambda each, _: curves.roc_band(each.roc.curve, each.roc.ranking.sizes),
    )
    chance = Curve(_ZERO_AND_ONE, _ZERO_AND_ONE, 1.0, opacity=0.4, colour_id=MUTED)
    return square(_chart("ROC", labels, [chance, *found[0]], caption=_caption(analysis)))


def decision_curve(analysis: Analysis, figure: Figure) -> Chart:
    """Return each rule's net benefit, if every case is treated whose posterior reaches the threshold."""
    title, labels = "Decision curve", ("threshold probability", "net benefit")
    k = stated_positive(analysis.scenario) or 0
    landmarks = [analysis.scenario.priors[k], *(cut.posteriors[k] for cut in analysis.rule.odds_cuts)]
    scale, x_range, x = threshold_axis(figure.scale, landmarks)

    def rates(each: Curves) -> Floats:
        return each.by_posterior.above(x * (1 - 1e-10))  # a posterior on the threshold counts, however it was rounded

    def band(each: Curves, prevalence: float) -> tuple[Floats, Floats, Floats]:
        benefit = partial(curves.net_benefit, prevalence=prevalence, thresholds=x)
        return x, *curves.linear_band(rates(each), each.by_posterior.sizes, benefit)

    found = _overlaid(analysis, lambda each, prevalence: (x, curves.net_benefit(rates(each), prevalence, x)), band)
    marks, prevalence = found
    marks += [
        Curve(x, curves.net_benefit(np.ones(2), prevalence, x), 1.2, "dashed", colour_id=MUTED, key="treat all"),
        Curve(x, np.zeros_like(x), 1.0, colour_id=MUTED, key="treat none"),
    ]
    ranges = x_range, (-0.25 * prevalence, 1.05 * prevalence)
    caption = f"{_caption(analysis)} Prevalence {percent(prevalence)}."
    return replace(_chart(title, labels, marks, ranges, caption), x_scale=scale)


def cost_curve(analysis: Analysis, _: Figure) -> Chart:
    """Return the least normalised cost that a cut on each rule's score reaches, at each probability cost."""
    title, labels, x = "Cost curve", ("probability cost", "normalised cost"), np.linspace(0, 1, 201)
    found = _overlaid(
        analysis,
        lambda each, _: each.roc.cost_envelope,
        lambda each, _: (x, *curves.cost_band(each.roc, each.roc.ranking.sizes, x)),
    )
    constant = Curve(np.array([0, 0.5, 1]), np.array([0, 0.5, 0]), 1.2, "dashed", colour_id=MUTED, key="best constant")
    return _chart(title, labels, [constant, *found[0]], (PADDED_UNIT_RANGE, (0.0, 0.55)), _caption(analysis))


def _plot(label: str, build: Callable[[Analysis, Figure], Chart], needs: Callable[[Analysis], object]) -> Plot:
    return Plot(label, build, axes=0, height=60, paired=True, needs=lambda each: each.checks.source and needs(each))


def _has_two_classes(analysis: Analysis) -> bool:
    return len(analysis.scenario.classes) == 2


CHECKS = {
    "loss-by-group": _plot("Loss by group", loss_by_group, lambda each: each.checks.grouping),
    "limits-by-group": _plot(
        "Limits by group", limits_by_group, lambda each: each.checks.grouping and each.scenario.limits
    ),
    "compared-roc": _plot("ROC", roc, _has_two_classes),
    "compared-decision-curve": _plot("Decision curve", decision_curve, _has_two_classes),
    "compared-cost-curve": _plot("Cost curve", cost_curve, _has_two_classes),
}
"""The plots of the Evaluate workspace on another file, by groups, or beside other rules."""
