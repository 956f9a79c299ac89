"""A chart with axes of its own, which stands beside another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesdec_gui.charts.marks import Chart, Mark, Point, Range
from bayesdec_gui.core.util.deferred import Pending
from bayesdec_gui.text.formats import to_step


def paired(
    title: str, labels: tuple[str, str], ranges: tuple[Range, Range], marks: Sequence[Mark], **more: Any
) -> Chart:
    def read_out(at: Point) -> str:
        places = zip(labels, at, ranges, strict=True)
        return "   ·   ".join(f"{name} {to_step(x, (high - low) / 300)}" for name, x, (low, high) in places if name)

    (x_label, y_label), (x_range, y_range) = labels, ranges
    more = {"zooms": False, "paired": True, "read_out": read_out, **more}
    return Chart(title=title, x_label=x_label, y_label=y_label, x_range=x_range, y_range=y_range, marks=marks, **more)


def empty(title: str, why: str) -> Chart:
    return paired(title, ("", ""), ((0.0, 1.0), (0.0, 1.0)), [], caption=[why], read_out=lambda _: why)


def waiting(title: str, pending: Pending) -> Chart:
    return replace(empty(title, pending.message), stale=True)


def around(values: ArrayLike, margin: float = 0.08) -> Range:
    """A range that holds those of the values that are finite."""
    finite = np.asarray(values, float)[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    reach = margin * (high - low) if high - low > 1e-12 * abs(high) else max(abs(high) / 10, 1.0)
    return low - reach, high + reach
