"""The notes on how figures for variants of a rule were found, which the topics of What if share."""

from bayesdec_gui.evaluation.performance.result import Basis
from bayesdec_gui.rules.rule import Rule


def method_note(basis: Basis, sampled: bool) -> str:
    """Say that the figures are counted on data or sampled, or return "" if they are neither."""
    if basis != "model":
        return "Counted on the data, at your prevalence."
    return "Estimated under the model by seeded sampling, to about 2% of each figure." if sampled else ""


def ignored_rule_notes(rule: Rule) -> list[str]:
    """Say so if there is a confidence rule, which minimax and the value of information ignore."""
    if rule.policy.confidence_level is None:
        return []
    return ["The confidence rule is left out here, because it does not seek the least expected loss."]
