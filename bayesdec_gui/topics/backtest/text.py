"""Says what a rule cost on labelled cases, whether it kept its limits, and what has changed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import msgspec
from msgspec import UNSET

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.abridging import whole_table
from bayesdec_gui.display.counts import fullness_text
from bayesdec_gui.display.document import Block, ColouredName, Fold, Grid, Heading, Paragraph, footnote
from bayesdec_gui.display.estimates import auc_cell
from bayesdec_gui.display.formats import (
    abbreviate,
    as_sentence,
    count_text,
    interval_text,
    loss_interval_text,
    number,
    p_value_text,
    percent,
)
from bayesdec_gui.display.new_cases import new_case_warnings
from bayesdec_gui.display.rule_words import NO_RISK_INTERVAL, free_rejection_notes
from bayesdec_gui.display.unlabelled import hidden_labels_text, unlabelled_text
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.model.rate_names import bound_text, rate_name, short_rate_name
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import Terms, shown_actions, shown_limit, terms
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.backtest.accuracy_text import (
    brief_groups_table,
    brief_validation_table,
    groups_table,
    groups_text,
    prior_text,
    validation_table,
)
from bayesdec_gui.topics.backtest.backtesting import Backtest, Figures, LimitCheck
from bayesdec_gui.topics.backtest.changes import Changes, Findings, findings
from bayesdec_gui.topics.backtest.result import requested_backtest
from bayesdec_gui.topics.backtest.savings import Remedy
from bayesdec_gui.topics.backtest.validation import derived_validity
from bayesdec_gui.topics.backtest.watch_text import (
    action_blocks,
    assumption_text,
    drift_blocks,
    drifted_text,
    expectation_text,
    new_mix_text,
    telling_text,
)
from bayesdec_gui.util.words import join_words

CANNOT_BE_USED = "these cases cannot be used: "
_RECALIBRATED = (
    "The labelled rows do not bear out the rule's own probabilities, so the estimates are calibrated on those rows."
)
_MARKS_IF_UNBROKEN = {True: "✓", False: "≈", None: "–"}
_REMEDIES: dict[Remedy, str] = {"priors": "Setting the prevalence to this mix", "refit": "A refit"}


def source_text(analysis: Analysis) -> str:
    """Return the name of the table that the analysis's checks use."""
    assert analysis.checks.source is not None
    return analysis.checks.source.name(analysis.scenario)


def left_out_text(left_out: Mapping[str, int]) -> str:
    """Say how many rows are left out and why, or return "" if none is."""
    reasons = join_words([f"{count:,} with {what}" for what, count in left_out.items()])
    return f"Rows left out: {reasons}." if reasons else ""


def rows_note(at_priors: bool, rows: int, left_out: Mapping[str, int]) -> str:
    """Say how many rows count, how the classes are weighted, and which rows are left out."""
    mix = "with the classes weighted to your prevalence" if at_priors else "at their own mix of classes"
    return f"Counted on {rows:,} rows, {mix}. {left_out_text(left_out)}".strip()


def backtest_warnings(result: Backtest) -> list[str]:
    """Return a sentence on each thing about the table that the user should check."""
    warnings = [*result.remarks, *new_case_warnings(result.new_cases)]
    if lacking := result.new_cases.incomplete:
        how = "count as an outcome of their own" if result.rule.model.has_met_gaps else "are decided without it"
        warnings.append(f"Rows with a missing value, which {how}: {lacking:,} of {result.new_cases.total:,}.")
    warnings += free_rejection_notes(result.rule.policy.losses)
    if result.is_on_training_rows and result.rule.policy.has_fixed_cuts:
        warnings.append("These are the scenario's own rows, so they are no independent validation.")
    elif result.is_on_training_rows:
        warnings.append("The rule was made from these very rows, so it will do worse on new ones.")
    return warnings


def _mark(check: LimitCheck) -> str:
    return "✗" if check.broken else _MARKS_IF_UNBROKEN[check.met]


def _excess_text(check: LimitCheck) -> str:
    """Say how far a rate ran above its limit, and whether chance could explain that."""
    ran = f"{rate_name(check.limit)} ran at {_reached_text(check)}, against {bound_text(check.limit)}"
    if check.broken:
        return f"✗ A limit is broken: {ran}. That is more than chance."
    return f"≈ A rate is above its limit, but within chance by an exact test: {ran}."


