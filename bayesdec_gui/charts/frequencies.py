"""Bayes' formula as areas: a column for each class, cut up by outcome."""

import numpy as np

from bayesdec_gui.charts.marks import Chart, Drag, Mark, Point, Tile
from bayesdec_gui.charts.stage import Stage
from bayesdec_gui.core.decision.discrete_rule import DiscreteRule
from bayesdec_gui.core.decision.frequencies import natural_frequencies
from bayesdec_gui.core.edits.features import observe
from bayesdec_gui.text.formats import number
from bayesdec_gui.text.steps import frequency_sentences


def frequencies(stage: Stage) -> Chart:
    rule, classes = stage.rule, stage.scenario.classes
    assert isinstance(rule, DiscreteRule)
    shown = int(stage.observed or 0)
    found = natural_frequencies(rule, shown)
    # The observed outcome lies along the bottom, so that its tiles can be compared side by side.
    order = [shown, *(i for i in range(len(stage.outcomes)) if i != shown)]
    lefts = np.concatenate([[0], np.cumsum(rule.priors)])
    floors = np.pad(np.cumsum(rule.likelihoods[:, order], axis=1), ((0, 0), (1, 0)))
    tiles: list[Mark] = [
        Tile(
            (lefts[k], lefts[k + 1]),
            (floors[k, row], floors[k, row + 1]),
            f"{found.counts[k, outcome]:,} {name}, {stage.outcomes[outcome]}",
            outcome == shown,
            ink=k,
            key=name,
        )
        for k, name in enumerate(classes)
        for row, outcome in enumerate(order)
    ]

    def under(point: Point) -> tuple[int, int]:
        k = int(np.searchsorted(lefts[1:-1], point.x))
        return k, order[int(np.searchsorted(floors[k, 1:-1], point.y))]

    def read_out(point: Point) -> str:
        k, outcome = under(point)
        product = f"{number(rule.priors[k])} × {number(rule.likelihoods[k, outcome])}"
        return f"P({classes[k]}, {stage.outcomes[outcome]}) = {product} = {number(rule.joint[k, outcome])}"

    return Chart(
        title=f"{found.population:,} cases; the dark areas have {rule.name} = {stage.outcomes[shown]}",
        x_label="prior P(C)",
        y_label=f"likelihood P({rule.name}|C)",
        x_range=(-0.01, 1.01),
        y_range=(0.0, 1.0),
        marks=tiles,
        zooms=False,
        hint="Double-click an area to observe its outcome.",
        caption=frequency_sentences(stage.analysis, rule, shown, found),
        read_out=read_out,
        pick=Drag(
            "the observation",
            lambda _, at, __: observe(stage.scenario, {rule.name: stage.outcomes[under(at)[1]]}),
        ),
    )
