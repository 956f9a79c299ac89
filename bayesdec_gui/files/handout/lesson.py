"""Chooses the sliders and the plot of a handout that shows a lesson: the number of cases, and the prior."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.editing.sheets.sheet import Cell, Sheet
from bayesdec_gui.files.handout.slider import Slider, capitalised, round_values, with_own_value
from bayesdec_gui.model.learning_setup import Learning, NamedPrior, default_prior
from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.learn.charts.catalogue import lesson_plots
from bayesdec_gui.topics.learn.prior_table import prior_parameter_sheet
from bayesdec_gui.topics.learn.text.results import PRIORS
from bayesdec_gui.util.numerals import round_significant

_CASES, _WIDTH, _KIND = "number of cases", "prior's width", "kind of prior"
_MULTIPLES = (0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 5, 7.5, 10, 15, 20)
_WEIGHTS = ("mean's cases", "sd's cases")  # how firmly a normal's prior is held, which shows more than where it lies


def handout_lesson_plots(analysis: Analysis) -> list[str]:
    """Return the lesson's plots that a handout can show, or none if there is no lesson to hand out.

    A lesson on a scenario's data is never handed out, since it would show the rows, unless those came from the
    lesson, by adopting its estimate.
    """
    setup, data = analysis.scenario.learning, analysis.scenario.data
    if setup is None or setup.from_data is not None:
        return []
    if data is not None and not (data.text and data.fit is not None and data.fit.prior is not None):
        return []
    needs_sampler = ("learn-traces", "learn-weights", "learn-thresholds", "learn-loss", "learn-losses")
    return [name for name in lesson_plots(analysis) if not (setup.is_regression and name in needs_sampler)]


def lesson_sliders(analysis: Analysis) -> dict[str, Callable[[int], Slider]]:
    """Return a maker of each slider, which takes the most values that it may offer, by name, the usual ones first."""
    if (setup := analysis.scenario.learning) is None or not handout_lesson_plots(analysis):
        return {}
    makers: dict[str, Callable[[int], Slider]] = {}
    if setup.cases and not setup.is_stated:
        makers[_CASES] = partial(_cases_slider, setup)
    prior = setup.prior or default_prior(setup.model)
    if prior in ("ridge", "gaussian"):
        makers[_WIDTH] = partial(_width_slider, setup)
    elif setup.is_regression:
        kinds: list[NamedPrior] = ["flat", "angle"] if "learn-slopes" in lesson_plots(analysis) else ["flat"]
        makers[_KIND] = partial(_kind_slider, setup, [*kinds, "ridge"])
    elif isinstance(prior, str) and setup.model not in ("proportion", "stated"):
        makers[_KIND] = partial(_kind_slider, setup, ["flat", "jeffreys"])
    sheet = prior_parameter_sheet(analysis.scenario, None)
    cells = product(range(len(sheet.rows)), range(len(sheet.columns)))
    for cell in sorted(cells, key=lambda each: (*_WEIGHTS, name := sheet.columns[each[1]].text).index(name)):
        if isinstance(sheet.contents[cell[0]][cell[1]], float) and not sheet.is_fixed(*cell):
            makers[sheet.name(*cell).replace("“", "").replace("”", "")] = partial(_cell_slider, sheet, cell)
    return makers


def _changed(scenario: Scenario, **changes: object) -> Scenario:
    assert scenario.learning is not None
    return replace(scenario, learning=scenario.learning.changed(**changes))


def _cases_slider(setup: Learning, count: int) -> Slider:
    total = len(setup.cases)
    least = min(len(setup.columns), total) if setup.is_regression else 0
    # The estimates move most over the first few cases, so the steps grow.
    spread = {round((total - least) ** (i / (count - 2))) + least for i in range(count - 1)}
    values = range(least, total + 1) if total - least < count else sorted({least, *spread})
    return with_own_value(
        "Number of cases", list(values), setup.cases_used, lambda scenario, n: _changed(scenario, first=int(n))
    )


def _multiples(value: float, count: int) -> list[float]:
    step = -(-len(_MULTIPLES) // count)
    return [round_significant(value * each, 2) for each in _MULTIPLES[_MULTIPLES.index(1) % step :: step]]


def _width_slider(setup: Learning, count: int) -> Slider:
    values, label = _multiples(setup.width, count), "Width of the prior on the weights (its sd)"
    return with_own_value(label, values, setup.width, lambda scenario, sd: _changed(scenario, width=float(sd)))


def _kind_slider(setup: Learning, kinds: list[NamedPrior], _: int) -> Slider:
    own = setup.prior or default_prior(setup.model)
    assert isinstance(own, str)
    named = {PRIORS[each]: each for each in dict.fromkeys([*kinds, own])}
    start = list(named.values()).index(own)
    return Slider("Prior", list(named), start, lambda scenario, name: _changed(scenario, prior=named[str(name)]))


def _cell_slider(sheet: Sheet, cell: Cell, count: int) -> Slider:
    def apply(scenario: Scenario, value: Value) -> Scenario:
        return prior_parameter_sheet(scenario, None).with_entries({cell: float(value)})

    own, span = sheet.number(*cell), sheet.span(*cell)
    values = _multiples(own, count) if span.logarithmic else round_values(span.low, span.high, count, span.whole)
    label = sheet.name(*cell)
    for name in ("sd", "mean"):
        label = label.replace(f"prior's {name}'s cases", f"prior's weight, in cases, on the {name}")
    return with_own_value(capitalised(label), values, own, apply)
