"""The decision rule in words, and why an action is missing from it."""

import math
from collections.abc import Sequence
from itertools import product

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.decision.axis_rule import Region
from bayesdec_gui.core.decision.discrete_rule import DiscreteRule
from bayesdec_gui.core.decision.odds import OddsCut, passings
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.decision.score_rule import ScoreRule
from bayesdec_gui.core.decision.unused_actions import Cause, UnusedAction
from bayesdec_gui.core.evaluation.resampling import Interval
from bayesdec_gui.core.model.scenario import stated_positive, variables
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.tables.inks import QUIET, action_inks
from bayesdec_gui.core.util.deferred import Pending, Unavailable
from bayesdec_gui.core.util.numerals import exact_text
from bayesdec_gui.text.document import Block, Grid, Heading, Keyed, Paragraph
from bayesdec_gui.text.formats import apart, entered, listed, number, percent, probability, to_step

_NEGLIGIBLE = 1e-9
_MOST_COMBINATIONS = 12


def edge_texts(line: Rule1D) -> dict[float, str]:
    """Each end of each region, with enough digits to tell it from the next."""
    edges = sorted({edge for region in line.regions for edge in (region.low, region.high)})
    if isinstance(line, ScoreRule):
        return dict(zip(edges, score_texts(line, edges), strict=True))
    if line.is_discrete:
        return {edge: number(edge, 15) for edge in edges}
    return dict(zip(edges, apart(edges, line.spread), strict=True))


def score_texts(line: ScoreRule, cuts: Sequence[float]) -> list[str]:
    """In full, so that a cut as printed sorts the cases as the rule does."""
    return [number(cut) if math.isinf(cut) else exact_text(line.as_printed(cut)).replace("-", "−") for cut in cuts]


def _where(line: Rule1D, region: Region, texts: dict[float, str]) -> str:
    if isinstance(line, ScoreRule):
        ends = ((region.low, ">≥"), (region.high, "≤<"))
        tests = [f"{signs[line.goes_above(end)]} {texts[end]}" for end, signs in ends if math.isfinite(end)]
        return " and ".join(tests) or "any value"
    if line.is_discrete:
        first, last = (number(end, 15) for end in line.ends(region))
        return f"{first} or more" if region.high == math.inf else first if first == last else f"{first} to {last}"
    if region.low == -math.inf:
        return "any value" if region.high == math.inf else f"below {texts[region.high]}"
    return f"above {texts[region.low]}" if region.high == math.inf else f"{texts[region.low]} to {texts[region.high]}"


def keyed_actions(analysis: Analysis) -> list[Keyed]:
    """By action index, so the last is for an impossible observation."""
    return [*map(Keyed, analysis.policy.actions, action_inks(analysis)), Keyed("impossible", QUIET)]


def _line_rule(analysis: Analysis, line: Rule1D, shares: bool = True) -> list[Block]:
    texts, actions = edge_texts(line), keyed_actions(analysis)
    rows = [
        (
            _where(line, region, texts),
            actions[region.action],
            percent(region.probability) if region.probability >= _NEGLIGIBLE else "≈ 0",
        )
        for region in line.regions
    ]
    width = 3 if line.has_masses and shares else 2
    return [Grid([row[:width] for row in rows], (f"If {line.name} is", "then", "cases")[:width], text_columns=2)]


def interval_text(line: Rule1D, interval: Interval) -> str:
    if line.domain == (0, 1):
        texts = [probability(end, 3 + 2 * (end > 0.99)) for end in interval]
        return " to ".join(texts if texts[0] != texts[1] else (number(end, 7) for end in interval))
    width = interval.high - interval.low
    return " to ".join(to_step(end, width / 30 if 0 < width < math.inf else line.spread / 100) for end in interval)


def _intervals(analysis: Analysis, line: Rule1D) -> list[Block]:
    if (metrics := Metrics.of(analysis)) is None or (found := metrics.cut_intervals) == []:
        return []
    if isinstance(found, Unavailable):
        return [Paragraph(f"The cuts have no intervals: {found.reason}.", quiet=True)]
    texts = edge_texts(line)
    spans = (
        ["…"] * len(line.thresholds) if isinstance(found, Pending) else [interval_text(line, each) for each in found]
    )
    rows = [(texts[each.at], span) for each, span in zip(line.thresholds, spans, strict=True)]
    gone = not isinstance(found, Pending) and not all(math.isfinite(end) for each in found for end in each)
    note = [Paragraph("∞ means that some resamples of the data have no such cut.", quiet=True)] * gone
    return [Grid(rows, ("Threshold", "95% bootstrap interval")), *note]


def _outcome_rule(analysis: Analysis, rule: DiscreteRule, shares: bool = True) -> list[Block]:
    actions, groups = keyed_actions(analysis), dict[int, list[int]]()
    for position, action in enumerate(rule.actions):
        groups.setdefault(action, []).append(position)
    rows: list[tuple[str | Keyed, ...]] = []
    for action, positions in groups.items():
        names = [rule.outcomes[position] for position in positions]
        names[6:] = [f"{len(names) - 6} more"] if len(names) > 7 else names[6:]
        share = [percent(rule.joint[:, positions].sum())] if rule.has_masses and shares else []
        rows.append((listed(names, "or"), actions[action], *share))
    return [Grid(rows, (f"If {rule.name} is", "then", "cases")[: len(rows[0])], text_columns=2)]


