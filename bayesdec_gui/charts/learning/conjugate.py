"""One parameter's prior, likelihood and posterior; the next case; and the prior fading."""

import math
from dataclasses import replace

import numpy as np

from bayesdec_gui.charts.marks import Area, Bars, Chart, Cloud, Curve, Drag, Guide, Mark, Point, Range
from bayesdec_gui.charts.samples import height_of
from bayesdec_gui.charts.simple import around, empty, paired
from bayesdec_gui.core.fitting.conjugate import Parameter
from bayesdec_gui.core.learn.compare_estimates import EstimateComparison
from bayesdec_gui.core.learn.lessons import ConjugateLesson
from bayesdec_gui.core.model.likelihoods.density import Density, centre_and_spread
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.tables.inks import QUIET, TEXT
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.text.formats import probability, to_step
from bayesdec_gui.text.learning import ESTIMATES

_ML, _MAP, _BAYES = (each.ink for each in ESTIMATES.values())


def _lesson(comparison: EstimateComparison) -> ConjugateLesson:
    assert isinstance(comparison.lesson, ConjugateLesson)
    return comparison.lesson


def _range_of(each: Parameter, cases: Floats) -> Range:
    """The bulk of the posterior, and the ML estimate however far the prior has pulled it away."""
    bulk = [each.ml, each.map, *(cases if each.interval is None else ())]
    if each.interval is not None:
        low, middle, high = each.quantiles(np.array([0.1, 0.5, 0.9]))
        bulk += [middle - 3.5 * (middle - low), middle + 3.5 * (high - middle)]
    low, high = around(bulk, 0.15)
    if each.support == (0, 1) and high - low > 0.15:
        return each.support
    low, high = max(low, each.support[0]), min(high, each.support[1])
    return (low, high) if low < high else (low, low + 1)


def parameter(comparison: EstimateComparison, position: int) -> Chart:
    lesson = _lesson(comparison)
    each, k = lesson.parameters[position], lesson.class_of(position)
    low, high = _range_of(each, lesson.cases_of(k, len(lesson.values)))
    ends = each.interval or (math.nan, math.nan)
    inside = np.linspace(max(ends[0], low), min(ends[1], high), 120 * bool(each.interval))
    x = np.union1d(np.linspace(low, high, 401), inside).clip(low + 1e-4 * (high - low), high - 1e-4 * (high - low))

    def scaled(logs: Floats) -> Floats:
        heights = np.exp(np.nan_to_num(logs, posinf=1e300) - np.nan_to_num(logs.max()))
        return heights / max(np.trapezoid(heights, x), 1e-300)

    proper = lesson.posteriors[k].log_evidence is not None
    prior = np.exp(each.log_prior(x)) if proper else scaled(each.log_prior(x))
    likelihood = scaled(each.log_likelihood(x))
    posterior = np.zeros_like(x) if each.log_posterior is None else np.exp(each.log_posterior(x))
    marks: list[Mark] = [Curve(x, prior, 1.6, ink=QUIET, key="prior" if proper else "prior (improper, scaled)")]
    if each.interval is not None:
        credible = (x >= ends[0]) & (x <= ends[1])
        marks.append(Area(x[credible], 0 * x[credible], posterior[credible], 0.18, ink=_BAYES, key="95% credible"))
        marks.append(Curve(x, posterior, 2.4, ink=_BAYES, key="posterior"))
    marks.append(Curve(x, likelihood, 1.8, "dashed", ink=_ML, key="likelihood (scaled)"))
    marks += [
        Guide(at, f"{name} {to_step(at, (high - low) / 100)}", dash="dotted", ink=ink)
        for name, at, ink in (("ML", each.ml, _ML), ("MAP", each.map, _MAP), ("mean", each.mean, _BAYES))
        if math.isfinite(at)
    ]
    top = 1.35 * max(height_of(x, np.array([likelihood, posterior])), 1e-300)
    labels = lesson.names[position], "density"
    return paired("Belief", labels, ((low, high), (0.0, top)), marks)


def prediction(comparison: EstimateComparison, position: int) -> Chart:
    lesson, marks = _lesson(comparison), list[Mark]()
    k = lesson.class_of(position)
    title = "The next case" + f" of “{lesson.groups[k]}”" * bool(lesson.classes)
    found = {name: each for how, name in ESTIMATES.items() if (each := lesson.prediction(k, how)) is not None}
    if not found:
        return empty(title, "No estimate exists yet.")
    cases, densities = lesson.cases_of(k, comparison.setup.used), [d for d in found.values() if isinstance(d, Density)]
    x, counts = np.arange(len(lesson.outcomes), dtype=float), not densities or densities[0].counts
    if densities:
        low, high = around([c + side * 3.2 * s for c, s in map(centre_and_spread, densities) for side in (-1, 1)], 0)
        x = np.linspace(low, high, 301)
        x = np.unique(np.round(x).clip(0)) if counts else x
    bars = counts and len(x) <= max(30, len(lesson.outcomes))
    heights = np.array([np.exp(d.log_density(x)) if isinstance(d, Density) else d for d in found.values()])
    for i, (name, y) in enumerate(zip(found, heights, strict=True)):
        if bars:
            slot, texts = 0.8 / len(found), [probability(p, 2) for p in y] * (len(x) < 4)
            marks.append(Bars(x, y, (i + 0.5) * slot - 0.4, slot, texts, ink=name.ink, key=name.text))
        else:
            marks.append(Curve(x, y, dash="dashed" if name.ink == _MAP else "solid", ink=name.ink, key=name.text))
    top = 1.15 * float(heights.max()) or 1.0
    marks += [] if bars else [Cloud(cases, np.full(len(cases), top / 40), ink=TEXT)]
    ranges = (float(x[0]) - 0.5 * counts, float(x[-1]) + 0.5 * counts), (0.0, top)
    labels = lesson.column, "probability" if counts else "density"
    return paired(title, labels, ranges, marks, x_names=lesson.outcomes, whole_x=counts)


def fading(comparison: EstimateComparison, position: int) -> Chart:
    lesson, total = _lesson(comparison), len(comparison.setup.cases)
    n, ml, peak, mean, low, high = lesson.history(position)

    def move(_: Point, end: Point, __: Point) -> Scenario:
        first = min(max(round(end.x), 0), total)
        return replace(
            comparison.analysis.scenario, learning=comparison.setup.changed(first=None if first == total else first)
        )

    drag, proper = Drag("the number of cases", move), ~np.isnan(low)
    marks = [
        Area(n[proper], low[proper], high[proper], 0.15, ink=_BAYES, key="95% credible"),
        Curve(n, mean, 2.4, ink=_BAYES, key="posterior mean"),
        Curve(n, ml, 1.8, ink=_ML, key="ML"),
        Curve(n, peak, 1.8, "dashed", ink=_MAP, key="MAP"),
        Guide(comparison.setup.used, f"n = {comparison.setup.used:,}", handle=True, drag=drag),
    ]
    late, support = n >= total * 0.7, lesson.parameters[position].support
    bottom, top = around([*ml, *peak, *mean[late], *low[late], *high[late]], 0.2)
    ranges = (0.0, 1.02 * max(total, 1)), (max(bottom, support[0]), min(top, support[1]))
    labels, hint = ("cases so far", lesson.names[position]), "Drag n to take only the first cases."
    return paired("The prior fading", labels, ranges, marks, whole_x=True, hint=hint, pick=drag)
