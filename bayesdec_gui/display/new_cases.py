"""Warns of the ways in which new cases are unlike those that a rule was made for."""

import math
from collections.abc import Sequence

from bayesdec_gui.display.formats import number
from bayesdec_gui.rules.new_cases import NewCases
from bayesdec_gui.util.words import join_words


def example_value_warning(names: Sequence[str]) -> str:
    """Return the sentences for a rule from release 2 whose limits were solved at example values of these names."""
    return (
        f"This rule's limits were solved as if every case had the example value of “{names[0]}”, so they need not "
        f"hold. Fit to data that have a column “{names[0]}”, or make it a constant."
    )


def new_case_warnings(cases: NewCases) -> list[str]:
    """Return a sentence on each number that lies outside what the rule knows, and on each column with no values."""
    warnings = [example_value_warning(cases.rule.per_case)] if cases.rule.is_limited_at_an_example else []
    for name, count, known in cases.unfamiliar:
        low, high = number(known.low, 3), number(known.high, 3)
        span = f"up to {high}" if known.low == -math.inf else f"{low} to {high}"
        question = "Are they in percent?" if (known.low, known.high) == (0, 1) else "Check their units."
        warnings.append(
            f"Values of “{name}” outside all that the rule has seen ({span}): {count:,} of {cases.total:,}. {question}"
        )
    model, effect = cases.rule.model, "it counts for nothing"
    if model.has_met_gaps:
        effect = "they all get the action for a missing score" if model.only_scores else "each counts as a gap"
    warnings += [
        f"“{name}” is missing in every row ({count:,}), so {effect}."
        for name, count in cases.missing.items()
        if count == cases.total
    ]
    if cases.unknown_losses:
        names = join_words([f"“{name}”" for name in cases.rule.policy.losses.column_names], "or")
        warnings.append(
            f"Rows that get no action, because {names} is missing or gives no finite loss: "
            f"{cases.unknown_losses:,} of {cases.total:,}."
        )
    return warnings
