"""Finds a limit that would pass only because it counts nothing, or not the errors that the rule makes."""

from collections.abc import Sequence

import numpy as np

from bayesdec_gui.model.rate_names import rate_name
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.util.arrays import Bools, Floats

_NEGLIGIBLE = 1e-12  # as a share of all cases


def why_blind(constraints: Sequence[Constraint], rule: Rule) -> str:
    """Return a clause that says why some limit can count no case under any rule, or "" if each can."""
    losses = rule.policy.losses
    for each in _in_force(constraints):
        if not each.counted.any():
            signs = f", and the sign of “{losses.column_names[0]}”" if losses.per_case else ""
            return (
                f"the limit on {rate_name(each.limit)} would count nothing, because the losses make "
                f"“{losses.actions[losses.action_for_class[0]]}” the best action for every class; check the "
                f"losses{signs}, or name an action after each class"
            )
        if not np.dot(rule.model.priors, each.counted.any(axis=1)):
            return f"the limit on {rate_name(each.limit)} counts only cases with a prior of 0; raise that prior"
    return ""


def can_be_dodged(constraints: Sequence[Constraint], rule: Rule) -> bool:
    """Return whether some rule could pass a limit in one of the ways that the next two functions look for."""
    return any(
        each.limit.is_among_chosen or _stand_ins(each, rule, np.zeros(each.counted.shape)).any()
        for each in _in_force(constraints)
    )


def why_empty(constraints: Sequence[Constraint], confusion: Floats) -> str:
    """Return a clause that names a limit whose rate is a share of no cases under a rule, or "" if there is none."""
    for each in _in_force(constraints):
        if each.limit.is_among_chosen and confusion[each.among].sum() <= _NEGLIGIBLE:
            cause = "decides no case; make it cost more to leave a case undecided, or limit how many are"
            if each.limit.of is not None:
                cause = f"takes no case for “{each.limit.of}”; make it cost more to miss one, or limit its misses"
            return f"the limit on {rate_name(each.limit)} would count nothing, because the rule {cause}"
    return ""


def why_dodged(constraints: Sequence[Constraint], rule: Rule, confusion: Floats) -> str:
    """Return a clause that names a limit which a rule meets only by making its errors under another name, or ""."""
    for each in _in_force(constraints):
        hidden = np.where(_stand_ins(each, rule, confusion), confusion, 0.0)
        errors, among = confusion[each.counted].sum() + hidden.sum(), confusion[each.among | (hidden > 0)].sum()
        if hidden.sum() > _NEGLIGIBLE and errors > each.limit.rate * (1 + 1e-9) * among:
            k, action = np.unravel_index(hidden.argmax(), hidden.shape)
            name = rule.policy.actions[action]
            return (
                f"the limit on {rate_name(each.limit)} would be met only by giving “{name}” to cases of "
                f"“{rule.model.classes[k]}”, which costs as much as an error but is not counted as one; "
                f"check the losses, or remove or limit “{name}”"
            )
    return ""


def _in_force(constraints: Sequence[Constraint]) -> list[Constraint]:
    return [each for each in constraints if each.limit.rate < 1 and each.group is None]


def _stand_ins(constraint: Constraint, rule: Rule, confusion: Floats) -> Bools:
    """Mark the pairs of class and action that are not counted, but do the work of an error that is.

    Such an action costs the class as much as the error. Unlike a review, it also sides with the other class: as far as
    that class's own action does, or at all if the rule never takes that.
    """
    losses, cells = rule.policy.losses, np.zeros_like(constraint.counted)
    if constraint.limit.on == "action":
        return cells
    table, own, is_taken = losses.average, losses.action_for_class, confusion.sum(axis=0) > _NEGLIGIBLE
    is_free = np.ones(len(losses.actions), bool)
    is_free[own] = False
    is_free[-1] &= not losses.rejects
    if not is_free.any():
        return cells
    for k, error in np.argwhere(constraint.counted):
        leaning = table[k] - table[own.index(error)]
        sides = (leaning > 0) & ((leaning >= leaning[error]) | ~is_taken[error])
        cells[k] |= is_free & sides & (table[k] >= table[k, error])
    return cells
