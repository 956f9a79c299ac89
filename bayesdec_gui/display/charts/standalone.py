"""Helpers for charts that have axes of their own, rather than one of the scenario's variables along x."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesdec_gui.display.charts.marks import Chart, Mark, Point, Range
from bayesdec_gui.display.formats import to_step
from bayesdec_gui.model.terms import Terms
from bayesdec_gui.util.deferred import Pending


def paired(
    title: str, labels: tuple[str, str], ranges: tuple[Range, Range], marks: Sequence[Mark], **overrides: Any
) -> Chart:
    """Return a chart that stands beside another, does not zoom, and reads out the pointer's position.

    `labels` and `ranges` are for x and then y. `overrides` sets any other field of the chart, or replaces these
    defaults.
    """

    def read_out(at: Point) -> str:
        axes = zip(labels, at, ranges, strict=True)
        return "   ·   ".join(f"{name} {to_step(x, (high - low) / 300)}" for name, x, (low, high) in axes if name)

    (x_label, y_label), (x_range, y_range) = labels, ranges
    overrides = {"zooms": False, "paired": True, "read_out": read_out, **overrides}
    return Chart(
        title=title, x_label=x_label, y_label=y_label, x_range=x_range, y_range=y_range, marks=marks, **overrides
    )


def empty_chart(title: str, why: str) -> Chart:
    """Return a chart with no marks, whose caption says `why`."""
    return paired(title, ("", ""), ((0.0, 1.0), (0.0, 1.0)), [], caption=[why], read_out=lambda _: why)


def pending_chart(title: str, pending: Pending) -> Chart:
    """Return an empty chart that stands in for one whose results are still being computed."""
    return replace(empty_chart(title, pending.message), stale=True)


def padded_range(values: ArrayLike, margin: float = 0.08) -> Range:
    """Return a range that holds all the finite values, widened at each end by `margin` × their spread.

    If they are all but equal, it is widened by a tenth of their size instead, and by at least 1.
    """
    finite = np.asarray(values, float)[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    padding = margin * (high - low) if high - low > 1e-12 * abs(high) else max(abs(high) / 10, 1.0)
    return low - padding, high + padding


def risk_chart(
    words: Terms,
    title: str,
    x_label: str,
    x_range: Range,
    risks: Sequence[float],
    marks: list[Mark],
    **options: Any,
) -> Chart:
    """Return a chart of risk or expected utility, whose y axis covers 0 and all of `risks`, which are losses."""
    y_range = padded_range([0.0, *(1.1 * words.sign * np.array(risks))], 0)
    return paired(title, (x_label, f"{words.risk} per case"), (x_range, y_range), marks, paired=False, **options)
