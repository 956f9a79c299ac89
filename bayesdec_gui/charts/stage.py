"""What the charts along one variable share: samples, regions, thresholds and the observation."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from bayesdec_gui.charts.marks import Band, Bars, Chart, Curve, Dot, Doubt, Drag, Guide, Mark, Point, Range
from bayesdec_gui.charts.samples import Samples, home_range, points_in, shows_bars
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.decision.axis_rule import AxisRule
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.edits.features import observe
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.tables.inks import ADDED, QUIET, Ink, action_inks
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.numerals import rounded, tidy
from bayesdec_gui.text.formats import entered, number, probability, to_step
from bayesdec_gui.text.rule import edge_texts, keyed_actions

Quantity = Callable[[Samples], Floats]

_LINE_HINT = "Drag a curve or a marker. Double-click to observe there. Scroll to zoom."
_FIXED_HINT = "Double-click to observe there. Scroll to zoom."
_OUTCOME_HINT = "Double-click an outcome to observe it."


class Stage:
    def __init__(self, analysis: Analysis, rule: AxisRule, x_range: Range | None, held: bool) -> None:
        self.analysis, self.scenario, self.rule, self.held = analysis, analysis.scenario, rule, held
        self.x_range = x_range or home_range(analysis, rule)
        self.bars = shows_bars(rule, self.x_range)
        self.action_inks = action_inks(analysis)
        self.outcomes = rule.outcomes

    @cached_property
    def samples(self) -> Samples:
        trial = self.analysis.trial
        return Samples(self.rule, points_in(self.rule, self.x_range, [trial.at] if trial else []))

    @cached_property
    def observed(self) -> float | None:
        return self.rule.position_of(self.scenario.observation)

    def series(
        self,
        quantity: Quantity,
        names: Sequence[str],
        inks: Sequence[Ink],
        drags: Sequence[Drag | None] = (),
        chosen: bool = False,
    ) -> list[Mark]:
        """A curve or a set of bars for each row. With `chosen`, rows are actions and the best is stressed."""
        samples, marks = self.samples, list[Mark]()
        values = quantity(samples)
        slot = 0.8 / len(values)
        for i, (y, name, ink) in enumerate(zip(values, names, inks, strict=False)):
            drag = drags[i] if drags else None
            if self.bars:
                labels = [probability(value) for value in y] if 0 < len(self.outcomes) <= 12 else []
                pale = (samples.actions != i).tolist() if chosen else []
                marks.append(
                    Bars(samples.x, y, (i + 0.5) * slot - 0.4, slot, labels, pale, ink=ink, key=name, drag=drag)
                )
            else:
                marks.append(Curve(samples.x, y, 1.3 if chosen else 2.0, ink=ink, key=name, drag=drag))
        if self.bars:
            return marks
        for low, high, action in samples.stretches if chosen else ():
            if action < len(values):
                part = samples.between(low, high)
                marks.append(Curve(samples.x[part], values[action, part], 3.2, ink=inks[action]))
        if self.observed is not None:
            here = quantity(self._at_observation)[:, 0]
            marks += [Dot(Point(self.observed, y), ink=ink) for y, ink in zip(here, inks, strict=False)]
        return marks

    def chart(
        self,
        title: str,
        y_label: str,
        y_range: Range,
        marks: list[Mark],
        quantity: Quantity,
        names: Sequence[str],
    ) -> Chart:
        def read_out(point: Point) -> str:
            x = self._snapped(point.x)
            here = Samples(self.rule, np.array([x]))
            where = self.outcomes[int(x)] if self.outcomes else to_step(x, np.ptp(self.x_range) / 1000)
            values = [f"{name} {number(y)}" for name, (y,) in zip(names, quantity(here), strict=False) if y == y]
            action = keyed_actions(self.analysis)[here.actions[0]]
            return "   ·   ".join([f"{self.rule.name} = {where}  →  {action}", *values])

        return Chart(
            title=title,
            x_label=self.rule.name,
            y_label=y_label,
            x_range=self.x_range,
            y_range=y_range,
            marks=[*self._regions, *marks, *self._guides],
            x_names=self.outcomes,
            whole_x=self.rule.is_discrete,
            read_out=read_out,
            hint=_OUTCOME_HINT if self.outcomes else _LINE_HINT if self.rule.has_densities else _FIXED_HINT,
            pick=self._observe,
        )

    @cached_property
    def _at_observation(self) -> Samples:
        return Samples(self.rule, np.array([self.observed]))

    @cached_property
    def _regions(self) -> list[Mark]:
        names = self.rule.policy.actions
        marks: list[Mark] = [
            Band(low, high, names[a], ink=self.action_inks[a]) for low, high, a in self.samples.stretches
        ]
        metrics = Metrics.of(self.analysis) if self.analysis.data and self.rule is self.analysis.rule.axis else None
        if metrics and isinstance(metrics.cut_intervals, list):
            cuts, (low, high) = zip(self.rule.thresholds, metrics.cut_intervals, strict=False), self.x_range
            marks += [Doubt(*each, key="95% interval of a cut") for cut, each in cuts if low <= cut.at <= high]
        return marks

    @cached_property
    def _guides(self) -> list[Mark]:
        guides: list[Mark] = []
        if isinstance(self.rule, Rule1D):
            texts = edge_texts(self.rule)
            guides += [Guide(each.at, texts[each.at], dash="dashed") for each in self.rule.thresholds]
        if (trial := self.analysis.trial) is not None:
            shown = {guide.at for guide in guides if isinstance(guide, Guide)}
            best = [
                at for at in trial.least_error.thresholds if at not in shown and self.x_range[0] < at < self.x_range[1]
            ]
            name = "for error" if trial.is_counted else "least error"
            guides += [Guide(at, name, dash="dotted", ink=QUIET) for at in best]
            drag = Drag("your threshold", self._move_trial)
            guides.append(Guide(trial.at, f"x̂ = {entered(trial.at)}", handle=True, ink=ADDED, drag=drag))
        if self.observed is not None:
            label = f"x = {self.outcomes[int(self.observed)] if self.outcomes else entered(tidy(self.observed))}"
            guides.append(Guide(self.observed, label, handle=True, drag=self._observe))
        return guides

    @property
    def _observe(self) -> Drag:
        def move(_: Point, end: Point, pixel: Point) -> Scenario:
            x = self._snapped(rounded(end.x, pixel.x))
            return observe(self.scenario, self.rule.observation_at(x))

        return Drag("the observation", move)

    def _move_trial(self, _: Point, end: Point, pixel: Point) -> Scenario:
        at = np.floor(end.x) + 0.5 if self.rule.is_discrete else rounded(end.x, pixel.x)
        return replace(self.scenario, trial_threshold=float(at))

    def _snapped(self, x: float) -> float:
        if self.outcomes:
            x = min(max(x, 0), len(self.outcomes) - 1)
        return float(round(x)) if self.rule.is_discrete else x
