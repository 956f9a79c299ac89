"""Decision regions over two axes, from the stretches along one upright line after another."""

from collections.abc import Callable
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.decision.policy import IMPOSSIBLE
from bayesdec_gui.core.util.arrays import Floats, Ints
from bayesdec_gui.core.util.progress import Progress, part_of, with_progress

Stretch = tuple[float, float, int]
"""From, to, and the action."""

_HALVINGS = 7


class Ribbon(NamedTuple):
    action: int
    x: Floats
    low: Floats
    high: Floats


def ribbons(xs: Floats, stretches_at: Callable[[float], list[Stretch]], progress: Progress) -> list[Ribbon]:
    """Lines are added where the order of the actions changes or an edge is steep, down to about a pixel."""
    lines = {float(x): stretches_at(float(x)) for x in with_progress(list(xs), part_of(progress, 0, 0.6))}

    def order(x: float) -> list[int]:
        return [action for _, _, action in lines[x]]

    def differ(left: float, right: float) -> bool:
        steps = (abs(one[0] - other[0]) for one, other in zip(lines[left], lines[right], strict=True))
        return order(left) != order(right) or max(steps, default=0) > 0.04 * height

    height = max((line[-1][1] - line[0][0] for line in lines.values() if line), default=0)
    for _ in with_progress(range(_HALVINGS), part_of(progress, 0.6, 1)):
        changes = [(left + right) / 2 for left, right in pairwise(sorted(lines)) if differ(left, right)]
        lines |= {x: stretches_at(x) for x in changes[: len(xs)]}
    runs, found = [list(run) for _, run in groupby(sorted(lines), order)], []
    for run, after in zip(runs, [*runs[1:], runs[-1][-1:]], strict=True):
        table = np.array([lines[x] for x in (*run, run[-1])]).reshape(len(run) + 1, -1, 3)
        found += [Ribbon(int(a[0]), np.array([*run, after[0]]), low, high) for low, high, a in table.transpose(1, 2, 0)]
    return found


def stretches_between(ys: Floats, action_at: Callable[[float], int]) -> list[Stretch]:
    """Along one line, by looking at these points and halving wherever two neighbours differ."""
    actions = {float(y): action_at(float(y)) for y in ys}
    for _ in range(_HALVINGS):
        changes = [(low + high) / 2 for low, high in pairwise(sorted(actions)) if actions[low] != actions[high]]
        actions |= {y: action_at(y) for y in changes}
    return runs_of(np.array(sorted(actions)), np.array([actions[y] for y in sorted(actions)]))


def runs_of(ys: Floats, actions: Ints) -> list[Stretch]:
    starts = np.flatnonzero(np.diff(actions)) + 1
    edges = pairwise([ys[0], *(ys[starts - 1] + ys[starts]) / 2, ys[-1]])
    found = zip(edges, actions[np.append(0, starts)].tolist(), strict=True)
    return [(float(low), float(high), action) for (low, high), action in found if action != IMPOSSIBLE]
