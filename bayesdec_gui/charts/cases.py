"""The data themselves: as histograms along a number, and as points in the plane."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdec_gui.charts.marks import Area, Bars, Chart, Cloud, Curve, Mark, Point, Range
from bayesdec_gui.charts.stage import Stage
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.score_rule import ScoreRule
from bayesdec_gui.core.model.aligned_data import AlignedData
from bayesdec_gui.core.model.scenario import variable
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.deferred import Pending
from bayesdec_gui.text.formats import percent, to_step

_POINTS = 1500


def _edges(x_range: Range, cases: int, counts: bool) -> Floats:
    """Of bins with a round width, and more of them for more cases."""
    rough = (x_range[1] - x_range[0]) / min(max(6 * cases ** (1 / 3), 10), 70)
    power = 10.0 ** math.floor(math.log10(rough))
    width = max(next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= rough), counts)
    width = math.ceil(width) if counts else width
    return np.arange(math.floor(x_range[0] / width), math.ceil(x_range[1] / width) + 2) * width - counts / 2


def _steps(edges: Floats, heights: Floats) -> tuple[Floats, Floats]:
    return np.repeat(edges, 2)[1:-1], np.repeat(heights, 2)


def histograms(stage: Stage, weights: Floats) -> tuple[list[Mark], float]:
    """Each class's cases on the scale of its density times its weight, and the greatest height."""
    data = stage.analysis.data
    if data is None or stage.outcomes or stage.held:  # with others held, the curves are not the data's own
        return [], 0.0
    counts = variable(stage.scenario, stage.rule.name).counts
    marks, top, edges = list[Mark](), 0.0, _edges(stage.x_range, int(data.dataset.counts.min()), counts)
    for k, values in enumerate(data.sorted_values(stage.rule.name)):
        shares = np.diff(np.searchsorted(values, edges - 1e-9 * (edges[1] - edges[0]))) / max(len(values), 1)
        x, y = _steps(edges, weights[k] * shares / np.diff(edges))
        marks.append(Area(x, np.zeros_like(y), y, 0.2, ink=k))
        top = max(top, float(y.max()))
    return marks, top


def scores(stage: Stage) -> Chart:
    line, classes = stage.rule, stage.scenario.classes
    assert isinstance(line, ScoreRule) and line.ranking is not None
    edges = _edges(stage.x_range, int(line.ranking.sizes.min()), counts=False)
    below = line.shares_below(edges - 1e-9 * (edges[1] - edges[0]), inclusive=False)
    if line.feature.axis_scale == "probability":  # a score of exactly 1 belongs in the last bin
        below[:, edges > 1 - 1e-9] = line.shares_below(np.array([np.inf]), inclusive=False)
    shares, marks = np.diff(below), list[Mark]()
    for k, name in enumerate(classes):
        x, y = _steps(edges, shares[k])
        marks += [Area(x, np.zeros_like(y), y, 0.2, ink=k), Curve(x, y, 1.4, ink=k, key=name)]

    def read_out(point: Point) -> str:
        i = min(max(int(np.searchsorted(edges, point.x)) - 1, 0), len(edges) - 2)
        low, high = (to_step(edge, (edges[1] - edges[0]) / 10) for edge in edges[i : i + 2])
        found = (f"{percent(share)} of {name}" for name, share in zip(classes, shares[:, i], strict=True))
        return "   ·   ".join([f"{line.name} from {low} to {high}", *found])

    heights = (0.0, float(shares.max()) or 1.0)
    chart = stage.chart("Scores in the data", "share of each class", heights, marks, lambda each: each.posteriors, ())
    return replace(chart, read_out=read_out)


def clouds(data: AlignedData, names: Sequence[str]) -> tuple[list[Mark], list[str]]:
    """With a caption."""
    some = data.some(max(_POINTS // len(data.dataset.classes), 20))
    x, y = (some.by_class(some.columns[data.data_spec.column_of[name]]) for name in names)
    share = f"{len(some):,} of the" if len(some) < len(data.dataset) else "the"
    return [Cloud(x[k], y[k], ink=k) for k in range(len(x))], [
        f"Points are {share} {len(data.dataset):,} rows of data."
    ]


def confidence(analysis: Analysis) -> Chart:
    """For scores of more than two classes, which have no one axis of their own."""
    evaluator, marks, top = analysis.evaluator, list[Mark](), 1.0
    assert evaluator is not None
    found = analysis.ask(evaluator.forecasts)
    if not isinstance(found, Pending):
        shares, stated, observed = found.reliability
        x, right = (np.ceil(stated * 10 - 1e-9) - 0.5) / 10, shares * observed
        marks += [
            Bars(x, right, -0.022, 0.044, ink=0, key="is the true one"),
            Bars(x, shares - right, 0.022, 0.044, ink=1, key="is not"),
        ]
        top = float(np.maximum(right, shares - right).max())
    return Chart(
        title="Cases whose likeliest class",
        x_label="posterior of the likeliest class",
        y_label="share of cases",
        x_range=(0.0, 1.0),
        y_range=(0.0, top),
        marks=marks,
        zooms=False,
        caption=[
            found.message if isinstance(found, Pending) else "On the data, with the classes weighted to your priors."
        ],
        read_out=lambda at: f"posterior {to_step(at.x, 0.01)}",
    )
