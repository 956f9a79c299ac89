"""Converts a chart with a log or log-odds axis into positions, so that the painter needs to know only linear axes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from bayesdec_gui.display.charts.marks import Chart, Drag, Guide, Mark, Point
from bayesdec_gui.display.charts.scales import Scale
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.arrays import Floats

T = TypeVar("T")


def in_positions(chart: Chart) -> Chart:
    """Return the chart with its ranges and marks as positions along its axes. Its callbacks then take positions too."""
    x_scale, y_scale = chart.x_scale, chart.y_scale
    if x_scale is y_scale is Scale.LINEAR:
        return chart

    def values_at(position: Point) -> Point:
        return Point(float(x_scale.values(position.x)), float(y_scale.values(position.y)))

    def taking_positions(callback: Callable[[Point], T] | None) -> Callable[[Point], T] | None:
        return None if callback is None else lambda position: callback(values_at(position))

    def converted_drag(drag: Drag | None) -> Drag | None:
        if drag is None:
            return None

        def move(start: Point, end: Point, pixel: Point) -> Scenario:
            at = values_at(end)
            return drag.move(values_at(start), at, Point(x_scale.step(at.x, pixel.x), y_scale.step(at.y, pixel.y)))

        return Drag(drag.name, move)

    return replace(
        chart,
        x_range=x_scale.range_of_positions(chart.x_range),
        y_range=y_scale.range_of_positions(chart.y_range),
        marks=[replace(mark, drag=converted_drag(mark.drag), **_positions(mark, chart)) for mark in chart.marks],
        read_out=taking_positions(chart.read_out),
        link=taking_positions(chart.link),
        pick=converted_drag(chart.pick),
    )


def _positions(mark: Mark, chart: Chart) -> dict[str, Any]:
    """Return those fields of a mark that hold coordinates, as positions. Every kind of mark names them alike."""
    x, y = chart.x_scale.positions, chart.y_scale.positions

    def ring(points: Floats) -> Floats:
        return np.column_stack([x(points[:, 0]), y(points[:, 1])])

    if isinstance(mark, Guide):
        return {"at": float(y(mark.at) if mark.horizontal else x(mark.at))}
    converters: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(("x", "low", "high"), x),
        **dict.fromkeys(("y", "bottom", "top"), y),
        "at": lambda at: Point(float(x(at.x)), float(y(at.y))),
        "rings": lambda rings: list(map(ring, rings)),
        "layers": lambda layers: [list(map(ring, rings)) for rings in layers],
    }
    present = {name: value for name in converters if (value := getattr(mark, name, None)) is not None}
    return {name: converters[name](value) for name, value in present.items()}
