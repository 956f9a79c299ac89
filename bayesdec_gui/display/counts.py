"""The sentences on an action's count: how often it was full, and what one case gains by a place."""

from collections.abc import Sequence

import numpy as np

from bayesdec_gui.display.formats import as_sentence, count_text, number
from bayesdec_gui.model.saved_rule import Count
from bayesdec_gui.rules.case import Case
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.rules.queues import risks_with_room, times_full
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.words import join_words


def fullness_text(action: str, most: float, in_each: str | None, full: int, groups: int) -> str:
    """Return a sentence that says how many places an action has, and in how many of any groups they ran out."""
    where = "a file" if in_each is None else f"each “{in_each}”"
    places = f"“{action}” has {count_text(most)} place{'s' * (most != 1)} in {where}"
    if groups < 2:
        return f"{places}, and {'filled them' if full else 'had room to spare'}." if groups else f"{places}."
    return f"{places}, and filled them in {full:,} of the {groups:,}."


def use_sentences(policy: Policy, use: Sequence[Floats]) -> list[str]:
    """Say how often each count was full, given how many cases got its action in each group."""
    return [
        fullness_text(policy.actions[each.action], each.most, each.in_each, times_full(used, each.most), len(used))
        for each, used in zip(policy.counts, use, strict=False)
    ]


def count_sentences(actions: Sequence[str], count: Count) -> str:
    """Say how the training rows filled a count, and what gain wins a place."""
    fullness = fullness_text(actions[count.action], count.most, count.in_each, count.full, count.groups)
    return f"{fullness} {as_sentence(_usual_gain_text(count))}"


def _usual_gain_text(count: Count) -> str:
    if not count.groups:
        return "the places go to the greatest gains"
    if not count.usual_gain:
        return "any gain has won a place so far"
    return f"a place usually takes a gain of {number(count.usual_gain, 3)}"


def rule_sentence(policy: Policy, actions: Sequence[str]) -> str:
    """Say which batch a rule is shown for, since a case's action depends on the others; or return "" with no counts."""
    if not policy.counts:
        return ""
    names = join_words([f"“{actions[each.action]}”" for each in policy.counts])
    when = "that usually comes to" if any(each.usual_gain for each in policy.counts) else "holds while there is room"
    return f"The places for {names} go to the cases that gain most. This is what {when}."


def place_sentence(case: Case, actions: Sequence[str]) -> str:
    """Say what a case gains by the counted action that it gets if there is room, or return "" if it wants none."""
    policy = case.policy
    if not policy.counts:
        return ""
    wanted = Case(case.model, policy.with_room, case.observed).action
    if (count := next((each for each in policy.counts if each.action == wanted), None)) is None:
        return ""
    risks = risks_with_room(policy, case.posteriors[:, None], case.columns)[:, 0]
    gain = number(np.delete(risks, wanted).min() - risks[wanted], 3)
    opening = f"It gets “{actions[wanted]}” if there is room, and gains {gain} by that"
    return f"{opening}; {_usual_gain_text(count)}."
