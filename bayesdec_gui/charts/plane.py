"""The charts of two numbers: decision regions, and heat maps under their boundaries."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from bayesdec_gui.charts.cases import clouds
from bayesdec_gui.charts.field import Field
from bayesdec_gui.charts.figure import Figure, about_the_others, first_fitting
from bayesdec_gui.charts.marks import Chart, Dot, Drag, Guide, Mark, Point, Ramp, Range, Shape
from bayesdec_gui.charts.samples import home_range
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.bayes import Belief
from bayesdec_gui.core.decision.gaussian_pair import GaussianPair
from bayesdec_gui.core.edits import features, gaussians
from bayesdec_gui.core.model.likelihoods.density import centre_and_spread
from bayesdec_gui.core.model.likelihoods.gaussian import Conditional
from bayesdec_gui.core.model.scenario import Scenario, variable
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.tables.inks import QUIET, REJECTED, TEXT, Ink, action_inks
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.numerals import rounded
from bayesdec_gui.text.boundary import boundary_lines
from bayesdec_gui.text.formats import entered, listed, number, probability, to_step
from bayesdec_gui.text.rule import keyed_actions

_CIRCLE = np.array([np.cos(turn := np.linspace(0, 2 * np.pi, 97)), np.sin(turn)])
_SHADES = 10
Quantity = Callable[[Belief], Floats]


class PlaneStage:
    def __init__(self, analysis: Analysis, figure: Figure, names: Sequence[str]) -> None:
        self.analysis, self.scenario, self.figure = analysis, analysis.scenario, figure
        self._slicer = figure.slicer(analysis, names)
        self.plane = self._slicer.plane(*names)
        self.x_range, self.y_range = (
            figure.ranges.get(name) or home_range(analysis, self._slicer.along(name)) for name in names
        )
        self.field = Field(self.plane, self.x_range, self.y_range, figure.detail)

    def subject(self, names: Sequence[str]) -> tuple[int, str]:
        name = first_fitting(self.figure.subject, names)
        return names.index(name), name

    def chart(self, title: str, marks: list[Mark], extra: tuple[str, Quantity] | None = None) -> Chart:
        def read_out(point: Point) -> str:
            x, y = self._snapped(point)
            belief = self.plane.belief(np.array([x]), np.array([y]))
            steps = np.ptp([self.x_range, self.y_range], axis=1) / 1000
            where = ", ".join(f"{n} = {to_step(v, s)}" for n, v, s in zip(self.plane.names, (x, y), steps, strict=True))
            action = self.plane.policy.choose(belief)[0]
            pairs = zip(self.scenario.classes, belief.posteriors[:, 0], strict=True)
            values = (
                [f"{extra[0]} {number(extra[1](belief)[0])}"] if extra else [f"{n} {probability(p)}" for n, p in pairs]
            )
            return "   ·   ".join([f"{where}  →  {keyed_actions(self.analysis)[action]}", *values * bool(action >= 0)])

        pair = GaussianPair.of_plane(self.plane)
        equations = [] if pair is None else [f"{what}: {text}." for what, text in boundary_lines(self.analysis, pair)]
        equations = equations if len(equations) == 1 else []  # more would crowd the plot
        movable = ["a centre"] * bool(self.plane.terms) + ["a square handle"] * bool(self.plane.normals and not extra)
        return Chart(
            title=title,
            x_label=self.plane.names[0],
            y_label=self.plane.names[1],
            x_range=self.x_range,
            y_range=self.y_range,
            marks=[*marks, *self._observation()],
            whole_x=variable(self.scenario, self.plane.names[0]).counts,
            flat=True,
            hint=f"Drag {listed([*movable, 'the observation'], 'or')}. Double-click to observe there. Scroll to zoom.",
            caption=[*about_the_others(self.analysis, self._slicer, self.plane.names), *self._too_thin(), *equations],
            read_out=read_out,
            pick=self._observing(self.plane.names),
        )

    def _too_thin(self) -> list[str]:
        """Classes that slip between the grid's points, even at its finest."""
        cell = np.ptp([self.x_range, self.y_range], axis=1) / Figure.detail
        thin = [
            f"“{name}”"
            for name, terms in zip(self.scenario.classes, self.plane.terms, strict=False)
            if any(
                min(
                    centre_and_spread(each.across)[1] / cell[0],
                    centre_and_spread(each.up)[1] / math.hypot(cell[1], each.shear * cell[0]),
                )
                < 0.25
                for each in terms
            )
        ]
        return [f"{listed(thin)} is too thin to be drawn truly at this zoom."] * bool(thin)

    @cached_property
    def outlines(self) -> dict[int, list[Floats]]:
        return self.field.regions()

    def regions(self) -> list[Shape]:
        inks, names = action_inks(self.analysis), self.plane.policy.actions
        return [Shape(rings, region=True, ink=inks[a], key=names[a]) for a, rings in self.outlines.items()]

    def classes(self, contours: bool) -> Iterator[Mark]:
        """Each class's centre to drag and, if wanted, its contours at one and two standard deviations."""
        for k, name in enumerate(self.scenario.classes):
            for normal in self.plane.normals[k] if self.plane.normals else ():
                if contours:
                    yield from self._ellipses(k, name, normal)
                yield self._centre(k, name, Point(*normal.mean), normal.part)
            for densities in self.plane.independent[k : k + 1]:
                if contours:
                    scores = np.linspace(-1, 1, 9)
                    peak = sum(
                        max(p.log_density(p.quantiles(scores)).max() + math.log(w) for w, p in d.parts)
                        for d in densities
                    )
                    rings = self.field.outlines(self.field.log_likelihoods[k], [peak - 0.5, peak - 2])
                    yield Shape([ring for level in rings for ring in level], width=1.5, ink=k, key=name)
                yield self._centre(k, name, Point(*(centre_and_spread(each)[0] for each in densities)), None)

    def _centre(self, k: int, name: str, at: Point, part: int | None) -> Dot:
        def move(start: Point, end: Point, pixel: Point) -> Scenario:
            scenario = self.scenario
            for axis, each in enumerate(self.plane.names):
                to = at[axis] + end[axis] - start[axis]
                scenario = features.move_class(scenario, each, k, at[axis], to, pixel[axis], part)
            return scenario

        return Dot(at, "centre", name, ink=k, drag=Drag(f"“{name}”", move))

    def _ellipses(self, k: int, name: str, normal: Conditional) -> Iterator[Mark]:
        units = np.ptp([self.x_range, self.y_range], axis=1)
        halves = gaussians.semi_axes(normal.covariance, units)
        yield Shape([normal.mean + sds * (halves @ _CIRCLE).T for sds in (1, 2)], width=1.5, ink=k, key=name)

        def handle(which: int) -> Dot:
            def move(_: Point, end: Point, __: Point) -> Scenario:
                tip = (np.array(end) - normal.mean) / 2
                return features.reshape_class(
                    self.scenario,
                    self.plane.names,
                    k,
                    normal.part,
                    gaussians.Pull(normal.mean, halves, which, tip, units),
                )

            at = Point(*(normal.mean + 2 * halves[:, which]))
            return Dot(at, "handle", ink=k, drag=Drag(f"the shape of “{name}”", move), screen_only=True)

        yield from map(handle, range(2))

    def _observation(self) -> list[Mark]:
        x, y = (self.scenario.observation.get(name) for name in self.plane.names)
        if x is not None and y is not None:
            label = f"({entered(x)}, {entered(y)})"
            return [Dot(Point(x, y), "observation", label, drag=self._observing(self.plane.names))]
        return [
            Guide(at, f"{name} = {entered(at)}", level, handle=True, drag=self._observing([name]))
            for name, at, level in zip(self.plane.names, (x, y), (False, True), strict=True)
            if at is not None
        ]

    def _observing(self, names: Sequence[str]) -> Drag:
        def move(_: Point, end: Point, pixel: Point) -> Scenario:
            values = zip(self.plane.names, self._snapped(Point(*map(rounded, end, pixel))), strict=True)
            return features.observe(self.scenario, {name: value for name, value in values if name in names})

        return Drag("the observation", move)

    def _snapped(self, point: Point) -> Point:
        pairs = zip(self.plane.names, point, strict=True)
        return Point(*(float(round(v)) if variable(self.scenario, name).counts else v for name, v in pairs))


