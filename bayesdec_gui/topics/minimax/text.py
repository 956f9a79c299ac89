"""Describes the least favourable priors and the minimax rule."""

from collections.abc import Sequence
from functools import partial

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading, Paragraph, footnote
from bayesdec_gui.display.formats import entered_text, number, percent, probability, with_error
from bayesdec_gui.display.variant_words import ignored_rule_notes, method_note
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.model.terms import shown_action, terms, uses_plain_words
from bayesdec_gui.topics.decide.text.rule import rule_table
from bayesdec_gui.topics.minimax.result import minimax, under_priors
from bayesdec_gui.util.checks import Row


@when_ready()
def minimax_blocks(analysis: Analysis) -> list[Block]:
    """Describe the least favourable priors and the minimax rule, beside the present rule's worst case."""
    solution, scenario, words = analysis.need(minimax(analysis)), analysis.scenario, terms(analysis.scenario)
    found = solution.figures
    # With more than two classes, the least favourable priors come from an iterative search.
    is_approximate = found.sampled or len(found.priors) > 2
    approx, digits = ("≈ ", 3) if is_approximate else ("", 4)

    def risk_text(risk: float) -> str:
        return approx + number(words.shown(risk), digits)

    least = with_error(words.shown(found.risk), found.risk_error) if found.risk_error else risk_text(found.risk)
    worst_class, worst_risk = max(found.present_class_risks.items(), key=lambda item: item[1])
    summary = (
        f"Whatever the {words.priors} are, the minimax rule keeps the {words.risk} to {least} at worst. "
        f"The present rule can come to {risk_text(worst_risk)}, if every case is “{worst_class}”."
    )
    lottery = (
        "To reach that, you would draw lots between several rules for each case. Without lots, this rule has a "
        f"worst case of {risk_text(found.single_rule_risk)}. It is the best of those that were tried, and another may "
        "do a little better:"
    )
    is_plain = uses_plain_words(scenario)
    write = percent if is_plain else partial(probability, digits=digits)
    rows: list[Sequence[str | ColouredName]] = [
        (
            ColouredName(name, k),
            percent(scenario.priors[k]) if is_plain else entered_text(scenario.priors[k]),
            approx + write(round(prior, 3) if is_approximate else prior),
            number(words.shown(found.present_class_risks[name]), words.digits),
        )
        for k, (name, prior) in enumerate(found.priors.items())
    ]
    return [
        Paragraph(summary),
        Grid(rows, ("Class", f"your {words.prior}", f"least favourable {words.prior}", f"present rule's {words.risk}")),
        Paragraph(lottery) if found.needs_lottery else Heading("The minimax rule"),
        *_rule_blocks(analysis, solution.priors_or_action),
        *footnote(method_note(found.basis, found.sampled), *ignored_rule_notes(analysis.rule)),
    ]


def _rule_blocks(analysis: Analysis, rule: Row | int) -> list[Block]:
    """State a rule that is given as the one action to take always, or else as the priors whose Bayes rule it is."""
    if isinstance(rule, int):
        return [Paragraph(f"Always “{shown_action(analysis.scenario, analysis.policy.actions[rule])}”.")]
    variant = under_priors(analysis, rule)
    table = rule_table(variant, shares=False)
    if variant.rule.axis is None:  # several variables, so there are no thresholds to list
        priors = terms(analysis.scenario).priors
        return [Paragraph(f"It is the best rule for the least favourable {priors} in the table."), *table]
    return table
