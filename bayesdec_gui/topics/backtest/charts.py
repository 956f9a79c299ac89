"""The charts of a backtest: its mean loss and its limits group by group, its actions' shares, and drift."""

import re
from collections.abc import Sequence

import numpy as np
from msgspec import UNSET

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Bars, Chart, Curve, Dot, Mark, Point, Range, Whisker
from bayesdec_gui.display.formats import abbreviate, number, percent
from bayesdec_gui.editing.sheets.colours import MUTED, ColourId
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.rate_names import short_rate_name
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.backtest.backtesting import Summary
from bayesdec_gui.topics.backtest.result import requested_backtest
from bayesdec_gui.topics.evaluate.charts import PADDED_UNIT_RANGE
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.deferred import Unavailable

_BAR_GROUP_WIDTH, _BINS_SHOWN = 0.84, 5


def check_chart(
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


def _by_group(summary: Summary, title: str, y_label: str, marks: list[Mark], caption: str) -> Chart:
    names = list(summary.segments or ())
    heights = np.concatenate([[0.0], *(each.y for each in marks if isinstance(each, Curve | Whisker))])
    low, high = np.nanmin(heights), np.nanmax(heights)
    ranges = (-0.5, len(names) - 0.5), (1.08 * low, 1.08 * high or float(low == 0))
    # A year that every week or month shares goes in the axis's title, so that the ticks have room.
    years = {name[:5] for name in names}
    year = years.pop() if len(years) == 1 and re.fullmatch(r"\d{4}-", min(years)) else ""
    labels = f"{summary.by}, in {year[:4]}" if year else str(summary.by), y_label
    ticks = [name.removeprefix(year) for name in names]
    return check_chart(f"{title} by {summary.by}", labels, marks, ranges, caption, ticks)


def _level(groups: int, height: float, key: str, colour_id: ColourId) -> Curve:
    """Return a dashed line across the chart, which the groups are judged against."""
    return Curve(np.array([-0.5, groups - 0.5]), np.full(2, height), 1.2, "dashed", colour_id=colour_id, key=key)


def loss_by_group(analysis: Analysis, _: Figure) -> Chart:
    """Return the chart of the mean loss in each group, beside the one that was expected."""
    words, result = terms(analysis.scenario), analysis.need(requested_backtest(analysis))
    summary = result.summary
    groups = (summary.segments or {}).values()
    values = [None if each.risk is None else words.shown(each.risk) for each in groups]
    intervals = [each.risk_interval and Interval(*sorted(map(words.shown, each.risk_interval))) for each in groups]
    if not result.has_labels:
        marks = [
            _level(len(groups), words.shown(summary.expected_risk), "when made", MUTED),
            *_series("expected", values, intervals, 0),
        ]
        return _by_group(summary, f"Expected {words.payoff}", f"{words.payoff} a case", marks, "There are no labels.")
    marks = [
        _level(len(groups), words.shown(summary.expected_risk), "expected", MUTED),
        *_series("incurred", values, intervals, 0),
    ]
    return _by_group(summary, f"Mean {words.payoff}", f"{words.payoff} a case", marks, "Bars are 95% intervals.")


def limits_by_group(analysis: Analysis, _: Figure) -> Chart:
    """Return the chart of each limit's rate in each group."""
    summary = analysis.need(requested_backtest(analysis)).summary
    groups, marks = (summary.segments or {}).values(), list[Mark]()
    are_counts = all(each.count is not UNSET for each in summary.limits)
    for j, overall in enumerate(summary.limits):
        checks, shift = [each.limits[j] for each in groups], 0.3 * ((j + 0.5) / len(summary.limits) - 0.5)
        rates, intervals = [each.reached for each in checks], [each.reached_interval or None for each in checks]
        name = short_rate_name(overall.limit)
        if overall.count is not UNSET:
            if not are_counts:  # the axis is for rates
                continue
            name = f"{name} (the fullest {overall.in_each})" if overall.in_each not in (UNSET, summary.by) else name
        marks.append(_level(len(groups), overall.limit.bound, "", j))
        if overall.expected is not UNSET:
            name, rates = f"{name} (expected)", [None if each.expected is UNSET else each.expected for each in checks]
        marks += _series(name, rates, intervals, j, shift)
    return _by_group(summary, "Limits", "cases" if are_counts else "rate", marks, "Dashed lines are the limits.")


def _then_and_now(title: str, x_label: str, names: Sequence[str], then: Floats | None, now: Floats) -> Chart:
    """Return the chart of some shares of the cases, beside those that the rule was made for."""
    series = [*([] if then is None else [("when made", MUTED, then)]), ("now", 0, now)]
    x, width = np.arange(len(names), dtype=float), _BAR_GROUP_WIDTH / len(series)
    marks = [
        Bars(
            x,
            y,
            (j + 0.5) * width - _BAR_GROUP_WIDTH / 2,
            width,
            list(map(percent, y)) if len(x) <= _BINS_SHOWN else (),
            colour_id=colour_id,
            key=key,
        )
        for j, (key, colour_id, y) in enumerate(series)
    ]
    ranges = (-0.5, len(x) - 0.5), (0.0, 1.2 * max(float(y.max()) for _, _, y in series))
    return check_chart(title, (x_label, "share of cases"), marks, ranges, x_names=names)


def action_shares(analysis: Analysis, _: Figure) -> Chart:
    """Return the chart of the share of the cases that gets each action."""
    result = analysis.need(requested_backtest(analysis))
    shares = result.metrics.performance.confusion.sum(axis=0)
    return _then_and_now("Actions", "action", result.rule.policy.actions, result.expected_shares, shares)


def drift(analysis: Analysis, _: Figure) -> Chart:
    """Return the chart of the column that has drifted most surely, in a few ranges."""
    result = analysis.need(requested_backtest(analysis))
    if (found := result.summary.drift) is UNSET or not found.columns:
        raise Unavailable("the rule holds no record of how these columns were spread")
    test, watched = min(zip(found.columns, result.watched, strict=True), key=lambda each: each[0].p_value)
    then, now = watched.shares_in_bins(np.array(result.rule.model.priors))
    if test.above is UNSET:
        names = [", ".join(abbreviate(watched.outcomes_in(j))) for j in range(len(now))]
        return _then_and_now(f"Drift in {test.name}", test.name, names, then, now)
    edges = watched.known.edges
    cuts = np.unique(np.linspace(-1, len(edges), _BINS_SHOWN + 1).round().astype(np.intp).clip(0, len(edges) - 1)[1:-1])
    cuts[np.abs(cuts - edges.index(test.above)).argmin()] = edges.index(test.above)  # the gap that the text names
    names = [*(f"to {number(edges[j], 4)}" for j in cuts), "above"]
    then, now = (np.add.reduceat(each, [0, *(cuts + 1)]) for each in (then, now))
    return _then_and_now(f"Drift in {test.name}", test.name, names, then, now)
