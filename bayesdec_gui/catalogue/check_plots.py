"""The list of the plots of a backtest and of a comparison."""

from collections.abc import Callable

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Chart
from bayesdec_gui.display.charts.plot import Plot
from bayesdec_gui.topics.backtest.charts import action_shares, drift, limits_by_group, loss_by_group
from bayesdec_gui.topics.backtest.result import lacks_labels
from bayesdec_gui.topics.compare.charts import cost_curve, decision_curve, roc


def _plot(label: str, build: Callable[[Analysis, Figure], Chart], needs: Callable[[Analysis], object]) -> Plot:
    return Plot(label, build, axes=0, height=60, paired=True, needs=lambda each: each.checks.source and needs(each))


def _has_curves(analysis: Analysis) -> bool:
    return len(analysis.scenario.classes) == 2 and not lacks_labels(analysis)


CHECKS = {
    "loss-by-group": _plot("Loss by group", loss_by_group, lambda each: each.checks.grouping),
    "limits-by-group": _plot(
        "Limits by group", limits_by_group, lambda each: each.checks.grouping and each.scenario.limits
    ),
    "drift": _plot("Drift", drift, lacks_labels),
    "action-shares": _plot("Actions", action_shares, lacks_labels),
    "compared-roc": _plot("ROC", roc, _has_curves),
    "compared-decision-curve": _plot("Decision curve", decision_curve, _has_curves),
    "compared-cost-curve": _plot("Cost curve", cost_curve, _has_curves),
}
"""The plots of the Evaluate workspace on another file, by groups, or beside other rules."""
