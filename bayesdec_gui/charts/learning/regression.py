"""A regression's data and weights, its ridge path, its sampler's traces, and two priors on a slope."""

from dataclasses import replace

import numpy as np
from scipy import special

from bayesdec_gui.charts.field import Mesh
from bayesdec_gui.charts.marks import Area, Chart, Cloud, Curve, Dot, Drag, Guide, Mark, Note, Point, Range, Shape
from bayesdec_gui.charts.simple import around, empty, paired, waiting
from bayesdec_gui.core.fitting.mcmc import Chains
from bayesdec_gui.core.learn.compare_estimates import EstimateComparison
from bayesdec_gui.core.learn.lessons import RegressionLesson
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.tables.inks import QUIET, TEXT, Ink
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.deferred import Pending, Unavailable
from bayesdec_gui.core.util.numerals import tidy
from bayesdec_gui.core.util.progress import Progress, with_progress
from bayesdec_gui.text.formats import entered, listed
from bayesdec_gui.text.learning import ESTIMATES

_ML, _MAP, _BAYES = (each.ink for each in ESTIMATES.values())
_DRAWS = 40
_MOST_POINTS = 1500


def _lesson(comparison: EstimateComparison) -> RegressionLesson:
    assert isinstance(comparison.lesson, RegressionLesson)
    return comparison.lesson


def _peaks(lesson: RegressionLesson) -> list[tuple[str, Ink, Floats]]:
    both = ("ML", _ML, lesson.regression.ml), ("MAP", _MAP, lesson.regression.map)
    return [(name, ink, weights) for name, ink, weights in both if not isinstance(weights, Unavailable)]


def _points(comparison: EstimateComparison, x: Floats, y: Floats) -> list[Mark]:
    lesson, marks, known = _lesson(comparison), list[Mark](), comparison.analysis.scenario.classes
    for k, name in enumerate(lesson.classes or [""]):
        own = np.flatnonzero(lesson.labels[: min(comparison.setup.used, _MOST_POINTS)] == k)
        ink = TEXT if not name else known.index(name) if set(lesson.classes) <= set(known) else k
        if comparison.setup.used > 60:
            marks.append(Cloud(x[own], y[own], ink=ink, key=name))
        else:
            marks += [Dot(Point(x[i], y[i]), ink=ink, key=name) for i in own]
    return marks


def _boundary(constant: float, across: float, up: float, ranges: tuple[Range, Range]) -> tuple[Floats, Floats]:
    """The part of constant + across·x + up·y = 0 that is in view."""
    x, y = np.array(ranges)
    with np.errstate(all="ignore"):
        points = np.hstack([[x, -(constant + across * x) / up], [-(constant + up * y) / across, y]])
    points = points[:, (points[0] >= x[0]) & (points[0] <= x[1]) & (points[1] >= y[0]) & (points[1] <= y[1])]
    return points[0, points[0].argsort()], points[1, points[0].argsort()]


