"""Converts the answers of the What if workspace to JSON. A result that is still pending gives no keys."""

from dataclasses import replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.inputs import ScenarioInput, scenario_inputs
from bayesdec_gui.analysis.variants import by_risk_alone
from bayesdec_gui.topics.decide.result import threshold_entries
from bayesdec_gui.topics.information.text import information_values
from bayesdec_gui.topics.minimax.result import minimax
from bayesdec_gui.topics.sensitivity.flips import Flip, sensitivities
from bayesdec_gui.util.deferred import Pending, Unavailable
from bayesdec_gui.util.encoding import Json, by_name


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
    cases = solution.evaluator.cases
    assert cases is not None
    entry = {
        "priors": by_name(analysis.scenario.classes, solution.priors),
        "risk": solution.risk,
        "risk_error": solution.risk_error,
        "needs_lottery": solution.needs_a_lottery,
        "single_rule_risk": solution.single_rule_risk,
        "present_class_risks": by_name(analysis.scenario.classes, solution.present_class_risks),
    }
    if not isinstance(solution.rule, int):  # an int is an action to take always; otherwise these are the rule's priors
        variant = analysis.variant(replace(by_risk_alone(analysis.scenario), priors=solution.rule))
        if (line := variant.line) is not None:
            entry["thresholds"] = threshold_entries(line)
    return {"minimax": entry | {"basis": cases.basis, "sampled": solution.evaluator.sampled}}
