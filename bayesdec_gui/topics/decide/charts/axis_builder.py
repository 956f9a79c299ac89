"""Builds the parts that all charts along one variable share: series, regions, thresholds and the observation."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.check_setup import Pin
from bayesdec_gui.analysis.figures import known_cut_intervals, trial_on_line
from bayesdec_gui.display.charts.axis_choice import default_range, scale_of
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import (
    Band,
    Bars,
    Chart,
    Curve,
    Dot,
    Drag,
    Guide,
    IntervalBand,
    Mark,
    Point,
    Range,
)
from bayesdec_gui.display.charts.plot import axis_names
from bayesdec_gui.display.charts.scales import Scale
from bayesdec_gui.display.charts.tracing import Tracer
from bayesdec_gui.display.formats import entered_text, number, probability, to_step
from bayesdec_gui.display.rule_words import coloured_actions, edge_texts
from bayesdec_gui.editing.sheets.colours import HIGHLIGHT, MUTED, ColourId, colours_of_actions
from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.model.scenario import has_uncertain_inputs
from bayesdec_gui.model.terms import shown_actions
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.topics.decide.charts.axis_drags import AxisDrags
from bayesdec_gui.topics.decide.charts.likeliest import likeliest_class_policy
from bayesdec_gui.topics.decide.charts.samples import Samples, axis_height, points_in, shows_bars
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.numerals import round_significant

Quantity = Callable[[Samples], Floats]
"""Computes what a chart plots, as series × points."""

_DRAG_HINT = "Drag a curve or a line. Double-click to observe there. Scroll to zoom."
_NO_DRAG_HINT = "Double-click to observe there. Scroll to zoom."
_OUTCOME_HINT = "Double-click an outcome to observe it."
_BAR_GROUP_WIDTH = 0.8  # of all the bars at one x, which leaves a gap before the next x
_MOST_LABELLED_OUTCOMES = 12
_MOST_BOLD_CURVES = 30  # more would run together, unless they are thin
_FEW_DENSITIES = 30  # are quicker to evaluate again than to keep
_MOST_ROWS = 3  # of plots that share a figure's height; with more, the figure grows
_LONGEST_NAME = 14  # of a variable, in the label of the observation


def _chosen_parts(samples: Samples, values: Floats) -> Iterator[tuple[int, Floats, Floats]]:
    """Yield each stretch of an action's row over which it is chosen. Of many, each action's are joined, with gaps."""
    stretches = [(part, action) for part, action in samples.stretches if action < len(values)]
    if len(stretches) <= _MOST_BOLD_CURVES:
        yield from ((action, samples.x[part], values[action, part]) for part, action in stretches)
        return
    parts_of = defaultdict[int, list[slice]](list)
    for part, action in stretches:
        if part.stop > part.start:
            parts_of[action].append(part)
    for action, parts in parts_of.items():
        if len(parts) == 1:
            yield action, samples.x[parts[0]], values[action, parts[0]]
            continue
        # Each part's last point is given twice, and the second becomes the gap.
        points = np.array([i for part in parts for i in (*range(part.start, part.stop), part.stop - 1)])
        y = values[action, points]
        y[np.cumsum([part.stop - part.start + 1 for part in parts]) - 1] = np.nan
        yield action, samples.x[points], y


class AxisChartBuilder:
    """Builds charts along one variable, which share their x range and their sample points."""

    def __init__(
        self, analysis: Analysis, rule: AxisRule, figure: Figure, name: str, held: Mapping[str, Value]
    ) -> None:
        """Prepare to chart `rule` along the variable `name`, over the figure's range for that or else the default one.

        If the rule is a slice, `held` has the values at which the other variables are fixed.
        """
        self.analysis, self.scenario, self.rule, self.figure = analysis, analysis.scenario, rule, figure
        self._held, self.others_held = held, bool(held)
        scale = scale_of(rule, figure.scale)
        self.x_range = figure.ranges.get(name) or default_range(analysis, rule, scale)
        self.scale = scale if scale.can_show(self.x_range) else Scale.LINEAR
        self.uses_bars = shows_bars(rule, self.x_range)
        self.action_colours = colours_of_actions(rule.policy.losses)
        self.outcomes, self._rows = rule.outcomes, min(len(figure.plots), _MOST_ROWS)
        self._drags = AxisDrags(self.scenario, rule)
        self._samples: Samples | None = None
        self._keeps_points = self._ignores_losses = False

    @property
    def samples(self) -> Samples:
        """The rule evaluated at the points to draw, which `trace` may add to."""
        if self._samples is None:
            trial = trial_on_line(self.analysis)
            cuts = [*(each.at for each in self.rule.thresholds), *([trial.at] if trial else [])]
            if isinstance(rule := self.rule, DensityRule) and len(rule.densities) > _FEW_DENSITIES:
                lasting, x = self._lasting_samples(rule), points_in(rule, self.x_range, cuts, self.scale)
                self._samples = lasting.with_points(x[lasting.x.take(lasting.x.searchsorted(x), mode="clip") != x])
            else:
                self._samples = Samples(rule, points_in(rule, self.x_range, cuts, self.scale), self.scale)
        return self._samples

    def _lasting_samples(self, rule: DensityRule) -> Samples:
        """Return the samples that the densities alone call for. The latest are kept, since most edits leave those."""
        key = rule.densities, self.x_range, self.scale, self._rows
        latest = self.analysis.model_cache.computed("samples", lambda: deque[tuple[object, Samples]](maxlen=1))
        for known, samples in tuple(latest):
            if known == key:
                return samples.under(rule)
        samples = Samples(rule, points_in(rule, self.x_range, [], self.scale), self.scale)
        if not self.uses_bars and (top := axis_height(self.scale.positions(samples.x), samples.likelihoods)) > 1e-290:
            tracer = Tracer(self.x_range, (0.0, top), self.scale, rows=self._rows, whole_x=rule.is_discrete)
            samples = tracer.refine(samples, lambda each: (each.x, each.likelihoods), Samples.with_points)
        latest.append((key, samples))
        return samples.under(rule)

    def trace(self, quantity: Quantity, y_range: Range, y_scale: Scale = Scale.LINEAR) -> None:
        """Add to `samples` the points that the curves of `quantity` need to be drawn truly on such a y axis."""
        if self.uses_bars or self._keeps_points:
            return
        axes = [(y_range, y_scale)]
        if (asked := self.figure.style.y_range) is not None:
            axes.append((asked, y_scale if y_scale.can_show(asked) else Scale.LINEAR))
        for ends, scale in axes:
            tracer = Tracer(self.x_range, ends, self.scale, scale, self._rows, self.rule.is_discrete)
            self._samples = tracer.refine(self.samples, lambda each: (each.x, quantity(each)), Samples.with_points)

    def keep_points(self, x: Floats) -> None:
        """Draw every chart from now on at these points, and at no others."""
        self._samples, self._keeps_points = Samples(self.rule, x, self.scale), True
        if (other := self._without_losses) is not None:
            other.keep_points(x)

    @property
    def points(self) -> Floats:
        """Every point that some chart has been drawn at so far."""
        other = self.__dict__.get("_without_losses")
        return self.samples.x if other is None else np.union1d(self.samples.x, other.samples.x)

    @property
    def ignoring_losses(self) -> "AxisChartBuilder":
        """The builder whose regions are those of the likeliest class, which is this one if they are the rule's own."""
        return self._without_losses or self

    @cached_property
    def _without_losses(self) -> "AxisChartBuilder | None":
        if (policy := likeliest_class_policy(self.rule.policy, self.scenario.classes)) is None:
            return None
        figure = replace(self.figure, ranges={self.rule.name: self.x_range})
        other = AxisChartBuilder(self.analysis, replace(self.rule, policy=policy), figure, self.rule.name, self._held)
        other.scale, other._ignores_losses = self.scale, True
        return other

    @cached_property
    def observed(self) -> float | None:
        """The x of the observation, or None if this variable is not observed."""
        return self.rule.position_of(self.scenario.observation)

    def series(
        self,
        quantity: Quantity,
        names: Sequence[str],
        colour_ids: Sequence[ColourId],
        drags: Sequence[Drag | None] = (),
        highlight_chosen: bool = False,
    ) -> list[Mark]:
        """Return a curve, or a set of bars, for each row of `quantity`. Curves get a dot at the observation.

        With `highlight_chosen`, the rows are actions, and each one stands out wherever the rule chooses it.
        """
        samples, marks = self.samples, list[Mark]()
        values = quantity(samples)
        bar_width = _BAR_GROUP_WIDTH / len(values)
        usual, thin, thick = (2.0, 1.3, 3.2) if len(values) <= _MOST_BOLD_CURVES else (1.0, 1.0, 2.0)
        for i, (y, name, colour_id) in enumerate(zip(values, names, colour_ids, strict=False)):
            drag = drags[i] if drags else None
            if self.uses_bars:
                labels = (
                    [probability(value) for value in y] if 0 < len(self.outcomes) <= _MOST_LABELLED_OUTCOMES else []
                )
                pale = (samples.actions != i).tolist() if highlight_chosen else []
                offset = (i + 0.5) * bar_width - _BAR_GROUP_WIDTH / 2
                marks.append(
                    Bars(samples.x, y, offset, bar_width, labels, pale, colour_id=colour_id, key=name, drag=drag)
                )
            else:
                marks.append(
                    Curve(samples.x, y, thin if highlight_chosen else usual, colour_id=colour_id, key=name, drag=drag)
                )
        if self.uses_bars:
            return marks
        if highlight_chosen:
            for action, x, y in _chosen_parts(samples, values):
                marks.append(Curve(x, y, thick, colour_id=colour_ids[action], is_answer=True))
        if self.observed is not None:
            heights = quantity(self._at_observation)[:, 0].tolist()
            marks += [
                Dot(Point(self.observed, y), colour_id=colour_id)
                for y, colour_id in zip(heights, colour_ids, strict=False)
            ]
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
        """Return a chart of `marks`, with the decision regions behind them and the vertical guides in front.

        Under the pointer, it reads out the action and each row of `quantity`, labelled by `names`.
        """

        def read_out(point: Point) -> str:
            x = self._drags.nearest_valid(point.x)
            here = Samples(self.rule, np.array([x]), self.scale)
            length = float(np.ptp(self.scale.positions(self.x_range)))
            where = self.outcomes[int(x)] if self.outcomes else to_step(x, self.scale.step(x, length / 1000))
            heights = zip(names, quantity(here)[:, 0], strict=False)
            values = [f"{name} {number(y)}" for name, y in heights if not np.isnan(y)]
            action = coloured_actions(self.analysis, self.rule.policy)[here.actions[0]]
            return "   ·   ".join([f"{self.rule.name} = {where}  →  {action}", *values])

        return Chart(
            title=title,
            x_label=self.rule.name,
            y_label=y_label.replace("p(x", "p(ln x") if self.scale is Scale.LOG else y_label,
            x_scale=self.scale,
            x_range=self.x_range,
            y_range=y_range,
            marks=[*self._regions, *marks, *self._guides],
            x_names=self.outcomes,
            integer_x=self.rule.is_discrete,
            read_out=read_out,
            hint=self._hint,
            pick=self._drags.observation,
        )

    @property
    def _hint(self) -> str:
        if self.outcomes:
            return _OUTCOME_HINT
        return _DRAG_HINT if self.rule.has_densities else _NO_DRAG_HINT

    @cached_property
    def _at_observation(self) -> Samples:
        return Samples(self.rule, np.array([self.observed]), self.scale)

    @cached_property
    def _regions(self) -> list[Mark]:
        """A band for each decision region, and for the bootstrap interval of each threshold in view."""
        names = shown_actions(self.scenario, self.rule.policy.actions)
        marks: list[Mark] = [
            Band(low, high, names[a], colour_id=self.action_colours[a], is_answer=True)
            for low, high, a in self.samples.regions
        ]
        if self.rule is self.analysis.axis:
            low, high = self.x_range
            for threshold, interval in zip(self.rule.thresholds, known_cut_intervals(self.analysis), strict=False):
                if low <= threshold.at <= high:
                    marks.append(IntervalBand(*interval, key="95% interval of a cut", is_answer=True))
        if isinstance(self.rule, Rule1D) and has_uncertain_inputs(self.scenario) and not self._ignores_losses:
            marks += self._credible_bands(self.rule)
        return marks

    def _credible_bands(self, line: Rule1D) -> list[Mark]:
        from bayesdec_gui.topics.uncertainty.result import credible_bands, has_bands  # loaded only where it applies

        if not has_bands(self.analysis, line):
            return []
        bands = self.analysis.peek(credible_bands(self.analysis, line, self._held)) or []
        return [IntervalBand(*each, key="95% credible band", is_answer=True) for each in bands]

    @cached_property
    def _guides(self) -> list[Mark]:
        """Vertical lines at the thresholds, at the user's own and the least-error ones, and at the observation."""
        guides: list[Mark] = []
        if isinstance(self.rule, Rule1D):
            texts = edge_texts(self.rule)
            for j, each in enumerate(self.rule.thresholds):
                own = self._drags.cut(j) if self.rule.policy.has_fixed_cuts else None
                guides.append(Guide(each.at, texts[each.at], dash="dashed", is_answer=True, handle=bool(own), drag=own))
        if (pinned := self.analysis.checks.pinned) is not None and not self._ignores_losses:
            guides = [*self._ghosts(pinned), *guides]
        if (trial := trial_on_line(self.analysis)) is not None:
            shown = {guide.at for guide in guides if isinstance(guide, Guide)}
            least_error = [
                at for at in trial.least_error_thresholds if at not in shown and self.x_range[0] < at < self.x_range[1]
            ]
            name = "likeliest class" if trial.is_counted else "least error"
            guides += [Guide(at, name, dash="dotted", colour_id=MUTED, is_answer=True) for at in least_error]
            drag = self._drags.trial
            guides.append(Guide(trial.at, f"x̂ = {entered_text(trial.at)}", handle=True, colour_id=HIGHLIGHT, drag=drag))
        if self.observed is not None:
            value = self.outcomes[int(self.observed)] if self.outcomes else round_significant(self.observed)
            label = f"{self.rule.name if len(self.rule.name) <= _LONGEST_NAME else 'x'} = {entered_text(value)}"
            guides.append(Guide(self.observed, label, handle=True, drag=self._drags.observation))
        return guides

    def _ghosts(self, pinned: Pin) -> list[Mark]:
        """Return a faint line at each threshold of the pinned rule that has moved since."""
        if self.rule.name not in axis_names(pinned.scenario):
            return []
        known = {each.name for each in pinned.rule.model.variables}
        held = {name: x for name, x in self.scenario.observation.items() if self.others_held and name in known}
        before = pinned.rule.axis or pinned.rule.showing([self.rule.name], held).along(self.rule.name)
        if not isinstance(before, Rule1D):
            return []
        present, texts = {each.at for each in self.rule.thresholds}, edge_texts(before)
        moved = (each.at for each in before.thresholds if each.at not in present)
        return [Guide(at, f"before: {texts[at]}", dash="dotted", colour_id=MUTED) for at in moved]
