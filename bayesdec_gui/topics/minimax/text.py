"""Describes the least favourable priors and the minimax rule."""

from collections.abc import Sequence
from dataclasses import replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.variants import VariantEvaluator, by_risk_alone
from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading, Paragraph, footnote
from bayesdec_gui.display.formats import as_sentence, entered_text, number, probability, with_error
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.decide.text.rule import rule_table
from bayesdec_gui.topics.minimax.result import minimax
from bayesdec_gui.util.deferred import Pending, Unavailable

_CONFIDENCE_RULE_NOTE = "The confidence rule is left out here, because it does not seek the least expected loss."


def method_note(evaluator: VariantEvaluator) -> str:
    """Say that the figures are counted on data or sampled, or return "" if they are neither."""
    if evaluator.counted:
        return "Counted on the data, with the classes weighted to the priors."
    return "Estimated under the model by seeded sampling, to about 2% of each figure." if evaluator.sampled else ""


def ignored_rule_notes(analysis: Analysis) -> list[str]:
    """Say which of the confidence rule and the limits are ignored, as by minimax and the value of information."""
    notes = []
    if analysis.policy.confidence_level is not None:
        notes.append(_CONFIDENCE_RULE_NOTE)
    if analysis.rule.is_limited:
        notes.append("The limits are left out.")
    return notes


def minimax_blocks(analysis: Analysis) -> list[Block]:
    """Describe the least favourable priors and the minimax rule, beside the present rule's worst case."""
    if isinstance(solution := analysis.ask(minimax(analysis)), Pending):
        return [Paragraph(solution.message, quiet=True)]
    if isinstance(solution, Unavailable):
        return [Paragraph(as_sentence(f"there is no minimax rule: {solution.reason}"))]
    scenario, words, present_risks = analysis.scenario, terms(analysis.scenario), solution.present_class_risks
    # With more than two classes, the least favourable priors come from an iterative search.
    is_approximate = solution.evaluator.sampled or len(present_risks) > 2
    approx, digits = ("≈ ", 3) if is_approximate else ("", 4)

    def risk_text(risk: float) -> str:
        return approx + number(words.shown(risk), digits)

    least = (
        with_error(words.shown(solution.risk), solution.risk_error) if solution.risk_error else risk_text(solution.risk)
    )
    present = "Without its limits, the present rule" if analysis.rule.is_limited else "The present rule"
    summary = (
        f"Whatever the priors are, the minimax rule keeps the {words.risk} to {least} at worst. "
        f"{present} can come to {risk_text(present_risks.max())}, "
        f"if every case is “{scenario.classes[int(present_risks.argmax())]}”."
    )
    rule: list[Block] = [Heading("The minimax rule")]
    if solution.needs_a_lottery:
        single = risk_text(solution.single_rule_risk)
        text = (
            "To reach that, you would draw lots between several rules for each case. Without lots, this rule has a "
            f"worst case of {single}. It is the best of those that were tried, and another may do a little better:"
        )
        rule = [Paragraph(text)]
    # The rule is given as the one action to take always, or else as the priors whose Bayes rule it is.
    if isinstance(solution.rule, int):
        rule.append(Paragraph(f"Always “{analysis.policy.actions[solution.rule]}”."))
    else:
        variant = analysis.variant(replace(by_risk_alone(scenario), priors=solution.rule))
        if variant.rule.axis is None:  # several variables, so there are no thresholds to list
            rule.append(Paragraph("It is the best rule for the least favourable priors in the table."))
        rule += rule_table(variant, shares=False)
    priors = [approx + probability(round(p, 3) if is_approximate else p, digits) for p in solution.priors]
    rows: list[Sequence[str | ColouredName]] = [
        (ColouredName(name, k), entered_text(scenario.priors[k]), priors[k], number(words.shown(present_risks[k])))
        for k, name in enumerate(scenario.classes)
    ]
    return [
        Paragraph(summary),
        Grid(rows, ("Class", "your prior", "least favourable prior", f"present rule's {words.risk}")),
        *rule,
        *footnote(method_note(solution.evaluator), *ignored_rule_notes(analysis)),
    ]
