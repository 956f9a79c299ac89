"""Puts a chart's title, axes and legend into the words of the scenario's reader."""

from dataclasses import replace

from bayesdec_gui.display.charts.marks import Band, Chart, Dot, Mark, Note
from bayesdec_gui.display.vocabulary import worded
from bayesdec_gui.model.scenario import Scenario, all_actions, variables
from bayesdec_gui.model.terms import shown_action, uses_plain_words


def in_readers_words(scenario: Scenario, chart: Chart) -> Chart:
    """Return the chart with plain words for the textbook's symbols, unless the scenario is a typed model."""
    if not uses_plain_words(scenario):
        return chart
    own_names = {*scenario.classes, *(each.name for each in variables(scenario))}

    def text(old: str) -> str:
        if old in all_actions(scenario):
            return shown_action(scenario, old)
        return old if old in own_names else worded(scenario, old)

    keys = {key: text(key) for key in {mark.key for mark in chart.marks}}

    def reworded(mark: Mark) -> Mark:
        if isinstance(mark, Band | Dot) and (label := shown_action(scenario, mark.label)) != mark.label:
            mark = replace(mark, label=label)
        elif isinstance(mark, Note) and (label := shown_action(scenario, mark.text)) != mark.text:
            mark = replace(mark, text=label)
        return mark if keys[mark.key] == mark.key else replace(mark, key=keys[mark.key])

    marks = list(map(reworded, chart.marks))
    return replace(
        chart, title=text(chart.title), x_label=text(chart.x_label), y_label=text(chart.y_label), marks=marks
    )
