"""Says what a rule cost on labelled cases, whether it kept its limits, and what has changed."""

import math
from collections.abc import Mapping

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading, Paragraph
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
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.evaluation.rule_metrics import RuleMetrics
from bayesdec_gui.model.rate_names import rate_name, short_rate_name
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.backtest.backtesting import Backtest, Figures, LimitCheck
from bayesdec_gui.topics.backtest.changes import Changes, changes
from bayesdec_gui.topics.backtest.result import requested_backtest
from bayesdec_gui.topics.evaluate.text.rates import class_rows, point_rows, rate_table
from bayesdec_gui.util.deferred import Unavailable
from bayesdec_gui.util.numerals import percent_text
from bayesdec_gui.util.words import join_words


def source_text(analysis: Analysis) -> str:
    """Return the name of the table that the analysis's checks use."""
    assert analysis.checks.source is not None
    return analysis.checks.source.name(analysis.scenario)


CANNOT_BE_USED = "these cases cannot be used: "


def left_out_text(left_out: Mapping[str, int]) -> str:
    """Say how many rows are left out and why, or return "" if none is."""
    reasons = join_words([f"{count:,} with {what}" for what, count in left_out.items()])
    return f"Rows left out: {reasons}." if reasons else ""


def rows_note(at_priors: bool, rows: int, left_out: Mapping[str, int]) -> str:
    """Say how many rows count, how the classes are weighted, and which rows are left out."""
    mix = "with the classes weighted to your priors" if at_priors else "at their own mix of classes"
    return f"Counted on {rows:,} rows, {mix}. {left_out_text(left_out)}".strip()


def backtest_warnings(result: Backtest) -> list[str]:
    """Return a sentence on each thing about the table that the user should check."""
    warnings = [*result.remarks, *new_case_warnings(result.new_cases)]
    if lacking := result.new_cases.incomplete:
        warnings.append(
            f"Rows with a missing value, which are decided without it: {lacking:,} of {result.new_cases.total:,}."
        )
    warnings += free_rejection_notes(result.rule.policy.losses)
    if result.was_fitted_here:
        warnings.append("The rule was fitted to these very rows, so it will do worse on new ones.")
    return warnings


def broken_text(check: LimitCheck) -> str:
    """Return a sentence that says by how much a limit was broken, and whether chance could explain that."""
    assert check.reached is not None and check.interval is not None
    chance = "That is more than chance." if check.interval.low > check.limit.rate else "That could be chance."
    return (
        f"A limit is broken: {rate_name(check.limit)} ran at {percent(check.reached)}, "
        f"against {percent_text(check.limit.rate)}. {chance}"
    )


def broken_limit_blocks(analysis: Analysis) -> list[Block]:
    """Return a line for each limit that the backtest shows to be broken, under the name of its table."""
    result = analysis.peek(requested_backtest(analysis))
    broken = [] if result is None else [each for each in result.overall.limits if each.is_broken]
    rows = [
        (f"✗ {short_rate_name(each.limit)}", f"{_reached_text(each)}, max {percent_text(each.limit.rate)}")
        for each in broken
    ]
    return [Heading(f"Broken on {source_text(analysis)}"), Grid(rows)] if rows else []


@when_ready(if_none=CANNOT_BE_USED)
def backtest_blocks(analysis: Analysis) -> list[Block]:
    """Return the whole backtest: the loss incurred, the limits, what changed, any groups, the counts and the rates."""
    result = analysis.need(requested_backtest(analysis))
    words, figures = terms(analysis.scenario), result.overall
    incurred, expected = (number(words.shown(each), 3) for each in (result.performance.risk, result.expected_risk))
    interval = loss_interval_text(figures.risk_interval, words.sign)
    notes = [rows_note(result.at_priors, figures.rows, result.left_out), *backtest_warnings(result)]
    if result.expected_basis == "training data" and not result.was_fitted_here:
        notes.append("The expected figure comes from the rows that chose the rule, so it is a little optimistic.")
    if figures.risk_interval is None:
        notes.append(NO_RISK_INTERVAL)
    return [
        Heading(f"The unchanged rule on {source_text(analysis)}"),
        Paragraph(
            f"Its mean {words.payoff} was {incurred} a case (95% interval: {interval}), where {expected} was expected."
        ),
        *(Paragraph(f"✗ {broken_text(each)}") for each in figures.limits if each.is_broken),
        Paragraph(" ".join(notes), quiet=True),
        *_limit_table(figures),
        *_change_blocks(analysis, result),
        *_segment_blocks(analysis, result),
        *_count_blocks(analysis, figures),
        *_rate_blocks(result),
    ]


def _mark(check: LimitCheck) -> str:
    if check.reached is None:
        return "–"
    return "✗" if check.is_broken else "✓"


def _reached_text(check: LimitCheck) -> str:
    return "no such cases" if check.reached is None else percent(check.reached)


def _limit_table(figures: Figures) -> list[Block]:
    rows = [
        (
            f"{_mark(each)} {rate_name(each.limit)}",
            percent_text(each.limit.rate),
            _reached_text(each),
            interval_text(each.interval),
        )
        for each in figures.limits
    ]
    return [Grid(rows, ("Limit", "at most", "ran at", "95% interval"))] if rows else []


