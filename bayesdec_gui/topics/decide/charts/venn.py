"""The Venn diagram of Bayes' formula for one class and one outcome, in which every area is a probability."""

import math
from typing import NamedTuple

import numpy as np

from bayesdec_gui.display.charts.figure import choice_or_first
from bayesdec_gui.display.charts.marks import Chart, Mark, Note, Point, Shape
from bayesdec_gui.display.formats import probability
from bayesdec_gui.editing.sheets.colours import HIGHLIGHT, MUTED
from bayesdec_gui.rules.discrete_rule import DiscreteRule
from bayesdec_gui.topics.decide.charts.axis_builder import AxisChartBuilder
from bayesdec_gui.util.arrays import Floats

_WIDTH = 1.3  # of the box of all cases, whose area is 1
_HEIGHT = 1 / _WIDTH
_MARGIN = 0.01
_BISECTIONS = 60


class Sets(NamedTuple):
    """Holds the outlines (points × 2) of two sets and of their overlap, inside the box of all cases."""

    first: Floats
    second: Floats
    both: Floats


def _rectangle(left: float, right: float, height: float) -> Floats:
    bottom, top = (_HEIGHT - height) / 2, (_HEIGHT + height) / 2
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])


def _arc(centre: float, radius: float, start: float, end: float) -> Floats:
    angles = np.linspace(start, end, 361)
    return np.column_stack([centre + radius * np.cos(angles), _HEIGHT / 2 + radius * np.sin(angles)])


def _half_angle(radius: float, other: float, distance: float) -> float:
    """Return half the angle of the arc of one circle that lies inside another."""
    cosine = (distance**2 + radius**2 - other**2) / max(2 * distance * radius, 1e-300)
    return math.acos(min(max(cosine, -1), 1))


def _circles(first: float, second: float, both: float) -> Sets | None:
    """Return two circles of these areas with this overlap, or None if the box cannot hold them."""
    r, s = math.sqrt(first / math.pi), math.sqrt(second / math.pi)
    near, far = abs(r - s), r + s
    for _ in range(_BISECTIONS):  # the overlap shrinks as the centres part
        distance = (near + far) / 2
        a, b = _half_angle(r, s, distance), _half_angle(s, r, distance)
        overlap = r * r * (a - math.sin(2 * a) / 2) + s * s * (b - math.sin(2 * b) / 2)
        near, far = (distance, far) if overlap > both else (near, distance)
    left, right = min(-r, distance - s), max(r, distance + s)
    if right - left > _WIDTH - 2 * _MARGIN or 2 * max(r, s) > _HEIGHT - 2 * _MARGIN:
        return None
    x = (_WIDTH - left - right) / 2
    lens = np.vstack([_arc(x, r, -a, a), _arc(x + distance, s, math.pi - b, math.pi + b)])
    return Sets(_arc(x, r, 0, 2 * math.pi), _arc(x + distance, s, 0, 2 * math.pi), lens)


def _rectangles(first: float, second: float, both: float) -> Sets:
    """Return two rectangles of these areas with this overlap, which fit in the box whatever the areas are."""
    edge, outside = _WIDTH * first, second - both
    height = max(both / edge if both else 0.0, outside / (_WIDTH - edge) if first < 1 else 0.0, 1e-300)
    left, right = edge - both / height, edge + outside / height
    return Sets(_rectangle(0, edge, _HEIGHT), _rectangle(left, right, height), _rectangle(left, edge, height))


def sets_to_scale(first: float, second: float, both: float) -> Sets:
    """Return outlines with these three areas: circles if they fit in a box of area 1, and otherwise rectangles."""
    circles = _circles(first, second, both) if first and second else None
    return circles or _rectangles(first, second, both)


def venn_chart(builder: AxisChartBuilder) -> Chart:
    """Return the Venn diagram of the figure's class and the observed outcome, or else the first outcome."""
    rule, classes = builder.rule, builder.scenario.classes
    assert isinstance(rule, DiscreteRule)
    name = choice_or_first(builder.figure.subject, classes)
    k, position = classes.index(name), int(builder.observed or 0)
    outcome = rule.outcomes[position]
    prior, evidence, joint = float(rule.priors[k]), float(rule.joint[:, position].sum()), float(rule.joint[k, position])
    sets = sets_to_scale(prior, evidence, joint)
    marks: list[Mark] = [Shape([_rectangle(0, _WIDTH, _HEIGHT)], colour_id=MUTED)]
    # Light, middling and dark, so that the three can be told apart without colour.
    for ring, colour, key, opacity in (
        (sets.first, k, f"P({name}) = {probability(prior)}", 0.22),
        (sets.second, MUTED, f"P({outcome}) = {probability(evidence)}", 0.55),
        (sets.both, HIGHLIGHT, f"P(both) = {probability(joint)}", 0.9),
    ):
        marks += [Shape([ring], True, opacity=opacity, colour_id=colour, key=key), Shape([ring], colour_id=colour)]
    (left, _), (right, _) = sets.first.min(axis=0), sets.second.max(axis=0)
    # A class that fills the box's height is named in a corner, which the overlap is least likely to reach.
    height = _HEIGHT / 2 if left > 0 else 0.94 * _HEIGHT
    marks += [
        Note(Point(left, height), name, float(left > 0.2), middle=True, opaque=True),
        Note(Point(right, _HEIGHT / 2), outcome, float(right > _WIDTH - 0.2), middle=True, opaque=True),
        Note(Point(_WIDTH - _MARGIN, _MARGIN), "all cases", 1.0, opaque=True, colour_id=MUTED),
    ]
    caption = ["Every area is to scale."]
    for event, given, whole in ((outcome, name, prior), (name, outcome, evidence)):
        if whole:
            fraction = f"{probability(joint)} / {probability(whole)} = {probability(joint / whole)}"
            caption.append(f"P({event} | {given}) = P(both) / P({given}) = {fraction}")
    return Chart(
        title="Bayes' formula as areas",
        x_label="",
        y_label="",
        x_range=(-_MARGIN, _WIDTH + _MARGIN),
        y_range=(-_MARGIN, _HEIGHT + _MARGIN),
        marks=marks,
        has_axes=False,
        equal_units=True,
        zooms=False,
        caption=caption,
        read_out=lambda _: caption[-1],
    )
