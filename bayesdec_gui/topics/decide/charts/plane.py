"""The charts of two numeric variables: decision regions, and heat maps with the decision boundaries on top."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.axis_choice import default_range
from bayesdec_gui.display.charts.figure import Figure, choice_or_first, other_variables_caption
from bayesdec_gui.display.charts.marks import Chart, Dot, Drag, Guide, HeatMap, Mark, Point, Range, Shape
from bayesdec_gui.display.formats import entered_text, number, probability, to_step
from bayesdec_gui.display.rule_words import coloured_actions
from bayesdec_gui.editing.edits import features, gaussians
from bayesdec_gui.editing.sheets.colours import MUTED, REJECTED, TEXT, ColourId, colours_of_actions
from bayesdec_gui.model.likelihoods.density import centre_and_spread
from bayesdec_gui.model.likelihoods.gaussian import Conditional
from bayesdec_gui.model.scenario import Scenario, variable
from bayesdec_gui.model.terms import terms
from bayesdec_gui.rules.bayes import Belief
from bayesdec_gui.rules.by_value import groups_shown
from bayesdec_gui.rules.gaussian_pair import GaussianPair
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.rules.rule_2d import Term
from bayesdec_gui.topics.decide.charts.cases import scatter_marks
from bayesdec_gui.topics.decide.charts.grid import DecisionGrid, region_name
from bayesdec_gui.topics.decide.charts.likeliest import IGNORES_THE_LOSSES, likeliest_class_policy
from bayesdec_gui.topics.decide.text.boundary import boundary_lines
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.numerals import rounded
from bayesdec_gui.util.words import join_words

_ANGLES = np.linspace(0, 2 * np.pi, 97)
_CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
_UNIT = re.compile(r"[ _.(\[]([^\W\d_]{1,3}|%)[)\]]?$")
_SHADES = 10
_LEAST_SPREAD_IN_CELLS = 0.25  # a class any narrower can slip between the grid's points
_BELOW_EVERY_VALUE = -1e299  # but above the −1e300 that the grid puts for NaN, so that impossible points stay blank
_LARGEST_LOG_DENSITY = 600  # keeps exp() from overflowing
Quantity = Callable[[Belief], Floats]
"""Computes the value that a heat map shows at each point."""


def _share_a_unit(names: Sequence[str], x_range: Range, y_range: Range) -> bool:
    """Return whether two variables are taken to have one unit, so that their axes get one scale.

    A scenario states no units. Names that end in one, as in "length_mm" or "length (cm)", settle it. Otherwise the
    ranges must be of like size.
    """
    shorter, longer = sorted(np.ptp([x_range, y_range], axis=1))
    first, second = ((match[1].lower() if (match := _UNIT.search(name)) else "") for name in names)
    return first == second and bool(longer < (8 if first else 3) * shorter)


def _nearly_square(x_range: Range, y_range: Range) -> tuple[Range, Range]:
    """Widen the shorter of two ranges, so that at one scale the plot is not a thin strip."""
    least = 0.75 * np.ptp([x_range, y_range], axis=1).max()

    def widened(ends: Range) -> Range:
        extra = max(float(least - (ends[1] - ends[0])) / 2, 0.0)
        return ends[0] - extra, ends[1] + extra

    return widened(x_range), widened(y_range)


class PlaneChartBuilder:
    """Builds charts of the same two variables, which share their ranges and one evaluation of the rule on a grid."""

    def __init__(self, analysis: Analysis, figure: Figure, names: Sequence[str], policy: Policy | None = None) -> None:
        """Prepare to chart the scenario's rule or, if a `policy` is given, the regions of that."""
        self.analysis, self.scenario, self.figure = analysis, analysis.scenario, figure
        self.is_own_rule = policy is None
        self._slicer = figure.slicer(analysis, names)
        plane = self._slicer.plane(*names)
        self.plane = plane if policy is None else replace(plane, policy=policy)
        self.x_range, self.y_range = (
            figure.ranges.get(name) or default_range(analysis, self._slicer.along(name)) for name in names
        )
        self._equal_units = _share_a_unit(names, self.x_range, self.y_range)
        if self._equal_units and not (figure.style.x_range or figure.style.y_range):
            self.x_range, self.y_range = _nearly_square(self.x_range, self.y_range)
        self.grid = DecisionGrid(self.plane, self.x_range, self.y_range, figure.detail)

    @cached_property
    def ignoring_losses(self) -> "PlaneChartBuilder":
        """The builder whose regions are those of the likeliest class, which may be the rule's own."""
        policy = likeliest_class_policy(self.plane.policy, self.scenario.classes)
        return PlaneChartBuilder(self.analysis, self.figure, self.plane.names, policy)

    def subject(self, names: Sequence[str]) -> tuple[int, str]:
        """Return the index and the name of the figure's subject among `names`, which defaults to the first."""
        name = choice_or_first(self.figure.subject, names)
        return names.index(name), name

    def chart(self, title: str, marks: list[Mark], heat_value: tuple[str, Quantity] | None = None) -> Chart:
        """Return a chart of `marks`, with the observation on top.

        A heat map gives the symbol and the function of its value as `heat_value`, which is then read out under the
        pointer in place of the posteriors.
        """

        def read_out(point: Point) -> str:
            x, y = self._nearest_valid(point)
            belief = self.plane.belief(np.array([x]), np.array([y]))
            steps = np.ptp([self.x_range, self.y_range], axis=1) / 1000
            coordinates = zip(self.plane.names, (x, y), steps, strict=True)
            where = ", ".join(f"{name} = {to_step(value, step)}" for name, value, step in coordinates)
            action = self.plane.policy.choose(belief)[0]
            if action < 0:  # the point is impossible
                values = []
            elif heat_value:
                symbol, quantity = heat_value
                values = [f"{symbol} {number(quantity(belief)[0])}"]
            else:
                posteriors = zip(self.scenario.classes, belief.posteriors[:, 0], strict=True)
                values = [f"{name} {probability(p)}" for name, p in posteriors]
            return "   ·   ".join(
                [f"{where}  →  {coloured_actions(self.analysis, self.plane.policy)[action]}", *values]
            )

        pair = GaussianPair.of_plane(self.plane) if self.is_own_rule else None
        equations = (
            [] if pair is None else [f"{what}: {text}." for what, text in boundary_lines(self.analysis.rule, pair)]
        )
        if len(equations) > 1:  # they would crowd the plot
            equations = []
        movable = []
        if self.plane.terms:
            movable.append("a centre")
        if self.plane.normals and not heat_value:
            movable.append("a square handle")
        movable.append("the observation")
        other_variables = other_variables_caption(self.analysis, self._slicer, self.plane.names)
        return Chart(
            title=title if self.is_own_rule else title + IGNORES_THE_LOSSES,
            x_label=self.plane.names[0],
            y_label=self.plane.names[1],
            x_range=self.x_range,
            y_range=self.y_range,
            marks=[*marks, *self._region_names, *self._ghosts, *self._observation_marks()],
            integer_x=variable(self.scenario, self.plane.names[0]).counts,
            is_plane=True,
            equal_units=self._equal_units,
            hint=f"Drag {join_words(movable, 'or')}. Double-click to observe there. Scroll to zoom.",
            caption=[*other_variables, *self._thin_class_warning(), *equations],
            read_out=read_out,
            pick=self._observation_drag(self.plane.names),
        )

    @cached_property
    def _region_names(self) -> list[Mark]:
        middles = self.grid.middles(self.grid.actions)
        return [region_name(at, self.plane.policy.actions[a], self.outlines[a]) for a, at in middles.items()]

    @cached_property
    def _ghosts(self) -> list[Mark]:
        """A faint outline of the pinned rule's regions, if it has the same variables."""
        pinned, names = self.analysis.checks.pinned, self.plane.names
        if pinned is None or not self.is_own_rule or pinned.rule.model.variables != self.analysis.rule.model.variables:
            return []
        held = self.scenario.observation if self.figure.hold else {}
        plane = pinned.rule.showing(names, held).plane(*names)
        regions = DecisionGrid(plane, self.x_range, self.y_range, self.figure.detail).regions()
        return [Shape([ring for rings in regions.values() for ring in rings], colour_id=MUTED, key="before")]

    def _thin_class_warning(self) -> list[str]:
        """Return a caption that names any classes too narrow for the grid to resolve at its default detail."""
        cell = np.ptp([self.x_range, self.y_range], axis=1) / Figure.detail

        def is_thin(term: Term) -> bool:
            x_cells = centre_and_spread(term.x_density)[1] / cell[0]
            y_cells = centre_and_spread(term.y_density)[1] / math.hypot(cell[1], term.shear * cell[0])
            return bool(min(x_cells, y_cells) < _LEAST_SPREAD_IN_CELLS)

        classes = zip(self.scenario.classes, self.plane.terms, strict=False)
        thin = [f"“{name}”" for name, class_terms in classes if any(map(is_thin, class_terms))]
        return [f"{join_words(thin)} is too thin to be drawn truly at this zoom."] if thin else []

    @cached_property
    def outlines(self) -> dict[int, list[Floats]]:
        """The polygons round each action's region, by action."""
        return self.grid.regions()

    def region_shapes(self) -> list[Shape]:
        """Return a filled shape for each action's region."""
        colour_ids, names = colours_of_actions(self.plane.policy.losses), self.plane.policy.actions
        return [
            Shape(rings, region=True, colour_id=colour_ids[a], key=names[a], is_answer=True)
            for a, rings in self.outlines.items()
        ]

    def class_marks(self, contours: bool) -> Iterator[Mark]:
        """Yield each class's draggable centre and, if `contours`, its contours at one and two standard deviations."""
        for k, name in enumerate(self.scenario.classes):
            if self.plane.normals:
                parts = self.plane.normals[k]
                # Parts that share a centre only shape the tails, so the commonest stands for them all.
                is_one = len(parts) > 1 and all(np.array_equal(each.mean, parts[0].mean) for each in parts)
                for normal in [max(parts, key=lambda each: each.weight)] if is_one else parts:
                    if contours:
                        yield from self._ellipses(k, name, normal)
                    yield self._centre_dot(k, name, Point(*normal.mean), None if is_one else normal.part)
            if self.plane.independent:
                if contours:
                    yield self._density_contours(k, name)
                centre = Point(*(centre_and_spread(each)[0] for each in self.plane.independent[k]))
                yield self._centre_dot(k, name, centre, None)

    def _density_contours(self, k: int, name: str) -> Shape:
        """Return the contours of class k's density, if its two variables are independent.

        They lie 0.5 and 2 below the peak of the log density, as a normal's do at one and two standard deviations.
        """
        z_scores = np.linspace(-1, 1, 9)
        log_peak = sum(
            max(part.log_density(part.quantiles(z_scores)).max() + math.log(weight) for weight, part in density.parts)
            for density in self.plane.independent[k]
        )
        rings_by_level = self.grid.outlines(self.grid.log_likelihoods[k], [log_peak - 0.5, log_peak - 2])
        return Shape([ring for rings in rings_by_level for ring in rings], width=1.5, colour_id=k, key=name)

    def _centre_dot(self, k: int, name: str, at: Point, part: int | None) -> Dot:
        """Return the dot that drags class k, or only the mixture component `part` of it."""

        def move(start: Point, end: Point, pixel: Point) -> Scenario:
            scenario = self.scenario
            for axis, variable_name in enumerate(self.plane.names):
                target = at[axis] + end[axis] - start[axis]
                scenario = features.move_class(scenario, variable_name, k, at[axis], target, pixel[axis], part)
            return scenario

        return Dot(at, "centre", name, colour_id=k, drag=Drag(f"“{name}”", move))

    def _ellipses(self, k: int, name: str, normal: Conditional) -> Iterator[Mark]:
        """Yield a normal's ellipses at one and two standard deviations, and a handle on each axis of the outer one."""
        units = np.ptp([self.x_range, self.y_range], axis=1)
        semi_axes = gaussians.semi_axes(normal.covariance, units)
        yield Shape([normal.mean + sds * (semi_axes @ _CIRCLE).T for sds in (1, 2)], width=1.5, colour_id=k, key=name)

        def handle(axis: int) -> Dot:
            def move(_: Point, end: Point, __: Point) -> Scenario:
                tip = (np.array(end) - normal.mean) / 2
                return features.reshape_class(
                    self.scenario,
                    self.plane.names,
                    k,
                    normal.part,
                    gaussians.EllipseDrag(normal.mean, semi_axes, axis, tip, units),
                )

            at = Point(*(normal.mean + 2 * semi_axes[:, axis]))
            return Dot(at, "handle", colour_id=k, drag=Drag(f"the shape of “{name}”", move), screen_only=True)

        yield from map(handle, range(2))

    def _observation_marks(self) -> list[Mark]:
        """Return a dot at the observation if both variables are observed, or a line if only one is."""
        x, y = (self.scenario.observation.get(name) for name in self.plane.names)
        if x is not None and y is not None:
            label = f"({entered_text(x)}, {entered_text(y)})"
            return [Dot(Point(x, y), "observation", label, drag=self._observation_drag(self.plane.names))]
        return [
            Guide(at, f"{name} = {entered_text(at)}", is_y, handle=True, drag=self._observation_drag([name]))
            for name, at, is_y in zip(self.plane.names, (x, y), (False, True), strict=True)
            if at is not None
        ]

    def _observation_drag(self, names: Sequence[str]) -> Drag:
        """Return the drag that observes the named variables at the pointer."""

        def move(_: Point, end: Point, pixel: Point) -> Scenario:
            values = zip(self.plane.names, self._nearest_valid(Point(*map(rounded, end, pixel))), strict=True)
            return features.observe(self.scenario, {name: value for name, value in values if name in names})

        return Drag("the observation", move)

    def _nearest_valid(self, point: Point) -> Point:
        """Return the point with any variable that is a count rounded to a whole number."""
        pairs = zip(self.plane.names, point, strict=True)
        return Point(*(float(round(v)) if variable(self.scenario, name).counts else v for name, v in pairs))


