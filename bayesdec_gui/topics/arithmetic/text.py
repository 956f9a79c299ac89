"""Lays out the sums behind the expected loss and the price of each limit, for a reader with a calculator."""

import math
from collections.abc import Sequence

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading, footnote
from bayesdec_gui.display.formats import abbreviate, count_text, number
from bayesdec_gui.display.rule_words import BASES
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.model.rate_names import rate_name
from bayesdec_gui.model.terms import shown_actions, shown_class, terms, uses_plain_words
from bayesdec_gui.topics.arithmetic.result import Term, performances, priced_limits, terms_of
from bayesdec_gui.util.words import join_words

_DIGITS = 4
_MOST_DECIMALS = 10


@when_ready()
def arithmetic_blocks(analysis: Analysis) -> list[Block]:
    """Return a sum for each set of cases that the expected loss is quoted on, and then the limits' prices."""
    words, found, blocks = terms(analysis.scenario), performances(analysis), list[Block]()
    if analysis.policy.has_fixed_cuts and len(found) > 1 and math.isclose(found[0].risk, found[1].risk):
        found = found[1:]  # no fold chooses the user's cuts, so there is only the one count
    for each in found:
        blocks += [Heading(f"On {_cases_name(analysis, each)}"), _sum_table(analysis, each)]
    has_means = any(term.is_a_mean for each in found for term in terms_of(each))
    return [
        *blocks,
        *footnote(
            f"Cases with a {words.payoff} of 0 add nothing, and are not listed.",
            f"A mean is of the {words.payoff} that each of those cases had by its own values." * has_means,
        ),
        *_price_blocks(analysis),
    ]


def _cases_name(analysis: Analysis, performance: Performance) -> str:
    is_a_count = performance.basis == "training data" and analysis.policy.has_fixed_cuts
    return BASES["other data" if is_a_count else performance.basis]


def _in_line(values: Sequence[float]) -> list[str]:
    """Format the terms of a sum to the same decimals, at which the largest has four digits."""
    size = max(map(abs, values))
    if not size or not math.isfinite(size) or (decimals := _DIGITS - 1 - math.floor(math.log10(size))) > _MOST_DECIMALS:
        return list(map(number, values))
    return [f"{round(each, max(decimals, 0)) + 0.0:.{max(decimals, 0)}f}".replace("-", "−") for each in values]


def _share_text(performance: Performance, term: Term) -> str:
    if performance.counts is None:
        return number(term.share)
    size = float(performance.counts[term.true_class])
    return f"{count_text(round(term.share * size, 6))}/{count_text(size)}"


def _actions_text(term: Term, actions: Sequence[str]) -> str:
    others = [name for a, name in enumerate(actions) if a not in term.actions]
    if len(others) == 1 and len(actions) > 3:
        return f"any but {others[0]}"
    return join_words(abbreviate([actions[a] for a in term.actions]), "or")


def _sum_table(analysis: Analysis, performance: Performance) -> Grid:
    scenario, words, parts = analysis.scenario, terms(analysis.scenario), terms_of(performance)
    products = [float(performance.priors[each.true_class]) * each.share * each.loss for each in parts]
    *adds, total = _in_line([words.shown(each) for each in (*products, performance.risk)])
    rows: list[Sequence[str | ColouredName]] = [
        (
            ColouredName(shown_class(scenario, scenario.classes[each.true_class]), each.true_class),
            _actions_text(each, shown_actions(scenario, performance.losses.actions)),
            number(float(performance.priors[each.true_class]), _DIGITS + 1),
            _share_text(performance, each),
            "mean " * each.is_a_mean + number(words.shown(each.loss), _DIGITS + 1),
            product,
        )
        for each, product in zip(parts, adds, strict=True)
    ]
    prior = "prevalence" if uses_plain_words(scenario) else "prior"
    header = "True class", "action", prior, "× share of the class", f"× {words.payoff}", "= adds"
    return Grid([*rows, (words.risk.capitalize(), "", "", "", "", total)], header, text_columns=2)


def _price_blocks(analysis: Analysis) -> list[Block]:
    if (priced := priced_limits(analysis)) is None:
        return []
    (performance, costs), words, limits = priced, terms(analysis.scenario), analysis.scenario.limits
    prices = [(f"The limit on {rate_name(limit)}", cost) for limit, cost in zip(limits, costs.each, strict=True)]
    prices += [("All the limits at once", costs.total)] * (len(limits) > 1)
    figures = [(words.shown(performance.risk), words.shown(performance.risk - cost), cost) for _, cost in prices]
    texts = _in_line([each for row in figures for each in row])
    rows = [(name, *texts[3 * i : 3 * i + 3]) for i, (name, _) in enumerate(prices)]
    return [
        Heading(f"What each limit costs, on {BASES[performance.basis]}"),
        Grid(rows, ("", f"{words.risk} with it", "without it", "costs")),
        *footnote("Without one limit, the rule is solved again for the others." * (len(limits) > 1)),
    ]
