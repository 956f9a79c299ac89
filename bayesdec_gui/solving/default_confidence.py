"""Gives each limit that states no confidence the default, or else the most that the cases can support."""

import bisect
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.model.rule_options import DEFAULT_CONFIDENCE
from bayesdec_gui.model.saved_rule import Shortfall
from bayesdec_gui.solving import confidence
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.util.arrays import Floats

_STEP_FOR_GROUPS = 10  # per cents of confidence. Each step is a whole search, which is slow with groups.

Constraints = tuple[Constraint, ...]


def within_reach(constraints: Sequence[Constraint], rows: Dataset, priors: Floats) -> Constraints:
    """Return the constraints with their stated confidence, or with as much of the default as so many cases can show."""
    found = [
        replace(each, confidence=DEFAULT_CONFIDENCE if each.limit.has_default else each.limit.confidence or 0.0)
        for each in constraints
    ]
    sizes = [int(confidence.effective_cases(each, rows, priors)) for each in found]
    defaults = [j for j, each in enumerate(found) if each.limit.has_default]
    # The weakest come first, since one that can have no confidence leaves its share to the others.
    for j in sorted(defaults, key=lambda j: confidence.highest(found[j], sizes[j], found)):
        if (most := confidence.highest(found[j], sizes[j], found)) < DEFAULT_CONFIDENCE:
            lowered = replace(found[j], confidence=max(most, 0.0), shortfall="few cases")
            found[j] = lowered if found[j].group is None else confidence.on_its_own(found[j], sizes[j])
    return tuple(found)


def most_that_can_be_met(wanted: Constraints, can_be_met: Callable[[Constraints], bool]) -> Constraints:
    """Return the constraints with their default confidences lowered, in steps, until a rule meets them.

    If no rule does even then, those confidences are 0. A stated confidence never changes.
    """

    def capped(percent: int) -> Constraints:
        return tuple(
            replace(each, confidence=percent / 100, shortfall="no rule")
            if each.limit.has_default and each.confidence > percent / 100
            else each
            for each in wanted
        )

    if can_be_met(wanted):
        return wanted
    if not can_be_met(capped(0)):
        return capped(0)
    step = _STEP_FOR_GROUPS if any(each.group for each in wanted) else 1
    percents = range(step, round(100 * DEFAULT_CONFIDENCE), step)
    found = capped(step * bisect.bisect_left(percents, True, key=lambda percent: not can_be_met(capped(percent))))
    # A limit that had no part in the clash keeps its own margin, in all of its groups.
    for limit in dict.fromkeys(each.limit for each in wanted):
        restored = tuple(own if own.limit == limit else each for own, each in zip(wanted, found, strict=True))
        if restored != found and can_be_met(restored):
            found = restored
    return found


def pooled(constraints: Constraints) -> Constraints:
    """Return solved constraints in which one with few cases has the confidence of all together, if that is more.

    Each was solved for an equal share of its chance of failure, so they all hold with the mean of their confidences.
    """
    levels = [each.confidence for each in constraints if each.shares_confidence]
    together = math.floor(1000 * sum(levels) / max(len(levels), 1) + 1e-9) / 1000
    shortfall: Shortfall | None = "few cases" if together < DEFAULT_CONFIDENCE else None
    return tuple(
        replace(each, confidence=min(together, DEFAULT_CONFIDENCE), shortfall=shortfall)
        if each.shortfall == "few cases" and each.shares_confidence and each.confidence < together
        else each
        for each in constraints
    )
