"""The plot of the risk against the priors, with the least favourable ones."""

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure, choice_or_first
from bayesdec_gui.display.charts.marks import Chart, Curve, Dot, Guide, Mark, Point
from bayesdec_gui.display.charts.standalone import risk_chart
from bayesdec_gui.editing.sheets.colours import HIGHLIGHT, MUTED
from bayesdec_gui.model.scenario import Scenario, stated_positive
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.minimax.result import minimax, risk_by_prior


def positive_first(scenario: Scenario) -> list[str]:
    """Return the classes with the positive one first, since its prior is the one that people speak of."""
    return sorted(scenario.classes, key=lambda name: name != scenario.classes[stated_positive(scenario) or 0])


def minimax_chart(analysis: Analysis, figure: Figure) -> Chart:
    """Plot the Bayes risk and the present rule's risk against one class's prior, and mark the least favourable one."""
    scenario, words, solution = analysis.scenario, terms(analysis.scenario), analysis.need(minimax(analysis))
    name, risk = choice_or_first(figure.subject, positive_first(scenario)), solution.figures.risk
    k = scenario.classes.index(name)
    x, bayes_risks, present_risks = analysis.need(risk_by_prior(analysis, solution, k))
    marks: list[Mark] = [
        Curve(x, words.sign * bayes_risks, colour_id=0, key=words.heading),
        Curve(x, words.sign * present_risks, 1.6, colour_id=HIGHLIGHT, key="the present rule"),
        Curve(x, np.full_like(x, words.sign * risk), 1.2, "dashed", key="minimax"),
    ]
    if len(scenario.classes) == 2:
        marks.append(Guide(scenario.priors[k], f"your {words.prior}", dash="dotted", colour_id=MUTED))
    marks.append(Dot(Point(solution.figures.priors[name], words.sign * risk), "centre", "least favourable"))
    caption = ["The other classes keep their least favourable proportions."] if len(scenario.classes) > 2 else []
    # The present rule's line may leave the chart, or it would flatten the curve of the Bayes risk.
    shown = [*bayes_risks, *present_risks.clip(max=risk + 1.5 * np.ptp(bayes_risks))]
    return risk_chart(
        words, "If the priors are wrong", f"{words.prior} of {name}", (-0.01, 1.01), shown, marks, caption=caption
    )
