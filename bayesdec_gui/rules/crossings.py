"""Finding the exact point at which the action changes, inside a bracket that holds one change."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayesdec_gui.rules.bayes import Belief
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.util.arrays import Bools, Floats, Ints

BeliefAt = Callable[[Ints, Floats], Belief]
"""Takes a line's index and an x for each point, and returns the posteriors and the evidence at those points."""

_MOST_STEPS = 60
_PROBE = 1e-8  # how far to each side a crossing is checked, as a share of the scan's own spacing
_SECTIONS = np.linspace(0, 1, 33)
_SECTION_ROUNDS = 7  # each keeps one of 32 sections, which leaves 3e-11 of the bracket


class Brackets(NamedTuple):
    """Holds intervals of x in which the action changes. Each array has one entry for each interval."""

    line: Ints
    """The index of the line that the interval lies on."""
    low: Floats
    high: Floats
    before: Ints
    """The action at `low`."""
    after: Ints
    """The action at `high`."""
    lead_low: Floats
    """How far `before` leads `after` at `low`, as a difference of `Policy.gaps`. It is 0 where they are equal."""
    lead_high: Floats
    """How far `before` leads `after` at `high`, which is usually negative."""
    noise: Floats
    """The rounding error of a lead."""
    scan_width: Floats
    """The width of the scan's cell that the interval came from."""
    can_narrow: Bools
    """Whether a root search applies. If not, the change is a jump, and is put at the interval's middle."""

    def only(self, which: Bools | Ints) -> "Brackets":
        """Return the intervals that this mask or these positions select."""
        return Brackets._make(column[which] for column in self)


def crossings(belief_at: BeliefAt, policy: Policy, brackets: Brackets) -> Floats:
    """Return the x at which the action changes in each bracket."""
    cuts = (brackets.low + brackets.high) / 2
    if brackets.can_narrow.any():
        searched = brackets.only(brackets.can_narrow)
        x = _equal_risks(belief_at, policy, searched)
        # Two risks that only draw closer change places at the tie tolerance, and not where they are equal.
        missed = ~_changes_at(x, belief_at, policy, searched)
        if missed.any():
            x[missed] = _first_change(belief_at, policy, searched.only(missed))
        cuts[brackets.can_narrow] = x
    return cuts


def _equal_risks(belief_at: BeliefAt, policy: Policy, brackets: Brackets) -> Floats:
    """Return the x at which each bracket's lead is 0, by the Anderson–Björck form of regula falsi."""
    a, b, fa, fb = brackets.low, brackets.high, brackets.lead_low, brackets.lead_high
    width, unsettled = b - a, np.arange(len(a))
    slope = np.abs(fb - fa) / width
    # An end that won only by the tie tolerance lies just past the crossing: one step back finds it.
    searching = fa * fb < 0
    x = a + width * np.where(slope > 0, np.clip(fa / (fa - fb), -100, 100), 0.5)
    for _ in range(_MOST_STEPS):
        belief, fx = belief_at(brackets.line[unsettled], x[unsettled]), fb.copy()
        fx[unsettled] = policy.leads(belief, brackets.before[unsettled], brackets.after[unsettled])
        same_side = fx * fb > 0
        damping = np.where(np.abs(fx) < np.abs(fb), 1 - fx / fb, 0.5)
        a, fa, b, fb = np.where(same_side, a, b), np.where(same_side, fa * damping, fb), x, fx
        step = (a - b) * (fb / (fb - fa))
        x = np.where(searching & np.isfinite(step), x + step, x)
        searching &= (np.abs(fx) > brackets.noise) & (np.abs(step) > 1e-16 * np.abs(x))
        if not len(unsettled := searching.nonzero()[0]):
            break
    return snap_to_round_number(x, np.minimum(brackets.noise / slope, width))


def snap_to_round_number(x: Floats, tolerance: Floats) -> Floats:
    """Replace each x by a round number if one lies within its tolerance: 1 rather than 0.9999999999999998.

    The round number must end three decimal places before the tolerance, so that it is seldom a coincidence.
    """
    scale = 10.0 ** np.clip(-np.ceil(np.log10(tolerance)) - 3, 0, 22)  # 1e22 is the last exact power of ten
    candidate = np.round(x * scale) / scale + 0.0
    return np.where(np.abs(candidate - x) <= tolerance, candidate, x)


def _changes_at(x: Floats, belief_at: BeliefAt, policy: Policy, brackets: Brackets) -> Bools:
    """Return whether each x lies in its bracket, with the action `before` just below it and `after` just above."""
    offset = np.maximum(_PROBE * brackets.scan_width, 2 * np.abs(np.spacing(x)))
    probes = np.clip([x - offset, x + offset], brackets.low, brackets.high)
    before, after = policy.choose(belief_at(np.tile(brackets.line, 2), probes.ravel())).reshape(2, -1)
    inside = (x > brackets.low - offset) & (x < brackets.high + offset)
    return inside & (before == brackets.before) & (after == brackets.after)


def _first_change(belief_at: BeliefAt, policy: Policy, brackets: Brackets) -> Floats:
    """Return the first x in each bracket at which the action is no longer `before`, by ever finer grids."""
    low, high, rows = brackets.low, brackets.high, np.arange(len(brackets.low))
    for _ in range(_SECTION_ROUNDS):
        x = low[:, None] + (high - low)[:, None] * _SECTIONS
        actions = policy.choose(belief_at(np.repeat(brackets.line, x.shape[1]), x.ravel())).reshape(x.shape)
        changed = actions != brackets.before[:, None]
        changed[:, 0], changed[:, -1] = False, True
        first = changed.argmax(axis=1)
        low, high = x[rows, first - 1], x[rows, first]
    return (low + high) / 2
