"""Why an action, or the reject option, is never chosen."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from bayesdec_gui.core.decision.odds import odds_cuts
from bayesdec_gui.core.decision.policy import TIE, Policy
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.checks import Matrix


class Cause(Enum):
    DOMINATED = auto()  # `rival` is at least as good whatever the class
    NEVER_BEST = auto()  # at every posterior, some other action is at least as good
    LEVEL_TOO_LOW = auto()  # the likeliest class always exceeds the confidence level
    INSIDE_REJECT = auto()  # it has the least risk only where the confidence rule rejects
    OUT_OF_REACH = auto()  # some posterior would choose it, but no observation leads there


@dataclass(frozen=True)
class UnusedAction:
    action: int
    cause: Cause
    rival: int | None = None
    needs: tuple[float, float] | None = None
    """With two classes, the posteriors of the first at which the action would be chosen."""


def explain(action: int, policy: Policy, priors: Floats, least_risk_somewhere: Callable[[int], bool]) -> UnusedAction:
    possible = priors > 0
    if policy.confidence_level is not None and action == policy.reject:
        if policy.confidence_level * (1 + TIE) < 1 / possible.sum():
            return UnusedAction(action, Cause.LEVEL_TOO_LOW)
        return UnusedAction(action, Cause.OUT_OF_REACH, needs=_needs(action, policy) if possible.all() else None)
    loss = policy.priced_losses[possible]
    advantage = loss[:, [action]] - loss
    wins_ties = np.arange(loss.shape[1]) < action
    dominant = (advantage >= 0).all(axis=0) & ((advantage > 0).any(axis=0) | wins_ties)
    if dominant.any():
        return UnusedAction(action, Cause.DOMINATED, rival=int(dominant.argmax()))
    if not _best_somewhere(tuple(map(tuple, np.delete(advantage, action, axis=1)))):
        return UnusedAction(action, Cause.NEVER_BEST)
    if policy.confidence_level is None:
        return UnusedAction(action, Cause.OUT_OF_REACH, needs=_needs(action, policy))
    if least_risk_somewhere(action):
        return UnusedAction(action, Cause.INSIDE_REJECT)
    return UnusedAction(action, Cause.OUT_OF_REACH, needs=_needs(action, policy.without_reject()))


def _needs(action: int, policy: Policy) -> tuple[float, float] | None:
    if len(policy.losses.matrix) != 2:
        return None
    cuts = odds_cuts(policy)
    ends = [cut.posteriors[0] for cut in cuts if action in (cut.below, cut.above)]
    if not ends:
        return None
    return 0.0 if cuts[0].below == action else ends[0], 1.0 if cuts[-1].above == action else ends[-1]


@functools.lru_cache(maxsize=256)
def _best_somewhere(excess: Matrix) -> bool:
    """Whether some posterior makes the action's excess loss over every rival (classes × rivals) negative."""
    table = np.array(excess)
    if (table < 0).all(axis=1).any():
        return True
    table = table / np.abs(table).max(axis=0, initial=1e-300)
    if len(table) == 2:
        # The worst excess is convex in the posterior, so its least value is where two rivals cross.
        slope = table[0] - table[1]
        with np.errstate(all="ignore"):
            crossings = ((table[1] - table[1][:, None]) / (slope[:, None] - slope)).ravel()
        p = crossings[(crossings > 0) & (crossings < 1)]
        return bool(((table[1] + p[:, None] * slope).max(axis=1, initial=-np.inf) < -TIE).any())
    from scipy.optimize import linprog  # slow to import, and seldom needed

    classes, rivals = table.shape
    worst = linprog(
        c=[0] * classes + [1],
        A_ub=np.column_stack([table.T, -np.ones(rivals)]),
        b_ub=np.zeros(rivals),
        A_eq=[[1] * classes + [0]],
        b_eq=[1],
        bounds=[(0, 1)] * classes + [(None, None)],
    )
    return bool(worst.fun < -1e-9)
