"""Where the best action changes along a line, for many lines at once.

A scan brackets the changes. Any cell that could hide a further region is subdivided until it is
cleared, and each remaining bracket is then polished to the exact crossing of two risks.
"""

from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.decision.crossings import BeliefAt, Brackets, crossings
from bayesdec_gui.core.decision.policy import IMPOSSIBLE, TIE, Policy
from bayesdec_gui.core.util.arrays import Bools, Floats, Ints, smallest_step

_SUBDIVISION = np.linspace(0, 1, 34)
_MOST_ROUNDS = 60
_NEARLY_LINEAR = 1e-2  # a lead this small at both ends is ready to polish
_ROUNDING = 2e-15  # of a gap, for each unit of log density
_CLEAR = 100  # times the rounding
_MOST_DIPS = 5_000  # a line never has as many real ones, so more are rounding


class Segments(NamedTuple):
    """Stretches of constant action, in order of line and then of x. Each line runs from −∞ to ∞."""

    line: Ints
    low: Floats
    high: Floats
    action: Ints


def find_segments(belief_at: BeliefAt, policy: Policy, scan: Floats, counts: bool = False) -> Segments:
    """The segments of every line. `scan` has a sorted row of points for each.

    For counts, a boundary lies halfway between two whole numbers.
    """
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        first, brackets = _bracket(belief_at, policy, scan, counts)
        cuts = crossings(belief_at, policy, brackets)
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


class _Cells:
    """The cells between neighbouring points, rows × cells."""

    def __init__(self, belief_at: BeliefAt, policy: Policy, lines: Ints, x: Floats, counts: bool) -> None:
        belief = belief_at(np.repeat(lines, x.shape[1]), x.ravel())
        self.lines, self.low, self.high, self.counts = lines, x[:, :-1], x[:, 1:], counts
        self.width = self.high - self.low
        self.action = policy.choose(belief).reshape(x.shape)
        self.gaps = policy.gaps(belief).reshape(-1, *x.shape)
        size = np.where(self.action == IMPOSSIBLE, 0.0, np.abs(belief.log_evidence).reshape(x.shape))
        self.noise = _ROUNDING * (1 + np.maximum(size[:, :-1], size[:, 1:]))
        finest = 3 * smallest_step(np.maximum(-self.low, self.high))
        self.divisible = self.width > (1.0 if counts else finest)

    def may_hide_a_region(self) -> Bools:
        """Where the gap of some action that is chosen at neither end may dip to zero.

        A convex gap stays above the lines through its neighbouring cells, so a cell is cleared once
        either line, made twice as steep for safety, stays positive across it.
        """
        width, noise, left, right = self.width, self.noise, self.gaps[..., :-1], self.gaps[..., 1:]
        rise = right - left
        dips = np.maximum(left, right) > _CLEAR * noise + 3 * TIE
        dips[..., 1:] &= left[..., 1:] * width[:, :-1] <= 2 * (noise[:, 1:] - rise[..., :-1]) * width[:, 1:]
        dips[..., :-1] &= right[..., :-1] * width[:, 1:] <= 2 * (noise[:, :-1] + rise[..., 1:]) * width[:, :-1]
        rival = np.arange(len(self.gaps))[:, None, None]
        dips &= (rival != self.action[:, :-1]) & (rival != self.action[:, 1:])
        return np.logical_or.reduce(dips) & self.divisible

    def brackets(self, row: Ints, cell: Ints, scale: Floats) -> Brackets:
        before, after = self.action[row, cell], self.action[row, cell + 1]
        leads = (self.gaps[after, row, end] - self.gaps[before, row, end] for end in (cell, cell + 1))
        smooth = self.divisible[row, cell] & (before != IMPOSSIBLE) & (after != IMPOSSIBLE) & (not self.counts)
        place = self.lines[row], self.low[row, cell], self.high[row, cell]
        return Brackets._make((*place, before, after, *leads, self.noise[row, cell], scale[row, cell], smooth))


def _bracket(belief_at: BeliefAt, policy: Policy, scan: Floats, counts: bool) -> tuple[Ints, Brackets]:
    cells = _Cells(belief_at, policy, np.arange(len(scan)), scan, counts)
    first, scale, found = cells.action[:, 0], cells.width, []
    for depth in range(_MOST_ROUNDS):
        divide = cells.may_hide_a_region()
        divide &= depth == 0 or divide.sum() < _MOST_DIPS * len(scan) ** 0.5
        row, cell = np.nonzero(cells.action[:, :-1] != cells.action[:, 1:])
        new = cells.brackets(row, cell, scale)
        lead = np.maximum(np.abs(new.lead_low), np.abs(new.lead_high))
        ready = new.smooth & (lead < np.maximum(_NEARLY_LINEAR, _CLEAR * new.noise))
        # Far out, rounding outgrows the tie tolerance, and a standing tie would flicker.
        flicker = new.smooth & (lead < new.noise) & (new.noise > TIE) & (depth == 0)
        divide[row, cell] = (divide[row, cell] | cells.divisible[row, cell] & ~ready) & ~flicker
        divide &= depth < _MOST_ROUNDS - 1
        found.append(new.only(~divide[row, cell] & ~flicker))
        row, cell = np.nonzero(divide)
        if not len(row):
            break
        x = _subdivided(cells.low[row, cell], cells.high[row, cell], counts)
        cells = _Cells(belief_at, policy, cells.lines[row], x, counts)
        scale = np.broadcast_to(scale[row, cell][:, None], cells.width.shape)
    return first, Brackets._make(np.concatenate(column) for column in zip(*found, strict=True))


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
