"""Lists the sections of the results, from which the text, JSON, workbook, report and What if are all made."""

from bayesdec_gui.analysis import scope
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import headline
from bayesdec_gui.analysis.lesson import is_only_a_lesson
from bayesdec_gui.catalogue.answer import (
    band_blocks,
    decision_blocks,
    fixed_cut_blocks,
    limit_blocks,
    pinned_blocks,
    post_test_blocks,
    shows_verdict,
)
from bayesdec_gui.catalogue.check_sections import BACKTEST, COMPARISON, is_a_check, saved_section
from bayesdec_gui.catalogue.plots import plots_for, stacks_for
from bayesdec_gui.catalogue.result_section import (
    ALL_FORMATS,
    FILE_FORMATS,
    Request,
    ResultSection,
    has_a_case,
    is_a_textbook_case,
)
from bayesdec_gui.catalogue.typed_case import is_a_textbook_problem
from bayesdec_gui.catalogue.what_if_sections import WHAT_IF_SECTIONS
from bayesdec_gui.display.document import Block, Heading, Paragraph, unfolded
from bayesdec_gui.model.scenario import has_uncertain_inputs
from bayesdec_gui.topics.coefficients.result import coefficient_results, logistic_model_of
from bayesdec_gui.topics.coefficients.text import coefficient_blocks
from bayesdec_gui.topics.cut_offs.text import cut_off_blocks
from bayesdec_gui.topics.decide.result import observation_results, rule_results
from bayesdec_gui.topics.decide.text.boundary import boundary_blocks, equation
from bayesdec_gui.topics.decide.text.decision import rule_on_gaps
from bayesdec_gui.topics.decide.text.rule import rule_blocks, why_unused
from bayesdec_gui.topics.evaluate.new_cases import new_case_results
from bayesdec_gui.topics.evaluate.result import evaluation_results, performance_results
from bayesdec_gui.topics.evaluate.text.details import file_performance_blocks
from bayesdec_gui.topics.evaluate.text.overall import expectation_blocks
from bayesdec_gui.topics.inputs.result import data_results
from bayesdec_gui.topics.inputs.text import backwards_warning, data_blocks, input_blocks, warning_blocks
from bayesdec_gui.topics.learn.charts.catalogue import lesson_plots
from bayesdec_gui.topics.learn.result import learning_results
from bayesdec_gui.topics.learn.text.results import learning_blocks
from bayesdec_gui.topics.limits.result import limit_results
from bayesdec_gui.topics.post_test.result import post_test_results
from bayesdec_gui.topics.post_test.scope import has_one_test, is_before_test
from bayesdec_gui.topics.repeats.result import repeats_results
from bayesdec_gui.topics.repeats.text import repeats_blocks
from bayesdec_gui.topics.steps.text import step_blocks
from bayesdec_gui.topics.threshold.fixed import fixed_cut_results
from bayesdec_gui.topics.threshold.text import trial_blocks
from bayesdec_gui.util.deferred import Pending, Unavailable
from bayesdec_gui.util.encoding import Json


def _decision_blocks(analysis: Analysis, request: Request) -> list[Block]:
    if request.format == "report":
        return decision_blocks(analysis)
    if is_before_test(analysis):
        return []
    # With no case to decide, the first loss must be the rule's, and not that of acting on the priors.
    opening = [] if analysis.scenario.observation else expectation_blocks(analysis)
    decision = decision_blocks(analysis) if shows_verdict(analysis) or rule_on_gaps(analysis) else []
    return [*opening, *decision, *warning_blocks(analysis)]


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


def _arithmetic_blocks(analysis: Analysis, _: Request) -> list[Block]:
    from bayesdec_gui.topics.arithmetic.text import arithmetic_blocks

    return arithmetic_blocks(analysis)


def _methods_blocks(analysis: Analysis, request: Request) -> list[Block]:
    from bayesdec_gui.topics.methods.text import methods_blocks

    shown = (each for each in sections_for(analysis, request) if is_a_check(each) and each.key not in request.left_out)
    return methods_blocks(analysis, [analysis.of_section(each.position) for each in shown])


