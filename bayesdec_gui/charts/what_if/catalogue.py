"""The questions of What if, each with its plots and its answer in words."""

from collections.abc import Callable
from typing import Any, NamedTuple

from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.charts.marks import Chart
from bayesdec_gui.charts.plot import Plot, every_axis
from bayesdec_gui.charts.what_if import criteria, sensitivity
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.what_if.inputs import positive_first, swept
from bayesdec_gui.text.document import Block
from bayesdec_gui.text.what_if.criteria import cap_blocks, cut_blocks, minimax_blocks
from bayesdec_gui.text.what_if.information import information_blocks
from bayesdec_gui.text.what_if.sensitivity import sensitivity_blocks, sweep_blocks, triangle_blocks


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
    "sweep": _plot("The rule against an input", sensitivity.rule_by_input, bool, inputs=1, subjects=every_axis),
    "sweep-risk": _plot("The risk against an input", sensitivity.risk_by_input, _has_figures, inputs=1),
    "map": _plot("The action against two inputs", sensitivity.best_action, bool, inputs=2, height=80),
    "triangle": _plot(
        "Probability triangle",
        sensitivity.probability_triangle,
        lambda each: len(each.scenario.classes) == 3,
        height=105,
    ),
    "cut": _plot("The cost of each cut", criteria.cut, _has_a_cut),
    "minimax": _plot("Minimax", criteria.least_favourable, _has_figures, subjects=positive_first),
    "cap": _plot("The price of a cap", criteria.price_of_a_cap, _has_figures),
    "information": _plot("Value of information", criteria.information, bool),
}


class Question(NamedTuple):
    plots: tuple[str, ...]
    """It is asked if the first applies."""
    answer: Callable[[Analysis, Figure], list[Block]]
    is_brief: bool = False


QUESTIONS = {
    "What would change this decision?": Question(("tornado",), lambda each, _: sensitivity_blocks(each)),
    "What if one input changes?": Question(
        ("sweep", "sweep-risk"), lambda each, figure: sweep_blocks(each, swept(each, figure.x, None)[:1]), True
    ),
    "What if two inputs change?": Question(
        ("map",), lambda each, figure: sweep_blocks(each, swept(each, figure.x, figure.y)), True
    ),
    "Which beliefs lead to which action?": Question(("triangle",), lambda each, _: triangle_blocks(each), True),
    "What does the cut in use imply?": Question(("cut",), lambda each, _: cut_blocks(each)),
    "What if the priors are unknown? (minimax)": Question(("minimax",), lambda each, _: minimax_blocks(each)),
    "What if errors or an action are capped?": Question(("cap",), lambda each, _: cap_blocks(each)),
    "What is more evidence worth?": Question(("information",), lambda each, _: information_blocks(each)),
}