def _odds_rule(analysis: Analysis, cuts: Sequence[OddsCut]) -> list[Block]:
    """With two classes, as stretches of one's posterior."""
    k, actions = stated_positive(analysis.scenario) or 0, keyed_actions(analysis)
    order = [cuts[0].below, *(cut.above for cut in cuts)][:: 1 - 2 * k]
    ends = apart([0.0, *sorted(cut.posteriors[k] for cut in cuts), 1.0], 1.0)[1:-1]
    stretches = [f"below {ends[0]}", *map("{} to {}".format, ends, ends[1:]), f"above {ends[-1]}"]
    rows: list[Sequence[str | Keyed]] = [(text, actions[a]) for text, a in zip(stretches, order, strict=True)]
    return [Grid(rows, (f"If P({analysis.scenario.classes[k]}|x) is", "then"), text_columns=2)]


def _joint_rule(analysis: Analysis) -> list[Block]:
    """For several variables: every combination if there are few."""
    scenario, found = analysis.scenario, variables(analysis.scenario)
    if found and 0 < math.prod(len(each.outcomes) for each in found) <= _MOST_COMBINATIONS:
        names, actions = [each.name for each in found], keyed_actions(analysis)
        rows: list[tuple[str | Keyed, ...]] = [
            (*values, actions[analysis.rule.case(dict(zip(names, values, strict=True))).action])
            for values in product(*(each.outcomes for each in found))
        ]
        return [Grid(rows, (*names, "then"), text_columns=len(names) + 1)]
    if cuts := analysis.odds_cuts:
        return _odds_rule(analysis, cuts)
    words, level = terms(scenario), analysis.policy.confidence_level
    unless = "" if level is None else f", unless no posterior exceeds {entered(level)}"
    return [Paragraph(f"Take the action of {words.best} {words.risk}{unless}.")]


def _cut_rows(analysis: Analysis) -> list[tuple[str, OddsCut | None, bool]]:
    line, actions = analysis.rule.line, analysis.policy.actions
    if line is None:
        return [(f"{actions[cut.below]} | {actions[cut.above]}", cut, False) for cut in analysis.odds_cuts]
    texts = edge_texts(line)
    return [
        (texts[each.at], *behind)
        for each, behind in zip(line.thresholds, passings(line, analysis.odds_cuts), strict=True)
    ]


def _cuts(analysis: Analysis) -> list[Block]:
    if len(analysis.scenario.classes) != 2 or not (found := _cut_rows(analysis)):
        return []
    scenario = analysis.scenario
    k = stated_positive(scenario) or 0
    first, second = scenario.classes[k], scenario.classes[1 - k]
    posteriors = sorted({cut.posteriors[k] for _, cut, _ in found if cut is not None})
    texts = dict(zip(posteriors, apart([0.0, *posteriors, 1.0], 1.0)[1:-1], strict=True))
    rows = []
    for label, cut, jumps in found:
        if cut is None:
            rows.append((label, "jumps", "jumps"))
        else:
            posterior, ratio = texts[cut.posteriors[k]], number(cut.likelihood_ratio(analysis.log_priors, k))
            rows.append((label, f"jumps past {posterior}", f"past {ratio}") if jumps else (label, posterior, ratio))
    return [
        Grid(rows, ("Threshold", f"P({first}|x)", "LR")),
        Paragraph(f"Likelihood ratio LR = p(x|{first}) / p(x|{second})", quiet=True),
    ]


def rule_blocks(analysis: Analysis, intervals: bool = True) -> list[Block]:
    blocks: list[Block] = [Heading("The rule")]
    if analysis.rule.line is not None:
        blocks += _line_rule(analysis, analysis.rule.line)
        blocks += _intervals(analysis, analysis.rule.line) if intervals else []
    elif analysis.rule.table is not None:
        blocks += _outcome_rule(analysis, analysis.rule.table)
    else:
        blocks += _joint_rule(analysis)
    return blocks + _cuts(analysis) + [Paragraph(why_unused(analysis, each)) for each in analysis.unused_actions]


def why_unused(analysis: Analysis, unchosen: UnusedAction) -> str:
    policy, scenario = analysis.policy, analysis.scenario
    rejecting = unchosen.action == policy.reject
    opening = "Nothing is rejected" if rejecting else f"“{policy.actions[unchosen.action]}” is never chosen"
    cure = "; lower the cost of rejecting" * (
        rejecting and policy.confidence_level is None and max(scenario.priors) < 1
    )
    match unchosen.cause:
        case Cause.DOMINATED:
            rival = policy.actions[unchosen.rival or 0]
            among = "whatever the class" if all(scenario.priors) else "for every class with a prior above 0"
            return f"{opening}: “{rival}” is at least as good {among}{cure}."
        case Cause.NEVER_BEST:
            return f"{opening}: whatever the posteriors, another action is at least as good{cure}."
        case Cause.LEVEL_TOO_LOW:
            classes = sum(prior > 0 for prior in scenario.priors)
            return f"{opening}: the likeliest class always has at least 1/{classes}, which is above the level."
        case Cause.INSIDE_REJECT:
            return f"{opening}: wherever it is the best, the confidence rule rejects."
    if analysis.case.action == unchosen.action:
        opening = f"Once everything is observed, {opening[0].lower()}{opening[1:]}"
    nothing = "no realistic observation" if analysis.rule.line is not None else "no observation"
    if unchosen.needs is None:
        return f"{opening}: some posteriors call for it, but {nothing} leads to them."
    low, high = map(probability, unchosen.needs)
    span = f"below {high}" if low == "0" else f"above {low}" if high == "1" else f"between {low} and {high}"
    return f"{opening}: that takes P({scenario.classes[0]}|x) {span}, and {nothing} leads there."


def bare_rule(analysis: Analysis, shares: bool) -> list[Block]:
    """The rule alone, without remarks."""
    if analysis.rule.line is not None:
        return _line_rule(analysis, analysis.rule.line, shares)
    if analysis.rule.table is not None:
        return _outcome_rule(analysis, analysis.rule.table, shares)
    return _joint_rule(analysis)
