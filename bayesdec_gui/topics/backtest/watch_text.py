"""Says what can be known of a rule on cases that have no labels: its expected loss, its actions' shares and drift."""

from msgspec import UNSET

from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import (
    abbreviate,
    count_text,
    interval_text,
    number,
    p_value_text,
    percent,
    probability,
)
from bayesdec_gui.editing.sheets.colours import colours_of_actions
from bayesdec_gui.model.terms import Terms
from bayesdec_gui.topics.backtest.backtesting import Backtest, Figures, Summary
from bayesdec_gui.topics.backtest.drift import ColumnDrift
from bayesdec_gui.util.words import join_words

_MOST_COLUMNS_SHOWN = 6


def expectation_text(result: Backtest, words: Terms) -> str:
    """Say what the rule is expected to cost on these cases, and whether they have drifted."""
    figures = result.summary
    assert figures.drift is not UNSET and figures.risk is not None
    risk, usual = (number(words.shown(each), 3) for each in (figures.risk, figures.expected_risk))
    text = f"With no labels yet, the expected {words.payoff} is {risk} a case"
    if figures.allowing_for is not UNSET:
        better = number(words.shown(figures.allowing_for.risk), 3)
        text += f" by the posteriors, or {better} allowing for {_listing(figures.allowing_for.columns)}"
    text += "." if result.expected_basis is None else f", against {usual} when the rule was made."
    if changed := [each.name for each in figures.drift.columns if each.changed]:
        return f"{text} There is drift in {_listing(changed)}."
    return f"{text} Nothing has drifted beyond chance." if figures.drift.columns else text


def assumption_text(result: Backtest, words: Terms) -> str:
    """Say what the expected loss takes for granted."""
    figures, rule = result.summary, result.rule
    telling = [] if figures.allowing_for is UNSET else figures.allowing_for.columns
    unread = [each.name for each in rule.inputs[len(rule.model.variables) :] if each.name not in telling]
    also = f", and that the class depends on {_listing(unread)} only through the evidence" if unread else ""
    if figures.estimated_mix is UNSET:
        doubt = " The drift puts that in doubt, so label a random sample." if result.has_unexplained_drift else ""
        return f"The estimate assumes that the posteriors still hold{also}.{doubt}"
    text = (
        f"{new_mix_text(result)} That assumes that each class looks as it did{also}. At your prevalence, the "
        f"probabilities give {number(words.shown(figures.forecast_risk), 3)}."
    )
    if (figures.risk or 0) < figures.forecast_risk:
        text += " Cases that have come to pass for another class would look the same, so label a random sample."
    return text


def telling_text(figures: Summary) -> str:
    """Say why the loss has a second estimate, or return "" if it has none."""
    if figures.allowing_for is UNSET:
        return ""
    return (
        f"The training rows show that the posteriors overlook what {_listing(figures.allowing_for.columns)} can tell "
        "of the class, so the second figure is the better one. A rule that takes it as a covariate may cost less."
    )


def _listing(names: list[str]) -> str:
    return join_words(abbreviate([f"“{name}”" for name in names]))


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
        f"where the rule assumes {percent(model.priors[model.classes.index(name)])}."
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
    if len(drift.columns) > _MOST_COLUMNS_SHOWN and not drift.changed:
        text = f"None of the {len(drift.columns)} columns and posteriors has drifted ({p_value_text(drift.p_value)})."
        return [Heading("Drift"), Paragraph(text)]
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
        return f"above {probability(drift.above, 4)}"
    return ", ".join(abbreviate(list(drift.outcomes or ()))) or "other values"


def drifted_text(figures: Figures) -> str:
    """Name the columns that have drifted in one group, for a cell of a table."""
    changed = [each.name for each in figures.drift.columns if each.changed] if figures.drift else []
    return ", ".join(changed[:2]) + (f" and {len(changed) - 2} more" if changed[2:] else "") or "none"