def regions(stage: PlaneStage) -> Chart:
    data = stage.analysis.data
    points, note = ([], []) if data is None else clouds(data, stage.plane.names)
    chart = stage.chart(
        "Decision regions", [*stage.regions(), _boundaries(stage), *points, *stage.classes(contours=True)]
    )
    return replace(chart, caption=[*note, *chart.caption])


def _boundaries(stage: PlaneStage) -> Shape:
    return Shape([ring for rings in stage.outlines.values() for ring in rings], width=1.0, ink=TEXT)


def _heat(stage: PlaneStage, title: str, symbol: str, quantity: Quantity, ink: Ink, span: Range | None = None) -> Chart:
    """Shades as nested outlines rather than pixels, so that they export as vectors."""
    values = np.where(stage.field.actions < 0, np.nan, quantity(stage.field.belief))
    known = values[np.isfinite(values)]
    low, high = span or ((float(known.min()), float(known.max())) if known.size else (0.0, 0.0))
    low = 0.0 if abs(low) < 1e-3 * (high - low) else low
    high = 0.0 if abs(high) < 1e-3 * (high - low) else high
    levels = np.linspace(low, high, _SHADES + 1)[:-1].tolist() if high - low > 1e-9 * abs(high) else [low]
    layers = stage.field.outlines(values, [-1e299, *levels[1:]])
    marks: list[Mark] = [Ramp(layers, levels, (number(low, 3), number(high, 3)), ink=ink, key=symbol)]
    marks += [region for region in stage.regions() if region.ink == REJECTED]
    return stage.chart(title, [*marks, _boundaries(stage), *stage.classes(contours=False)], (symbol, quantity))


