"""What a scenario may add to its table of losses: a reject option, and limits on rates and counts."""

import re
from collections.abc import Sequence
from typing import Any, Literal, Self

import msgspec

from bayesdec_gui.model.formulas import Entry
from bayesdec_gui.util import checks
from bayesdec_gui.util.checks import ScenarioError

REJECT = "reject"
"""The name of the reject option, unless the user gives it another."""

DEFAULT_CONFIDENCE = 0.9
"""The confidence of a limit on data that states none, where the cases can support so much."""

_MOST_PLACES = 10**12

Rate = Literal["misses", "false_positives", "false_discoveries", "action", "errors_among_decided"]
"""What a limit counts."""


class _RejectRule(msgspec.Struct, frozen=True, tag_field="rule", forbid_unknown_fields=True, omit_defaults=True):
    """Serves as the base of the reject rules, which a file tells apart by the key "rule"."""

    def changed(self, **changes: Any) -> Self:
        """Return a copy with these fields replaced."""
        return msgspec.structs.replace(self, **changes)


class CostRule(_RejectRule, frozen=True, tag="cost"):
    """Makes rejecting one more action, which is chosen when it has the least risk."""

    costs: tuple[Entry, ...]
    """The loss of rejecting a case of each true class."""
    name: str = REJECT


class ConfidenceRule(_RejectRule, frozen=True, tag="confidence"):
    """Rejects a case when no class's posterior exceeds `level`, whatever rejecting costs."""

    level: float
    costs: tuple[Entry, ...] | None = None
    """The loss of rejecting a case of each true class, which counts only in the risk. None means 0 for all."""
    name: str = REJECT


class Limit(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Holds an upper limit on how often the rule may make one kind of error, or take one action."""

    on: Rate
    of: str | None = None
    """The name of the class or the action. Errors among decided cases have none."""
    stated_rate: float | None = msgspec.field(default=None, name="rate")
    """The highest rate that is allowed, from 0 to 1, or None if there is a `count` in its place."""
    count: int | None = None
    """The most cases that may get the action in one file, or in each group."""
    stated_confidence: float | Literal["none"] | None = msgspec.field(default=None, name="confidence")
    """The confidence as the user stated it. "none" asks only that the limit is met on the rows at hand."""
    in_each: str | None = None
    """The column in each of whose groups the limit holds, or None if it holds over all cases."""

    @property
    def rate(self) -> float:
        """The highest rate that is allowed. A count allows any, since a batch may be small."""
        return 1.0 if self.stated_rate is None else self.stated_rate

    @property
    def bound(self) -> float:
        """The count, or else the rate."""
        return self.rate if self.count is None else float(self.count)

    @property
    def is_among_chosen(self) -> bool:
        """Whether the rate is a share of the cases that the rule itself picks, and not of whole classes."""
        return self.on in ("false_discoveries", "errors_among_decided")

    @property
    def confidence(self) -> float | None:
        """The probability with which the user demands that the limit holds on new cases, if they stated one."""
        return None if isinstance(self.stated_confidence, str) else self.stated_confidence

    @property
    def has_default(self) -> bool:
        """Whether the confidence is left to the program: on data, the default or as much of it as can be had."""
        return self.stated_confidence is None and self.count is None

    def __post_init__(self) -> None:
        if (self.stated_rate is None) == (self.count is None):
            raise ScenarioError("a limit needs a “rate” or, on an action, a “count”, and not both")
        checks.PROBABILITY.check(self.rate, "a limit's rate")
        if self.count is not None:
            if self.on != "action":
                raise ScenarioError(f"only an action can have a count; give the limit on {self.on} a rate")
            if not 0 <= self.count <= _MOST_PLACES:
                raise ScenarioError(f"a limit's count must be from 0 to {_MOST_PLACES:,}, not {self.count}")
            if self.confidence is not None:
                raise ScenarioError("a count is never exceeded, so it takes no confidence")
        if self.confidence is not None and not 0.5 <= self.confidence < 1:
            raise ScenarioError(f"a limit's confidence must be at least 0.5 and below 1, not {self.confidence:g}")
        if self.on == "errors_among_decided" and self.of is not None:
            raise ScenarioError("errors among decided cases are counted over all classes, so leave out “of”")
        if self.on != "errors_among_decided" and self.of is None:
            raise ScenarioError(f"a limit on {self.on} needs “of”, the name of its class or action")
        if self.in_each is not None and not self.in_each.strip():
            raise ScenarioError("a limit's “in_each” needs the name of a column; leave it out for all cases")

    def applies_to(self, classes: Sequence[str], actions: Sequence[str]) -> bool:
        """Return whether the class or the action that the limit names is among these."""
        return self.of is None or self.of in (actions if self.on == "action" else classes)

    def changed(self, **changes: Any) -> Self:
        """Return a copy with these fields replaced."""
        return msgspec.structs.replace(self, **changes)

    def with_bound(self, bound: float) -> Self:
        """Return a copy with another count, if it has one, and otherwise with another rate."""
        return self.changed(stated_rate=bound) if self.count is None else self.changed(count=round(bound))

    @property
    def lifted(self) -> Self:
        """A limit that every rule meets. It keeps this one's place among the limits, and its share of a confidence."""
        if self.count is None:
            return self.changed(stated_rate=1.0)
        return self.changed(stated_rate=1.0, count=None, stated_confidence="none", in_each=None)

    def renamed(self, old: Sequence[str], new: Sequence[str], actions: bool) -> Self:
        """Return a copy with `of` updated, after the names `old` have become `new`, position by position.

        They are the names of the actions if `actions` is true, and otherwise of the classes.
        """
        if actions != (self.on == "action") or self.of not in old:
            return self
        return self.changed(of=new[old.index(self.of)])


def typed_count(text: str) -> int | None:
    """Return the count that a text states, or None unless it is a whole number from 1 up, with no per cent sign."""
    digits = re.fullmatch(r"\s*([1-9][0-9]{0,2}(?:[, ][0-9]{3}){1,4}|[1-9][0-9]{0,14})\s*", text)
    return None if digits is None else int(re.sub("[, ]", "", digits[1]))


def group_columns(limits: Sequence[Limit]) -> tuple[str, ...]:
    """Return the names of the columns in whose groups some of these limits hold."""
    return tuple(dict.fromkeys(each.in_each for each in limits if each.in_each is not None))
