"""Builds the handout: every combination of its sliders is solved and drawn here, and the page only looks them up."""

import html
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product
from typing import TypeVar

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of, has_quick_headline, headline
from bayesdec_gui.analysis.inputs import scenario_inputs
from bayesdec_gui.catalogue.handout import Wording, decision_wording
from bayesdec_gui.catalogue.plots import PLOTS, stacks_for
from bayesdec_gui.catalogue.typed_case import is_from_data, without_typed_case
from bayesdec_gui.display.charts.axis_choice import default_range, scale_of
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.document import Block, Paragraph, as_html
from bayesdec_gui.display.formats import as_sentence
from bayesdec_gui.display.notes import notes_for_pages
from bayesdec_gui.display.rule_words import UNDECIDED
from bayesdec_gui.editing.edits.losses import name_reject
from bayesdec_gui.files.examples import resource
from bayesdec_gui.files.handout.frames import Frame, packed
from bayesdec_gui.files.handout.lesson import handout_lesson_plots
from bayesdec_gui.files.handout.slider import Slider
from bayesdec_gui.files.handout.sliders import MOST_SLIDERS, bare_names, input_labels, sliders_for, usual_inputs
from bayesdec_gui.files.pages import PHONE_WIDTH_MM, paper_colour, report_title, web_page
from bayesdec_gui.files.paper import Paper
from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.model.rule_options import REJECT, ConfidenceRule
from bayesdec_gui.model.scenario import Scenario, table_of_rule
from bayesdec_gui.topics.steps.text import step_blocks
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Pending, Unavailable
from bayesdec_gui.util.progress import Progress, ignore_progress, with_progress

T = TypeVar("T")
R = TypeVar("R")
SvgWriter = Callable[[Sequence[Analysis], Figure, Paper], list[list[str]]]
"""Draws a figure for each analysis, as the pieces of an SVG element."""

_MOST_BYTES = 4_500_000  # if no two frames shared a piece, though in fact most pieces are shared
_FRAMES, _FRAMES_IF_SLOW = 440, 100
_BATCHES = 12
_STACK_HEIGHT_MM, _PLOT_HEIGHT_MM = 104, 88  # a phone on its side shows all of a figure, with text that can be read
_PLANE_DETAIL = 70


