"""The chart of the actions over the evidence and one value that each case has of its own, with the cases on top."""

import copy
import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from bayesdec_gui.charts.figure import Figure, choice_or_first
from bayesdec_gui.charts.grid import Mesh
from bayesdec_gui.charts.marks import Chart, Dot, Drag, Mark, Point, Range, Scatter, Shape
from bayesdec_gui.charts.standalone import padded_range
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.decision.adjustment import ScoreCuts
from bayesdec_gui.core.decision.bayes import Belief
from bayesdec_gui.core.decision.case import belief_given
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.edits.features import observe
from bayesdec_gui.core.model.aligned_data import AlignedData
from bayesdec_gui.core.model.scenario import Scenario, per_case_names, stated_positive
from bayesdec_gui.core.tables.colours import MUTED, action_colours
from bayesdec_gui.core.util.arrays import Floats, Ints, log
from bayesdec_gui.core.util.numerals import round_significant
from bayesdec_gui.text.formats import entered_text, join_words, number
from bayesdec_gui.text.rule import coloured_actions

_DETAIL = 260
_POINTS = 1500  # shared among the classes
_MOST_DECADES = 6


def _line(analysis: Analysis) -> Rule1D | None:
    """Return the rule along the model's only number, unless the losses depend on that number too."""
    line = analysis.rule.line
    return None if line is None or line.name in analysis.losses.column_names else line


@dataclass(frozen=True)
class _Scale:
    """Maps values to positions on an axis: unchanged, or as the number of powers of 10 above `lowest_power`."""

    range: Range
    lowest_power: int | None = None

    @classmethod
    def for_values(cls, values: Floats, limits: Range = (-math.inf, math.inf)) -> Self:
        """Return a scale that holds nearly all of the values, and is logarithmic if they crowd towards 0."""
        low, middle, high = np.quantile(values, [0.002, 0.5, 0.998], method="nearest").tolist()
        if low >= 0 and 0 < 8 * middle < high:
            top = min(math.log10(high) + 0.1, math.log10(limits[1]))
            lowest = max(math.floor(math.log10(np.quantile(values[values > 0], 0.01))), math.ceil(top) - _MOST_DECADES)
            return cls((0.0, top - lowest), lowest)
        low, high = padded_range([low, high])
        return cls((max(low, limits[0]), min(high, limits[1])))

    def positions(self, values: Floats) -> Floats:
        """Return where values lie, with any beyond an end of the axis at that end."""
        if self.lowest_power is not None:
            values = log(values.clip(0)) / math.log(10) - self.lowest_power
        return values.clip(*self.range)

    def values(self, positions: Floats) -> Floats:
        positions = positions.clip(*self.range)
        return positions if self.lowest_power is None else 10.0 ** (positions + self.lowest_power)

    @property
    def tick_names(self) -> list[str]:
        if self.lowest_power is None:
            return []
        return [number(10.0 ** (self.lowest_power + step)) for step in range(math.floor(self.range[1] + 1e-9) + 1)]

    def label(self, name: str) -> str:
        return name if self.lowest_power is None else f"{name} (log scale)"


