"""Says what can be known of a rule on cases that have no labels: its expected loss, its actions' shares and drift."""

from msgspec import UNSET

from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import abbreviate, count_text, interval_text, number, p_value_text, percent
from bayesdec_gui.editing.sheets.colours import colours_of_actions
from bayesdec_gui.model.terms import Terms
from bayesdec_gui.topics.backtest.backtesting import Backtest, Figures
from bayesdec_gui.topics.backtest.drift import ColumnDrift
from bayesdec_gui.util.words import join_words

_MOST_COLUMNS_SHOWN = 6


def expectation_text(result: Backtest, words: Terms) -> str:
    """Say what the rule is expected to cost on these cases, and what that takes for granted."""
    figures, drift = result.summary, result.summary.drift
    assert drift is not UNSET and figures.risk is not None
    risk, usual, own = (number(words.shown(x), 3) for x in (figures.risk, figures.expected_risk, figures.forecast_risk))
    text = f"There are no labels yet. The expected {words.payoff} is {risk} a case"
    text += "." if result.expected_basis is None else f", against {usual} when the rule was made."
    if drift.at_new_mix:
        text += (
            f" {new_mix_text(result)} That assumes that each class looks as it did. At the priors it would be {own}."
        )
    elif result.has_unexplained_drift:
        text += " That assumes that the posteriors still hold, which the drift puts in doubt: label a sample."
    else:
        text += " That assumes that the posteriors still hold."
    if unread := [f"“{each.name}”" for each in result.rule.inputs[len(result.rule.model.variables) :]]:
        text += f" It also takes {join_words(abbreviate(unread))} to say no more of the class than the posteriors do."
    return text


def new_mix_text(result: Backtest) -> str:
    """Say which mix of classes the rows with no label count at, or return "" if it is that of the priors."""
    figures, model = result.summary, result.rule.model
    if figures.estimated_mix is UNSET or figures.estimated_mix_interval is UNSET:
        return ""
    changes = {name: abs(figures.estimated_mix[name] - p) for name, p in zip(model.classes, model.priors, strict=True)}
    name = max(changes, key=changes.__getitem__) if result.positive is None else model.classes[result.positive]
    return (
        f"The cases count at a new mix of classes, which explains their drift: “{name}” is estimated at "
        f"{percent(figures.estimated_mix[name])} ({interval_text(figures.estimated_mix_interval[name])}), "
        f"where its prior is {percent(model.priors[model.classes.index(name)])}."
    )


def action_blocks(result: Backtest) -> list[Block]:
    """Return the table of how many cases got each action, beside the share that the rule was made to give it."""
    counts, usual = result.summary.unlabelled, result.expected_shares
    rows: list[tuple[str | ColouredName, ...]] = [
        (
            ColouredName(name, colour_id),
            count_text(count),
            percent(count / sum(counts.values())),
            *([] if usual is None else [percent(usual[a])]),
        )
        for a, ((name, count), colour_id) in enumerate(
            zip(counts.items(), colours_of_actions(result.rule.policy.losses), strict=True)
        )
    ]
    return [Grid(rows, ("Action", "cases", "share", *([] if usual is None else ["when made"])))]


def drift_blocks(result: Backtest) -> list[Block]:
    """Return the test of each column whose spread the rule knows, with the surest changes first."""
    drift = result.summary.drift
    assert drift is not UNSET
    if not drift.columns:
        return [Heading("Drift"), Paragraph("The rule holds no record of how these columns were spread.")]
    shown = sorted(drift.columns, key=lambda each: each.p_value)[:_MOST_COLUMNS_SHOWN]
    rows = [
        (
            each.name,
            "drifted" if each.changed else "within chance",
            p_value_text(each.p_value),
            _range_text(each),
            percent(each.share),
            percent(each.expected_share),
        )
        for each in shown
    ]
    blocks: list[Block] = [Heading("Drift"), Grid(rows, ("Column", "", "test", "clearest gap", "now", "when made"))]
    if others := len(drift.columns) - len(shown):
        changed = sum(each.changed for each in drift.columns) - sum(each.changed for each in shown)
        blocks.append(Paragraph(f"Of the {others} others, {changed or 'none'} drifted.", quiet=True))
    return blocks


def _range_text(drift: ColumnDrift) -> str:
    if drift.above is not UNSET:
        return f"above {number(drift.above, 4)}"
    return ", ".join(abbreviate(list(drift.outcomes or ()))) or "other values"


def drifted_text(figures: Figures) -> str:
    """Name the columns that have drifted in one group, for a cell of a table."""
    changed = [each.name for each in figures.drift.columns if each.changed] if figures.drift else []
    return ", ".join(changed[:2]) + (f" and {len(changed) - 2} more" if changed[2:] else "") or "none"
