"""The result of solving a rule's limits."""

from dataclasses import dataclass

from bayesdec_gui.model.saved_rule import SavedGroupLimit
from bayesdec_gui.rules.adjustment import Adjustment
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.solving.obstacles import Obstacle


@dataclass(frozen=True, eq=False)
class LimitSolution:
    """Holds the change to a rule that makes it meet its limits, or the reason why there is none."""

    adjustment: Adjustment | None = None
    """None if the rule meets them as it is, or if there is an obstacle."""
    constraints: tuple[Constraint, ...] = ()
    """The constraint of each limit, with any margin for its confidence."""
    obstacle: Obstacle | None = None
    is_complete: bool = True
    """False if a search had too many rules to try them all."""
    is_cross_validated: bool = False
    """Whether limits with a confidence were counted on held-out rows, because the model was fitted to these."""
    groups: tuple[SavedGroupLimit, ...] = ()
    """How the rule stands in each group of the limits that have groups."""
