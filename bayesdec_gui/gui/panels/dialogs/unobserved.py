"""Makes the control that chooses the action for a case with nothing observed."""

from bayesdec_gui.gui.widgets.controls import ValueChooser
from bayesdec_gui.rules.rule import Rule

UNOBSERVED_TITLE = "If nothing is observed"


def unobserved_action_chooser(rule: Rule) -> ValueChooser[str | None]:
    """Return a list of the rule's actions. Its first entry, whose value is None, lets the priors decide."""
    by_priors = rule.policy.actions[rule.action_if_unobserved(None)]
    varies = rule.limits or rule.policy.losses.per_case
    choices: dict[str | None, str] = {
        None: "let the priors decide" if varies else f"let the priors decide: {by_priors}"
    }
    return ValueChooser(UNOBSERVED_TITLE, choices | {action: action for action in rule.policy.actions})
