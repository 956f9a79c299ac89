"""Puts the decision at the observation into words."""

from collections.abc import Callable, Sequence

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.counts import place_sentence
from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import abbreviate, as_sentence, entered_text, from_log, number, percent, probability
from bayesdec_gui.display.overruling import overruled_text
from bayesdec_gui.display.rule_words import (
    UNDECIDED,
    action_names,
    chance_writer,
    coloured_actions,
    observed_text,
    plainly,
)
from bayesdec_gui.editing.edits.losses import states_no_costs
from bayesdec_gui.model.scenario import Scenario, per_case_names, stated_positive, variables
from bayesdec_gui.model.terms import shown_action, shown_actions, shown_class, terms, uses_plain_words
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.topics.decide.result import charges_at_observation, overruled_case
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.words import join_words

_MOST_NAMED = 6


def impossible_text(analysis: Analysis) -> str:
    """Return a clause that says why the observation has no posteriors."""
    opening = f"the observation {observed_text(analysis.scenario)} is"
    if analysis.case.too_far_out:
        return f"{opening} so far from every class that 16-digit numbers cannot compare them"
    if not analysis.case.has_evidence:
        return f"{opening} impossible: a score is off its scale, or every class with a prior above 0 rules it out"
    return f"{opening} impossible: every class with a prior above 0 rules it out"


def reason(analysis: Analysis) -> str:
    """Return the sentences that conclude a working: why the action at the observation was chosen, or why none was."""
    return _reason(analysis, _by_risk)


def plain_reason(analysis: Analysis) -> str:
    """Return the same for a reader who has not followed the working, by the probability that rules out the rest."""
    return _reason(analysis, _by_probability)


def _by_risk(analysis: Analysis) -> str:
    case, words = analysis.case, terms(analysis.scenario)
    return f"It has the {words.best} {words.risk}, {number(words.shown(case.risks[case.action]))}."


def _by_probability(analysis: Analysis) -> str:
    """Say which class is too likely, or too unlikely, for the actions that come nearest."""
    scenario, case, losses = analysis.scenario, analysis.case, analysis.policy.typical_losses
    extra = losses - losses[:, [case.action]]  # what each other action would add to the loss, for each class
    can_save = (extra < 0).any(axis=0).tolist()
    rivals = [a for a in case.risks.argsort(kind="stable").tolist() if can_save[a]]
    if case.tied_actions:
        return ""  # the tie is the reason
    if not rivals and len(case.risks) < 2:
        return _by_risk(analysis)
    if not rivals:
        return "No other action does better, whatever the class."
    actions = coloured_actions(analysis)

    def purpose(a: int) -> str:
        is_undecided = plainly(actions[a]).text == UNDECIDED.text
        return f"to {UNDECIDED}" if is_undecided else f"for “{actions[a]}”"

    if len(scenario.classes) == 2:
        k = _class_of_concern(scenario, losses)
    else:
        k = int((case.posteriors * extra[:, rivals[0]]).argmax())
    nearest = {bool(extra[k, a] > 0): a for a in reversed(rivals if len(scenario.classes) == 2 else rivals[:1])}
    clauses = [f"too {'high' if side else 'low'} {purpose(nearest[side])}" for side in (True, False) if side in nearest]
    name, value = shown_class(scenario, scenario.classes[k]), chance_writer(scenario)(case.posteriors[k])
    subject = f"P({name}{'|x' * bool(case.observed)}) = {value}"
    if uses_plain_words(scenario):
        subject = f"The probability of {name}, {value},"
    return f"{subject} is {' and '.join(clauses)}."


def _class_of_concern(scenario: Scenario, losses: Floats) -> int:
    """Return the positive one of two classes, or else the one for which the action matters more."""
    stated = stated_positive(scenario)
    return int(np.ptp(losses, axis=1).argmax()) if stated is None else stated


