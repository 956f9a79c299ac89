"""Finding where the best action changes along a line, for many lines at once.

A scan of points brackets the changes. A cell is the interval between two neighbouring points. Any cell that could hide
a further region is subdivided until it cannot, and a root search then finds the exact crossing in each bracket.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from bayesdec_gui.rules.bayes import Belief
from bayesdec_gui.rules.crossings import BeliefAt, Brackets, crossings
from bayesdec_gui.rules.fading import without_faded_leads
from bayesdec_gui.rules.policy import IMPOSSIBLE, TIE, Policy
from bayesdec_gui.util.arrays import Bools, Floats, Ints, blocks, smallest_step

_FINE, _COARSE = np.linspace(0, 1, 34), np.linspace(0, 1, 7)  # the points that subdivide a cell
_QUARTERS = np.linspace(0, 1, len(_COARSE) - 2)
# Up to this many points × actions, a round of refining takes about the same time, so cells are cut into more pieces.
_FEW_ENTRIES = 40_000
_MOST_ROUNDS = 60
_NEARLY_LINEAR = 1e-2  # a bracket whose lead is this small at both ends is ready for the root search
_ROUNDING = 2e-15  # the rounding error of a gap, for each unit of log density
_NOISE_MARGIN = 100  # a gap is trusted once it is this many times its rounding error
_CLEAR = 1e-8  # a rounding error that hides no gap of any account
_DECISIVE = 1e4  # a lead in log posterior that no ratio of losses can make up
_NO_STAKE = 1e-9  # as a share of the risk
_MOST_DIPS = 5_000  # a line never has this many cells that could hide a region, so more are due to rounding
_WIDE_RATIO = 100  # a cell whose ends differ by more than this factor is subdivided on a log scale


class Segments(NamedTuple):
    """Holds intervals of constant action, in order of line and then of x. Each line runs from −∞ to ∞."""

    line: Ints
    """The index of the line that each interval lies on."""
    low: Floats
    high: Floats
    action: Ints


def find_segments(
    belief_at: BeliefAt,
    policy: Policy,
    scan: Floats,
    counts: bool = False,
    breaks: Floats | None = None,
    *,
    keep_noise: bool = False,
) -> Segments:
    """Split every line into intervals of constant action.

    `scan` holds the points to start from, as lines × points, sorted along each line. If `counts` is true, x takes whole
    values only, and a boundary lies halfway between two of them. For a single line, `breaks` can give the only points
    at which a true tie may begin. No interval is then left that only rounding makes. With `keep_noise`, the
    intervals follow each case's own action even where rounding chooses it.
    """
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        cells = _Cells(belief_at, policy, np.arange(len(scan)), scan, counts)
        brackets = _find_brackets(belief_at, policy, cells)
        # Each line's first interval has no bracket before it, and every other interval has one.
        line = np.concatenate([cells.lines, brackets.line])
        low = np.concatenate([np.full(len(scan), -np.inf), brackets.low])
        order = np.lexsort((low, line))
        line, low, action = line[order], low[order], np.concatenate([cells.action[:, 0], brackets.after])[order]
        opened = np.flatnonzero(order >= len(scan))
        brackets = brackets.only(order[opened] - len(scan))
        if not keep_noise:
            action = _without_noise(belief_at, policy, scan, line, action, opened, brackets)
        changes = action[opened] != action[opened - 1]
        brackets = brackets.only(changes)
        low[opened[changes]] = crossings(belief_at, policy, brackets)
    line, low, action = (np.delete(column, opened[~changes]) for column in (line, low, action))
    found = _merged(line, low, action)
    if breaks is None or not (np.minimum(brackets.lead_low, -brackets.lead_high) <= _least_lead(brackets.noise)).any():
        return found
    low, action = without_faded_leads(found.low, found.action, partial(_deserves, belief_at, policy), scan[0], breaks)
    return _merged(np.zeros(len(low), np.intp), low, action)


def _least_lead(noise: Floats) -> Floats:
    """Return the lead that is surely more than a tie, given a gap's rounding error."""
    return TIE + 4 * noise


