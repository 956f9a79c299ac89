"""Says how the rule stands against each limit, what the limits cost, and why they cannot be met if that is so."""

from dataclasses import replace

from msgspec import UNSET, UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.counts import count_sentences
from bayesdec_gui.display.document import Block, Grid, Heading, Paragraph, Tick, Ticks, folded_if
from bayesdec_gui.display.formats import as_sentence, count_text, interval_text, number, percent, percent_within
from bayesdec_gui.display.new_cases import example_value_warning
from bayesdec_gui.display.rule_words import BASES, action_names
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.model.rate_names import bound_text, rate_name, short_rate_name
from bayesdec_gui.model.rule_options import DEFAULT_CONFIDENCE, Limit
from bayesdec_gui.model.saved_rule import Shortfall
from bayesdec_gui.model.terms import shown_limit
from bayesdec_gui.rules.adjustment import Cuts, Prices
from bayesdec_gui.solving.obstacles import Obstacle, obstacle_text
from bayesdec_gui.topics.limits.result import LimitReport, LimitStanding, limit_report, obstacle_of
from bayesdec_gui.util.numerals import percent_text
from bayesdec_gui.util.records import if_any
from bayesdec_gui.util.words import join_words

_MOST_GROUPS_UNFOLDED = 8
_NOTICEABLY_UNUSED = 0.03  # a share of a limit


def _named_report(analysis: Analysis, with_costs: bool = True) -> LimitReport:
    """Return the report on the limits, with each one's class or action as people read it."""
    report = limit_report(analysis, with_costs)
    named = [each._replace(limit=shown_limit(analysis.scenario, each.limit)) for each in report.standings]
    return replace(report, standings=named)


def why_unmet(analysis: Analysis) -> str:
    """Return a clause that says why the limits cannot all be met and what would do, or "" if they are met."""
    if analysis.limits is not None and analysis.policy.has_fixed_cuts:
        broken = [each for each in _named_report(analysis).standings if each.figures.reached and not each.figures.met]
        return f"your cuts break the limit on {join_words([rate_name(each.limit) for each in broken])}" * bool(broken)
    obstacle = obstacle_of(analysis)
    return "" if obstacle is None else obstacle_text(obstacle, analysis.scenario.limits)


@when_ready("Limits")
def limit_blocks(analysis: Analysis) -> list[Block]:
    """Return the table of each limit's rate and cost, with notes on how it was met or why it was not."""
    report = _named_report(analysis)
    blocks: list[Block] = [Heading("Limits")]
    if analysis.policy.has_fixed_cuts and report.basis is not None:
        return [*blocks, *_checked_blocks(report)]
    if report.obstacle is not None:
        blocks.append(_obstacle_paragraph(analysis, report.obstacle))
    elif not report.are_counted and analysis.policy.counts:
        return [*blocks, *_count_blocks(analysis), Paragraph("The figures here are for a file with room.", quiet=True)]
    elif not report.are_counted and analysis.losses.per_case:
        return [*blocks, Paragraph(example_value_warning(analysis.losses.column_names))]
    if report.basis is None:
        return blocks if report.obstacle else [*blocks, Paragraph("Their rates need the data.", quiet=True)]
    if report.basis == "other data":
        return [*blocks, _table(report), Paragraph("On these rows, which the limits were not solved on.", quiet=True)]
    by_group = [block for each in report.standings for block in _group_blocks(each)]
    where = "On" if report.rows_are_at_hand else "As saved with the rule, on"
    blocks += [_table(report), Paragraph(f"{where} {BASES[report.basis]}.", quiet=True)]
    if report.obstacle is None:
        blocks += [
            *_count_blocks(analysis),
            *by_group,
            *_confidence_blocks(report),
            *map(Paragraph, _row_notes(report)),
        ]
        notes = _cost_notes(report, bool(analysis.losses.per_case)), _new_case_notes(analysis, report)
        blocks += [Paragraph(" ".join(each), quiet=True) for each in notes if each]
    return blocks


@when_ready("Limits")
def limit_ticks(analysis: Analysis) -> list[Block]:
    """Return a tick or a cross for each limit, with only what must be known to rely on it."""
    report = _named_report(analysis, with_costs=False)
    is_at_an_example = not report.are_counted and bool(analysis.policy.counts or analysis.losses.per_case)
    if report.basis is None or (is_at_an_example and report.obstacle is None and not analysis.policy.has_fixed_cuts):
        return limit_blocks(analysis)  # which is a sentence or two on why there are no rates
    is_checked = analysis.policy.has_fixed_cuts or report.basis == "other data"
    where = "" if report.basis == "model" else ", on the data" if is_checked else ", on the rule's own data"
    blocks: list[Block] = [Heading(f"Limits{where}"), Ticks(list(map(_tick, report.standings)))]
    if is_checked and report.obstacle is None:
        return blocks
    if report.obstacle is not None:
        return [*blocks, _obstacle_paragraph(analysis, report.obstacle)]
    return [*blocks, *_count_blocks(analysis), *_brief_confidence(report), *map(Paragraph, _row_notes(report))]


