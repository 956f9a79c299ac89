"""Gives the rule at a glance, as a strip of coloured spans."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.by_value import by_value_blocks, cut_texts, held_text
from bayesdec_gui.display.document import Band, Block, ColouredName, Paragraph, Span, Strip, footnote
from bayesdec_gui.display.formats import abbreviate, entered_text
from bayesdec_gui.display.rule_words import coloured_actions, edge_texts, named_twice, posterior_name, typical_text
from bayesdec_gui.model.coding import Coding
from bayesdec_gui.model.scenario import stated_positive, table_of_rule
from bayesdec_gui.rules.adjustment import Cuts
from bayesdec_gui.rules.by_value import RuleByValue
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.topics.decide.groups import group_lines
from bayesdec_gui.topics.decide.result import actions_by_combination, by_value
from bayesdec_gui.topics.decide.text.rule import (
    actions_if_missing,
    band_between,
    group_table,
    has_few_combinations,
    posterior_band,
    ratings_text,
    region_text,
    rule_table,
)
from bayesdec_gui.util.words import join_words

_MOST_SPANS = 10
_MOST_BANDS = 7
_MOST_SPANS_IN_A_STACK = 4
_LEAST_WIDTH = 0.22  # of a span in a stack of bands, as a share of the band; it leaves room for the cut's digits


def rule_strip(analysis: Analysis) -> list[Block]:
    """Return the rule as a strip, or as a sentence if it lies along no one quantity or has too many regions."""
    actions = list(map(named_twice, coloured_actions(analysis)))
    if tables := by_value(analysis):
        return _by_value(analysis, tables[0], actions)
    if not analysis.scenario.groups and (lines := group_lines(analysis)):
        column, groups = next(iter(lines.items()))
        bands = [_line_band(analysis, line, actions)._replace(label=name or "any other") for name, line in groups]
        cuts = [[each.at for each in line.thresholds] for _, line in groups]
        if not _can_be_stacked(bands):
            return [Paragraph(f"Each {column} has cuts of its own on {groups[0].line.name}.")]
        note = _missing_note([line for _, line in groups], actions, column)
        return [Strip(groups[0].line.name, _stacked(bands, cuts), group_table(column, groups, actions), column, note)]
    return [*_one_band(analysis, actions), *footnote(*_scope_notes(analysis))]


def _missing_note(lines: Iterable[object], actions: Sequence[ColouredName], by: str = "") -> str:
    """Say what a missing score gets, given the line for each value of `by`."""
    found = list(dict.fromkeys(actions_if_missing(lines, actions)))
    return f"If missing: {join_words(found, 'or')}{f', by {by}' * (len(found) > 1)}." if found else ""


def _scope_notes(analysis: Analysis) -> list[str]:
    """Say which cases a single band is for, if others have other cuts."""
    notes = []
    if analysis.losses.per_case and not isinstance(analysis.policy.adjustment, Cuts):
        notes.append(f"Each case is decided at its own losses. This is for {typical_text(analysis.scenario)}.")
    if columns := [each.name for each in analysis.rule.group_variables]:
        chosen = held_text({name: analysis.scenario.groups.get(name) for name in columns})
        notes.append(f"Each {join_words(columns)} has a rule of its own. This is for {chosen}.")
    return notes


def _one_band(analysis: Analysis, actions: Sequence[ColouredName]) -> list[Block]:
    scenario, rule, line, note = analysis.scenario, analysis.rule, analysis.line, ""
    if line is not None:
        if len(line.regions) > _MOST_SPANS:
            return [Paragraph(f"The action changes {len(line.regions) - 1:,} times along {line.name}.")]
        along, band = line.name, _line_band(analysis, line, actions)
        note = _missing_note([line], actions)
    elif rule.table is not None:
        along, band = rule.table.name, _outcome_band(zip(rule.table.outcomes, rule.table.actions, strict=True), actions)
    elif has_few_combinations(rule):
        along = " + ".join(each.name for each in rule.model.variables)
        band = _outcome_band(((" + ".join(key), a) for key, a in actions_by_combination(rule).items()), actions)
    elif rule.odds_cuts:
        along, band = posterior_name(scenario, stated_positive(scenario) or 0), posterior_band(scenario, rule, actions)
    else:
        return rule_table(analysis, shares=False)
    return [Strip(along, [band], rule_table(analysis, shares=True), note=note)]


def _line_band(analysis: Analysis, line: Rule1D, actions: Sequence[ColouredName]) -> Band:
    """Return a rule along a number. Counts and ratings are named under their spans, since no value lies at a cut."""
    texts, table = edge_texts(line), table_of_rule(analysis.scenario)
    coding = Coding() if table is None else table.coding_of_variable(line.name)
    ratings = [ratings_text(each, coding) for each in line.regions]
    spans = [
        Span(actions[each.action], names or region_text(line, each, texts))
        for each, names in zip(line.regions, ratings, strict=True)
    ]
    if any(ratings) or (line.is_discrete and not isinstance(line, ScoreRule)):
        return Band(spans)
    return Band(spans, [texts[each.low] for each in line.regions[1:]])


def _outcome_band(outcomes: Iterable[tuple[str, int]], actions: Sequence[ColouredName]) -> Band:
    names: dict[int, list[str]] = {}
    for name, action in outcomes:
        names.setdefault(action, []).append(name)
    return Band([Span(actions[action], join_words(abbreviate(own), "or")) for action, own in names.items()])


def _by_value(analysis: Analysis, table: RuleByValue, actions: Sequence[ColouredName]) -> list[Block]:
    """Return a band for each of several values of what the losses depend on, such as an amount."""
    in_words, bands = by_value_blocks(table, actions), []
    for row in table.rows:
        if row.axis is not None and row.axis.outcomes:
            pairs = enumerate(row.axis.outcomes)
            found = ((name, each.action) for i, name in pairs for each in row.stretches if each.low < i < each.high)
            band = _outcome_band(found, actions)
        else:
            band = band_between([actions[each.action] for each in row.stretches], cut_texts(row))
        bands.append(band._replace(label=entered_text(row.value)))
    if not _can_be_stacked(bands):
        return in_words
    cuts = [[each.low for each in row.stretches[1:]] for row in table.rows]
    notes = [f"For {held_text(table.held)}."] if table.held else []
    notes += filter(None, [_missing_note([row.axis for row in table.rows], actions, table.name)])
    strip = Strip(table.along, _stacked(bands, cuts), in_words, table.name, " ".join(notes))
    if table.rows[0].axis is None:
        strip = replace(strip, along=posterior_name(analysis.scenario, stated_positive(analysis.scenario) or 0))
    return [strip]


def _can_be_stacked(bands: Sequence[Band]) -> bool:
    return len(bands) <= _MOST_BANDS and all(len(each.spans) <= _MOST_SPANS_IN_A_STACK for each in bands)


def _stacked(bands: Sequence[Band], cuts: Sequence[Sequence[float]]) -> list[Band]:
    """Place each cut by its rank among those of every band, so that the stack shows which way the cuts move."""
    ranked = sorted({cut for own in cuts for cut in own})
    places = {cut: (rank + 1) / (len(ranked) + 1) for rank, cut in enumerate(ranked)}
    result = []
    for band, own in zip(bands, cuts, strict=True):
        if band.cuts:
            spare = 1 - _LEAST_WIDTH * len(band.spans)
            widths = (_LEAST_WIDTH + spare * (b - a) for a, b in pairwise([0.0, *(places[each] for each in own), 1.0]))
            spans = [span._replace(share=width) for span, width in zip(band.spans, widths, strict=True)]
        result.append(band._replace(spans=spans) if band.cuts else band)
    return result
