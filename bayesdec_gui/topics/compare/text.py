"""Says how several rules did on the same cases, and whether they differ by more than chance."""

from collections.abc import Mapping, Sequence

from msgspec import UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.abridging import abridged, whole_table
from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading, Paragraph, footnote
from bayesdec_gui.display.estimates import auc_cell, number_cell
from bayesdec_gui.display.formats import number, p_value_text, percent
from bayesdec_gui.display.rule_words import free_rejection_notes
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.terms import Terms, terms
from bayesdec_gui.topics.backtest.text import CANNOT_BE_USED, left_out_text, rows_note, source_text
from bayesdec_gui.topics.compare.comparison import Comparison, Pair, Summary
from bayesdec_gui.topics.compare.result import requested_comparison
from bayesdec_gui.util.words import join_words

_MOST_VERDICTS = 3


def colour_of(result: Comparison, position: int) -> int:
    """Return the colour of a compared rule: the positive class's for the first, and then ones that no class has."""
    return len(result.classes) + position - 1 if position else result.positive or 0


def shared_rows_text(summary: Summary) -> str:
    """Say which rows are compared, or return "" if all of them are."""
    if not summary.left_out:
        return ""
    return f"Only the {summary.rows:,} rows that every rule can use are compared. {left_out_text(summary.left_out)}"


def _cautions(analysis: Analysis, result: Comparison) -> list[str]:
    """Return the sentences on whatever makes this comparison uneven or partial."""
    notes = [shared_rows_text(result.summary), *result.remarks]
    if fitted := [f"“{each.name}”" for each in result.summary.rules if each.basis == "training data"]:
        notes.append(f"These rules were made from these very rows, which flatters their losses: {join_words(fitted)}.")
    if limited := join_words([f"“{name}”" for name in result.limited]):
        notes.append(f"The rules are not held to the same limits, and those of {limited} can add to the cost.")
    return list(filter(None, [*notes, *free_rejection_notes(analysis.losses)]))


@when_ready(if_none=CANNOT_BE_USED)
def comparison_blocks(analysis: Analysis, in_brief: bool = False) -> list[Block]:
    """Return a verdict on each pair of rules, and a table of the rules and their paired differences.

    `in_brief` leaves the amounts to narrow tables, and folds the whole one away with its methods.
    """
    result = analysis.need(requested_comparison(analysis))
    words, summary, has_auc = terms(analysis.scenario), result.summary, bool(result.curves)
    risks, cautions = {each.name: each.risk for each in summary.rules}, _cautions(analysis, result)
    notes = ["Brackets hold 95% intervals.", rows_note(summary.at_priors, summary.rows, {}), *cautions]
    if held_out := [f"“{each.name}”" for each in summary.rules if each.basis == "held-out data"]:
        notes.append(f"These rules were made from these very rows, and so are cross-validated: {join_words(held_out)}.")
    notes.append(f"Every rule is charged the {words.payoff} table of “{summary.rules[0].name}”.")
    if len(summary.pairs) > 1:
        notes.append("Intervals and p-values are not adjusted for the number of pairs.")
    if result.has_exact_bound:
        notes.append("Where two scores rank every case alike, an exact binomial bound replaces DeLong's interval.")
    if has_auc:
        notes.append(
            "Each AUC is that of the score before any calibration, and they are compared by DeLong's paired test."
        )
        if any(pair.auc_p_value is None for pair in summary.pairs):
            notes.append("That test needs two cases or more in each class, and scores that do not all rank alike.")
    elif result.positive is not None:
        notes.append("There is no AUC, because only one class occurs.")
    rows, header = _table(result, words)
    grid = Grid(rows, header, name="comparison", caption=f"Comparison on {summary.rows:,} cases")
    table: list[Block] = [grid, Paragraph(" ".join(notes), quiet=True)]
    heading, pairs = Heading(f"Compared on {source_text(analysis)}"), summary.pairs[:_MOST_VERDICTS]
    verdicts = [Paragraph(_verdict(pair, risks, words, result.fixed)) for pair in pairs]
    if len(pairs) < len(summary.pairs):
        verdicts.append(Paragraph(f"The table has all {len(summary.pairs)} pairs.", quiet=True))
    if not in_brief:
        return [heading, *verdicts, *table]
    return [
        heading,
        *(Paragraph(_verdict(pair, risks, words, result.fixed, in_brief)) for pair in pairs),
        abridged(table, [(row[0], row[-1]) for row in rows], (header[0], header[-1])),
        *([Grid([row[:2] for row in rows], header[:2])] if has_auc else []),
        *footnote(*cautions),
        whole_table([*table, *verdicts]),
    ]


