"""The list of the plots of a backtest and of a comparison."""

from collections.abc import Callable

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Chart
from bayesdec_gui.display.charts.plot import Plot
from bayesdec_gui.topics.backtest import accuracy_charts
from bayesdec_gui.topics.backtest.charts import action_shares, drift, limits_by_group, loss_by_group
from bayesdec_gui.topics.backtest.result import is_by_period, lacks_labels
from bayesdec_gui.topics.compare.charts import cost_curve, decision_curve, roc


def _plot(label: str, build: Callable[[Analysis, Figure], Chart], needs: Callable[[Analysis], object]) -> Plot:
    return Plot(label, build, axes=0, height=60, paired=True, needs=lambda each: each.checks.source and needs(each))


def _has_curves(analysis: Analysis) -> bool:
    return len(analysis.scenario.classes) == 2 and not lacks_labels(analysis)


def _is_validation(analysis: Analysis) -> bool:
    return _has_curves(analysis) and analysis.checks.is_on_other_cases


def _has_subgroups(analysis: Analysis) -> bool:
    return analysis.checks.grouping is not None and not is_by_period(analysis) and not lacks_labels(analysis)


CHECKS = {
    "forest": _plot("Forest plot", accuracy_charts.forest, _has_subgroups),
    "loss-by-group": _plot("Loss by group", loss_by_group, lambda each: each.checks.grouping),
    "limits-by-group": _plot(
        "Limits by group", limits_by_group, lambda each: each.checks.grouping and each.scenario.limits
    ),
    "calibration": _plot("Calibration", accuracy_charts.calibration, _is_validation),
    "validation-roc": _plot("ROC, beside the derivation's", accuracy_charts.roc, _is_validation),
    "compared-roc": _plot("ROC", roc, _has_curves),
    "compared-decision-curve": _plot("Decision curve", decision_curve, _has_curves),
    "compared-cost-curve": _plot("Cost curve", cost_curve, _has_curves),
    "drift": _plot("Drift", drift, lacks_labels),
    "action-shares": _plot(
        "Actions", action_shares, lambda each: each.checks.is_on_other_cases and not each.checks.rivals
    ),
}
"""The plots on another file, by groups, or beside other rules. The first that applies is the one to show."""


def backtest_plots(analysis: Analysis) -> tuple[str, ...]:
    """Return the one or two plots that best go with a backtest's text."""
    if analysis.checks.grouping is not None:
        names = ["forest" if _has_subgroups(analysis) else "loss-by-group", "limits-by-group", "calibration"]
    else:
        names = ["calibration", "validation-roc"] if _has_curves(analysis) else ["drift", "action-shares"]
    return tuple(name for name in names if CHECKS[name].applies(analysis))[:2]
