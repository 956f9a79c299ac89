"""Words which limits overrule the action of least risk, and what each limit charges."""

from collections import Counter

import numpy as np

from bayesdec_gui.display.formats import abbreviate, number, percent
from bayesdec_gui.model.terms import Terms
from bayesdec_gui.rules.overruling import Overruled, Overruling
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
    if limit.count is not None:
        return f"a place for “{limit.of}” usually takes a gain of {number(charge, 3)}"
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


def overruled_text(overruling: Overruling, case: Overruled, words: Terms) -> str:
    """Return the sentences that say which limits overrule one case's action of least risk, and at what price."""
    names, by = overruling.names, np.flatnonzero(case.by[:, 0]).tolist()
    best, extra = overruling.policy.actions[case.best[0]], number(case.extra_risk[0], 3)
    subject, verb = ("limits", "overrule") if len(by) > 1 else ("limit", "overrules")
    opening = f"“{best}” has the {words.best} {words.risk}, by {extra}, "
    opening += f"but the {subject} on {join_words([names[j] for j in by])} {verb} it"
    if not overruling.prices:
        return f"{opening}."
    clauses = []
    for j in by:
        table, charge = overruling.prices[j].table, number(case.charges[j, 0], 3)
        price = price_text(overruling, j, table)
        clauses.append(price if overruling.limits[j].on == "action" else f"{price}, or {charge} here")
    against = [f"{number(-x, 3)} for {name}" for name, x in zip(names, case.charges[:, 0], strict=True) if x < 0]
    return f"{opening}: {'; '.join(clauses)}{f', less {join_words(against)}' if against else ''}."