def data(comparison: EstimateComparison, position: int) -> Chart:
    lesson, j = _lesson(comparison), max(position - 1, 0)
    inputs, names = lesson.inputs, lesson.input_names
    shown = [j, (j + 1) % len(names)] if lesson.classes and names[1:] else [j]
    y = inputs[:, shown[1]] if shown[1:] else lesson.y
    ranges = around(inputs[:, j], 0.15), (-0.05, 1.05) if lesson.classes and not shown[1:] else around(y, 0.25)
    x, held = np.linspace(*ranges[0], 161), np.append(1.0, inputs.mean(axis=0) if len(inputs) else np.zeros(len(names)))
    held[np.add(shown, 1)] = 0.0

    def curve(weights: Floats) -> tuple[Floats, Floats]:
        if shown[1:]:
            return _boundary(weights @ held, weights[1 + j], weights[1 + shown[1]], ranges)
        fitted = weights @ held + weights[1 + j] * x
        return x, special.expit(fitted) if lesson.classes else fitted

    draws = comparison.weight_draws(_DRAWS)
    marks: list[Mark] = [
        Curve(*curve(w), 1.0, opacity=0.25, ink=_BAYES, key="posterior draws") for w in (() if draws is None else draws)
    ]
    marks += [
        Curve(*curve(w), 2.2, "dashed" if ink == _MAP else "solid", ink=ink, key=n) for n, ink, w in _peaks(lesson)
    ]
    others = [name for i, name in enumerate(names) if i not in shown]
    caption = [f"The lines hold {listed(others[:6])}{'…' * (len(others) > 6)} at the mean."] * bool(others)
    caption += ["ML has no answer to draw."] * isinstance(lesson.regression.ml, Unavailable)
    caption += [f"The first {_MOST_POINTS:,} cases are drawn."] * (comparison.setup.used > _MOST_POINTS)
    up = names[shown[1]] if shown[1:] else f"P({lesson.classes[0]}|x)" if lesson.classes else lesson.column
    title = "Boundaries of even odds" if shown[1:] else "The cases and the fits"
    return paired(title, (names[j], up), ranges, [*marks, *_points(comparison, inputs[:, j], y)], caption=caption)