def _gap_noise(belief: Belief) -> Floats:
    """Return the largest gap that rounding alone could make at each point."""
    noise = _ROUNDING * (1 + np.abs(belief.log_evidence))
    # Gaps are capped, so far enough out all are below the noise, even where one class is ahead by far more.
    is_decided = (belief.log_posteriors > -_least_lead(noise)).sum(axis=0) == 1
    return np.where(is_decided, np.minimum(noise, _DECISIVE), noise)


def _without_noise(
    belief_at: BeliefAt, policy: Policy, scan: Floats, line: Ints, action: Ints, opened: Ints, brackets: Brackets
) -> Ints:
    """Return each interval's action, or a neighbour's where rounding hides which of the two is better.

    Far out, rounding outgrows the tie tolerance, and log densities lose their difference or reach their floor. An
    interval gives way only if that is so at its ends, at its middle and at every point of the scan in it, so one clear
    point is enough to keep it. `opened` holds the position of the interval that follows each bracket.
    """
    is_noisy = brackets.can_narrow & (brackets.noise > TIE)
    after = opened[is_noisy & (np.abs(brackets.lead_high) <= _least_lead(brackets.noise))]
    before = opened[is_noisy & (np.abs(brackets.lead_low) <= _least_lead(brackets.noise))][::-1] - 1
    if not len(doubtful := np.union1d(after, before)):
        return action
    starts, ends = scan[line, 0], scan[line, -1]
    starts[opened], ends[opened - 1] = brackets.high, brackets.low
    points = [
        np.append(x[(x > start) & (x < end)], [start, (start + end) / 2, end])
        for x, start, end in zip(scan[line[doubtful]], starts[doubtful], ends[doubtful], strict=True)
    ]
    sizes = np.array([len(each) for each in points])
    belief = belief_at(np.repeat(line[doubtful], sizes), np.concatenate(points))
    (chosen, gaps), noise = policy.choices_and_gaps(belief), _gap_noise(belief)
    is_tied = (np.abs(gaps - gaps[chosen, np.arange(len(chosen))]) <= _least_lead(noise)) & (noise > TIE)
    would_do = np.zeros((len(gaps), len(line)), bool)  # actions × intervals
    would_do[:, doubtful] = np.logical_and.reduceat(is_tied, sizes.cumsum() - sizes, axis=1)
    action = action.copy()
    for own, neighbour in (*zip(after, after - 1, strict=True), *zip(before, before + 1, strict=True)):
        if would_do[action[neighbour], own]:
            action[own] = action[neighbour]
    return action


def _deserves(belief_at: BeliefAt, policy: Policy, action: int, rival: int, x: Floats) -> bool:
    """Return whether an action has more than rounding in its favour against a rival, at any of these points.

    It has if it is ahead, or if the two cost the same for every class that is still likely, so that the tie is real.
    """
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        belief = belief_at(np.zeros(len(x), np.intp), x)
        gaps, losses = policy.gaps(belief), policy.priced_losses
        by_confidence = max(action, rival) == losses.shape[1]  # then only the level counts, and not the losses
        if by_confidence:
            gaps[:-1] = gaps[:-1].min(axis=0)
        is_ahead = gaps[rival] - gaps[action] > _least_lead(_gap_noise(belief))
    if is_ahead.any() or by_confidence:
        return bool(is_ahead.any())
    at_stake = np.abs(losses[:, action] - losses[:, rival]) @ belief.posteriors
    risk = np.abs(losses[:, action]) @ belief.posteriors
    return bool((at_stake <= _NO_STAKE * risk)[belief.log_evidence > -np.inf].any())


def _merged(line: Ints, low: Floats, action: Ints) -> Segments:
    """Build segments from their sorted starts, dropping empty ones and joining neighbours with the same action."""
    has_width = _upper_ends(line, low) > low
    line, low, action = line[has_width], low[has_width], action[has_width]
    is_new = np.append(True, (line[1:] != line[:-1]) | (action[1:] != action[:-1]))
    line, low, action = line[is_new], low[is_new], action[is_new]
    return Segments(line, low, _upper_ends(line, low), action)


def _upper_ends(line: Ints, low: Floats) -> Floats:
    """Return where each segment ends: at the start of the next one on its line, or else at ∞."""
    return np.append(np.where(line[1:] == line[:-1], low[1:], np.inf), np.inf)


