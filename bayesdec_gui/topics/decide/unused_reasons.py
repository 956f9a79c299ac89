"""Why an action, or the reject option, is never chosen."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from bayesdec_gui.rules.odds import odds_cuts
from bayesdec_gui.rules.policy import TIE, Policy
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import Matrix
from bayesdec_gui.util.games import bounds_on_value
from bayesdec_gui.util.remembering import remembered

_SOLVER_TOLERANCE = 1e-9  # a lead smaller than this may be only the linear program's rounding


class Cause(Enum):
    """Lists the reasons why a rule may never take an action."""

    DOMINATED = auto()  # `rival` is at least as good whatever the class
    NEVER_BEST = auto()  # at every posterior, some other action is at least as good
    LEVEL_TOO_LOW = auto()  # the likeliest class always exceeds the confidence level
    INSIDE_REJECT = auto()  # it has the least risk only where the confidence rule rejects
    OUT_OF_REACH = auto()  # some posterior would choose it, but no observation leads there
    UNDER_LIMITS = auto()  # the best rule within the limits has no use for it


@dataclass(frozen=True)
class UnusedAction:
    """Holds the position of an action that is never chosen, and the reason."""

    action: int
    cause: Cause
    rival: int | None = None
    """The action that dominates this one, if that is the cause."""
    posterior_range: tuple[float, float] | None = None
    """With two classes, the lowest and highest posterior of the first at which the action would be chosen."""


def explain_unused(
    action: int, policy: Policy, priors: Floats, least_risk_somewhere: Callable[[int], bool]
) -> UnusedAction:
    """Find the reason why an action is never chosen, taking it as given that it is not.

    `least_risk_somewhere` says whether some observation would lead to an action if there were no reject option. It may
    be slow, and is called only under the confidence rule.
    """
    possible = priors > 0
    if policy.confidence_level is not None and action == policy.reject:
        if policy.confidence_level * (1 + TIE) < 1 / possible.sum():
            return UnusedAction(action, Cause.LEVEL_TOO_LOW)
        posterior_range = _posterior_range(action, policy) if possible.all() else None
        return UnusedAction(action, Cause.OUT_OF_REACH, posterior_range=posterior_range)
    loss = policy.priced_losses[possible]
    its_best_class = loss[loss[:, action].argmin()]
    wins_when_sure = (its_best_class <= its_best_class[action]).sum() == 1
    if not wins_when_sure and (ruled_out := _ruled_out_by_losses(action, loss)):
        return ruled_out
    if policy.confidence_level is None:
        return UnusedAction(action, Cause.OUT_OF_REACH, posterior_range=_posterior_range(action, policy))
    if least_risk_somewhere(action):
        return UnusedAction(action, Cause.INSIDE_REJECT)
    return UnusedAction(action, Cause.OUT_OF_REACH, posterior_range=_posterior_range(action, policy.without_reject()))


def _ruled_out_by_losses(action: int, loss: Floats) -> UnusedAction | None:
    """Return why no posterior leads to an action, or None if some posterior does."""
    excess_loss = loss[:, [action]] - loss
    wins_ties = np.arange(loss.shape[1]) < action
    dominant = (excess_loss >= 0).all(axis=0) & ((excess_loss > 0).any(axis=0) | wins_ties)
    if dominant.any():
        return UnusedAction(action, Cause.DOMINATED, rival=int(dominant.argmax()))
    over_rivals = np.delete(excess_loss, action, axis=1)
    is_ever_best = _is_best_somewhere(tuple(map(tuple, over_rivals.tolist())))  # as tuples, which the cache can hash
    return None if is_ever_best else UnusedAction(action, Cause.NEVER_BEST)


def _posterior_range(action: int, policy: Policy) -> tuple[float, float] | None:
    """Return the range of the first of two classes' posterior that leads to this action, or None if there is none."""
    if len(policy.losses.matrix) != 2:
        return None
    cuts = odds_cuts(policy)
    ends = [cut.posteriors[0] for cut in cuts if action in (cut.below, cut.above)]
    if not ends:
        return None
    low = 0.0 if cuts[0].below == action else ends[0]
    high = 1.0 if cuts[-1].above == action else ends[-1]
    return low, high


@remembered(256)
def _is_best_somewhere(excess: Matrix) -> bool:
    """Return whether some posterior makes an action's excess loss (classes × rivals) negative against every rival."""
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
    low, high = bounds_on_value(table)
    if high < -_SOLVER_TOLERANCE or low >= -_SOLVER_TOLERANCE:
        return high < -_SOLVER_TOLERANCE
    from scipy.optimize import linprog  # slow to import, and seldom needed

    # The unknowns are the posteriors and a bound on the excess over every rival. The bound is minimised.
    classes, rivals = table.shape
    worst = linprog(
        c=[0] * classes + [1],
        A_ub=np.column_stack([table.T, -np.ones(rivals)]),
        b_ub=np.zeros(rivals),
        A_eq=[[1] * classes + [0]],
        b_eq=[1],
        bounds=[(0, 1)] * classes + [(None, None)],
    )
    return bool(worst.fun < -_SOLVER_TOLERANCE)
