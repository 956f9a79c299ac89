"""Makes the control that chooses the action for a case with nothing observed."""

from bayesdec_gui.core.decision.rule import unlimited_rule
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.gui.widgets.controls import ValueChooser

UNOBSERVED_TITLE = "If nothing is observed"


def unobserved_action_chooser(scenario: Scenario) -> ValueChooser[str | None]:
    """Return a list of the scenario's actions. Its first entry, whose value is None, lets the priors decide."""
    rule = unlimited_rule(scenario)
    by_priors = rule.policy.actions[rule.action_if_unobserved(None)]
    varies = scenario.limits or rule.policy.losses.per_case
    choices: dict[str | None, str] = {
        None: "let the priors decide" if varies else f"let the priors decide: {by_priors}"
    }
    return ValueChooser(UNOBSERVED_TITLE, choices | {action: action for action in rule.policy.actions})
