"""Puts the decision rule into words and tables, and says why any action is never chosen."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from msgspec import UNSET

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import cut_intervals
from bayesdec_gui.display.by_value import by_value_blocks
from bayesdec_gui.display.counts import rule_sentence
from bayesdec_gui.display.document import (
    Band,
    Block,
    ColouredName,
    Fold,
    Grid,
    Heading,
    Paragraph,
    Span,
    folded_if,
    footnote,
    unfolded,
)
from bayesdec_gui.display.formats import abbreviate, distinct_texts, entered_text, number, percent, probability, to_step
from bayesdec_gui.display.overruling import prices_text
from bayesdec_gui.display.rule_words import (
    action_names,
    chance_writer,
    coloured_actions,
    edge_texts,
    posterior_name,
    typical_text,
)
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.ties import tied_cuts
from bayesdec_gui.model.coding import Coding
from bayesdec_gui.model.rule_options import REJECT
from bayesdec_gui.model.scenario import Scenario, stated_positive, table_of_rule
from bayesdec_gui.model.terms import terms, uses_plain_words
from bayesdec_gui.rules.adjustment import Cuts
from bayesdec_gui.rules.axis_rule import Region
from bayesdec_gui.rules.by_value import RuleByValue, few_settings
from bayesdec_gui.rules.discrete_rule import DiscreteRule
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.topics.decide.groups import GroupLine, group_lines
from bayesdec_gui.topics.decide.result import (
    actions_by_combination,
    by_value,
    by_value_in_other_settings,
    cuts,
    has_break_evens,
    has_shares,
    overruling_of,
    posteriors_beside,
)
from bayesdec_gui.topics.decide.unused import unused_actions
from bayesdec_gui.topics.decide.unused_reasons import Cause, UnusedAction
from bayesdec_gui.util.deferred import Pending, Unavailable
from bayesdec_gui.util.words import join_words

_NEGLIGIBLE_SHARE = 1e-9
_MOST_COMBINATIONS = 12
_MOST_JUMPS = 6
_MOST_UNFOLDED_ROWS = 24
_Writer = Callable[[float], str]
_MOST_UNFOLDED_REASONS = 5


def _goes_above(line: Rule1D, cut: float) -> bool:
    return not isinstance(line, ScoreRule) or line.goes_above(cut)


def region_text(line: Rule1D, region: Region, texts: dict[float, str]) -> str:
    """Return the phrase that completes "If x is …" for a region, given the text for each of its ends."""
    if isinstance(line, ScoreRule) or (line.policy.has_fixed_cuts and not line.is_discrete):
        conditions = []
        if math.isfinite(region.low):
            sign = "≥" if _goes_above(line, region.low) else ">"
            conditions.append(f"{sign} {texts[region.low]}")
        if math.isfinite(region.high):
            sign = "<" if _goes_above(line, region.high) else "≤"
            conditions.append(f"{sign} {texts[region.high]}")
        return " and ".join(conditions) or "any value"
    if line.is_discrete:
        first, last = (number(end, 15) for end in line.ends(region))
        if region.high == math.inf:
            return f"{first} or more"
        if region.low == -math.inf:
            return f"{last} or less"
        return first if first == last else f"{first} to {last}"
    if region.low == -math.inf:
        return "any value" if region.high == math.inf else f"below {texts[region.high]}"
    return f"above {texts[region.low]}" if region.high == math.inf else f"{texts[region.low]} to {texts[region.high]}"


def ratings_text(region: Region, coding: Coding) -> str:
    """Return the names of the ratings that lie in a region, or "" if none does."""
    names = {x: text for text, x in reversed(coding.ratings) if region.low < x < region.high}
    is_clear = not any(x in (region.low, region.high) for _, x in coding.ratings)
    return join_words(abbreviate([names[x] for x in sorted(names)]), "or") if is_clear else ""


def _region_table(
    line: Rule1D, coding: Coding, actions: Sequence[ColouredName], write: _Writer, shares: bool
) -> list[Block]:
    """Return the table of each region of one number, its action and, if `shares`, its share of the cases."""
    texts = edge_texts(line)
    rows = [
        (
            region_text(line, region, texts) + (f" ({names})" if (names := ratings_text(region, coding)) else ""),
            actions[region.action],
            write(region.probability) if region.probability >= _NEGLIGIBLE_SHARE else "≈ 0",
        )
        for region in line.regions
    ]
    if isinstance(line, ScoreRule) and line.has_met_gaps:
        rows.append(("missing", actions[line.action_if_missing], write(float(line.priors @ line.unscored))))
    width = 3 if shares and has_shares(line) else 2
    return [Grid([row[:width] for row in rows], (f"If {line.name} is", "then", "cases")[:width], text_columns=2)]


def interval_text(line: Rule1D, interval: Interval) -> str:
    """Format a threshold's interval as "low to high", with enough digits to tell its ends apart."""
    if line.domain == (0, 1):
        texts = [probability(end, 5 if end > 0.99 else 3) for end in interval]
        return " to ".join(texts if texts[0] != texts[1] else (number(end, 7) for end in interval))
    width = interval.high - interval.low
    step = width / 30 if 0 < width < math.inf else line.spread / 100
    return " to ".join(to_step(end, step) for end in interval)


