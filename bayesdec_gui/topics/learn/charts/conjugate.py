"""Plots of a conjugate lesson: a parameter's posterior, the prediction for the next case, and the prior fading.

Each plot takes the position of the chosen parameter in the lesson's `parameters`.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.marks import Area, Bars, Chart, Curve, Drag, Guide, Mark, Point, Range, Scatter
from bayesdec_gui.display.charts.standalone import empty_chart, padded_range, paired
from bayesdec_gui.display.charts.tracing import Tracer
from bayesdec_gui.display.formats import probability, to_step
from bayesdec_gui.editing.sheets.colours import MUTED, TEXT
from bayesdec_gui.fitting.conjugate import Parameter
from bayesdec_gui.model.likelihoods.density import Density, centre_and_spread
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.decide.charts.samples import axis_height
from bayesdec_gui.topics.learn.estimates import lesson_in
from bayesdec_gui.topics.learn.lessons import ConjugateLesson
from bayesdec_gui.topics.learn.text.decisions import ESTIMATES
from bayesdec_gui.util.arrays import Floats

_ML_COLOUR, _MAP_COLOUR, _BAYES_COLOUR = (each.colour_id for each in ESTIMATES.values())
_BAR_GROUP_WIDTH = 0.8
_MOST_BARS = 30  # more counts than this are drawn as a curve


def _lesson(analysis: Analysis) -> ConjugateLesson:
    lesson = lesson_in(analysis)
    assert isinstance(lesson, ConjugateLesson)
    return lesson


def _x_range(unknown: Parameter, cases: Floats) -> Range:
    """Return a range that holds most of the posterior, and the ML estimate however far from it that lies."""
    points = [unknown.ml, unknown.map]
    if unknown.interval is None:
        points.extend(cases)
    else:
        low, median, high = unknown.quantiles(np.array([0.1, 0.5, 0.9]))
        points += [median - 3.5 * (median - low), median + 3.5 * (high - median)]
    low, high = padded_range(points, 0.15)
    if unknown.support == (0, 1) and high - low > 0.15:  # a proportion gets all of 0 to 1, unless it is very narrow
        return unknown.support
    low, high = max(low, unknown.support[0]), min(high, unknown.support[1])
    return (low, high) if low < high else (low, low + 1)


def parameter(analysis: Analysis, position: int) -> Chart:
    """Plot one parameter's prior, likelihood and posterior, and mark its three estimates."""
    lesson = _lesson(analysis)
    unknown, k = lesson.parameters[position], lesson.class_of(position)
    low, high = _x_range(unknown, lesson.class_values(k, len(lesson.values)))
    interval, x = unknown.interval, np.linspace(low, high, 401)
    if interval is not None:  # extra points, in case the posterior is narrow
        x = np.append(x, np.linspace(max(interval[0], low), min(interval[1], high), 120))
    margin = 1e-4 * (high - low)  # a density may be infinite at the very edge
    x = np.unique(x).clip(low + margin, high - margin)

    def scaled(log_height: Callable[[Floats], Floats]) -> Callable[[Floats], Floats]:
        """Return the function whose log this is, scaled to an area of 1 over the plot."""
        logs = log_height(x)
        peak = np.nan_to_num(logs.max())
        area = max(np.trapezoid(np.exp(np.nan_to_num(logs, posinf=1e300) - peak), x), 1e-300)
        return lambda at: np.exp(np.minimum(np.nan_to_num(log_height(at), posinf=1e300) - peak, 300)) / area

    has_proper_prior = lesson.posteriors[k].log_evidence is not None
    prior_at = (lambda at: np.exp(unknown.log_prior(at))) if has_proper_prior else scaled(unknown.log_prior)
    likelihood_at = scaled(unknown.log_likelihood)

    def heights(at: Floats) -> Floats:
        posterior = np.zeros_like(at) if unknown.log_posterior is None else np.exp(unknown.log_posterior(at))
        return np.array([prior_at(at), likelihood_at(at), posterior])

    top = 1.35 * max(axis_height(x, (first := heights(x))[1:]), 1e-300)
    x = Tracer((low, high), (0.0, top)).trace(heights, x, first)
    prior, likelihood, posterior = heights(x)
    prior_key = "prior" if has_proper_prior else "prior (improper, scaled)"
    marks: list[Mark] = [Curve(x, prior, 1.6, colour_id=MUTED, key=prior_key)]
    if interval is not None:
        inside = (x >= interval[0]) & (x <= interval[1])
        marks.append(
            Area(
                x[inside], 0 * x[inside], posterior[inside], 0.18, colour_id=_BAYES_COLOUR, key="95% credible interval"
            )
        )
        marks.append(Curve(x, posterior, 2.4, colour_id=_BAYES_COLOUR, key="posterior"))
    marks.append(Curve(x, likelihood, 1.8, "dashed", colour_id=_ML_COLOUR, key="likelihood (scaled)"))
    estimates = ("ML", unknown.ml, _ML_COLOUR), ("MAP", unknown.map, _MAP_COLOUR), ("mean", unknown.mean, _BAYES_COLOUR)
    marks += [
        Guide(at, f"{name} {to_step(at, (high - low) / 100)}", dash="dotted", colour_id=colour)
        for name, at, colour in estimates
        if math.isfinite(at)
    ]
    labels = lesson.names[position], "density"
    return paired("Prior, likelihood and posterior", labels, ((low, high), (0.0, top)), marks)


