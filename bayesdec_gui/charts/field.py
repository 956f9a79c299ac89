"""A plane evaluated on a grid, and the outlines traced through it."""

from functools import cached_property
from typing import Any

import numpy as np

from bayesdec_gui.charts.marks import Range
from bayesdec_gui.core.decision.bayes import Belief, bayes_update
from bayesdec_gui.core.decision.rule_2d import Rule2D
from bayesdec_gui.core.util.arrays import Floats, Ints


class Mesh:
    """A grid over two ranges. Values at its points go row by row."""

    def __init__(self, x_range: Range, y_range: Range, detail: int) -> None:
        # A cell past each edge, so that the frame itself is not outlined as a boundary.
        self._across, self._up = (
            np.linspace(-1.5 / cells, 1 + 1.5 / cells, cells) for cells in (detail, detail * 7 // 8)
        )
        self._corner, self._size = np.array([x_range[0], y_range[0]]), np.array([np.ptp(x_range), np.ptp(y_range)])
        self.x, self.y = self._corner[0] + self._size[0] * self._across, self._corner[1] + self._size[1] * self._up

    def outlines(self, values: Floats, levels: list[float]) -> list[list[Floats]]:
        """For each level, the closed rings (points × 2) round where the values exceed it."""
        import contourpy  # only scenarios with a plane need it

        grid = np.nan_to_num(values, nan=-1e300).clip(-1e300, 1e300).reshape(len(self._up), -1)
        tracer = contourpy.contour_generator(self._across, self._up, grid, fill_type="ChunkCombinedOffset")
        found = []
        for level in levels:
            traced: Any = tracer.filled(level, np.inf)
            (points,), (starts,) = traced
            found.append([] if points is None else np.split(self._corner + self._size * points, starts[1:-1]))
        return found


class Field(Mesh):
    """Arrays are series × points."""

    def __init__(self, plane: Rule2D, x_range: Range, y_range: Range, detail: int) -> None:
        super().__init__(x_range, y_range, detail)
        self.plane, x, y = plane, self.x, self.y
        for across, up in plane.independent[:1]:
            x, y = np.round(x) if across.counts else x, np.round(y) if up.counts else y
        self.log_likelihoods = plane.log_likelihoods(x, y[:, None])

    @cached_property
    def belief(self) -> Belief:
        return bayes_update(self.plane.log_priors[:, None], self.log_likelihoods)

    @cached_property
    def actions(self) -> Ints:
        return self.plane.policy.choose(self.belief)

    def regions(self) -> dict[int, list[Floats]]:
        """The outlines of each action's region."""
        gaps = self.plane.policy.gaps(self.belief)
        outlines = {}
        for action in np.flatnonzero(np.bincount(self.actions + 1)[1:]).tolist():
            # The lead over the nearest rival crosses zero smoothly, so the outline falls between grid points.
            lead = np.delete(gaps, action, axis=0).min(axis=0, initial=1e6) - gaps[action]
            lead = np.where(self.actions == action, np.maximum(lead, 1e-12), np.minimum(lead, -1e-12))
            outlines[action] = self.outlines(np.where(self.actions < 0, -1e6, lead), [0.0])[0]
        return outlines