def _interval_blocks(analysis: Analysis, line: Rule1D) -> list[Block]:
    """Return the table of each threshold's bootstrap interval, or nothing if the thresholds were not fitted."""
    if (deferred := cut_intervals(analysis)) is None:
        return []
    try:
        intervals = analysis.need(deferred)
    except Pending:
        intervals = []
    except Unavailable as error:
        return [Paragraph(f"The cuts have no intervals: {error.reason}.", quiet=True)]
    spans = [interval_text(line, each) for each in intervals] or ["…"] * len(line.thresholds)
    texts = edge_texts(line)
    rows = [(texts[each.at], span) for each, span in zip(line.thresholds, spans, strict=True)]
    are_finite = all(math.isfinite(end) for each in intervals for end in each)
    note = "" if are_finite else "∞ means that some resamples of the data have no such cut."
    return [Grid(rows, ("Threshold", "95% interval (bootstrap)")), *footnote(note)]


def _outcome_table(rule: DiscreteRule, actions: Sequence[ColouredName], write: _Writer, shares: bool) -> list[Block]:
    """Return the table of the outcomes that lead to each action and, if `shares`, their share of the cases."""
    groups: dict[int, list[int]] = {}
    for position, action in enumerate(rule.actions):
        groups.setdefault(action, []).append(position)
    rows: list[tuple[str | ColouredName, ...]] = []
    for action, positions in groups.items():
        names = abbreviate([rule.outcomes[position] for position in positions])
        share = [write(rule.joint[:, positions].sum())] if shares and has_shares(rule) else []
        rows.append((join_words(names, "or"), actions[action], *share))
    return [Grid(rows, (f"If {rule.name} is", "then", "cases")[: len(rows[0])], text_columns=2)]


def _posterior_texts(scenario: Scenario, posteriors: Sequence[float]) -> list[str]:
    """Format rising posteriors so that each differs from the next, and from certainty."""
    if not uses_plain_words(scenario):
        return distinct_texts([0.0, *posteriors, 1.0], 1.0)[1:-1]
    return [f"{text}%" for text in distinct_texts([0.0, *(100 * each for each in posteriors), 100.0], 100.0)[1:-1]]


def band_between(actions: Sequence[ColouredName], cuts: Sequence[str]) -> Band:
    """Return the band of some actions that follow each other along a number, with these cuts between them."""
    if not cuts:
        return Band([Span(actions[0], "any value")])
    ranges = [f"below {cuts[0]}", *map("{} to {}".format, cuts, cuts[1:]), f"above {cuts[-1]}"]
    return Band(list(map(Span, actions, ranges)), cuts)


def posterior_band(scenario: Scenario, rule: Rule, actions: Sequence[ColouredName]) -> Band:
    """Return a two-class rule as the action for each range of the positive class's posterior."""
    k, order = stated_positive(scenario) or 0, [rule.odds_cuts[0].below, *(cut.above for cut in rule.odds_cuts)]
    if k == 1:  # the cuts are in order of the first class's posterior
        order.reverse()
    ends = _posterior_texts(scenario, sorted(cut.posteriors[k] for cut in rule.odds_cuts))
    return band_between([actions[a] for a in order], ends)


