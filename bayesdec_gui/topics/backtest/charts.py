"""The charts of a backtest: its mean loss and its limits group by group, its actions' shares, and drift."""

import re
from collections.abc import Sequence

import numpy as np
from msgspec import UNSET

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Bars, Chart, Curve, Dot, Mark, Point, Range, Whisker
from bayesdec_gui.display.formats import abbreviate, number, percent
from bayesdec_gui.editing.sheets.colours import MUTED, ColourId, colours_of_actions
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.rate_names import short_rate_name
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.backtest.backtesting import Summary
from bayesdec_gui.topics.backtest.result import requested_backtest
from bayesdec_gui.topics.evaluate.charts import PADDED_UNIT_RANGE
from bayesdec_gui.util.deferred import Unavailable

_BAR_WIDTH, _RANGES_SHOWN, _DWARFING_SHARE = 0.42, 4, 0.75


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
    periods: int,
    shift: float = 0.0,
) -> list[Mark]:
    """Return a dot with its error bar for each group. A faint line joins the first `periods`, which are of time."""
    x, y = np.arange(len(values), dtype=float) + shift, np.array(values, float)
    dots = [Point(at, value) for at, value in zip(x, y, strict=True) if not np.isnan(value)]
    return [
        *([Curve(x[:periods], y[:periods], 1.0, opacity=0.45, colour_id=colour_id)] if periods else []),
        *(Whisker(at, each, colour_id=colour_id) for at, each in zip(x, intervals, strict=True) if each),
        *(Dot(each, colour_id=colour_id, key=name) for each in dots),
    ]


def _by_group(summary: Summary, title: str, y_label: str, marks: list[Mark], caption: str) -> Chart:
    names = list(summary.segments or ())
    dots = [each.at.y for each in marks if isinstance(each, Dot)]
    heights = np.concatenate([[0.0], dots, *(each.y for each in marks if isinstance(each, Curve | Whisker))])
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
            *_series("expected", values, intervals, 0, result.periods),
        ]
        return _by_group(summary, f"Expected {words.payoff}", f"{words.payoff} a case", marks, "There are no labels.")
    marks = [
        _level(len(groups), words.shown(summary.expected_risk), "expected", MUTED),
        *_series("incurred", values, intervals, 0, result.periods),
    ]
    return _by_group(summary, f"Mean {words.payoff}", f"{words.payoff} a case", marks, "Bars are 95% intervals.")


def limits_by_group(analysis: Analysis, _: Figure) -> Chart:
    """Return the chart of each limit's rate in each group."""
    result = analysis.need(requested_backtest(analysis))
    summary = result.summary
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
        marks += _series(name, rates, intervals, j, result.periods, shift)
    return _by_group(summary, "Limits", "cases" if are_counts else "rate", marks, "Dashed lines are the limits.")


def action_shares(analysis: Analysis, _: Figure) -> Chart:
    """Return the chart of the share of the cases that gets each action, less any action that would dwarf the rest."""
    result = analysis.need(requested_backtest(analysis))
    shares, usual = result.metrics.performance.confusion.sum(axis=0), result.expected_shares
    actions, colours = result.rule.policy.actions, colours_of_actions(result.rule.policy.losses)
    shown = np.flatnonzero((shares < _DWARFING_SHARE) | (len(shares) == 1))
    x, offset = np.arange(len(shown), dtype=float), 0.0 if usual is None else _BAR_WIDTH / 2
    marks: list[Mark] = [
        Bars(x[[j]], shares[[a]], offset, _BAR_WIDTH, [percent(shares[a])], colour_id=colours[a])
        for j, a in enumerate(shown)
    ]
    if usual is not None:
        labels = list(map(percent, usual[shown]))
        marks.append(Bars(x, usual[shown], -offset, _BAR_WIDTH, labels, colour_id=MUTED, key="when made"))
    top = max(float(each[shown].max()) for each in (shares, usual) if each is not None)
    rest = "" if len(shown) == len(shares) else f"The other {percent(shares.max())} get “{actions[shares.argmax()]}”."
    ranges = (-0.5, len(x) - 0.5), (0.0, 1.2 * top or 1.0)
    return check_chart("Actions", ("action", "share of cases"), marks, ranges, rest, [actions[a] for a in shown])


def drift(analysis: Analysis, _: Figure) -> Chart:
    """Return the chart of how much commoner each range of a column has become, for the one that drifted most surely."""
    result = analysis.need(requested_backtest(analysis))
    if (found := result.summary.drift) is UNSET or not found.columns:
        raise Unavailable("the rule holds no record of how these columns were spread")
    test, watched = min(zip(found.columns, result.watched, strict=True), key=lambda each: each[0].p_value)
    then, now = watched.shares_in_bins(np.array(result.rule.model.priors))
    if test.above is UNSET:
        names = [", ".join(abbreviate(watched.outcomes_in(j))) for j in range(len(now))]
    else:
        edges = watched.known.edges
        cuts = np.unique(np.arange(1, _RANGES_SHOWN) * len(edges) // _RANGES_SHOWN)
        cuts[np.abs(cuts - edges.index(test.above)).argmin()] = edges.index(test.above)  # the one that the text names
        names = [*(f"<{number(edges[j], 3)}" for j in cuts), "higher"]
        then, now = (np.add.reduceat(each, [0, *(cuts + 1)]) for each in (then, now))
    ratios = np.divide(now, then, out=np.zeros(len(now)), where=then > 0)
    marks = [
        Bars(np.arange(len(now), dtype=float), ratios, 0.0, 2 * _BAR_WIDTH, list(map(percent, now)), colour_id=0),
        _level(len(now), 1.0, "no change", MUTED),
    ]
    ranges = (-0.5, len(now) - 0.5), (0.0, 1.2 * max(float(ratios.max()), 1.0))
    caption = "Each bar is labelled with its share now."
    return check_chart("Drift", (test.name, "share now ÷ when made"), marks, ranges, caption, names)
