"""The Evaluate workspace's figures, and the data behind them, as JSON."""

from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.appraisal.curves import Rates
from bayesdec_gui.core.appraisal.operating import Operation
from bayesdec_gui.core.appraisal.survey import Forecasts
from bayesdec_gui.core.figures import Figures
from bayesdec_gui.files.encoding import Json, named
from bayesdec_gui.words.data import backwards_warning


def appraisal_results(analysis: Analysis) -> Json:
    """At most three keys deep, as the CSV form needs."""
    found: Json = {"data": _data(analysis)} if analysis.scenario.data is not None else {}
    if (figures := Figures.of(analysis)) is None or (operation := figures.operation) is None:
        return found
    classes, actions = analysis.scenario.classes, analysis.policy.actions
    found["evaluation"] = _evaluation(figures, operation)
    if figures.points:
        found["operating_points"] = [
            {"below": actions[each.below], "above": actions[each.above], **_rates(each.figures)}
            for each in figures.points
        ]
    if figures.appraisal.positive is None and (by_class := operation.by_class(analysis.naming)):
        found["class_rates"] = [{"class": classes[k], **_rates(rates)} for k, rates in by_class.items()]
    return found


def _data(analysis: Analysis) -> Json:
    if analysis.data is None:
        return {"unavailable": analysis.without_data or "they were given in memory, and are gone"}
    sample, warning = analysis.data.sample, backwards_warning(analysis)
    counts = dict(zip(analysis.scenario.classes, sample.counts.tolist(), strict=True))
    found = {"rows": len(sample), "left_out": sum(sample.left_out.values()), "counts": counts}
    return found | ({"warning": warning} if warning else {})


def _rates(rates: Rates) -> Json:
    return named(Rates._fields, rates)


def _risk(operation: Operation) -> Json:
    interval = operation.risk_interval
    return {"risk": operation.risk + 0.0} | ({"risk_interval": interval._asdict()} if interval else {})


def _forecasts(found: Forecasts) -> Json:
    return {"brier_score": found.brier, "calibration_error": found.reliability.error}


def _evaluation(figures: Figures, operation: Operation) -> Json:
    analysis, appraisal = figures.analysis, figures.appraisal
    classes, actions, (constant, constant_risk) = analysis.scenario.classes, analysis.policy.actions, figures.constant
    found: Json = {"basis": figures.basis, "sampled": appraisal.sampled, **_risk(operation)}
    if appraisal.was_fitted and isinstance(held_out := figures.held_out, Operation):
        found["cross_validated"] = _risk(held_out)
    found |= {"likeliest_class_risk": figures.likeliest_risk}
    found |= {"best_constant": {"action": actions[constant], "risk": constant_risk + 0.0}}
    if appraisal.positive is not None:
        found |= {"positive": classes[appraisal.positive], "auc": figures.roc and figures.roc.auc.value}
    if figures.roc and figures.roc.auc.interval:
        found["auc_interval"] = named(("low", "high"), figures.roc.auc.interval)
    if figures.forecasts:
        found |= _forecasts(figures.forecasts)
    if given := figures.as_given:
        found["as_given"] = {"risk": figures.risk_of_guessing(given.likeliest), **_forecasts(given)}
    if (cases := operation.cases) is not None:
        found["counts"] = {
            name: dict(zip(actions, row, strict=True)) for name, row in zip(classes, cases.tolist(), strict=True)
        }
    return found
