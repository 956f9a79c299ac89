"""The exact point at which the action changes, inside a bracket that holds one change."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.decision.bayes import Belief
from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.util.arrays import Bools, Floats, Ints

BeliefAt = Callable[[Ints, Floats], Belief]
"""The belief at each x, on the line with the matching number."""

_MOST_STEPS = 60
_PROBE = 1e-8  # as a share of the scan's own spacing
_SECTIONS = np.linspace(0, 1, 33)


class Brackets(NamedTuple):
    line: Ints
    low: Floats
    high: Floats
    before: Ints
    after: Ints
    lead_low: Floats  # how far `before` leads `after` at each end
    lead_high: Floats
    noise: Floats  # the rounding error of a lead
    scale: Floats  # the width of the scan's cell that this came from
    smooth: Bools  # if not, it cannot be narrowed, and the change is at its middle

    def only(self, which: Bools) -> "Brackets":
        return Brackets._make(column[which] for column in self)


def crossings(belief_at: BeliefAt, policy: Policy, brackets: Brackets) -> Floats:
    cuts = (brackets.low + brackets.high) / 2
    if brackets.smooth.any():
        each = brackets.only(brackets.smooth)
        x = _equal_risks(belief_at, policy, each)
        # Two risks that only draw closer change places at the tie tolerance, and not where they are equal.
        if (astray := ~_changes_at(x, belief_at, policy, each)).any():
            x[astray] = _first_change(belief_at, policy, each.only(astray))
        cuts[brackets.smooth] = x
    return cuts


def _equal_risks(belief_at: BeliefAt, policy: Policy, each: Brackets) -> Floats:
    """By the Anderson–Björck form of regula falsi."""
    a, b, fa, fb = each.low, each.high, each.lead_low, each.lead_high
    width, columns = b - a, np.arange(len(a))
    slope = np.abs(fb - fa) / width
    # An end that won only by the tie tolerance lies a hair past the crossing: one step back finds it.
    going = fa * fb < 0
    x = a + width * np.where(slope > 0, np.clip(fa / (fa - fb), -100, 100), 0.5)
    for _ in range(_MOST_STEPS):
        gaps = policy.gaps(belief_at(each.line, x))
        fx = gaps[each.after, columns] - gaps[each.before, columns]
        same_side = fx * fb > 0
        damping = np.where(np.abs(fx) < np.abs(fb), 1 - fx / fb, 0.5)
        a, fa, b, fb = np.where(same_side, a, b), np.where(same_side, fa * damping, fb), x, fx
        step = (a - b) * (fb / (fb - fa))
        x = np.where(going & np.isfinite(step), x + step, x)
        going &= (np.abs(fx) > each.noise) & (np.abs(step) > 1e-16 * np.abs(x))
        if not going.any():
            break
    return plainest_within(x, np.minimum(each.noise / slope, width))


def plainest_within(x: Floats, doubt: Floats) -> Floats:
    """A round number where one lies within rounding error: 1 rather than 0.9999999999999998."""
    scale = 10.0 ** np.clip(-np.ceil(np.log10(doubt)) - 3, 0, 22)
    plain = np.round(x * scale) / scale + 0.0
    return np.where(np.abs(plain - x) <= doubt, plain, x)


def _changes_at(x: Floats, belief_at: BeliefAt, policy: Policy, each: Brackets) -> Bools:
    reach = np.maximum(_PROBE * each.scale, 2 * np.abs(np.spacing(x)))
    probes = np.clip([x - reach, x + reach], each.low, each.high)
    before, after = policy.choose(belief_at(np.tile(each.line, 2), probes.ravel())).reshape(2, -1)
    return (before == each.before) & (after == each.after) & (x > each.low - reach) & (x < each.high + reach)


def _first_change(belief_at: BeliefAt, policy: Policy, each: Brackets) -> Floats:
    low, high, rows = each.low, each.high, np.arange(len(each.low))
    for _ in range(7):  # to 3e-11 of the bracket
        x = low[:, None] + (high - low)[:, None] * _SECTIONS
        changed = policy.choose(belief_at(np.repeat(each.line, x.shape[1]), x.ravel())).reshape(x.shape)
        changed = changed != each.before[:, None]
        changed[:, 0], changed[:, -1] = False, True
        low, high = x[rows, changed.argmax(axis=1) - 1], x[rows, changed.argmax(axis=1)]
    return (low + high) / 2
