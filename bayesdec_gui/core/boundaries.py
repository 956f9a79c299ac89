"""Where the best action changes along a line, for many lines at once.

A scan brackets the changes. Any cell that could hide a further region is subdivided until it is
cleared, and each remaining bracket is then polished to the exact crossing of two risks.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.arrays import Bools, Floats, Ints
from bayesdec_gui.core.policy import IMPOSSIBLE, TIE, Belief, Policy

BeliefAt = Callable[[Ints, Floats], Belief]
"""The belief at each x, on the line with the matching number."""

NEAREST_TO_ZERO = 1e-300
_SUBDIVISION = np.linspace(0, 1, 34)
_MOST_ROUNDS = 60
_NEARLY_LINEAR = 1e-2


class Segments(NamedTuple):
    """Stretches of constant action, in order of line and then of x. Each line runs from −∞ to ∞."""

    line: Ints
    low: Floats
    high: Floats
    action: Ints


class _Brackets(NamedTuple):
    line: Ints
    low: Floats
    high: Floats
    before: Ints
    after: Ints
    lead_low: Floats  # how far `before` leads `after` at each end
    lead_high: Floats
    noise: Floats
    smooth: Bools


def solve(belief_at: BeliefAt, policy: Policy, scan: Floats, counts: bool = False) -> Segments:
    """The segments of every line. `scan` has a sorted row of points for each.

    For counts, a boundary lies halfway between two whole numbers.
    """
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        first, brackets = _bracket(belief_at, policy, scan, counts)
        cuts = _polish(belief_at, policy, brackets)
    line = np.concatenate([np.arange(len(scan)), brackets.line])
    order = np.lexsort((np.concatenate([np.full(len(scan), -np.inf), brackets.low]), line))
    line, action = line[order], np.concatenate([first, brackets.after])[order]
    low = np.concatenate([np.full(len(scan), -np.inf), cuts])[order]
    return _merged(line, low, action)


def _merged(line: Ints, low: Floats, action: Ints) -> Segments:
    def ends(line: Ints, low: Floats) -> Floats:
        return np.append(np.where(line[1:] == line[:-1], low[1:], np.inf), np.inf)

    wide = ends(line, low) > low
    line, low, action = line[wide], low[wide], action[wide]
    new = np.append(True, (line[1:] != line[:-1]) | (action[1:] != action[:-1]))
    line, low, action = line[new], low[new], action[new]
    return Segments(line, low, ends(line, low), action)


def _bracket(belief_at: BeliefAt, policy: Policy, x: Floats, counts: bool) -> tuple[Ints, _Brackets]:
    lines = np.arange(len(x))
    found = []
    for depth in range(_MOST_ROUNDS):
        belief = belief_at(np.repeat(lines, x.shape[1]), x.ravel())
        action = policy.choose(belief).reshape(x.shape)
        gaps = policy.gaps(belief).reshape(-1, *x.shape)
        size = np.where(action == IMPOSSIBLE, 0.0, np.abs(belief.log_evidence).reshape(x.shape))
        noise = 2e-15 * (1 + np.maximum(size[:, :-1], size[:, 1:]))
        low, high = x[:, :-1], x[:, 1:]
        narrowest = 1.0 if counts else np.maximum(3 * np.spacing(np.maximum(-low, high)), 3 * NEAREST_TO_ZERO)
        divisible = (high - low > narrowest) & (depth < _MOST_ROUNDS - 1)
        divide = divisible & _may_hide_a_region(x, action, gaps, noise)

        row, cell = np.nonzero(action[:, :-1] != action[:, 1:])
        before, after = action[row, cell], action[row, cell + 1]
        lead_low = gaps[after, row, cell] - gaps[before, row, cell]
        lead_high = gaps[after, row, cell + 1] - gaps[before, row, cell + 1]
        lead = np.maximum(np.abs(lead_low), np.abs(lead_high))
        smooth = divisible[row, cell] & (before != IMPOSSIBLE) & (after != IMPOSSIBLE) & (not counts)
        ready = smooth & (lead < np.maximum(_NEARLY_LINEAR, 100 * noise[row, cell]))
        divide[row, cell] |= divisible[row, cell] & ~ready
        keep = ~divide[row, cell]
        if depth == 0:
            first = action[:, 0]
            # Far out, rounding outgrows the tie tolerance, and a standing tie would flicker.
            flicker = smooth & (lead < noise[row, cell]) & (noise[row, cell] > TIE)
            keep &= ~flicker
            divide[row[flicker], cell[flicker]] = False
        ends = lines[row], low[row, cell], high[row, cell]
        new = _Brackets(*ends, before, after, lead_low, lead_high, noise[row, cell], smooth)
        found.append([column[keep] for column in new])

        row, cell = np.nonzero(divide)
        if not len(row):
            break
        lines, x = lines[row], _subdivided(low[row, cell], high[row, cell], counts)
    return first, _Brackets(*(np.concatenate(column) for column in zip(*found, strict=True)))


def _may_hide_a_region(x: Floats, action: Ints, gaps: Floats, noise: Floats) -> Bools:
    """Cells in which the gap of some action chosen at neither end may dip to zero.

    A convex gap stays above the lines through its neighbouring cells, so a cell is cleared once
    either line, made twice as steep for safety, stays positive across it.
    """
    width = np.diff(x)
    left, right = gaps[..., :-1], gaps[..., 1:]
    rise = right - left
    dips = np.maximum(left, right) > 100 * noise + 3 * TIE
    dips[..., 1:] &= left[..., 1:] * width[:, :-1] <= 2 * (noise[:, 1:] - rise[..., :-1]) * width[:, 1:]
    dips[..., :-1] &= right[..., :-1] * width[:, 1:] <= 2 * (noise[:, :-1] + rise[..., 1:]) * width[:, :-1]
    rival = np.arange(len(gaps))[:, None, None]
    dips &= (rival != action[:, :-1]) & (rival != action[:, 1:])
    return np.logical_or.reduce(dips)


def _subdivided(low: Floats, high: Floats, counts: bool) -> Floats:
    low, high = low[:, None], high[:, None]
    x = low + (high - low) * _SUBDIVISION
    ratio = high / low
    spans_decades = (ratio > 100) | ((ratio > 0) & (ratio < 0.01))
    if spans_decades.any():
        start, end = np.log(np.abs(low)), np.log(np.abs(high))
        x = np.where(spans_decades & (low != 0), np.sign(low) * np.exp(start + (end - start) * _SUBDIVISION), x)
    x[:, :1], x[:, -1:] = low, high
    return np.round(x) if counts else x


def _polish(belief_at: BeliefAt, policy: Policy, brackets: _Brackets) -> Floats:
    """The crossing in each bracket, by the Anderson–Björck form of regula falsi."""
    cuts = (brackets.low + brackets.high) / 2
    if not brackets.smooth.any():
        return cuts
    each = _Brackets._make(column[brackets.smooth] for column in brackets)
    a, b, fa, fb = each.low, each.high, each.lead_low, each.lead_high
    width, columns = b - a, np.arange(len(a))
    slope = np.abs(fb - fa) / width
    # An end that won only by the tie tolerance lies a hair past the crossing: one step back finds it.
    going = fa * fb < 0
    x = a + width * np.where(slope > 0, np.clip(fa / (fa - fb), -100, 100), 0.5)
    for _ in range(_MOST_ROUNDS):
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
    cuts[brackets.smooth] = _plainest(x, np.minimum(each.noise / slope, width))
    return cuts


def _plainest(x: Floats, doubt: Floats) -> Floats:
    """A round number where one lies within rounding error: 1 rather than 0.9999999999999998."""
    scale = 10.0 ** np.clip(-np.ceil(np.log10(doubt)) - 3, 0, 22)
    plain = np.round(x * scale) / scale + 0.0
    return np.where(np.abs(plain - x) <= doubt, plain, x)