class _Cells:
    """Evaluates the rule at rows of points `x`, and describes the cells between neighbouring points.

    `lines` says which line each row lies on. `action` is rows × points, and `gaps` is actions × rows × points.
    `low`, `high`, `width`, `divisible`, `noise` and `least_noise` are rows × cells. The last two are the rounding error
    of a gap, at the cell's worse end and at its better one.
    """

    def __init__(self, belief_at: BeliefAt, policy: Policy, lines: Ints, x: Floats, counts: bool) -> None:
        belief = belief_at(np.repeat(lines, x.shape[1]), x.ravel())
        self.lines, self.low, self.high, self.counts = lines, x[:, :-1], x[:, 1:], counts
        self.width = self.high - self.low
        action, gaps = policy.choices_and_gaps(belief)
        self.action, self.gaps = action.reshape(x.shape), gaps.reshape(-1, *x.shape)
        log_size = np.where(self.action == IMPOSSIBLE, 0.0, np.abs(belief.log_evidence).reshape(x.shape))
        self.noise = _ROUNDING * (1 + np.maximum(log_size[:, :-1], log_size[:, 1:]))
        self.least_noise = _ROUNDING * (1 + np.minimum(log_size[:, :-1], log_size[:, 1:]))
        finest = 3 * smallest_step(np.maximum(-self.low, self.high))
        self.divisible = self.width > (1.0 if counts else finest)

    def may_hide_a_region(self) -> Bools:
        """Mark the cells in which the gap of an action that is chosen at neither end may dip to zero.

        A convex gap stays above the straight lines through its neighbouring cells. So a cell hides nothing if either
        of those lines, made twice as steep for safety, stays positive across it.
        """
        rows, cells = self.width.shape
        rival, row, cell = self._suspects()
        left, right, noise = self.gaps[rival, row, cell], self.gaps[rival, row, cell + 1], self.noise[row, cell]
        following = np.minimum(cell + 1, cells - 1)
        rise = self.gaps[rival, row, following + 1] - self.gaps[rival, row, following]
        dips = right * self.width[row, following] <= 2 * (noise + rise) * self.width[row, cell]
        dips |= cell == cells - 1
        dips &= np.maximum(left, right) > _NOISE_MARGIN * noise + 3 * TIE
        dips &= (rival != self.action[row, cell]) & (rival != self.action[row, cell + 1])
        hides = np.zeros((rows, cells), bool)
        hides[row[dips], cell[dips]] = True
        # An end whose digits are lost says nothing of the clear ground beside it.
        hides |= (self.noise > _NEARLY_LINEAR) & (self.least_noise < _CLEAR)
        return hides & self.divisible

    def _suspects(self) -> tuple[Ints, ...]:
        """Return the action, row and cell of each gap that fails a quick test, which looks to one side only."""
        (rows, cells), width, found = self.width.shape, self.width, []
        # The rows are laid end to end, with an entry for the cell that starts at each point.
        gaps, (noise, ratio) = self.gaps.reshape(len(self.gaps), -1), np.zeros((2, rows, cells + 1))
        noise[:, 1:-1], ratio[:, 1:-1] = self.noise[:, 1:], 2 * width[:, 1:] / np.maximum(width[:, :-1], 1e-300)
        for actions in blocks(*gaps.shape):
            is_clear = np.empty(gaps[actions].shape, bool)
            fall = gaps[actions, :-1] - gaps[actions, 1:]
            fall += noise.ravel()[1:]
            fall *= ratio.ravel()[1:]
            np.greater(gaps[actions, 1:], fall, out=is_clear[:, 1:])
            is_clear[:, cells :: cells + 1], is_clear[:, :: cells + 1] = True, False
            if cells > 1:  # a row's first cell has its neighbour on the other side
                right, further = self.gaps[actions, :, 1], self.gaps[actions, :, 2]
                is_clear[:, :: cells + 1] = (
                    right * width[:, 1] > 2 * (self.noise[:, 0] + (further - right)) * width[:, 0]
                )
            found.append((~is_clear).ravel().nonzero()[0] + actions.start * gaps.shape[1])
        return np.unravel_index(np.concatenate(found), self.gaps.shape)

    def brackets(self, row: Ints, cell: Ints, scan_width: Floats) -> Brackets:
        """Return the cells at these positions as brackets. `scan_width` is rows × cells."""
        before, after = self.action[row, cell], self.action[row, cell + 1]
        both_possible = (before != IMPOSSIBLE) & (after != IMPOSSIBLE)
        return Brackets(
            line=self.lines[row],
            low=self.low[row, cell],
            high=self.high[row, cell],
            before=before,
            after=after,
            lead_low=self.gaps[after, row, cell] - self.gaps[before, row, cell],
            lead_high=self.gaps[after, row, cell + 1] - self.gaps[before, row, cell + 1],
            noise=self.noise[row, cell],
            scan_width=scan_width[row, cell],
            can_narrow=self.divisible[row, cell] & both_possible & (not self.counts),
        )


