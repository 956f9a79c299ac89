"""The reasons why limits have no solution, and the error that gives one with its cure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bayesdec_gui.model.rate_names import bound_text, rate_name
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import percent_text
from bayesdec_gui.util.words import join_words


class ClashingLimit(NamedTuple):
    """Holds one of a set of limits that cannot be met together."""

    position: int
    nearest_rate: float | None
    """The least rate or count, to a few digits, at which every limit could be met; or None if that will not do."""


@dataclass(frozen=True)
class Clash:
    """Says that no rule was found that meets all of the limits."""

    limits: tuple[ClashingLimit, ...] = ()
    """The limits at fault, once they have been looked for."""
    is_proved: bool = False
    """Whether it is certain that there is no such rule."""


@dataclass(frozen=True)
class TooFewCases:
    """Says that the data cannot show a limit to hold with its confidence."""

    limit: Limit
    cases: int
    needed: float
    group: str | None = None
    """The group that has too few, if the limit holds in each."""


@dataclass(frozen=True)
class NoCases:
    """Says why there are no cases on which to solve the limits."""

    reason: str


Obstacle = Clash | TooFewCases | NoCases


class LimitsNotMet(ScenarioError):
    """Refuses to apply a rule whose limits have no solution. It holds the obstacle, and words it when it is shown."""

    def __init__(self, obstacle: Obstacle, limits: Sequence[Limit]) -> None:
        super().__init__(obstacle, limits)
        self.obstacle, self.limits = obstacle, limits

    def __str__(self) -> str:
        return obstacle_text(self.obstacle, self.limits)


def obstacle_text(obstacle: Obstacle, limits: Sequence[Limit]) -> str:
    """Return a clause that says why the limits cannot all be met, and what would do."""
    match obstacle:
        case NoCases(reason):
            return f"the limits cannot be solved: {reason}"
        case TooFewCases():
            return _too_few_text(obstacle, limits)
        case Clash():
            return _clash_text(obstacle, limits)


def _limit_text(limit: Limit) -> str:
    return f"{bound_text(limit)} on {rate_name(limit)}"


def _too_few_text(too_few: TooFewCases, limits: Sequence[Limit]) -> str:
    limit = too_few.limit
    assert limit.confidence is not None
    opening = f"the limit of {_limit_text(limit)} cannot be shown with {percent_text(limit.confidence)} confidence"
    if math.isinf(too_few.needed):
        return f"{opening} from any number of cases; raise it above 0, or drop the confidence"
    kinds = {"misses": f"cases of “{limit.of}”", "false_positives": f"cases that are not “{limit.of}”"}
    kinds["false_discoveries"] = f"cases that are taken for “{limit.of}”"
    kind = kinds.get(limit.on, "cases" if limit.on == "action" else "decided cases")
    shared = ", since the limits share the confidence" if sum(bool(each.confidence) for each in limits) > 1 else ""
    holder = "the data count"
    if too_few.group is not None:
        shared, holder = " in each group, since the groups share the confidence", f"“{too_few.group}” counts"
    return (
        f"{opening}. That takes at least {too_few.needed:,} {kind}{shared}, and {holder} as {too_few.cases:,}; "
        "add cases, loosen the limit, or lower the confidence"
    )


def _clash_text(clash: Clash, limits: Sequence[Limit]) -> str:
    if not clash.limits:
        return "the limits cannot all be met. The nearest rates that would do are being worked out"
    names = join_words([_limit_text(limits[each.position]) for each in clash.limits])
    no_rule = "no rule" if clash.is_proved else "no rule was found that"
    text = f"the limits of {names} clash: {no_rule} meets them together"
    if len(clash.limits) == 1:
        text = f"{no_rule} meets the limit of {names}"
    cures = [
        f"{bound_text(limits[each.position].with_bound(each.nearest_rate))} of {rate_name(limits[each.position])}"
        for each in clash.limits
        if each.nearest_rate is not None
    ]
    if not cures:
        return f"{text}. Loosening one alone will not do, because other limits clash as well"
    return f"{text}. It would do to allow {join_words(cures, 'or')}"
