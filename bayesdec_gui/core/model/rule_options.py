"""What a scenario may add to its table of losses: a reject option, and a limit on a rate."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from bayesdec_gui.core.util import checks
from bayesdec_gui.core.util.checks import Row

REJECT = "reject"
"""The name of the reject option, which no action of the user's may have."""


class _RejectRule(msgspec.Struct, frozen=True, tag_field="rule", forbid_unknown_fields=True, omit_defaults=True):
    """Serves as the base of the reject rules, which a file tells apart by the key "rule"."""


class CostRule(_RejectRule, frozen=True, tag="cost"):
    """Makes rejecting one more action, which is chosen when it has the least risk."""

    costs: Row
    """The loss of rejecting a case of each true class."""


class ConfidenceRule(_RejectRule, frozen=True, tag="confidence"):
    """Rejects a case when no class's posterior exceeds `level`, whatever rejecting costs."""

    level: float
    costs: Row | None = None
    """The loss of rejecting a case of each true class, which counts only in the risk. None means 0 for all."""


class RateLimit(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Holds an upper limit on how often a rule may make one kind of error, or take one action.

    The user knows it as a cap. It changes no decision until it has a price.
    """

    on: Literal["misses", "false_positives", "action"]
    """What is counted: a class's misses, its false positives, or the cases that get an action."""
    of: str
    """The name of that class or action."""
    rate: float
    """The highest rate that is allowed, from 0 to 1."""
    price: float | None = None
    """The Lagrange multiplier, which the rule adds to each limited loss when it chooses. None until it is adopted."""

    def __post_init__(self) -> None:
        checks.PROBABILITY.check(self.rate, "the cap")
        checks.NON_NEGATIVE.check(self.price or 0, "the cap's price")

    def changed(self, **changes: Any) -> "RateLimit":
        """Return a copy with these fields replaced."""
        return msgspec.structs.replace(self, **changes)

    def renamed(self, old: Sequence[str], new: Sequence[str], actions: bool) -> "RateLimit":
        """Return the limit with `of` updated, after the names `old` have become `new`, position by position.

        They are the names of the actions if `actions` is true, and otherwise of the classes.
        """
        is_on_an_action = self.on == "action"
        if actions != is_on_an_action or self.of not in old:
            return self
        return self.changed(of=new[old.index(self.of)])
