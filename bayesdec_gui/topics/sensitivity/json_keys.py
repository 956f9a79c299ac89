"""Converts the answers of the What if workspace to JSON. A result that is still pending gives no keys."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.inputs import ScenarioInput, scenario_inputs
from bayesdec_gui.topics.sensitivity.flips import Flip, sensitivities
from bayesdec_gui.util.deferred import Pending
from bayesdec_gui.util.encoding import Json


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
