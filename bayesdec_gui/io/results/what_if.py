"""The answers of What if, as JSON."""

from dataclasses import replace

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.what_if.implied_costs import implied_ratios
from bayesdec_gui.core.what_if.inputs import ScenarioInput, scenario_inputs
from bayesdec_gui.core.what_if.minimax import minimax
from bayesdec_gui.core.what_if.rate_limits import solve_rate_limit
from bayesdec_gui.core.what_if.sensitivity import Flip, sensitivities
from bayesdec_gui.core.what_if.variants import VariantEvaluator, by_risk_alone
from bayesdec_gui.io.encoding import Json, named, threshold_entries
from bayesdec_gui.text.what_if.information import information_values


def information_results(analysis: Analysis) -> Json:
    stages = list((information_values(analysis) or {}).values())
    if not stages:
        return {}
    first, *later = ({"perfect": each.perfect, "features": each.features} for each in stages)
    found = first | ({"given_observation": later[0]} if later else {})
    if analysis.scenario.prices:
        found["net_of_price"] = stages[-1].net(analysis.scenario)
    return {"value_of_information": found | {"observe_next": stages[-1].best(analysis.scenario)}}


def what_if_results(analysis: Analysis, everything: bool) -> Json:
    """Of the cut and the cap if the scenario has them; and with `everything`, also the searches that take longer."""
    found = _cut(analysis) | _cap(analysis)
    return found | _flips(analysis) | _minimax(analysis) if everything else found


def _method(analysis: Analysis, evaluator: VariantEvaluator) -> Json:
    metrics = Metrics.of(analysis)
    on_data = "training data" if metrics is None else metrics.basis
    return {"basis": on_data if evaluator.counted else "model", "sampled": evaluator.sampled}


def _cut(analysis: Analysis) -> Json:
    metrics = Metrics.of(analysis) if analysis.scenario.trial_threshold is not None else None
    if metrics is None or metrics.tried is None or metrics.rule_metrics is None:
        return {}
    ratios, risk = implied_ratios(metrics), metrics.tried.risk
    found = {"at": metrics.tried.at, "risk": risk, "excess_risk": risk - metrics.rule_metrics.risk}
    return {"cut_in_use": {**found, "implied_cost_ratio": ratios and named(("low", "high"), ratios)}}


def _cap(analysis: Analysis) -> Json:
    if (cap := analysis.scenario.cap) is None or (found := analysis.ask(solve_rate_limit(analysis, cap))) is None:
        return {}
    about: Json = {"on": cap.on, "of": cap.of, "rate": cap.rate}
    if isinstance(found, str):
        return {"cap": about | {"met": False, "unavailable": found}}
    about |= {"met": found.best is not None, "present_rate": found.today.rate, **_method(analysis, found.evaluator)}
    if (best := found.best) is None:
        return {"cap": about}
    about |= {"jumps": found.over is not None, "reached_rate": best.rate, "risk": best.risk, "price": found.price}
    return {"cap": about | {"extra_risk": best.risk - found.today.risk, **_thresholds(best.scenario)}}


def _thresholds(scenario: Scenario) -> Json:
    line = Analysis(scenario).rule
    return {"thresholds": threshold_entries(line)} if isinstance(line, Rule1D) else {}


def _place(scenario_input: ScenarioInput) -> Json:
    table, feature, (row, column) = scenario_input.place
    # The rows and columns of a likelihood table are the window's business.
    return {"table": table, **({"feature": feature} if table == "likelihood" else {"row": row, "column": column})}


def _flips(analysis: Analysis) -> Json:
    if analysis.case.impossible:
        return {}

    def side(flip: Flip | None) -> Json | None:
        return flip and {"at": flip.at, "action": analysis.policy.actions[flip.action], "inclusive": flip.reached}

    names = {scenario_input.place: name for name, scenario_input in scenario_inputs(analysis).items()}
    return {
        "flips": [
            {
                "input": names[e.scenario_input.place],
                **_place(e.scenario_input),
                "value": e.scenario_input.value,
                "below": side(e.below),
                "above": side(e.above),
            }
            for e in analysis.ask(sensitivities(analysis)) or ()
        ]
    }


def _minimax(analysis: Analysis) -> Json:
    if not analysis.has_performance or (found := analysis.ask(minimax(analysis))) is None:
        return {}
    if isinstance(found, str):
        return {"minimax": {"unavailable": found}}
    about = {
        "priors": named(analysis.scenario.classes, found.priors),
        "risk": found.risk,
        "needs_lottery": found.needs_a_lottery,
        "single_rule_risk": found.worst,
        "present_class_risks": named(analysis.scenario.classes, found.today),
    }
    if not isinstance(found.rule, int):
        about |= _thresholds(replace(by_risk_alone(analysis.scenario), priors=found.rule))
    return {"minimax": about | _method(analysis, found.evaluator)}