def has_few_combinations(rule: Rule) -> bool:
    """Return whether every variable has outcomes, and so few that each combination of them can be listed."""
    variables = rule.model.variables
    return bool(variables) and 0 < math.prod(len(each.outcomes) for each in variables) <= _MOST_COMBINATIONS


def _general_rule_blocks(scenario: Scenario, rule: Rule, actions: Sequence[ColouredName]) -> list[Block]:
    """Describe a rule that does not lie along one variable.

    It is a table of every combination of outcomes if there are few, or else of posteriors if there are two classes, or
    else one sentence.
    """
    all_variables = rule.model.variables
    if has_few_combinations(rule):
        rows: list[Sequence[str | ColouredName]] = [
            (*values, actions[action]) for values, action in actions_by_combination(rule).items()
        ]
        return [Grid(rows, (*(each.name for each in all_variables), "then"), text_columns=len(all_variables) + 1)]
    if rule.odds_cuts:
        rows = [(each.where, each.action) for each in posterior_band(scenario, rule, actions).spans]
        return [Grid(rows, (f"If {posterior_name(scenario, stated_positive(scenario) or 0)} is", "then"), 2)]
    words, level = terms(scenario), rule.policy.confidence_level
    unless = "" if level is None else f", unless no posterior exceeds {entered_text(level)}"
    limits = "" if rule.policy.adjustment is None else ", except where the limits need another"
    return [Paragraph(f"Take the action of {words.best} {words.risk}{unless}{limits}.")]


def _likelihood_ratio_blocks(scenario: Scenario, rule: Rule, line: Rule1D | None) -> list[Block]:
    """Return the table of the posterior and the likelihood ratio at each threshold, if there are two classes."""
    if not has_break_evens(rule) or not scenario.features:
        return []
    k, is_plain = stated_positive(scenario) or 0, uses_plain_words(scenario)
    name, write = posterior_name(scenario, k), percent if is_plain else probability
    first, second = rule.model.classes[k], rule.model.classes[1 - k]
    found, labels = cuts(rule, line, k), {} if line is None else edge_texts(line)
    posteriors = sorted({cut.posteriors[first] for cut in found if cut.posteriors is not UNSET})
    texts = dict(zip(posteriors, _posterior_texts(scenario, posteriors), strict=True))
    rows, jumps = [], list[Block]()
    for cut in found:
        label = f"{cut.below} or {cut.above}" if cut.at is UNSET else labels[cut.at]
        break_even = "" if cut.posteriors is UNSET else texts[cut.posteriors[first]]
        if cut.likelihood_ratio is not UNSET and not cut.jumps:
            rows.append((label, break_even, number(cut.likelihood_ratio)))
        elif line is not None and cut.at is not UNSET and len(jumps) < _MOST_JUMPS:
            before, after = posteriors_beside(line, cut.at, k)
            change = f"{'rises' if after > before else 'falls'} from {write(before)} to {write(after)}"
            crossed = f"your break-even of {break_even}" if break_even else "more than one break-even"
            if rule.is_limited:
                crossed += ", which the limits may have moved from where your losses alone would put it"
            jumps.append(Paragraph(f"At {label}, {'the ' * is_plain}{name} {change}, so it crosses {crossed}."))
    if not rows:
        return jumps
    if is_plain:
        return [Grid(rows, ("Threshold", name, "likelihood ratio")), *jumps]
    note = Paragraph(f"LR is the likelihood ratio there: p(x|{first}) / p(x|{second}).", quiet=True)
    return [Grid(rows, ("Threshold", name, "LR")), note, *jumps]


