"""The plot of the risk against the priors, with the least favourable ones."""

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.inputs import positive_first
from bayesdec_gui.display.charts.figure import Figure, choice_or_first
from bayesdec_gui.display.charts.marks import Chart, Curve, Dot, Guide, Mark, Point
from bayesdec_gui.display.charts.standalone import empty_chart, pending_chart, risk_chart
from bayesdec_gui.display.formats import as_sentence
from bayesdec_gui.editing.sheets.colours import HIGHLIGHT, MUTED
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.minimax.result import minimax, risk_by_prior
from bayesdec_gui.util.deferred import Pending, Unavailable


def minimax_chart(analysis: Analysis, figure: Figure) -> Chart:
    """Plot the Bayes risk and the present rule's risk against one class's prior, and mark the least favourable one."""
    scenario, words, title = analysis.scenario, terms(analysis.scenario), "If the priors are wrong"
    if isinstance(solution := analysis.ask(minimax(analysis)), Unavailable):
        return empty_chart(title, as_sentence(solution.reason))
    k = scenario.classes.index(choice_or_first(figure.subject, positive_first(scenario)))
    if isinstance(solution, Pending):
        return pending_chart(title, solution)
    if isinstance(curves := analysis.ask(risk_by_prior(analysis, solution, k)), Pending):
        return pending_chart(title, curves)
    x, bayes_risks, present_risks = curves
    marks: list[Mark] = [
        Curve(x, words.sign * bayes_risks, colour_id=0, key=words.heading),
        Curve(x, words.sign * present_risks, 1.6, colour_id=HIGHLIGHT, key="the present rule"),
        Curve(x, np.full_like(x, words.sign * solution.risk), 1.2, "dashed", key="minimax"),
    ]
    if len(scenario.classes) == 2:
        marks.append(Guide(scenario.priors[k], "your prior", dash="dotted", colour_id=MUTED))
    marks.append(Dot(Point(solution.priors[k], words.sign * solution.risk), "centre", "least favourable"))
    caption = ["The other classes keep their least favourable proportions."] if len(scenario.classes) > 2 else []
    # The present rule's line may leave the chart, or it would flatten the curve of the Bayes risk.
    shown = [*bayes_risks, *present_risks.clip(max=solution.risk + 1.5 * np.ptp(bayes_risks))]
    return risk_chart(
        terms(analysis.scenario), title, f"prior of {scenario.classes[k]}", (-0.01, 1.01), shown, marks, caption=caption
    )
