"""The edits that the vertical lines of a chart along one variable make when they are dragged."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bayesdec_gui.display.charts.marks import Drag, Point
from bayesdec_gui.editing.edits.cuts import with_cut_moved
from bayesdec_gui.editing.edits.features import observe
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.util.numerals import rounded


@dataclass(frozen=True)
class AxisDrags:
    """Makes the drags. If they held the chart builder that holds them, its arrays would wait for the collector."""

    scenario: Scenario
    rule: AxisRule

    @property
    def observation(self) -> Drag:
        """The drag that moves the observation."""
        return Drag("the observation", self._move_observation)

    @property
    def trial(self) -> Drag:
        """The drag that moves the threshold that the user is trying."""
        return Drag("your threshold", self._move_trial)

    def cut(self, position: int) -> Drag:
        """Return the drag that moves one of the user's own cuts."""
        return Drag("your cut", partial(self._move_cut, position))

    def nearest_valid(self, x: float) -> float:
        """Return the nearest value that the variable can take."""
        if self.rule.outcomes:
            x = min(max(x, 0), len(self.rule.outcomes) - 1)
        return float(round(x)) if self.rule.is_discrete else x

    def _move_observation(self, _: Point, end: Point, pixel: Point) -> Scenario:
        return observe(self.scenario, self.rule.observation_at(self.nearest_valid(rounded(end.x, pixel.x))))

    def _cut_at(self, end: Point, pixel: Point) -> float:
        return float(np.floor(end.x) + 0.5 if self.rule.is_discrete else rounded(end.x, pixel.x))

    def _move_trial(self, _: Point, end: Point, pixel: Point) -> Scenario:
        return replace(self.scenario, trial_threshold=self._cut_at(end, pixel))

    def _move_cut(self, position: int, _: Point, end: Point, pixel: Point) -> Scenario:
        return with_cut_moved(self.scenario, position, self._cut_at(end, pixel))