def _with_named_limits(scenario: Scenario, result: Backtest) -> Backtest:
    """Return a copy to word, in which each limit has its class or action as people read it."""
    checks = [msgspec.structs.replace(each, of=shown_limit(scenario, each.limit).of) for each in result.summary.limits]
    return replace(result, summary=msgspec.structs.replace(result.summary, limits=checks))


@when_ready(if_none=CANNOT_BE_USED)
def backtest_blocks(analysis: Analysis, in_brief: bool = False) -> list[Block]:
    """Return the finding in a sentence and its table, then any limits, and the rest in folds.

    `in_brief` narrows the table to stand beside a plot, and folds the whole one away with its footnotes.
    """
    result = _with_named_limits(analysis.scenario, analysis.need(requested_backtest(analysis)))
    words, figures, source = terms(analysis.scenario), result.summary, source_text(analysis)
    if not result.has_labels:
        return _blocks_without_labels(analysis, result, words)
    assert analysis.checks.source is not None
    by_loss, by_accuracy = _segment_blocks(result, words), groups_table(result)
    loss_title = f"The mean {words.payoff} in each group"
    leads_with_groups = bool(by_accuracy) and not result.periods
    if leads_with_groups:
        shown = [brief_groups_table(by_accuracy), whole_table(by_accuracy)] if in_brief else by_accuracy
        groups = [*shown, *(by_loss if figures.limits else _fold(loss_title, by_loss))]
    else:
        groups = [*by_loss, *_fold("Accuracy in each period", by_accuracy)]
    if analysis.checks.source.is_own_data:
        was_chosen = result.expected_basis == "held-out data" and result.is_on_training_rows
        counted = "These are counts on the rows that chose the rule." if was_chosen else ""
        notes = footnote(counted, left_out_text(figures.left_out), *_unlabelled_sentences(result))
        lead = [Paragraph(groups_text(result), strong=True)] if by_accuracy else []
        end = 1 if in_brief and leads_with_groups else 2
        return [*lead, *groups[:end], *notes, *groups[end:]]
    finding = _finding_text(result, words, in_brief)
    table = [*validation_table(result, source, analysis.scenario), *footnote(*_notes(result))]
    is_abridged = in_brief and not groups
    return [
        Heading(f"The unchanged rule on {source}"),
        Paragraph(groups_text(result) if leads_with_groups else finding, strong=True),
        *(Paragraph(_excess_text(each)) for each in figures.limits if each.met is False),
        *([brief_validation_table(table)] if is_abridged else groups or table),
        *map(Paragraph, filter(None, [*_unlabelled_sentences(result), prior_text(result)])),
        *footnote(left_out_text(figures.left_out), *backtest_warnings(result)),
        *_limit_table(figures, in_brief),
        *[whole_table(table)] * is_abridged,
        *_fold(
            "All the cases, beside the derivation", [Paragraph(finding)] * leads_with_groups + table if groups else []
        ),
        *_change_blocks(analysis, result),
        *_fold("The counts", _count_blocks(figures, shown_actions(analysis.scenario, result.rule.policy.actions))),
    ]


def _fold(title: str, blocks: list[Block]) -> list[Block]:
    return [Fold(title, lambda: blocks)] if blocks else []


def _finding_text(result: Backtest, words: Terms, in_brief: bool) -> str:
    """Say how well the evidence ranked these cases and what the rule cost, each beside what was expected."""
    figures, auc = result.summary, result.validation.figures.auc
    interval = loss_interval_text(figures.risk_interval, words.sign)
    incurred, expected = _risk_text(figures, words), number(words.shown(figures.expected_risk), 3)
    if in_brief:  # the table beside it has the AUC and the intervals
        return f"The mean {words.payoff} was {incurred} a case, where {expected} was expected."
    loss = f"mean {words.payoff} was {incurred} a case (95% interval: {interval}), where {expected} was expected."
    if auc is None:
        return f"Its {loss}"
    derived = derived_validity(result.rule, result.positive).auc
    against = "" if derived is None else f", against {auc_cell(derived.value)} in derivation"
    return f"The AUC was {auc_cell(*auc)}{against}, and the {loss}"


def _unlabelled_sentences(result: Backtest) -> list[str]:
    performance, classes = result.metrics.performance, result.rule.model.classes
    recalibrated = _RECALIBRATED if result.summary.recalibrated else ""
    return [unlabelled_text(performance, classes), new_mix_text(result), hidden_labels_text(performance), recalibrated]