def prediction(analysis: Analysis, position: int) -> Chart:
    """Plot each estimate's distribution for the next case of the chosen parameter's class."""
    lesson = _lesson(analysis)
    k = lesson.class_of(position)
    title = f"The next case of “{lesson.groups[k]}”" if lesson.classes else "The next case"
    predictions = {name: each for how, name in ESTIMATES.items() if (each := lesson.prediction(k, how)) is not None}
    if not predictions:
        return empty_chart(title, "No estimate exists yet.")
    densities = [each for each in predictions.values() if isinstance(each, Density)]
    is_discrete = not densities or densities[0].counts
    x = np.arange(len(lesson.outcomes), dtype=float)
    if densities:
        ends = [
            centre + side * 3.2 * spread for centre, spread in map(centre_and_spread, densities) for side in (-1, 1)
        ]
        low, high = padded_range(ends, 0)
        x = np.linspace(low, high, 301)
        if is_discrete:
            x = np.unique(np.round(x).clip(0))

    def heights_at(at: Floats) -> Floats:
        return np.array([np.exp(p.log_density(at)) if isinstance(p, Density) else p for p in predictions.values()])

    top = 1.15 * float(heights_at(x).max()) or 1.0
    if not is_discrete:
        x = Tracer((low, high), (0.0, top)).trace(heights_at, x)
    heights = heights_at(x)
    marks: list[Mark] = []
    if is_discrete and len(x) <= max(_MOST_BARS, len(lesson.outcomes)):
        bar_width = _BAR_GROUP_WIDTH / len(predictions)
        for i, (name, y) in enumerate(zip(predictions, heights, strict=True)):
            offset = (i + 0.5) * bar_width - _BAR_GROUP_WIDTH / 2
            texts = [probability(p, 2) for p in y] if len(x) < 4 else []
            marks.append(Bars(x, y, offset, bar_width, texts, colour_id=name.colour_id, key=name.text))
    else:
        for name, y in zip(predictions, heights, strict=True):
            marks.append(
                Curve(
                    x,
                    y,
                    dash="dashed" if name.colour_id == _MAP_COLOUR else "solid",
                    colour_id=name.colour_id,
                    key=name.text,
                )
            )
        cases = lesson.class_values(k, lesson.setup.cases_used)
        marks.append(Scatter(cases, np.full(len(cases), top / 40), colour_id=TEXT))
    margin = 0.5 if is_discrete else 0.0
    ranges = (float(x[0]) - margin, float(x[-1]) + margin), (0.0, top)
    labels = lesson.column, "probability" if is_discrete else "density"
    return paired(title, labels, ranges, marks, x_names=lesson.outcomes, integer_x=is_discrete)


def fading(analysis: Analysis, position: int) -> Chart:
    """Plot one parameter's estimates against the number of cases, which shows the prior's influence fading."""
    lesson = _lesson(analysis)
    total = len(lesson.setup.cases)
    n, ml, mode, mean, low, high = lesson.history(position)

    def move(_: Point, end: Point, __: Point) -> Scenario:
        first = min(max(round(end.x), 0), total)
        setup = lesson.setup.changed(first=None if first == total else first)
        return replace(analysis.scenario, learning=setup)

    drag, proper = Drag("the number of cases", move), ~np.isnan(low)
    marks = [
        Area(n[proper], low[proper], high[proper], 0.15, colour_id=_BAYES_COLOUR, key="95% credible", is_band=True),
        Curve(n, mean, 2.4, colour_id=_BAYES_COLOUR, key="posterior mean"),
        Curve(n, ml, 1.8, colour_id=_ML_COLOUR, key="ML"),
        Curve(n, mode, 1.8, "dashed", colour_id=_MAP_COLOUR, key="MAP"),
        Guide(lesson.setup.cases_used, f"n = {lesson.setup.cases_used:,}", handle=True, drag=drag),
    ]
    # The first intervals can be huge, so only the later ones set the y axis.
    late, support = n >= total * 0.7, lesson.parameters[position].support
    bottom, top = padded_range([*ml, *mode, *mean[late], *low[late], *high[late]], 0.2)
    ranges = (0.0, 1.02 * max(total, 1)), (max(bottom, support[0]), min(top, support[1]))
    labels, hint = ("cases so far", lesson.names[position]), "Drag n to take only the first cases."
    return paired("The prior fading", labels, ranges, marks, integer_x=True, hint=hint, pick=drag)
