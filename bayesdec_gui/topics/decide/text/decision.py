"""Puts the decision at the observation into words."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.formats import as_sentence, entered_text, number
from bayesdec_gui.display.rule_words import observed_text
from bayesdec_gui.model.terms import terms
from bayesdec_gui.util.words import join_words


def impossible_text(analysis: Analysis) -> str:
    """Return a clause that says why the observation has no posteriors."""
    opening = f"the observation {observed_text(analysis.scenario)} is"
    if analysis.case.too_far_out:
        return f"{opening} so far from every class that 16-digit numbers cannot compare them"
    if not analysis.case.has_evidence:
        return f"{opening} impossible: a score is off its scale, or every class with a prior above 0 rules it out"
    return f"{opening} impossible: every class with a prior above 0 rules it out"


def reason(analysis: Analysis) -> str:
    """Return the sentences that say why the action at the observation was chosen, or why none was."""
    case, policy, words = analysis.case, analysis.policy, terms(analysis.scenario)
    if case.impossible:
        return f"{as_sentence(impossible_text(analysis))} Nothing is chosen."
    opening = "" if case.observed else "Nothing is observed, so the priors decide. "
    if policy.confidence_level is not None and case.action == policy.reject:
        return f"{opening}No posterior exceeds the confidence level {entered_text(policy.confidence_level)}."
    if case.is_overruled:
        other = policy.actions[case.action_without_limits]
        return f"It is chosen to meet the limits. Without them, “{other}” would have the {words.best} {words.risk}."
    value = number(words.sign * case.risks[case.action])
    tied = [f"“{policy.actions[a]}”" for a in case.tied_actions]
    tie = f" It ties with {join_words(tied)}, and comes first." if tied else ""
    return f"{opening}It has the {words.best} {words.risk}, {value}.{tie}"
