"""The natural frequencies chart, which shows Bayes' rule as areas."""

import numpy as np

from bayesdec_gui.display.charts.marks import Chart, Drag, Mark, Point, Tile
from bayesdec_gui.display.formats import number
from bayesdec_gui.editing.edits.features import observe
from bayesdec_gui.rules.discrete_rule import DiscreteRule
from bayesdec_gui.topics.decide.charts.axis_builder import AxisChartBuilder
from bayesdec_gui.topics.decide.frequencies import natural_frequencies
from bayesdec_gui.topics.decide.text.frequencies import frequency_sentences


def frequencies(builder: AxisChartBuilder) -> Chart:
    """Return a unit square with a column for each class, as wide as its prior and split by outcome likelihoods."""
    rule, classes = builder.rule, builder.scenario.classes
    assert isinstance(rule, DiscreteRule)
    shown = int(builder.observed or 0)
    natural = natural_frequencies(rule, shown)
    # The observed outcome lies along the bottom, so that its tiles can be compared side by side.
    order = [shown, *(i for i in range(len(builder.outcomes)) if i != shown)]
    lefts = np.concatenate([[0], np.cumsum(rule.priors)])
    bottoms = np.pad(np.cumsum(rule.likelihoods[:, order], axis=1), ((0, 0), (1, 0)))
    tiles: list[Mark] = [
        Tile(
            (lefts[k], lefts[k + 1]),
            (bottoms[k, row], bottoms[k, row + 1]),
            f"{natural.counts[k, outcome]:,} {name}, {builder.outcomes[outcome]}",
            outcome == shown,
            colour_id=k,
            key=name,
        )
        for k, name in enumerate(classes)
        for row, outcome in enumerate(order)
    ]

    def class_and_outcome_at(point: Point) -> tuple[int, int]:
        k = int(np.searchsorted(lefts[1:-1], point.x))
        return k, order[int(np.searchsorted(bottoms[k, 1:-1], point.y))]

    def read_out(point: Point) -> str:
        k, outcome = class_and_outcome_at(point)
        product = f"{number(rule.priors[k])} × {number(rule.likelihoods[k, outcome])}"
        return f"P({classes[k]}, {builder.outcomes[outcome]}) = {product} = {number(rule.joint[k, outcome])}"

    return Chart(
        title=f"{natural.population:,} cases; the dark areas have {rule.name} = {builder.outcomes[shown]}",
        x_label="prior P(C)",
        y_label=f"likelihood P({rule.name}|C)",
        x_range=(-0.01, 1.01),
        y_range=(0.0, 1.0),
        marks=tiles,
        zooms=False,
        hint="Double-click an area to observe its outcome.",
        caption=frequency_sentences(builder.analysis.scenario.classes, rule, shown, natural),
        read_out=read_out,
        pick=Drag(
            "the observation",
            lambda _, at, __: observe(builder.scenario, {rule.name: builder.outcomes[class_and_outcome_at(at)[1]]}),
        ),
    )