def regions(builder: PlaneChartBuilder) -> Chart:
    """Return the chart of the decision regions, with the classes' contours and any data on top."""
    data = builder.analysis.data if builder.figure.shows_rows else None
    groups = groups_shown(builder.analysis.rule)
    classes = list(builder.class_marks(contours=True))
    keys = () if any(each.key for each in classes) else builder.scenario.classes
    points, caption = ([], []) if data is None else scatter_marks(data, builder.plane.names, groups, keys)
    chart = builder.chart("Decision regions", [*builder.region_shapes(), _boundaries(builder), *points, *classes])
    return replace(chart, caption=[*caption, *chart.caption])


def _boundaries(builder: PlaneChartBuilder) -> Shape:
    return Shape(
        [ring for rings in builder.outlines.values() for ring in rings], width=1.0, colour_id=TEXT, is_answer=True
    )


def _heat_map(
    builder: PlaneChartBuilder,
    title: str,
    symbol: str,
    quantity: Quantity,
    colour_id: ColourId,
    span: Range | None = None,
) -> Chart:
    """Return a heat map of `quantity`, with a colour scale over `span` or else over the values in view.

    The shades are nested polygons rather than pixels, so that they export as vectors.
    """
    values = np.where(builder.grid.actions < 0, np.nan, quantity(builder.grid.belief))
    finite = values[np.isfinite(values)]
    if span is None:
        span = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    low, high = span
    # An end that is all but zero reads better in the legend as 0.
    low = 0.0 if abs(low) < 1e-3 * (high - low) else low
    high = 0.0 if abs(high) < 1e-3 * (high - low) else high
    levels = np.linspace(low, high, _SHADES + 1)[:-1].tolist() if high - low > 1e-9 * abs(high) else [low]
    layers = builder.grid.outlines(values, [_BELOW_EVERY_VALUE, *levels[1:]])
    marks: list[Mark] = [HeatMap(layers, levels, (number(low, 3), number(high, 3)), colour_id=colour_id, key=symbol)]
    marks += [region for region in builder.region_shapes() if region.colour_id == REJECTED]
    return builder.chart(
        title, [*marks, _boundaries(builder), *builder.class_marks(contours=False)], (symbol, quantity)
    )


