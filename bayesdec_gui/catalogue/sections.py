"""Lists the sections of the results, from which the text, JSON, workbook, report and What if are all made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from bayesdec_gui.analysis import scope
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import has_curves, trial_of
from bayesdec_gui.analysis.inputs import swept_inputs
from bayesdec_gui.catalogue.answer import (
    band_blocks,
    decision_blocks,
    fixed_cut_blocks,
    limit_blocks,
    pinned_blocks,
    post_test_blocks,
    summary_blocks,
)
from bayesdec_gui.catalogue.plots import PLOTS, plots_for, stacks_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.document import Block, Heading, Paragraph, unfolded
from bayesdec_gui.model.scenario import has_uncertain_inputs
from bayesdec_gui.topics.coefficients.result import coefficient_results, logistic_model_of
from bayesdec_gui.topics.coefficients.text import coefficient_blocks
from bayesdec_gui.topics.cut_offs.text import cut_off_blocks
from bayesdec_gui.topics.decide.result import observation_results, rule_results
from bayesdec_gui.topics.decide.text.boundary import boundary_blocks, equation
from bayesdec_gui.topics.decide.text.rule import rule_blocks, why_unused
from bayesdec_gui.topics.evaluate.new_cases import new_case_results
from bayesdec_gui.topics.evaluate.result import evaluation_results, performance_results
from bayesdec_gui.topics.evaluate.text.details import file_performance_blocks
from bayesdec_gui.topics.evaluate.text.overall import expectation_blocks
from bayesdec_gui.topics.information.result import information_results
from bayesdec_gui.topics.information.text import information_blocks
from bayesdec_gui.topics.inputs.result import data_results
from bayesdec_gui.topics.inputs.text import backwards_warning, data_blocks, input_blocks, warning_blocks
from bayesdec_gui.topics.learn.charts.catalogue import lesson_plots
from bayesdec_gui.topics.learn.result import learning_results
from bayesdec_gui.topics.learn.text.results import learning_blocks
from bayesdec_gui.topics.limits.result import limit_results
from bayesdec_gui.topics.minimax.result import minimax_results
from bayesdec_gui.topics.minimax.text import minimax_blocks
from bayesdec_gui.topics.plans.text import plan_blocks
from bayesdec_gui.topics.plans.tree import strategy_results
from bayesdec_gui.topics.post_test.result import post_test_results
from bayesdec_gui.topics.post_test.scope import has_one_test, is_before_test
from bayesdec_gui.topics.repeats.result import repeats_results
from bayesdec_gui.topics.repeats.text import repeats_blocks
from bayesdec_gui.topics.sensitivity.charts import tornado_height
from bayesdec_gui.topics.sensitivity.result import sensitivity_results
from bayesdec_gui.topics.sensitivity.text import sensitivity_blocks, sweep_blocks, triangle_blocks
from bayesdec_gui.topics.steps.text import step_blocks
from bayesdec_gui.topics.study_size.result import can_be_sized, study_size_results
from bayesdec_gui.topics.study_size.text import study_size_blocks
from bayesdec_gui.topics.threshold.fixed import fixed_cut_results
from bayesdec_gui.topics.threshold.result import trial_results
from bayesdec_gui.topics.threshold.text import cut_blocks, trial_blocks
from bayesdec_gui.topics.uncertainty.result import uncertainty_results
from bayesdec_gui.topics.uncertainty.text import uncertainty_blocks
from bayesdec_gui.util.deferred import Pending, Unavailable
from bayesdec_gui.util.encoding import Json

Format = Literal["text", "json", "report", "window"]
"""Where results go. "json" includes the CSV and the workbook, and "window" is the What if workspace."""

_FILE_FORMATS: tuple[Format, ...] = ("text", "json", "report")
_ALL_FORMATS: tuple[Format, ...] = (*_FILE_FORMATS, "window")


class Request(NamedTuple):
    """Says what the results are wanted for."""

    format: Format
    what_if: bool = False
    """Whether to add the slower What if sections, such as sensitivity and minimax."""
    figure: Figure = Figure(())
    """In the window, the plots on show, whose axes name the inputs to sweep."""


@dataclass(frozen=True, kw_only=True)
class ResultSection:
    """Describes one topic of the results, in each of the forms that it takes."""

    key: str
    title: str
    blocks: Callable[[Analysis, Request], Sequence[Block]]
    """Gives the section as sentences and tables."""
    formats: tuple[Format, ...]
    applies: Callable[[Analysis, Request], bool] = lambda *_: True
    """Says whether a file gets the section. The window offers it whenever its first plot applies."""
    why_none: Callable[[Analysis], str] = lambda _: ""
    """Says why it has no answer for this scenario, or returns "" if it has one."""
    to_json: Callable[[Analysis], Json] = lambda _: {}
    """Gives the top-level keys that the section adds to the JSON."""
    plots: Callable[[Analysis], Sequence[str]] = lambda _: ()
    """Names the plots that go with it. Those that do not apply are left out."""
    plot_height: Callable[[Analysis], float | None] = lambda _: None
    """Gives the plots' height in a report, in millimetres: None for their usual height, or 0 to leave them out."""
    blocks_before_plots: int | None = None
    """How many blocks come before the plots in a report. By default, all do."""
    question: str = ""
    """The question that the section answers in the What if workspace."""
    is_brief: bool = False
    """Whether its text takes only a few lines in the What if workspace, which leaves more room for the plots."""
    position: int | None = None
    """Its position among the scenario's own sections, if it is one of those."""


