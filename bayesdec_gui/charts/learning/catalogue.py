"""The list of Learn's plots, and which of them suit a lesson."""

from collections.abc import Callable, Sequence
from functools import partial

from bayesdec_gui.charts.figure import Figure, first_fitting
from bayesdec_gui.charts.learning import conjugate, regression
from bayesdec_gui.charts.learning.thresholds import thresholds
from bayesdec_gui.charts.marks import Chart
from bayesdec_gui.charts.plot import Plot
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.learn.adopting import Adoption
from bayesdec_gui.core.learn.compare_estimates import EstimateComparison, compare_estimates, setup_in
from bayesdec_gui.core.learn.lessons import ConjugateLesson, lesson_of
from bayesdec_gui.core.util.deferred import Unavailable


def lesson_plots(analysis: Analysis) -> list[str]:
    """The two to start with come first."""
    if isinstance(comparison := compare_estimates(analysis), Unavailable):
        return []
    lesson, cuts = (
        comparison.lesson,
        ["thresholds"] * (isinstance(comparison.adoption, Adoption) and bool(comparison.adoption.variables)),
    )
    if isinstance(lesson, ConjugateLesson):
        names = ["parameter", *cuts, "fading", "prediction"]
    else:
        names, slopes = ["data", "weights", "ridge", "traces", *cuts], ["slopes", "fans"] * lesson.is_a_line
        names = [*slopes, *names] if lesson.prior in ("flat", "angle") else [*names, *slopes]
    return [f"learn-{name}" for name in names]


def _subjects(name: str, analysis: Analysis) -> Sequence[str]:
    """The parameters among which the plot offers a choice."""
    names = lesson_of(setup_in(analysis)).names
    if name in ("data", "weights"):
        return names[1:] if len(names) > 2 + (name == "weights") else ()
    return names if name in ("parameter", "prediction", "fading", "traces") else ()


def _entry(name: str, label: str, build: Callable[[EstimateComparison, int], Chart]) -> tuple[str, Plot]:
    def chart(analysis: Analysis, figure: Figure) -> Chart:
        names = (comparison := EstimateComparison(analysis)).lesson.names
        return build(comparison, names.index(first_fitting(figure.subject, names)))

    def needs(analysis: Analysis) -> bool:
        return analysis.scenario.learning is not None and f"learn-{name}" in lesson_plots(analysis)

    return f"learn-{name}", Plot(
        label, chart, axes=0, subjects=partial(_subjects, name), height=60, needs=needs, paired=True
    )


LESSONS = dict(
    [
        _entry("parameter", "Prior and posterior", conjugate.parameter),
        _entry("prediction", "The next case", conjugate.prediction),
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
