"""Sentences and tables about two alternatives to the Bayes rule: the user's own cut, and minimax."""

import math
from collections.abc import Sequence
from dataclasses import replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import performance_on, trial_figures, trial_of
from bayesdec_gui.analysis.variants import VariantEvaluator, by_risk_alone
from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import as_sentence, entered_text, number, probability, with_error
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.decide.text.rule import rule_table
from bayesdec_gui.topics.evaluate.result import Metrics
from bayesdec_gui.topics.evaluate.text import free_rejection_notes, trial_label
from bayesdec_gui.topics.minimax.result import minimax
from bayesdec_gui.topics.threshold.implied_costs import implied_ratios, is_ever_best, stated_ratio
from bayesdec_gui.util.deferred import Pending, Unavailable
from bayesdec_gui.util.numerals import round_significant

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


def footnote(*texts: str) -> list[Block]:
    """Join the texts that are not empty into one quiet paragraph, or return no block if all are empty."""
    return [Paragraph(" ".join(filter(None, texts)), quiet=True)] if any(texts) else []


def _ratio_text(low: float, high: float) -> str:
    """Word a range of ratios so that it fits in "costs … as much as"."""
    if math.isclose(low, high, rel_tol=1e-6):
        return "just" if number(low, 3) == "1" else f"{number(low, 3)} times"
    return f"at least {number(low, 3)} times" if math.isinf(high) else f"{number(low, 3)} to {number(high, 3)} times"


def _implied_ratio_text(metrics: Metrics) -> str:
    """Say what ratio of costs the cut in use implies, beside the ratio in the loss table."""
    ratios = implied_ratios(metrics)
    if ratios is None:
        return "No case can occur at this cut, so it implies no cost ratio."
    low, high = ratios
    if not (high > 0 and low < math.inf):
        return "Only one class can occur at this cut, so it implies no cost ratio."
    assert metrics.evaluator.positive is not None  # a cut needs two classes, so one of them is positive
    positive = metrics.analysis.scenario.classes[metrics.evaluator.positive]
    # At the implied ratio the two actions tie at the cut. It is still not the best rule if that needs other cuts too.
    is_best = is_ever_best(metrics, ratios)
    verdict = "right" if is_best else "a toss-up"
    text = f"This cut is {verdict} if missing “{positive}” costs {_ratio_text(*ratios)} as much as a false positive."
    if (stated := stated_ratio(metrics)) is not None:
        text += f" Your table says {number(stated, 3)}."
    if not is_best:
        text += " But no ratio makes it the best rule."
    return text


@when_ready()
def cut_blocks(analysis: Analysis) -> list[Block]:
    """Describe the cut in use: the cost ratio that it implies, and its risk beside that of the best rule."""
    if (metrics := Metrics.of(analysis)) is None or (threshold := trial_of(analysis)) is None:
        return [Paragraph("Type the cut that is used today, or double-click the plot.")]
    analysis.need(metrics.evaluator.roc)
    best, trial = (
        analysis.need(performance_on(analysis, threshold.cases)),
        analysis.need(trial_figures(analysis, threshold)).own,
    )
    words = terms(analysis.scenario)
    approx = "≈ " if metrics.evaluator.sampled else ""
    excess = round_significant(trial.risk, 12) - round_significant(best.risk, 12)  # so that float noise is a tie
    if excess < 0:  # possible on data, and if limits or the confidence rule hold the rule back
        comparison = "Here it does better than the rule."
    elif excess == 0:
        comparison = "It loses nothing against the best rule."
    else:
        comparison = f"It loses {approx}{number(excess, 3)} per case against the best rule."
    rows = [
        (f"The cut in use, {trial_label(metrics)}", approx + number(words.shown(trial.risk))),
        ("The best rule", approx + number(words.shown(best.risk))),
    ]
    notes = []
    if len(analysis.policy.actions) > 2:
        pair = [analysis.policy.actions[action] for action in analysis.losses.action_for_class]
        notes.append(f"The cut chooses between “{pair[0]}” and “{pair[1]}” only.")
    if metrics.evaluator.data is not None:
        notes.append("Counted on the data, at your priors.")
    notes += free_rejection_notes(analysis.losses)
    if analysis.rule.is_limited:
        notes.append("The best rule is the best within the limits.")
    return [
        Paragraph(f"{_implied_ratio_text(metrics)} {comparison}"),
        Grid(rows, ("Rule", f"{words.risk} per case")),
        *footnote(*notes),
    ]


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
