"""The list of the plots of a backtest and of a comparison."""

from collections.abc import Callable

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Chart
from bayesdec_gui.display.charts.plot import Plot
from bayesdec_gui.topics.backtest.charts import limits_by_group, loss_by_group
from bayesdec_gui.topics.compare.charts import cost_curve, decision_curve, roc


def _plot(label: str, build: Callable[[Analysis, Figure], Chart], needs: Callable[[Analysis], object]) -> Plot:
    return Plot(label, build, axes=0, height=60, paired=True, needs=lambda each: each.checks.source and needs(each))


def _has_two_classes(analysis: Analysis) -> bool:
    return len(analysis.scenario.classes) == 2


CHECKS = {
    "loss-by-group": _plot("Loss by group", loss_by_group, lambda each: each.checks.grouping),
    "limits-by-group": _plot(
        "Limits by group", limits_by_group, lambda each: each.checks.grouping and each.scenario.limits
    ),
    "compared-roc": _plot("ROC", roc, _has_two_classes),
    "compared-decision-curve": _plot("Decision curve", decision_curve, _has_two_classes),
    "compared-cost-curve": _plot("Cost curve", cost_curve, _has_two_classes),
}
"""The plots of the Evaluate workspace on another file, by groups, or beside other rules."""