SECTIONS = (
    ResultSection(
        key="decision",
        title="The decision",
        formats=FILE_FORMATS,
        applies=lambda analysis, request: request.format != "report" or has_a_case(analysis),
        blocks=_decision_blocks,
        to_json=observation_results,
        is_usual=is_a_textbook_problem,
        is_about_the_case=True,
    ),
    ResultSection(
        key="post_test",
        title="Before and after the test",
        formats=FILE_FORMATS,
        applies=lambda analysis, _: has_one_test(analysis),
        blocks=lambda analysis, request: post_test_blocks(analysis)[1:],  # the title takes the heading's place
        to_json=post_test_results,
        plots=lambda _: ("post-test",),
    ),
    ResultSection(
        key="rule",
        title="The rule",
        formats=FILE_FORMATS,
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
        formats=ALL_FORMATS,
        applies=lambda analysis, _: bool(analysis.scenario.limits),
        blocks=_limit_blocks,
        to_json=limit_results,
        plots=lambda _: ("limit-cost",),
        plot_height=lambda _: 70,
    ),
    ResultSection(
        key="inputs",
        title="What it rests on",
        formats=FILE_FORMATS,
        blocks=_input_blocks,
        to_json=lambda analysis: data_results(analysis, backwards_warning(analysis)),
    ),
    ResultSection(
        key="performance",
        title="How well it does",
        formats=FILE_FORMATS,
        blocks=_performance_blocks,
        to_json=lambda analysis: (
            new_case_results(analysis) | performance_results(analysis) | evaluation_results(analysis)
        ),
        plots=lambda _: ("roc", "decision-curve"),
        plot_height=lambda _: 80,
    ),
    ResultSection(
        key="arithmetic",
        title="How the figures add up",
        formats=("report",),
        applies=lambda analysis, _: headline(analysis) is not None,
        blocks=_arithmetic_blocks,
    ),
    ResultSection(
        key="coefficients",
        title="Odds ratios",
        formats=FILE_FORMATS,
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
        is_usual=lambda analysis: not analysis.losses.per_case,  # such a rule has no one cut
    ),
    ResultSection(
        key="repeats",
        title="More observations",
        formats=FILE_FORMATS,
        applies=lambda analysis, _: scope.has_repeats(analysis),
        blocks=lambda analysis, _: repeats_blocks(analysis),
        why_none=scope.why_no_variants,
        to_json=repeats_results,
        plots=lambda _: ("repeats",),
    ),
    BACKTEST,
    COMPARISON,
    ResultSection(
        key="pinned",
        title="Since the pin",
        formats=("report",),
        applies=lambda analysis, _: analysis.checks.pinned is not None,
        blocks=lambda analysis, _: pinned_blocks(analysis),
    ),
    ResultSection(key="methods", title="Methods", formats=("report",), blocks=_methods_blocks),
    *WHAT_IF_SECTIONS,
    ResultSection(
        key="learning",
        title="Estimates",
        formats=FILE_FORMATS,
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
        is_usual=lambda analysis: is_a_textbook_case(analysis) or is_only_a_lesson(analysis.scenario),
        is_about_the_case=True,
    ),
)


def sections_for(analysis: Analysis, request: Request) -> list[ResultSection]:
    """Return the sections that a file of the requested format holds for this analysis, in order.

    One that has no answer is kept, to say why, only in the text of a user who asked for What if.
    """
    applying = []
    for each in SECTIONS:
        if request.format in each.formats and each.applies(analysis, request):
            applying.append(each)
        if request.format in each.formats and each is COMPARISON:
            applying += [saved_section(analysis, position) for position in range(len(analysis.sections))]
    was_asked = request.what_if and request.format == "text"
    return [each for each in applying if was_asked or not each.why_none(analysis)]


def _why_no_question(analysis: Analysis, _: Request) -> list[Block]:
    reason = scope.why_no_variants(analysis) or "no input can change the rule"
    return [Paragraph(f"There is nothing to vary: {reason}.")]


_NO_QUESTION = ResultSection(
    key="none", title="What if", question="What if an input changes?", formats=("window",), blocks=_why_no_question
)


def questions_for(analysis: Analysis) -> dict[str, ResultSection]:
    """Return the sections that the What if workspace can show, by their questions, with the most fitting first."""
    scenario = analysis.scenario
    in_window = (each for each in SECTIONS if "window" in each.formats and not each.why_none(analysis))
    offered = [each for each in in_window if each.key == "uncertainty" or plots_for(analysis, each.plots(analysis)[:1])]
    has_case, has_features = scope.has_case_to_decide(analysis), bool(scenario.features)
    applies = {"sensitivity": has_case, "map": has_case, "cut": has_features, "study_size": has_features}
    offered = [each for each in offered if applies.get(each.key, True)]
    # Until something is uncertain, that question is only the place to say what is.
    offered.sort(key=lambda each: each.key == "uncertainty" and not has_uncertain_inputs(scenario))
    preferences = {
        "plan": bool(scenario.prices),
        "limits": True,
        "sensitivity": bool(scenario.observation) or not has_features,
        "sweep": True,
        "cut": True,
    }
    fitting = [each for key, suits in preferences.items() for each in offered if suits and each.key == key]
    return {each.question: each for each in (*fitting[:1], *offered)} or {_NO_QUESTION.question: _NO_QUESTION}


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
    sections = sections_for(analysis, request)
    if is_only_a_lesson(analysis.scenario) and not what_if:
        sections = [each for each in sections if each.key == "learning"]
    for section in sections:
        section_blocks = unfolded(section.blocks(analysis, request))
        if section_blocks and not isinstance(section_blocks[0], Heading):
            blocks.append(Heading(section.title))
        blocks += section_blocks
    return blocks
