"""Explains Bayes' rule as counts in an imagined population."""

from collections.abc import Sequence

from bayesdec_gui.display.formats import probability
from bayesdec_gui.rules.discrete_rule import DiscreteRule
from bayesdec_gui.topics.decide.frequencies import Frequencies
from bayesdec_gui.util.words import join_words


def frequency_sentences(
    classes: Sequence[str], rule: DiscreteRule, outcome: int, frequencies: Frequencies
) -> list[str]:
    """Return sentences that explain Bayes' rule for one outcome, as counts in an imagined population."""
    observation = f"{rule.name} = {rule.feature.outcomes[outcome]}"
    counts, totals = frequencies.counts[:, outcome], frequencies.counts.sum(axis=1)
    first = f"{totals[0]:,} are {classes[0]}, and {counts[0]:,} of those have {observation}"
    sentences = [f"Of {frequencies.population:,} cases, {first}."]
    sentences += [f"{totals[k]:,} are {classes[k]}, and {counts[k]:,} of those do." for k in range(1, len(classes))]
    if not rule.joint[:, outcome].any():
        return [*sentences, "That outcome is impossible."]
    posteriors = rule.outcome_beliefs.posteriors[:, outcome]
    shares = join_words([f"{count:,} are {name}" for count, name in zip(counts, classes, strict=True)])
    exact = f"P({classes[0]} | {rule.feature.outcomes[outcome]}) = {probability(posteriors[0])}"
    return [*sentences, f"So of the {counts.sum():,} with {observation}, {shares}. Before rounding, {exact}."]