def handout_page(
    analysis: Analysis,
    vary: Sequence[str],
    svg: SvgWriter,
    figure: Figure | None = None,
    progress: Progress = ignore_progress,
) -> bytes:
    """Return the page for an analysis, with a slider for each input in `vary`, or for the usual ones if that is empty.

    `figure` is one of the Decide workspace's or of the lesson's, and by default the first that the inputs move.
    Raises ScenarioError for a bad input.
    """
    stated = without_typed_case(analysis) if is_from_data(analysis.scenario) else analysis
    vary, lessons = bare_names(vary), handout_lesson_plots(analysis)
    if figure is not None:
        is_lesson = figure.plots[0] in lessons
    else:
        is_lesson = vary[0] in input_labels(stated, True) if vary else opens_as_lesson(stated)
    vary = vary or usual_inputs(stated, is_lesson)
    analysis = stated.variant(_with_reject_spelt_out(stated.scenario))
    if is_lesson:
        figure = replace(figure or Figure((lessons[0],)), detail=_PLANE_DETAIL)
    else:
        figure = figure or Figure(next(iter(stacks_for(analysis).values())))
        figure = _fixed(analysis, replace(figure, plots=_two_plots(stated, figure.plots, vary)))
    paper = Paper(PHONE_WIDTH_MM, _STACK_HEIGHT_MM if len(figure.plots) > 1 else _PLOT_HEIGHT_MM)

    @lru_cache(2 * MOST_SLIDERS)  # from one frame to the next, most often only the last slider moves
    def scenario_at(values: tuple[Value, ...]) -> Scenario:
        return sliders[len(values) - 1].apply(scenario_at(values[:-1]), values[-1]) if values else analysis.scenario

    def solved(values: tuple[Value, ...]) -> Analysis:
        variant = analysis.variant(scenario_at(values))
        if not is_lesson and (figures := headline(variant)) is not None:
            with suppress(Unavailable):  # the wording does without them
                figures.get()
        if "confidence" in figure.plots and (evaluator := evaluator_of(variant)) is not None:
            evaluator.forecasts.get()
        return variant

    def frames_at(batch: Sequence[tuple[Value, ...]]) -> list[Frame]:
        """Take some frames through each stage together, so that its code stays in the processor's cache."""
        refusals: dict[int, Frame] = {}
        variants = _each(solved, dict(enumerate(batch)), refusals)
        worded = _each(partial(_worded, is_lesson=is_lesson), variants, refusals)
        texts = [_text_parts(wording) for wording, _ in worded.values()]
        plots = svg([shown for _, shown in worded.values()], figure, paper)
        made = {i: text | {"plots": plot} for i, text, plot in zip(worded, texts, plots, strict=True)} | refusals
        return [made[i] for i in range(len(batch))]

    affordable = _MOST_BYTES // len(packed(frames_at([()])))
    sliders = sliders_for(stated, vary, is_lesson, min(_most_frames(analysis, is_lesson), affordable))
    combinations = list(product(*(each.values for each in sliders)))
    size = max(len(combinations) // _BATCHES, 1) if _is_quick(analysis, is_lesson) else 1  # progress stays smooth
    starts = with_progress(range(0, len(combinations), size), progress)
    frames = [frame for start in starts for frame in frames_at(combinations[start : start + size])]
    first = frames[combinations.index(tuple(each.values[each.start] for each in sliders))]
    # The steps of a rule on data quote its calibration, whose knots are the values of rows.
    steps = [] if is_lesson or is_from_data(analysis.scenario) else step_blocks(analysis)
    body = _body(analysis.scenario, sliders, first, packed(frames), steps)
    return web_page(report_title(analysis.scenario), body, resource("handout.css").read_text("utf-8"))


def _each(stage: Callable[[T], R], items: Mapping[int, T], refusals: dict[int, Frame]) -> dict[int, R]:
    """Take each frame through a stage. For one that cannot pass it, add to `refusals` a frame that says why."""
    results = {}
    for position, item in items.items():
        try:
            results[position] = stage(item)
        except (ScenarioError, Unavailable) as error:
            reason = error.reason if isinstance(error, Unavailable) else error
            verdict = _html([Paragraph(as_sentence(f"these values do not go together: {reason}"))])
            refusals[position] = {"verdict": [verdict], "tables": [], "details": [], "plots": []}
    return results


def _worded(variant: Analysis, is_lesson: bool) -> tuple[Wording, Analysis]:
    """Return a frame's text, and the analysis to draw it from."""
    wording = None if is_lesson else decision_wording(variant)
    # What takes resampling or a sampler is left out, since each frame would take seconds.
    quick = Analysis(variant.scenario, variant.rows, previous=variant, schedule=lambda _: Pending())
    if wording is not None:
        return wording, quick
    from bayesdec_gui.catalogue.lesson_handout import lesson_wording  # loaded only for a lesson

    is_sampled = variant.scenario.learning is not None and variant.scenario.learning.is_regression
    return lesson_wording(quick if is_sampled else variant), quick if is_sampled else variant


def _most_frames(analysis: Analysis, is_lesson: bool) -> int:
    return _FRAMES if _is_quick(analysis, is_lesson) else _FRAMES_IF_SLOW


def _is_quick(analysis: Analysis, is_lesson: bool) -> bool:
    scenario = analysis.scenario
    if is_lesson:
        return not scenario.observation and scenario.learning is not None and scenario.learning.loss is None
    is_integrated = analysis.cases.headline is not None and not has_quick_headline(analysis)
    return analysis.data is None and not scenario.limits and not is_integrated


def opens_as_lesson(analysis: Analysis) -> bool:
    """Return whether a handout shows the lesson unless told otherwise. One on simulated cases was only a side trip."""
    setup = analysis.scenario.learning
    return setup is not None and not setup.simulated and bool(usual_inputs(analysis, True))


def _with_reject_spelt_out(scenario: Scenario) -> Scenario:
    """Return the scenario with its reject option named for what it does, since "reject" reads as a refusal."""
    if scenario.reject is not None and scenario.reject.name == REJECT:
        with suppress(ScenarioError):  # an action has that name
            return name_reject(scenario, [UNDECIDED.text])
    return scenario


def _two_plots(analysis: Analysis, plots: tuple[str, ...], vary: Sequence[str]) -> tuple[str, ...]:
    """Drop the posterior or the risk from a stack of three, which a phone cannot show beside the sliders.

    The risk stays if it decides and a slider moves it alone.
    """
    if plots[1:] != ("posterior", "risk"):
        return plots
    inputs = scenario_inputs(analysis)
    moves_risk = any(inputs[name].place.table in ("loss", "reject", "names") for name in vary if name in inputs)
    return plots[0], "risk" if moves_risk and not isinstance(analysis.scenario.reject, ConfidenceRule) else "posterior"


def _fixed(analysis: Analysis, figure: Figure) -> Figure:
    """Return the figure with each axis held at its present range, so that the plots stay still as a slider moves."""
    shown = PLOTS[figure.plots[0]].shown(analysis.scenario, figure)
    rules = {name: analysis.axis or figure.slicer(analysis, shown).along(name) for name in shown}
    choice = figure.scale if len(shown) == 1 else "linear"
    ranges = {name: default_range(analysis, rule, scale_of(rule, choice)) for name, rule in rules.items()}
    return replace(figure, ranges={**ranges, **figure.ranges}, detail=_PLANE_DETAIL, shows_rows=False)


def _html(blocks: Sequence[Block]) -> str:
    return as_html(blocks, paper_colour, paper=True)


def _text_parts(wording: Wording) -> Frame:
    return {
        "statement": [_html(wording.statement)],
        "tables": [f"<div>{_html(each)}</div>" for each in wording.tables],
        "verdict": [_html(wording.verdict)],
        "details": [_html(wording.details)],
    }


def _slider_html(position: int, slider: Slider) -> str:
    texts = list(map(slider.write, slider.values))
    rescaled = list(slider.rescaled) or [""] * len(texts)
    label, value, others = map(html.escape, (slider.label, texts[slider.start], rescaled[slider.start]))
    return (
        f'<div><label for="slider{position}">{label} <output>{value}</output></label>'
        f'<input id="slider{position}" type="range" min="0" max="{len(texts) - 1}" value="{slider.start}" disabled '
        f'autocomplete="off" data-values="{html.escape(json.dumps(list(zip(texts, rescaled, strict=True))))}">'
        f"<small>{others}</small></div>"
    )


def _body(scenario: Scenario, sliders: Sequence[Slider], first: Frame, frames: str, steps: Sequence[Block]) -> str:
    """Return the page's HTML. It shows the first frame even where scripts do not run."""

    def part(name: str, attributes: str = "") -> str:
        return f'''<div id="{name}"{attributes}>{"".join(first.get(name, ()))}</div>'''

    # The remarks of an import can quote cells.
    own_notes = scenario.notes.replace(table.remarks, "") if (table := table_of_rule(scenario)) else scenario.notes
    notes = _html(list(map(Paragraph, notes_for_pages(replace(scenario, notes=own_notes)))))
    controls = "".join(_slider_html(i, each) for i, each in enumerate(sliders)) + part("verdict", ' aria-live="polite"')
    plots = part("plots", ' role="img" aria-label="The plots, which follow the sliders"')
    working = f"<details><summary>The worked steps, before any slider is moved</summary>{_html(steps)}</details>"
    return f"""<h1>{html.escape(report_title(scenario))}</h1>
<header>{notes}{part("statement")}{part("tables")}</header>
<main><div id="controls">{controls}</div>{plots}{part("details")}</main>
{working if steps else ""}
<script id="frames" type="text/plain">{frames}</script>
<script>{resource("handout.js").read_text("utf-8")}</script>"""