def _decision_blocks(analysis: Analysis, request: Request) -> list[Block]:
    if request.format == "report":
        return summary_blocks(analysis)
    if is_before_test(analysis):
        return []
    # With no case to decide, the first loss must be the rule's, and not that of acting on the priors.
    opening = [] if analysis.scenario.observation else expectation_blocks(analysis)
    return [*opening, *decision_blocks(analysis), *warning_blocks(analysis)]


def _rule_blocks(analysis: Analysis, request: Request) -> list[Block]:
    _heading, *rule = rule_blocks(analysis)  # the section's title takes the heading's place
    blocks = [*rule, *fixed_cut_blocks(analysis), *band_blocks(analysis), *boundary_blocks(analysis)]
    return blocks + trial_blocks(analysis) if request.format == "text" else blocks


def _limit_blocks(analysis: Analysis, request: Request) -> list[Block]:
    """Return the limits' standing. In the window, add why some of the usual questions are not on offer."""
    if request.format != "window":
        return limit_blocks(analysis)
    note = "Questions whose answers could break a limit, such as minimax or a plan of tests, are not offered."
    if reason := scope.why_no_variants(analysis):
        note += f" Nor are sweeps: {reason}."
    return [*limit_blocks(analysis), Paragraph(note, quiet=True)]


def _input_blocks(analysis: Analysis, request: Request) -> list[Block]:
    tables = input_blocks(analysis.scenario) if request.format == "report" else []
    return [*data_blocks(analysis), *tables]


def _performance_blocks(analysis: Analysis, request: Request) -> list[Block]:
    return file_performance_blocks(analysis, in_a_report=request.format == "report")


def _wants_a_plan(analysis: Analysis, request: Request) -> bool:
    """Return whether a file gets the plan of tests. A report has it only if there is a price, or a choice of tests."""
    if request.format == "report":
        return PLOTS["plan"].applies(analysis) and bool(analysis.scenario.prices or analysis.axis is None)
    return request.what_if or (request.format == "text" and bool(analysis.scenario.prices))


def _wants_a_study_size(analysis: Analysis, request: Request) -> bool:
    """Return whether a file gets the next study's size. A report has it only if it has data, or a chosen width."""
    is_wanted = request.what_if and (request.format != "report" or analysis.scenario.data is not None)
    return (is_wanted or analysis.scenario.interval_width is not None) and can_be_sized(analysis)


def _has_trial_threshold(analysis: Analysis, request: Request) -> bool:
    return trial_of(analysis) is not None and (request.format == "json" or PLOTS["cut"].applies(analysis))


# A backtest's and a comparison's code loads only when one is asked for.
def _backtest_blocks(analysis: Analysis, _: Request) -> list[Block]:
    from bayesdec_gui.topics.backtest.text import backtest_blocks

    return backtest_blocks(analysis)


def _backtest_plots(analysis: Analysis) -> Sequence[str]:
    from bayesdec_gui.catalogue.check_plots import backtest_plots

    return backtest_plots(analysis)


def _comparison_blocks(analysis: Analysis, _: Request) -> list[Block]:
    from bayesdec_gui.topics.compare.text import comparison_blocks

    return comparison_blocks(analysis)


