"""Puts together what a handout says at one position of its sliders, for a decision or for a lesson."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.inputs import input_sheets
from bayesdec_gui.catalogue.answer import decision_blocks, trial_blocks
from bayesdec_gui.catalogue.typed_case import is_from_data
from bayesdec_gui.display.document import WAITING, Block, Figures, Grid, Heading, KeyFigure, Paragraph, footnote
from bayesdec_gui.display.formats import entered_text, number
from bayesdec_gui.display.rule_words import coloured_actions, observed_text
from bayesdec_gui.editing.edits.losses import reject_costs
from bayesdec_gui.model.learning_setup import Learning
from bayesdec_gui.model.rule_options import ConfidenceRule
from bayesdec_gui.model.scenario import Scenario, variables
from bayesdec_gui.topics.decide.text.decision import problem_text
from bayesdec_gui.topics.decide.text.strip import rule_strip
from bayesdec_gui.topics.evaluate.text.headline import present_figure_blocks
from bayesdec_gui.topics.inputs.text import input_blocks, sheet_cells
from bayesdec_gui.topics.learn.candidates import candidates_in
from bayesdec_gui.topics.learn.estimates import learnt_in, setup_in
from bayesdec_gui.topics.learn.lessons import ConjugateLesson
from bayesdec_gui.topics.learn.prior_table import prior_parameter_sheet
from bayesdec_gui.topics.learn.text.decisions import ESTIMATES
from bayesdec_gui.topics.learn.text.losses import loss_blocks
from bayesdec_gui.topics.learn.text.posterior import posterior_blocks
from bayesdec_gui.topics.learn.text.results import MEANINGS, TOPICS, estimate_blocks
from bayesdec_gui.util.deferred import Unavailable
from bayesdec_gui.util.words import join_words

_MOST_CASES_SHOWN = 40


class Wording(NamedTuple):
    """Holds the text of a handout, by where it stands on the page."""

    statement: Sequence[Block]
    tables: Sequence[Sequence[Block]]
    """The problem's tables, each with its heading."""
    verdict: Sequence[Block]
    """What stays in sight beside the sliders."""
    details: Sequence[Block]


def decision_wording(analysis: Analysis) -> Wording:
    """State a decision problem and its answer, without what takes resampling.

    Where there are features and nothing is observed, the rule is the answer.
    """
    scenario, details = analysis.scenario, present_figure_blocks(analysis)
    statement = f"{problem_text(scenario, scenario.actions)} {_reject_text(scenario)}".strip()
    if analysis.data is not None:
        statement += f" The rule rests on {analysis.data.dataset.row_count:,} rows of data."
    if analysis.limits is not None:
        from bayesdec_gui.topics.limits.text import why_unmet  # loaded only where there are limits

        details = [Paragraph(why_unmet(analysis) or "The rule meets every limit."), *details]
    rule = [Heading("The rule"), *rule_strip(analysis)] if variables(scenario) else []
    if rule and not scenario.observation:
        fits_beside_sliders = len(rule) == 2 and len(getattr(rule[1], "bands", ())) == 1
        verdict, details = (rule[1:], details) if fits_beside_sliders else ([], [*rule, *details])
    else:
        action, *reasons = decision_blocks(analysis)
        verdict, details = [action], [*(_with_choice(each, analysis) for each in reasons), *rule, *details]
    if scenario.data is None:  # on data it would be resampled
        details += trial_blocks(analysis)
    return Wording([Paragraph(statement)], _tables(scenario), verdict, details)


def _with_choice(block: Block, analysis: Analysis) -> Block:
    """Return the table of risks with a mark on the chosen action, and any other block as it is."""
    if not isinstance(block, Grid) or list(block.header[:1]) != ["Action"]:
        return block
    chosen = coloured_actions(analysis)[analysis.case.action]
    return replace(block, rows=[[*row, "✓" * (row[0] == chosen)] for row in block.rows], header=[*block.header, ""])


def _reject_text(scenario: Scenario) -> str:
    """Say what the reject option means, when it is taken and what it costs, or return "" if there is none."""
    if (reject := scenario.reject) is None:
        return ""
    costs = list(map(entered_text, reject_costs(scenario)))
    each_class = [f"{cost} if it is “{name}”" for cost, name in zip(costs, scenario.classes, strict=True)]
    cost = costs[0] if len(set(costs)) == 1 else join_words(each_class)
    text = f"You may also “{reject.name}” (the reject option), which chooses "
    text += f"{'neither' if len(scenario.actions) == 2 else 'none of these'} and costs {cost}."
    if isinstance(reject, ConfidenceRule):
        text += f" You do so when no posterior exceeds {entered_text(reject.level)}."
    return text


