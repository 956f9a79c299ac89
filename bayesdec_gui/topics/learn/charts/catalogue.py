"""The list of Learn's plots, and which of them suit a lesson."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure, choice_or_first
from bayesdec_gui.display.charts.marks import Chart
from bayesdec_gui.display.charts.plot import Plot
from bayesdec_gui.topics.learn.candidates import (
    adoption_in,
)
from bayesdec_gui.topics.learn.charts import conjugate, losses, regression
from bayesdec_gui.topics.learn.charts.thresholds import thresholds
from bayesdec_gui.topics.learn.estimates import lesson_in, setup_in
from bayesdec_gui.topics.learn.lessons import ConjugateLesson
from bayesdec_gui.topics.learn.targets import target_named, targets_in
from bayesdec_gui.util.deferred import Unavailable

LOSS_PLOTS = "learn-loss", "learn-losses"


def lesson_plots(analysis: Analysis) -> list[str]:
    """Return the names of the plots that suit the scenario's lesson. A report shows the first two."""
    if (setup := setup_in(analysis)).is_stated:
        return list(LOSS_PLOTS if setup.loss else LOSS_PLOTS[1:])
    lesson, threshold_plots = None, []
    with suppress(Unavailable):  # the cases may give no lesson, or one that drives no decision
        lesson = lesson_in(analysis)
        adoption = adoption_in(analysis)
        has_thresholds = adoption.variables and (adoption.starts_afresh or not analysis.scenario.limits)
        threshold_plots = ["thresholds"] if has_thresholds else []
    if lesson is None:
        return []
    if isinstance(lesson, ConjugateLesson):
        names = ["parameter", *threshold_plots, "fading", "prediction"]
    else:
        names = ["data", "weights", "ridge", "traces", *threshold_plots]
        slope_plots = ["slopes", "fans"] if lesson.is_a_line else []
        names = [*slope_plots, *names] if lesson.prior in ("flat", "angle") else [*names, *slope_plots]
    plots = [f"learn-{name}" for name in names]
    return [*LOSS_PLOTS, *plots] if setup.loss else [*plots, LOSS_PLOTS[1]]


def _subjects(name: str, analysis: Analysis) -> Sequence[str]:
    """Return the parameters among which the named plot offers a choice, if any."""
    if f"learn-{name}" in LOSS_PLOTS:
        return [each.name for each in targets_in(analysis)]
    names = lesson_in(analysis).names
    if name in ("data", "weights"):
        slopes = names[1:]
        shown_at_once = 2 if name == "weights" else 1
        return slopes if len(slopes) > shown_at_once else ()
    return names if name in ("parameter", "prediction", "fading", "traces") else ()


def _position_of(analysis: Analysis, parameter: str | None) -> int:
    names = lesson_in(analysis).names
    return names.index(choice_or_first(parameter, names))


def _entry(
    name: str,
    label: str,
    build: Callable[[Analysis, Any], Chart],
    find: Callable[[Analysis, str | None], object] = _position_of,
) -> tuple[str, Plot]:
    """Return a plot's key and its catalogue entry. `build` is given what `find` makes of the chosen subject."""

    def chart(analysis: Analysis, figure: Figure) -> Chart:
        built = build(analysis, find(analysis, figure.subject))
        is_simulated = setup_in(analysis).simulated and name != "fans"  # the fans show no cases
        return replace(built, title=f"{built.title} (simulated cases)") if is_simulated else built

    def needs(analysis: Analysis) -> bool:
        return analysis.scenario.learning is not None and f"learn-{name}" in lesson_plots(analysis)

    return f"learn-{name}", Plot(
        label, chart, axes=0, subjects=partial(_subjects, name), height=60, needs=needs, paired=True
    )


LESSONS = dict(
    [
        _entry("parameter", "Prior and posterior", conjugate.parameter),
        _entry("prediction", "The next case", conjugate.prediction),
        _entry("loss", "Expected loss", losses.expected_loss, target_named),
        _entry("losses", "Four losses", losses.four_losses, target_named),
        _entry("fading", "The prior fading", conjugate.fading),
        _entry("thresholds", "Three thresholds", thresholds),
        _entry("data", "Cases and fits", regression.data),
        _entry("weights", "Two weights", regression.weights),
        _entry("ridge", "Ridge path", regression.ridge),
        _entry("traces", "Sampler's traces", regression.traces),
        _entry("slopes", "Slope or angle", regression.slopes),
        _entry("fans", "Fans of lines", regression.fans),
    ]
)
