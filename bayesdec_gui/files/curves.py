"""Exports the numbers behind a plot, as JSON or CSV."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from bayesdec_gui.display.charts.marks import Bars, Chart, Curve, Dot, HeatMap, Patch, Shape, Tile
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.encoding import Json, csv_bytes, finite_or_none


def _series(chart: Chart) -> Iterator[tuple[str, Sequence[object], Sequence[float]]]:
    """Yield the name, the x values and the y values of each thing in a chart that is worth exporting.

    Those are its named curves, bars and dots, outlines, labelled points, decision regions and the areas of its tiles.
    """
    for mark in chart.marks:
        if mark.key and (isinstance(mark, Curve) or (isinstance(mark, Bars) and mark.bottom is None)):
            x = (
                [chart.x_names[min(round(i), len(chart.x_names) - 1)] for i in mark.x]
                if chart.x_names
                else mark.x.tolist()
            )
            yield mark.key, x, (mark.y + 0.0).tolist()
    dots = [mark for mark in chart.marks if isinstance(mark, Dot) and mark.key and chart.x_names]
    for key in dict.fromkeys(each.key for each in dots):
        own = [each.at for each in dots if each.key == key]
        yield key, [chart.x_names[round(at.x)] for at in own], [float(at.y) for at in own]
    yield from ((key, ring[:, 0].tolist(), ring[:, 1].tolist()) for key, ring in _outlines(chart))
    if chart.paired:
        for mark in chart.marks:
            if isinstance(mark, Dot) and mark.label:
                yield f"point: {mark.label}", [float(mark.at.x)], [float(mark.at.y)]
    for mark in chart.marks:
        if isinstance(mark, Patch):
            middle = sum(mark.y) / 2
            row = chart.y_names[round(middle)] + ": " if chart.y_names else ""
            yield f"region: {row}{mark.key}", list(map(finite_or_none, mark.x)), [middle, middle]
    tiles = [mark for mark in chart.marks if isinstance(mark, Tile)]
    if tiles:
        yield (
            "area",
            [tile.label for tile in tiles],
            [float(np.ptp(tile.x) * np.ptp(tile.y)) for tile in tiles],
        )


def _outlines(chart: Chart) -> Iterator[tuple[str, Floats]]:
    """Yield the name and the points (points × 2) of each closed outline of a region, contour or heat map level."""
    for mark in chart.marks:
        if isinstance(mark, Shape) and mark.key:
            yield from ((f"{'region' if mark.region else 'contour'}: {mark.key}", ring) for ring in mark.rings)
        elif isinstance(mark, HeatMap):
            for level, rings in zip(mark.levels[1:], mark.layers[1:], strict=True):
                yield from ((f"level: {mark.key} = {level:.6g}", ring) for ring in rings)


def _to_scale(charts: Mapping[str, Chart]) -> dict[str, Chart]:
    return {name: chart.to_scale or chart for name, chart in charts.items()}


def curves(charts: Mapping[str, Chart]) -> Json:
    """Return the axis labels and the series of each chart as JSON. `charts` is keyed by the plots' names."""
    charts = _to_scale(charts)
    return {
        "plots": [
            {
                "plot": name,
                "x_label": chart.x_label,
                "y_label": chart.y_label,
                "series": [{"name": key, "x": x, "y": list(map(finite_or_none, y))} for key, x, y in _series(chart)],
            }
            for name, chart in charts.items()
        ]
    }


def curves_csv(charts: Mapping[str, Chart]) -> bytes:
    """Return CSV with a row for each x and a column for each curve, ready for a spreadsheet's own charts.

    Charts that are not all functions of the same x get a row for each point instead.
    """
    charts = _to_scale(charts)
    if len({chart.x_label for chart in charts.values()}) > 1 or any(
        chart.is_plane or chart.paired or _is_stepped(chart) for chart in charts.values()
    ):
        return _point_by_point(charts)
    header: list[object] = [next(iter(charts.values())).x_label]
    rows: dict[object, dict[int, float]] = {}
    for chart in charts.values():
        for key, xs, ys in _series(chart):
            for x, y in zip(xs, ys, strict=True):
                rows.setdefault(x, {})[len(header)] = y
            header.append(f"{chart.y_label}: {key}")
    return csv_bytes([header, *([x, *map(row.get, range(1, len(header)))] for x, row in rows.items())])


def _is_stepped(chart: Chart) -> bool:
    """Return whether any curve has a vertical step, and so two values at one x."""
    return any(isinstance(mark, Curve) and not np.diff(mark.x).all() for mark in chart.marks)


def _point_by_point(charts: Mapping[str, Chart]) -> bytes:
    """Return CSV with a row for each point of each series, which suits curves that share no x."""
    rows: list[Sequence[object]] = [("plot", "curve", "name", "x", "y")]
    for name, chart in charts.items():
        for number, (key, xs, ys) in enumerate(_series(chart), start=1):
            rows += [(name, number, key, x, y) for x, y in zip(xs, ys, strict=True)]
    return csv_bytes(rows)
