"""Evaluates a rule of two variables on a grid, and traces contours and decision regions through the values."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from bayesdec_gui.display.charts.marks import Note, Point, Range
from bayesdec_gui.rules.bayes import Belief, bayes_update
from bayesdec_gui.rules.rule_2d import Rule2D
from bayesdec_gui.util.arrays import Floats, Ints

_COARSE_CELLS = 45  # across the grid on which regions are named
_BISECTIONS = 6  # of a cell's side, where a boundary crosses it
_HUGE_LEAD = 1e6  # stands in for infinity, through which no contour can be interpolated
_LEAST_LEAD = 1e-12  # puts a tie on the side of the action that the rule chose


class Mesh:
    """Holds a regular grid over two ranges. Values at its points are flat arrays, with x varying fastest."""

    def __init__(self, x_range: Range, y_range: Range, detail: int) -> None:
        # A cell past each edge, so that the frame itself is not outlined as a boundary.
        self._unit_x, self._unit_y = (
            np.linspace(-1.5 / cells, 1 + 1.5 / cells, cells) for cells in (detail, detail * 7 // 8)
        )
        self._corner = np.array([x_range[0], y_range[0]])
        self._size = np.array([np.ptp(x_range), np.ptp(y_range)])
        self.x = self._corner[0] + self._size[0] * self._unit_x
        self.y = self._corner[1] + self._size[1] * self._unit_y

    def outlines(self, values: Floats, levels: list[float]) -> list[list[Floats]]:
        """Return for each level the polygons (points × 2) round where the values exceed it. NaN counts as low."""
        import contourpy  # only scenarios with a plane need it

        grid = np.nan_to_num(values, nan=-1e300).clip(-1e300, 1e300).reshape(len(self._unit_y), -1)
        tracer = contourpy.contour_generator(self._unit_x, self._unit_y, grid, fill_type="ChunkCombinedOffset")
        rings_by_level = []
        for level in levels:
            traced: Any = tracer.filled(level, np.inf)
            (points,), (starts,) = traced
            rings_by_level.append([] if points is None else np.split(self._corner + self._size * points, starts[1:-1]))
        return rings_by_level

    def exact_outlines(self, regions: Ints, region_at: Callable[[Floats, Floats], Ints]) -> dict[int, list[Floats]]:
        """Return the polygons round each region that is numbered from 0, given the region of each point of the grid.

        Where a boundary crosses the side of a cell is found by bisection, so any rule gets smooth edges.
        """
        numbers = np.flatnonzero(np.bincount(regions.clip(-1) + 1)[1:]).tolist()
        rings = [(k, ring) for k in numbers for ring in self.outlines(np.where(regions == k, 1.0, -1.0), [0.0])[0]]
        if not rings:
            return {}
        points, sizes = np.vstack([ring for _, ring in rings]), [len(ring) for _, ring in rings]
        owners = np.repeat([k for k, _ in rings], sizes)
        origin, cell = np.array([self.x[0], self.y[0]]), np.array([self.x[1] - self.x[0], self.y[1] - self.y[0]])
        # Each corner lies halfway between two points of the grid, or on one at the grid's rim.
        halves = np.round(2 * (points - origin) / cell).astype(int)
        points, crosses = origin + cell * halves / 2, (halves % 2).any(axis=1)
        (column, row), owners = (halves[crosses] // 2).T, owners[crosses]
        outwards = (
            np.where(regions[row * len(self.x) + column] == owners, 1, -1)[:, None] * (halves[crosses] % 2) * cell
        )
        for i in range(_BISECTIONS if crosses.any() else 0):
            is_inside = region_at(*points[crosses].T) == owners
            points[crosses] += np.where(is_inside, 1, -1)[:, None] * outwards / 2 ** (i + 2)
        outlines: dict[int, list[Floats]] = {k: [] for k in numbers}
        for (k, _), ring in zip(rings, np.split(points, np.cumsum(sizes)[:-1]), strict=True):
            is_straight = ((ring[:-2] == ring[1:-1]) & (ring[1:-1] == ring[2:])).any(axis=1)
            outlines[k].append(np.delete(ring, 1 + np.flatnonzero(is_straight), axis=0))
        return outlines

    def middles(self, regions: Ints) -> dict[int, Point]:
        """Return for each region the point that is furthest inside it, given the region of each point of the grid.

        A region that is numbered below 0, or is too thin to hold a name, is left out.
        """
        stride = max(len(self.x) // _COARSE_CELLS, 1)
        grid = regions.reshape(len(self.y), -1)[::stride, ::stride]
        padded, depth = np.pad(grid, 1, constant_values=-1), np.zeros(grid.shape)
        neighbours = [(slice(i, i + grid.shape[0]), slice(j, j + grid.shape[1])) for i in range(3) for j in range(3)]
        inside = np.logical_and.reduce([padded[each] == grid for each in neighbours]) & (grid >= 0)
        padded = np.zeros(padded.shape, bool)
        while inside.any():  # peel off one layer of cells at a time
            depth += inside
            padded[1:-1, 1:-1] = inside
            inside = np.logical_and.reduce([padded[each] for each in neighbours])
        middles = {}
        for region in np.unique(grid[depth > 0]).tolist():
            rows, columns = np.nonzero((grid == region) & (depth == depth[grid == region].max()))
            middle = len(rows) // 2
            middles[region] = Point(float(self.x[stride * columns[middle]]), float(self.y[stride * rows[middle]]))
        return middles


class DecisionGrid(Mesh):
    """Holds the log likelihoods (classes × points), the belief and the action at each point of a grid."""

    def __init__(self, plane: Rule2D, x_range: Range, y_range: Range, detail: int) -> None:
        super().__init__(x_range, y_range, detail)
        self.plane = plane
        x, y = self.x, self.y
        if plane.independent:  # only then can a variable be a count, which has a likelihood at whole numbers alone
            x_density, y_density = plane.independent[0]
            x = np.round(x) if x_density.counts else x
            y = np.round(y) if y_density.counts else y
        self.log_likelihoods = plane.log_likelihoods(x, y[:, None])

    @cached_property
    def belief(self) -> Belief:
        """The posteriors and the evidence at each point."""
        return bayes_update(self.plane.log_priors[:, None], self.log_likelihoods)

    @cached_property
    def actions(self) -> Ints:
        """The index of the action at each point, or −1 where the point is impossible."""
        return self.plane.policy.choose(self.belief)

    def regions(self) -> dict[int, list[Floats]]:
        """Return the polygons round each action's region, by action, for those chosen somewhere on the grid."""
        gaps = self.plane.policy.gaps(self.belief)
        outlines = {}
        for action in np.flatnonzero(np.bincount(self.actions + 1)[1:]).tolist():
            # The lead over the nearest rival crosses zero smoothly, so the outline falls between grid points.
            lead = np.delete(gaps, action, axis=0).min(axis=0, initial=_HUGE_LEAD) - gaps[action]
            lead = np.where(self.actions == action, np.maximum(lead, _LEAST_LEAD), np.minimum(lead, -_LEAST_LEAD))
            outlines[action] = self.outlines(np.where(self.actions < 0, -_HUGE_LEAD, lead), [0.0])[0]
        return outlines


def region_name(at: Point, name: str, rings: list[Floats]) -> Note:
    """Return the mark that names a decision region at a point inside it, given the polygons round it."""
    return Note(at, name, middle=True, opaque=True, rings=rings, is_answer=True)
