"""Plots of a regression: its cases and weights, its ridge path, its sampler's traces, and two priors on a slope.

Each plot takes the position of the chosen weight, where 0 is the intercept. Some have no use for it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.marks import (
    Area,
    Chart,
    Curve,
    Dot,
    Drag,
    Guide,
    Mark,
    Note,
    Point,
    Range,
    Scatter,
    Shape,
)
from bayesdec_gui.display.charts.standalone import empty_chart, padded_range, paired
from bayesdec_gui.display.formats import entered_text
from bayesdec_gui.editing.sheets.colours import MUTED, TEXT, ColourId
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.decide.charts.grid import Mesh
from bayesdec_gui.topics.learn.estimates import learnt_in, lesson_in
from bayesdec_gui.topics.learn.lessons import RegressionLesson
from bayesdec_gui.topics.learn.text.decisions import ESTIMATES
from bayesdec_gui.topics.learn.text.results import NOT_SAMPLED
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.numerals import round_significant
from bayesdec_gui.util.progress import Progress
from bayesdec_gui.util.words import join_words

_ML_COLOUR, _MAP_COLOUR, _BAYES_COLOUR = (each.colour_id for each in ESTIMATES.values())
_POSTERIOR_CURVES = 40
_MOST_POINTS = 1500
_MOST_DOTS = 60  # more cases than this are drawn as a cloud of small points
_MOST_NAMED_INPUTS = 6


def _lesson(analysis: Analysis) -> RegressionLesson:
    lesson = lesson_in(analysis)
    assert isinstance(lesson, RegressionLesson)
    return lesson


def _point_estimates(lesson: RegressionLesson) -> list[tuple[str, ColourId, Floats]]:
    """Return the name, colour and weights of the ML and the MAP estimate, leaving out any that does not exist."""
    both = ("ML", _ML_COLOUR, lesson.regression.ml), ("MAP", _MAP_COLOUR, lesson.regression.map)
    return [(name, colour, weights) for name, colour, weights in both if weights is not None]


def _case_marks(lesson: RegressionLesson, scenario_classes: Sequence[str], x: Floats, y: Floats) -> list[Mark]:
    """Return the cases as points, in the scenario's colours if the scenario has all their classes."""
    marks: list[Mark] = []
    for k, name in enumerate(lesson.classes or [""]):
        rows = np.flatnonzero(lesson.labels[: min(lesson.setup.cases_used, _MOST_POINTS)] == k)
        if not name:
            colour = TEXT
        elif set(lesson.classes) <= set(scenario_classes):
            colour = scenario_classes.index(name)
        else:
            colour = k
        if lesson.setup.cases_used > _MOST_DOTS:
            marks.append(Scatter(x[rows], y[rows], colour_id=colour, key=name))
        else:
            marks += [Dot(Point(x[i], y[i]), colour_id=colour, key=name) for i in rows]
    return marks


def _boundary(constant: float, x_weight: float, y_weight: float, ranges: tuple[Range, Range]) -> tuple[Floats, Floats]:
    """Return the x and y of the points where the line constant + x_weight·x + y_weight·y = 0 meets the view's edges."""
    x, y = np.array(ranges)
    with np.errstate(all="ignore"):
        points = np.hstack([[x, -(constant + x_weight * x) / y_weight], [-(constant + y_weight * y) / x_weight, y]])
    points = points[:, (points[0] >= x[0]) & (points[0] <= x[1]) & (points[1] >= y[0]) & (points[1] <= y[1])]
    return points[0, points[0].argsort()], points[1, points[0].argsort()]