def rule_blocks(analysis: Analysis) -> list[Block]:
    """Return the rule, its thresholds and any unused actions."""
    blocks: list[Block] = [
        Heading("The rule"),
        *map(Paragraph, filter(None, [rule_sentence(analysis.policy, action_names(analysis))])),
    ]
    if by_value(analysis):
        blocks += _by_value_blocks(analysis)
    else:
        if analysis.losses.per_case and not isinstance(analysis.policy.adjustment, Cuts):
            blocks.append(Paragraph("Each case is decided at its own losses."))
        blocks += _group_blocks(analysis)
        if group_lines(analysis) and not analysis.scenario.groups:
            return blocks
        blocks += _typical_rule_blocks(analysis)
        blocks += _reasons(analysis)
    unused = unused_actions(analysis)
    return blocks + folded_if(
        len(unused) > _MOST_UNFOLDED_REASONS,
        f"Why {len(unused)} actions are never chosen",
        lambda: [Paragraph(why_unused(analysis, each)) for each in unused],
    )


def _by_value_blocks(analysis: Analysis) -> list[Block]:
    """Return the cuts over the range of each case's own values, and those for the case at hand if there is one."""
    actions = coloured_actions(analysis)

    def in_blocks(tables: list[RuleByValue]) -> list[Block]:
        return [block for table in tables for block in by_value_blocks(table, actions)]

    def at_typical_values() -> list[Block]:
        blocks = [Paragraph(f"At {typical_text(analysis.scenario)}:"), *unfolded(_group_blocks(analysis))]
        if not group_lines(analysis) or analysis.scenario.groups:
            blocks += _typical_rule_blocks(analysis)
        return [*blocks, *_reasons(analysis)]

    blocks = in_blocks(by_value(analysis))
    if names := join_words(list(few_settings(analysis.rule))):
        blocks.append(Fold(f"The cuts for each {names}", lambda: in_blocks(by_value_in_other_settings(analysis))))
    return [*blocks, *(at_typical_values() if analysis.scenario.observation else _price_blocks(analysis))]


def _typical_rule_blocks(analysis: Analysis) -> list[Block]:
    """Return the rule at the typical losses, with its ties and its thresholds' intervals."""
    if (line := analysis.line) is None:
        return rule_table(analysis, shares=True)
    count = len(line.regions)
    table = folded_if(count > _MOST_UNFOLDED_ROWS, f"Its {count:,} regions", partial(rule_table, analysis, True))
    return [*table, *_tie_blocks(line), *_interval_blocks(analysis, line)]


def _price_blocks(analysis: Analysis) -> list[Block]:
    overruling = overruling_of(analysis)
    return (
        [Paragraph(prices)] if overruling is not None and (prices := prices_text(overruling, analysis.scenario)) else []
    )


def _reasons(analysis: Analysis) -> list[Block]:
    """Say why the thresholds lie where they do: the limits' prices, and the odds at which the actions break even."""
    if analysis.policy.has_fixed_cuts:
        return []
    return [*_price_blocks(analysis), *_likelihood_ratio_blocks(analysis.scenario, analysis.rule, analysis.line)]


def _group_blocks(analysis: Analysis) -> list[Block]:
    """Return the table of each group's thresholds, or without any, say that each has a rule of its own."""
    columns, chosen = [each.name for each in analysis.rule.group_variables], analysis.scenario.groups
    if not columns:
        return []
    blocks, actions = list[Block](), coloured_actions(analysis)
    for column, lines in group_lines(analysis).items():
        is_long = bool(chosen) or len(lines) > _MOST_UNFOLDED_ROWS
        blocks += folded_if(is_long, f"In each {column}", partial(group_table, column, lines, actions))
    if chosen:
        return [*blocks, Paragraph(f"For {join_words([f'{column} = {name}' for column, name in chosen.items()])}:")]
    text = f"A new or blank {join_words(columns, 'or')} gets the rule that meets the limits on all rows together."
    return [
        *blocks,
        Paragraph(text if blocks else f"Each {join_words(columns)} has a rule of its own. {text}", quiet=True),
    ]


def group_table(column: str, lines: Sequence[GroupLine], actions: Sequence[ColouredName]) -> list[Block]:
    """Return the table of where each action is taken in each group."""
    used = list(dict.fromkeys(region.action for _, line in lines for region in line.regions))

    def stretches(line: Rule1D, action: int) -> str:
        texts = edge_texts(line)
        found = (region_text(line, each, texts) for each in line.regions if each.action == action)
        return " or ".join(found).replace(" and ", ", ") or "never"

    header = [column, *(actions[each].text for each in used)]
    rows = [[name or "any other", *(stretches(line, action) for action in used)] for name, line in lines]
    if if_missing := actions_if_missing([line for _, line in lines], actions):
        header.append("if missing")
        rows = [[*row, action] for row, action in zip(rows, if_missing, strict=True)]
    return [Paragraph(f"By {lines[0].line.name}:"), Grid(rows, header)]


