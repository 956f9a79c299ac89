"""The charts of a comparison: several rules' curves on the same cases."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Area, Chart, Curve, Dash, Mark
from bayesdec_gui.display.estimates import auc_cell
from bayesdec_gui.display.formats import percent
from bayesdec_gui.display.rule_words import actions_if_certain
from bayesdec_gui.editing.sheets.colours import MUTED, TEXT
from bayesdec_gui.evaluation import curves
from bayesdec_gui.model.scenario import stated_positive
from bayesdec_gui.topics.backtest.charts import check_chart
from bayesdec_gui.topics.backtest.text import source_text
from bayesdec_gui.topics.compare.comparison import Comparison, Curves
from bayesdec_gui.topics.compare.result import requested_comparison
from bayesdec_gui.topics.compare.text import colour_of
from bayesdec_gui.topics.evaluate.charts import PADDED_UNIT_RANGE, square, threshold_axis
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.deferred import Unavailable

_ZERO_AND_ONE = np.array([0.0, 1.0])
_MOST_BANDS = 3  # more would hide each other
_DASHES: tuple[Dash, ...] = ("solid", "long dashes", "short dashes", "dash-dot")


def _overlaid(
    result: Comparison,
    figure: Figure,
    line: Callable[[Curves], tuple[Floats, Floats]],
    band: Callable[[Curves], tuple[Floats, Floats, Floats]],
    are_rocs: bool = False,
) -> list[Mark]:
    """Return each rule's curve over its band. Their dashes tell them apart even where colour is printed as grey."""
    if not result.curves:
        raise Unavailable("the curves need two classes that both occur")
    bands, lines = list[Mark](), list[Mark]()
    for i, (rule, each) in enumerate(zip(result.summary.rules, result.curves, strict=True)):
        if len(result.curves) <= _MOST_BANDS:
            bands.append(Area(*band(each), 0.12, colour_id=colour_of(result, i), is_band=True))
        colour_id = TEXT if figure.style.greyscale and i < len(_DASHES) else colour_of(result, i)
        auc = auc_cell(each.roc.auc.value, each.roc.auc.interval) if are_rocs else ""
        lines.append(Curve(*line(each), dash=_DASHES[i % len(_DASHES)], auc=auc, colour_id=colour_id, key=rule.name))
    if bands:  # one entry in the legend serves them all
        bands[0] = replace(bands[0], key="95% band")
    return [*bands, *lines]


def _caption(result: Comparison, source: str) -> str:
    rows = "the complete rows of " if result.summary.left_out else ""
    return f"On {rows}{source}."


def roc(analysis: Analysis, figure: Figure) -> Chart:
    """Return the ROC curve of each rule's score."""
    result = analysis.need(requested_comparison(analysis))
    labels = "1 − specificity", "sensitivity"
    marks = _overlaid(
        result,
        figure,
        lambda each: (each.roc.curve[0], each.roc.curve[1]),
        lambda each: curves.roc_band(each.roc.curve, each.roc.ranking.independent_sizes),
        are_rocs=True,
    )
    chance = Curve(_ZERO_AND_ONE, _ZERO_AND_ONE, 1.0, opacity=0.4, colour_id=MUTED)
    return square(check_chart("ROC", labels, [chance, *marks], caption=_caption(result, source_text(analysis))))


def decision_curve(analysis: Analysis, figure: Figure) -> Chart:
    """Return each rule's net benefit, if every case is acted on whose posterior reaches the threshold."""
    result = analysis.need(requested_comparison(analysis))
    title, labels = "Decision curve", ("threshold probability", "net benefit")
    k, prevalence = stated_positive(analysis.scenario) or 0, result.prevalence
    landmarks = [analysis.scenario.priors[k], *(cut.posteriors[k] for cut in analysis.rule.odds_cuts)]
    scale, x_range, x = threshold_axis(figure.scale, landmarks)

    def rates(each: Curves) -> Floats:
        return each.by_posterior.above(x * (1 - 1e-10))  # a posterior on the threshold counts, however it was rounded

    def band(each: Curves) -> tuple[Floats, Floats, Floats]:
        benefit = partial(curves.net_benefit, prevalence=prevalence, thresholds=x)
        return x, *curves.linear_band(rates(each), each.by_posterior.independent_sizes, benefit)

    marks = _overlaid(result, figure, lambda each: (x, curves.net_benefit(rates(each), prevalence, x)), band)
    act, leave = actions_if_certain(analysis, k)
    marks += [
        Curve(x, curves.net_benefit(np.ones(2), prevalence, x), 1.2, "dashed", colour_id=MUTED, key=f"always {act}"),
        Curve(x, np.zeros_like(x), 1.0, colour_id=MUTED, key=f"always {leave}"),
    ]
    ranges = x_range, (-0.25 * prevalence, 1.05 * prevalence)
    caption = f"{_caption(result, source_text(analysis))} Prevalence {percent(prevalence)}."
    return replace(check_chart(title, labels, marks, ranges, caption), x_scale=scale)


def cost_curve(analysis: Analysis, figure: Figure) -> Chart:
    """Return the least normalised cost that a cut on each rule's score reaches, at each probability cost."""
    result = analysis.need(requested_comparison(analysis))
    title, labels, x = "Cost curve", ("probability cost", "normalised cost"), np.linspace(0, 1, 201)
    marks = _overlaid(
        result,
        figure,
        lambda each: each.roc.cost_envelope,
        lambda each: (x, *curves.cost_band(each.roc, each.roc.ranking.independent_sizes, x)),
    )
    constant = Curve(np.array([0, 0.5, 1]), np.array([0, 0.5, 0]), 1.2, "dashed", colour_id=MUTED, key="best constant")
    return check_chart(
        title, labels, [constant, *marks], (PADDED_UNIT_RANGE, (0.0, 0.55)), _caption(result, source_text(analysis))
    )