def _find_brackets(belief_at: BeliefAt, policy: Policy, cells: _Cells) -> Brackets:
    """Return a narrow bracket around every change of action, starting from the cells of the scan."""
    lines, counts, scan_width, found = len(cells.lines), cells.counts, cells.width, []
    for depth in range(_MOST_ROUNDS):
        divide = cells.may_hide_a_region()
        if depth > 0 and divide.sum() >= _MOST_DIPS * lines**0.5:
            divide[:] = False
        row, cell = np.nonzero(cells.action[:, :-1] != cells.action[:, 1:])
        new = cells.brackets(row, cell, scan_width)
        lead = np.maximum(np.abs(new.lead_low), np.abs(new.lead_high))
        # While one end is clear, a true threshold may lie near it, however noisy the other end is.
        ready = new.can_narrow & (lead < np.maximum(_NEARLY_LINEAR, _NOISE_MARGIN * cells.least_noise[row, cell]))
        divide[row, cell] |= cells.divisible[row, cell] & ~ready
        if depth == _MOST_ROUNDS - 1:
            divide[:] = False
        found.append(new.only(~divide[row, cell]))
        row, cell = np.nonzero(divide)
        if not len(row):
            break
        shares = _FINE if len(row) * len(_FINE) * len(cells.gaps) <= _FEW_ENTRIES else _COARSE
        if shares is _COARSE and lines == 1 and not counts:
            shares = _shares_round_crossings(cells.brackets(row, cell, scan_width))
        x = _subdivided(cells.low[row, cell], cells.high[row, cell], shares, counts)
        cells = _Cells(belief_at, policy, cells.lines[row], x, counts)
        scan_width = np.broadcast_to(scan_width[row, cell][:, None], cells.width.shape)
    return Brackets._make(np.concatenate(column) for column in zip(*found, strict=True))


def _shares_round_crossings(cells: Brackets) -> Floats:
    """Return even shares of each cell, but for two that closely flank where its lead would be 0 if it were straight.

    That leaves most brackets narrow enough after one round. A cell in which no lead changes sign gets only even shares.
    """
    drop = cells.lead_low - cells.lead_high
    at = (cells.lead_low / drop).clip(1e-3, 1 - 1e-3)
    reach = np.minimum(0.4 * _NEARLY_LINEAR / drop, np.minimum(at, 1 - at) / 2)
    shares = np.sort(np.column_stack([np.tile(_QUARTERS, (len(at), 1)), at - reach, at + reach]))
    is_aimed = cells.can_narrow & (drop > 0) & (drop < 1) & (np.diff(shares).min(axis=1) > 1e-6)
    return np.where(is_aimed[:, None], shares, _COARSE)


def _subdivided(low: Floats, high: Floats, shares: Floats, counts: bool) -> Floats:
    """Return a row of points across each cell, including both of its ends."""
    low, high = low[:, None], high[:, None]
    x = low + (high - low) * shares
    ratio = high / low
    spans_decades = (ratio > _WIDE_RATIO) | ((ratio > 0) & (ratio < 1 / _WIDE_RATIO))
    if spans_decades.any():
        start, end = np.log(np.abs(low)), np.log(np.abs(high))
        x = np.where(spans_decades & (low != 0), np.sign(low) * np.exp(start + (end - start) * shares), x)
    x[:, :1], x[:, -1:] = low, high
    return np.round(x) if counts else x