def data(analysis: Analysis, position: int) -> Chart:
    """Plot the cases along one input, with the ML and MAP fits and some fits drawn from the posterior.

    A logistic regression on several inputs is shown over two of them, and each fit as its line of even odds.
    """
    lesson = _lesson(analysis)
    inputs, names = lesson.inputs, lesson.input_names
    j = max(position - 1, 0)
    is_plane = bool(lesson.classes) and len(names) > 1
    shown = [j, (j + 1) % len(names)] if is_plane else [j]
    if is_plane:
        y, y_label = inputs[:, shown[1]], names[shown[1]]
        y_range = padded_range(y, 0.25)
    elif lesson.classes:
        y, y_label, y_range = lesson.y, f"P({lesson.classes[0]}|x)", (-0.05, 1.05)
    else:
        y, y_label, y_range = lesson.y, lesson.column, padded_range(lesson.y, 0.25)
    ranges = padded_range(inputs[:, j], 0.15), y_range
    x = np.linspace(*ranges[0], 161)
    # What each weight is multiplied by: 1 for the intercept, 0 for an input on an axis, and the mean for the others.
    held = np.append(1.0, inputs.mean(axis=0) if len(inputs) else np.zeros(len(names)))
    held[np.add(shown, 1)] = 0.0

    def curve(weights: Floats) -> tuple[Floats, Floats]:
        if is_plane:
            return _boundary(weights @ held, weights[1 + j], weights[1 + shown[1]], ranges)
        fitted = weights @ held + weights[1 + j] * x
        return x, special.expit(fitted) if lesson.classes else fitted

    marks: list[Mark] = []
    chains = None if lesson.is_exact else learnt_in(analysis).chains
    if (draws := lesson.weight_draws(chains, _POSTERIOR_CURVES)) is not None:
        marks += [
            Curve(*curve(draw), 1.0, opacity=0.25, colour_id=_BAYES_COLOUR, key="posterior draws") for draw in draws
        ]
    for name, colour, estimate in _point_estimates(lesson):
        marks.append(Curve(*curve(estimate), 2.2, "dashed" if name == "MAP" else "solid", colour_id=colour, key=name))
    marks += _case_marks(lesson, analysis.scenario.classes, inputs[:, j], y)
    caption = []
    if others := [name for i, name in enumerate(names) if i not in shown]:
        ellipsis = "…" if len(others) > _MOST_NAMED_INPUTS else ""
        caption.append(f"The lines hold {join_words(others[:_MOST_NAMED_INPUTS])}{ellipsis} at the mean.")
    if lesson.regression.ml is None:
        caption.append("ML has no answer to draw.")
    if lesson.setup.cases_used > _MOST_POINTS:
        caption.append(f"The first {_MOST_POINTS:,} cases are drawn.")
    title = "Boundaries of even odds" if is_plane else "The cases and the fits"
    return paired(title, (names[j], y_label), ranges, marks, caption=caption)


def weights(analysis: Analysis, position: int) -> Chart:
    """Plot contours of the prior, the likelihood and the posterior over two weights, with the others at MAP."""
    lesson, title = _lesson(analysis), "Over two weights"
    regression, n_weights = lesson.regression, len(lesson.names)
    if (mode := regression.map) is None:
        return empty_chart(title, regression.why_no_map)
    slope = max(position, 1)
    pair = [0, 1] if n_weights == 2 else [slope, slope % (n_weights - 1) + 1]  # the chosen slope and the next one
    sds = np.linalg.norm(regression.covariance_root, axis=1)
    estimates = _point_estimates(lesson)
    # The view holds the posterior, and also the origin and the ML estimate unless they are far from it.
    landmarks = [np.zeros(n_weights), *(w for _, _, w in estimates)]
    near = [w for w in landmarks if (abs(w - mode) < 10 * sds)[pair].all()]
    x_range, y_range = (
        padded_range([mode[i] - 3.2 * sds[i], mode[i] + 3.2 * sds[i], *(w[i] for w in near)], 0.2) for i in pair
    )

    def trace_contours(progress: Progress) -> list[Mark]:
        mesh, marks = Mesh(x_range, y_range, 110), list[Mark]()
        log_prior, log_likelihood = lesson.logs_over(pair, mesh.x, mesh.y, progress)
        for key, colour, logs in (
            ("prior", MUTED, log_prior),
            ("likelihood", _ML_COLOUR, log_likelihood),
            ("posterior", _BAYES_COLOUR, log_prior + log_likelihood),
        ):
            if np.ptp(logs) > 0.5:
                # A normal's log density falls by 0.5 at one sd, and by 2 at two.
                rings = [ring for level in mesh.outlines(logs - logs.max(), [-0.5, -2.0]) for ring in level]
                marks.append(Shape(rings, width=2.0 if key == "posterior" else 1.3, colour_id=colour, key=key))
        return marks

    contours = analysis.need(
        analysis.cache.deferred(("weights", *pair), trace_contours, lesson.setup.cases_used <= 100)
    )
    dots = [Dot(Point(*w[pair]), "centre", name, 0.8, colour_id=colour) for name, colour, w in estimates]
    caption = ["The rings lie about 1 and 2 standard deviations from each peak."]
    if n_weights > 2:
        caption[0] += " Other weights are at MAP."
    if all(mark.key != "prior" for mark in contours):
        caption.append("The prior is nearly flat here.")
    labels = lesson.names[pair[0]], lesson.names[pair[1]]
    return paired(title, labels, (x_range, y_range), [*contours, *dots], caption=caption, is_plane=True)


