"""States each limit as a linear condition on the table of true classes and actions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.model.saved_rule import Shortfall
from bayesdec_gui.rules.adjustment import NamedGroup
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.arrays import Bools, Floats

ROUNDING = 1e-12
"""A rate that passes its limit by no more than this share of the limit meets it."""


@dataclass(frozen=True, eq=False)
class Constraint:
    """Requires that the cases in the cells `counted` are at most a share `allowed` of those in the cells `among`.

    Both tables of cells are true classes × actions.
    """

    limit: Limit
    counted: Bools
    among: Bools
    allowed: float
    """The limit's rate, or less where a margin is needed to hold it on new cases."""
    population_share: float
    """The share of all cases that belong to the classes in `among`, or 1 if there are none."""
    group: NamedGroup | None = None
    """The only rows that it counts, or None for all."""
    confidence: float = 0.0
    """The confidence with which the margin makes the limit hold on new cases, or 0 for none."""
    shortfall: Shortfall | None = None
    """Why that is less than the default, if the limit asked for the default."""
    stands_alone: bool = False
    """Whether it has too few cases to hold together with the others, and so has a confidence of its own."""
    position: int = 0
    cases: float = 0.0
    """For a group: the position of its limit, and how many of its cases are of the classes in `among`."""

    @property
    def is_for_new_groups(self) -> bool:
        """Whether it is on the rule for a group that was never seen, as applied to all rows."""
        return self.group is None and self.limit.in_each is not None

    @property
    def shares_confidence(self) -> bool:
        """Whether it is among the constraints that all hold together with their confidence."""
        return self.confidence > 0 and not self.stands_alone and not self.is_for_new_groups

    @property
    def leans_on_all_rows(self) -> bool:
        """Whether its group has too few cases to be treated any less strictly than a new group."""
        return self.stands_alone or not self.cases

    @classmethod
    def of(cls, limit: Limit, rule: Rule) -> Self:
        """Return a limit's constraint on a rule, with no margin."""
        losses = rule.policy.losses
        counted = losses.limited_cells(limit, rule.model.classes)
        among = np.zeros_like(counted)
        if limit.on == "errors_among_decided":
            among[:, losses.action_for_class] = True
        elif limit.on == "false_discoveries":
            among[:, counted.any(axis=0)] = True
        else:
            among[counted.any(axis=1)] = True
        return cls(limit, counted, among, limit.rate, float(np.dot(rule.model.priors, among.any(axis=1))) or 1.0)

    def rate(self, confusion: Floats) -> float:
        """Return the limited rate, from the joint probability of each class and action. With no cases it is 0."""
        total = confusion[self.among].sum()
        return min(float(confusion[self.counted].sum() / total), 1.0) if total > 0 else 0.0

    def counts_any(self, confusion: Floats) -> bool:
        """Return whether there is a rate at all: some cases to count among, and some cell to count them in."""
        return bool(self.counted.any() and confusion[self.among].sum() > 0)

    def excess(self, confusion: Floats) -> float:
        """Return the share of all cases by which the count is above what is allowed."""
        return float((self.coefficients * confusion).sum())

    @cached_property
    def coefficients(self) -> Floats:
        """The table whose products with the joint probabilities add up to 0 or less if the constraint holds."""
        return self.counted - self.allowed * (1 + ROUNDING) * self.among

    @cached_property
    def price_table(self) -> Floats:
        """What a price of 1 adds to each loss. Terms that every action shares are left out, as they change nothing."""
        return self.coefficients if self.limit.is_among_chosen else self.counted.astype(float)

    def rate_error(self, performance: Performance) -> float:
        """Return how far the rate may be off through the numerical error of these figures."""
        return performance.error_in(self.counted) / max(float(performance.confusion[self.among].sum()), 1e-300)

    def is_met(self, performance: Performance) -> bool:
        """Return whether the limit's own rate is met, to within the numerical error of these figures."""
        highest = self.limit.rate * (1 + 1e-9) + self.rate_error(performance)
        has_rate = self.counts_any(performance.confusion) or self.limit.rate == 1 or self.group is not None
        return has_rate and self.rate(performance.confusion) <= highest