def _reason(analysis: Analysis, usual: Callable[[Analysis], str]) -> str:
    """Return whatever overrides the least risk, or else the `usual` reason."""
    case, policy, words = analysis.case, analysis.policy, terms(analysis.scenario)
    if case.impossible:
        return f"{as_sentence(impossible_text(analysis))} Nothing is chosen."
    opening = "" if case.observed or not analysis.scenario.features else f"The {words.priors} decide. "
    if policy.has_fixed_cuts and analysis.line is not None and analysis.line.position_of(case.observed) is not None:
        best = int(case.risks.argmin())
        is_worse = case.action >= len(case.risks) or case.risks[case.action] > case.risks[best]
        other = (
            f" “{shown_action(analysis.scenario, policy.actions[best])}” has the {words.best} {words.risk} here."
            if is_worse
            else ""
        )
        return f"Your own cuts give this.{other}"
    if policy.confidence_level is not None and case.action == policy.reject:
        if uses_plain_words(analysis.scenario):
            return f"{opening}No class is more than {percent(policy.confidence_level)} likely."
        return f"{opening}No posterior exceeds {entered_text(policy.confidence_level)}."
    overruled, names = overruled_case(analysis), action_names(analysis)
    if place := place_sentence(case, names):
        wins = any(each.action == case.action for each in policy.counts)
        opening += place if wins else f"It usually finds no place. {place}"
        is_by_a_rate = overruled is not None and any(
            by and limit.count is None for by, limit in zip(overruled[1].by[:, 0], overruled[0].limits, strict=True)
        )
        if not is_by_a_rate:
            return opening
    if overruled is not None:
        return f"{overruled_text(*overruled, analysis.scenario)} {place}".rstrip()
    tied = [f"“{shown_action(analysis.scenario, policy.actions[a])}”" for a in case.tied_actions]
    tie = f" It ties with {join_words(tied)}, and comes first." if tied else ""
    if states_no_costs(analysis.scenario):
        if not case.observed:
            return "Nothing is observed and no costs are given, so there is nothing to choose by."
        return f"No costs are given, so this is only the call that gives the most sensitivity plus specificity.{tie}"
    return opening + f"{usual(analysis)}{tie}".lstrip()


def rule_on_gaps(analysis: Analysis) -> ScoreRule | None:
    """Return the rule along its score if it knows what a missing one means, so that the priors never decide."""
    line = None if analysis.rule.model.only_scores is None else analysis.line
    return line if isinstance(line, ScoreRule) and line.has_met_gaps else None


def action_in_full(action: ColouredName) -> str:
    """Return an action's name for a headline, where the reject option has both its plain name and the textbook's."""
    return action.text if plainly(action) == action else f"{plainly(action)} (the reject option)"


def _posterior_table(scenario: Scenario, posteriors: Floats, title: str) -> Grid:
    is_plain = uses_plain_words(scenario)
    texts = [percent(each) if is_plain else probability(each, 4) for each in posteriors]
    rows = [(ColouredName(shown_class(scenario, name), k), texts[k]) for k, name in enumerate(scenario.classes)]
    return Grid(rows, ("Class", "probability" if is_plain else title))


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
        Heading(f"{where}: {action_in_full(actions[case.action])}"),
        Paragraph(f"{plain_reason(analysis)} {remark}".strip()),
    ]
    if case.impossible:
        return blocks
    if scenario.observation and case.has_evidence and not uses_plain_words(scenario):
        blocks.append(
            Paragraph(
                f"The observation's evidence p(x), its likelihood over all classes, is {from_log(case.log_evidence)}.",
                quiet=True,
            )
        )
    columns = {words.risk if uses_plain_words(scenario) else words.heading.lower(): case.risks}
    if overruled_case(analysis) is not None and (charges := charges_at_observation(analysis)):
        columns |= {f"for {name}": each for name, each in charges.items()}
        columns["with the charges"] = sum(charges.values(), case.risks)
    risks: list[list[str | ColouredName]] = [
        [actions[a], *(number(words.shown(x[a]), words.digits) for x in columns.values())]
        for a in range(len(case.risks))
    ]
    return [
        *blocks,
        _posterior_table(scenario, case.posteriors, "posterior" if case.observed else "prior"),
        Grid(risks, ("Action", *columns)),
    ]


def problem_text(scenario: Scenario, actions: Sequence[str]) -> str:
    """State the problem for someone who has not seen the scenario."""

    def listed(names: Sequence[str], things: str) -> str:
        is_long = len(names) > _MOST_NAMED
        return f"one of {len(names):,} {things}" if is_long else join_words([f"“{name}”" for name in names], "or")

    classes = listed([shown_class(scenario, name) for name in scenario.classes], "classes")
    choices = listed(shown_actions(scenario, actions), "actions")
    names = abbreviate(list(dict.fromkeys([*(each.name for each in variables(scenario)), *per_case_names(scenario)])))
    evidence = f", from its {join_words(names)}" if names else ""
    return f"A case is {classes}. The task is to choose {choices} for it{evidence}."