def _posterior(stage: PlaneStage, title: str) -> Chart:
    k, name = stage.subject(stage.scenario.classes)
    return _heat(stage, title, f"P({name}|x)", lambda belief: belief.posteriors[k], k, (0.0, 1.0))


def posterior(stage: PlaneStage) -> Chart:
    return _posterior(stage, "Posterior")


def least_risk(stage: PlaneStage) -> Chart:
    words, policy = terms(stage.scenario), stage.plane.policy

    def quantity(belief: Belief) -> Floats:
        return words.sign * policy.risks(belief.posteriors).min(axis=0)

    return _heat(stage, f"{words.best.capitalize()} {words.risk}", f"{words.symbol}(α|x)", quantity, QUIET)


def discriminant_risk(stage: PlaneStage) -> Chart:
    a, name = stage.subject(stage.scenario.actions)
    loss, ink = stage.plane.policy.priced_losses[:, a], action_inks(stage.analysis)[a]
    return _heat(stage, "Discriminant function", f"−R({name}|x)", lambda belief: -loss @ belief.posteriors, ink)


def discriminant_posterior(stage: PlaneStage) -> Chart:
    return _posterior(stage, "Discriminant function")


def discriminant_joint(stage: PlaneStage) -> Chart:
    k, name = stage.subject(stage.scenario.classes)

    def quantity(belief: Belief) -> Floats:
        return np.exp(np.minimum(belief.log_posteriors[k] + belief.log_evidence, 600))

    return _heat(stage, "Discriminant function", f"p(x|{name}) P({name})", quantity, k)
