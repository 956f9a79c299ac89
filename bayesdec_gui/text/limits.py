"""Says how the rule stands against each limit, what the limits cost, and why they cannot be met if that is so."""

import math
from collections.abc import Sequence

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.decision.adjustment import Prices, ScoreCuts
from bayesdec_gui.core.evaluation.intervals import rate_interval
from bayesdec_gui.core.evaluation.performance.result import Performance
from bayesdec_gui.core.evaluation.rule_metrics import RuleMetrics
from bayesdec_gui.core.limits.constraints import Constraint
from bayesdec_gui.core.limits.solving import Clash, LimitSolution, NoCases, TooFewCases
from bayesdec_gui.core.model.rule_options import Limit
from bayesdec_gui.core.tables.limits import rate_name, short_rate_name
from bayesdec_gui.core.util.deferred import Pending
from bayesdec_gui.core.util.numerals import percent_text
from bayesdec_gui.text.document import Block, Fold, Grid, Heading, Paragraph
from bayesdec_gui.text.formats import as_sentence, interval_text, join_words, number, percent, percent_within

_NOTICEABLY_UNUSED = 0.03  # a share of a limit


def _limit_text(limit: Limit) -> str:
    return f"{percent_text(limit.rate)} on {rate_name(limit)}"


def why_unmet(analysis: Analysis) -> str:
    """Return a clause that says why the limits cannot all be met and what would do, or "" if they are met."""
    if analysis.limits is None or analysis.pending_rule is not None:
        return ""
    match (solution := analysis.limits.solution.get()).obstacle:
        case NoCases(reason):
            return f"the limits cannot be solved: {reason}"
        case TooFewCases() as too_few:
            return _too_few_text(too_few, analysis.scenario.limits)
        case Clash():
            return _clash_text(analysis, solution)
    return ""


def _too_few_text(too_few: TooFewCases, limits: Sequence[Limit]) -> str:
    limit = too_few.limit
    assert limit.confidence is not None
    opening = f"the limit of {_limit_text(limit)} cannot be shown with {percent_text(limit.confidence)} confidence"
    if math.isinf(too_few.needed):
        return f"{opening} from any number of cases; raise it above 0, or drop the confidence"
    kinds = {"misses": f"cases of “{limit.of}”", "false_positives": f"cases that are not “{limit.of}”"}
    kind = kinds.get(limit.on, "cases" if limit.on == "action" else "decided cases")
    shared = ", since the limits share the confidence" if sum(bool(each.confidence) for each in limits) > 1 else ""
    return (
        f"{opening}. That takes at least {too_few.needed:,} {kind}{shared}, and the data count as {too_few.cases:,}; "
        "add cases, loosen the limit, or lower the confidence"
    )


def _clash_text(analysis: Analysis, solution: LimitSolution) -> str:
    assert analysis.limits is not None
    limits = analysis.scenario.limits
    if isinstance(clash := analysis.ask(analysis.limits.clash), Pending):
        return "the limits cannot all be met. The nearest rates that would do are being worked out"
    names = join_words([_limit_text(limits[each.position]) for each in clash])
    no_rule = "no rule" if solution.is_complete and not analysis.limits.are_counted else "no rule was found that"
    text = f"the limits of {names} clash: {no_rule} meets them together"
    if len(clash) == 1:
        text = f"{no_rule} meets the limit of {names}"
    cures = [
        f"{percent_text(each.nearest_rate)} of {rate_name(limits[each.position])}"
        for each in clash
        if each.nearest_rate is not None
    ]
    if not cures:
        return f"{text}. Loosening one alone will not do, because other limits clash as well"
    return f"{text}. It would do to allow {join_words(cures, 'or')}"


def is_met(constraint: Constraint, solution: LimitSolution, performance: Performance) -> bool:
    """Return whether a limit is met. If the solving failed, a limit with a confidence never counts as met."""
    has_its_margin = constraint.limit.confidence is None or solution.obstacle is None
    return has_its_margin and constraint.is_met(performance)


def held_out_performance(analysis: Analysis) -> Performance | None:
    """Return the rule's cross-validated performance, if it has one and that is ready."""
    metrics = Metrics.of(analysis)
    if metrics is None or metrics.basis != "training data" or not isinstance(metrics.held_out, RuleMetrics):
        return None
    return metrics.held_out.performance


