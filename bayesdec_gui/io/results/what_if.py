"""The answers of What if, as JSON."""

from dataclasses import replace

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.decision.rule import DecisionRule, rule_for
from bayesdec_gui.core.util.deferred import Pending, Unavailable
from bayesdec_gui.core.what_if.implied_costs import implied_ratios
from bayesdec_gui.core.what_if.inputs import ScenarioInput, scenario_inputs
from bayesdec_gui.core.what_if.minimax import minimax
from bayesdec_gui.core.what_if.rate_limits import solve_rate_limit
from bayesdec_gui.core.what_if.sensitivity import Flip, sensitivities
from bayesdec_gui.core.what_if.variants import VariantEvaluator, by_risk_alone
from bayesdec_gui.io.encoding import Json, named, threshold_entries
from bayesdec_gui.text.what_if.information import information_values


def information_results(analysis: Analysis) -> Json:
    if isinstance(values := information_values(analysis), Pending):
        return {}
    stages = list(values.values())
    first, *later = ({"perfect": each.perfect, "features": each.features} for each in stages)
    found = first | ({"given_observation": later[0]} if later else {})
    if analysis.scenario.prices:
        found["net_of_price"] = stages[-1].net(analysis.scenario)
    return {"value_of_information": found | {"observe_next": stages[-1].best(analysis.scenario)}}


def _method(analysis: Analysis, evaluator: VariantEvaluator) -> Json:
    metrics = Metrics.of(analysis)
    on_data = "training data" if metrics is None else metrics.basis
    return {"basis": on_data if evaluator.counted else "model", "sampled": evaluator.sampled}


def cut_results(analysis: Analysis) -> Json:
    metrics = Metrics.of(analysis)
    if metrics is None or metrics.tried is None or isinstance(metrics.rule_metrics, Pending):
        return {}
    ratios, risk = implied_ratios(metrics), metrics.tried.risk
    found = {"at": metrics.tried.at, "risk": risk, "excess_risk": risk - metrics.rule_metrics.risk}
    return {"cut_in_use": {**found, "implied_cost_ratio": ratios and named(("low", "high"), ratios)}}


def cap_results(analysis: Analysis) -> Json:
    if (cap := analysis.scenario.cap) is None or isinstance(
        found := analysis.ask(solve_rate_limit(analysis, cap)), Pending
    ):
        return {}
    about: Json = {"on": cap.on, "of": cap.of, "rate": cap.rate}
    if isinstance(found, Unavailable):
        return {"cap": about | {"met": False, "unavailable": found.reason}}
    about |= {"met": found.best is not None, "present_rate": found.unlimited.rate, **_method(analysis, found.evaluator)}
    if (best := found.best) is None:
        return {"cap": about}
    about |= {"jumps": found.over is not None, "reached_rate": best.rate, "risk": best.risk, "price": found.price}
    return {"cap": about | {"extra_risk": best.risk - found.unlimited.risk, **_thresholds(best.rule)}}


def _thresholds(rule: DecisionRule) -> Json:
    return {} if rule.line is None else {"thresholds": threshold_entries(rule.line)}


def _place(scenario_input: ScenarioInput) -> Json:
    table, feature, (row, column) = scenario_input.place
    # The rows and columns of a likelihood table are the window's business.
    return {"table": table, **({"feature": feature} if table == "likelihood" else {"row": row, "column": column})}


def sensitivity_results(analysis: Analysis) -> Json:
    if analysis.case.impossible or isinstance(found := analysis.ask(sensitivities(analysis)), Pending):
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
            for e in found
        ]
    }


def minimax_results(analysis: Analysis) -> Json:
    if isinstance(found := analysis.ask(minimax(analysis)), Pending):
        return {}
    if isinstance(found, Unavailable):
        return {"minimax": {"unavailable": found.reason}}
    about = {
        "priors": named(analysis.scenario.classes, found.priors),
        "risk": found.risk,
        "needs_lottery": found.needs_a_lottery,
        "single_rule_risk": found.worst,
        "present_class_risks": named(analysis.scenario.classes, found.today),
    }
    if not isinstance(found.rule, int):
        about |= _thresholds(rule_for(replace(by_risk_alone(analysis.scenario), priors=found.rule), analysis.data))
    return {"minimax": about | _method(analysis, found.evaluator)}