def weights(comparison: EstimateComparison, position: int) -> Chart:
    lesson, title = _lesson(comparison), "Over two weights"
    regression, count = lesson.regression, len(lesson.names)
    if isinstance(peak := regression.map, Unavailable):
        return empty(title, peak.reason)
    pair = [0, 1] if count == 2 else [max(position, 1), max(position, 1) % (count - 1) + 1]
    sds = np.linalg.norm(regression.root, axis=1)
    near = [w for w in (np.zeros(count), *(w for _, _, w in _peaks(lesson))) if (abs(w - peak) < 10 * sds)[pair].all()]
    across, up = (around([peak[i] - 3.2 * sds[i], peak[i] + 3.2 * sds[i], *(w[i] for w in near)], 0.2) for i in pair)

    def contours(progress: Progress) -> list[Mark]:
        mesh, marks = Mesh(across, up, 110), list[Mark]()
        points = np.tile(peak, (len(mesh.x) * len(mesh.y), 1))
        points[:, pair] = np.column_stack([each.ravel() for each in np.meshgrid(mesh.x, mesh.y)])
        parts = np.array_split(points, 1 + comparison.setup.used // 100)
        likelihood = np.concatenate([regression.log_likelihood(part) for part in with_progress(parts, progress)])
        prior = regression.log_prior(points)
        for key, ink, logs in (
            ("prior", QUIET, prior),
            ("likelihood", _ML, likelihood),
            ("posterior", _BAYES, prior + likelihood),
        ):
            if np.ptp(logs) > 0.5:
                rings = [ring for level in mesh.outlines(logs - logs.max(), [-0.5, -2.0]) for ring in level]
                marks.append(Shape(rings, width=2.0 if ink == _BAYES else 1.3, ink=ink, key=key))
        return marks

    found = comparison.analysis.ask(
        comparison.analysis.cache.deferred(("weights", *pair), contours, comparison.setup.used <= 100)
    )
    if isinstance(found, Pending):
        return waiting(title, found)
    dots = [Dot(Point(*w[pair]), "centre", name, 0.8, ink=ink) for name, ink, w in _peaks(lesson)]
    caption = ["Rings are like 1 and 2 sd." + " Other weights are at MAP." * (count > 2)]
    caption += ["The prior is nearly flat here."] * all(mark.key != "prior" for mark in found)
    labels = lesson.names[pair[0]], lesson.names[pair[1]]
    return paired(title, labels, (across, up), [*found, *dots], caption=caption, flat=True)


def ridge(comparison: EstimateComparison, _: int) -> Chart:
    lesson, title = _lesson(comparison), "MAP as the prior widens"
    if isinstance(path := comparison.analysis.ask(lesson.path), Pending):
        return waiting(title, path)

    def move(_: Point, end: Point, __: Point) -> Scenario:
        width = tidy(float(np.clip(10**end.x, *lesson.widths)), 2)
        prior = "gaussian" if lesson.prior == "gaussian" else "ridge"
        return replace(comparison.analysis.scenario, learning=comparison.setup.changed(width=width, prior=prior))

    x, slopes, ml, drag = np.log10(path[0]), path[1].T[1:], lesson.regression.ml, Drag("the prior's width", move)
    inks = range(3, 3 + len(slopes)) if len(slopes) > 1 else [_MAP]
    marks: list[Mark] = [Curve(x, y, ink=ink, key=n) for n, y, ink in zip(lesson.names[1:], slopes, inks, strict=True)]
    limits = [] if isinstance(ml, Unavailable) else ml[1:].tolist()
    marks += [Curve(x[[0, -1]], np.full(2, each), 1.3, "dashed", ink=_ML, key="ML") for each in limits]
    if lesson.prior in ("ridge", "gaussian"):
        width = comparison.setup.width
        marks.append(Guide(float(np.log10(width)), f"width {entered(width)}", handle=True, drag=drag))
    ranges = (float(x[0]), float(x[-1])), around([0.0, *slopes.ravel(), *limits], 0.15)
    caption = ["With no ML answer to return to, the slopes never settle."] * (not limits and bool(lesson.classes))
    labels = "log₁₀ of the prior's width", "MAP slope"
    return paired(title, labels, ranges, marks, caption=caption, pick=drag, hint="Drag the width.")


def traces(comparison: EstimateComparison, position: int) -> Chart:
    lesson, title = _lesson(comparison), "Traces of four walkers"
    if not isinstance(chains := comparison.sampling, Chains):
        return empty(title, chains.message if isinstance(chains, Pending) else chains.reason)
    stride = max(len(chains.walk) // 300, 1)
    walk, steps = chains.walk[::stride, :4, position], np.arange(len(chains.walk), dtype=float) * chains.thinning
    low, high = around(walk)
    warm = steps[[0, chains.warm_up]]
    marks: list[Mark] = [Area(warm, np.full(2, low), np.full(2, high), 0.15, ink=QUIET, key="warm-up, dropped")]
    marks += [Curve(steps[::stride], y, 1.0, ink=i, key=str(i + 1)) for i, y in enumerate(walk.T)]
    verdict = "The sampler has converged." if chains.converged else "The sampler has not converged."
    return paired(
        title, ("step", lesson.names[position]), ((0.0, float(steps[-1])), (low, high)), marks, caption=[verdict]
    )


def slopes(comparison: EstimateComparison, _: int) -> Chart:
    title = "The slope's posterior, if the prior is"
    if (found := _lesson(comparison).slope_posteriors()) is None:
        return empty(title, "It takes two cases with different x.")
    x, densities = found
    bulk = (densities > densities.max(axis=1, keepdims=True) / 300).any(axis=0)
    marks: list[Mark] = []
    for y, key, ink in zip(densities, ("flat in the slope", "flat in the angle"), (_ML, _MAP), strict=True):
        marks += [Curve(x, y, ink=ink, key=key), Guide(float(x[y.argmax()]), dash="dotted", ink=ink)]
    return paired(title, ("slope", "density"), (around(x[bulk], 0.01), (0.0, 1.1 * float(densities.max()))), marks)


def fans(_: EstimateComparison, __: int) -> Chart:
    """Lines at even steps of each prior."""
    steps, marks = np.linspace(-1, 1, 27)[1:-1], list[Mark]()
    for left, angles, key, ink in ((0.0, np.arctan(13 * steps), "slope", _ML), (1.3, steps * np.pi / 2, "angle", _MAP)):
        marks += [Curve(left + np.array([0, np.cos(a)]), np.array([0, np.sin(a)]), 1.0, ink=ink) for a in angles]
        marks.append(Note(Point(left + 0.45, 1.03), f"even in the {key}", ink=ink))
    caption = ["Even steps in the slope crowd into steep lines."]
    return paired("Two “uninformative” priors", ("x", "y"), ((-0.1, 2.4), (-1.1, 1.3)), marks, caption=caption)