def limit_blocks(analysis: Analysis) -> list[Block]:
    """Return the table of each limit's rate and cost, with notes on how it was met or why it was not."""
    if analysis.limits is None:
        return []
    blocks: list[Block] = [Heading("Limits")]
    if analysis.pending_rule is not None:
        return [*blocks, Paragraph(analysis.pending_rule.message, quiet=True)]
    solution = analysis.limits.solution.get()
    if reason := why_unmet(analysis):
        blocks.append(Paragraph(f"{as_sentence(reason)} The rule that is shown has no limits."))
    if isinstance(solution.obstacle, NoCases):
        return blocks
    if isinstance(performance := analysis.ask(analysis.overall), Pending):
        return [*blocks, Paragraph(performance.message, quiet=True)]
    costs: list[float] | None = None
    if solution.obstacle is None and not isinstance(added := analysis.ask(analysis.limits.added_risk), Pending):
        costs = added.each
    is_sampled = performance.method == "quasi-Monte Carlo"
    rows = []
    for j, each in enumerate(solution.constraints):
        mark = "✓" if is_met(each, solution, performance) else "✗"
        rate = each.rate(performance.confusion)
        shown = f"≈ {percent_within(rate, each.rate_error(performance))}" if is_sampled else percent(rate)
        reached = f"{shown}, max {percent_text(each.limit.rate)}"
        rows.append((f"{mark} {short_rate_name(each.limit)}", reached, "…" if costs is None else _cost_text(costs[j])))
    if costs is not None and len(costs) > 1 and any(costs):
        rows.append(("All at once", "", _cost_text(analysis.limits.added_risk.get().total)))
    width = 3 if solution.obstacle is None else 2
    blocks.append(Grid([row[:width] for row in rows], ("Limit", "reached", "costs")[:width]))
    if solution.obstacle is None:
        notes = [*_cost_notes(analysis, solution, performance, costs), *_new_case_notes(analysis, solution)]
        paragraphs = [Paragraph(note, quiet=True) for note in notes]
        blocks += [Fold("What these mean, and how sure they are", lambda: paragraphs)] if len(notes) > 1 else paragraphs
    return blocks


def _cost_text(cost: float) -> str:
    return number(cost, 3) if cost else "nothing"


def _cost_notes(
    analysis: Analysis, solution: LimitSolution, performance: Performance, costs: list[float] | None
) -> list[str]:
    """Say what the costs mean, and why a limit that has one is not used in full."""
    if solution.adjustment is None:
        return ["The limits cost nothing: the best rule is within them anyway."]
    if costs is None:
        return []
    notes = ["A limit's cost is what you would save on each case, on average, by removing that limit alone."]
    if len(costs) > 1:
        notes[0] += " Limits affect each other, so removing all at once need not save the sum of their costs."
    for each, cost in zip(solution.constraints, costs, strict=True):
        rate = each.rate(performance.confusion)
        if cost and each.allowed == each.limit.rate and rate < (1 - _NOTICEABLY_UNUSED) * each.allowed:
            notes.append(
                f"This is the best rule within the limit on {rate_name(each.limit)}. It uses {percent(rate)} of the "
                f"{percent_text(each.limit.rate)}, because the next cases look alike and must get one action."
                + (" A rule that parted them could cost less." if isinstance(solution.adjustment, Prices) else "")
            )
    if analysis.losses.per_case and isinstance(solution.adjustment, ScoreCuts):
        notes.append(
            "Under these limits, plain cuts on the score did best, so a case's own losses do not change its action."
        )
    if not solution.is_complete:
        notes.append("There were too many rules to try them all, so a slightly better one may exist.")
    return notes


def _new_case_notes(analysis: Analysis, solution: LimitSolution) -> list[str]:
    """Say how far the limits can be trusted on new cases."""
    assert analysis.limits is not None
    confident = [each for each in solution.constraints if each.limit.confidence is not None]
    if not analysis.limits.are_counted:
        return ["A confidence changes nothing here, because the limits are solved on the model."] if confident else []
    notes = [
        f"To hold on new cases with {percent_text(each.limit.confidence or 0)} confidence, {rate_name(each.limit)} "
        f"are kept to {percent(each.allowed)} here."
        for each in confident
    ]
    if solution.is_cross_validated:
        notes[-1] += " That is counted by cross-validation, so the confidence is approximate."
    performance = analysis.overall.get()
    intervals = [
        f"{short_rate_name(each.limit)} {interval_text(rate_interval(performance, each.counted, each.among))}"
        for each in solution.constraints
    ]
    notes.append(f"95% intervals: {join_words(intervals)}.")
    if (held_out := held_out_performance(analysis)) is not None:
        rates = [
            f"{short_rate_name(each.limit)} {percent(each.rate(held_out.confusion))}" for each in solution.constraints
        ]
        notes.append(f"On new cases expect, by cross-validation: {join_words(rates)}.")
    if not confident:
        notes.append("These limits are met on these data. To make them hold on new cases too, set a confidence.")
    return notes
