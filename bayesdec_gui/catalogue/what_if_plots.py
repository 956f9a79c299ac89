"""The list of the What if workspace's plots."""

from collections.abc import Callable
from typing import Any

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import has_curves
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Chart
from bayesdec_gui.display.charts.plot import Plot, axis_names
from bayesdec_gui.model.scenario import has_uncertain_inputs
from bayesdec_gui.topics.information.charts import information_chart
from bayesdec_gui.topics.limits import charts as limits
from bayesdec_gui.topics.minimax import charts as minimax
from bayesdec_gui.topics.plans import charts as plans
from bayesdec_gui.topics.plans.tests import available
from bayesdec_gui.topics.sensitivity import charts as sensitivity
from bayesdec_gui.topics.study_size.charts import study_size_chart
from bayesdec_gui.topics.study_size.result import can_be_sized
from bayesdec_gui.topics.threshold.charts import cut_chart
from bayesdec_gui.topics.uncertainty import charts as uncertainty


def _always(_: Analysis) -> bool:
    return True


def _observation_is_possible(analysis: Analysis) -> bool:
    return not analysis.case.impossible


def _is_uncertain(analysis: Analysis) -> bool:
    return has_uncertain_inputs(analysis.scenario) and not analysis.case.impossible


def _has_chances_along(analysis: Analysis) -> bool:
    return _is_uncertain(analysis) and bool(axis_names(analysis.scenario))


def _has_tests_to_plan(analysis: Analysis) -> bool:
    return not analysis.case.impossible and bool(available(analysis.rule.model, analysis.scenario.observation))


def _has_performance(analysis: Analysis) -> bool:
    return analysis.cases.headline is not None


def _has_one_cost_ratio(analysis: Analysis) -> bool:
    return has_curves(analysis) and not analysis.losses.per_case


def _plot(
    label: str, build: Callable[[Analysis, Figure], Chart], needs: Callable[[Analysis], bool], **options: Any
) -> Plot:
    """Return a catalogue entry for a plot that chooses its own axes, and applies whenever `needs` returns True."""
    return Plot(label, build, **{"axes": 0, "height": 50, "needs": needs, **options})


WHAT_IF = {
    "tornado": _plot("Tornado", sensitivity.tornado, _observation_is_possible, height=80, stand_in={"has_axes": False}),
    "sweep": _plot(
        "The rule against an input",
        sensitivity.rule_by_input,
        _always,
        inputs=1,
        subjects=lambda each: axis_names(each.scenario),
    ),
    "sweep-risk": _plot("The risk against an input", sensitivity.risk_by_input, _has_performance, inputs=1),
    "map": _plot("The action against two inputs", sensitivity.best_action, _always, inputs=2, height=80),
    "triangle": _plot(
        "Probability triangle",
        sensitivity.probability_triangle,
        lambda each: len(each.scenario.classes) == 3 and each.policy.follows_risks,
        height=105,
    ),
    "cut": _plot("The cost of each cut", cut_chart, _has_one_cost_ratio),
    "minimax": _plot(
        "Minimax",
        minimax.minimax_chart,
        lambda each: len(each.scenario.classes) > 1 and _has_performance(each),
        subjects=lambda each: minimax.positive_first(each.scenario),
    ),
    "limit-cost": _plot(
        "What a limit costs",
        limits.limit_cost_chart,
        lambda each: each.limits is not None and not each.policy.has_fixed_cuts,
        subjects=limits.limit_names,
    ),
    "chance": _plot(
        "Chance of being the best",
        uncertainty.chance_chart,
        _has_chances_along,
        subjects=lambda each: axis_names(each.scenario),
        height=60,
        stand_in={"paired": True},
    ),
    "worth": _plot(
        "The worth of knowing exactly", uncertainty.worth_chart, _is_uncertain, height=60, stand_in={"paired": True}
    ),
    "plan": _plot("The plan of tests", plans.plan_chart, _has_tests_to_plan, height=90, stand_in={"has_axes": False}),
    "study-size": _plot("The size of the next study", study_size_chart, can_be_sized, height=70),
    "information": _plot("Value of information", information_chart, _always),
}
