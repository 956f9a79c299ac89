"""Puts together what the handout of a lesson says at one position of its sliders."""

import math
from dataclasses import replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.handout import Wording
from bayesdec_gui.display.document import WAITING, Block, Figures, Grid, Heading, KeyFigure, Paragraph, footnote
from bayesdec_gui.display.formats import entered_text, number
from bayesdec_gui.display.rule_words import observed_text
from bayesdec_gui.model.learning_setup import Learning
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.inputs.text import sheet_cells
from bayesdec_gui.topics.learn.candidates import candidates_in
from bayesdec_gui.topics.learn.estimates import learnt_in, setup_in
from bayesdec_gui.topics.learn.lessons import ConjugateLesson
from bayesdec_gui.topics.learn.prior_table import prior_parameter_sheet
from bayesdec_gui.topics.learn.text.decisions import ESTIMATES
from bayesdec_gui.topics.learn.text.losses import loss_blocks
from bayesdec_gui.topics.learn.text.posterior import posterior_blocks
from bayesdec_gui.topics.learn.text.results import MEANINGS, TOPICS, estimate_blocks
from bayesdec_gui.util.deferred import Unavailable

_MOST_CASES_SHOWN = 40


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
