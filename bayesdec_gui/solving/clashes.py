"""Finds which limits clash, and how far each would have to be loosened."""

import math
from collections.abc import Sequence

from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.solving.obstacles import ClashingLimit
from bayesdec_gui.solving.solving import LimitSolver
from bayesdec_gui.util.numerals import round_significant
from bayesdec_gui.util.progress import Progress, staying_at

_LEAST_RATE, _MOST_PLACES = 1e-9, 1e9


def clashing_limits(solver: LimitSolver, limits: Sequence[Limit], progress: Progress) -> list[ClashingLimit]:
    """Return some limits that cannot be met together, but could be if any one of them were lifted.

    All of `limits` together must clash. Each in turn is lifted for good if the rest still clash (a deletion filter).
    """
    # A default confidence gives way before a limit does, so it has no part in a clash.
    limits = [each.changed(stated_confidence="none") if each.has_default else each for each in limits]

    digits = 2 if any(each.in_each and each.count is None for each in limits) else 3  # groups make each try slow

    def can_be_met(changes: dict[int, Limit]) -> bool:
        changed = [changes.get(j, each) for j, each in enumerate(limits)]
        return solver.solve(changed, staying_at(progress, 0.5)).obstacle is None

    def nearest_rate(j: int) -> float | None:
        if not can_be_met({j: limits[j].lifted}):
            return None
        limit = limits[j]
        least, high = (_LEAST_RATE, 1.0) if limit.count is None else (0.5, _MOST_PLACES)
        low = limit.bound
        while (
            low
            < (middle := limit.with_bound(round_significant(math.sqrt(max(low, least) * high), digits))).bound
            < high
        ):
            low, high = (low, middle.bound) if can_be_met({j: middle}) else (middle.bound, high)
        return high

    lifted: dict[int, Limit] = {}
    for j in range(len(limits)):
        if not can_be_met(lifted | {j: limits[j].lifted}):
            lifted[j] = limits[j].lifted
    return [ClashingLimit(j, nearest_rate(j)) for j in range(len(limits)) if j not in lifted]
