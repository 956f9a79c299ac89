"""The plot of what each feature is worth."""

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Bars, Chart, Mark
from bayesdec_gui.display.charts.standalone import padded_range, paired
from bayesdec_gui.display.formats import number, only_some
from bayesdec_gui.editing.sheets.colours import MUTED
from bayesdec_gui.topics.information.result import feature_prices, information
from bayesdec_gui.topics.information.text import by_heading

_MOST_FEATURES = 7
_BAR_GROUP_WIDTH = 0.7


def information_chart(analysis: Analysis, _: Figure) -> Chart:
    """Plot bars for the value of perfect information and of the most valuable features, beside any prices."""
    scenario, title, found = analysis.scenario, "Value of information", information(analysis)
    names = sorted(found.features, key=lambda name: -found.current.features.get(name, -1))[:_MOST_FEATURES]
    series = [
        (heading, colour, [stage.perfect, *(stage.features.get(name, np.nan) for name in names)])
        for colour, (heading, stage) in enumerate(by_heading(found).items())
    ]
    if scenario.prices:
        prices = feature_prices(scenario)
        series.append(("price", MUTED, [np.nan, *(prices[name] for name in names)]))
    x, bar_width = np.arange(len(names) + 1.0), _BAR_GROUP_WIDTH / len(series)
    marks: list[Mark] = []
    for i, (key, colour, values) in enumerate(series):
        labels = [number(value, 3) for value in values]
        offset = (i + 0.5) * bar_width - _BAR_GROUP_WIDTH / 2
        marks.append(Bars(x, np.array(values), offset, bar_width, labels, colour_id=colour, key=key))
    ranges = (
        (-0.5, len(x) - 0.5),
        padded_range([0.0, *(1.15 * value for _, _, values in series for value in values)], 0),
    )
    return paired(
        title,
        ("", "value per case"),
        ranges,
        marks,
        x_names=["perfect", *names],
        integer_x=True,
        paired=False,
        caption=only_some(len(names), len(found.features), "features"),
    )