def _backtest_results(analysis: Analysis) -> Json:
    from bayesdec_gui.topics.backtest.result import backtest_sections

    return backtest_sections(analysis)


def _comparison_results(analysis: Analysis) -> Json:
    from bayesdec_gui.topics.compare.result import comparison_sections

    return comparison_sections(analysis)


def _methods_blocks(analysis: Analysis, _: Request) -> list[Block]:
    from bayesdec_gui.topics.methods.text import methods_blocks

    return methods_blocks(analysis)


SECTIONS = (
    ResultSection(
        key="decision",
        title="The decision",
        formats=_FILE_FORMATS,
        blocks=_decision_blocks,
        to_json=observation_results,
    ),
    ResultSection(
        key="post_test",
        title="Before and after the test",
        formats=_FILE_FORMATS,
        applies=lambda analysis, _: has_one_test(analysis),
        blocks=lambda analysis, request: post_test_blocks(analysis)[1:],  # the title takes the heading's place
        to_json=post_test_results,
        plots=lambda _: ("post-test",),
    ),
    ResultSection(
        key="rule",
        title="The rule",
        formats=_FILE_FORMATS,
        blocks=_rule_blocks,
        to_json=lambda analysis: (
            rule_results(analysis, equation, lambda unused: why_unused(analysis, unused)) | fixed_cut_results(analysis)
        ),
        plots=lambda analysis: next(each for each in stacks_for(analysis).values() if each != ("post-test",)),
    ),
    ResultSection(
        key="limits",
        title="Limits",
        question="What does a limit cost?",
        formats=_ALL_FORMATS,
        applies=lambda analysis, _: bool(analysis.scenario.limits),
        blocks=_limit_blocks,
        to_json=limit_results,
        plots=lambda _: ("limit-cost",),
        plot_height=lambda _: 70,
    ),
    ResultSection(
        key="inputs",
        title="What it rests on",
        formats=_FILE_FORMATS,
        blocks=_input_blocks,
        to_json=lambda analysis: data_results(analysis, backwards_warning(analysis)),
    ),
    ResultSection(
        key="performance",
        title="How well it does",
        formats=_FILE_FORMATS,
        blocks=_performance_blocks,
        to_json=lambda analysis: (
            new_case_results(analysis) | performance_results(analysis) | evaluation_results(analysis)
        ),
        plots=lambda _: ("roc", "decision-curve"),
        plot_height=lambda _: 80,
    ),
    ResultSection(
        key="coefficients",
        title="Odds ratios",
        formats=_FILE_FORMATS,
        applies=lambda analysis, _: logistic_model_of(analysis) is not None,
        blocks=lambda analysis, _: coefficient_blocks(analysis),
        to_json=coefficient_results,
    ),
    ResultSection(
        key="cut-offs",
        title="All cut-offs",
        formats=("report",),
        applies=lambda analysis, _: analysis.data is not None and bool(cut_off_blocks(analysis)),
        blocks=lambda analysis, _: cut_off_blocks(analysis),
    ),
    ResultSection(
        key="repeats",
        title="More observations",
        formats=_FILE_FORMATS,
        applies=lambda analysis, _: scope.has_repeats(analysis),
        blocks=lambda analysis, _: repeats_blocks(analysis),
        why_none=scope.why_no_variants,
        to_json=repeats_results,
        plots=lambda _: ("repeats",),
    ),
    ResultSection(
        key="backtest",
        title="Backtest",
        formats=_FILE_FORMATS,
        applies=lambda analysis, _: analysis.checks.is_backtest,
        blocks=_backtest_blocks,
        to_json=_backtest_results,
        plots=_backtest_plots,
        plot_height=lambda _: 80,
    ),
    ResultSection(
        key="comparison",
        title="Comparison",
        formats=_FILE_FORMATS,
        applies=lambda analysis, _: bool(analysis.checks.rivals),
        blocks=_comparison_blocks,
        to_json=_comparison_results,
        plots=lambda _: ("compared-roc", "compared-decision-curve"),
        plot_height=lambda _: 80,
    ),
    ResultSection(
        key="pinned",
        title="Since the pin",
        formats=("report",),
        applies=lambda analysis, _: analysis.checks.pinned is not None,
        blocks=lambda analysis, _: pinned_blocks(analysis),
    ),
    ResultSection(key="methods", title="Methods", formats=("report",), blocks=_methods_blocks),
    ResultSection(
        key="sensitivity",
        title="What would change the decision",
        question="What would change this decision?",
        formats=_ALL_FORMATS,
        applies=lambda _, request: request.what_if,
        blocks=lambda analysis, _: sensitivity_blocks(analysis),
        why_none=scope.why_no_variants,
        to_json=sensitivity_results,
        plots=lambda _: ("tornado",),
        plot_height=tornado_height,
        is_brief=True,
        blocks_before_plots=1,
    ),
    ResultSection(
        key="sweep",
        title="One input",
        question="What if one input changes?",
        formats=("window",),
        blocks=lambda analysis, request: sweep_blocks(analysis, swept_inputs(analysis, request.figure.x, None)[:1]),
        why_none=scope.why_no_variants,
        plots=lambda _: ("sweep", "sweep-risk"),
        is_brief=True,
    ),
    ResultSection(
        key="map",
        title="Two inputs",
        question="What if two inputs change?",
        formats=("window",),
        blocks=lambda analysis, request: sweep_blocks(
            analysis, swept_inputs(analysis, request.figure.x, request.figure.y)
        ),
        why_none=scope.why_no_variants,
        plots=lambda _: ("map",),
        is_brief=True,
    ),
    ResultSection(
        key="triangle",
        title="The action at each belief",
        question="Which beliefs lead to which action?",
        formats=("window",),
        blocks=lambda analysis, _: triangle_blocks(analysis),
        plots=lambda _: ("triangle",),
        is_brief=True,
    ),
    ResultSection(
        key="cut",
        title="Your threshold",
        question="Which costs would justify a given cut-off?",
        formats=_ALL_FORMATS,
        to_json=trial_results,
        applies=_has_trial_threshold,
        blocks=lambda analysis, _: cut_blocks(analysis),
        plots=lambda _: ("cut",),
        plot_height=lambda _: 70,
    ),
    ResultSection(
        key="minimax",
        title="If the priors are unknown (minimax)",
        question="What if the priors are unknown? (minimax)",
        formats=_ALL_FORMATS,
        applies=lambda analysis, request: request.what_if and analysis.cases.headline is not None,
        blocks=lambda analysis, _: minimax_blocks(analysis),
        why_none=scope.why_no_other_rule,
        to_json=minimax_results,
        plots=lambda _: ("minimax",),
        plot_height=lambda _: 70,
    ),
    ResultSection(
        key="uncertainty",
        title="How sure the decision is",
        question="How sure is it, and what should I measure?",
        formats=_ALL_FORMATS,
        applies=lambda analysis, _: has_uncertain_inputs(analysis.scenario),
        blocks=lambda analysis, _: uncertainty_blocks(analysis),
        why_none=scope.why_no_chances,
        to_json=uncertainty_results,
        plots=lambda _: ("chance", "worth"),
        plot_height=lambda _: 70,
    ),
    ResultSection(
        key="plan",
        title="The best plan of tests",
        question="Which tests should I order?",
        formats=_ALL_FORMATS,
        applies=_wants_a_plan,
        blocks=lambda analysis, request: plan_blocks(analysis, with_paths=request.format != "window"),
        why_none=scope.why_no_other_rule,
        to_json=strategy_results,
        plots=lambda _: ("plan",),
        blocks_before_plots=1,
    ),
    ResultSection(
        key="information",
        title="What more evidence is worth",
        question="What is more evidence worth?",
        formats=_ALL_FORMATS,
        applies=lambda analysis, request: request.what_if or request.format == "json" or bool(analysis.scenario.prices),
        blocks=lambda analysis, _: information_blocks(analysis),
        why_none=scope.why_no_information,
        to_json=information_results,
        plots=lambda _: ("information",),
        plot_height=lambda _: 0,  # its table says it all
    ),
    ResultSection(
        key="study_size",
        title="The size of the next study",
        question="How many cases does the next study need?",
        formats=_ALL_FORMATS,
        applies=_wants_a_study_size,
        blocks=lambda analysis, _: study_size_blocks(analysis),
        to_json=study_size_results,
        plots=lambda _: ("study-size",),
        plot_height=lambda analysis: 70 if has_curves(analysis) else 0,
    ),
    ResultSection(
        key="learning",
        title="Estimates",
        formats=_FILE_FORMATS,
        applies=lambda analysis, _: analysis.scenario.learning is not None,
        blocks=lambda analysis, _: learning_blocks(analysis),
        to_json=learning_results,
        plots=lambda analysis: lesson_plots(analysis)[:2],
        plot_height=lambda _: 80,
    ),
    ResultSection(
        key="steps",
        title="Worked steps",
        formats=("report",),
        blocks=lambda analysis, _: step_blocks(analysis),
    ),
)