def _notes(result: Backtest) -> list[str]:
    """Return the sentences on how the figures of all the cases were counted."""
    figures = result.summary
    notes = [rows_note(figures.at_priors, figures.rows, {})]
    if figures.case_count:
        notes.append(f"The rows are of {figures.case_count:,} cases, which the intervals count.")
    if result.expected_basis == "training data" and not result.is_on_training_rows:
        notes.append(
            "The derivation's figures come from the rows that chose the rule, so they are a little optimistic."
        )
    return [*notes, NO_RISK_INTERVAL] if figures.risk_interval is None else notes


def _blocks_without_labels(analysis: Analysis, result: Backtest, words: Terms) -> list[Block]:
    figures = result.summary
    notes = [f"Counted on {figures.rows:,} rows.", left_out_text(figures.left_out), *backtest_warnings(result)]
    return [
        Heading(f"The unchanged rule on {source_text(analysis)}"),
        Paragraph(expectation_text(result, words)),
        *(Paragraph(_excess_text(each)) for each in figures.limits if each.met is False),
        Paragraph(f"{assumption_text(result, words)} {telling_text(figures)}".strip()),
        Paragraph(" ".join(filter(None, notes)), quiet=True),
        *_limit_table(figures),
        *action_blocks(result),
        *drift_blocks(result),
        *_segment_blocks(result, words),
    ]


def _reached_text(check: LimitCheck) -> str:
    if check.count is not UNSET:
        return count_text(check.reached or 0)
    where = f" in “{check.worst_group}”" if check.worst_group else ""
    if check.expected is not UNSET:
        return f"{percent(check.expected)} expected{where}"
    if check.reached is None:
        return "no such cases"
    estimated = f" ({percent(check.estimated_share)} lack labels)" if check.estimated_share else ""
    return percent(check.reached) + where + estimated


def _interval_text(check: LimitCheck) -> str:
    if check.count is not UNSET:
        return ""
    return interval_text(check.reached_interval or None) if check.expected is UNSET else "needs labels"


def _limit_table(figures: Figures, in_brief: bool = False) -> list[Block]:
    name_of = short_rate_name if in_brief else rate_name
    rows = [
        (
            f"{_mark(each)} {name_of(each.limit)}",
            bound_text(each.limit),
            _reached_text(each),
            _interval_text(each),
        )
        for each in figures.limits
    ]
    by_group = [block for each in figures.limits for block in _group_table(each)]
    return [Grid(rows, ("Limit", "at most", "ran at", "95% interval")), *by_group] if rows else []


def _places_blocks(check: LimitCheck) -> list[Block]:
    """Say how often a count was full, and how many places were taken in the groups where it was not."""
    groups, column = check.groups or {}, check.in_each or None
    text = fullness_text(check.of or "", check.count or 0, column, check.full or 0, len(groups) or 1)
    others = [f"{_reached_text(each)} in {name}" for name, each in groups.items() if not each.full]
    return [Paragraph(f"{text} It took {join_words(abbreviate(others))}." if others and check.full else text)]


def _group_table(check: LimitCheck) -> list[Block]:
    if check.count is not UNSET:
        return _places_blocks(check)
    rows = [
        (f"{_mark(each)} {name}", _reached_text(each), _interval_text(each))
        for name, each in (check.groups or {}).items()
    ]
    return [Grid(rows, (check.in_each or "", short_rate_name(check.limit), "95% interval"))] if rows else []


def _count_blocks(figures: Figures, actions: Sequence[str]) -> list[Block]:
    rows: list[tuple[str | ColouredName, ...]] = [
        (ColouredName(name, k), *map(count_text, row.values())) for k, (name, row) in enumerate(figures.counts.items())
    ]
    if any(figures.unlabelled.values()):
        rows.append(("(no label)", *map(count_text, figures.unlabelled.values())))
    return [Heading("The cases, by true class and action"), Grid(rows, ("True class", *actions))]


def _risk_text(figures: Figures, words: Terms) -> str:
    return "a class is absent" if figures.risk is None else number(words.shown(figures.risk), 3)


