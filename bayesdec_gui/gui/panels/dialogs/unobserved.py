"""Makes the control that chooses the action for a case with nothing observed."""

from bayesdec_gui.gui.widgets.controls import ValueChooser
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import shown_action, terms
from bayesdec_gui.rules.rule import Rule

UNOBSERVED_TITLE = "If nothing is observed"


def unobserved_action_chooser(scenario: Scenario, rule: Rule) -> ValueChooser[str | None]:
    """Return a list of the rule's actions. Its first entry, whose value is None, lets the rule decide."""
    own = shown_action(scenario, rule.policy.actions[rule.action_if_unobserved(None)])
    varies = rule.limits or rule.policy.losses.per_case
    by = "as the data showed" if rule.model.has_met_gaps else f"let the {terms(scenario).priors} decide"
    choices: dict[str | None, str] = {None: by if varies else f"{by}: {own}"}
    return ValueChooser(
        UNOBSERVED_TITLE, choices | {action: shown_action(scenario, action) for action in rule.policy.actions}
    )