def _saved_section(analysis: Analysis, position: int) -> ResultSection:
    """Return one of the scenario's validations, subgroups or comparisons. Its keys in the JSON end in its number."""
    from bayesdec_gui.catalogue.page import section_plots

    saved, number = analysis.sections[position], position + 1
    general = next(each for each in SECTIONS if each.key == ("comparison" if saved.vs else "backtest"))

    def blocks(whole: Analysis, request: Request) -> list[Block]:
        found = list(general.blocks(whole.of_section(position), request))
        return [Heading(saved.title), *(found[1:] if found and isinstance(found[0], Heading) else found)]

    def to_json(whole: Analysis) -> Json:
        try:
            found = {f"{key}_{number}": value for key, value in general.to_json(whole.of_section(position)).items()}
        except Unavailable as error:
            return {f"section_{number}": {"title": saved.title, "unavailable": error.reason}}
        return {f"section_{number}": {"title": saved.title}} | found

    def plots(whole: Analysis) -> list[str]:
        suitable = section_plots(own := whole.of_section(position))
        return [name for name in dict.fromkeys([saved.plot, *general.plots(own)]) if name and name in suitable][:2]

    return replace(
        general,
        key=f"section_{number}",
        title=saved.title,
        blocks=blocks,
        to_json=to_json,
        plots=plots,
        position=position,
    )