def _brief_confidence(report: LimitReport) -> list[Block]:
    """Say the same as `_confidence_blocks`, in one line if every limit has the confidence that was asked for."""
    levels = {
        None if figures.groups or figures.confidence_lowered_by else figures.confidence or None
        for _, figures, _ in report.standings
    }
    if report.are_counted and len(levels) == 1 and (level := levels.pop()):
        return [Paragraph(f"{percent_text(level)} confidence on new cases.", quiet=True)]
    return _confidence_blocks(report)


def _obstacle_paragraph(analysis: Analysis, obstacle: Obstacle) -> Paragraph:
    reason = obstacle_text(obstacle, analysis.scenario.limits)
    return Paragraph(f"{as_sentence(reason)} The rule that is shown has no limits.")


def _tick(standing: LimitStanding) -> Tick:
    limit = standing.limit
    name = short_rate_name(limit) + (f", worst {limit.in_each}" if limit.in_each and limit.count is None else "")
    return Tick(standing.figures.met, name, _reached_text(standing))


def _checked_blocks(report: LimitReport) -> list[Block]:
    """Return how the user's own cuts stand against the limits, with the intervals that say how sure that is."""
    note = "Your cuts are checked against these, and not moved by them."
    intervals = [
        f"{interval_text(each.figures.reached_interval)} for {short_rate_name(each.limit)}"
        for each in report.standings
        if each.figures.reached_interval is not UNSET
    ]
    return [_table(report), Paragraph(note + f" 95% intervals: {join_words(intervals)}." * bool(intervals), quiet=True)]


def _count_blocks(analysis: Analysis) -> list[Block]:
    return [Paragraph(count_sentences(action_names(analysis), each)) for each in analysis.policy.counts]


def _table(report: LimitReport) -> Grid:
    rows = [
        (f"{tick.mark} {tick.name}", tick.figures, _cost_text(each.figures.extra_risk))
        for tick, each in zip(map(_tick, report.standings), report.standings, strict=True)
    ]
    if len(rows) > 1 and any(each.figures.extra_risk for each in report.standings):
        rows.append(("All at once", "", _cost_text(if_any(report.total_cost))))
    width = 3 if report.obstacle is None and report.rows_are_at_hand else 2
    return Grid([row[:width] for row in rows], ("Limit", "reached", "costs")[:width])


def _group_blocks(standing: LimitStanding) -> list[Block]:
    """Return the table of one limit's groups, and say what the confidence of a small group means."""
    limit, groups = standing.limit, standing.figures.groups or {}
    if limit.in_each is None or not groups:
        return []
    rows = [
        (
            name,
            f"{each.cases:,.0f}",
            "no cases" if each.reached is None else percent(each.reached),
            "" if each.confidence is UNSET else percent_text(each.confidence) + " *" * bool(each.stands_alone),
        )
        for name, each in groups.items()
    ]
    header = limit.in_each, limit.of or "" if limit.on == "misses" else "cases", short_rate_name(limit), "confidence"
    width = 3 if limit.stated_confidence == "none" else 4
    blocks: list[Block] = [Grid([row[:width] for row in rows], header[:width])]
    few = "The rule picks too few cases here" if limit.is_among_chosen else "Too few cases"
    note = f"* {few} to hold together with the other groups. This is its confidence on its own."
    notes = [Paragraph(note)] if any(each.stands_alone for each in groups.values()) else []
    return folded_if(len(rows) > _MOST_GROUPS_UNFOLDED, f"Its {len(rows)} groups", lambda: blocks) + notes


def _reached_text(standing: LimitStanding) -> str:
    rate = standing.figures.reached
    if standing.limit.count is not None:
        return f"{'' if rate is None else f'{count_text(rate)}, '}max {bound_text(standing.limit)}"
    if rate is None:
        return "no cases to count"
    error = standing.numerical_error
    return f"{f'≈ {percent_within(rate, error)}' if error else percent(rate)}, max {percent_text(standing.limit.rate)}"


def _cost_text(cost: float | UnsetType) -> str:
    if cost is UNSET:
        return "…"
    return number(cost, 3) if cost else "nothing"


def _confidence_blocks(report: LimitReport) -> list[Block]:
    """Say with what confidence the limits hold on new cases, and why if that is less than the default."""
    names_by_claim: dict[tuple[float, str], list[str]] = {}
    for limit, figures, _ in report.standings:
        level, shortfall, name = figures.confidence, figures.confidence_lowered_by, rate_name(limit)
        if figures.groups:
            together = [each for each in figures.groups.values() if not each.stands_alone]
            if (weakest := min(together, key=lambda each: each.confidence or 0.0, default=None)) is None:
                continue
            level, shortfall = weakest.confidence, weakest.confidence_lowered_by
            name += " without a *" * (len(together) < len(figures.groups))
        if report.are_counted and (level or shortfall):
            claim = level or 0.0, _why_less(limit, level or 0.0, shortfall) if shortfall else ""
            names_by_claim.setdefault(claim, []).append(name)
    blocks: list[Block] = []
    for (level, why), names in names_by_claim.items():
        subject, verb = ("The limit", "holds") if len(names) == 1 else ("The limits", "hold")
        if len(names) < len(report.standings) or any(each.limit.in_each for each in report.standings):
            subject += f" on {join_words(names)}"
        text = f"{subject} {verb} on new cases with {'only ' * bool(why)}{percent_text(level)} confidence"
        if not level:
            text = f"{subject} may not hold on new cases"
        blocks.append(Paragraph(f"{text}: {why}." if why else f"{text}.", quiet=not why))
    return blocks


