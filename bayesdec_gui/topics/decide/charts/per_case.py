"""The chart of the actions over the evidence and one value that each case has of its own, with the cases on top."""

import copy
import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.display.by_value import held_text
from bayesdec_gui.display.charts.axis_choice import is_extreme
from bayesdec_gui.display.charts.figure import Figure, choice_or_first
from bayesdec_gui.display.charts.marks import Chart, Dot, Drag, Mark, Point, Range, Shape
from bayesdec_gui.display.charts.scales import Scale, ScaleChoice, chosen_scale
from bayesdec_gui.display.charts.standalone import padded_range
from bayesdec_gui.display.formats import number, percent
from bayesdec_gui.display.rule_words import coloured_actions
from bayesdec_gui.editing.edits.features import observe
from bayesdec_gui.editing.sheets.colours import MUTED, colours_of_actions
from bayesdec_gui.evaluation.training import at_most
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.likelihoods.features import Columns, Value
from bayesdec_gui.model.scenario import Scenario, per_case_names, stated_positive
from bayesdec_gui.rules.adjustment import Cuts
from bayesdec_gui.rules.bayes import Belief
from bayesdec_gui.rules.by_value import groups_shown, number_beside
from bayesdec_gui.rules.case import belief_given
from bayesdec_gui.rules.logistic_rule import LogisticRule1D
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.topics.decide.charts.grid import Mesh, region_name
from bayesdec_gui.topics.decide.charts.points import Candidates, are_in_groups
from bayesdec_gui.util.arrays import Floats, Ints, log
from bayesdec_gui.util.numerals import round_significant, rounded

_DETAIL = 260
_MOST_ROWS = 50_000  # of each class
_MOST_DECADES = 6


class _Evidence(NamedTuple):
    """Holds the number that lies along x, or None for the posterior, and the outcomes of any other variables."""

    rule: Rule
    line: Rule1D | None
    outcomes: dict[str, Value]

    @classmethod
    def of(cls, rule: Rule, scenario: Scenario) -> Self:
        name, outcomes = number_beside(rule, scenario.observation)
        if name is None or (outcomes and rule.case(outcomes).impossible):
            return cls(rule, None, {})
        line = rule.axis or rule.holding(outcomes).along(name)
        return cls(rule, line if isinstance(line, Rule1D) else None, outcomes)

    @property
    def codes(self) -> dict[str, float]:
        return {name: self.rule.model.variable(name).code(value) for name, value in self.outcomes.items()}

    def belief(self, x: Floats, columns: Columns, positive: int) -> Belief:
        """Return the posteriors at each x. `columns` holds the cases' own values, which may be evidence too."""
        if self.line is None:
            return Belief(log(np.array([1 - x, x] if positive else [x, 1 - x])), np.zeros_like(x))
        x = np.round(x) if self.line.is_discrete else x
        if self.rule.line is not None:
            return self.line.belief(x)
        held = {name: np.full(len(x), code) for name, code in self.codes.items()}
        return belief_given(self.rule.model, {**columns, **held, self.line.name: x}, len(x))


@dataclass(frozen=True)
class _Axis:
    """Holds an axis's scale, and its range in positions along that scale."""

    scale: Scale
    range: Range

    @classmethod
    def for_values(cls, values: Floats, choice: ScaleChoice, limits: Range = (-math.inf, math.inf)) -> Self:
        """Return an axis that holds nearly all of the values, and is logarithmic if they crowd at an end."""
        low, lower, middle, upper, high = np.quantile(values, [0.005, 0.25, 0.5, 0.75, 0.995], method="nearest")
        scale = Scale.LINEAR
        if limits == (0, 1):
            scale = chosen_scale(choice, Scale.LOG_ODDS, is_extreme([lower, upper]))
        elif 0 <= low < high:
            scale = chosen_scale(choice, Scale.LOG, 0 < 8 * middle < high)
        if scale is Scale.LINEAR:
            low, high = padded_range([low, high])
            return cls(scale, (max(low, limits[0]), min(high, limits[1])))
        low, high = scale.range_of_positions((low, high))
        if scale is Scale.LOG_ODDS:
            return cls(scale, (min(max(low, -_MOST_DECADES), -1), max(min(high, _MOST_DECADES), 1)))
        lowest = max(math.log10(np.quantile(values[values > 0], 0.005)), high - _MOST_DECADES)
        return cls(scale, (lowest - 0.1, high + 0.1))

    @property
    def ends(self) -> Range:
        """The values at the two ends."""
        return self.scale.range_of_values(self.range)

    def clipped(self, values: ArrayLike) -> Floats:
        """Return the values, with any beyond the axis moved to just inside its end."""
        margin = 1e-3 * (self.range[1] - self.range[0])
        return self.scale.values(self.scale.positions(values).clip(self.range[0] + margin, self.range[1] - margin))