def ridge(analysis: Analysis, _: int) -> Chart:
    """Plot the MAP slopes against the log of the prior's width, with the ML slopes that they approach."""
    lesson, title = _lesson(analysis), "MAP as the prior widens"
    widths, map_weights = analysis.need(lesson.ridge_path)

    def move(_: Point, end: Point, __: Point) -> Scenario:
        width = round_significant(float(np.clip(10**end.x, *lesson.widths)), 2)
        prior = "gaussian" if lesson.prior == "gaussian" else "ridge"
        return replace(analysis.scenario, learning=lesson.setup.changed(width=width, prior=prior))

    x, slopes = np.log10(widths), map_weights.T[1:]
    ml, drag = lesson.regression.ml, Drag("the prior's width", move)
    colours = range(3, 3 + len(slopes)) if len(slopes) > 1 else [_MAP_COLOUR]
    marks: list[Mark] = [
        Curve(x, y, colour_id=colour, key=name)
        for name, y, colour in zip(lesson.names[1:], slopes, colours, strict=True)
    ]
    ml_slopes = [] if ml is None else ml[1:].tolist()
    marks += [Curve(x[[0, -1]], np.full(2, each), 1.3, "dashed", colour_id=_ML_COLOUR, key="ML") for each in ml_slopes]
    if lesson.prior in ("ridge", "gaussian"):
        width = lesson.setup.width
        marks.append(Guide(float(np.log10(width)), f"width {entered_text(width)}", handle=True, drag=drag))
    ranges = (float(x[0]), float(x[-1])), padded_range([0.0, *slopes.ravel(), *ml_slopes], 0.15)
    caption = ["With no ML answer to return to, the slopes never settle."] if lesson.classes and not ml_slopes else []
    labels = "log₁₀ of the prior's width", "MAP slope"
    return paired(title, labels, ranges, marks, caption=caption, pick=drag, hint="Drag the width.")


def traces(analysis: Analysis, position: int) -> Chart:
    """Plot one weight against the sampler's steps for four of its walkers, with the warm-up shaded."""
    lesson, title = _lesson(analysis), "Four of the sampler's random walks"
    if lesson.chains is None:
        return empty_chart(title, NOT_SAMPLED)
    chains = analysis.need(lesson.chains)
    stride = max(len(chains.trace) // 300, 1)
    walk, steps = chains.trace[::stride, :4, position], np.arange(len(chains.trace), dtype=float) * chains.thinning
    low, high = padded_range(walk)
    warm_up_steps = steps[[0, chains.warm_up]]
    marks: list[Mark] = [
        Area(warm_up_steps, np.full(2, low), np.full(2, high), 0.15, colour_id=MUTED, key="warm-up, dropped")
    ]
    marks += [Curve(steps[::stride], y, 1.0, colour_id=i, key=str(i + 1)) for i, y in enumerate(walk.T)]
    verdict = "The sampler has converged." if chains.converged else "The sampler has not converged."
    return paired(
        title, ("step", lesson.names[position]), ((0.0, float(steps[-1])), (low, high)), marks, caption=[verdict]
    )


def slopes(analysis: Analysis, _: int) -> Chart:
    """Plot the posterior of a line's slope under a prior flat in the slope, and under one flat in the angle."""
    title = "The slope's posterior under two priors"
    if (found := _lesson(analysis).slope_posteriors()) is None:
        return empty_chart(title, "It takes two cases with different x.")
    x, densities = found
    bulk = (densities > densities.max(axis=1, keepdims=True) / 300).any(axis=0)
    marks: list[Mark] = []
    keys = "flat in the slope", "flat in the angle"
    for y, key, colour in zip(densities, keys, (_ML_COLOUR, _MAP_COLOUR), strict=True):
        marks += [Curve(x, y, colour_id=colour, key=key), Guide(float(x[y.argmax()]), dash="dotted", colour_id=colour)]
    return paired(
        title, ("slope", "density"), (padded_range(x[bulk], 0.01), (0.0, 1.1 * float(densities.max()))), marks
    )


def fans(_: Analysis, __: int) -> Chart:
    """Plot two fans of lines, one at even steps of the slope and one at even steps of the angle."""
    steps, marks = np.linspace(-1, 1, 27)[1:-1], list[Mark]()
    by_slope = 0.0, np.arctan(13 * steps), "slope", _ML_COLOUR  # the whole slopes from −12 to 12
    by_angle = 1.3, steps * np.pi / 2, "angle", _MAP_COLOUR
    for left, angles, key, colour in (by_slope, by_angle):
        marks += [
            Curve(left + np.array([0, np.cos(a)]), np.array([0, np.sin(a)]), 1.0, colour_id=colour) for a in angles
        ]
        marks.append(Note(Point(left + 0.45, 1.03), f"even in the {key}", colour_id=colour))
    caption = ["Even steps in the slope crowd into steep lines."]
    return paired("Two “uninformative” priors", ("x", "y"), ((-0.1, 2.4), (-1.1, 1.3)), marks, caption=caption)
