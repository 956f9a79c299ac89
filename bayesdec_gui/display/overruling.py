"""Words which limits overrule the action of least risk, and what each limit charges."""

from collections import Counter

import numpy as np

from bayesdec_gui.display.formats import abbreviate, number, percent
from bayesdec_gui.model.rate_names import rate_name
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import shown_action, shown_limit, terms
from bayesdec_gui.rules.in_groups import PricesInGroups
from bayesdec_gui.rules.overruling import Overruled, Overruling
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.words import join_words

_ONE_CASE = {
    "misses": "each missed “{}”",
    "false_positives": "each case wrongly taken for “{}”",
    "false_discoveries": "each case wrongly taken for “{}”",
    "action": "each “{}”",
    "errors_among_decided": "each error",
}


def price_text(overruling: Overruling, position: int, limit: Limit) -> str:
    """Return a clause for what one limit adds to the losses, such as "each “review” is charged 1.4 more", or ""."""
    counted, prices = overruling.counted[position] > 0, overruling.prices[position]
    own = prices.own if isinstance(prices, PricesInGroups) else ()
    tables = np.array([prices.table, *(prices.table + each.prices.table for each in own)])
    charges, rebates = tables[:, counted].max(axis=1, initial=0.0), -tables[:, ~counted].min(axis=1, initial=0.0)
    if not charges.any():
        return ""
    if limit.count is not None:
        return f"a place for “{limit.of}” usually takes a gain of {_span(charges)}"
    text = f"{_ONE_CASE[limit.on].format(limit.of)} is charged {_span(charges)} more"
    text += f" (and each right call {_span(rebates)} less)" if rebates.any() else ""
    return f"{text}, by its {limit.in_each}" if len(tables) > 1 else text


def _span(values: Floats) -> str:
    return " to ".join(dict.fromkeys(number(x, 3) for x in (values.min(), values.max())))


def prices_text(overruling: Overruling, scenario: Scenario | None = None) -> str:
    """Return a sentence that gives every limit's price, or "" if the rule does not work by prices.

    Without a `scenario`, classes and actions have the names that programs get.
    """
    limits = [each if scenario is None else shown_limit(scenario, each) for each in overruling.limits]
    # A count has no one price: each group has its own.
    clauses = [price_text(overruling, j, limits[j]) for j in range(len(overruling.prices)) if limits[j].count is None]
    return f"To meet the limits, {join_words(list(filter(None, clauses)))}." if any(clauses) else ""


def overruled_rows_text(overruling: Overruling, counts: Counter[str], rows: int) -> list[str]:
    """Return sentences that count the decided rows by what overrules them, and give the limits' prices."""
    if not counts:
        return []
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    tally = ", ".join(abbreviate(ranked, lambda name: f"{counts[name]:,} by {name}"))
    opening = f"In {percent(counts.total() / rows)} of them the action of least risk is overruled: {tally}."
    return [opening, *filter(None, [prices_text(overruling)])]


def overruled_text(overruling: Overruling, case: Overruled, scenario: Scenario) -> str:
    """Return the sentences that say which limits overrule one case's action of least risk, and at what price."""
    words, by = terms(scenario), np.flatnonzero(case.by[:, 0]).tolist()
    limits = [shown_limit(scenario, each) for each in overruling.limits]
    names = list(map(rate_name, limits))
    best, extra = shown_action(scenario, overruling.policy.actions[case.best[0]]), number(case.extra_risk[0], 3)
    subject, verb = ("limits", "overrule") if len(by) > 1 else ("limit", "overrules")
    opening = f"“{best}” has the {words.best} {words.risk}, by {extra}, "
    opening += f"but the {subject} on {join_words([names[j] for j in by])} {verb} it"
    if not overruling.prices:
        return f"{opening}."
    clauses = []
    for j in by:
        price, charge = price_text(overruling, j, limits[j]), number(case.charges[j, 0], 3)
        clauses.append(price if overruling.limits[j].on == "action" else f"{price}, or {charge} here")
    against = [f"{number(-x, 3)} for {name}" for name, x in zip(names, case.charges[:, 0], strict=True) if x < 0]
    return f"{opening}: {'; '.join(clauses)}{f', less {join_words(against)}' if against else ''}."
