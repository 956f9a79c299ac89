"""Converts the answers of the What if workspace to JSON. A result that is still pending gives no keys."""

from dataclasses import replace

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.decision.rule import DecisionRule, unlimited_rule
from bayesdec_gui.core.util.deferred import Pending, Unavailable
from bayesdec_gui.core.what_if.caps import solve_cap
from bayesdec_gui.core.what_if.implied_costs import implied_ratios
from bayesdec_gui.core.what_if.inputs import ScenarioInput, scenario_inputs
from bayesdec_gui.core.what_if.minimax import minimax
from bayesdec_gui.core.what_if.sensitivity import Flip, sensitivities
from bayesdec_gui.core.what_if.variants import VariantEvaluator, by_risk_alone
from bayesdec_gui.io.encoding import Json, by_name, threshold_entries
from bayesdec_gui.text.what_if.information import information_values


def information_results(analysis: Analysis) -> Json:
    """Return the value of perfect information and of each feature, and which feature to observe next."""
    values = information_values(analysis)
    if isinstance(values, Pending):
        return {}
    stages = list(values.values())  # from the priors, and then given the observation if there is one
    from_priors, current = stages[0], stages[-1]
    entry: Json = {"perfect": from_priors.perfect, "features": from_priors.features}
    if len(stages) > 1:
        entry["given_observation"] = {"perfect": current.perfect, "features": current.features}
    if analysis.scenario.prices:
        entry["net_of_price"] = current.net(analysis.scenario)
    entry["observe_next"] = current.best(analysis.scenario)
    return {"value_of_information": entry}


def _basis(analysis: Analysis, evaluator: VariantEvaluator) -> Json:
    """Return whether the figures rest on the model or on data, and whether they were sampled."""
    metrics = Metrics.of(analysis)
    data_basis = "training data" if metrics is None else metrics.basis
    return {"basis": data_basis if evaluator.counted else "model", "sampled": evaluator.sampled}


def cut_results(analysis: Analysis) -> Json:
    """Return the risk of the user's own threshold, and the ratio of costs at which it would be the best one."""
    metrics = Metrics.of(analysis)
    if metrics is None or metrics.trial_metrics is None or isinstance(metrics.rule_metrics, Pending):
        return {}
    ratios, risk = implied_ratios(metrics), metrics.trial_metrics.risk
    entry: Json = {"at": metrics.trial_metrics.at, "risk": risk, "excess_risk": risk - metrics.rule_metrics.risk}
    entry["implied_cost_ratio"] = by_name(("low", "high"), ratios) if ratios else None
    return {"cut_in_use": entry}


def cap_results(analysis: Analysis) -> Json:
    """Return whether the scenario's rate limit can be met, and the risk and price of the best rule that meets it."""
    cap = analysis.scenario.cap
    if cap is None:
        return {}
    solution = analysis.ask(solve_cap(analysis, cap))
    if isinstance(solution, Pending):
        return {}
    entry: Json = {"on": cap.on, "of": cap.of, "rate": cap.rate}
    if isinstance(solution, Unavailable):
        return {"cap": entry | {"met": False, "unavailable": solution.reason}}
    entry |= {
        "met": solution.best is not None,
        "present_rate": solution.unlimited.rate,
        **_basis(analysis, solution.evaluator),
    }
    if (best := solution.best) is None:
        return {"cap": entry}
    entry |= {
        "jumps": solution.over_limit is not None,
        "reached_rate": best.rate,
        "risk": best.risk,
        "price": solution.price,
    }
    return {"cap": entry | {"extra_risk": best.risk - solution.unlimited.risk, **_thresholds(best.rule)}}


def _thresholds(rule: DecisionRule) -> Json:
    return {} if rule.line is None else {"thresholds": threshold_entries(rule.line)}


def _place(scenario_input: ScenarioInput) -> Json:
    """Return which table an input is in, with its feature if it is a likelihood, or else its row and column."""
    table, feature, (row, column) = scenario_input.place
    if table == "likelihood":  # its rows and columns depend on the window's layout, and so are not published
        return {"table": table, "feature": feature}
    return {"table": table, "row": row, "column": column}


def sensitivity_results(analysis: Analysis) -> Json:
    """Return, for each input, the nearest values below and above its own at which the decision changes."""
    if analysis.case.impossible:
        return {}
    inputs = analysis.ask(sensitivities(analysis))
    if isinstance(inputs, Pending):
        return {}

    def flip_entry(flip: Flip | None) -> Json | None:
        if flip is None:
            return None
        return {"at": flip.at, "action": analysis.policy.actions[flip.action], "inclusive": flip.is_inclusive}

    names = {scenario_input.place: name for name, scenario_input in scenario_inputs(analysis).items()}
    return {
        "flips": [
            {
                "input": names[each.scenario_input.place],
                **_place(each.scenario_input),
                "value": each.scenario_input.value,
                "below": flip_entry(each.below),
                "above": flip_entry(each.above),
            }
            for each in inputs
        ]
    }


def minimax_results(analysis: Analysis) -> Json:
    """Return the least favourable priors, the minimax risk and the best single rule, or why they are unavailable."""
    if isinstance(solution := analysis.ask(minimax(analysis)), Pending):
        return {}
    if isinstance(solution, Unavailable):
        return {"minimax": {"unavailable": solution.reason}}
    entry = {
        "priors": by_name(analysis.scenario.classes, solution.priors),
        "risk": solution.risk,
        "risk_error": solution.risk_error,
        "needs_lottery": solution.needs_a_lottery,
        "single_rule_risk": solution.single_rule_risk,
        "present_class_risks": by_name(analysis.scenario.classes, solution.present_class_risks),
    }
    if not isinstance(solution.rule, int):  # an int is an action to take always; otherwise these are the rule's priors
        entry |= _thresholds(
            unlimited_rule(replace(by_risk_alone(analysis.scenario), priors=solution.rule), analysis.data)
        )
    return {"minimax": entry | _basis(analysis, solution.evaluator)}
