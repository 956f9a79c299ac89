"""The list of the What if workspace's plots."""

from collections.abc import Callable
from typing import Any

from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.charts.marks import Chart
from bayesdec_gui.charts.plot import Plot, every_axis
from bayesdec_gui.charts.what_if import criteria, sensitivity
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.what_if.inputs import positive_first


def _is_possible(analysis: Analysis) -> bool:
    return not analysis.case.impossible


def _has_figures(analysis: Analysis) -> bool:
    return analysis.has_performance


def _has_a_cut(analysis: Analysis) -> bool:
    return analysis.evaluator is not None and analysis.evaluator.has_curves


def _plot(
    label: str, build: Callable[[Analysis, Figure], Chart], needs: Callable[[Analysis], bool], **more: Any
) -> Plot:
    return Plot(label, build, **{"axes": 0, "height": 50, "needs": needs, **more})


WHAT_IF = {
    "tornado": _plot("Tornado", sensitivity.tornado, _is_possible),
    "sweep": _plot(
        "The rule against an input",
        sensitivity.rule_by_input,
        bool,
        inputs=1,
        subjects=lambda each: every_axis(each.scenario),
    ),
    "sweep-risk": _plot("The risk against an input", sensitivity.risk_by_input, _has_figures, inputs=1),
    "map": _plot("The action against two inputs", sensitivity.best_action, bool, inputs=2, height=80),
    "triangle": _plot(
        "Probability triangle",
        sensitivity.probability_triangle,
        lambda each: len(each.scenario.classes) == 3,
        height=105,
    ),
    "cut": _plot("The cost of each cut", criteria.cut, _has_a_cut),
    "minimax": _plot(
        "Minimax", criteria.least_favourable, _has_figures, subjects=lambda each: positive_first(each.scenario)
    ),
    "cap": _plot("The price of a cap", criteria.price_of_a_cap, _has_figures),
    "information": _plot("Value of information", criteria.information, bool),
}