def actions_if_missing(lines: Iterable[object], actions: Sequence[ColouredName]) -> list[str]:
    """Return each line's action for a missing score, or nothing if the rule has met none."""
    return [actions[each.action_if_missing].text for each in lines if isinstance(each, ScoreRule) and each.has_met_gaps]


def _tie_blocks(line: Rule1D) -> list[Block]:
    """Name the cuts that cost as much on the data as one of the rule's."""
    if not isinstance(line, ScoreRule):
        return []
    blocks: list[Block] = []
    for tied in filter(None, (tied_cuts(line, each) for each in line.thresholds)):
        names = [entered_text(cut.at) for cut in tied]
        values = join_words(abbreviate([f"≥ {entered_text(cut.next_score)}" for cut in tied]))
        text = f"The cuts {join_words(abbreviate(names))} tie: they cost the same on the data."
        blocks.append(Paragraph(f"{text} As values that occur there, they are {values}."))
    return blocks


def why_unused(analysis: Analysis, unused: UnusedAction) -> str:
    """Return a sentence that says why the rule never takes an action."""
    policy, scenario, names = analysis.policy, analysis.scenario, action_names(analysis)
    rejecting = unused.action == policy.reject
    is_plain_reject = rejecting and policy.actions[-1] == REJECT
    opening = "Nothing is rejected" if is_plain_reject else f"“{names[unused.action]}” is never chosen"
    lower_cost_would_help = rejecting and policy.confidence_level is None and max(scenario.priors) < 1
    advice = "; lower the cost of rejecting" if lower_cost_would_help else ""
    match unused.cause:
        case Cause.DOMINATED:
            rival = names[unused.rival or 0]
            among = "whatever the class" if all(scenario.priors) else "for every class with a prior above 0"
            return f"{opening}: “{rival}” is at least as good {among}{advice}."
        case Cause.NEVER_BEST:
            return f"{opening}: whatever the posteriors, another action is at least as good{advice}."
        case Cause.LEVEL_TOO_LOW:
            classes = sum(prior > 0 for prior in scenario.priors)
            return (
                f"{opening}: the likeliest class always has at least 1/{classes}, which is above the confidence level."
            )
        case Cause.UNDER_LIMITS:
            return f"{opening} under these limits."
        case Cause.INSIDE_REJECT:
            return f"{opening}: wherever it is the best, the confidence rule rejects."
    if analysis.case.action == unused.action:
        opening = f"Once everything is observed, {opening[0].lower()}{opening[1:]}"
    no_observation = "no realistic observation" if analysis.line is not None else "no observation"
    if unused.posterior_range is None:
        return f"{opening}: some posteriors call for it, but {no_observation} leads to them."
    low, high = map(percent if uses_plain_words(scenario) else probability, unused.posterior_range)
    if low in ("0", "0%"):
        span = f"below {high}"
    elif high in ("1", "100%"):
        span = f"above {low}"
    else:
        span = f"between {low} and {high}"
    name = f"{'a ' * uses_plain_words(scenario)}{posterior_name(scenario, 0)}"
    if not scenario.features:
        return f"{opening}: that takes {name} {span}."
    return f"{opening}: {no_observation} gives {name} {span}."


def rule_table(analysis: Analysis, shares: bool) -> list[Block]:
    """Return the rule with no heading or remarks. `shares` adds each row's share of the cases, where it is known."""
    actions, write = coloured_actions(analysis), chance_writer(analysis.scenario)
    if analysis.line is not None:
        table = table_of_rule(analysis.scenario)
        coding = Coding() if table is None else table.coding_of_variable(analysis.line.name)
        return _region_table(analysis.line, coding, actions, write, shares)
    if analysis.rule.table is not None:
        return _outcome_table(analysis.rule.table, actions, write, shares)
    return _general_rule_blocks(analysis.scenario, analysis.rule, actions)