def _row_notes(report: LimitReport) -> list[str]:
    """Say which rates rest on estimated labels, and which rows they leave out."""
    notes = []
    if shares := [
        f"{percent(each.figures.estimated_share)} of “{short_rate_name(each.limit)}”"
        for each in report.standings
        if each.figures.estimated_share
    ]:
        notes.append(f"Rows with no label count by their posteriors, and {join_words(shares)} rests on those.")
    if reasons := join_words([f"{count:,} with {what}" for what, count in report.uncounted.items()]):
        notes.append(f"These rates leave out rows that the rule would act on: {reasons}. A refit would count them.")
    return notes


def _why_less(limit: Limit, confidence: float, shortfall: Shortfall) -> str:
    if shortfall == "no cross-validation":
        return "a confidence needs cross-validation, which this model does not allow"
    if shortfall == "no rule":
        return f"no rule was found that keeps the margin for {'more' if confidence else 'any confidence'}"
    if not limit.rate:
        return "no number of cases can show a rate to be 0"
    return f"there are too few cases for {percent_text(DEFAULT_CONFIDENCE)}" + " confidence" * (not confidence)


def _cost_notes(report: LimitReport, has_per_case_losses: bool) -> list[str]:
    """Say what the costs mean, and why a limit that has one is not used in full."""
    adjustment = report.solution.adjustment
    if not all(each.figures.met for each in report.standings):
        return ["The saved rule does not meet every limit. An edit of the priors, losses or limits solves them again."]
    if adjustment is None:
        return ["The limits cost nothing: the best rule is within them anyway."]
    if report.total_cost is None:
        return []
    notes = ["A limit's cost is what removing that limit alone would save on these cases, on average."]
    if len(report.standings) > 1:
        notes[0] += " Limits affect each other, so removing all at once need not save the sum of their costs."
    for limit, figures, _ in report.standings:
        rate, has_no_margin = figures.reached or 0.0, figures.allowed in (UNSET, limit.rate)
        is_one_rate = limit.count is None and not limit.in_each
        if figures.extra_risk and has_no_margin and is_one_rate and rate < (1 - _NOTICEABLY_UNUSED) * limit.rate:
            notes.append(
                f"This is the best rule within the limit on {rate_name(limit)}. It uses {percent(rate)} of the "
                f"{percent_text(limit.rate)}, because the next cases look alike and must get one action."
                + (" A rule that parted them could cost less." if isinstance(adjustment, Prices) else "")
            )
    if has_per_case_losses and isinstance(adjustment, Cuts):
        notes.append(
            "Under these limits, plain cuts on the score did best, so a case's own losses do not change its action."
        )
    if not report.solution.is_complete:
        notes.append("There were too many rules to try them all, so a slightly better one may exist.")
    return notes


def _new_case_notes(analysis: Analysis, report: LimitReport) -> list[str]:
    """Say how far the limits can be trusted on new cases."""
    standings = [each for each in report.standings if each.limit.count is None]  # a count holds on any cases
    if not standings:
        return []
    if not report.are_counted:
        is_stated = any(each.limit.confidence for each in report.standings)
        return ["A confidence changes nothing here, because the limits are solved on the model."] if is_stated else []
    margins = [
        f"{rate_name(shown_limit(analysis.scenario, each.limit))} are kept to {percent(each.allowed)}"
        for each in report.solution.constraints
        if each.allowed < each.limit.rate and not each.limit.in_each
    ]
    notes = [f"To leave a margin for new cases, {join_words(margins)} here."] if margins else []
    if notes and report.solution.is_cross_validated:
        notes[-1] += " That is counted by cross-validation too, so the confidence is approximate."
    intervals = [
        f"{interval_text(each.figures.reached_interval or None)} for {short_rate_name(each.limit)}"
        for each in standings
        if not each.limit.in_each
    ]
    if intervals:
        notes.append(f"95% intervals: {join_words(intervals)}.")
    rates = [
        f"{percent(each.figures.cross_validated)} for {short_rate_name(each.limit)}"
        for each in report.standings
        if each.figures.cross_validated is not UNSET
    ]
    if rates:
        notes.append(f"On new cases expect, by cross-validation: {join_words(rates)}.")
    if all(each.limit.stated_confidence == "none" for each in standings):
        notes.append("These limits are met on the rule's own data. With no confidence, they may not hold on new cases.")
    return notes
