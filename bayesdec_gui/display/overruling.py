"""Words which limits overrule the action of least risk, and what each limit charges."""

from collections import Counter

from bayesdec_gui.display.formats import abbreviate, number, percent
from bayesdec_gui.rules.overruling import Overruling
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.words import join_words

_ONE_CASE = {
    "misses": "each missed “{}”",
    "false_positives": "each false “{}”",
    "action": "each “{}”",
    "errors_among_decided": "each error",
}


def price_text(overruling: Overruling, position: int, table: Floats) -> str:
    """Return a clause for what one limit adds to the losses, such as "each “review” is charged 1.4 more", or ""."""
    limit, counted = overruling.limits[position], overruling.counted[position] > 0
    if not (charge := table[counted].max(initial=0.0)):
        return ""
    text = f"{_ONE_CASE[limit.on].format(limit.of)} is charged {number(charge, 3)} more"
    rebate = -table[~counted].min(initial=0.0)
    return f"{text} (and each right call {number(rebate, 3)} less)" if rebate > 0 else text


def prices_text(overruling: Overruling) -> str:
    """Return a sentence that gives every limit's price, or "" if the rule does not work by prices."""
    clauses = [price_text(overruling, j, each.table) for j, each in enumerate(overruling.prices)]
    return f"To meet the limits, {join_words(list(filter(None, clauses)))}." if any(clauses) else ""


def overruled_rows_text(overruling: Overruling, counts: Counter[str], rows: int) -> list[str]:
    """Return sentences that count the decided rows by what overrules them, and give the limits' prices."""
    if not counts:
        return []
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    tally = ", ".join(abbreviate(ranked, lambda name: f"{counts[name]:,} by {name}"))
    opening = f"In {percent(counts.total() / rows)} of them the action of least risk is overruled: {tally}."
    return [opening, *filter(None, [prices_text(overruling)])]
