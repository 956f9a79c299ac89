"""Says how several rules did on the same cases, and whether they differ by more than chance."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import interval_text, loss_interval_text, number, p_value_text, percent
from bayesdec_gui.display.rule_words import free_rejection_notes
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.model.terms import Terms, terms
from bayesdec_gui.topics.backtest.result import requested_comparison
from bayesdec_gui.topics.backtest.text import CANNOT_BE_USED, left_out_text, rows_note, source_text
from bayesdec_gui.topics.compare.comparison import ComparedRule, Comparison, Pair
from bayesdec_gui.util.words import join_words

_MOST_VERDICTS = 3


def colour_of(result: Comparison, position: int) -> int:
    """Return the colour of a compared rule: the positive class's for the first, and then ones that no class has."""
    return len(result.classes) + position - 1 if position else result.positive or 0


def shared_rows_text(result: Comparison) -> str:
    """Say which rows are compared, or return "" if all of them are."""
    rows = len(result.rules[0].outcomes.labels)
    return (
        f"Only the {rows:,} rows that every rule can use are compared. {left_out_text(result.left_out)}"
        if result.left_out
        else ""
    )


def _notes_on_rows(result: Comparison) -> list[str]:
    notes = [
        rows_note(result.at_priors, len(result.rules[0].outcomes.labels), {}),
        shared_rows_text(result),
        *result.remarks,
    ]
    if fitted := [f"“{each.name}”" for each in result.rules if each.was_fitted_here]:
        notes.append(f"These rules were fitted to these very rows, which flatters their losses: {join_words(fitted)}.")
    return list(filter(None, notes))


@when_ready(if_none=CANNOT_BE_USED)
def comparison_blocks(analysis: Analysis) -> list[Block]:
    """Return a verdict on each pair of rules, a table of the rules, and a table of their paired differences."""
    result = analysis.need(requested_comparison(analysis))
    words, first = terms(analysis.scenario), result.rules[0]
    has_auc = first.curves is not None
    rules: list[tuple[str | ColouredName, ...]] = [
        (ColouredName(each.name, colour_of(result, i)), *_rule_cells(each, words))
        for i, each in enumerate(result.rules)
    ]
    header = (f"mean {words.payoff}", "95% interval", *(("AUC", "95% interval") if has_auc else ()))
    notes = _notes_on_rows(result)
    notes.append(f"Every rule is charged the {words.payoff} table of “{first.name}”.")
    notes += free_rejection_notes(analysis.losses)
    if len(result.pairs) > 1:
        notes.append("Intervals and p-values are not adjusted for the number of pairs.")
    if any(pair.auc and pair.auc.is_bound for pair in result.pairs):
        notes.append("Where two scores rank every case alike, an exact binomial bound replaces DeLong's interval.")
    if has_auc:
        notes.append(
            "Each AUC is that of the score before any calibration, and they are compared by DeLong's paired test."
        )
        if any(pair.auc and pair.auc.p_value is None for pair in result.pairs):
            notes.append("That test needs two cases or more in each class, and scores that do not all rank alike.")
    elif result.positive is not None:
        notes.append("There is no AUC, because only one class occurs.")
    differences = [(f"{pair.first.name} − {pair.second.name}", *_pair_cells(pair, words)) for pair in result.pairs]
    return [
        Heading(f"Compared on {source_text(analysis)}"),
        *(Paragraph(_verdict(pair, words)) for pair in result.pairs[:_MOST_VERDICTS]),
        Grid(rules, ("Rule", *header)),
        Grid(differences, ("Difference", *header, *(("p for AUC",) if has_auc else ()))),
        Paragraph(" ".join(notes), quiet=True),
    ]


def _rule_cells(rule: ComparedRule, words: Terms) -> list[str]:
    cells = [number(words.shown(rule.performance.risk)), loss_interval_text(rule.risk_interval, words.sign)]
    if rule.curves is not None:
        cells += [number(rule.curves.roc.auc.value), interval_text(rule.curves.roc.auc.interval, _three_digits)]
    return cells


def _three_digits(value: float) -> str:
    return number(value, 3)


def _pair_cells(pair: Pair, words: Terms) -> list[str]:
    cells = [number(words.shown(round(pair.risk_difference, 14))), loss_interval_text(pair.risk_interval, words.sign)]
    if pair.auc is not None:
        p_value = (
            "none" if pair.auc.p_value is None else p_value_text(pair.auc.p_value).removeprefix("p ").removeprefix("= ")
        )
        cells += [number(round(pair.auc.value, 14)), interval_text(pair.auc.interval, _three_digits), p_value]
    return cells


def _verdict(pair: Pair, words: Terms) -> str:
    """Say which of two rules costs less and which ranks better, and whether chance could explain each."""
    first, second = f"“{pair.first.name}”", f"“{pair.second.name}”"

    def certainty(interval: tuple[float, float] | None) -> str:
        return (
            "which could be chance"
            if interval is None or interval[0] <= 0 <= interval[1]
            else "which is more than chance"
        )

    if abs(pair.risk_difference) <= 1e-12 * abs(pair.first.performance.risk):
        text = f"{first} and {second} have the same mean {words.payoff}."
    else:
        better, worse = (first, second) if pair.risk_difference < 0 else (second, first)
        amount = number(abs(pair.risk_difference), 3)
        text = f"{better} beats {worse} in mean {words.payoff} by {amount} a case, {certainty(pair.risk_interval)}."
    text += f" They act differently on {percent(pair.share_changed)} of the cases."
    if pair.auc is not None and abs(pair.auc.value) > 1e-12:
        higher = first if pair.auc.value > 0 else second
        text += f" The AUC of {higher} is higher by {number(abs(pair.auc.value), 3)}, {certainty(pair.auc.interval)}."
    return text
