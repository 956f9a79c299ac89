"""Traces decision regions over two axes, by finding the actions along one vertical line after another."""

from collections.abc import Callable
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.progress import Progress, part_of, with_progress

Segment = tuple[float, float, int]
"""A part of a vertical line with one action: its lowest y, its highest y, and that action."""

BISECTIONS = 7
"""How often to halve the step across a boundary, which is enough to reach about a pixel."""
_STEEP_STEP = 0.04  # of the plot's height, between neighbouring lines


class Ribbon(NamedTuple):
    """Holds a region of one action, which runs from `low` up to `high` at each `x`."""

    action: int
    x: Floats
    low: Floats
    high: Floats


def trace_ribbons(
    xs: Floats, segments_at: Callable[[float], list[Segment]], progress: Progress, bisections: int = BISECTIONS
) -> list[Ribbon]:
    """Join the segments of the vertical lines at `xs` into regions.

    More lines are added by bisection wherever the order of the actions changes or a boundary is steep.
    """
    lines = {float(x): segments_at(float(x)) for x in with_progress(list(xs), part_of(progress, 0, 0.6))}
    height = max((line[-1][1] - line[0][0] for line in lines.values() if line), default=0)

    def actions_at(x: float) -> list[int]:
        return [action for _, _, action in lines[x]]

    def differ(left: float, right: float) -> bool:
        steps = (abs(one[0] - other[0]) for one, other in zip(lines[left], lines[right], strict=True))
        return actions_at(left) != actions_at(right) or max(steps, default=0) > _STEEP_STEP * height

    for _ in with_progress(range(bisections), part_of(progress, 0.6, 1)):
        midpoints = [(left + right) / 2 for left, right in pairwise(sorted(lines)) if differ(left, right)]
        lines |= {x: segments_at(x) for x in midpoints[: len(xs)]}
    # A run is a series of lines with the same actions. Its last line is repeated where the next run starts.
    runs = [list(run) for _, run in groupby(sorted(lines), actions_at)]
    run_ends = [*(run[0] for run in runs[1:]), runs[-1][-1]]
    ribbons = []
    for run, end in zip(runs, run_ends, strict=True):
        table = np.array([lines[x] for x in (*run, run[-1])]).reshape(len(run) + 1, -1, 3)  # lines × segments × 3
        for low, high, action in table.transpose(1, 2, 0):
            ribbons.append(Ribbon(int(action[0]), np.array([*run, end]), low, high))
    return ribbons


def find_segments(ys: Floats, action_at: Callable[[float], int], bisections: int) -> list[Segment]:
    """Find the segments of one line from the actions at `ys`, bisecting wherever two neighbours differ."""
    actions = {float(y): action_at(float(y)) for y in ys}
    for _ in range(bisections):
        changes = [(low + high) / 2 for low, high in pairwise(sorted(actions)) if actions[low] != actions[high]]
        actions |= {y: action_at(y) for y in changes}
    return segments_of(np.array(sorted(actions)), np.array([actions[y] for y in sorted(actions)]))


def segments_of(ys: Floats, actions: Ints) -> list[Segment]:
    """Merge rising points of equal action into segments that meet halfway. Impossible ones are left out."""
    starts = np.flatnonzero(np.diff(actions)) + 1
    ends = pairwise([ys[0], *(ys[starts - 1] + ys[starts]) / 2, ys[-1]])
    segments = zip(ends, actions[np.append(0, starts)].tolist(), strict=True)
    return [(float(low), float(high), action) for (low, high), action in segments if action != IMPOSSIBLE]