def _segment_blocks(result: Backtest, words: Terms) -> list[Block]:
    summary = result.summary
    if summary.by is UNSET or summary.segments is UNSET:
        return []
    classes_shown = [] if result.positive is None else [result.rule.model.classes[result.positive]]
    if result.has_labels:
        columns = [*classes_shown, f"mean {words.payoff}", "95% interval"]
    else:
        columns = [*(f"expected {name}" for name in classes_shown), f"expected {words.payoff}", "drift"]
    rows = [
        (
            name,
            f"{each.rows:,}",
            *(percent(each.mix[true_class]) for true_class in classes_shown),
            _risk_text(each, words),
            loss_interval_text(each.risk_interval, words.sign) if result.has_labels else drifted_text(each),
            *(f"{_mark(check)} {_reached_text(check)}" for check in each.limits),
        )
        for name, each in summary.segments.items()
    ]
    limits = (short_rate_name(check.limit) for check in summary.limits)
    header = (summary.by, "rows", *columns, *limits)
    key = "✗ is above the limit by more than chance, allowing for the number of groups. ≈ is above it within chance."
    has_excess = any(check.met is False for each in summary.segments.values() for check in each.limits)
    weighted = "In each group, the classes are weighted to your prevalence." if summary.at_priors else ""
    return [Heading(f"By {summary.by}"), Grid(rows, header), *footnote(weighted, key if has_excess else "")]


@when_ready(quiet=True)
def _change_blocks(analysis: Analysis, result: Backtest) -> list[Block]:
    if result.is_on_training_rows:
        return []
    found = analysis.need(findings(result))
    sentences = [
        _mix_text(found, result.rule.model),
        _evidence_text(found, result.rule),
        _calibration_text(found.changes),
        _savings_text(found, result.summary),
    ]
    changes = found.changes
    kinds = {
        "the mix of classes": changes.mix_changed,
        "the evidence": changes.changed_classes,
        "the calibration": changes.calibration_changed,
    }
    changed = join_words([name for name, has_changed in kinds.items() if has_changed])
    title = f"A change in {changed}, and what would help" if changed else "No change beyond chance"
    return _fold(title, [Heading("What changed"), *map(Paragraph, filter(None, sentences))])


def _mix_text(found: Findings, model: ProbabilityModel) -> str:
    changes, name = found.changes, found.class_of_note
    if math.isnan(changes.mix_p_value):
        return ""
    assumed = model.priors[model.classes.index(name)]
    verdict = "has changed" if changes.mix_changed else "is within chance of what was assumed"
    return (
        f"The mix of classes {verdict}: {percent(changes.mix[name])} are “{name}”, "
        f"where the rule assumes {percent(assumed)} ({p_value_text(changes.mix_p_value)})."
    )


def _evidence_text(found: Findings, rule: Rule) -> str:
    changed, p_values = found.changes.changed_classes, found.changes.class_p_values
    what = "the evidence" if rule.line is None else f"“{rule.line.name}”"
    if all(map(math.isnan, p_values.values())):
        return f"There are too few old or new values to compare {what} within each class."
    if not changed:
        return f"Within each class, {what} shows no change beyond chance."
    names = [f"“{name}” ({p_value_text(p_values[name])})" for name in changed]
    text = f"Within the cases of {join_words(abbreviate(names))}, {what} has changed."
    if found.medians is not None:
        old, new = (number(each, 3) for each in found.medians)
        if old != new:
            text += f" Its median for “{changed[0]}” went from {old} to {new}."
    return text


def _calibration_text(changes: Changes) -> str:
    if math.isnan(changes.calibration_error):
        return ""
    verdict = "does not fit these cases" if changes.calibration_changed else "shows no change beyond chance"
    return (
        f"Once the mix is allowed for, the calibration {verdict}: the probabilities are off by "
        f"{number(changes.calibration_error, 2)} on average ({p_value_text(changes.calibration_p_value)})."
    )


def _savings_text(found: Findings, figures: Figures) -> str:
    savings, sentences = (found.changes.saving_by_priors, found.changes.saving_by_refit), []
    for (remedy, name), saving in zip(_REMEDIES.items(), savings, strict=True):
        if saving is not None:
            sentences.append(_saving_text(name, saving, figures.risk or 0.0))
        elif remedy in found.why_not_tried:
            sentences.append(as_sentence(f"{name} cannot be tried: {found.why_not_tried[remedy]}"))
    is_over_a_limit = any(each.met is False for each in figures.limits)
    if is_over_a_limit and any(each is not None and each < 0 for each in savings):
        sentences.append("But the unchanged rule ran above a limit, and a new one would be set to keep it.")
    return " ".join(sentences)


def _saving_text(name: str, saving: float, risk: float) -> str:
    if abs(saving) <= 1e-12 * abs(risk):
        return f"{name} would save nothing."
    if saving > 0:
        return f"{name} would save about {number(saving, 2)} a case."
    return f"{name} would cost about {number(-saving, 2)} a case more than the unchanged rule."