def _tables(scenario: Scenario) -> list[list[Block]]:
    """Return the input tables. Likelihoods that were fitted are left out, since they can hold the values of rows."""
    tables: list[list[Block]] = []
    for block in input_blocks(scenario):
        if isinstance(block, Heading):
            tables.append([])
        tables[-1].append(block)
    left_out = ("reject", "likelihood") if is_from_data(scenario) else ("reject",)
    return [each for each, ((kind, _), _) in zip(tables, input_sheets(scenario), strict=True) if kind not in left_out]


def lesson_wording(analysis: Analysis) -> Wording:
    """State a lesson's cases and its estimates. What only a sampler can give is left out."""
    setup = setup_in(analysis)
    losses = loss_blocks(analysis) if setup.loss and not setup.is_regression else []
    if setup.is_stated:
        return Wording(
            footnote(f"The loss on an estimate is {setup.loss}." if setup.loss else ""),
            _prior_tables(analysis.scenario),
            losses[:1],
            losses[1:],
        )
    learnt = learnt_in(analysis)
    main = learnt.estimates[learnt.lesson.main_parameter]
    values = {"ML": main.ml, "MAP": main.map} | ({} if learnt.awaits_posterior else {"posterior mean": main.mean})
    figures = Figures([KeyFigure(name, number(x, 3) if math.isfinite(x) else "none") for name, x in values.items()])
    blocks = estimate_blocks(learnt, learnt.lesson.main_parameter)
    table = _without_waiting(next(each for each in blocks if isinstance(each, Grid)))
    formula = [] if setup.is_regression else posterior_blocks(analysis, main.parameter)
    details = [*formula, *([] if learnt.awaits_posterior else blocks[:1]), *losses[:1], *map(Paragraph, learnt.remarks)]
    if len(table.rows) > 1:
        details.append(table)
    if isinstance(learnt.lesson, ConjugateLesson) and setup.has_classes and analysis.scenario.observation:
        details += _action_blocks(analysis)
    task = f"The task is to {'fit a' if setup.is_regression else 'learn'} {TOPICS[setup.model]} from the cases below."
    statement = f"{task} {MEANINGS['ml']} {MEANINGS['map']}"
    if setup.loss:
        statement += f" The loss on an estimate is {setup.loss}."
    cases = [Heading(f"The cases: {setup.cases_used:,} of {len(setup.cases):,}"), *_case_blocks(setup)]
    verdict: list[Block] = [
        Paragraph(f"Estimates of {'' if main.parameter.startswith('P(') else 'the '}{main.parameter}", quiet=True),
        figures,
    ]
    return Wording([Paragraph(statement)], _prior_tables(analysis.scenario), verdict, [*cases, *details])


def _prior_tables(scenario: Scenario) -> list[list[Block]]:
    """Return the table of the prior's parameters or of a stated truth's, if there are any."""
    cells = sheet_cells(prior_parameter_sheet(scenario, None))
    header, *rows = ([("" if each is None else entered_text(each)) for each in row] for row in cells)
    is_stated = scenario.learning is not None and scenario.learning.is_stated
    title = "The truth" if is_stated else "What is known" if header[1:] == ["known sd"] else "The prior"
    return [[Heading(title), Grid(rows, header)]] if rows else []


def _action_blocks(analysis: Analysis) -> list[Block]:
    """Tabulate what each estimate decides at the observation, if the lesson can drive the decision."""
    try:
        ready = candidates_in(analysis).ready
    except Unavailable:
        return []
    rows = [
        (ESTIMATES[how], each.policy.actions[each.case.action])
        for how, each in ready.items()
        if each.scenario.observation and not each.case.impossible
    ]
    return [Grid(rows, ("Decision by", f"at {observed_text(analysis.scenario)}"), 2)] if rows else []


def _case_blocks(setup: Learning) -> list[Block]:
    """List the cases that are learnt from, in their order, and class by class if each is one value."""
    shown, more = setup.cases[: min(setup.cases_used, _MOST_CASES_SHOWN)], setup.cases_used - _MOST_CASES_SHOWN
    if not shown:
        return [Paragraph("None yet, so the posterior is the prior.")]
    rows, rest = [list(map(entered_text, case)) for case in shown], footnote(f"And {more:,} more." * (more > 0))
    if len(setup.columns) == 1:
        return [Paragraph(f"{setup.columns[0]}: {', '.join(value for (value,) in rows)}"), *rest]
    if len(setup.columns) > 2 or setup.label is None:
        return [Grid(rows, setup.columns), *rest]
    j, values = setup.columns.index(setup.label), dict[str, list[str]]()
    for row in rows:
        values.setdefault(row[j], []).append(row[1 - j])
    return [
        *(Paragraph(f"{setup.columns[1 - j]} in “{name}”: {', '.join(own)}") for name, own in values.items()),
        *rest,
    ]


def _without_waiting(table: Grid) -> Grid:
    kept = [j for j in range(len(table.header)) if any(row[j] != WAITING for row in table.rows)]
    return replace(table, rows=[[row[j] for j in kept] for row in table.rows], header=[table.header[j] for j in kept])