class _Builder:
    """Builds the chart for one per-case name. Any others keep their typical values."""

    def __init__(self, analysis: Analysis, name: str) -> None:
        self._analysis, self._name, self._line = analysis, name, _line(analysis)
        self._positive = stated_positive(analysis.scenario) or 0
        self._x_name = f"P({analysis.scenario.classes[self._positive]}|x)" if self._line is None else self._line.name
        typical, data = analysis.scenario.per_case[name], analysis.data
        self._rows = None if data is None else data.subsample(_POINTS // len(analysis.scenario.classes) + 1)
        domain = (0.0, 1.0) if self._line is None else self._line.domain
        if data is None or self._rows is None:
            x = np.array(domain if self._line is None else self._line.central_range)
            self._x, self._y = x, np.array([0.0, 3 * typical or 1.0])
        else:
            self._x, self._y = self._evidence_of(data, self._rows), self._rows.extras[name]
        self._x_scale = _Scale.for_values(self._x[np.isfinite(self._x)], domain)
        self._y_scale = _Scale.for_values(np.append(self._y, typical))

    def _evidence_of(self, data: AlignedData, rows: Dataset) -> Floats:
        """Return each row's number along x."""
        columns = AlignedData(data.model, data.data_spec, rows, rows).columns
        if self._line is not None:
            return self._line.positions_of(columns)
        return belief_given(self._analysis.rule.model, columns, len(rows)).posteriors[self._positive]

    def _decide(self, across: Floats, up: Floats) -> tuple[Ints, Floats]:
        """Return the action at each of these positions, and the priced risks behind it if there are any."""
        x, policy = self._x_scale.values(across), self._analysis.policy
        if self._line is not None:
            belief = self._line.belief(np.round(x) if self._line.is_discrete else x)
        else:
            belief = Belief(log(np.array([1 - x, x] if self._positive else [x, 1 - x])), np.zeros_like(x))
        columns = {name: np.full(len(x), value) for name, value in self._analysis.scenario.per_case.items()}
        if self._line is not None:
            columns[self._line.name] = x
        if isinstance(policy.adjustment, ScoreCuts) and self._line is not None:
            return policy.adjustment.at(x), np.empty((0, len(x)))
        columns[self._name] = self._y_scale.values(up)
        return policy.choose(belief, columns), policy.priced_risks(belief.posteriors, columns)

    def _regions(self) -> list[Shape]:
        mesh, policy = Mesh(self._x_scale.range, self._y_scale.range, _DETAIL), self._analysis.policy
        actions, risks = self._decide(*(each.ravel() for each in np.meshgrid(mesh.x, mesh.y)))
        colours, marks = action_colours(self._analysis), list[Shape]()
        for action in np.unique(actions[actions >= 0]).tolist():
            # The lead over the nearest rival crosses 0 smoothly, so the outline falls between the grid's points.
            lead = np.ones(len(actions))
            if policy.confidence_level is None and len(risks) > 1:
                lead = np.abs(np.nan_to_num(np.delete(risks, action, axis=0).min(axis=0) - risks[action])) + 1e-12
            rings = mesh.outlines(np.where(actions == action, lead, -lead), [0.0])[0]
            marks.append(Shape(rings, region=True, colour_id=colours[action], key=policy.actions[action]))
        return marks

    def _ghosts(self) -> list[Mark]:
        """Return a faint outline of the pinned rule's regions, if it decides from the same number."""
        pinned = self._analysis.checks.pinned
        if pinned is None or self._line is None or (line := _line(pinned)) is None or line.name != self._line.name:
            return []
        before = copy.copy(self)
        before._analysis, before._line = pinned, line
        rings = [ring for each in before._regions() for ring in each.rings]
        return [Shape(rings, colour_id=MUTED, key="before")]

    def _cases(self) -> list[Mark]:
        if self._rows is None:
            return []
        x, y = (
            self._rows.by_class(each) for each in (self._x_scale.positions(self._x), self._y_scale.positions(self._y))
        )
        return [Scatter(x[k], y[k], colour_id=k, key=name) for k, name in enumerate(self._analysis.scenario.classes)]

    def _move(self, _: Point, end: Point, __: Point) -> Scenario:
        x, y = self._x_scale.values(np.array(end.x)), self._y_scale.values(np.array(end.y))
        values = {self._name: round_significant(float(y), 3)}
        if self._line is not None:
            at = float(np.round(x)) if self._line.is_discrete else round_significant(float(x), 3)
            return observe(self._analysis.scenario, self._line.observation_at(at) | values)
        return observe(self._analysis.scenario, values)

    def _observation(self, drag: Drag) -> list[Mark]:
        scenario, case = self._analysis.scenario, self._analysis.case
        x = case.posteriors[self._positive] if self._line is None else self._line.position_of(scenario.observation)
        if x is None or not case.observed:
            return []
        across = self._x_scale.positions(np.array(x))
        up = self._y_scale.positions(np.array(scenario.per_case[self._name]))
        return [Dot(Point(float(across), float(up)), "observation", drag=drag)]

    def _read_out(self, point: Point) -> str:
        across, up = np.array([point.x]), np.array([point.y])
        x, y = self._x_scale.values(across)[0], self._y_scale.values(up)[0]
        action = coloured_actions(self._analysis)[max(self._decide(across, up)[0][0], -1)]
        return f"{self._x_name} = {number(x, 3)}, {self._name} = {number(y, 3)}  →  {action}"

    def _caption(self) -> list[str]:
        scenario, data, caption = self._analysis.scenario, self._analysis.data, []
        if data is not None and self._rows is not None:
            share = f"{len(self._rows):,} of the" if len(self._rows) < len(data.dataset) else "the"
            caption.append(f"Points are {share} {len(data.dataset):,} rows. Any beyond an axis lie on its edge.")
        others = [name for name in per_case_names(scenario) if name != self._name]
        if others:
            held = join_words([f"{name} = {entered_text(scenario.per_case[name])}" for name in others])
            caption.append(f"The regions are for {held}.")
        return caption

    def chart(self) -> Chart:
        drag = Drag("the observation", self._move)
        return Chart(
            title=f"The action by {self._x_name} and {self._name}",
            x_label=self._x_scale.label(self._x_name),
            y_label=self._y_scale.label(self._name),
            x_range=self._x_scale.range,
            y_range=self._y_scale.range,
            x_names=self._x_scale.tick_names,
            y_names=self._y_scale.tick_names,
            marks=[*self._regions(), *self._ghosts(), *self._cases(), *self._observation(drag)],
            zooms=False,
            hint="Double-click to observe there.",
            caption=self._caption(),
            read_out=self._read_out,
            pick=drag,
        )


def per_case_chart(analysis: Analysis, figure: Figure) -> Chart:
    """Return the chart of the decision regions over the evidence and the figure's per-case name."""
    return _Builder(analysis, choice_or_first(figure.subject, per_case_names(analysis.scenario))).chart()
