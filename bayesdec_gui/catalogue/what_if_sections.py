"""Lists the sections that answer a question of What if."""

from bayesdec_gui.analysis import scope
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import has_curves, trial_of
from bayesdec_gui.analysis.inputs import swept_inputs
from bayesdec_gui.catalogue.plots import PLOTS
from bayesdec_gui.catalogue.result_section import (
    ALL_FORMATS,
    Request,
    ResultSection,
    is_a_textbook_case,
)
from bayesdec_gui.catalogue.typed_case import is_a_textbook_problem
from bayesdec_gui.model.scenario import has_uncertain_inputs
from bayesdec_gui.topics.information.result import information_results
from bayesdec_gui.topics.information.text import information_blocks
from bayesdec_gui.topics.minimax.result import minimax_results
from bayesdec_gui.topics.minimax.text import minimax_blocks
from bayesdec_gui.topics.plans.text import plan_blocks
from bayesdec_gui.topics.plans.tree import strategy_results
from bayesdec_gui.topics.sensitivity.charts import tornado_height
from bayesdec_gui.topics.sensitivity.result import sensitivity_results
from bayesdec_gui.topics.sensitivity.text import sensitivity_blocks, sweep_blocks, triangle_blocks
from bayesdec_gui.topics.study_size.result import can_be_sized, study_size_results
from bayesdec_gui.topics.study_size.text import study_size_blocks
from bayesdec_gui.topics.threshold.result import trial_results
from bayesdec_gui.topics.threshold.text import cut_blocks
from bayesdec_gui.topics.uncertainty.result import uncertainty_results
from bayesdec_gui.topics.uncertainty.text import uncertainty_blocks


def _wants_a_tornado(analysis: Analysis, request: Request) -> bool:
    return request.what_if and (request.format != "report" or scope.has_case_to_decide(analysis))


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


WHAT_IF_SECTIONS = (
    ResultSection(
        key="sensitivity",
        title="What would change the decision",
        question="What would change this decision?",
        formats=ALL_FORMATS,
        applies=_wants_a_tornado,
        blocks=lambda analysis, _: sensitivity_blocks(analysis),
        why_none=scope.why_no_variants,
        to_json=sensitivity_results,
        plots=lambda _: ("tornado",),
        plot_height=tornado_height,
        is_brief=True,
        blocks_before_plots=1,
        is_usual=is_a_textbook_case,
        is_about_the_case=True,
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
        formats=ALL_FORMATS,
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
        formats=ALL_FORMATS,
        applies=lambda analysis, request: request.what_if and analysis.cases.headline is not None,
        blocks=lambda analysis, _: minimax_blocks(analysis),
        why_none=scope.why_no_other_rule,
        to_json=minimax_results,
        plots=lambda _: ("minimax",),
        plot_height=lambda _: 70,
        is_usual=is_a_textbook_problem,
    ),
    ResultSection(
        key="uncertainty",
        title="How sure the decision is",
        question="How sure is it, and what should I measure?",
        formats=ALL_FORMATS,
        applies=lambda analysis, _: has_uncertain_inputs(analysis.scenario),
        blocks=lambda analysis, _: uncertainty_blocks(analysis),
        why_none=scope.why_no_chances,
        to_json=uncertainty_results,
        plots=lambda _: ("chance", "worth"),
        plot_height=lambda _: 70,
        is_usual=is_a_textbook_problem,
        is_about_the_case=True,
    ),
    ResultSection(
        key="plan",
        title="The best plan of tests",
        question="Which tests should I order?",
        formats=ALL_FORMATS,
        applies=_wants_a_plan,
        blocks=lambda analysis, request: plan_blocks(analysis, with_paths=request.format != "window"),
        why_none=scope.why_no_other_rule,
        to_json=strategy_results,
        plots=lambda _: ("plan",),
        blocks_before_plots=1,
        is_usual=lambda analysis: bool(analysis.scenario.prices) or is_a_textbook_problem(analysis),
    ),
    ResultSection(
        key="information",
        title="What more evidence is worth",
        question="What is more evidence worth?",
        formats=ALL_FORMATS,
        applies=lambda analysis, request: request.what_if or request.format == "json" or bool(analysis.scenario.prices),
        blocks=lambda analysis, _: information_blocks(analysis),
        why_none=scope.why_no_information,
        to_json=information_results,
        plots=lambda _: ("information",),
        plot_height=lambda _: 0,  # its table says it all
        is_usual=is_a_textbook_problem,
    ),
    ResultSection(
        key="study_size",
        title="The size of the next study",
        question="How many cases does the next study need?",
        formats=ALL_FORMATS,
        applies=_wants_a_study_size,
        blocks=lambda analysis, _: study_size_blocks(analysis),
        to_json=study_size_results,
        plots=lambda _: ("study-size",),
        plot_height=lambda analysis: 70 if has_curves(analysis) else 0,
    ),
)