def _count_blocks(analysis: Analysis, figures: Figures) -> list[Block]:
    pairs = enumerate(zip(analysis.scenario.classes, figures.counts, strict=True))
    rows: list[tuple[str | ColouredName, ...]] = [
        (ColouredName(name, k), *map(count_text, row)) for k, (name, row) in pairs
    ]
    return [Heading("The cases, by true class and action"), Grid(rows, ("True class", *analysis.policy.actions))]


def _rate_blocks(result: Backtest) -> list[Block]:
    """Return the sensitivity and the like on the backtest's cases, at each cut or for each class."""
    metrics, classes = RuleMetrics(result.performance), result.rule.model.classes
    if (positive := result.positive) is None:
        return rate_table("Each class against the rest", class_rows(metrics, classes), True, True)
    title = f"Finding “{classes[positive]}”, at a prevalence of {percent(metrics.priors[positive])}"
    return rate_table(title, point_rows(metrics, metrics.points(result.rule, positive), positive), False, True)


def _segment_blocks(analysis: Analysis, result: Backtest) -> list[Block]:
    if result.grouped_by is None:
        return []
    words, positive, rows = terms(analysis.scenario), result.positive, []
    for name, each in result.segments.items():
        risk = "a class is absent" if each.performance is None else number(words.shown(each.performance.risk), 3)
        share = [] if positive is None else [percent(each.counts[positive].sum() / each.counts.sum())]
        limits = (f"{_mark(check)} {_reached_text(check)}" for check in each.limits)
        rows.append((name, f"{each.rows:,}", *share, risk, loss_interval_text(each.risk_interval, words.sign), *limits))
    header = (
        result.grouped_by,
        "rows",
        *([] if positive is None else [analysis.scenario.classes[positive]]),
        f"mean {words.payoff}",
        "95% interval",
        *(short_rate_name(check.limit) for check in result.overall.limits),
    )
    return [Heading(f"By {result.grouped_by}"), Grid(rows, header)]


@when_ready("What changed")
def _change_blocks(analysis: Analysis, result: Backtest) -> list[Block]:
    if result.was_fitted_here:
        return []
    found = analysis.need(changes(result))
    sentences = [_mix_text(result, found), _evidence_text(result, found), _calibration_text(found)]
    savings = [
        _saving_text(name, saving, result)
        for name, saving in (
            ("Setting the priors to this mix", found.saving_by_priors),
            ("A refit", found.saving_by_refit),
        )
        if saving is not None
    ]
    is_dearer = any(isinstance(each, float) and each < 0 for each in (found.saving_by_priors, found.saving_by_refit))
    if is_dearer and any(each.is_broken for each in result.overall.limits):
        savings.append("But the unchanged rule breaks a limit, and a new one would be set to keep it.")
    return [Heading("What changed"), *map(Paragraph, filter(None, [*sentences, " ".join(savings)]))]


def _mix_text(result: Backtest, found: Changes) -> str:
    model, mix = result.rule.model, result.outcomes.mix
    if math.isnan(found.mix_p_value):
        return ""
    k = int(abs(mix - model.priors).argmax()) if result.positive is None else result.positive
    verdict = "has changed" if found.mix_changed else "is within chance of the priors"
    return (
        f"The mix of classes {verdict}: {percent(mix[k])} are “{model.classes[k]}”, "
        f"where the prior is {percent(model.priors[k])} ({p_value_text(found.mix_p_value)})."
    )


def _evidence_text(result: Backtest, found: Changes) -> str:
    line, classes = result.rule.line, result.rule.model.classes
    what = "the evidence" if line is None else f"“{line.name}”"
    if all(map(math.isnan, found.class_p_values)):
        return f"There are too few old or new values to compare {what} within each class."
    if not found.changed_classes:
        return f"Within each class, {what} shows no change beyond chance."
    names = [f"“{classes[k]}” ({p_value_text(found.class_p_values[k])})" for k in found.changed_classes]
    text = f"Within the cases of {join_words(abbreviate(names))}, {what} has changed."
    if found.medians is not None:
        old, new = (number(each, 3) for each in found.medians)
        if old != new:
            text += f" Its median for “{classes[found.changed_classes[0]]}” went from {old} to {new}."
    return text


def _calibration_text(found: Changes) -> str:
    error, p_value = found.calibration
    if math.isnan(error):
        return ""
    verdict = "does not fit these cases" if found.calibration_changed else "shows no change beyond chance"
    return (
        f"Once the mix is allowed for, the calibration {verdict}: the posteriors are off by {number(error, 2)} "
        f"on average ({p_value_text(p_value)})."
    )


def _saving_text(name: str, saving: float | Unavailable, result: Backtest) -> str:
    if isinstance(saving, Unavailable):
        return as_sentence(f"{name} cannot be tried: {saving.reason}")
    if abs(saving) <= 1e-12 * abs(result.performance.risk):
        return f"{name} would save nothing."
    if saving > 0:
        return f"{name} would save about {number(saving, 2)} a case."
    return f"{name} would cost about {number(-saving, 2)} a case more than the unchanged rule."
