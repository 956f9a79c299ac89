"""The numbers behind a plot, as JSON and CSV."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from bayesdec_gui.charts.marks import Bars, Chart, Curve, Tile
from bayesdec_gui.files.results import Json, csv_bytes, finite


def _series(chart: Chart) -> Iterator[tuple[str, Sequence[object], Sequence[float]]]:
    for mark in chart.marks:
        if mark.key and (isinstance(mark, Curve) or (isinstance(mark, Bars) and mark.bottom is None)):
            x = [chart.x_names[int(i)] for i in mark.x] if chart.x_names else mark.x.tolist()
            yield mark.key, x, (mark.y + 0.0).tolist()
    tiles = [mark for mark in chart.marks if isinstance(mark, Tile)]
    if tiles:
        yield (
            "area",
            [tile.label for tile in tiles],
            [float(np.ptp(tile.x) * np.ptp(tile.y)) for tile in tiles],
        )


def curves(charts: Mapping[str, Chart]) -> Json:
    return {
        "plots": [
            {
                "plot": name,
                "x_label": chart.x_label,
                "y_label": chart.y_label,
                "series": [{"name": key, "x": x, "y": list(map(finite, y))} for key, x, y in _series(chart)],
            }
            for name, chart in charts.items()
        ]
    }


def curves_csv(charts: Mapping[str, Chart]) -> bytes:
    """A row for each x and a column for each curve, ready for a spreadsheet's own charts."""
    header: list[object] = [next(iter(charts.values())).x_label]
    rows: dict[object, dict[int, float]] = {}
    for chart in charts.values():
        for key, xs, ys in _series(chart):
            for x, y in zip(xs, ys, strict=True):
                rows.setdefault(x, {})[len(header)] = y
            header.append(f"{chart.y_label}: {key}")
    return csv_bytes([header, *([x, *map(row.get, range(1, len(header)))] for x, row in rows.items())])