def sections_for(analysis: Analysis, request: Request) -> list[ResultSection]:
    """Return the sections that a file of the requested format holds for this analysis, in order.

    One that has no answer is kept, to say why, only in the text of a user who asked for What if.
    """
    applying = []
    for each in SECTIONS:
        if request.format in each.formats and each.applies(analysis, request):
            applying.append(each)
        if request.format in each.formats and each.key == "comparison":
            applying += [_saved_section(analysis, position) for position in range(len(analysis.sections))]
    was_asked = request.what_if and request.format == "text"
    return [each for each in applying if was_asked or not each.why_none(analysis)]


def questions_for(analysis: Analysis) -> dict[str, ResultSection]:
    """Return the sections that the What if workspace can show, by their questions, with the most fitting first."""
    scenario = analysis.scenario
    in_window = (each for each in SECTIONS if "window" in each.formats and not each.why_none(analysis))
    offered = [each for each in in_window if each.key == "uncertainty" or plots_for(analysis, each.plots(analysis)[:1])]
    preferences = {
        "plan": bool(scenario.prices),
        "limits": True,
        # With nothing observed there is no one decision to change, so a sweep of the whole rule says more.
        "sensitivity": bool(scenario.observation) or not scenario.features,
        "sweep": True,
        "cut": True,
    }
    fitting = [each for key, suits in preferences.items() for each in offered if suits and each.key == key]
    return {each.question: each for each in (*fitting[:1], *offered)}


def results(analysis: Analysis, what_if: bool = False) -> Json:
    """Return the results as JSON values. Strict JSON has no infinity, so None stands for it."""
    document: Json = {}
    for section in sections_for(analysis, Request("json", what_if)):
        try:
            document |= section.to_json(analysis)
        except Pending:
            continue
        except Unavailable as error:
            document[section.key] = {"unavailable": error.reason}
    return document


def result_blocks(analysis: Analysis, what_if: bool = False) -> list[Block]:
    """Return the results as sentences and tables, under the scenario's title."""
    request = Request("text", what_if)
    blocks: list[Block] = [Heading(analysis.scenario.title)] if analysis.scenario.title else []
    for section in sections_for(analysis, request):
        section_blocks = unfolded(section.blocks(analysis, request))
        if section_blocks and not isinstance(section_blocks[0], Heading):
            blocks.append(Heading(section.title))
        blocks += section_blocks
    return blocks
