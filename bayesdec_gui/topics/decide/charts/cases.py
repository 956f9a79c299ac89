"""Draws the rows of data: as histograms along one variable, and as scatter plots of two."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of
from bayesdec_gui.display.by_value import held_text
from bayesdec_gui.display.charts.marks import Area, Bars, Chart, Curve, Mark, Point
from bayesdec_gui.display.charts.scales import Scale
from bayesdec_gui.display.formats import percent, to_step
from bayesdec_gui.display.rule_words import BASES
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.scenario import variable
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.topics.decide.charts.axis_builder import AxisChartBuilder
from bayesdec_gui.util.arrays import Floats

_EDGE_TOLERANCE = 1e-9  # in bin widths, so that rounding cannot drop a value on an edge into the bin below


def _bin_edges(builder: AxisChartBuilder, cases: int, is_count: bool) -> Floats:
    """Return the edges of bins that cover the x axis. The width is a round number, and is less for more cases.

    For a count, the width is a whole number and the edges lie halfway between counts. On a log axis the
    bins look equally wide.
    """
    bins = min(max(6 * cases ** (1 / 3), 10), 70)
    x_range = builder.x_range
    if builder.scale is not Scale.LINEAR:
        return builder.scale.spaced(x_range, round(bins) + 1)
    least_width = (x_range[1] - x_range[0]) / bins
    power = 10.0 ** math.floor(math.log10(least_width))
    width = next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= least_width)
    shift = 0.0
    if is_count:
        width, shift = math.ceil(width), 0.5
    return np.arange(math.floor(x_range[0] / width), math.ceil(x_range[1] / width) + 2) * width - shift


def _step_outline(edges: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """Return the x and y of the line along the top of a histogram."""
    return np.repeat(edges, 2)[1:-1], np.repeat(heights, 2)


def histograms(builder: AxisChartBuilder, weights: Floats) -> tuple[list[Mark], float]:
    """Return a histogram for each class, scaled to match its density × its weight, and the tallest bin's height."""
    data = builder.analysis.data
    if data is None or builder.outcomes or builder.others_held:  # with others held, the curves are not the data's own
        return [], 0.0
    is_count = variable(builder.scenario, builder.rule.name).counts
    edges = _bin_edges(builder, int(data.dataset.counts.min()), is_count)
    widths = np.diff(np.log(edges) if builder.scale is Scale.LOG else edges)
    marks, top = list[Mark](), 0.0
    for k, values in enumerate(data.sorted_values(builder.rule.name)):
        shares = np.diff(values.share_below(edges - _EDGE_TOLERANCE * (edges[1] - edges[0]), inclusive=False))
        x, y = _step_outline(edges, weights[k] * shares / widths)
        marks.append(Area(x, np.zeros_like(y), y, 0.2, colour_id=k))
        top = max(top, float(y.max()))
    return marks, top


def scores_chart(builder: AxisChartBuilder) -> Chart:
    """Return the chart of a classifier's scores in the data, as a histogram for each class."""
    rule, classes = builder.rule, builder.scenario.classes
    assert isinstance(rule, ScoreRule) and rule.ranking is not None
    edges = _bin_edges(builder, int(rule.ranking.sizes.min()), is_count=False)
    below = rule.shares_below(edges - _EDGE_TOLERANCE * (edges[1] - edges[0]), inclusive=False)
    if rule.feature.axis_scale == "probability":  # a score of exactly 1 belongs in the last bin
        below[:, edges > 1 - 1e-9] = rule.shares_below(np.array([np.inf]), inclusive=False)
    if builder.scale is Scale.LOG_ODDS:  # such an axis never reaches 0 or 1, so its end bins take what lies beyond
        below[:, 0], below[:, -1] = 0.0, rule.shares_below(np.array([np.inf]), inclusive=False)[:, 0]
    shares, marks = np.diff(below), list[Mark]()
    for k, name in enumerate(classes):
        x, y = _step_outline(edges, shares[k])
        marks += [Area(x, np.zeros_like(y), y, 0.2, colour_id=k), Curve(x, y, 1.4, colour_id=k, key=name)]

    def read_out(point: Point) -> str:
        i = min(max(int(np.searchsorted(edges, point.x)) - 1, 0), len(edges) - 2)
        low, high = (to_step(edge, (edges[i + 1] - edges[i]) / 10) for edge in edges[i : i + 2])
        parts = (f"{percent(share)} of {name}" for name, share in zip(classes, shares[:, i], strict=True))
        return "   ·   ".join([f"{rule.name} from {low} to {high}", *parts])

    y_range = (0.0, float(shares.max()) or 1.0)
    chart = builder.chart("Scores in the data", "share of each class", y_range, marks, lambda each: each.posteriors, ())
    return replace(chart, read_out=read_out)


def scatter_marks(
    data: AlignedData, names: Sequence[str], groups: Mapping[str, str | None], keys: Sequence[str]
) -> tuple[list[Mark], list[str]]:
    """Return a scatter of two variables for the rows in some groups, and a caption that says which rows are drawn.

    `keys` names each class's points in the legend, unless it is empty.
    """
    from bayesdec_gui.topics.decide.charts.points import Candidates, are_in_groups

    dataset, (x, y) = data.dataset, (data.columns[name] for name in names)

    def candidates() -> Candidates:
        belong = are_in_groups(dataset, groups)
        row_count = dataset.row_count if belong.all() else dataset.take(belong).row_count
        return Candidates.of(dataset, belong & ~(np.isnan(x) | np.isnan(y)), row_count)

    key = "rows to plot", *(data.data_spec.column_of[name] for name in names), *groups.items()
    points = dataset.cache.computed(key, candidates).points(data.model.priors)
    rows = f"rows with {held_text(groups)}" if groups and all(groups.values()) else "rows"
    return [*points.marks(x, y, keys)], [points.caption(data.model.classes, rows)]


def confidence_chart(analysis: Analysis) -> Chart:
    """Return the chart of how many cases the likeliest class gets right and wrong, by its posterior.

    It is for scores of more than two classes, which have no single axis to be plotted along.
    """
    evaluator = evaluator_of(analysis)
    assert evaluator is not None
    shares, stated, observed = analysis.need(evaluator.forecasts).reliability
    x = (np.ceil(stated * 10 - _EDGE_TOLERANCE) - 0.5) / 10  # the middle of each tenth of probability
    correct = shares * observed
    return Chart(
        title="Is the likeliest class the true one?",
        x_label="posterior of the likeliest class",
        y_label="share of cases",
        x_range=(0.0, 1.0),
        y_range=(0.0, float(np.maximum(correct, shares - correct).max())),
        marks=[
            Bars(x, correct, -0.022, 0.044, colour_id=0, key="yes"),
            Bars(x, shares - correct, 0.022, 0.044, colour_id=1, key="no"),
        ],
        zooms=False,
        caption=[f"On {BASES[evaluator.cases.basis]}, with the classes weighted to your prevalence."],
        read_out=lambda at: f"posterior {to_step(at.x, 0.01)}",
    )
