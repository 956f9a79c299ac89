"""Puts together what a handout says at one position of its sliders, for a decision."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.inputs import input_sheets
from bayesdec_gui.catalogue.answer import decision_blocks, trial_blocks
from bayesdec_gui.catalogue.typed_case import is_from_data
from bayesdec_gui.display.document import Block, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import entered_text
from bayesdec_gui.display.rule_words import coloured_actions
from bayesdec_gui.editing.edits.losses import reject_costs
from bayesdec_gui.model.rule_options import ConfidenceRule
from bayesdec_gui.model.scenario import Scenario, variables
from bayesdec_gui.topics.decide.text.decision import problem_text
from bayesdec_gui.topics.decide.text.strip import rule_strip
from bayesdec_gui.topics.evaluate.text.headline import present_figure_blocks
from bayesdec_gui.topics.inputs.text import input_blocks
from bayesdec_gui.util.words import join_words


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
