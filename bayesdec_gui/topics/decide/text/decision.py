"""Puts the decision at the observation into words."""

from collections.abc import Sequence

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.counts import place_sentence
from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import as_sentence, entered_text, from_log, number, probability
from bayesdec_gui.display.overruling import overruled_text
from bayesdec_gui.display.rule_words import coloured_actions, observed_text
from bayesdec_gui.editing.edits.losses import states_no_costs
from bayesdec_gui.model.scenario import Scenario, variables
from bayesdec_gui.model.terms import terms
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.topics.decide.result import charges_at_observation, overruled_case
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.words import join_words


def impossible_text(analysis: Analysis) -> str:
    """Return a clause that says why the observation has no posteriors."""
    opening = f"the observation {observed_text(analysis.scenario)} is"
    if analysis.case.too_far_out:
        return f"{opening} so far from every class that 16-digit numbers cannot compare them"
    if not analysis.case.has_evidence:
        return f"{opening} impossible: a score is off its scale, or every class with a prior above 0 rules it out"
    return f"{opening} impossible: every class with a prior above 0 rules it out"


def reason(analysis: Analysis) -> str:
    """Return the sentences that say why the action at the observation was chosen, or why none was."""
    case, policy, words = analysis.case, analysis.policy, terms(analysis.scenario)
    if case.impossible:
        return f"{as_sentence(impossible_text(analysis))} Nothing is chosen."
    opening = "" if case.observed else "Nothing is observed, so the priors decide. "
    if policy.has_fixed_cuts and analysis.line is not None and analysis.line.position_of(case.observed) is not None:
        best = int(case.risks.argmin())
        is_worse = case.action >= len(case.risks) or case.risks[case.action] > case.risks[best]
        other = f" “{policy.actions[best]}” has the {words.best} {words.risk} here." if is_worse else ""
        return f"Your own cuts give this.{other}"
    if policy.confidence_level is not None and case.action == policy.reject:
        return f"{opening}No posterior exceeds the confidence level {entered_text(policy.confidence_level)}."
    overruled = overruled_case(analysis)
    if place := place_sentence(case):
        wins = any(each.action == case.action for each in policy.counts)
        opening += place if wins else f"It usually finds no place. {place}"
        is_by_a_rate = overruled is not None and any(
            by and limit.count is None for by, limit in zip(overruled[1].by[:, 0], overruled[0].limits, strict=True)
        )
        if not is_by_a_rate:
            return opening
    if overruled is not None:
        return f"{overruled_text(*overruled, words)} {place}".rstrip()
    value = number(words.sign * case.risks[case.action])
    tied = [f"“{policy.actions[a]}”" for a in case.tied_actions]
    tie = f" It ties with {join_words(tied)}, and comes first." if tied else ""
    if states_no_costs(analysis.scenario):
        if not case.observed:
            return "Nothing is observed and no costs are given, so there is nothing to choose by."
        return f"No costs are given, so this is only the call that gives the most sensitivity plus specificity.{tie}"
    return f"{opening}It has the {words.best} {words.risk}, {value}.{tie}"


def rule_on_gaps(analysis: Analysis) -> ScoreRule | None:
    """Return the rule along its score if it knows what a missing one means, so that the priors never decide."""
    line = None if analysis.rule.model.only_scores is None else analysis.line
    return line if isinstance(line, ScoreRule) and line.has_met_gaps else None


def _posterior_table(scenario: Scenario, posteriors: Floats, title: str) -> Grid:
    rows = [(ColouredName(name, k), probability(posteriors[k], 4)) for k, name in enumerate(scenario.classes)]
    return Grid(rows, ("Class", title))


def action_blocks(analysis: Analysis, remark: str) -> list[Block]:
    """Return the action at the observation with its reason and a remark, and tables of the posteriors and the risks."""
    scenario, case, words = analysis.scenario, analysis.case, terms(analysis.scenario)
    actions = coloured_actions(analysis)
    if not scenario.observation and (line := rule_on_gaps(analysis)) is not None:
        posteriors = line.belief_if_missing.posteriors[:, 0]
        return [
            Heading(f"With no {line.name}: {actions[line.action_if_missing]}"),
            Paragraph("The rule has learnt from its data what a missing value means."),
            _posterior_table(scenario, posteriors, "posterior"),
        ]
    where = f"At {observed_text(scenario)}" if observed_text(scenario) else "Before any observation"
    blocks: list[Block] = [
        Heading(f"{where}: {actions[case.action]}"),
        Paragraph(f"{reason(analysis)} {remark}".strip()),
    ]
    if case.impossible:
        return blocks
    if scenario.observation and case.has_evidence:
        blocks.append(
            Paragraph(
                f"The observation's evidence p(x), its likelihood over all classes, is {from_log(case.log_evidence)}.",
                quiet=True,
            )
        )
    columns = {words.heading.lower(): case.risks}
    if overruled_case(analysis) is not None and (charges := charges_at_observation(analysis)):
        columns |= {f"for {name}": each for name, each in charges.items()}
        columns["with the charges"] = sum(charges.values(), case.risks)
    risks: list[list[str | ColouredName]] = [
        [actions[a], *(number(words.shown(x[a])) for x in columns.values())] for a in range(len(case.risks))
    ]
    return [
        *blocks,
        _posterior_table(scenario, case.posteriors, "posterior" if case.observed else "prior"),
        Grid(risks, ("Action", *columns)),
    ]


def problem_text(scenario: Scenario, actions: Sequence[str]) -> str:
    """State the problem for someone who has not seen the scenario."""
    classes, choices = (join_words([f"“{name}”" for name in names], "or") for names in (scenario.classes, actions))
    names = [each.name for each in variables(scenario)]
    evidence = f", from its {join_words(names)}" if names else ""
    return f"A case is {classes}. The task is to choose {choices} for it{evidence}."