def _table(result: Comparison, words: Terms) -> tuple[list[Sequence[str | ColouredName]], Sequence[str]]:
    """Return a row for each rule and then for each paired difference, and their header."""
    summary, rows = result.summary, list[Sequence[str | ColouredName]]()
    for i, rule in enumerate(summary.rules):
        auc = () if rule.auc is None else (auc_cell(rule.auc, rule.auc_interval or None), "")
        name = ColouredName(rule.name, colour_of(result, i))
        rows.append((name, *auc, _loss_cell(rule.risk, rule.risk_interval, words)))
    for pair in summary.pairs:
        loss = _loss_cell(round(pair.risk_difference, 14), pair.risk_difference_interval, words)
        rows.append((f"{pair.first} − {pair.second}", *_auc_cells(pair), loss))
    return rows, ("Rule", *(("AUC", "p for AUC") if result.curves else ()), f"Mean {words.payoff}")


def _loss_cell(risk: float, interval: Interval | UnsetType, words: Terms) -> str:
    return number_cell(words.shown(risk), map(words.shown, interval) if interval else None)


def _auc_cells(pair: Pair) -> tuple[str, ...]:
    if pair.auc_difference is None:
        return ()
    p = "none" if pair.auc_p_value is None else p_value_text(pair.auc_p_value).removeprefix("p ").removeprefix("= ")
    return number_cell(round(pair.auc_difference, 14), pair.auc_difference_interval or None), p


def _certainty(interval: Interval | UnsetType) -> str:
    excludes_zero = interval and not interval.low <= 0 <= interval.high
    return "which is more than chance" if excludes_zero else "which could be chance"


def _verdict(pair: Pair, risks: Mapping[str, float], words: Terms, fixed: Sequence[str], in_brief: bool = False) -> str:
    """Say which of two rules costs less and which ranks better, and whether chance could explain each.

    Fixed cuts against fitted ones say little about the markers themselves, so there the AUC leads.
    """
    is_uneven = (pair.first in fixed) != (pair.second in fixed)
    first, second = (
        f"“{name}”" + is_uneven * (" at your cuts" if name in fixed else " at its best")
        for name in (pair.first, pair.second)
    )
    if abs(pair.risk_difference) <= 1e-12 * abs(risks[pair.first]):
        text = f"{first} and {second} have the same mean {words.payoff}."
    else:
        better, worse = (first, second) if pair.risk_difference < 0 else (second, first)
        amount, certainty = number(abs(pair.risk_difference), 3), _certainty(pair.risk_difference_interval)
        by = "" if in_brief else f" by {amount} a case"
        text = f"{better} beats {worse} in mean {words.payoff}{by}, {certainty}."
    if not in_brief:
        text += f" They act differently on {percent(pair.share_acting_differently)} of the cases."
    if (gap := pair.auc_difference) is not None and abs(gap) > 1e-12:
        higher, certainty = pair.first if gap > 0 else pair.second, _certainty(pair.auc_difference_interval)
        by = "" if in_brief else f" by {number(abs(gap), 3)}"
        ranking = f"The AUC of “{higher}” is higher{by}, {certainty}."
        return f"{ranking} {text}" if is_uneven else f"{text} {ranking}"
    return text
