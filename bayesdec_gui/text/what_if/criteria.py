"""Sentences and tables about three alternatives to the Bayes rule: a cut in use, minimax, and a cap on one rate.

The cut in use is the user's own threshold, which the code calls the trial threshold. A version 1 cap is met by
adding a price (a Lagrange multiplier) to the loss of the capped outcome. It is in force if the scenario stores that
price.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.model.rule_options import Cap, ConfidenceRule
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.tables.limits import rate_name
from bayesdec_gui.core.util.deferred import Pending, Unavailable
from bayesdec_gui.core.util.numerals import round_significant
from bayesdec_gui.core.what_if.caps import (
    CapSolution,
    best_cut,
    cap_of,
    is_in_force,
    solve_cap,
    with_cap_adopted,
)
from bayesdec_gui.core.what_if.implied_costs import implied_ratios, is_ever_best, stated_ratio
from bayesdec_gui.core.what_if.minimax import minimax
from bayesdec_gui.core.what_if.variants import VariantEvaluator, by_risk_alone
from bayesdec_gui.text.document import Block, ColouredName, Grid, Heading, Paragraph
from bayesdec_gui.text.evaluation import free_rejection_notes, trial_label
from bayesdec_gui.text.formats import as_sentence, entered_text, number, percent, probability, with_error
from bayesdec_gui.text.rule import rule_table

_CONFIDENCE_RULE_NOTE = "The confidence rule is left out here, because it does not seek the least expected loss."


def method_note(evaluator: VariantEvaluator) -> str:
    """Say that the figures are counted on data or sampled, or return "" if they are neither."""
    if evaluator.counted:
        return "Counted on the data, with the classes weighted to the priors."
    return "Estimated under the model by seeded sampling, to about 2% of each figure." if evaluator.sampled else ""


def ignored_rule_notes(analysis: Analysis) -> list[str]:
    """Say which of the confidence rule and the cap are ignored, as minimax and the value of information ignore them."""
    notes = []
    if analysis.policy.confidence_level is not None:
        notes.append(_CONFIDENCE_RULE_NOTE)
    if analysis.rule.is_limited:
        notes.append("The limits are left out." if analysis.scenario.limits else "The cap in force is left out.")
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


def cut_blocks(analysis: Analysis) -> list[Block]:
    """Describe the cut in use: the cost ratio that it implies, and its risk beside that of the best rule."""
    if (metrics := Metrics.of(analysis)) is None or analysis.scenario.trial_threshold is None:
        return [Paragraph("Type the cut that is used today, or double-click the plot.")]
    if isinstance(metrics.roc, Pending):
        return [Paragraph(metrics.roc.message, quiet=True)]
    if isinstance(best := metrics.rule_metrics, Pending):
        return [Paragraph(best.message, quiet=True)]
    trial, words = metrics.trial_metrics, terms(analysis.scenario)
    assert trial is not None  # it is None only while the ROC curve, which it is read from, is pending
    approx = "≈ " if metrics.evaluator.sampled else ""
    excess = round_significant(trial.risk, 12) - round_significant(best.risk, 12)  # so that float noise is a tie
    if excess < 0:  # possible on data, and if a cap or the confidence rule holds the rule back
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
    notes += free_rejection_notes(analysis)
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


def _adoption_text(analysis: Analysis, cap: Cap, solution: CapSolution) -> str:
    """Say that the capped rule is in force, or how it would be reached."""
    if is_in_force(analysis, solution):
        return "This rule is the one in force."
    # The confidence rule rejects below a level, whatever that costs. So its rejections are capped by a lower level.
    if solution.price is None and isinstance(rule := with_cap_adopted(analysis, solution).reject, ConfidenceRule):
        return f"This rule lowers the confidence level to {entered_text(rule.level)}."
    return (
        f"This rule chooses as if {rate_name(cap)} cost {entered_text(solution.price or 0.0)} more. "
        "To decide by it, turn the cap into a limit."
    )


def cap_blocks(analysis: Analysis) -> list[Block]:
    """Describe the best rule that meets the cap, and how much risk the cap adds."""
    cap, words = cap_of(analysis), terms(analysis.scenario)
    if isinstance(solution := analysis.ask(solve_cap(analysis, cap)), Pending):
        return [Paragraph(solution.message, quiet=True)]
    if isinstance(solution, Unavailable):
        return [Paragraph(as_sentence(f"this cap does not apply: {solution.reason}"))]
    uncapped, capped, just_over_cap = solution.unlimited, solution.best, solution.over_limit
    approx = "≈ " if solution.evaluator.sampled else ""
    opening = f"A cap of {entered_text(round_significant(100 * cap.rate))}% on {rate_name(cap)}"
    if capped is None:
        return [Paragraph(f"{opening} cannot be met at any price. Only ruling out an action altogether could meet it.")]
    if capped is uncapped:  # the very same object, if no price was needed
        return [
            Paragraph(f"{opening} costs nothing: the best rule meets it anyway, at {approx}{percent(capped.rate)}.")
        ]
    cost = f"{opening} costs {approx}{number(capped.risk - uncapped.risk, 3)} per case."
    if capped.risk < uncapped.risk:  # possible on data, and under the confidence rule, which ignores the risk
        cost = f"{opening} costs nothing on these data." if solution.evaluator.counted else f"{opening} costs nothing."
    best_label = "The best that meets the cap"
    if just_over_cap is not None:
        # The rate falls in steps as the price rises, and here one step skips the cap.
        # No rule can beat a random mixture of the two rules on either side of the jump.
        least_cost = (
            np.interp(cap.rate, [capped.rate, just_over_cap.rate], [capped.risk, just_over_cap.risk]) - uncapped.risk
        )
        cost += (
            f" No price meets it exactly: the rate jumps from {percent(just_over_cap.rate)} to {percent(capped.rate)}. "
            f"A rule made by hand might come closer, but would cost at least {number(least_cost, 3)}."
        )
        best_label += " by a price"
    rows = [
        (label, approx + percent(each.rate), approx + number(words.shown(each.risk)))
        for label, each in (("Without the cap", uncapped), (best_label, capped))
    ]
    metrics = Metrics.of(analysis)
    if metrics is not None and (cut := best_cut(metrics, cap, solution)):
        rows.append((f"A plain cut at {entered_text(cut.at)}", percent(cut.rate), number(words.shown(cut.risk))))
    blocks: list[Block] = [Paragraph(cost), Grid(rows, ("Rule", "rate", words.risk))]
    if not is_in_force(analysis, solution):
        blocks += rule_table(analysis.variant(with_cap_adopted(analysis, solution)), shares=True)
    notes = _adoption_text(analysis, cap, solution), method_note(solution.evaluator), *free_rejection_notes(analysis)
    return blocks + footnote(*notes)