def _posterior_map(builder: PlaneChartBuilder, title: str) -> Chart:
    k, name = builder.subject(builder.scenario.classes)
    return _heat_map(builder, title, f"P({name}|x)", lambda belief: belief.posteriors[k], k, (0.0, 1.0))


def posterior(builder: PlaneChartBuilder) -> Chart:
    """Return the heat map of one class's posterior P(C|x)."""
    return _posterior_map(builder, "Posterior")


def least_risk(builder: PlaneChartBuilder) -> Chart:
    """Return the heat map of the least conditional risk of any action, or of the highest expected utility."""
    words, policy = terms(builder.scenario), builder.plane.policy

    def quantity(belief: Belief) -> Floats:
        return words.sign * policy.risks(belief.posteriors).min(axis=0)

    return _heat_map(builder, f"{words.best.capitalize()} {words.risk}", f"{words.symbol}(α|x)", quantity, MUTED)


def discriminant_risk(builder: PlaneChartBuilder) -> Chart:
    """Return the heat map of one action's discriminant function −R(α|x)."""
    action, name = builder.subject(builder.scenario.actions)
    loss, colour_id = (
        builder.plane.policy.typical_losses[:, action],
        colours_of_actions(builder.analysis.losses)[action],
    )
    return _heat_map(
        builder, "Discriminant function", f"−R({name}|x)", lambda belief: -loss @ belief.posteriors, colour_id
    )


def discriminant_posterior(builder: PlaneChartBuilder) -> Chart:
    """Return the heat map of one class's discriminant function P(C|x)."""
    return _posterior_map(builder.ignoring_losses, "Discriminant function")


def discriminant_joint(builder: PlaneChartBuilder) -> Chart:
    """Return the heat map of one class's discriminant function p(x|C) P(C)."""
    k, name = builder.subject(builder.scenario.classes)

    def quantity(belief: Belief) -> Floats:
        return np.exp(np.minimum(belief.log_posteriors[k] + belief.log_evidence, _LARGEST_LOG_DENSITY))

    return _heat_map(builder.ignoring_losses, "Discriminant function", f"p(x|{name}) P({name})", quantity, k)
