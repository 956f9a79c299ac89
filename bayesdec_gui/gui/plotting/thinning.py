"""Converts curves to pixels, and drops the points that they do not need, since each one takes time to paint."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from bayesdec_gui.gui.plotting.geometry import Frame
from bayesdec_gui.util.arrays import Bools, Floats

Line = tuple[Floats, Floats]
"""The x and the y of some points."""
_BATCH = 12_000  # points, which are few enough to stay in the processor's cache
_NARROWEST, _WIDEST = 1e-7, 1e4  # pixels between neighbours, so that their running total keeps its digits
_MOST_ATTEMPTS = 3  # at mending a chord with one point, before it gets all of its points back


def thinned(frame: Frame, curves: Sequence[Line]) -> Iterator[Line]:
    """Yield each curve in pixels, with enough of its points to pass within the frame's tolerance of them all.

    Each needs at least one point. They are joined end to end in batches, as most are too short to be worth a pass.
    """
    first = size = 0
    for last, (x, _) in enumerate(curves, start=1):
        size += len(x)
        if size >= _BATCH or last == len(curves):
            yield from _thinned_batch(frame, curves[first:last])
            first, size = last, 0


def _thinned_batch(frame: Frame, curves: Sequence[Line]) -> Iterator[Line]:
    x, values = map(np.concatenate, zip(*curves, strict=True))
    is_last = np.zeros(len(x), bool)
    is_last[[end - 1 for end in accumulate(len(each) for each, _ in curves)]] = True
    x, (bottom, top) = frame.xs(x), frame.y_range
    if np.fmin.reduce(values) < 2 * bottom - top or np.fmax.reduce(values) > 2 * top - bottom:
        x, values, is_last = _with_exits(frame, x, values, is_last)
        y = frame.ys(values)
    else:
        y = (top - values) / frame.pixel.y
    kept = _needed(x, y, is_last, frame.tolerance).nonzero()[0]
    x, y = x[kept], y[kept]
    for start, end in pairwise([0, *(is_last[kept].nonzero()[0] + 1).tolist()]):
        yield x[start:end], y[start:end]


def _with_exits(frame: Frame, x: Floats, values: Floats, is_last: Bools) -> tuple[Floats, Floats, Bools]:
    """Add a point wherever a line passes the height at which the frame flattens it, so that it keeps its slope."""
    bottom, top = frame.y_range
    for level, is_beyond in ((2 * bottom - top, np.less), (2 * top - bottom, np.greater)):
        beyond = is_beyond(values, level)
        if beyond.any():
            i = np.flatnonzero((beyond[1:] != beyond[:-1]) & ~is_last[:-1])
            with np.errstate(all="ignore"):
                at = x[i] + (x[i + 1] - x[i]) * ((level - values[i]) / (values[i + 1] - values[i]))
            # A line that is no wider than this cannot be moved further by flattening one of its ends.
            matters = np.isfinite(at) & (x[i + 1] - x[i] > frame.tolerance)
            after = i[matters] + 1
            x, values = np.insert(x, after, at[matters]), np.insert(values, after, level)
            is_last = np.insert(is_last, after, False)
    return x, values, is_last


def _needed(x: Floats, y: Floats, is_last: Bools, tolerance: float) -> Bools:
    """Mark the points to keep, of curves in pixels that are joined end to end."""
    dx = np.fmin(np.fmax(x[1:] - x[:-1], _NARROWEST), _WIDEST)
    slope = (y[1:] - y[:-1]) / dx
    # A chord of length h strays from a smooth curve by h²·y″/8, which says what share of a vertex each inner point
    # needs for half the tolerance. A point is kept when the running total passes a whole number, as it does at a NaN.
    bending = np.abs(slope[1:] - slope[:-1]) * (dx[1:] + dx[:-1])
    vertex_count = np.fmin(np.sqrt(bending / (8 * tolerance)), 1.0).cumsum().astype(np.intp)
    is_parted = is_last[:-1] | (dx == _WIDEST) | np.isnan(slope)
    keep = is_last.copy()
    keep[0] = True
    keep[2:-1] |= vertex_count[1:] > vertex_count[:-1]
    keep[:-1] |= is_parted
    keep[1:] |= is_parted
    # That is only a guess, and a bad one at a corner. So each chord is measured, and one that strays gets its worst
    # point back. `along` is like x, but always rises, even at a jump.
    along = np.zeros(len(x))
    dx.cumsum(out=along[1:])
    doubtful, is_kept = np.arange(len(x)), keep
    for attempts_left in range(_MOST_ATTEMPTS, -1, -1):
        kept = is_kept.nonzero()[0]
        error = np.abs(np.interp(along, along[kept], y[kept]) - y)
        worst = np.fmax.reduceat(error, kept)
        if not np.fmax.reduce(worst) > tolerance:
            break
        worst = worst.repeat(np.append(kept[1:], len(y)) - kept)
        strays = worst > tolerance
        keep[doubtful[strays & (error == worst) if attempts_left else strays]] = True
        strays[1:] |= strays[:-1]  # only these chords are measured again, each with both of its ends
        again = strays.nonzero()[0]
        doubtful, along, y = doubtful[again], along[again], y[again]
        is_kept = keep[doubtful]
    return keep