class _Rows(NamedTuple):
    """Holds some rows of data, with each one's place on the plot."""

    dataset: Dataset
    x: Floats
    y: Floats
    candidates: Candidates


class _Builder:
    """Builds the chart for one per-case name. Any others keep their typical values."""

    def __init__(self, analysis: Analysis, name: str, choice: ScaleChoice, shows_rows: bool) -> None:
        self._analysis, self._name, self._scenario, self._policy = analysis, name, analysis.scenario, analysis.policy
        self._evidence = _Evidence.of(analysis.rule, analysis.scenario)
        self._line = line = self._evidence.line
        self._positive = stated_positive(analysis.scenario) or 0
        self._x_name = f"P({analysis.scenario.classes[self._positive]}|x)" if line is None else line.name
        self._groups = groups_shown(analysis.rule)
        self._held: dict[str, Value | None] = {**self._groups, **self._evidence.outcomes}
        self._key = name, self._x_name, *self._held.items()
        self._rows: _Rows | None = None
        typical, domain = analysis.scenario.per_case[name], (0.0, 1.0) if line is None else line.domain
        x, y = np.array(domain if line is None else line.central_range), np.array([0.0, 3 * typical or 1.0])
        if (data := analysis.data) is not None:
            self._rows = analysis.prior_cache.computed(("rows to plot", self._key), lambda: self._rows_of(data))
            # Every class has an equal say in the axes, so that a rare one is in view.
            rows = np.concatenate(self._rows.candidates.by_class)
            if len(rows := rows[np.isfinite(self._rows.x[rows])]):
                x, y = self._rows.x[rows], self._rows.y[rows]
        if isinstance(line, LogisticRule1D) and x.min() >= 0 and x.max() <= 1:  # most likely another model's score
            domain = 0.0, 1.0
        self._x_axis = _Axis.for_values(x, choice, domain)
        self._y_axis = _Axis.for_values(np.append(y, typical), choice)
        if not shows_rows:
            self._rows = None

    def _rows_of(self, data: AlignedData) -> _Rows:
        """Place the rows that the regions are for, or a large sample of them, on the plot."""
        dataset, columns, belong = data.dataset, data.columns, are_in_groups(data.dataset, self._groups)
        for name, code in self._evidence.codes.items():
            belong &= columns[name] == code
        row_count = dataset.row_count if belong.all() else dataset.take(belong).row_count
        if len(dataset) > 2 * _MOST_ROWS:
            kept = np.concatenate([at_most(rows, _MOST_ROWS) for rows in dataset.rows_by_class])
            dataset, columns, belong = dataset.take(kept), {name: x[kept] for name, x in columns.items()}, belong[kept]
        if self._line is not None:
            x = self._line.positions_of(columns)
        else:
            x = belief_given(self._analysis.rule.model, columns, len(dataset)).posteriors[self._positive]
        x = np.where(belong, x, np.nan)
        return _Rows(dataset, x, dataset.extras[self._name], Candidates.of(dataset, ~np.isnan(x), row_count))

    def _contents(self, rows: _Rows) -> dict[int, str]:
        """Say for each action what share of the cases lies in its region, and how many of those are positive."""
        dataset, shown = rows.dataset, ~np.isnan(rows.x)
        masses = (np.array(self._scenario.priors) / np.where(dataset.counts > 0, dataset.counts, 1))[dataset.labels]
        masses = (masses if dataset.weights is None else masses * dataset.weights)[shown]
        actions = self._decide(rows.x[shown], rows.y[shown]).clip(-1)
        shares, positives = self._policy.tally(
            actions, np.array([masses, masses * (dataset.labels[shown] == self._positive)])
        )
        name = self._scenario.classes[self._positive]
        return {
            a: f": {percent(shares[a] / shares.sum())} of cases, {percent(positives[a] / shares[a])} of them {name}"
            for a in np.flatnonzero(shares).tolist()
        }

    def _decide(self, x: Floats, y: Floats) -> Ints:
        """Return the action at each of these points."""
        policy, line = self._policy, self._line
        if isinstance(policy.adjustment, Cuts) and line is not None:
            return policy.adjustment.at(x)
        columns = {name: np.full(len(x), value) for name, value in self._scenario.per_case.items()} | {self._name: y}
        belief = self._evidence.belief(x, columns, self._positive)
        if line is not None:
            columns[line.name] = x
        return policy.choose(belief, columns)

    def _decide_in_view(self, x: Floats, y: Floats) -> Ints:
        """Return the action at each point, of which any beyond an axis counts as on its end."""
        return self._decide(x.clip(*self._x_axis.ends), y.clip(*self._y_axis.ends))

    def _regions(self) -> list[Mark]:
        mesh, policy = Mesh(self._x_axis.range, self._y_axis.range, _DETAIL), self._policy
        x_at, y_at = self._x_axis.scale.values, self._y_axis.scale.values
        actions = self._decide_in_view(*(each.ravel() for each in np.meshgrid(x_at(mesh.x), y_at(mesh.y))))
        colours, marks = colours_of_actions(policy.losses), list[Mark]()
        middles = mesh.middles(actions)
        for action, outline in mesh.exact_outlines(
            actions, lambda x, y: self._decide_in_view(x_at(x), y_at(y))
        ).items():
            rings = [np.column_stack([x_at(ring[:, 0]), y_at(ring[:, 1])]) for ring in outline]
            marks.append(Shape(rings, True, colour_id=colours[action], key=policy.actions[action], is_answer=True))
            marks.append(Shape(rings, is_answer=True))
            if (at := middles.get(action)) is not None:
                marks.append(region_name(Point(float(x_at(at.x)), float(y_at(at.y))), policy.actions[action], rings))
        return marks

    def _ghosts(self) -> list[Mark]:
        """Return a faint outline of the pinned rule's regions, if it decides from the same number."""
        pinned = self._analysis.checks.pinned
        if pinned is None or self._line is None:
            return []
        evidence = _Evidence.of(replace(pinned.rule, shown_groups=self._scenario.groups), self._scenario)
        if evidence.line is None or evidence.line.name != self._line.name:
            return []
        before = copy.copy(self)
        before._scenario, before._policy = pinned.scenario, evidence.rule.shown_policy
        before._evidence, before._line = evidence, evidence.line
        rings = [ring for each in before._regions() if isinstance(each, Shape) and each.region for ring in each.rings]
        return [Shape(rings, colour_id=MUTED, key="before")]

    def _cases(self) -> list[Mark]:
        if (rows := self._rows) is None:
            return []
        marks = rows.candidates.points(self._scenario.priors).marks(rows.x, rows.y, self._scenario.classes)
        return [replace(each, x=self._x_axis.clipped(each.x), y=self._y_axis.clipped(each.y)) for each in marks]

    def _move(self, _: Point, end: Point, pixel: Point) -> Scenario:
        x, y = end
        values = {self._name: round_significant(float(y), 3)}
        if self._line is not None:
            at = float(np.round(x)) if self._line.is_discrete else rounded(x, pixel.x)
            return observe(self._analysis.scenario, self._line.observation_at(at) | values)
        return observe(self._analysis.scenario, values)

    def _observation(self, drag: Drag) -> list[Mark]:
        scenario, case = self._analysis.scenario, self._analysis.case
        x = case.posteriors[self._positive] if self._line is None else self._line.position_of(scenario.observation)
        if x is None or not case.observed:
            return []
        across, up = self._x_axis.clipped(x), self._y_axis.clipped(scenario.per_case[self._name])
        return [Dot(Point(float(across), float(up)), "observation", drag=drag)]

    def _read_out(self, point: Point) -> str:
        x, y = point
        chosen, contents = max(int(self._decide_in_view(np.array([x]), np.array([y]))[0]), -1), ""
        if (rows := self._rows) is not None:
            by_action = self._analysis.rule_cache.computed(("contents", self._key), lambda: self._contents(rows))
            contents = by_action.get(chosen, "")
        action = coloured_actions(self._analysis)[chosen]
        return f"{self._x_name} = {number(x, 4)}, {self._name} = {number(y, 3)}  →  {action}{contents}"

    def _caption(self) -> list[str]:
        if self._rows is None:
            return []
        rows = "such rows" if any(self._held.values()) else "rows"
        return [self._rows.candidates.points(self._scenario.priors).caption(self._scenario.classes, rows)]

    def chart(self) -> Chart:
        drag, scenario = Drag("the observation", self._move), self._analysis.scenario
        others = {name: scenario.per_case[name] for name in per_case_names(scenario) if name != self._name}
        held = held_text(self._held | others)
        return Chart(
            title=f"The action by {self._x_name} and {self._name}" + (f", for {held}" if held else ""),
            x_label=self._x_name,
            y_label=self._name,
            x_range=self._x_axis.ends,
            y_range=self._y_axis.ends,
            x_scale=self._x_axis.scale,
            y_scale=self._y_axis.scale,
            marks=[*self._regions(), *self._ghosts(), *self._cases(), *self._observation(drag)],
            zooms=False,
            is_plane=True,
            hint="Double-click to observe there."
            + " Point at a region to see what it holds." * (self._rows is not None),
            caption=self._caption(),
            read_out=self._read_out,
            pick=drag,
        )


def per_case_chart(analysis: Analysis, figure: Figure) -> Chart:
    """Return the chart of the decision regions over the evidence and the figure's per-case name."""
    name = choice_or_first(figure.subject, per_case_names(analysis.scenario))
    return _Builder(analysis, name, figure.scale, figure.shows_rows).chart()
