"""Matches the classes and the actions of two rules, which may list them in another order or spelling."""

import numpy as np

from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.arrays import Ints
from bayesdec_gui.util.cells import find_label
from bayesdec_gui.util.checks import ScenarioError


def _spellings(rule: Rule) -> list[tuple[str, ...]]:
    """Return the names of the classes, and their labels in the rule's training table if it had one."""
    return [rule.model.classes, *([] if rule.saved.table is None else [rule.saved.table.labels])]


def _listing(names: tuple[str, ...]) -> str:
    return ", ".join(f"“{name}”" for name in names[:12]) + f" and {len(names) - 12:,} more" * (len(names) > 12)


def matched_classes(first: Rule, other: Rule) -> Ints:
    """Return the position in `other` of each class of `first`. Raises ScenarioError unless they have the same."""
    for own in _spellings(first):
        for theirs in _spellings(other):
            positions = [find_label(name, theirs) for name in own]
            if set(positions) == set(range(len(theirs))) and len(own) == len(theirs):
                return np.array(positions)
    raise ScenarioError(
        f"the classes are {_listing(other.model.classes)}, and not {_listing(first.model.classes)}; rename them"
    )


def matched_actions(own: Losses, theirs: Losses, classes: Ints) -> list[int]:
    """Return the position among the first rule's actions of each of the other's.

    An action matches by its name, or else by being the reject option or a guess at the same class. Where each rule has
    just one action for each class, those match. `classes` comes from `matched_classes`.
    """
    by_role: dict[int, int] = {}  # the first rule's action for the other's that does the same job
    have_one_action_per_class = all(
        sorted(each.action_for_class) == list(range(len(each.class_map.class_of))) for each in (own, theirs)
    )
    for k, their_k in enumerate(classes.tolist()):
        if have_one_action_per_class or their_k in theirs.class_map.class_of:
            by_role[theirs.action_for_class[their_k]] = own.action_for_class[k]
    if own.rejects and theirs.rejects:
        by_role[len(theirs.actions) - 1] = len(own.actions) - 1
    positions = []
    for a, name in enumerate(theirs.actions):
        if (position := find_label(name, own.actions)) is None and (position := by_role.get(a)) is None:
            raise ScenarioError(
                f"the action “{name}” has no loss in the first scenario, which has {_listing(own.actions)}; "
                "give the first scenario that action, or list this one first"
            )
        positions.append(position)
    return positions
